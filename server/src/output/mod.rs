//! What the commands print.

pub mod baseline;
mod github;
mod html;
pub mod json;
pub mod printer;
mod sarif;
pub mod summary;
mod text;

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::Result;
use medrule_document::{CheckedRecord, Lines, Position};
use medrule_verify::{Evidence, Finding};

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

/// A file, or a part of one, that findings point into.
pub struct Checked<'a> {
    path: &'a str,
    record: Option<String>,
    text: &'a str,
    lines: Lines<'a>,
}

impl<'a> Checked<'a> {
    pub fn new(path: &'a str, text: &'a str, start: Position) -> Self {
        Self { path, record: None, text, lines: Lines::starting_at(text, start) }
    }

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
    pub fn render(self, file: &mut Checked, id: Option<String>, checked: &CheckedRecord) -> Result<Vec<String>> {
        file.record = id;
        let each =
            |render: fn(&Checked, &Finding) -> String| checked.findings.iter().map(|f| render(file, f)).collect();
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

/// Whether a terminal would act on a character, or reorder the line for it.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Users' text as one line that a terminal only displays.
pub fn plain(text: &str) -> String {
    text.chars()
        .map(|c| {
            if c.is_whitespace() {
                ' '
            } else if is_unprintable(c) {
                char::REPLACEMENT_CHARACTER
            } else {
                c
            }
        })
        .collect()
}

pub fn evidence_lines(evidence: &Evidence) -> String {
    format!(
        "  - {}\n    {}\n",
        plain(&evidence.fact),
        plain(format!("{} {}", evidence.source, evidence.url).trim_end())
    )
}

pub fn diff(path: &str, old: &str, new: &str) -> String {
    let path = plain(path);
    let diff = similar::TextDiff::from_lines(old, new).unified_diff().header(&path, &path).to_string();
    diff.replace(|c: char| is_unprintable(c) && !c.is_ascii_whitespace(), "\u{fffd}")
}

/// Prints with colours only where a terminal takes them.
pub fn print(text: String) -> io::Result<()> {
    unless_closed(anstream::stdout().write_all(text.as_bytes()))
}

pub fn print_bytes(bytes: &[u8]) -> io::Result<()> {
    unless_closed(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

pub fn complain(error: impl Display) {
    let lines: Vec<_> = error.to_string().lines().map(plain).collect();
    anstream::eprintln!("error: {}", lines.join("\n"));
}
