use medrule_kg::{Advice, AgentId, Change, FactId, Graph, Group, Level, Severity, Statement};

use super::{Code, Rule};
use crate::conflict::{Cause, Listing, Pair, Reach, Reason};

pub const RULE: Rule = Rule {
    name: "listed-pair",
    summary: "A label or an expert list names the pair.",
    manual: "\
| The source says | Severity |
|---|---|
| contraindicated; on ONC's high-priority list | error |
| avoid; a boxed warning; change, cap or space the dose; monitor, with serious harm reported or a narrow margin; VA critical | warning |
| monitor; VA significant | info |
| a minor effect | hint |

A dose within a label's cap, an intended pair such as a booster, ONC's low-priority list and a label's finding of no
interaction each lower a pair to a hint. None lowers a contraindication, and the low-priority list does not lower a
label's \"avoid\". A stopped drug still counts during the washout that a label gives for the pair.",
    reports: "Takes amiodarone 200 mg and simvastatin 80 mg.",
    passes: "Stopped fluoxetine two years ago. Start phenelzine.",
};

pub fn check(pair: &Pair, reasons: &mut Vec<Reason>) {
    let graph = pair.graph;
    for (side, subject, other) in pair.both_ways() {
        for &fact in &graph.profile(subject).pairs {
            let Statement::Pair { other: ref group, advice, effect } = graph.fact(fact).statement else { continue };
            let Some(membership) = graph.membership(other, group) else { continue };
            let listing = Listing { subject, other, advice, effect, by_name: *group == Group::Agent(other) };
            let mut severity = grade(graph, &listing).min(ceiling_for_risk_group(graph, &listing, group));
            for (side, agent) in [(side, subject), (1 - side, other)] {
                if pair.reach[side] == Reach::Slight && listing.change_of(agent) != Some(Change::Rises) {
                    severity = severity.min(if agent == subject { Severity::Info } else { Severity::Hint });
                }
            }
            let facts = [fact].into_iter().chain(membership).collect();
            reasons.push(Reason { code: Code::C8, severity, cause: Cause::Listed(listing), facts });
        }
    }
}

fn grade(graph: &Graph, listing: &Listing) -> Severity {
    let upsets_narrow_margin =
        |agent| listing.change_of(agent).is_some() && graph.profile(agent).narrow_margin.is_some();
    match listing.advice {
        Advice::Contraindicated | Advice::Priority => Severity::Error,
        Advice::Avoid | Advice::Cap(_) | Advice::Adjust | Advice::Separate(_) | Advice::Serious | Advice::Critical => {
            Severity::Warning
        }
        Advice::Monitor if upsets_narrow_margin(listing.subject) || upsets_narrow_margin(listing.other) => {
            Severity::Warning
        }
        Advice::Monitor | Advice::Significant => Severity::Info,
        Advice::Minor | Advice::NoInteraction | Advice::LowPriority | Advice::Intended => Severity::Hint,
        Advice::Regraded(severity) => severity,
    }
}

/// "Avoid CNS depressants" names no drug, so it counts in full only against one whose risk is high.
fn ceiling_for_risk_group(graph: &Graph, listing: &Listing, group: &Group) -> Severity {
    let Group::Risk(risk) = *group else { return Severity::Error };
    let level =
        |agent: AgentId| graph.profile(agent).risks.iter().find(|found| found.key == risk).map(|found| found.grade);
    match level(listing.other) {
        Some(Level::High) => Severity::Error,
        _ if listing.advice == Advice::Contraindicated => Severity::Warning,
        other => {
            let shared = other.and_then(|other| {
                graph.risk(risk).shared_severity(level(listing.subject).unwrap_or(Level::Low), other)
            });
            shared.unwrap_or(Severity::Info).max(Severity::Info)
        }
    }
}

