//! The verifier: text → mentions → regimen and claims → findings → fixes. It does no I/O.
//!
//! Internal to medrule, with no stable interface. Every span is a range of bytes in the text that was given.

mod cache;
mod conflict;
mod finding;
mod fix;
mod fold;
mod lexicon;
mod limits;
mod message;
mod paper;
mod read;
mod report;
pub mod rules;
mod speakers;
mod structure;

use std::sync::Arc;

use medrule_grammar::{Kind, Token};
use medrule_kg::{Graph, Severity};
use xxhash_rust::xxh3::xxh3_128;

pub use cache::Cache;
pub use conflict::{Conflict, Exposure, assess};
pub use finding::{Edit, Evidence, Finding, Fix, Related, apply};
pub use fold::{Case, Mention, Regimen, Spelling, Status, Taken};
pub use lexicon::Section;
pub use limits::{MOST_DRUGS, Refusal};
pub use read::Judgement;
pub use rules::{Code, CodeSet};
pub use speakers::Speaker;

use crate::cache::Memo;
use crate::fold::Passage;
use crate::limits::{Limit, MOST_INTERACTIONS, MOST_NAMES, MOST_PATIENTS};
use crate::read::{Depth, Reading};
use crate::report::Scene;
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
    /// If there is one, nothing was checked, and the text must not be reported as clean.
    pub refusal: Option<Refusal>,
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
            if reading.names > 0 {
                near = fold::REFERENCE_REACH;
            } else if near > 0 && !reading.is_caveat && unit.form.kind != Kind::Directive {
                near -= 1;
            }
            reading
        })
    }

    /// As `verify`, for a text that is checked again and again. The cache is left with this text's sentences alone.
    pub fn reverify(&self, text: &str, tokens: &[Token], cache: &mut Cache) -> Analysis {
        let analysis = self.analyze(text, tokens, Some(cache), |written, unit| {
            let reread = || read::read(written, unit.form, self.graph, Depth::Whole);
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
        read: impl FnMut(&str, &Unit) -> Arc<Reading>,
    ) -> Analysis {
        let analysis = self.passages(text, tokens, read).and_then(|passages| self.judge(text, &passages, cache));
        analysis.unwrap_or_else(|refusal| Analysis { refusal: Some(refusal), ..Analysis::default() })
    }

    fn passages(
        &self,
        text: &str,
        tokens: &[Token],
        mut read: impl FnMut(&str, &Unit) -> Arc<Reading>,
    ) -> Result<Vec<Passage>, Refusal> {
        let units = structure::units(text, tokens, self.graph);
        let (mut passages, mut names) = (Vec::with_capacity(units.len()), 0);
        for unit in units {
            let reading = read(&text[unit.span.clone()], &unit);
            names += reading.names;
            if names > MOST_NAMES {
                return Err(Refusal { limit: Limit::Names, span: unit.span });
            }
            passages.push(Passage::new(unit, reading));
        }
        Ok(passages)
    }

    fn judge(&self, text: &str, passages: &[Passage], cache: Option<&Cache>) -> Result<Analysis, Refusal> {
        let answered = self.profile == Profile::Paper && passages.iter().any(|p| p.reading.stated.answer.is_some());
        let (mut analysis, mut interactions) = (Analysis::default(), 0);
        let own_evidence = Memo::default();
        let evidence = cache.map_or(&own_evidence, |cache| &cache.evidence);
        for passages in fold::patients(text, passages) {
            let refuse = |limit| Err(Refusal { limit, span: passages[0].unit.span.clone() });
            if analysis.cases.len() == MOST_PATIENTS {
                return refuse(Limit::Patients);
            }
            let case = Case::read(text, passages, self.graph);
            if case.regimen.taken.len() + case.regimen.stopped.len() > MOST_DRUGS {
                return refuse(Limit::Drugs);
            }
            if !answered {
                let alternatives = Default::default();
                let scene = Scene { verifier: self, text, passages, case: &case, cache, evidence, alternatives };
                let findings = report::findings(&scene);
                interactions += findings.iter().filter(|finding| finding.drugs.len() > 1).count();
                analysis.findings.extend(findings);
            }
            if interactions > MOST_INTERACTIONS {
                return refuse(Limit::Interactions);
            }
            analysis.cases.push(case);
        }
        if answered {
            analysis.findings = paper::findings(self, passages);
        }
        analysis
            .findings
            .sort_by(|a, b| (a.span.start, b.severity, &a.drugs).cmp(&(b.span.start, a.severity, &b.drugs)));
        Ok(analysis)
    }
}
