//! `medrule.toml`: the nearest one above a file gives its settings, in the command line and the server alike.

mod completion;

use std::collections::HashMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use medrule_kg::{Graph, Severity, TableError, table};
use medrule_verify::{Code, CodeSet, Finding, Profile, Verifier};
use serde::{Deserialize, Deserializer};
use strum::VariantNames;

use self::completion::Completion;
use crate::Text;
use crate::format::INCLUDE;

const FILE_NAME: &str = "medrule.toml";

static EMBEDDED: LazyLock<Arc<Graph>> = LazyLock::new(|| Arc::new(Graph::embedded()));

#[derive(Clone, Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error(transparent)]
    Overlay(#[from] TableError),
}

fn error(path: &Path, cause: impl Display) -> SettingsError {
    SettingsError::File { path: path.to_owned(), cause: cause.to_string() }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    #[serde(deserialize_with = "word")]
    profile: Option<Profile>,
    #[serde(deserialize_with = "codes")]
    select: Option<CodeSet>,
    #[serde(deserialize_with = "codes")]
    ignore: Option<CodeSet>,
    #[serde(deserialize_with = "word")]
    min_severity: Option<Severity>,
    #[serde(deserialize_with = "word")]
    fail_on: Option<Severity>,
    include: Option<Vec<String>>,
    exclude: Vec<String>,
    overlays: Vec<PathBuf>,
    completion: Completion,
}

fn word<'de, T: FromStr + VariantNames, D: Deserializer<'de>>(input: D) -> Result<Option<T>, D::Error> {
    table::word("value", &String::deserialize(input)?).map(Some).map_err(serde::de::Error::custom)
}

fn codes<'de, D: Deserializer<'de>>(input: D) -> Result<Option<CodeSet>, D::Error> {
    let names = Vec::<String>::deserialize(input)?;
    names.iter().map(|name| Code::parse(name)).collect::<Result<_, _>>().map(Some).map_err(serde::de::Error::custom)
}

/// What the command line says, over every file's settings.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub config: Option<PathBuf>,
    pub profile: Option<Profile>,
    pub select: Option<CodeSet>,
    pub ignore: Option<CodeSet>,
    pub min_severity: Option<Severity>,
    pub fail_on: Option<Severity>,
}

pub struct Settings {
    pub graph: Arc<Graph>,
    pub profile: Profile,
    pub rules: CodeSet,
    pub min_severity: Severity,
    pub fail_on: Severity,
    pub completion: Completion,
    include: Gitignore,
    exclude: Gitignore,
}

impl Settings {
    fn load(path: Option<&Path>, overrides: &Overrides) -> Result<Self, SettingsError> {
        let file: File = match path {
            Some(path) => toml::from_str(&read(path)?).map_err(|cause| error(path, cause.to_string().trim_end()))?,
            None => File::default(),
        };
        let path = path.unwrap_or(Path::new(FILE_NAME));
        let folder = path.parent().unwrap_or(path);
        let overlays = file
            .overlays
            .iter()
            .map(|name| folder.join(name))
            .map(|path| Ok((path.display().to_string(), read(&path)?)));
        let overlays = overlays.collect::<Result<Vec<_>, SettingsError>>()?;
        let patterns = |lines: &[String], any_case: bool| {
            let mut builder = GitignoreBuilder::new(folder);
            builder.case_insensitive(any_case)?;
            lines.iter().try_fold(&mut builder, |builder, line| builder.add_line(None, line))?.build()
        };
        // Rules selected on the command line start afresh, without the file's `ignore`.
        let ignored = [overrides.ignore, file.ignore.filter(|_| overrides.select.is_none())];
        let selected = overrides.select.or(file.select).unwrap_or(CodeSet::ALL);
        Ok(Self {
            graph: if overlays.is_empty() { EMBEDDED.clone() } else { Arc::new(EMBEDDED.with_overlays(&overlays)?) },
            profile: overrides.profile.or(file.profile).unwrap_or_default(),
            rules: ignored.into_iter().flatten().fold(selected, CodeSet::without),
            min_severity: overrides.min_severity.or(file.min_severity).unwrap_or(Severity::Info),
            fail_on: overrides.fail_on.or(file.fail_on).unwrap_or(Severity::Warning),
            completion: file.completion,
            include: patterns(&file.include.unwrap_or(INCLUDE.iter().map(ToString::to_string).collect()), true)
                .map_err(|cause| error(path, cause))?,
            exclude: patterns(&file.exclude, false).map_err(|cause| error(path, cause))?,
        })
    }

    pub fn verifier(&self) -> Verifier<'_> {
        Verifier { graph: &self.graph, profile: self.profile, rules: self.rules }
    }

    /// Whatever fails a run is shown, so that no failure goes unexplained.
    pub fn shows(&self, finding: &Finding) -> bool {
        finding.severity >= self.min_severity.min(self.fail_on)
    }

    /// Whether a file met in a folder is one to read. Paths here are absolute.
    pub fn includes(&self, path: &Path) -> bool {
        matches(&self.include, path, false)
    }

    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        matches(&self.exclude, path, is_folder)
    }
}

fn matches(patterns: &Gitignore, path: &Path, is_folder: bool) -> bool {
    // Outside the settings' own folder, only the name can match.
    let relative = path.strip_prefix(patterns.path()).ok().filter(|relative| relative.is_relative());
    let relative = relative.or(path.file_name().map(Path::new));
    relative.is_some_and(|relative| patterns.matched_path_or_any_parents(relative, is_folder).is_ignore())
}

fn read(path: &Path) -> Result<String, SettingsError> {
    let bytes = fs::read(path).map_err(|cause| error(path, cause))?;
    Ok(Text::decode(&bytes).map_err(|cause| error(path, cause))?.content)
}

type Loaded = Result<Arc<Settings>, SettingsError>;

/// Finds and loads each settings file once.
#[derive(Default)]
pub struct SettingsStore {
    overrides: Overrides,
    nearest: HashMap<PathBuf, Option<PathBuf>>,
    loaded: HashMap<Option<PathBuf>, Loaded>,
}

impl SettingsStore {
    pub fn new(overrides: Overrides) -> Self {
        Self { overrides, ..Self::default() }
    }

    /// The settings for the files of an absolute folder, or with no folder the defaults.
    pub fn for_folder(&mut self, folder: Option<&Path>) -> Loaded {
        let given = self.overrides.config.as_ref().map(|path| std::path::absolute(path).unwrap_or(path.clone()));
        let path = given.or_else(|| {
            let folder = folder?;
            let find = || folder.ancestors().map(|above| above.join(FILE_NAME)).find(|path| path.is_file());
            self.nearest.entry(folder.to_owned()).or_insert_with(find).clone()
        });
        let load = |path: &Option<PathBuf>| Settings::load(path.as_deref(), &self.overrides).map(Arc::new);
        self.loaded.entry(path).or_insert_with_key(load).clone()
    }
}
