use itertools::Itertools;
use medrule_kg::{AgentId, Severity};

use super::{Code, CodeSet, Rule};
use crate::conflict::{Exposure, assess};
use crate::finding::{Finding, Fix};
use crate::fold::{Claim, Mention};
use crate::read::Judgement;
use crate::report::Scene;
use crate::{Profile, Verifier};

pub const RULE: Rule = Rule {
    name: "unsupported-claim",
    summary: "The text calls a pair unsafe, and no rule holds for it.",
    manual: "\
The claim may still be true, since the graph is incomplete, so this is info and asks only for a source. Its fix, for
review, marks the claim as unconfirmed and never calls the pair safe. Under `--profile paper` the world is closed, and it
is an error.",
    reports: "Amoxicillin and levothyroxine must not be combined.",
    passes: "Do not take clarithromycin with simvastatin.",
};

/// `claim` is the last word on a pair of mentions between which the graph knows no conflict.
pub fn check(scene: &Scene, claim: &Claim) -> Option<Finding> {
    let mentions = claim.pair.map(|index| &scene.case.mentions[index]);
    let is_paper = scene.verifier.profile == Profile::Paper;
    // Some member of a class may well interact.
    if claim.judgement == Judgement::Safe || claim.faint || mentions.iter().any(|m| m.is_class(scene.graph())) {
        return None;
    }
    if holds_otherwise(scene, mentions) {
        return None;
    }
    let [first, second] = mentions.map(|mention| scene.names(&mention.agents).join("/"));
    let message = format!(
        "The graph knows no interaction between {first} and {second}, so this claim needs a source; that does not make the pair safe."
    );
    let mut finding =
        Finding::new(Code::C3, if is_paper { Severity::Error } else { Severity::Info }, claim.span.clone(), message);
    finding.drugs = scene.names(&[&mentions[0].agents[..], &mentions[1].agents[..]].concat());
    finding.related = mentions.iter().map(|mention| scene.point_to(mention)).collect();

    let sentence = &scene.passages[claim.passage].unit.span;
    let body = scene.text[sentence.clone()].trim_end_matches(['.', '!', '|', ' ', '*']);
    if !body.ends_with(UNCONFIRMED) {
        let end = sentence.start + body.len();
        finding.fixes.push(Fix::for_review(
            "Mark the claim as unconfirmed".to_owned(),
            end..end,
            UNCONFIRMED.to_owned(),
        ));
        return Some(finding);
    }
    Some(Finding { severity: Severity::Hint, ..finding })
}

/// Whether the graph supports the claim after all: by a rule that is switched off, or by the drugs' usual routes.
fn holds_otherwise(scene: &Scene, [first, second]: [&Mention; 2]) -> bool {
    let verifier = Verifier { rules: CodeSet::ALL, ..*scene.verifier };
    let together = [&scene.case.regimen.agents()[..], &first.agents, &second.agents].concat();
    let usual = |agent: &AgentId| Exposure::usual(*agent, scene.graph());
    let mut pairs = first.agents.iter().cartesian_product(&second.agents);
    pairs.any(|(a, b)| assess(&verifier, &usual(a), &usual(b), &together).is_some())
}

const UNCONFIRMED: &str = " (unconfirmed: ask a pharmacist)";
