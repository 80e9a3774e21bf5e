//! A conflict in one plain sentence: the drugs, the mechanism, the consequence, and what a source says to do.

use medrule_kg::{Advice, AgentId, Change, Graph, RiskId, Strength};

use crate::conflict::{Cause, Conflict, Listing, Modulation, Reason};

pub fn capitalized(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    [&first.to_uppercase(), rest].concat()
}

/// "a", "a and b", "a, b and c"
pub fn joined(names: &[&str]) -> String {
    match names {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

pub fn conflict(conflict: &Conflict, graph: &Graph) -> String {
    sentence(&explanation(conflict, graph), &[conflict], graph)
}

pub fn sentence(explanation: &str, conflicts: &[&Conflict], graph: &Graph) -> String {
    let reasons = conflicts.iter().flat_map(|conflict| &conflict.reasons);
    // Advice about one harm must not seem to be about another.
    let told = conflicts.first().and_then(|conflict| match conflict.reasons[0].cause {
        Cause::SharedRisk(risk) => Some(risk),
        _ => None,
    });
    let fitting = reasons.filter(|reason| told.zip(reason.risk()).is_none_or(|(told, own)| told == own));
    let advice = fitting.filter_map(|reason| Some((reason, reason.listing()?))).min_by_key(|(reason, listing)| {
        (!matches!(listing.advice, Advice::Regraded(_)), std::cmp::Reverse(reason.severity), usefulness(listing.advice))
    });
    let eased = conflicts
        .iter()
        .find_map(|conflict| conflict.eased_by.filter(|_| conflict.severity == medrule_kg::Severity::Hint));
    let action = match (eased, advice) {
        (Some(fact), _) => format!(" ({})", graph.describe(fact)),
        (None, Some((reason, listing))) => {
            action(reason, listing, graph).map_or_else(String::new, |action| format!("; {action}"))
        }
        (None, None) => String::new(),
    };
    format!("{}{action}.", capitalized(explanation))
}

pub fn shared_risk(drugs: &[AgentId], risk: RiskId, graph: &Graph) -> String {
    let names: Vec<_> = drugs.iter().map(|drug| graph.agent(*drug).name.as_str()).collect();
    format!("{} together raise the risk of {}", joined(&names), graph.risk(risk).harm)
}

/// Why the pair matters, as a clause.
pub fn explanation(conflict: &Conflict, graph: &Graph) -> String {
    let name = |agent: AgentId| graph.agent(agent).name.as_str();
    let [first, second] = conflict.pair.map(name);
    let gravest = &conflict.reasons[0];
    // A mechanism explains more than a listing does, if it is what the listing is about.
    let explains = |reason: &&Reason| match (reason.cause, gravest.listing()) {
        (Cause::Modulation(modulation), Some(listing)) => {
            let unexplained = listing.effect.subject.is_none() && listing.effect.other.is_none();
            listing.change_of(modulation.victim) == Some(change(&modulation))
                || unexplained && reason.severity >= medrule_kg::Severity::Warning
        }
        (Cause::SharedRisk(risk), Some(listing)) => {
            listing.effect.subject.or(listing.effect.other).is_none()
                && listing.effect.risk.map_or(reason.severity >= medrule_kg::Severity::Warning, |named| named == risk)
        }
        _ => false,
    };
    let telling = |reason: &&Reason| {
        reason.severity == gravest.severity && reason.listing().is_some_and(|l| l.effect != Default::default())
    };
    let lead = if gravest.listing().is_some() {
        conflict.reasons.iter().find(explains).or(conflict.reasons.iter().find(telling))
    } else {
        None
    };
    let harm = |risk: Option<RiskId>, link: &str| {
        risk.map_or_else(String::new, |risk| format!("{link}the risk of {}", graph.risk(risk).harm))
    };
    match lead.unwrap_or(gravest).cause {
        Cause::Modulation(modulation) => {
            let Modulation { actor, victim, target, inhibits, strength, prodrug } = modulation;
            let listed = conflict
                .reasons
                .iter()
                .filter_map(Reason::listing)
                .filter(|l| l.change_of(victim) != Some(Change::Falls));
            let risk = listed.filter_map(|listing| listing.effect.risk).next();
            let how = match strength {
                Strength::Strong => "strongly ",
                Strength::Weak => "weakly ",
                Strength::Moderate | Strength::Unrated => "",
            };
            let verb = if inhibits { "inhibit" } else { "induce" };
            let ending = if graph.agent(actor).class.is_some() { "" } else { "s" };
            let victim = name(victim);
            let outcome = match (prodrug, inhibits) {
                (true, true) => format!("activates {victim}, so {victim} may not work"),
                (true, false) => format!("activates {victim}, so {victim} may act too strongly"),
                (false, true) => format!("raises {victim} levels{}", harm(risk, " and ")),
                (false, false) => format!("lowers {victim} levels, so {victim} may not work"),
            };
            format!("{} {how}{verb}{ending} {}, which {outcome}", name(actor), graph.target(target).name)
        }
        Cause::SharedRisk(risk) => shared_risk(&conflict.pair, risk, graph),
        Cause::Overlap(target) => {
            format!("{first} and {second} compete for {}, which may raise their levels", graph.target(target).name)
        }
        Cause::Cascade { first, second, third } => {
            format!(
                "{} raises {} levels, which in turn raises {} levels further",
                name(first),
                name(second),
                name(third)
            )
        }
        Cause::SameClass(class) => format!("{first} and {second} are both {}, so their effects add up", name(class)),
        Cause::Listed(listing) => {
            let ways = [(listing.subject, listing.other), (listing.other, listing.subject)];
            match (
                ways.into_iter().find_map(|(victim, actor)| Some((listing.change_of(victim)?, victim, actor))),
                listing.effect.risk,
            ) {
                (Some((Change::Rises, victim, actor)), risk) => {
                    format!("{} can raise the level or effect of {}{}", name(actor), name(victim), harm(risk, ", and "))
                }
                (Some((Change::Falls, victim, actor)), risk) => format!(
                    "{} can lower the level or effect of {}{}",
                    name(actor),
                    name(victim),
                    harm(risk, ", and raise ")
                ),
                (None, Some(risk)) => shared_risk(&conflict.pair, risk, graph),
                (None, None) => format!("{first} and {second} interact"),
            }
        }
    }
}

fn change(modulation: &Modulation) -> Change {
    if modulation.inhibits == modulation.prodrug { Change::Falls } else { Change::Rises }
}

/// Of equally grave advice, the more definite comes first.
fn usefulness(advice: Advice) -> u8 {
    match advice {
        Advice::Contraindicated => 0,
        Advice::Cap(_) => 1,
        Advice::Avoid => 2,
        Advice::Separate(_) => 3,
        Advice::Adjust => 4,
        Advice::Priority => 5,
        Advice::Serious => 6,
        Advice::Monitor => 7,
        _ => 8,
    }
}

fn action(reason: &Reason, listing: &Listing, graph: &Graph) -> Option<String> {
    let fact = reason.facts[0];
    let source = graph.source(fact);
    let who = if source.is_label { format!("the {}", source.title) } else { source.title.clone() };
    Some(match listing.advice {
        Advice::Contraindicated => format!("{who} contraindicates the pair"),
        Advice::Priority => "ONC's expert panel lists the pair as high priority".to_owned(),
        Advice::Avoid => format!("{who} advises against the pair"),
        Advice::Cap(most) => format!("{who} caps {} at {most} mg a day", graph.agent(listing.subject).name),
        Advice::Adjust => format!("{who} asks for a change of dose"),
        Advice::Separate(Some(hours)) => format!("{who} asks for up to {hours} h between the doses"),
        Advice::Separate(None) => format!("{who} asks to space the doses"),
        Advice::Serious => format!("{who} asks for close monitoring"),
        Advice::Monitor => format!("{who} asks for monitoring"),
        Advice::Critical => "the VA rates the pair critical".to_owned(),
        Advice::Significant => "the VA rates the pair significant".to_owned(),
        Advice::Regraded(_) => format!("{who} regrades the pair: {}", graph.citation(fact).trim_end_matches('.')),
        Advice::Minor | Advice::NoInteraction | Advice::LowPriority | Advice::Intended => return None,
    })
}
