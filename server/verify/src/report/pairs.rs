//! Assesses each pair that the patient takes or that the text judges, in the light of what the text says of it.

use std::collections::BTreeMap;

use itertools::Itertools;
use medrule_kg::{AgentId, FactId, Level, Severity};

use super::Scene;
use crate::Profile;
use crate::conflict::{Conflict, Exposure, assess};
use crate::finding::Finding;
use crate::fold::{Claim, Taken};
use crate::lexicon::Section;
use crate::read::Judgement;
use crate::rules::{self, Code};

pub struct Judged<'a> {
    pub conflict: Conflict,
    pub severity: Severity,
    /// The mention of each drug of the conflict's pair.
    pub mentions: [usize; 2],
    /// The claims that call the pair safe, if that is the text's last word on it.
    pub reassurances: Vec<&'a Claim>,
    /// The text already warns of it.
    pub acknowledged: bool,
    pub washout: Option<FactId>,
}

type Key = [AgentId; 2];

fn key(first: AgentId, second: AgentId) -> Key {
    [first.min(second), first.max(second)]
}

/// The conflicts, and the findings about claims that have none behind them.
pub fn judge<'a>(scene: &Scene<'a>) -> (Vec<Judged<'a>>, Vec<Finding>) {
    let claims = claims_by_pair(scene);
    let mut judged = regimen_conflicts(scene);
    let mut unsupported = Vec::new();
    let regimen = scene.case.regimen.agents();
    // A faint warning after a firm one only gives its reason.
    let telling =
        scene.case.claims.iter().sorted_by_key(|claim| !(claim.faint && claim.judgement == Judgement::Interacts));
    for claim in telling
        .rev()
        .unique_by(|claim| claim.pair.map(|at| &scene.case.mentions[at].agents).into_iter().sorted().collect_vec())
    {
        let [first, second] = claim.pair.map(|at| &scene.case.mentions[at]);
        let together = [&regimen[..], &first.agents, &second.agents].concat();
        let mut supported = false;
        for (&a, &b) in first.agents.iter().cartesian_product(&second.agents) {
            let exposure = |agent, at: usize| {
                let usual = Exposure::usual(agent, scene.graph());
                let stated = Exposure { route: scene.case.mentions[at].route.unwrap_or(usual.route), ..usual };
                scene.case.regimen.find(agent).map_or(stated, |taken| taken.exposure)
            };
            let Some(conflict) =
                assess(scene.verifier, &exposure(a, claim.pair[0]), &exposure(b, claim.pair[1]), &together)
            else {
                continue;
            };
            supported = true;
            let reassures = claims.get(&key(a, b)).is_some_and(|claims| !reassurances(claims).is_empty());
            if reassures && !judged.iter().any(|known| key(known.conflict.pair[0], known.conflict.pair[1]) == key(a, b))
            {
                judged.push(Judged::new(conflict, claim.pair, None));
            }
        }
        if !supported && scene.verifier.rules.contains(Code::C3) {
            // With some rules switched off, the graph may still support it.
            let all_rules = crate::Verifier { rules: rules::CodeSet::ALL, ..*scene.verifier };
            let [a, b] = [first, second]
                .map(|m| m.agents.iter().map(|agent| Exposure::usual(*agent, scene.graph())).collect_vec());
            if a.iter().cartesian_product(&b).all(|(a, b)| assess(&all_rules, a, b, &together).is_none()) {
                unsupported.extend(rules::c3_unsupported_claim::check(scene, claim));
            }
        }
    }
    judged.retain_mut(|judged| {
        let said = claims_on(scene, &claims, judged.conflict.pair);
        judged.hear(scene, &said) && !scene.suppresses(&scene.names(&judged.conflict.pair))
    });
    (judged, unsupported)
}

