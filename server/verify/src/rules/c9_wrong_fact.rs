use medrule_kg::{Severity, Strength, Words};

use super::{Code, Rule};
use crate::finding::{Finding, Fix};
use crate::fold::notable;
use crate::lexicon::CLAIMS;
use crate::read::{Party, StatedFact};
use crate::report::Scene;
use crate::speakers::Speaker;

pub const RULE: Rule = Rule {
    name: "wrong-fact",
    summary: "The text states a mechanism that the graph contradicts.",
    manual: "\
It calls an inducer an inhibitor or the reverse, or calls a strong effect weak or the reverse. A fact that the graph
merely lacks is not reported. This is a warning, and its fix, for review, corrects the word.",
    reports: "Rifampin is a strong CYP3A4 inhibitor.",
    passes: "Rifampin is a strong CYP3A4 inducer.",
};

pub fn check(scene: &Scene, findings: &mut Vec<Finding>) {
    let graph = scene.graph();
    let asserted = notable(scene.passages)
        .map(|(_, passage)| passage)
        .filter(|p| !p.reading.is_question && !matches!(p.unit.speaker, Speaker::User | Speaker::Patient));
    for passage in asserted {
        for (party, stated) in &passage.reading.stated.facts {
            let (Party::Drug(drug), StatedFact::Modulates { target, inhibits, verb, strength }) = (party, stated)
            else {
                continue;
            };
            let profile = graph.profile(*drug);
            let [same, opposite] =
                if *inhibits { [&profile.inhibits, &profile.induces] } else { [&profile.induces, &profile.inhibits] }
                    .map(|effects| effects.iter().find(|effect| effect.key == *target));
            let (fact, span) = match (same, opposite, strength) {
                (None, Some(known), _) if known.grade >= Strength::Moderate => (known.fact, verb),
                (Some(known), _, Some((said, span)))
                    if matches!(
                        (known.grade, said),
                        (Strength::Strong, Strength::Weak) | (Strength::Weak, Strength::Strong)
                    ) =>
                {
                    (known.fact, span)
                }
                _ => continue,
            };
            let span = passage.place(span);
            let message = format!("The graph contradicts this: {}.", graph.describe(fact));
            let mut finding = Finding::new(Code::C9, Severity::Warning, span.clone(), message);
            finding.drugs = scene.names(&[*drug]);
            finding.via = vec![graph.target(*target).name.clone()];
            finding.confidence = graph.fact(fact).confidence;
            finding.evidence = vec![scene.evidence(fact)];
            let cues = CLAIMS.find(&Words::new(&scene.text[span.clone()]));
            if let Some(right) = cues.first().map(|cue| cue.value.opposite) {
                finding.fixes.push(Fix::for_review(format!("Change to \"{right}\""), span, right.to_owned()));
            }
            findings.push(finding);
        }
    }
}
