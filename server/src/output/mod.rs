//! What the commands print.

pub mod baseline;
mod github;
mod html;
pub mod json;
pub mod printer;
mod sarif;
pub mod summary;
pub mod tally;
mod terminal;
mod text;

use anyhow::Result;
pub use medrule_document::plain;
use medrule_document::{CheckedRecord, Lines};
use medrule_verify::{Evidence, Finding};

pub use self::terminal::{complain, print, print_diff, print_file};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// With source excerpts, evidence and fixes
    Text,
    /// One line for each finding
    Concise,
    Json,
    /// One JSON object for each line
    Jsonl,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// One self-contained page, with charts and each flagged record
    Html,
}

/// Where a record is stored: in a file, or a part of one.
pub struct Origin<'a> {
    pub path: &'a str,
    pub record: Option<String>,
    /// The file is neither gzipped nor in another encoding.
    pub is_utf8: bool,
    pub text: &'a str,
    pub lines: &'a Lines<'a>,
}

impl Origin<'_> {
    /// For the end of a line about a finding.
    fn in_record(&self) -> String {
        self.record.as_ref().map_or(String::new(), |id| format!(" (record {})", plain(id)))
    }
}

impl Format {
    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Text | Self::Concise)
    }

    /// The entries for one record's findings.
    pub fn render(self, file: &Origin, checked: &CheckedRecord) -> Result<Vec<String>> {
        let each = |render: fn(&Origin, &Finding) -> String| checked.findings.iter().map(|f| render(file, f)).collect();
        Ok(match self {
            Self::Text => each(text::full),
            Self::Concise => each(text::concise),
            Self::Json | Self::Jsonl => {
                checked.findings.iter().map(|f| json::finding(file, f)).collect::<Result<_>>()?
            }
            Self::Sarif => each(sarif::result),
            Self::Github => each(github::annotation),
            Self::Html => vec![html::record(file, checked)],
        })
    }
}

pub fn evidence_lines(evidence: &Evidence) -> String {
    format!(
        "  - {}\n    {}\n",
        plain(&evidence.fact),
        plain(format!("{} {}", evidence.source, evidence.url).trim_end())
    )
}
