use medrule_kg::{Dependence, Severity};

use super::{Code, Rule};
use crate::conflict::{Cause, Conflict, Modulation, Pair, Reach, Reason};

pub const RULE: Rule = Rule {
    name: "metabolic-overlap",
    summary: "Drugs compete for one enzyme, or raise each other in a chain.",
    manual: "\
Two drugs that depend on the same enzyme are a hint, where one of them has a narrow margin. A cascade is info: one drug
raises a second, which in turn inhibits the enzyme that clears a third, and each link rates a warning.",
    reports: "Takes tacrolimus and simvastatin.",
    passes: "Takes tacrolimus and cephalexin.",
};

pub fn check(pair: &Pair, reasons: &mut Vec<Reason>) {
    let [first, second] = pair.sides.map(|side| pair.graph.profile(side.agent));
    let Some(narrow) = first.narrow_margin.or(second.narrow_margin).filter(|_| pair.reach == [Reach::Whole; 2]) else {
        return;
    };
    for one in first.substrate_of.iter().filter(|one| !pair.graph.target(one.key).is_transporter) {
        let other = second.substrate_of.iter().find(|other| other.key == one.key);
        if let Some(other) = other.filter(|other| one.grade.min(other.grade) >= Dependence::Major) {
            let facts = vec![one.fact, other.fact, narrow];
            reasons.push(Reason { code: Code::C6, severity: Severity::Hint, cause: Cause::Overlap(one.key), facts });
        }
    }
}

/// The conflicts between the two ends of each chain of inhibitions.
pub fn cascades<'a>(conflicts: impl Iterator<Item = &'a Conflict>) -> Vec<Conflict> {
    let links: Vec<(Modulation, &Reason)> = (conflicts.flat_map(|conflict| &conflict.reasons))
        .filter(|reason| reason.code == Code::C1 && reason.severity >= Severity::Warning)
        .filter_map(|reason| match reason.cause {
            Cause::Modulation(link) if !link.prodrug => Some((link, reason)),
            _ => None,
        })
        .collect();
    let mut found = Vec::new();
    for (upper, upper_reason) in &links {
        for (lower, lower_reason) in
            links.iter().filter(|(lower, _)| lower.actor == upper.victim && lower.victim != upper.actor)
        {
            let cause = Cause::Cascade { first: upper.actor, second: upper.victim, third: lower.victim };
            let facts = [&upper_reason.facts[..], &lower_reason.facts[..]].concat();
            let reason = Reason { code: Code::C6, severity: Severity::Info, cause, facts };
            found.extend(Conflict::new([upper.actor, lower.victim], vec![reason], None));
        }
    }
    found
}
