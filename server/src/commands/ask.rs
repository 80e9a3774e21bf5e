//! `medrule ask`

use anyhow::{Result, ensure};
use medrule_generate::Cancellation;

use super::Outcome;
use super::complete::Decoding;
use crate::output::evidence_lines;

const MAX_TOKENS: usize = 64;

#[derive(clap::Args)]
pub struct Arguments {
    /// In quotes, such as "Can I take Biaxin with simvastatin?"
    question: String,
    #[command(flatten)]
    decoding: Decoding,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let Arguments { question, decoding } = arguments;
    ensure!(!question.trim().is_empty(), "the question is empty");
    let (settings, options) = (decoding.config.settings()?, decoding.options(MAX_TOKENS));
    let answers =
        decoding.model.load(&settings)?.ask(&settings, question, &options, &Cancellation::default())?.completions;
    let facts: String = answers.iter().take(1).flat_map(|best| &best.facts).map(evidence_lines).collect();
    decoding.print(&answers, &if facts.is_empty() { facts } else { format!("\nFacts given to the model:\n{facts}") })
}
