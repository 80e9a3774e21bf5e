//! Who takes what, now. The record's last word on a drug stands.

use std::collections::BTreeMap;

use medrule_kg::{AgentId, Graph, Route};
use rustc_hash::FxHashMap;

use super::{Mention, Passage};
use crate::conflict::Exposure;
use crate::lexicon::Section;
use crate::read::{Reaction, Stance};
use crate::speakers::Speaker;

/// After this many more sentences in the past tense, a drug that a history began is no longer news.
const LONG_STORY: usize = 4;

#[derive(Debug, Default)]
pub struct Regimen {
    pub taken: Vec<Taken>,
    /// Stopped drugs, which may still count during a washout.
    pub(crate) stopped: Vec<Stopped>,
    pub(crate) allergies: Vec<Allergy>,
    /// Each drug's place in `taken`.
    places: FxHashMap<AgentId, usize>,
}

#[derive(Clone, Debug)]
pub struct Taken {
    pub exposure: Exposure,
    /// The mentions that say it is taken and that nothing later has ended, as indices into the case's.
    pub mentions: Vec<usize>,
    /// The one of those that adds it: the last that starts it, or else the first.
    pub added_by: usize,
    pub is_new: bool,
    /// The writer answers for it: a model proposes it, or it stands outside any turn.
    pub(crate) is_advised: bool,
}

#[derive(Clone, Debug)]
pub struct Stopped {
    pub agent: AgentId,
    pub mention: usize,
    pub days_ago: f32,
}

#[derive(Clone, Debug)]
pub struct Allergy {
    pub agent: AgentId,
    pub mention: usize,
    pub reaction: Reaction,
}

#[derive(Default)]
struct History {
    live: Vec<usize>,
    /// Something has said that it is not taken, so a bare name no longer adds it.
    ruled_out: bool,
    stopped_by: Option<usize>,
}

impl Regimen {
    pub(super) fn fold(passages: &[Passage], mentions: &mut [Mention], graph: &Graph) -> Self {
        let mut regimen = Self::default();
        let mut histories: BTreeMap<AgentId, History> = BTreeMap::new();
        for (index, mention) in mentions.iter().enumerate() {
            for &agent in &mention.agents {
                histories.entry(agent).or_default().record(index, mentions);
                if let Stance::Allergic(reaction) = mention.stance {
                    regimen.allergies.push(Allergy { agent, mention: index, reaction });
                }
                if graph.agent(agent).class.is_some() && matches!(mention.stance, Stance::Stopped | Stance::Avoided) {
                    let members = histories.iter_mut().filter(|(member, _)| graph.profile(**member).is_in(agent));
                    // "Hold the statin" ends the one that is taken. General advice to avoid a class ends no prescription.
                    members
                        .filter(|_| mention.stance == Stance::Stopped)
                        .for_each(|(_, history)| history.end_by_class(index, mentions));
                }
            }
        }
        leave_the_past(&mut histories, passages, mentions);
        keep_to_discharge_list(&mut histories, mentions);

        for (&agent, history) in &histories {
            let has_member =
                || histories.iter().any(|(other, h)| !h.live.is_empty() && graph.profile(*other).is_in(agent));
            if history.live.is_empty() {
                regimen.stopped.extend(history.stopped_by.and_then(|mention| {
                    let recent = (mentions[mention].stance != Stance::Past).then_some(0.0);
                    let local = mentions[mention].route.is_some_and(|route| route != Route::Systemic);
                    Some(Stopped {
                        agent,
                        mention,
                        days_ago: mentions[mention].days_ago.or(recent).filter(|_| !local)?,
                    })
                }));
            } else if graph.agent(agent).class.is_none() || !has_member() {
                regimen.taken.push(Taken::new(agent, &history.live, mentions, graph));
            }
        }
        regimen.taken.sort_by_key(|taken| taken.mentions[0]);
        regimen.places = regimen.agents().into_iter().zip(0..).collect();
        for mention in mentions {
            let is_taken = |agent| histories.get(agent).is_some_and(|history| !history.live.is_empty());
            mention.in_regimen = !mention.agents.is_empty() && mention.agents.iter().all(is_taken);
        }
        regimen
    }

    pub fn find(&self, agent: AgentId) -> Option<&Taken> {
        self.places.get(&agent).map(|place| &self.taken[*place])
    }

    pub fn agents(&self) -> Vec<AgentId> {
        self.taken.iter().map(|taken| taken.exposure.agent).collect()
    }
}

impl History {
    fn record(&mut self, index: usize, mentions: &[Mention]) {
        let mention = &mentions[index];
        let is_firm = || self.live.iter().any(|live| mentions[*live].firm && mentions[*live].stance != Stance::Given);
        match mention.stance {
            Stance::Taken | Stance::Started | Stance::Given | Stance::Asked => {
                if mention.firm || !self.ruled_out {
                    self.live.push(index);
                }
            }
            // A dose missed today is no end to a drug.
            Stance::Negated if is_firm() && mention.days_ago == Some(0.0) => {}
            Stance::Stopped | Stance::Negated | Stance::Avoided => self.end(index, mentions),
            Stance::Allergic(_) if mention.ends_use => self.end(index, mentions),
            Stance::Past | Stance::Allergic(_) if !is_firm() => self.end(index, mentions),
            Stance::Considered | Stance::SomeoneElses => self.ruled_out = true,
            Stance::Past | Stance::Allergic(_) | Stance::Discussed => {}
        }
    }

