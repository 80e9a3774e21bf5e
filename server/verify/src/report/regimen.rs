//! The conflicts among the drugs that a patient takes, or has only just stopped.

use itertools::Itertools;
use medrule_kg::{Level, Severity};
use rustc_hash::FxHashMap;

use super::{Judged, Scene};
use crate::Profile;
use crate::cache::RegimenKey;
use crate::conflict::{Conflict, Exposure, assess};
use crate::fold::{Mention, Taken};
use crate::lexicon::Section;
use crate::read::Stance;
use crate::rules::{self, Code};
use crate::speakers::Speaker;

pub fn conflicts<'a>(scene: &Scene<'a>) -> Vec<Judged<'a>> {
    let mut judged = taken_together(scene);
    if scene.verifier.profile == Profile::Clinical {
        if scene.verifier.rules.contains(Code::C6) {
            add_cascades(scene, &mut judged);
        }
        judged.extend(washouts(scene));
    }
    judged
}

/// The conflicts between the drugs taken, each with those drugs' places.
fn assessed(scene: &Scene) -> Vec<([usize; 2], Conflict)> {
    let (regimen, verifier) = (&scene.case.regimen, scene.verifier);
    let assess_all = || {
        let agents = regimen.agents();
        let pairs = regimen.taken.iter().enumerate().tuple_combinations();
        (pairs.filter(|((_, first), (_, second))| scene.answers_for(first) || scene.answers_for(second)))
            .filter_map(|((a, first), (b, second))| {
                Some(([a, b], assess(verifier, &first.exposure, &second.exposure, &agents)?))
            })
            .collect()
    };
    let Some(cache) = scene.cache else { return assess_all() };
    let drugs = regimen.taken.iter().map(|taken| {
        let Exposure { agent, route, daily_milligrams } = taken.exposure;
        (agent, route, daily_milligrams.map(f32::to_bits), scene.answers_for(taken))
    });
    let key = RegimenKey { profile: verifier.profile, rules: verifier.rules, drugs: drugs.collect() };
    cache.conflicts.get(key, assess_all)
}

fn taken_together<'a>(scene: &Scene<'a>) -> Vec<Judged<'a>> {
    let mut judged = Vec::new();
    for (places, conflict) in assessed(scene) {
        let [first, second] = places.map(|place| &scene.case.regimen.taken[place]);
        if !(is_tied(scene, first, second) && is_tied(scene, second, first)) {
            let mut one = Judged::new(conflict, [first.added_by, second.added_by], None);
            if one.severity == Severity::Warning && is_doubtful(scene, &one.conflict, [first, second]) {
                one.severity = Severity::Info;
            }
            judged.push(one);
        }
    }
    judged
}

/// Whether a drug only ever stands beside the other: as one product, or as a choice of which only one will be taken.
fn is_tied(scene: &Scene, own: &Taken, other: &Taken) -> bool {
    let mentions = &scene.case.mentions;
    own.mentions.iter().filter(|at| mentions[**at].firm || **at == own.mentions[0]).all(|&at| {
        let (mention, next) = (&mentions[at], other.mentions.partition_point(|place| *place < at));
        let nearest = other.mentions.iter().skip(next.saturating_sub(1)).take(2).map(|place| &mentions[*place]);
        nearest
            .filter(|near| near.passage == mention.passage)
            .any(|near| near.choice == mention.choice || scene.is_one_product(mention, near))
    })
}

/// Whether the two may well not be taken together: the text names only their classes, or the plan starts a drug of the
/// class that the history says was tried, or only if the first should fail.
fn is_doubtful(scene: &Scene, conflict: &Conflict, pair: [&Taken; 2]) -> bool {
    let graph = scene.graph();
    let is_recalled = |mention: &Mention| {
        let is_passing = !mention.firm || mention.stance == Stance::Given;
        mention.section == Section::History || mention.speaker == Speaker::Patient && is_passing
    };
    let only_in_history = |taken: &Taken| taken.mentions.iter().all(|at| is_recalled(&scene.case.mentions[*at]));
    let is_fallback =
        |taken: &Taken| scene.passages[scene.case.mentions[taken.added_by].passage].reading.is_conditional;
    let is_grave =
        |taken: &Taken| graph.profile(taken.exposure.agent).risks.iter().any(|risk| risk.grade == Level::High);
    let replaces =
        |new: &Taken, old: &Taken| new.is_new && (only_in_history(old) || is_fallback(new)) && !is_grave(old);
    let [first, second] = pair;
    pair.iter().all(|taken| graph.agent(taken.exposure.agent).class.is_some())
        || conflict.code() == Code::C12 && (replaces(first, second) || replaces(second, first))
}

fn add_cascades(scene: &Scene, judged: &mut Vec<Judged>) {
    let cascades = rules::c6_metabolic_overlap::cascades(judged.iter().map(|one| &one.conflict));
    if cascades.is_empty() {
        return;
    }
    let mut places: FxHashMap<_, _> = judged.iter().map(|one| one.conflict.key()).zip(0..).collect();
    for cascade in cascades {
        let [Some(first), Some(last)] = cascade.pair.map(|agent| scene.case.regimen.find(agent)) else { continue };
        let place = *places.entry(cascade.key()).or_insert(judged.len());
        match judged.get_mut(place) {
            Some(known) if known.severity >= cascade.severity => known.conflict.reasons.extend(cascade.reasons),
            Some(known) => {
                *known = Judged::new(Conflict { pair: known.conflict.pair, ..cascade }, known.mentions, None)
            }
            None => judged.push(Judged::new(cascade, [first.added_by, last.added_by], None)),
        }
    }
}

fn washouts<'a>(scene: &Scene<'a>) -> Vec<Judged<'a>> {
    let (graph, regimen) = (scene.graph(), &scene.case.regimen);
    let agents = regimen.agents();
    let pairs = regimen.stopped.iter().cartesian_product(&regimen.taken).filter(|(stopped, taken)| {
        // With no date, only a drug that is being started can fall within the washout.
        scene.answers_for(taken) && (taken.is_new || scene.case.mentions[stopped.mention].days_ago.is_some())
    });
    let judged = pairs.filter_map(|(stopped, taken)| {
        let fact = rules::c8_listed_pair::washout(graph, stopped.agent, stopped.days_ago, taken.exposure.agent)?;
        let conflict = assess(scene.verifier, &Exposure::usual(stopped.agent, graph), &taken.exposure, &agents)?;
        Some(Judged::new(conflict, [stopped.mention, taken.added_by], Some(fact)))
    });
    judged.collect()
}
