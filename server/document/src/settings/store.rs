//! Finds and loads each settings file once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Overrides, Settings, SettingsError};

type Loaded = Result<Arc<Settings>, SettingsError>;

#[derive(Default)]
pub struct SettingsStore {
    overrides: Overrides,
    by_folder: HashMap<PathBuf, Loaded>,
    by_file: HashMap<Option<PathBuf>, Loaded>,
}

impl SettingsStore {
    pub fn new(overrides: Overrides) -> Self {
        Self { overrides, ..Self::default() }
    }

    /// The settings for the files of an absolute folder, or with no folder the defaults.
    pub fn for_folder(&mut self, folder: Option<&Path>) -> Loaded {
        if let Some(known) = folder.and_then(|folder| self.by_folder.get(folder)) {
            return known.clone();
        }
        let given = self.overrides.config.as_ref().map(|path| std::path::absolute(path).unwrap_or(path.clone()));
        let file = given.or_else(|| Settings::nearest_file(folder?));
        let load = |file: &Option<PathBuf>| Settings::load(file.as_deref(), &self.overrides, |_| {}).map(Arc::new);
        let loaded = self.by_file.entry(file).or_insert_with_key(load).clone();
        self.by_folder.extend(folder.map(|folder| (folder.to_owned(), loaded.clone())));
        loaded
    }
}
