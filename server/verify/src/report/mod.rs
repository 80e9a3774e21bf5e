//! Turns one patient's regimen and claims into findings.

mod grouping;
mod pairs;
mod regimen;

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use itertools::Itertools;
use medrule_kg::{AgentId, FactId, Graph};
use rustc_hash::FxHashMap;

pub(crate) use self::pairs::Judged;
use crate::cache::Memo;
use crate::finding::{Evidence, Finding, Fix, Related};
use crate::fold::{Case, Mention, Passage, Taken};
use crate::rules::{self, Code};
use crate::speakers::Speaker;
use crate::{Cache, Profile, Verifier};

/// All that a rule can look at.
pub struct Scene<'a> {
    pub verifier: &'a Verifier<'a>,
    pub text: &'a str,
    pub passages: &'a [Passage],
    pub case: &'a Case,
    pub cache: Option<&'a Cache>,
    pub evidence: &'a Memo<FactId, Arc<Evidence>>,
    /// The drugs that could replace each drug, which many findings may offer.
    pub alternatives: RefCell<FxHashMap<AgentId, Vec<Fix>>>,
}

type Check = fn(&Scene, &mut Vec<Finding>);

pub fn findings(scene: &Scene) -> Vec<Finding> {
    let (judged, mut findings) = pairs::judge(scene);
    let checks: [(Code, Check); 5] = [
        (Code::C9, rules::c9_wrong_fact::check),
        (Code::C10, rules::c10_misspelt_drug::check),
        (Code::C11, rules::c11_allergy_conflict::check),
        (Code::C12, rules::c12_duplicate_therapy::check_ingredients),
        (Code::C13, rules::c13_unknown_drug::check),
    ];
    for (code, check) in checks {
        if scene.verifier.profile == Profile::Clinical && scene.verifier.rules.contains(code) {
            check(scene, &mut findings);
        }
    }
    findings.retain(|finding| !scene.suppresses(&scene.keys(finding)));
    findings.extend(grouping::findings(scene, &judged));
    for finding in &mut findings {
        let keys = scene.keys(finding);
        let failed = scene.case.suppressions.covering(&keys);
        finding.related.extend(
            failed.filter_map(|comment| Some(Related { span: comment.span.clone(), label: comment.fault?.to_owned() })),
        );
    }
    findings
}

impl Scene<'_> {
    pub fn graph(&self) -> &Graph {
        self.verifier.graph
    }

    pub fn evidence(&self, fact: FactId) -> Arc<Evidence> {
        self.evidence.get(fact, || Arc::new(Evidence::of(fact, self.graph())))
    }

    /// Sorted, without repeats.
    pub fn names(&self, agents: &[AgentId]) -> Vec<String> {
        self.sorted_names(agents).map(str::to_owned).collect()
    }

    fn sorted_names(&self, agents: &[AgentId]) -> impl Iterator<Item = &str> {
        agents.iter().map(|agent| self.graph().agent(*agent).name.as_str()).sorted().dedup()
    }

    /// A mention's words, on one line.
    pub fn written(&self, mention: &Mention) -> String {
        self.text[mention.span.clone()].split_whitespace().join(" ")
    }

    pub fn point_to(&self, mention: &Mention) -> Related {
        let names = self.sorted_names(&mention.agents).collect_vec().join(" and ");
        let label = [&names, ": ", mention.status().into()].concat();
        Related { span: mention.span.clone(), label }
    }

    /// The mentions that the writer answers for: in a transcript, not the user's.
    pub fn judged_mentions(&self) -> impl Iterator<Item = &Mention> {
        self.case.mentions.iter().filter(|mention| mention.speaker != Speaker::User)
    }

    /// Whether the writer answers for a drug: in a transcript, only for one that the model proposes.
    pub fn answers_for(&self, taken: &Taken) -> bool {
        taken.is_advised || !self.case.is_transcript
    }

    /// Whether two mentions are separate products, and not "Vicodin (hydrocodone/acetaminophen)" or alternatives.
    pub fn are_two_products(&self, first: &Mention, second: &Mention) -> bool {
        let spelt_out = |whole: &Mention, part: &Mention| {
            let at = self.case.mentions.partition_point(|other| other.span.start < part.span.start);
            let nearest = self.case.mentions.iter().skip(at.saturating_sub(1)).take(3);
            let beside = nearest.filter(|other| other.passage == part.passage && other.agents.len() == 1);
            let beside: Vec<_> =
                beside.filter(|other| self.is_one_product(other, part)).map(|other| other.agents[0]).collect();
            whole.agents.iter().all(|agent| beside.contains(agent))
        };
        first.agents != second.agents
            && first.choice != second.choice
            && !self.is_one_product(first, second)
            && !spelt_out(first, second)
    }

    /// Whether two names are written as one product: "lisinopril/HCTZ", "Hyzaar (losartan)".
    pub fn is_one_product(&self, first: &Mention, second: &Mention) -> bool {
        let gap = first.span.end.min(second.span.end)..first.span.start.max(second.span.start);
        let shares_ingredient = first.agents.iter().any(|agent| second.agents.contains(agent));
        match self.text.get(gap).map(str::trim) {
            None => true,
            Some("(") => shares_ingredient,
            Some("/" | "-") if first.passage == second.passage => {
                shares_ingredient
                    || self.graph().is_marketed_together(&[&first.agents[..], &second.agents[..]].concat())
            }
            Some(_) => false,
        }
    }

    /// What a comment must name to suppress a finding.
    fn keys<'a>(&self, finding: &'a Finding) -> Cow<'a, [String]> {
        match &finding.drugs[..] {
            [] => vec![self.text[finding.span.clone()].to_owned()].into(),
            drugs => drugs.into(),
        }
    }

    fn suppresses(&self, drugs: &[String]) -> bool {
        self.case.suppressions.covering(drugs).any(|comment| comment.fault.is_none())
    }
}