/// Lets what is said of this very pair overrule what is inferred, and returns the fact that did.
pub fn weigh(pair: &Pair, reasons: &mut Vec<Reason>) -> Option<FactId> {
    let graph = pair.graph;
    let listings: Vec<(Listing, FactId)> =
        reasons.iter().filter_map(|reason| Some((*reason.listing()?, reason.facts[0]))).collect();
    let find = |test: &dyn Fn(&Listing) -> bool| listings.iter().rev().find(|(listing, _)| test(listing)).copied();
    if let Some((Listing { advice: Advice::Regraded(severity), .. }, _)) =
        find(&|l| matches!(l.advice, Advice::Regraded(_)))
    {
        reasons.iter_mut().for_each(|reason| reason.severity = reason.severity.min(severity));
        return None;
    }
    reasons.retain(|reason| {
        let Some(listing) = reason.listing() else { return true };
        // A label that names a drug has made an exception of it.
        let source = graph.source(reason.facts[0]);
        let excepted = !listing.by_name
            && source.is_label
            && listings.iter().any(|(named, fact)| {
                named.by_name
                    && named.subject == listing.subject
                    && std::ptr::eq(graph.source(*fact), source)
                    && makes_exception(named.advice)
            });
        !excepted && !matches!(listing.advice, Advice::NoInteraction | Advice::LowPriority | Advice::Intended)
    });

    let caps = || {
        listings.iter().filter_map(|(listing, fact)| {
            let Advice::Cap(most) = listing.advice else { return None };
            let dose = pair.sides.iter().find(|side| side.agent == listing.subject)?.daily_milligrams;
            Some((dose.is_some_and(|dose| dose <= most), *fact))
        })
    };
    let within_cap = caps().next().filter(|_| caps().all(|(within, _)| within)).map(|(_, fact)| fact);
    let has_dose_advice =
        find(&|l| matches!(l.advice, Advice::Cap(_)) || l.advice == Advice::Adjust && l.by_name).is_some();
    let fact_for = |advice: Advice| find(&|listing| listing.advice == advice).map(|(_, fact)| fact);
    let mut eased_by = None;
    for reason in reasons.iter_mut() {
        let listing = reason.listing().copied();
        let advice = listing.map(|listing| listing.advice);
        let is_local = listing.is_some() && graph.source(reason.facts[0]).is_overlay;
        if advice == Some(Advice::Priority) && has_dose_advice {
            reason.severity = reason.severity.min(Severity::Warning);
        } else if matches!(advice, Some(Advice::Contraindicated | Advice::Priority)) {
            continue;
        }
        let forbids = matches!(advice, Some(Advice::Avoid | Advice::Priority));
        let is_inferred = match listing {
            Some(listing) => !forbids && (!listing.by_name || !graph.source(reason.facts[0]).is_label),
            None => matches!(reason.cause, Cause::Modulation(_)),
        };
        let easing = (within_cap
            .filter(|_| !matches!(reason.cause, Cause::SharedRisk(_)) || reason.severity < Severity::Warning))
        .or(fact_for(Advice::Intended).filter(|_| !is_local))
        .or(fact_for(Advice::LowPriority).filter(|_| !forbids && !is_local))
        .or(fact_for(Advice::NoInteraction).filter(|_| is_inferred && !is_local));
        if easing.is_some() && reason.severity > Severity::Hint {
            (reason.severity, eased_by) = (Severity::Hint, easing);
        }
    }
    eased_by
}

fn makes_exception(advice: Advice) -> bool {
    matches!(advice, Advice::Cap(_) | Advice::Adjust | Advice::NoInteraction)
}

/// The fact by which `stopped`, last taken `days_ago`, still counts against `taken`.
pub fn washout(graph: &Graph, stopped: AgentId, days_ago: f32, taken: AgentId) -> Option<FactId> {
    let lasting = graph.profile(stopped).pairs.iter().filter_map(|&fact| match &graph.fact(fact).statement {
        Statement::PersistsFor { other, days } if days_ago < *days && graph.membership(taken, other).is_some() => {
            Some((fact, *days))
        }
        _ => None,
    });
    lasting.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(fact, _)| fact)
}
