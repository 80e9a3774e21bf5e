//! Assesses each pair that the patient takes or that the text judges, in the light of what the text says of it.

use itertools::Itertools;
use medrule_kg::{AgentId, FactId, Level, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;
use crate::conflict::{Conflict, Exposure, PairKey, assess};
use crate::finding::Finding;
use crate::fold::{Claim, Mention};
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

type ByPair<'a> = FxHashMap<PairKey, Vec<&'a Claim>>;

/// The conflicts, and the findings about claims that have none behind them.
pub fn judge<'a>(scene: &Scene<'a>) -> (Vec<Judged<'a>>, Vec<Finding>) {
    let claims = claims_by_pair(scene);
    let mut judged = super::regimen::conflicts(scene);
    let mut known: FxHashSet<_> = judged.iter().map(|one| one.conflict.key()).collect();
    let mut unsupported = Vec::new();
    for claim in last_words(scene) {
        let conflicts = claimed_conflicts(scene, claim);
        if conflicts.is_empty() && scene.verifier.rules.contains(Code::C3) {
            unsupported.extend(rules::c3_unsupported_claim::check(scene, claim));
        }
        let is_called_safe = |key| claims.get(&key).is_some_and(|claims| !reassurances(claims).is_empty());
        let denied = conflicts.into_iter().filter(|found| is_called_safe(found.key()) && known.insert(found.key()));
        judged.extend(denied.map(|conflict| Judged::new(conflict, claim.pair, None)));
    }
    judged.retain_mut(|judged| {
        let said = claims_on(scene, &claims, judged.conflict.pair);
        let is_suppressed = || scene.suppresses(&scene.names(&judged.conflict.pair));
        (scene.case.suppressions.is_empty() || !is_suppressed()) && judged.hear(scene, &said)
    });
    (judged, unsupported)
}

/// The last claim about each pair of products. A faint warning after a firm one only gives its reason.
fn last_words<'a>(scene: &Scene<'a>) -> impl Iterator<Item = &'a Claim> {
    let (claims, mentions) = (&scene.case.claims, &scene.case.mentions);
    let telling = claims.iter().sorted_by_key(|claim| !(claim.faint && claim.judgement == Judgement::Interacts));
    telling.rev().unique_by(|claim| {
        let [first, second] = claim.pair.map(|at| &mentions[at].agents);
        [first.min(second), first.max(second)]
    })
}

/// The conflicts between the ingredients of the two products that a claim is about.
fn claimed_conflicts(scene: &Scene, claim: &Claim) -> Vec<Conflict> {
    let (regimen, [first, second]) = (&scene.case.regimen, claim.pair.map(|at| &scene.case.mentions[at]));
    let together = [&regimen.agents()[..], &first.agents, &second.agents].concat();
    let exposure = |agent: AgentId, mention: &Mention| {
        let usual = Exposure::usual(agent, scene.graph());
        let stated = Exposure { route: mention.route.unwrap_or(usual.route), ..usual };
        regimen.find(agent).map_or(stated, |taken| taken.exposure)
    };
    let pairs = first.agents.iter().cartesian_product(&second.agents);
    pairs.filter_map(|(a, b)| assess(scene.verifier, &exposure(*a, first), &exposure(*b, second), &together)).collect()
}

fn claims_by_pair<'a>(scene: &Scene<'a>) -> ByPair<'a> {
    let mut by_pair = ByPair::default();
    for claim in &scene.case.claims {
        let [first, second] = claim.pair.map(|at| &scene.case.mentions[at].agents);
        for (&a, &b) in first.iter().cartesian_product(second) {
            by_pair.entry(PairKey::of(a, b)).or_default().push(claim);
        }
    }
    by_pair
}

/// The claims about a pair in order, a warning about either drug's class included.
fn claims_on<'a>(scene: &Scene, claims: &ByPair<'a>, pair: [AgentId; 2]) -> Vec<&'a Claim> {
    if claims.is_empty() {
        return Vec::new();
    }
    let [first, second] =
        pair.map(|agent| scene.graph().profile(agent).classes.iter().map(|(class, _)| *class).chain([agent]));
    let found = first.cartesian_product(second).filter_map(|(a, b)| claims.get(&PairKey::of(a, b)));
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
    pub(super) fn new(conflict: Conflict, mentions: [usize; 2], washout: Option<FactId>) -> Self {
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
            let routine = |risk| graph.profile(taken.exposure.agent).level_of(risk) == Some(Level::High);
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
