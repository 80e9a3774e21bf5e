//! Who takes what, now.

use medrule_kg::{AgentId, Graph, Route};
use rustc_hash::FxHashMap;

use super::{Mention, Passage, history, timeline};
use crate::conflict::Exposure;
use crate::read::{Reaction, Stance};
use crate::speakers::Speaker;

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

impl Regimen {
    pub(super) fn fold(passages: &[Passage], mentions: &mut [Mention], graph: &Graph) -> Self {
        let mut regimen = Self::default();
        for (index, mention) in mentions.iter().enumerate() {
            if let Stance::Allergic(reaction) = mention.stance {
                regimen.allergies.extend(mention.agents.iter().map(|&agent| Allergy {
                    agent,
                    mention: index,
                    reaction,
                }));
            }
        }
        let mut histories = history::follow(mentions, graph);
        timeline::leave_the_past(&mut histories, passages, mentions);
        timeline::keep_to_discharge_list(&mut histories, mentions);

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
