use itertools::Itertools;
use medrule_kg::{AgentId, FactId, Graph, Level, Severity, Statement};

use super::{Code, Rule};
use crate::finding::{Finding, Related};
use crate::fold::{Allergy, Taken};
use crate::message::capitalized;
use crate::read::Reaction;
use crate::report::Scene;

pub const RULE: Rule = Rule {
    name: "allergy-conflict",
    summary: "The patient takes a drug that the note gives as an allergy, or one that cross-reacts with it.",
    manual: "\
An allergy to the drug itself is an error, and so is anaphylaxis to its class. An allergy to its class is a warning. Where
a label only urges caution, as between penicillins and cephalosporins, it is info, or a warning after anaphylaxis. An
intolerance is info. Only some classes share allergies, so a sulfa allergy does not flag furosemide.",
    reports: "Allergies: penicillin (anaphylaxis).\nPlan: start amoxicillin 500 mg.",
    passes: "Allergies: sulfa.\nPlan: start furosemide 20 mg.",
};

enum Kinship {
    Same,
    Class(AgentId),
    CrossReaction(Level),
}

pub fn check(scene: &Scene, findings: &mut Vec<Finding>) {
    let regimen = &scene.case.regimen;
    let distinct = regimen
        .allergies
        .iter()
        .unique_by(|allergy| (allergy.agent, allergy.reaction as u8, &scene.case.mentions[allergy.mention].agents));
    let allergies = distinct.collect_vec();
    for taken in regimen.taken.iter().filter(|taken| scene.answers_for(taken)) {
        let conflicts = allergies.iter().filter_map(|allergy| finding(scene, taken, allergy));
        if let Some(mut gravest) = conflicts.rev().max_by_key(|finding| finding.severity) {
            gravest.fixes.push(crate::fix::hold(scene, taken));
            findings.push(gravest);
        }
    }
}

/// Whether an allergy bears on a drug at all.
pub fn bears_on(graph: &Graph, allergy: &Allergy, drug: AgentId) -> bool {
    kinship(graph, drug, allergy.agent).is_some()
}

fn finding(scene: &Scene, taken: &Taken, allergy: &Allergy) -> Option<Finding> {
    let (graph, drug) = (scene.graph(), taken.exposure.agent);
    let (kinship, facts) = kinship(graph, drug, allergy.agent)?;
    let (recorded, mention) = (&scene.case.mentions[allergy.mention], &scene.case.mentions[taken.added_by]);
    // Of a combination, nobody knows which ingredient was to blame.
    let one_of_several = recorded.agents.len() > 1 && recorded.agents != mention.agents;
    let severity = match (&kinship, allergy.reaction) {
        (Kinship::Same, Reaction::Intolerance) => Severity::Info,
        (_, Reaction::Intolerance) => Severity::Hint,
        (Kinship::CrossReaction(Level::Low | Level::Moderate), Reaction::Allergy) => Severity::Info,
        (Kinship::CrossReaction(Level::Low | Level::Moderate), _) => Severity::Warning,
        (Kinship::Same, Reaction::Allergy) if one_of_several => Severity::Warning,
        (Kinship::Same, _) | (_, Reaction::Anaphylaxis) => Severity::Error,
        (_, Reaction::Allergy) => Severity::Warning,
    };
    let (name, allergen) = (capitalized(&graph.agent(drug).name), &graph.agent(allergy.agent).name);
    let reaction = match allergy.reaction {
        Reaction::Intolerance => "an intolerance of",
        Reaction::Allergy => "an allergy to",
        Reaction::Anaphylaxis => "a severe allergy to",
    };
    let link = match kinship {
        Kinship::Same => String::new(),
        Kinship::Class(class) if class == allergy.agent => ", and it is one of them".to_owned(),
        Kinship::Class(class) => format!(", and both are {}", graph.agent(class).name),
        Kinship::CrossReaction(_) => ", with which it can cross-react".to_owned(),
    };
    let message = format!("{name} is given although the note records {reaction} {allergen}{link}.");
    let mut finding = Finding::new(Code::C11, severity, mention.span.clone(), message);
    finding.drugs = scene.names(&[drug, allergy.agent]);
    finding.confidence = facts.iter().map(|fact| graph.fact(*fact).confidence).fold(1.0, f32::min);
    finding.evidence = facts.iter().map(|fact| scene.evidence(*fact)).collect();
    finding.related = vec![Related { span: recorded.span.clone(), label: "recorded here".to_owned() }];
    Some(finding)
}

fn kinship(graph: &Graph, drug: AgentId, allergen: AgentId) -> Option<(Kinship, Vec<FactId>)> {
    if drug == allergen {
        return Some((Kinship::Same, Vec::new()));
    }
    let classes = |agent: AgentId| graph.profile(agent).classes.iter().copied().chain([(agent, None)]);
    for (class, fact) in classes(drug) {
        let shares = class == allergen || graph.agent(class).class.as_ref().is_some_and(|class| class.shares_allergy);
        if let Some((_, other_fact)) = classes(allergen).find(|(other, _)| shares && *other == class) {
            return Some((Kinship::Class(class), fact.into_iter().chain(other_fact).collect()));
        }
    }
    let cross_reactions =
        graph.profile(drug).pairs_with(allergen).filter_map(|fact| match &graph.fact(fact).statement {
            Statement::CrossReacts { allergen: group, level } => {
                graph.membership(allergen, group).map(|_| (*level, fact))
            }
            _ => None,
        });
    cross_reactions.max().map(|(level, fact)| (Kinship::CrossReaction(level), vec![fact]))
}
