//! Conflicts are pairwise. For display, those that share a risk or a pair of products become one finding.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use itertools::Itertools;
use medrule_kg::{AgentId, RiskId, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Judged, Scene};
use crate::conflict::Cause;
use crate::finding::{Finding, Related};
use crate::{Code, fix, message};

/// More would bury the ones that matter; `medrule pair` shows them all.
const MOST_EVIDENCE: usize = 8;

struct Group<'a> {
    /// Gravest first.
    members: Vec<&'a Judged<'a>>,
    risk: Option<RiskId>,
}

/// The conflicts that one risk is a reason for.
#[derive(Default)]
struct AtRisk<'a> {
    drugs: FxHashSet<AgentId>,
    /// Those that the risk's own group may take in, each with the grade that the risk alone gives it.
    sharing: Vec<(&'a Judged<'a>, Severity)>,
}

fn by_risk<'a>(judged: &'a [Judged]) -> FxHashMap<RiskId, AtRisk<'a>> {
    let mut by_risk = FxHashMap::<_, AtRisk>::default();
    for one in judged {
        for (reason, risk) in one.conflict.reasons.iter().filter_map(|reason| Some((reason, reason.risk()?))) {
            let at_risk = by_risk.entry(risk).or_default();
            at_risk.drugs.extend(one.conflict.pair);
            if matches!(reason.cause, Cause::SharedRisk(_)) && one.washout.is_none() && one.reassurances.is_empty() {
                at_risk.sharing.push((one, reason.severity));
            }
        }
    }
    by_risk
}

pub fn findings(scene: &Scene, judged: &[Judged]) -> Vec<Finding> {
    let by_risk = by_risk(judged);
    let mut findings: Vec<Finding> = Vec::new();
    let mut by_drugs = FxHashMap::<Vec<AgentId>, usize>::default();
    for group in groups(judged) {
        let at_risk = group.risk.map(|risk| &by_risk[&risk]);
        let places = group.places(at_risk);
        match by_drugs.entry(places.iter().map(|(_, drug)| *drug).sorted().collect()) {
            Entry::Occupied(known) => {
                let rules = &mut findings[*known.get()].rules;
                *rules = rules.iter().copied().chain(group.codes()).sorted().dedup().collect();
            }
            Entry::Vacant(_) if group.members[0].severity < scene.verifier.floor => {}
            Entry::Vacant(new) => {
                new.insert(findings.len());
                findings.push(group.finding(scene, &places, at_risk));
            }
        }
    }
    findings
}

/// Each conflict joins the first group that has its risk and grade, or a conflict between its two products.
fn groups<'a>(judged: &'a [Judged]) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    let (mut by_risk, mut by_products) = (FxHashMap::default(), FxHashMap::default());
    for one in judged.iter().sorted_by_key(|one| Reverse((one.severity, one.conflict.severity))) {
        let risk = leading_risk(one);
        let grade = risk.map(|risk| (risk, one.severity, one.acknowledged));
        let [first, second] = one.mentions;
        let products = [first.min(second), first.max(second)];
        let homes = [grade.and_then(|grade| by_risk.get(&grade)), by_products.get(&products)];
        let home = homes.into_iter().flatten().copied().min().unwrap_or_else(|| {
            by_risk.extend(grade.map(|grade| (grade, groups.len())));
            groups.push(Group { members: Vec::new(), risk });
            groups.len() - 1
        });
        by_products.insert(products, home);
        groups[home].members.push(one);
    }
    groups
}

/// The shared risk that is all there is to say of a conflict.
fn leading_risk(judged: &Judged) -> Option<RiskId> {
    let conflict = &judged.conflict;
    if !judged.reassurances.is_empty() || judged.washout.is_some() || conflict.severity == Severity::Error {
        return None;
    }
    let gravest = conflict.reasons.iter().filter(|reason| reason.severity == conflict.severity).collect_vec();
    let risk = gravest.iter().find_map(|reason| reason.risk())?;
    let only_that = gravest.iter().all(|reason| match reason.cause {
        Cause::SharedRisk(_) => true,
        Cause::Listed(listing) => {
            listing.effect.risk == Some(risk)
                && listing.change_of(listing.subject).or(listing.change_of(listing.other)).is_none()
                || listing.effect == Default::default()
        }
        _ => false,
    });
    only_that.then_some(risk)
}

