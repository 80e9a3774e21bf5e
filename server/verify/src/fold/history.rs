//! Follows each drug through its mentions. The record's last word on it stands.

use std::collections::BTreeMap;

use itertools::Itertools;
use medrule_kg::{AgentId, Graph, Route};

use super::Mention;
use crate::lexicon::Section;
use crate::read::Stance;

/// What a drug's mentions come to.
pub struct Outcome {
    /// Those that say it is taken and that nothing later has ended, in order.
    pub live: Vec<usize>,
    pub stopped_by: Option<usize>,
}

pub fn follow(mentions: &[Mention], graph: &Graph) -> BTreeMap<AgentId, Outcome> {
    let mut histories: BTreeMap<AgentId, History> = BTreeMap::new();
    for (index, mention) in mentions.iter().enumerate() {
        for &agent in &mention.agents {
            histories.entry(agent).or_default().record(index, mentions);
            // "Hold the statin" ends the one that is taken. General advice to avoid a class ends no prescription.
            if graph.agent(agent).class.is_some() && mention.stance == Stance::Stopped {
                let members = histories.iter_mut().filter(|(member, _)| graph.profile(**member).is_in(agent));
                members.for_each(|(_, history)| history.end_by_class(index, mentions));
            }
            if mention.replaces && mention.stance == Stance::Started {
                // "Switch to Lipitor" ends the other statin, if only one can be meant.
                let rivals = histories.iter_mut().filter(|(other, history)| {
                    !history.live.is_empty() && !mention.agents.contains(other) && are_rivals(agent, **other, graph)
                });
                if let Ok((_, replaced)) = rivals.exactly_one() {
                    (replaced.live, replaced.ruled_out, replaced.stopped_by) = (Vec::new(), true, Some(index));
                }
            }
        }
    }
    let outcome = |History { live, stopped_by, .. }| Outcome { live: live.into_iter().kmerge().collect(), stopped_by };
    histories.into_iter().map(|(agent, history)| (agent, outcome(history))).collect()
}

/// Whether two drugs are of a class in which one replaces another.
fn are_rivals(first: AgentId, second: AgentId, graph: &Graph) -> bool {
    graph.interchangeable_classes(first).any(|class| graph.profile(second).is_in(class))
}

#[derive(Default)]
struct History {
    /// In groups that any later word treats alike, so that a drug named a thousand times costs no more for each.
    live: Vec<Vec<usize>>,
    /// Something has said that it is not taken, so a bare name no longer adds it.
    ruled_out: bool,
    stopped_by: Option<usize>,
}

/// All that `History` reads of a mention that says a drug is taken.
fn manner(mention: &Mention) -> impl PartialEq {
    let Mention { agents, stance, firm, is_narrative, route, sig, section, .. } = mention;
    (agents, stance, firm, is_narrative, route, sig.has_dose, section)
}

impl History {
    fn any_live(&self, mentions: &[Mention], test: impl Fn(&Mention) -> bool) -> bool {
        self.live.iter().any(|group| test(&mentions[group[0]]))
    }

    fn record(&mut self, index: usize, mentions: &[Mention]) {
        let mention = &mentions[index];
        // "Was added" in a story does not outweigh a later "failed".
        let is_told = |live: &Mention| live.is_narrative && matches!(live.section, Section::History | Section::Course);
        let is_firm = || self.any_live(mentions, |live| live.firm && live.stance != Stance::Given && !is_told(live));
        match mention.stance {
            Stance::Taken | Stance::Started | Stance::Given | Stance::Asked if mention.firm || !self.ruled_out => {
                match self.live.iter_mut().find(|group| manner(&mentions[group[0]]) == manner(mention)) {
                    Some(group) => group.push(index),
                    None => self.live.push(vec![index]),
                }
            }
            // A dose missed today is no end to a drug, though "not for now" keeps a held one held.
            Stance::Negated if is_firm() && mention.days_ago == Some(0.0) => {}
            Stance::Negated
                if is_firm() && mention.days_ago.is_some_and(|days| days < 1.0) && self.stopped_by.is_none() => {}
            Stance::Stopped | Stance::Negated | Stance::Avoided => self.end(index, mentions),
            Stance::Allergic(_) if mention.ends_use => self.end(index, mentions),
            Stance::Past | Stance::Allergic(_) if !is_firm() => self.end(index, mentions),
            Stance::Considered | Stance::SomeoneElses => self.ruled_out = true,
            _ => {}
        }
    }

    fn end(&mut self, index: usize, mentions: &[Mention]) {
        let ending = &mentions[index];
        let names_same = self.any_live(mentions, |live| live.agents == ending.agents);
        self.live.retain(|group| {
            let live = &mentions[group[0]];
            // Stopping Vicodin leaves Tylenol, and stopping a cream leaves the tablets.
            let other_product = live.agents != ending.agents && (names_same || ending.agents.len() > 1 && live.firm);
            let other_route = ending.route.is_some_and(|route| route != Route::Systemic)
                && live.route.map_or(live.sig.has_dose, |route| route == Route::Systemic)
                || ending.route == Some(Route::Systemic) && live.route.is_some_and(|route| route != Route::Systemic);
            other_product || other_route || (live.section == Section::Discharge && ending.section == Section::Course)
        });
        self.ruled_out = true;
        if matches!(ending.stance, Stance::Stopped | Stance::Past) || ending.ends_use {
            self.stopped_by = Some(index);
        }
    }

    /// Ends a member by its class's name, unless it is itself newly started.
    fn end_by_class(&mut self, index: usize, mentions: &[Mention]) {
        if !self.live.is_empty() && !self.any_live(mentions, |live| live.stance == Stance::Started) {
            self.end(index, mentions);
        }
    }
}
