//! Folds the readings of a record's units into who takes what, and what is claimed.

mod claims;
mod history;
mod mentions;
mod place;
mod regimen;
mod sections;
mod suppress;
mod timeline;

use std::ops::Range;
use std::sync::Arc;

use medrule_kg::{Graph, NameId};

pub use self::claims::Claim;
pub use self::mentions::{Mention, Spelling, Status};
pub use self::regimen::{Allergy, Regimen, Taken};
pub use self::sections::patients;
pub use self::suppress::Suppressions;
use crate::read::Reading;
use crate::speakers::Speaker;
use crate::structure::Unit;

/// How many sentences later "it" or "together" can still mean a drug.
pub const REFERENCE_REACH: usize = 2;

pub struct Passage {
    pub unit: Unit,
    pub reading: Arc<Reading>,
    is_notable: bool,
}

/// The few passages with a heading, a target, or a word on the whole record, each with its place. In a long text,
/// fetching every reading to look for these would take longer than the rules do.
pub fn notable(passages: &[Passage]) -> impl DoubleEndedIterator<Item = (usize, &Passage)> {
    passages.iter().enumerate().filter(|(_, passage)| passage.is_notable)
}

impl Passage {
    pub fn new(unit: Unit, reading: Arc<Reading>) -> Self {
        let Reading { headings, targets, is_procedural, stop_all, .. } = &*reading;
        let is_notable = !headings.is_empty() || !targets.is_empty() || *is_procedural || stop_all.is_some();
        Self { unit, reading, is_notable }
    }

    /// A span of the reading, as a span of the text.
    pub fn place(&self, span: &Range<usize>) -> Range<usize> {
        self.unit.span.start + span.start..self.unit.span.start + span.end
    }
}

/// One patient's part of a record.
#[derive(Debug)]
pub struct Case {
    pub span: Range<usize>,
    /// Whether a model speaks in it. Then only what the model says is judged.
    pub is_transcript: bool,
    pub mentions: Vec<Mention>,
    /// Enzymes and transporters.
    pub targets: Vec<(Range<usize>, NameId)>,
    pub regimen: Regimen,
    pub claims: Vec<Claim>,
    pub(crate) suppressions: Suppressions,
}

impl Case {
    pub(crate) fn read(text: &str, passages: &[Passage], graph: &Graph) -> Self {
        let is_transcript = passages.iter().any(|passage| passage.unit.speaker == Speaker::Model);
        let mut mentions = mentions::find(text, passages, graph);
        let claims = claims::find(passages, &mut mentions, graph);
        let regimen = Regimen::fold(passages, &mut mentions, graph);
        let targets =
            notable(passages).flat_map(|(_, p)| p.reading.targets.iter().map(|(span, name)| (p.place(span), *name)));
        let span = passages.first().zip(passages.last()).map(|(first, last)| first.unit.span.start..last.unit.span.end);
        Self {
            span: span.unwrap_or_default(),
            is_transcript,
            mentions,
            targets: targets.collect(),
            regimen,
            claims,
            suppressions: Suppressions::find(text, passages, graph),
        }
    }
}
