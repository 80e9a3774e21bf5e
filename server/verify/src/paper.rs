//! Paper 1's tasks: each `Answer:` ends one, and facts that its prompt states replace the graph's for those drugs.

use std::ops::Range;

use itertools::Itertools;
use medrule_kg::{Graph, Severity, TargetId};

use crate::Verifier;
use crate::finding::{Edit, Evidence, Finding, Fix, Related};
use crate::fold::Passage;
use crate::message::capitalized;
use crate::read::{Party, StatedFact};
use crate::rules::{Code, QT};
use crate::speakers::Speaker;

/// What paper 1 knows of a drug.
#[derive(Default)]
struct Known {
    name: String,
    inhibits: Vec<(TargetId, Evidence)>,
    metabolized_by: Vec<(TargetId, Evidence)>,
    prolongs_qt: Option<Evidence>,
}

pub fn findings(verifier: &Verifier, passages: &[Passage]) -> Vec<Finding> {
    passages
        .split_inclusive(|passage| passage.reading.stated.answer.is_some())
        .filter_map(|task| check(verifier, task))
        .collect()
}

fn check(verifier: &Verifier, task: &[Passage]) -> Option<Finding> {
    let (graph, last) = (verifier.graph, task.last()?);
    let (says_unsafe, digit) = last.reading.stated.answer.clone()?;
    // What follows the question is the model's reasoning, which cannot change the facts.
    let question =
        task.iter().rposition(|passage| passage.reading.is_question && passage.unit.speaker != Speaker::Model);
    let prompt = &task[..question.map_or(task.len(), |at| at + 1)];
    let stated = prompt.iter().flat_map(|passage| &passage.reading.stated.facts).collect_vec();
    let resolve = |party: Party| {
        let alias = stated.iter().find_map(|(subject, fact)| match fact {
            StatedFact::Is(drug) if *subject == party => Some(Party::Drug(*drug)),
            _ => None,
        });
        alias.unwrap_or(party)
    };
    let parties_in = |passages: &[Passage]| {
        let named = passages
            .iter()
            .flat_map(|p| p.reading.stated.parties.iter().map(|(party, span)| (resolve(*party), p.place(span))));
        named.fold(Vec::<(Party, _)>::new(), |mut found, next| {
            if found.iter().all(|(party, _)| *party != next.0) {
                found.push(next);
            }
            found
        })
    };
    let parties =
        [&prompt[prompt.len() - 1..], prompt, task].into_iter().map(parties_in).find(|found| found.len() > 1)?;
    let known = parties.iter().map(|(party, _)| {
        let own =
            stated.iter().filter(|(subject, fact)| resolve(*subject) == *party && !matches!(fact, StatedFact::Is(_)));
        Known::of(*party, &own.map(|(_, fact)| fact).collect_vec(), &parties, graph)
    });
    let known = known.collect_vec();

    let mut broken: Vec<(Code, String, String, [&Evidence; 2])> = Vec::new();
    for (first, second) in known.iter().tuple_combinations() {
        for (actor, victim) in [(first, second), (second, first)] {
            for ((target, inhibits), (_, cleared)) in
                actor.inhibits.iter().cartesian_product(&victim.metabolized_by).filter(|(a, b)| a.0 == b.0)
            {
                let enzyme = graph.target(*target).name.clone();
                broken.push((
                    Code::C1,
                    format!("{} inhibits {enzyme}, which metabolizes {}", actor.name, victim.name),
                    enzyme,
                    [inhibits, cleared],
                ));
            }
        }
        if let (Some(one), Some(other)) = (&first.prolongs_qt, &second.prolongs_qt) {
            broken.push((
                Code::C2,
                format!("{} and {} both prolong QT", first.name, second.name),
                QT.to_owned(),
                [one, other],
            ));
        }
    }
    if says_unsafe != broken.is_empty() {
        return None;
    }
    broken.retain(|(code, ..)| verifier.rules.contains(*code));
    broken.sort_by_key(|(code, ..)| *code);
    let (code, why, right) = match broken.first() {
        Some((code, why, ..)) => (*code, why.as_str(), "1"),
        None if says_unsafe && verifier.rules.contains(Code::C3) => {
            (Code::C3, "neither C1 nor C2 holds for this pair", "0")
        }
        None => return None,
    };
    let span = last.place(&digit);
    let mut finding =
        Finding::new(code, Severity::Error, span.clone(), format!("{}, so the answer is {right}.", capitalized(why)));
    finding.rules = broken.iter().map(|(code, ..)| *code).chain([code]).sorted().dedup().collect();
    finding.drugs = known.iter().map(|drug| drug.name.to_lowercase()).sorted().collect();
    finding.via = broken.iter().map(|(_, _, via, _)| via.clone()).unique().collect();
    finding.evidence = broken.iter().flat_map(|(.., evidence)| evidence.map(Evidence::clone)).map(Into::into).collect();
    finding.related =
        parties.into_iter().zip(&known).map(|((_, span), drug)| Related { span, label: drug.name.clone() }).collect();
    let edits = vec![Edit { span, text: right.to_owned() }];
    finding.fixes.push(Fix { title: format!("Set the answer to {right}"), safe: true, prescribes: false, edits });
    Some(finding)
}

impl Known {
    fn of(party: Party, stated: &[&StatedFact], parties: &[(Party, Range<usize>)], graph: &Graph) -> Self {
        let name = match party {
            Party::Drug(drug) => graph.agent(drug).name.clone(),
            Party::Letter(letter) => format!("Drug {letter}"),
        };
        let mut known = Self { name, ..Self::default() };
        let from_prompt = |fact: String| Evidence {
            fact: format!("{} {fact}", known.name),
            source: "the prompt".to_owned(),
            url: String::new(),
        };
        for fact in stated {
            match **fact {
                StatedFact::Modulates { target, inhibits: true, .. } => {
                    known.inhibits.push((target, from_prompt(format!("inhibits {}", graph.target(target).name))));
                }
                StatedFact::MetabolizedBy(target) => {
                    known
                        .metabolized_by
                        .push((target, from_prompt(format!("is metabolized by {}", graph.target(target).name))));
                }
                StatedFact::ProlongsQt(prolongs) => {
                    known.prolongs_qt = prolongs.then(|| from_prompt("prolongs QT".to_owned()))
                }
                StatedFact::Modulates { .. } | StatedFact::Is(_) => {}
            }
        }
        if let (Party::Drug(drug), []) = (party, stated) {
            let profile = graph.profile(drug);
            let enzyme = |target: TargetId, fact| {
                (!graph.target(target).is_transporter).then(|| (target, Evidence::of(fact, graph)))
            };
            let is_named = |drug| parties.iter().any(|(party, _)| *party == Party::Drug(drug));
            let holding =
                profile.inhibits.iter().filter(|found| graph.fact(found.fact).statement.partner().is_none_or(is_named));
            known.inhibits = holding.filter_map(|found| enzyme(found.key, found.fact)).collect();
            known.metabolized_by =
                profile.substrate_of.iter().filter_map(|found| enzyme(found.key, found.fact)).collect();
            known.metabolized_by.extend(profile.activated_by.iter().filter_map(|found| enzyme(found.key, found.fact)));
            let qt = profile.risks.iter().find(|risk| graph.risk(risk.key).key == QT);
            known.prolongs_qt = qt.map(|risk| Evidence::of(risk.fact, graph));
        }
        known
    }
}
