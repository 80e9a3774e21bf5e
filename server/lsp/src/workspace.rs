//! The settings of each document, kept in step with their files.
//!
//! The files are polled, since many editors watch none, and none watches above or beside its workspace.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use medrule_document::{Settings, SettingsStore, Text};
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

fn overlays_of(file: &Path) -> Option<Vec<PathBuf>> {
    #[derive(serde::Deserialize)]
    struct Named {
        overlays: Vec<PathBuf>,
    }
    let named: Named = toml::from_str(&Text::decode(&fs::read(file).ok()?).ok()?.content).ok()?;
    named.overlays.iter().map(|name| Some(file.parent()?.join(name))).collect()
}

impl Workspace {
    /// Gives the same `Arc` until the settings change.
    pub fn settings_of(&mut self, uri: &Uri) -> Arc<Settings> {
        let path = path_of(uri);
        let folder = path.as_deref().and_then(Path::parent).or(self.roots.first().map(PathBuf::as_path));
        let file = folder
            .and_then(|folder| folder.ancestors().map(|above| above.join("medrule.toml")).find(|file| file.is_file()));
        file.and_then(|file| self.load(file)).unwrap_or_else(|| self.defaults())
    }

    pub fn defaults(&mut self) -> Arc<Settings> {
        let load = || SettingsStore::default().for_folder(None).expect("the defaults read no file");
        self.defaults.get_or_insert_with(load).clone()
    }

    fn load(&mut self, file: PathBuf) -> Option<Arc<Settings>> {
        let known = self.loaded.get(&file);
        let last_good = known.and_then(|known| known.settings.clone());
        if known.is_some_and(|known| known.files.iter().all(|(path, then)| stamp(path) == *then)) {
            return last_good;
        }
        // Stamped before they are read, so that a write in between is seen by the next poll.
        let mut files = vec![(file.clone(), stamp(&file))];
        files.extend(overlays_of(&file).into_iter().flatten().map(|path| (path.clone(), stamp(&path))));
        let settings = match SettingsStore::default().for_folder(file.parent()) {
            Ok(settings) => Some(settings),
            Err(error) => {
                let kept = if last_good.is_some() { "last good" } else { "default" };
                self.complaints.push(format!("medrule is using its {kept} settings. {error}"));
                last_good
            }
        };
        self.loaded.insert(file, Loaded { settings: settings.clone(), files });
        settings
    }
}