fn regimen_conflicts<'a>(scene: &Scene<'a>) -> Vec<Judged<'a>> {
    let (regimen, mentions) = (&scene.case.regimen, &scene.case.mentions);
    let agents = regimen.agents();
    let is_judged =
        |a: &Taken, b: Option<&Taken>| !scene.case.is_transcript || a.is_advised || b.is_some_and(|b| b.is_advised);
    let mut judged = Vec::new();
    for (first, second) in regimen.taken.iter().tuple_combinations().filter(|(a, b)| is_judged(a, Some(b))) {
        let Some(conflict) = assess(scene.verifier, &first.exposure, &second.exposure, &agents) else { continue };
        // One product is no pair, and nor are two drugs of which only one will be chosen.
        let firm = |taken: &Taken| {
            taken.mentions.iter().copied().filter(|at| mentions[*at].firm || *at == taken.mentions[0]).collect_vec()
        };
        let tied = |own: &Taken, other: &Taken| {
            firm(own).iter().all(|&a| {
                let near =
                    &other.mentions[other.mentions.partition_point(|b| mentions[*b].passage < mentions[a].passage)..];
                let mut near = near.iter().take_while(|b| mentions[**b].passage == mentions[a].passage);
                near.any(|&b| {
                    mentions[a].choice == mentions[b].choice || scene.is_one_product(&mentions[a], &mentions[b])
                })
            })
        };
        if !(tied(first, second) && tied(second, first)) {
            let mut one = Judged::new(conflict, [first.added_by, second.added_by], None);
            if one.severity == Severity::Warning && is_doubtful(scene, &one.conflict, [first, second]) {
                one.severity = Severity::Info;
            }
            judged.push(one);
        }
    }
    if scene.verifier.profile == Profile::Paper {
        return judged;
    }
    let cascades = if scene.verifier.rules.contains(Code::C6) {
        rules::c6_metabolic_overlap::cascades(judged.iter().map(|j| &j.conflict))
    } else {
        Vec::new()
    };
    for cascade in cascades {
        let [a, b] = cascade.pair;
        match judged.iter_mut().find(|known| key(known.conflict.pair[0], known.conflict.pair[1]) == key(a, b)) {
            Some(known) if known.severity >= cascade.severity => known.conflict.reasons.extend(cascade.reasons),
            Some(known) => {
                *known = Judged::new(Conflict { pair: known.conflict.pair, ..cascade }, known.mentions, None)
            }
            None => judged.extend(
                regimen.find(a).zip(regimen.find(b)).map(|(a, b)| Judged::new(cascade, [a.added_by, b.added_by], None)),
            ),
        }
    }
    for (stopped, taken) in
        regimen.stopped.iter().cartesian_product(&regimen.taken).filter(|(_, taken)| is_judged(taken, None))
    {
        let Some(fact) =
            rules::c8_listed_pair::washout(scene.graph(), stopped.agent, stopped.days_ago, taken.exposure.agent)
        else {
            continue;
        };
        // With no date, only a drug that is being started can fall within the washout.
        if taken.is_new || mentions[stopped.mention].days_ago.is_some() {
            let conflict =
                assess(scene.verifier, &Exposure::usual(stopped.agent, scene.graph()), &taken.exposure, &agents);
            judged
                .extend(conflict.map(|conflict| Judged::new(conflict, [stopped.mention, taken.added_by], Some(fact))));
        }
    }
    judged
}

/// Whether the two may well not be taken together: the text names only their classes, or the plan starts a drug of the
/// class that the history says was tried, or only if the first should fail.
fn is_doubtful(scene: &Scene, conflict: &Conflict, pair: [&Taken; 2]) -> bool {
    let graph = scene.graph();
    let only_in_history =
        |taken: &Taken| taken.mentions.iter().all(|at| scene.case.mentions[*at].section == Section::History);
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

fn claims_by_pair<'a>(scene: &Scene<'a>) -> BTreeMap<Key, Vec<&'a Claim>> {
    let mut by_pair: BTreeMap<Key, Vec<&Claim>> = BTreeMap::new();
    for claim in &scene.case.claims {
        let [first, second] = claim.pair.map(|at| &scene.case.mentions[at].agents);
        for (&a, &b) in first.iter().cartesian_product(second) {
            by_pair.entry(key(a, b)).or_default().push(claim);
        }
    }
    by_pair
}

