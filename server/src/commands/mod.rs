//! One file for each command.

pub mod ask;
pub mod check;
pub mod complete;
pub mod completions;
pub mod eval;
pub mod kg;
pub mod model;
pub mod pair;
pub mod rule;
pub mod scan;

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use medrule_document::{Overrides, Settings, SettingsStore};
use medrule_kg::{Graph, Name};
use strum::VariantNames;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Clean = 0,
    Findings = 1,
    Trouble = 2,
}

#[derive(clap::Args)]
pub struct Config {
    /// Use this settings file instead of the nearest medrule.toml
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
}

impl Config {
    pub fn overrides(&self) -> Overrides {
        Overrides { config: self.config.clone(), ..Overrides::default() }
    }

    /// The settings of the working folder.
    pub fn settings(&self) -> Result<Arc<Settings>> {
        Ok(SettingsStore::new(self.overrides()).for_folder(Some(&std::env::current_dir()?))?)
    }
}

/// Parses a flag that takes one of an enum's words, and lists them in the help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse())
}

/// The drug or class that an argument names.
pub fn drug_named<'a>(written: &str, graph: &'a Graph) -> Result<&'a Name> {
    let found = graph.lookup(written).map(|id| graph.name(id)).filter(|name| !name.entity.agents().is_empty());
    found.ok_or_else(|| {
        let near = graph.near_miss(&written.to_lowercase()).map(|id| format!(" Did you mean {}?", graph.name(id).text));
        anyhow!(
            "\"{written}\" is not a drug or class in the graph, so nothing is known of it.{}",
            near.unwrap_or_default()
        )
    })
}
