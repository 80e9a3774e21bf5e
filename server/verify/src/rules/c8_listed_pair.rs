use itertools::Itertools;
use medrule_kg::{Advice, AgentId, Change, Effect, FactId, Graph, Group, Level, Severity, Statement};

use super::{Code, Rule};
use crate::conflict::{Cause, Listing, Pair, Reach, Reason};

pub const RULE: Rule = Rule {
    name: "listed-pair",
    summary: "A label or an expert list names the pair.",
    manual: "\
| The source says | Severity |
|---|---|
| contraindicated; on ONC's high-priority list | error |
| avoid; a boxed warning; change, cap or space the dose; monitor, where serious harm is reported and either described or borne out by another fact | warning |
| monitor, where a narrow-margin drug rises and a second source lists the pair; VA critical, where another fact bears it out | warning |
| any other request to monitor; any other VA pair | info |
| a minor effect | hint |

A dose within a label's cap, an intended pair such as a booster, and a label's finding of no interaction each lower a
pair to a hint. ONC's low-priority list lowers it to a hint, or to info where a label names a harm. None of these lowers
a contraindication, and the low-priority list does not lower a label's \"avoid\". A stopped drug still counts during the
washout that a label gives for the pair.",
    reports: "Takes amiodarone 200 mg and simvastatin 80 mg.",
    passes: "Stopped fluoxetine two years ago. Start phenelzine.",
};

pub fn check(pair: &Pair, reasons: &mut Vec<Reason>) {
    let graph = pair.graph;
    for (side, subject, other) in pair.both_ways() {
        for fact in graph.profile(subject).pairs_with(other) {
            let Statement::Pair { other: ref group, advice, effect } = graph.fact(fact).statement else { continue };
            let Some(membership) = graph.membership(other, group) else { continue };
            let listing = Listing { subject, other, advice, effect, by_name: *group == Group::Agent(other) };
            let mut severity = grade(listing.advice).min(ceiling(graph, &listing, group));
            for (side, agent) in [(side, subject), (1 - side, other)] {
                let is_meant =
                    listing.change_of(agent) == Some(Change::Rises) || listing.by_name && advice == Advice::Avoid;
                if pair.reach[side] == Reach::Slight && !is_meant {
                    severity = severity.min(if agent == subject { Severity::Info } else { Severity::Hint });
                }
            }
            let facts = [fact].into_iter().chain(membership).collect();
            reasons.push(Reason { code: Code::C8, severity, cause: Cause::Listed(listing), facts });
        }
    }
}

fn grade(advice: Advice) -> Severity {
    match advice {
        Advice::Contraindicated | Advice::Priority => Severity::Error,
        Advice::Avoid | Advice::Cap(_) | Advice::Adjust | Advice::Separate(_) | Advice::Serious => Severity::Warning,
        Advice::Monitor | Advice::Critical | Advice::Significant => Severity::Info,
        Advice::Minor | Advice::NoInteraction | Advice::LowPriority | Advice::Intended => Severity::Hint,
        Advice::Regraded(severity) => severity,
    }
}

/// Advice that has no reason but a shared risk counts only as far as these two drugs have that risk.
fn ceiling(graph: &Graph, listing: &Listing, group: &Group) -> Severity {
    let only_a_risk = listing.effect.subject.or(listing.effect.other).is_none();
    let risk = match (group, listing.advice, listing.effect.risk) {
        (Group::Risk(risk), ..) => *risk,
        (_, Advice::Serious | Advice::Adjust, Some(risk)) if only_a_risk => risk,
        _ => return Severity::Error,
    };
    let level = |agent| graph.profile(agent).level_of(risk);
    let shared = |first, second| graph.risk(risk).shared_severity(first, second).map(|found| found.max(Severity::Info));
    match (level(listing.subject), level(listing.other)) {
        (_, Some(Level::High)) if matches!(group, Group::Risk(_)) => Severity::Error,
        _ if listing.advice == Advice::Contraindicated => Severity::Warning,
        (Some(first), Some(second))
            if listing.by_name && first.max(second) == Level::High && first.min(second) > Level::Low =>
        {
            Severity::Error
        }

        (Some(first), Some(second)) => shared(first, second).unwrap_or(Severity::Info),
        _ => shared(Level::High, Level::High).unwrap_or(Severity::Error),
    }
}

/// A request to monitor, or the VA's unexplained "critical", is a warning only where something bears it out.
fn corroborate(graph: &Graph, reasons: &mut [Reason]) {
    let notable = || reasons.iter().filter(|reason| reason.severity > Severity::Hint);
    let listings = notable().filter(|reason| reason.listing().is_some());
    let listed_twice = !listings.map(|reason| &graph.source(reason.facts[0]).title).all_equal();
    let has_mechanism = notable().any(|reason| matches!(reason.cause, Cause::Modulation(_)));
    let has_risk = notable().any(|reason| matches!(reason.cause, Cause::SharedRisk(_)));
    for reason in reasons.iter_mut().filter(|reason| reason.severity > Severity::Hint) {
        let Some(&listing) = reason.listing() else { continue };
        let is_vague = listing.effect == Effect::default() || !listing.by_name && !listed_twice;
        if listing.advice == Advice::Serious
            && is_vague
            && !has_mechanism
            && !has_risk
            && graph.source(reason.facts[0]).is_label
        {
            reason.severity = Severity::Info;
        }
        let sides = [listing.subject, listing.other];
        let overshoots = |agent: &AgentId| {
            listing.change_of(*agent) == Some(Change::Rises) && graph.profile(*agent).narrow_margin.is_some()
        };

        let borne_out = match listing.advice {
            Advice::Monitor => listed_twice && sides.iter().any(overshoots),
            Advice::Critical => listed_twice || has_mechanism || has_risk,
            _ => false,
        };
        if borne_out && reason.severity == Severity::Info {
            reason.severity = Severity::Warning;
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

    corroborate(graph, reasons);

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
        .or(fact_for(Advice::NoInteraction).filter(|_| is_inferred && !is_local));
        if easing.is_some() && reason.severity > Severity::Hint {
            (reason.severity, eased_by) = (Severity::Hint, easing);
        } else if let Some(fact) = fact_for(Advice::LowPriority).filter(|_| !forbids && !is_local) {
            // The list says not to interrupt. It is no reason to hide a harm that a label names.
            let names_harm = reason.severity == Severity::Warning || listing.is_some_and(|l| l.effect.risk.is_some());
            reason.severity = reason.severity.min(if names_harm { Severity::Info } else { Severity::Hint });
            eased_by = eased_by.or(Some(fact));
        }
    }
    eased_by
}

fn makes_exception(advice: Advice) -> bool {
    matches!(advice, Advice::Cap(_) | Advice::Adjust | Advice::NoInteraction)
}

/// The fact by which `stopped`, last taken `days_ago`, still counts against `taken`.
pub fn washout(graph: &Graph, stopped: AgentId, days_ago: f32, taken: AgentId) -> Option<FactId> {
    let lasting = graph.profile(stopped).pairs_with(taken).filter_map(|fact| match &graph.fact(fact).statement {
        Statement::PersistsFor { other, days } if days_ago < *days && graph.membership(taken, other).is_some() => {
            Some((fact, *days))
        }
        _ => None,
    });
    lasting.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(fact, _)| fact)
}
