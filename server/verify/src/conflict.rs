//! What the graph has against taking two drugs together, and how grave that is.

use medrule_kg::{Advice, AgentId, Change, Effect, FactId, Graph, RiskId, Route, Severity, Strength, TargetId};

use crate::rules::{self, Code};
use crate::{Profile, Verifier};

/// A drug, or a class, as a patient takes it.
#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    pub agent: AgentId,
    pub route: Route,
    pub daily_milligrams: Option<f32>,
}

/// How much of a drug reaches the rest of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    None,
    /// Little, unless another drug stops it from being cleared.
    Slight,
    Whole,
}

impl Exposure {
    /// By its usual route, at an unknown dose.
    pub fn usual(agent: AgentId, graph: &Graph) -> Self {
        Self { agent, route: graph.agent(agent).route, daily_milligrams: None }
    }

    pub(crate) fn reach(&self, graph: &Graph) -> Reach {
        if self.route == Route::Systemic {
            return Reach::Whole;
        }
        let profile = graph.profile(self.agent);
        let mut names =
            profile.classes.iter().map(|(class, _)| *class).chain([self.agent]).map(|agent| graph.agent(agent));
        let acts_locally = names.any(|agent| {
            agent.route != Route::Systemic || agent.class.as_ref().is_some_and(|class| class.acts_locally)
        });
        match self.route {
            Route::Nose | Route::Lung if acts_locally => Reach::Slight,
            Route::Nose | Route::Lung | Route::Systemic => Reach::Whole,
            route if profile.absorbed_from.iter().any(|absorbed| absorbed.key == route) => Reach::Whole,
            Route::Skin | Route::Eye => Reach::None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Conflict {
    pub pair: [AgentId; 2],
    pub severity: Severity,
    /// Gravest first, and never empty.
    pub(crate) reasons: Vec<Reason>,
    /// The fact that made it less grave than its reasons alone.
    pub(crate) eased_by: Option<FactId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Reason {
    pub code: Code,
    pub severity: Severity,
    pub cause: Cause,
    /// The chain of facts that it rests on.
    pub facts: Vec<FactId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cause {
    Modulation(Modulation),
    Overlap(TargetId),
    /// `first` raises `second`, which raises `third`.
    Cascade {
        first: AgentId,
        second: AgentId,
        third: AgentId,
    },
    SharedRisk(RiskId),
    Listed(Listing),
    SameClass(AgentId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Modulation {
    pub actor: AgentId,
    pub victim: AgentId,
    pub target: TargetId,
    pub inhibits: bool,
    pub strength: Strength,
    pub prodrug: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Listing {
    pub subject: AgentId,
    pub other: AgentId,
    pub advice: Advice,
    pub effect: Effect,
    /// The source names the other drug itself, not a group that it is in.
    pub by_name: bool,
}

impl Listing {
    pub fn change_of(&self, agent: AgentId) -> Option<Change> {
        if agent == self.subject { self.effect.subject } else { self.effect.other }
    }
}

impl Reason {
    pub fn listing(&self) -> Option<&Listing> {
        if let Cause::Listed(listing) = &self.cause { Some(listing) } else { None }
    }

    pub fn risk(&self) -> Option<RiskId> {
        match self.cause {
            Cause::SharedRisk(risk) => Some(risk),
            Cause::Listed(listing) => listing.effect.risk,
            _ => None,
        }
    }

    /// ω: a chain is as sure as its weakest fact.
    pub fn confidence(&self, graph: &Graph) -> f32 {
        self.facts.iter().map(|fact| graph.fact(*fact).confidence).fold(1.0, f32::min)
    }
}

/// Two drugs, in either order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PairKey([AgentId; 2]);

impl PairKey {
    pub fn of(first: AgentId, second: AgentId) -> Self {
        Self([first.min(second), first.max(second)])
    }
}

impl Conflict {
    pub(crate) fn key(&self) -> PairKey {
        PairKey::of(self.pair[0], self.pair[1])
    }

    pub fn code(&self) -> Code {
        self.reasons[0].code
    }

    pub fn codes(&self) -> impl Iterator<Item = Code> {
        self.reasons.iter().map(|reason| reason.code)
    }

    pub fn confidence(&self, graph: &Graph) -> f32 {
        let gravest = self.reasons.iter().filter(|reason| reason.severity == self.reasons[0].severity);
        gravest.map(|reason| reason.confidence(graph)).fold(0.0, f32::max)
    }

    pub fn facts(&self) -> impl Iterator<Item = FactId> {
        self.reasons.iter().flat_map(|reason| reason.facts.iter().copied()).chain(self.eased_by)
    }

    pub fn message(&self, graph: &Graph) -> String {
        crate::message::conflict(self, graph)
    }

    pub(crate) fn new(pair: [AgentId; 2], mut reasons: Vec<Reason>, eased_by: Option<FactId>) -> Option<Self> {
        let is_duplicate = reasons.iter().any(|reason| matches!(reason.cause, Cause::SameClass(_)));
        reasons.sort_by_key(|reason| {
            // That two drugs are of one class says more than each risk that they then share.
            let follows_from_class = matches!(reason.cause, Cause::SharedRisk(_) | Cause::Listed(_));
            (std::cmp::Reverse(reason.severity), follows_from_class && is_duplicate, reason.code)
        });
        Some(Self { pair, severity: reasons.first()?.severity, reasons, eased_by })
    }
}

/// Two drugs under assessment.
pub(crate) struct Pair<'a> {
    pub graph: &'a Graph,
    pub sides: [&'a Exposure; 2],
    pub reach: [Reach; 2],
    /// All that the patient takes, since some facts hold only beside a third drug.
    pub regimen: &'a [AgentId],
}

impl Pair<'_> {
    /// Each side with the other.
    pub fn both_ways(&self) -> [(usize, AgentId, AgentId); 2] {
        let [first, second] = self.sides.map(|side| side.agent);
        [(0, first, second), (1, second, first)]
    }
}

/// The conflict between two drugs in a regimen, if the graph knows of one. Nothing known does not mean safe.
pub fn assess(verifier: &Verifier, first: &Exposure, second: &Exposure, regimen: &[AgentId]) -> Option<Conflict> {
    let graph = verifier.graph;
    let pair = Pair { graph, sides: [first, second], reach: [first.reach(graph), second.reach(graph)], regimen };
    if first.agent == second.agent || pair.reach.contains(&Reach::None) {
        return None;
    }
    let mut reasons = rules::reasons(&pair);
    if reasons.is_empty() {
        return None;
    }
    let eased_by = match verifier.profile {
        Profile::Clinical => {
            let eased_by = rules::c8_listed_pair::weigh(&pair, &mut reasons);
            rules::c7_shared_risk::offset(&pair, &mut reasons);
            eased_by
        }
        Profile::Paper => {
            reasons.retain(|reason| matches!(reason.code, Code::C1 | Code::C2));
            reasons.iter_mut().for_each(|reason| reason.severity = Severity::Error);
            None
        }
    };
    reasons.retain(|reason| verifier.rules.contains(reason.code));
    Conflict::new([first.agent, second.agent], reasons, eased_by)
}
