use medrule_kg::{Level, Severity};

use super::{Code, Rule};
use crate::conflict::{Cause, Pair, Reach, Reason};
use crate::finding::Finding;
use crate::message::capitalized;
use crate::report::Scene;

pub const RULE: Rule = Rule {
    name: "duplicate-therapy",
    summary: "One ingredient is in two products, or two drugs are of one class.",
    manual: "\
A doubled ingredient is a warning where it has a narrow margin, can injure the liver (acetaminophen), or is of a class
that should not be doubled; otherwise it is info. `kg/data/classes.tsv` grades each class: two NSAIDs or two
anticoagulants are a warning, two proton pump inhibitors are info, and two insulins are not reported.",
    reports: "Medications: Tylenol 1 g four times daily, Vicodin every 6 hours.",
    passes: "Medications: Zocor (simvastatin) 20 mg nightly.",
};

/// The key of the risk that makes any overdose dangerous.
const LIVER: &str = "liver";

pub fn check(pair: &Pair, reasons: &mut Vec<Reason>) {
    let [first, second] = pair.sides.map(|side| &pair.graph.profile(side.agent).classes);
    for (class, fact) in first.iter().filter(|_| pair.reach == [Reach::Whole; 2]) {
        let severity = pair.graph.agent(*class).class.as_ref().and_then(|class| class.duplicate);
        if let (Some(severity), Some((_, other))) = (severity, second.iter().find(|(other, _)| other == class)) {
            let facts = fact.iter().chain(other).copied().collect();
            reasons.push(Reason { code: Code::C12, severity, cause: Cause::SameClass(*class), facts });
        }
    }
}

pub fn check_ingredients(scene: &Scene, findings: &mut Vec<Finding>) {
    let graph = scene.graph();
    let taken = scene.case.regimen.taken.iter().filter(|taken| scene.answers_for(taken));
    for taken in taken.filter(|taken| taken.exposure.reach(graph) == Reach::Whole) {
        let products: Vec<_> =
            taken.mentions.iter().map(|index| &scene.case.mentions[*index]).filter(|m| m.firm).collect();
        let Some(combination) = products.iter().find(|mention| mention.agents.len() > 1) else { continue };
        let Some(other) = products.iter().rfind(|other| scene.are_two_products(combination, other)) else { continue };
        let [earlier, later] =
            if combination.span.start < other.span.start { [combination, other] } else { [other, combination] };

        let (drug, profile) = (taken.exposure.agent, graph.profile(taken.exposure.agent));
        let liver = profile.risks.iter().find(|risk| graph.risk(risk.key).key == LIVER && risk.grade > Level::Low);
        let grave_class = profile.classes.iter().find(|(class, _)| {
            graph.agent(*class).class.as_ref().is_some_and(|c| c.duplicate >= Some(Severity::Warning))
        });
        let danger = profile.narrow_margin.or(liver.map(|risk| risk.fact)).or(grave_class.and_then(|(_, fact)| *fact));
        let [first, second] = [earlier, later].map(|mention| scene.written(mention));
        let message =
            format!("{} is in both {first} and {second}, so the doses add up.", capitalized(&graph.agent(drug).name));
        let severity = if danger.is_some() { Severity::Warning } else { Severity::Info };
        let mut finding = Finding::new(Code::C12, severity, later.span.clone(), message);
        finding.drugs = scene.names(&[drug]);
        finding.evidence = danger.map(|fact| scene.evidence(fact)).into_iter().collect();
        finding.related = vec![scene.point_to(earlier)];
        findings.push(finding);
    }
}
