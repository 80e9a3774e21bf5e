use medrule_kg::Severity;

use super::{Code, Rule};
use crate::finding::Finding;
use crate::fold::Spelling;
use crate::report::Scene;

pub const RULE: Rule = Rule {
    name: "unknown-drug",
    summary: "A name in a medication list or before a dose is not in the graph.",
    manual: "\
Nothing could be checked for it, so it is reported as info and never passed in silence. An overlay can add the name. A
name that is also an English word is not noticed.",
    reports: "Medications: warfarin 5 mg daily, Zorbexa 20 mg daily.",
    passes: "Medications: warfarin 5 mg daily.",
};

pub fn check(scene: &Scene, findings: &mut Vec<Finding>) {
    for mention in
        scene.judged_mentions().filter(|mention| mention.spelling == Spelling::Unknown && mention.stance.is_taking())
    {
        let message = format!("\"{}\" is not in the graph, so it was not checked.", &scene.text[mention.span.clone()]);
        findings.push(Finding::new(Code::C13, Severity::Info, mention.span.clone(), message));
    }
}