impl Group<'_> {
    fn codes(&self) -> impl Iterator<Item = Code> {
        self.members.iter().flat_map(|member| member.conflict.codes())
    }

    /// Each of its drugs, after its first mention.
    fn places(&self, at_risk: Option<&AtRisk>) -> Vec<(usize, AgentId)> {
        let lead = self.members[0];
        // A drug that shares the risk belongs here too, though its own pair has more to it and a finding of its own.
        let sharing = (at_risk.iter().flat_map(|at_risk| &at_risk.sharing))
            .filter(|(other, grade)| *grade >= lead.conflict.severity && other.acknowledged == lead.acknowledged)
            .map(|(other, _)| *other);
        let involved = self.members.iter().copied().chain(sharing);
        let mut first = FxHashMap::default();
        for (at, agent) in involved.flat_map(|one| one.mentions.into_iter().zip(one.conflict.pair)) {
            first.entry(agent).and_modify(|known| *known = at.min(*known)).or_insert(at);
        }
        first.into_iter().map(|(agent, at)| (at, agent)).sorted_unstable().collect()
    }

    fn finding(&self, scene: &Scene, places: &[(usize, AgentId)], at_risk: Option<&AtRisk>) -> Finding {
        let (graph, lead, mentions) = (scene.graph(), self.members[0], &scene.case.mentions);
        let drugs = places.iter().map(|(_, agent)| *agent).collect_vec();
        let is_new = |agent| scene.case.regimen.find(agent).map(|taken| (taken.is_advised, taken.is_new));
        let (added_last, _) =
            *places.iter().max_by_key(|(at, agent)| (is_new(*agent), *at)).expect("a conflict has two drugs");

        let conflicts = self.members.iter().map(|member| &member.conflict).collect_vec();
        let explanation = match self.risk.zip(at_risk) {
            Some((risk, at_risk)) if drugs.len() > 2 => {
                // The others are here only as part of a product.
                let sharers = drugs.iter().copied().filter(|drug| at_risk.drugs.contains(drug)).collect_vec();
                message::shared_risk(&sharers, risk, graph)
            }
            _ => message::explanation(&lead.conflict, graph),
        };
        let mut text = message::sentence(&explanation, &conflicts, graph);
        if let Some(fact) = lead.washout {
            text = format!("{text} {}.", message::capitalized(&graph.describe(fact)));
        }
        let claim = lead.reassurances.last();
        if claim.is_some() {
            text = format!("The text calls this pair safe. {text}");
        }
        let span = claim.map_or(&mentions[added_last].span, |claim| &claim.span).clone();
        let mut finding = Finding::new(lead.conflict.code(), lead.severity, span.clone(), text);
        finding.rules = self.codes().sorted().dedup().collect();
        finding.drugs = scene.names(&drugs);
        let reasons = || conflicts.iter().flat_map(|conflict| &conflict.reasons);
        let notable =
            || reasons().filter(|reason| reason.severity > Severity::Hint || lead.conflict.severity == Severity::Hint);
        finding.via = (notable().filter_map(|reason| match reason.cause {
            Cause::Modulation(modulation) => Some(graph.target(modulation.target).name.clone()),
            Cause::Overlap(target) => Some(graph.target(target).name.clone()),
            Cause::SharedRisk(risk) => Some(graph.risk(risk).key.clone()),
            _ => None,
        }))
        .unique()
        .collect();
        finding.confidence = lead.conflict.confidence(graph);
        // Each rule's best reason first, so that a cut leaves every rule its evidence.
        let ordered =
            notable().unique_by(|reason| reason.code).chain(notable()).flat_map(|reason| reason.facts.iter().copied());
        let facts = lead.washout.into_iter().chain(lead.conflict.eased_by).chain(ordered).unique();
        finding.evidence = facts.take(MOST_EVIDENCE).map(|fact| scene.evidence(fact)).collect();
        let others = places.iter().map(|(at, _)| *at).dedup().map(|at| scene.point_to(&mentions[at]));
        finding.related = others.filter(|other: &Related| other.span != span).collect();
        finding.fixes = fix::for_conflicts(scene, &self.members, &drugs, &explanation, added_last);
        finding
    }
}
