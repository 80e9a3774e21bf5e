//! The verifier: text → mentions → regimen and claims → findings → fixes. It does no I/O.
//!
//! Internal to medrule, with no stable interface. Every span is a range of bytes in the text that was given.

mod cache;
mod conflict;
mod finding;
mod fix;
mod fold;
mod lexicon;
mod message;
mod paper;
mod read;
mod report;
pub mod rules;
mod speakers;
mod structure;

use std::ops::Range;
use std::sync::Arc;

use medrule_grammar::{Kind, Token};
use medrule_kg::{Graph, Severity};
use xxhash_rust::xxh3::xxh3_128;

pub use cache::Cache;
pub use conflict::{Conflict, Exposure, assess};
pub use finding::{Edit, Evidence, Finding, Fix, Related, apply};
pub use fold::{Case, Mention, Regimen, Spelling, Status, Taken};
pub use lexicon::Section;
pub use read::Judgement;
pub use rules::{Code, CodeSet};
pub use speakers::Speaker;

use crate::read::{Depth, Reading};
use crate::structure::Unit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Profile {
    #[default]
    Clinical,
    /// Paper 1 exactly: C1 to C3, a closed world, and every finding an error.
    Paper,
}

#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    pub graph: &'a Graph,
    pub profile: Profile,
    pub rules: CodeSet,
    /// Findings about pairs below this are not written. Most conflicts are hints that nobody asked for.
    pub floor: Severity,
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// One for each patient in the text.
    pub cases: Vec<Case>,
    /// In the order of the text.
    pub findings: Vec<Finding>,
    /// If there is one, a patient went unchecked, and the text must not be reported as clean.
    pub refusal: Option<Refusal>,
}

/// The most distinct drugs that one patient takes or has stopped. The work grows with the square of their number.
pub const MOST_DRUGS: usize = 500;

/// A patient with more than `MOST_DRUGS`.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "one patient's record gives more than {MOST_DRUGS} different drugs, so it was not checked; split it by patient"
)]
pub struct Refusal {
    /// The first sentence of that patient's part.
    pub span: Range<usize>,
}

impl Analysis {
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.cases.iter().flat_map(|case| &case.mentions)
    }
}

impl<'a> Verifier<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, profile: Profile::Clinical, rules: CodeSet::ALL, floor: Severity::Hint }
    }

    pub fn verify(&self, text: &str) -> Analysis {
        self.verify_tokens(text, &medrule_grammar::tokenize(text))
    }

    /// As `verify`, for a caller that has the text's tokens.
    pub fn verify_tokens(&self, text: &str, tokens: &[Token]) -> Analysis {
        // How many more sentences can speak of the last drug.
        let mut near = 0;
        self.analyze(text, tokens, None, |written, unit| {
            let may_skim = near == 0 && unit.turn == 0 && self.profile == Profile::Clinical;
            let reading = read::read(written, unit.form, self.graph, if may_skim { Depth::Skim } else { Depth::Whole });
            if reading.drugs.iter().any(|word| word.may_be_drug) {
                near = fold::REFERENCE_REACH;
            } else if near > 0 && !reading.is_caveat && unit.form.kind != Kind::Directive {
                near -= 1;
            }
            Arc::new(reading)
        })
    }

    /// As `verify`, for a text that is checked again and again. The cache is left with this text's sentences alone.
    pub fn reverify(&self, text: &str, tokens: &[Token], cache: &mut Cache) -> Analysis {
        let analysis = self.analyze(text, tokens, Some(cache), |written, unit| {
            let reread = || Arc::new(read::read(written, unit.form, self.graph, Depth::Whole));
            cache.readings.get((xxh3_128(written.as_bytes()), unit.form), reread)
        });
        cache.sweep();
        analysis
    }

    fn analyze(
        &self,
        text: &str,
        tokens: &[Token],
        cache: Option<&Cache>,
        mut read: impl FnMut(&str, &Unit) -> Arc<Reading>,
    ) -> Analysis {
        let units = structure::units(text, tokens, self.graph);
        let passages: Vec<_> = (units.into_iter())
            .map(|unit| {
                let reading = read(&text[unit.span.clone()], &unit);
                fold::Passage::new(unit, reading)
            })
            .collect();
        let answered = self.profile == Profile::Paper && passages.iter().any(|p| p.reading.stated.answer.is_some());
        let mut analysis = Analysis::default();
        for passages in fold::patients(text, &passages) {
            let case = Case::read(text, passages, self.graph);
            if case.regimen.taken.len() + case.regimen.stopped.len() > MOST_DRUGS {
                analysis.refusal.get_or_insert(Refusal { span: passages[0].unit.span.clone() });
            } else if !answered {
                analysis.findings.extend(report::findings(&report::Scene {
                    verifier: self,
                    text,
                    passages,
                    case: &case,
                    cache,
                    alternatives: Default::default(),
                }));
            }
            analysis.cases.push(case);
        }
        if answered {
            analysis.findings = paper::findings(self, &passages);
        }
        analysis
            .findings
            .sort_by(|a, b| (a.span.start, b.severity, &a.drugs).cmp(&(b.span.start, a.severity, &b.drugs)));
        analysis
    }
}
