//! The papers' experiments: tasks → prompts → a model's answers → scores.
//!
//! Internal to medrule, with no stable interface. `docs/experiments.md` gives the method.

mod ablations;
mod answers;
mod arm;
mod experiment;
mod html;
mod journal;
mod pairs;
mod prompt;
mod report;
mod rulebook;
mod score;
mod statistics;
mod tasks;

pub use experiment::{Experiment, Plan};
pub use report::{Ablation, Comparison, Report, Score, System};
pub use rulebook::Paper;
pub use statistics::{Share, Test};

use ring::digest::{SHA256, digest};

/// The same bits on every machine and in every version, so that a seed keeps its meaning.
fn fingerprint(text: &str) -> u128 {
    digest(&SHA256, text.as_bytes()).as_ref()[..16].iter().fold(0, |bits, byte| bits << 8 | u128::from(*byte))
}

fn read_text(path: &std::path::Path) -> anyhow::Result<String> {
    Ok(medrule_document::Text::decode(&std::fs::read(path)?)?.content.replace("\r\n", "\n").replace('\r', "\n"))
}
