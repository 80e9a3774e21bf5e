//! Names, and the nodes that they lead to.

use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

use crate::{AgentId, Graph, Hit, RiskId, Route, TargetId, Words, longest};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NameId(pub(crate) u32);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    pub entity: Entity,
    pub route: Route,
    pub guard: Option<Guard>,
    pub is_brand: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entity {
    /// One ingredient, or a combination's several.
    Drugs(Vec<AgentId>),
    Class(AgentId),
    Target(TargetId),
    Risk(RiskId),
}

impl Entity {
    pub fn agents(&self) -> &[AgentId] {
        match self {
            Self::Drugs(drugs) => drugs,
            Self::Class(class) => std::slice::from_ref(class),
            Self::Target(_) | Self::Risk(_) => &[],
        }
    }
}

/// What a name that is also an everyday word needs before it counts as a drug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum Guard {
    /// A capital, or what `Dose` needs.
    Case,
    /// A dose, a medication list, or words that say it is taken.
    Dose,
}

impl Graph {
    pub fn name(&self, id: NameId) -> &Name {
        &self.names[id.0 as usize]
    }

    pub fn names(&self) -> impl Iterator<Item = (NameId, &Name)> {
        (0..).map(NameId).zip(&self.names)
    }

    /// The names among `words`, longest first where they overlap. An overlay's name hides a built-in one.
    pub fn find_names(&self, words: &Words) -> Vec<Hit<NameId>> {
        let mut hits = Vec::new();
        for names in [&self.added_names, &self.compiled_names] {
            names.find(words, |hit| hits.push(Hit { words: hit.words, value: NameId(hit.value) }));
        }
        longest(hits)
    }

    /// Whether some combination product holds all these ingredients.
    pub fn is_marketed_together(&self, drugs: &[AgentId]) -> bool {
        let products = drugs.first().and_then(|first| self.combinations.get(first)).map_or(&[][..], Vec::as_slice);
        products.iter().any(|name| drugs.iter().all(|drug| self.name(*name).entity.agents().contains(drug)))
    }

    /// The name that is the whole of `text`.
    pub fn lookup(&self, text: &str) -> Option<NameId> {
        let words = Words::new(text);
        let hit = self.find_names(&words).into_iter().next()?;
        (hit.words == (0..words.list().len())).then_some(hit.value)
    }
}