    fn end(&mut self, index: usize, mentions: &[Mention]) {
        let ending = &mentions[index];
        let names_same = self.live.iter().any(|live| mentions[*live].agents == ending.agents);
        self.live.retain(|live| {
            let live = &mentions[*live];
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
        if !self.live.is_empty() && self.live.iter().all(|live| mentions[*live].stance != Stance::Started) {
            self.end(index, mentions);
        }
    }
}

/// Drops what the history tells of and nothing takes up again, and what "hold all medications" holds.
fn leave_the_past(histories: &mut BTreeMap<AgentId, History>, passages: &[Passage], mentions: &[Mention]) {
    let lists = |passage: &Passage| {
        passage.reading.headings.iter().any(|heading| heading.section.is_some_and(Section::lists_medications))
    };
    let last_list = passages.iter().rposition(lists);
    let is_listed = mentions.iter().any(|mention| mention.section.lists_medications());
    let stop_all = passages
        .iter()
        .rposition(|passage| passage.reading.stop_all.is_some() && passage.unit.speaker == Speaker::Author);
    let story_goes_on = |mention: &Mention| {
        let later = passages[mention.passage + 1..].iter().take_while(|passage| passage.reading.headings.is_empty());
        later.take(LONG_STORY * 2).filter(|passage| passage.reading.is_past).count() >= LONG_STORY
    };
    for history in histories.values_mut() {
        history.live.retain(|&live| {
            let mention = &mentions[live];
            // A list that comes after the story is the writer's word on what is still taken.
            let relisted = last_list > Some(mention.passage);
            let outdated = match (mention.section, mention.stance) {
                (Section::History | Section::Course, Stance::Given) => true,
                (Section::History, Stance::Started) => relisted && is_listed || story_goes_on(mention),
                (Section::History, _) if mention.because.is_some() => story_goes_on(mention),
                (Section::History, _) => {
                    passages[mention.passage].reading.is_past && (relisted || story_goes_on(mention))
                }
                _ => false,
            };
            let held = stop_all > Some(mention.passage) && mention.section.lists_medications();
            !(held || mention.is_narrative && outdated)
        });
    }
}

/// A discharge list outranks the stay. It replaces the home list too, once it repeats a drug of that list.
fn keep_to_discharge_list(histories: &mut BTreeMap<AgentId, History>, mentions: &[Mention]) {
    let has =
        |history: &History, test: fn(Section) -> bool| history.live.iter().any(|live| test(mentions[*live].section));
    let discharged = |history: &History| has(history, |section| section == Section::Discharge);
    let Some(start) = mentions.iter().position(|m| m.section == Section::Discharge && m.stance.is_taking()) else {
        return;
    };
    let is_whole = histories
        .values()
        .any(|history| discharged(history) && has(history, |s| matches!(s, Section::Home | Section::Medications)));
    for history in histories.values_mut().filter(|history| !discharged(history)) {
        history.live.retain(|&live| match mentions[live].section {
            Section::Course => false,
            Section::Plan => true,
            Section::Home | Section::Medications => !is_whole || live > start,
            _ => live > start || !is_whole && mentions[live].stance == Stance::Taken && mentions[live].firm,
        });
    }
}

impl Taken {
    fn new(agent: AgentId, live: &[usize], mentions: &[Mention], graph: &Graph) -> Self {
        let all = || live.iter().map(|index| &mentions[*index]);
        // A bare name after "ketoconazole shampoo" is the shampoo, but one with a dose is not.
        let usual = graph.agent(agent).route;
        let routes: Vec<_> = all().filter_map(|m| m.route.or(m.sig.milligrams.map(|_| usual))).collect();
        let route =
            if routes.contains(&Route::Systemic) { Route::Systemic } else { routes.first().copied().unwrap_or(usual) };
        let dosed = all().rfind(|mention| mention.sig.has_dose).filter(|mention| mention.agents.len() == 1);
        let daily_milligrams = dosed.and_then(|mention| {
            let times = mention.sig.doses_a_day.or((!mention.sig.has_frequency).then_some(1.0))?;
            Some(mention.sig.milligrams? * times)
        });
        let started = live.iter().copied().rfind(|index| mentions[*index].stance == Stance::Started);
        Self {
            exposure: Exposure { agent, route, daily_milligrams },
            mentions: live.to_vec(),
            added_by: started.unwrap_or(live[0]),
            is_new: started.is_some(),
            is_advised: all().any(|mention| match mention.speaker {
                Speaker::Model => mention.stance == Stance::Started,
                speaker => speaker == Speaker::Author,
            }),
        }
    }
}
