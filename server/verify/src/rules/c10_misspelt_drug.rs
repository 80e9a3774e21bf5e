use medrule_kg::Severity;

use super::{Code, Rule};
use crate::finding::{Finding, Fix};
use crate::fold::Spelling;
use crate::report::Scene;

pub const RULE: Rule = Rule {
    name: "misspelt-drug",
    summary: "A word is a near miss of a drug's name.",
    manual: "\
It is checked as that drug, and reported as info. The word must stand where a drug would: before a dose, in a list, or
after words such as \"takes\". It must be one slip from the name, or two from a name of nine letters or more, nearer to one
drug than to any other, and neither an English word nor another real substance. The correction is for review.",
    reports: "Takes simvastatn 40 mg nightly.",
    passes: "Takes simvastatin 40 mg nightly.",
};

pub fn check(scene: &Scene, findings: &mut Vec<Finding>) {
    for mention in scene.judged_mentions() {
        let Spelling::NearMiss(name) = mention.spelling else { continue };
        let (written, name) = (&scene.text[mention.span.clone()], &scene.graph().name(name).text);
        let message = format!("\"{written}\" is not a known drug; it was checked as {name}.");
        let mut finding = Finding::new(Code::C10, Severity::Info, mention.span.clone(), message);
        finding.drugs = scene.names(&mention.agents);
        let corrected = crate::fix::in_case_of(written, name);
        finding.fixes.push(Fix::for_review(format!("Change to \"{corrected}\""), mention.span.clone(), corrected));
        findings.push(finding);
    }
}
