//! The verifier: text → mentions → regimen and claims → findings → fixes. It does no I/O.
//!
//! Internal to medrule, with no stable interface. Every span is a range of bytes in the text that was given.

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

use std::sync::Arc;

use medrule_grammar::Tree;
use medrule_kg::Graph;
use rustc_hash::FxHashMap;

pub use conflict::{Conflict, Exposure, assess};
pub use finding::{Edit, Evidence, Finding, Fix, Related, apply};
pub use fold::{Case, Mention, Regimen, Spelling, Status, Taken};
pub use lexicon::Section;
pub use read::Judgement;
pub use rules::{Code, CodeSet};
pub use speakers::Speaker;

use crate::read::Reading;
use crate::structure::Form;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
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
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// One for each patient in the text.
    pub cases: Vec<Case>,
    /// In the order of the text.
    pub findings: Vec<Finding>,
}

impl Analysis {
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.cases.iter().flat_map(|case| &case.mentions)
    }
}

/// The readings of the sentences of one document, so that a keystroke rereads only its own. It serves one graph.
#[derive(Default)]
pub struct Cache(FxHashMap<(Arc<str>, Form), Arc<Reading>>);

impl<'a> Verifier<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, profile: Profile::Clinical, rules: CodeSet::ALL }
    }

    pub fn verify(&self, text: &str) -> Analysis {
        self.analyze(text, &medrule_grammar::parse(text, None), |unit, form| {
            Arc::new(read::read(unit, form, self.graph))
        })
    }

    /// As `verify`, for a document that is kept parsed. The cache is left with this text's sentences alone.
    pub fn verify_cached(&self, text: &str, tree: &Tree, cache: &mut Cache) -> Analysis {
        let earlier = std::mem::take(&mut cache.0);
        self.analyze(text, tree, |unit, form| {
            let entry = cache.0.entry((unit.into(), form));
            let reread = || Arc::new(read::read(unit, form, self.graph));
            entry.or_insert_with_key(|key| earlier.get(key).cloned().unwrap_or_else(reread)).clone()
        })
    }

    fn analyze(&self, text: &str, tree: &Tree, mut read: impl FnMut(&str, Form) -> Arc<Reading>) -> Analysis {
        let units = structure::units(text, &medrule_grammar::tokens(tree), self.graph);
        let passages: Vec<_> = (units.into_iter())
            .map(|unit| fold::Passage { reading: read(&text[unit.span.clone()], unit.form), unit })
            .collect();
        let answered = self.profile == Profile::Paper && passages.iter().any(|p| p.reading.stated.answer.is_some());
        let mut analysis = Analysis::default();
        for passages in fold::patients(text, &passages) {
            let case = Case::read(text, passages, self.graph);
            if !answered {
                analysis.findings.extend(report::findings(&report::Scene {
                    verifier: self,
                    text,
                    passages,
                    case: &case,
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