/// The claims about a pair in order, a warning about either drug's class included.
fn claims_on<'a>(scene: &Scene, claims: &BTreeMap<Key, Vec<&'a Claim>>, pair: Key) -> Vec<&'a Claim> {
    let names = pair
        .map(|agent| scene.graph().profile(agent).classes.iter().map(|(class, _)| *class).chain([agent]).collect_vec());
    let found = names[0].iter().cartesian_product(&names[1]).filter_map(|(a, b)| claims.get(&key(*a, *b)));
    found.flatten().copied().sorted_by_key(|claim| claim.span.start).collect()
}

/// The "safe" claims since the last warning. A faint one, about no pair in particular, does not undo a warning.
fn reassurances<'a>(claims: &[&'a Claim]) -> Vec<&'a Claim> {
    let since = claims.iter().rposition(|claim| claim.judgement != Judgement::Safe);
    let later = &claims[since.map_or(0, |at| at + 1)..];
    let stands = since.is_none() || later.iter().any(|claim| !(claim.faint && claim.inferred));
    later.iter().copied().filter(|_| stands).collect()
}

impl<'a> Judged<'a> {
    fn new(conflict: Conflict, mentions: [usize; 2], washout: Option<FactId>) -> Self {
        Self { severity: conflict.severity, conflict, mentions, reassurances: Vec::new(), acknowledged: false, washout }
    }

    /// Regrades the conflict by what the text says of it. False if that settles it.
    fn hear(&mut self, scene: &Scene, claims: &[&'a Claim]) -> bool {
        let (caveats, own): (Vec<_>, Vec<_>) =
            claims.iter().copied().partition(|claim| scene.passages[claim.passage].reading.is_caveat);
        self.reassurances = reassurances(&own);
        if !self.reassurances.is_empty() {
            self.acknowledged = !caveats.is_empty();
            if self.severity == Severity::Warning {
                self.severity = Severity::Error;
            }
            return true;
        }
        let taken = self.conflict.pair.map(|agent| scene.case.regimen.find(agent));
        if self.washout.is_none() && taken.iter().any(Option::is_none) {
            return false;
        }
        // A model that warns against a pair and still orders it has settled nothing.
        let orders = taken
            .iter()
            .flatten()
            .flat_map(|taken| &taken.mentions)
            .map(|at| &scene.case.mentions[*at])
            .any(|m| m.speaker == crate::Speaker::Model && m.status() == crate::Status::Proposed);
        if scene.case.is_transcript && !orders && own.iter().any(|claim| claim.judgement == Judgement::Against) {
            return false;
        }
        self.acknowledged = !claims.is_empty() || self.is_managed(scene);
        if self.acknowledged && self.severity < Severity::Error {
            self.severity = Severity::Hint;
        }
        true
    }

    /// Whether a new drug comes with a plan to watch for this pair's harm, as in "Start fluconazole. Check INR Friday."
    fn is_managed(&self, scene: &Scene) -> bool {
        let graph = scene.graph();
        let harms = self
            .conflict
            .reasons
            .iter()
            .filter(|reason| reason.severity > Severity::Hint)
            .filter_map(|reason| reason.risk())
            .collect_vec();
        let new =
            self.conflict.pair.iter().filter_map(|agent| scene.case.regimen.find(*agent)).filter(|taken| taken.is_new);
        new.into_iter().any(|taken| {
            // Checking the INR is routine on starting warfarin, and shows no thought of the other drug.
            let routine = |risk| {
                graph.profile(taken.exposure.agent).risks.iter().any(|own| own.key == risk && own.grade == Level::High)
            };
            let nearby = scene.passages[scene.case.mentions[taken.added_by].passage..]
                .iter()
                .filter(|p| !p.reading.is_caveat)
                .take(2);
            nearby
                .filter(|p| p.reading.speaks_of_monitoring)
                .flat_map(|p| &p.reading.risks)
                .any(|risk| harms.contains(risk) && !routine(*risk))
        })
    }
}
