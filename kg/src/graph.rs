//! The graph as a value.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{
    Agent, AgentId, Fact, FactId, Name, NameId, Phrases, Profile, Risk, RiskId, Source, Spellings, Target, TargetId,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Graph {
    pub(crate) agents: Vec<Agent>,
    /// By a drug's name, or by `class:` and a class's id.
    pub(crate) agent_keys: FxHashMap<String, AgentId>,
    pub(crate) targets: Vec<Target>,
    pub(crate) risks: Vec<Risk>,
    pub(crate) sources: Vec<Source>,
    pub(crate) date: String,
    /// Only loading needs the built-in sources' keys.
    #[serde(skip)]
    pub(crate) source_keys: FxHashMap<String, u32>,
    pub(crate) facts: Vec<Fact>,
    /// End to end, so that a start copies none of them.
    #[serde(skip)]
    pub(crate) citations: Cow<'static, str>,
    pub(crate) names: Vec<Name>,
    /// The first `compiled_count` names, whose automaton the build script made.
    #[serde(skip)]
    pub(crate) compiled_names: Phrases,
    pub(crate) compiled_count: usize,
    #[serde(skip)]
    pub(crate) added_names: Phrases,
    #[serde(skip)]
    pub(crate) embedded_bytes: usize,

    // Derived from the above, by agent.
    pub(crate) facts_by_subject: Vec<Vec<FactId>>,
    pub(crate) members: FxHashMap<AgentId, Vec<AgentId>>,
    pub(crate) combinations: FxHashMap<AgentId, Vec<NameId>>,
    pub(crate) named_by_others: Vec<bool>,
    #[serde(skip)]
    pub(crate) profiles: Vec<OnceLock<Box<Profile>>>,
    pub(crate) spellings: Spellings,
}

#[derive(Debug)]
pub struct Stats {
    pub drugs: usize,
    pub drugs_with_facts: usize,
    pub classes: usize,
    pub names: usize,
    pub facts_by_source: BTreeMap<String, usize>,
    /// What the graph adds to the binary.
    pub bytes: usize,
}

impl Graph {
    pub fn agent(&self, id: AgentId) -> &Agent {
        &self.agents[id.0 as usize]
    }

    pub fn agents(&self) -> impl Iterator<Item = AgentId> + use<> {
        (0..self.agents.len() as u32).map(AgentId)
    }

    pub fn find_agent(&self, key: &str) -> Option<AgentId> {
        self.agent_keys.get(key).copied()
    }

    /// The drugs that a fact puts in this very class.
    pub fn members(&self, class: AgentId) -> &[AgentId] {
        self.members.get(&class).map_or(&[], Vec::as_slice)
    }

    pub fn target(&self, id: TargetId) -> &Target {
        &self.targets[usize::from(id.0)]
    }

    pub fn risk(&self, id: RiskId) -> &Risk {
        &self.risks[usize::from(id.0)]
    }

    pub fn find_risk(&self, key: &str) -> Option<RiskId> {
        (0..).zip(&self.risks).find(|(_, risk)| risk.key == key).map(|(index, _)| RiskId(index))
    }

    pub fn fact(&self, id: FactId) -> &Fact {
        &self.facts[id.0 as usize]
    }

    pub fn facts(&self) -> impl Iterator<Item = (FactId, &Fact)> {
        (0..).map(FactId).zip(&self.facts)
    }

    pub fn facts_about(&self, subject: AgentId) -> &[FactId] {
        &self.facts_by_subject[subject.0 as usize]
    }

    pub fn source(&self, fact: FactId) -> &Source {
        &self.sources[self.fact(fact).source as usize]
    }

    /// The place in its source.
    pub fn citation(&self, fact: FactId) -> &str {
        let place = &self.fact(fact).citation;
        &self.citations[place.start as usize..place.end as usize]
    }

    /// The date of the newest source.
    pub fn date(&self) -> &str {
        &self.date
    }

    pub fn stats(&self) -> Stats {
        let drugs: Vec<_> = self.agents().filter(|id| self.agent(*id).class.is_none()).collect();
        let mut facts_by_source = BTreeMap::new();
        for (id, _) in self.facts() {
            let source = self.source(id);
            let title = if source.is_label { "US drug labels (model-extracted)" } else { &source.title };
            *facts_by_source.entry(title.to_owned()).or_default() += 1;
        }
        Stats {
            drugs: drugs.len(),
            drugs_with_facts: drugs.iter().filter(|drug| self.has_interaction_facts(**drug)).count(),
            classes: self.agents.len() - drugs.len(),
            names: self.names.len(),
            facts_by_source,
            bytes: self.embedded_bytes,
        }
    }
}
