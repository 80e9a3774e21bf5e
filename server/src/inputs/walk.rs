//! Finds the files to read in a folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow};
use ignore::{DirEntry, WalkBuilder};
use medrule_document::{Overrides, Settings, SettingsError, SettingsStore};

use super::{Input, absolute};

/// Shared with the walker's filter, which must be `Sync`.
#[derive(Clone)]
pub struct Store(Arc<Mutex<SettingsStore>>);

impl Store {
    pub fn new(overrides: Overrides) -> Self {
        Self(Arc::new(Mutex::new(SettingsStore::new(overrides))))
    }

    pub fn settings_of(&self, absolute: &Path) -> Result<Arc<Settings>, SettingsError> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).for_folder(absolute.parent())
    }
}

pub fn walk(folder: &Path, store: &Store) -> impl Iterator<Item = Result<Input>> {
    // Asking for the working folder is a system call, so it is done once.
    let (given, root) = (folder.to_owned(), absolute(folder));
    let place =
        move |entry: &DirEntry| -> PathBuf { root.join(entry.path().strip_prefix(&given).unwrap_or(entry.path())) };
    let is_entered = {
        let (store, place) = (store.clone(), place.clone());
        move |entry: &DirEntry| {
            let path = place(entry);
            !store.settings_of(&path).is_ok_and(|settings| settings.excludes(&path, true))
        }
    };
    let mut walker = WalkBuilder::new(folder);
    walker.require_git(false).sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()));
    walker.filter_entry(move |entry| !entry.file_type().is_some_and(|kind| kind.is_dir()) || is_entered(entry));
    let input = move |entry: Result<DirEntry, ignore::Error>| {
        let entry = entry.map_err(|error| anyhow!("{error}"))?;
        if !is_to_read(&entry) {
            return Ok(None);
        }
        let path = place(&entry);
        let settings = store.settings_of(&path)?;
        let is_wanted = settings.includes(&path) && !settings.excludes(&path, false);
        Ok(is_wanted.then(|| Input::new(entry.path(), settings, true)))
    };
    walker.build().filter_map(move |entry| input(entry).transpose())
}

/// A link to a file is read, and a broken one is reported; a pipe or a device would block.
fn is_to_read(entry: &DirEntry) -> bool {
    match entry.file_type() {
        Some(kind) if !kind.is_symlink() => kind.is_file(),
        _ => entry.path().metadata().map_or(true, |target| target.is_file()),
    }
}
