//! The settings of each document, kept in step with their files.
//!
//! The files are polled, since many editors watch none, and none watches above or beside its workspace.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use medrule_document::{Overrides, Settings, plain_lines};
use tower_lsp_server::ls_types::Uri;

pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    (uri.scheme().as_str() == "file").then(|| uri.to_file_path()).flatten().map(|path| path.into_owned())
}

#[derive(Default)]
pub struct Workspace {
    /// The first gives an unsaved buffer its settings. A file's come from the folders above it, whatever the roots.
    pub roots: Vec<PathBuf>,
    /// Bad settings that the user has yet to hear of.
    pub complaints: Vec<String>,
    loaded: HashMap<PathBuf, Loaded>,
    defaults: Option<Arc<Settings>>,
}

struct Loaded {
    /// The last good ones.
    settings: Option<Arc<Settings>>,
    files: Vec<(PathBuf, Stamp)>,
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Workspace {
    /// Gives the same `Arc` until the settings change.
    pub fn settings_of(&mut self, uri: &Uri) -> Arc<Settings> {
        let path = path_of(uri);
        let folder = path.as_deref().and_then(Path::parent).or(self.roots.first().map(PathBuf::as_path));
        let file = folder.and_then(Settings::nearest_file);
        file.and_then(|file| self.load(file)).unwrap_or_else(|| self.defaults())
    }

    pub fn defaults(&mut self) -> Arc<Settings> {
        self.defaults.get_or_insert_default().clone()
    }

    fn load(&mut self, file: PathBuf) -> Option<Arc<Settings>> {
        let known = self.loaded.get(&file);
        let last_good = known.and_then(|known| known.settings.clone());
        if known.is_some_and(|known| known.files.iter().all(|(path, then)| stamp(path) == *then)) {
            return last_good;
        }
        // Stamped before they are read, so that a write in between is seen by the next poll.
        let mut files = Vec::new();
        let watch = |path: &Path| files.push((path.to_owned(), stamp(path)));
        let settings = match Settings::load(Some(&file), &Overrides::default(), watch) {
            Ok(settings) => Some(Arc::new(settings)),
            Err(error) => {
                let kept = if last_good.is_some() { "last good" } else { "default" };
                self.complaints.push(plain_lines(&format!("medrule is using its {kept} settings. {error}")));
                last_good
            }
        };
        self.loaded.insert(file, Loaded { settings: settings.clone(), files });
        settings
    }
}
