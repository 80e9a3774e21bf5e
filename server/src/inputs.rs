//! Finds the files that a command is to read, each with its settings.

use std::collections::HashSet;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use anyhow::{Context, Result, anyhow, bail};
use ignore::WalkBuilder;
use medrule_document::{Overrides, Settings, SettingsError, SettingsStore, Text};
use rayon::prelude::*;

use crate::commands::{Config, Outcome};
use crate::output;

#[derive(clap::Args)]
pub struct Selection {
    /// Files and folders, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The name under which standard input is reported and its settings are found
    #[arg(long, value_name = "NAME")]
    stdin_filename: Option<PathBuf>,
    /// Apply `exclude` to the files named here too
    #[arg(long)]
    force_exclude: bool,
    /// How many files to work on at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub config: Config,
}

pub struct Input {
    pub name: String,
    /// Nothing for standard input.
    pub path: Option<PathBuf>,
    pub settings: Arc<Settings>,
}

impl Input {
    pub fn read(&self) -> Result<(Vec<u8>, Text)> {
        let mut bytes = Vec::new();
        match &self.path {
            Some(path) => bytes = fs::read(path)?,
            None => _ = io::stdin().read_to_end(&mut bytes)?,
        }
        let text = Text::decode(&bytes)?;
        Ok((bytes, text))
    }
}

/// Shared with the walker's filter, which must be `Sync`.
#[derive(Clone)]
struct Store(Arc<Mutex<SettingsStore>>);

impl Store {
    fn settings_of(&self, absolute: &Path) -> Result<Arc<Settings>, SettingsError> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).for_folder(absolute.parent())
    }
}

impl Selection {
    /// Runs `work` on every input in parallel and gives the results in order. An input that fails is reported, and
    /// the others go on.
    pub fn each<T: Send>(
        &self,
        overrides: Overrides,
        work: impl Fn(&Input) -> Result<T> + Sync,
    ) -> Result<(Vec<T>, Outcome)> {
        let inputs = self.find(&Store(Arc::new(Mutex::new(SettingsStore::new(overrides)))));
        if inputs.is_empty() && !self.force_exclude {
            bail!(
                "found no file to check; `include` and `exclude` in medrule.toml, and .gitignore, say which are read"
            );
        }
        let run = |input: Result<Input>| input.and_then(|input| work(&input).with_context(|| input.name.clone()));
        let threads = if inputs.len() == 1 { 1 } else { self.threads.map_or(0, NonZeroUsize::get) };
        let results: Vec<_> = match threads {
            1 => inputs.into_iter().map(run).collect(),
            _ => rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?
                .install(|| inputs.into_par_iter().map(run).collect()),
        };
        let (mut done, mut told) = (Vec::new(), HashSet::new());
        for result in results {
            match result {
                Ok(value) => done.push(value),
                // A bad settings file fails every file below it, and is named once.
                Err(error) if told.insert(format!("{error:#}")) => output::complain(format_args!("{error:#}")),
                Err(_) => {}
            }
        }
        Ok((done, if told.is_empty() { Outcome::Clean } else { Outcome::Trouble }))
    }

    fn find(&self, store: &Store) -> Vec<Result<Input>> {
        let mut inputs = Vec::new();
        for path in &self.paths {
            if path == Path::new("-") {
                let input = self.input(self.stdin_filename.as_ref().unwrap_or(path), store);
                inputs.extend(input.map(|found| found.map(|input| Input { path: None, ..input })).transpose());
            } else if path.is_dir() {
                walk(path, store, &mut inputs);
            } else {
                inputs.extend(self.input(path, store).transpose());
            }
        }
        let mut seen = HashSet::new();
        inputs.retain(|input| input.as_ref().map_or(true, |input| seen.insert(input.path.as_deref().map(absolute))));
        inputs
    }

    fn input(&self, path: &Path, store: &Store) -> Result<Option<Input>> {
        let absolute = absolute(path);
        let settings = store.settings_of(&absolute)?;
        let excluded = self.force_exclude && settings.excludes(&absolute, false);
        Ok((!excluded).then(|| Input { name: name_of(path), path: Some(path.to_owned()), settings }))
    }
}

fn walk(folder: &Path, store: &Store, inputs: &mut Vec<Result<Input>>) {
    let filter = store.clone();
    let mut walker = WalkBuilder::new(folder);
    walker.require_git(false).sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
        let (path, is_folder) = (absolute(entry.path()), entry.file_type().is_some_and(|kind| kind.is_dir()));
        !filter.settings_of(&path).is_ok_and(|settings| settings.excludes(&path, is_folder))
    });
    for entry in walker.build() {
        let found = entry.map_err(|error| anyhow!("{error}")).and_then(|entry| {
            // A link to a file is read, and a broken one is reported; a pipe or a device would block.
            if entry.path().metadata().is_ok_and(|metadata| !metadata.is_file()) {
                return Ok(None);
            }
            let path = absolute(entry.path());
            let settings = store.settings_of(&path)?;
            Ok(settings.includes(&path).then(|| Input {
                name: name_of(entry.path()),
                path: Some(entry.into_path()),
                settings,
            }))
        });
        inputs.extend(found.transpose());
    }
}

/// With `..` resolved by name, so that the settings of a folder that the path only passes through do not apply.
fn absolute(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or(path.to_owned()).components() {
        match part {
            std::path::Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(part),
        }
    }
    resolved
}

fn name_of(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}
