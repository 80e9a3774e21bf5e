//! What the verifier made of a document: one plain text, or the records of a JSON or table file.

use std::collections::HashMap;

use medrule_document::{Buffer, Malformed, Record, Settings};
use medrule_verify::{Analysis, Finding, Mention};

use crate::document::Span;

/// A text that the verifier read on its own.
pub struct Part {
    /// None if it is the whole document.
    pub record: Option<Record>,
    /// Its spans are in the record's text.
    pub analysis: Analysis,
}

impl Part {
    /// Where a span of the analysis stands in the document.
    pub fn place(&self, span: &Span) -> Span {
        self.record.as_ref().map_or_else(|| span.clone(), |record| record.stored(span))
    }

    fn mentions(&self) -> impl Iterator<Item = Mention> {
        self.analysis.mentions().cloned().map(|mut mention| {
            mention.span = self.place(&mention.span);
            mention.because = mention.because.map(|cue| self.place(&cue));
            mention
        })
    }
}

#[derive(Default)]
pub struct Contents {
    pub parts: Vec<Part>,
    pub malformed: Vec<Malformed>,
}

impl Contents {
    pub fn of_plain(analysis: Analysis) -> Self {
        Self { parts: vec![Part { record: None, analysis }], malformed: Vec::new() }
    }

    /// Verifies only the records that `earlier` did not hold, so that a keystroke costs one.
    pub fn of_records(name: &str, text: &str, settings: &Settings, earlier: Self) -> Self {
        let turns = |record: &Record| record.turns.iter().map(|turn| turn.start).collect::<Vec<_>>();
        let keyed = |Part { record, analysis }| record.map(|record| ((turns(&record), record.text), analysis));
        let mut known: HashMap<_, _> = earlier.parts.into_iter().filter_map(keyed).collect();
        let (records, malformed) = Buffer::read(name, text);
        let part = |record: Record| {
            let analysis = known.remove(&(turns(&record), record.text.clone()));
            Part { analysis: analysis.unwrap_or_else(|| record.verify(&settings.verifier())), record: Some(record) }
        };
        Self { parts: records.into_iter().map(part).collect(), malformed }
    }

    /// The analysis, if the document is one plain text.
    pub fn plain(&self) -> Option<&Analysis> {
        self.parts.first().filter(|part| part.record.is_none()).map(|part| &part.analysis)
    }

    /// With their spans in the document.
    pub fn mentions(&self) -> impl Iterator<Item = Mention> {
        self.parts.iter().flat_map(Part::mentions)
    }

    /// Those that the settings show, with their spans and edits in the document.
    pub fn findings(&self, settings: &Settings) -> Vec<Finding> {
        let mut findings = Vec::new();
        for Part { record, analysis } in &self.parts {
            let placed = |found: &Finding| record.as_ref().map_or_else(|| found.clone(), |r| r.stored_finding(found));
            findings.extend(analysis.findings.iter().filter(|finding| settings.shows(finding)).map(placed));
        }
        findings
    }
}
