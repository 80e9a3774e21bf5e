//! Finds the files that a command is to read, each with its settings.

mod batches;
mod passages;
mod progress;
mod walk;

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use medrule_document::{Choice, Overrides, Settings};

pub use self::batches::{Batch, Source};
pub use self::passages::{Coverage, Passage};
use self::walk::{Store, walk};
use crate::commands::Config;
use crate::output;

const TROUBLES_KEPT: usize = 100;
const NO_FILE: &str =
    "found no file to check; `include` and `exclude` in medrule.toml, and .gitignore, say which are read";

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
    /// Read this JSON member (a path with dots) or table column, instead of the ones known by name. May be repeated
    #[arg(long = "field", value_name = "NAME")]
    fields: Vec<String>,
    /// How many threads to work with [default: one for each core]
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
    /// A copy that is read in place of standard input.
    pub spool: Option<File>,
    choice: Choice,
}

impl Input {
    fn new(path: &Path, settings: Arc<Settings>, may_be_anything: bool) -> Self {
        let choice = Choice { fields: Vec::new(), known_only: may_be_anything };
        Self { name: name_of(path), path: Some(path.to_owned()), settings, spool: None, choice }
    }
}

/// The inputs of one command. One that fails is reported, and the others go on.
pub struct Run {
    pub inputs: Vec<Input>,
    pub troubles: Troubles,
    threads: Option<NonZeroUsize>,
    may_be_empty: bool,
}

/// What could not be read or done.
#[derive(Default)]
pub struct Troubles {
    told: RefCell<HashSet<String>>,
    /// For a report that has to name them itself.
    first: RefCell<Vec<String>>,
}

impl Troubles {
    /// Each is named once, though a bad settings file fails every file below it.
    pub fn tell(&self, error: &anyhow::Error) {
        if self.told.borrow_mut().insert(format!("{error:#}")) {
            self.tell_of_record(&format!("{error:#}"));
        }
    }

    /// There may be millions of these, so they are not remembered.
    fn tell_of_record(&self, error: &str) {
        output::complain(error);
        let mut first = self.first.borrow_mut();
        if first.len() < TROUBLES_KEPT {
            first.push(error.to_owned());
        }
    }
}

impl Selection {
    pub fn run(&self, overrides: Overrides) -> Result<Run> {
        let found = self.find(&Store::new(overrides));
        if found.is_empty() && !self.force_exclude {
            bail!(NO_FILE);
        }
        let troubles = Troubles::default();
        let mut inputs: Vec<_> =
            found.into_iter().filter_map(|input| input.inspect_err(|error| troubles.tell(error)).ok()).collect();
        inputs.iter_mut().for_each(|input| input.choice.fields.clone_from(&self.fields));
        Ok(Run { inputs, troubles, threads: self.threads, may_be_empty: self.force_exclude })
    }

    fn find(&self, store: &Store) -> Vec<Result<Input>> {
        let mut inputs = Vec::new();
        for path in &self.paths {
            if path == Path::new("-") {
                let input = self.input(self.stdin_filename.as_ref().unwrap_or(path), store);
                inputs.extend(input.map(|found| found.map(|input| Input { path: None, ..input })).transpose());
            } else if path.is_dir() {
                inputs.extend(walk(path, store));
            } else {
                inputs.extend(self.input(path, store).transpose());
            }
        }
        if self.paths.len() > 1 {
            let mut seen = HashSet::new();
            let mut is_new = |input: &Input| seen.insert(input.path.as_deref().map(absolute));
            inputs.retain(|input| input.as_ref().map_or(true, &mut is_new));
        }
        inputs
    }

    fn input(&self, path: &Path, store: &Store) -> Result<Option<Input>> {
        let absolute = absolute(path);
        let settings = store.settings_of(&absolute)?;
        let excluded = self.force_exclude && settings.excludes(&absolute, false);
        // A hook names every file of a commit, so nobody chose these either.
        Ok((!excluded).then(|| Input::new(path, settings, self.force_exclude)))
    }
}

/// With `..` resolved by name, so that the settings of a folder that the path only passes through do not apply.
pub fn absolute(path: &Path) -> PathBuf {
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
