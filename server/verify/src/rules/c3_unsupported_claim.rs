use medrule_kg::Severity;

use super::{Code, Rule};
use crate::Profile;
use crate::finding::{Finding, Fix};
use crate::fold::Claim;
use crate::read::Judgement;
use crate::report::Scene;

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

const UNCONFIRMED: &str = " (unconfirmed: ask a pharmacist)";
