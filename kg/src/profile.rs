//! All that holds of one drug, its classes' facts included, with disagreements between sources settled.

use crate::{AgentId, Dependence, FactId, Graph, Group, Level, RiskId, Route, Statement, Strength, TargetId};

#[derive(Clone, Copy, Debug)]
pub struct Graded<Key, Grade> {
    pub key: Key,
    pub grade: Grade,
    pub fact: FactId,
}

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Its classes, and the classes that hold those. A class lists only the wider ones, without a fact.
    pub classes: Vec<(AgentId, Option<FactId>)>,
    pub inhibits: Vec<Graded<TargetId, Strength>>,
    pub induces: Vec<Graded<TargetId, Strength>>,
    pub substrate_of: Vec<Graded<TargetId, Dependence>>,
    pub activated_by: Vec<Graded<TargetId, ()>>,
    pub risks: Vec<Graded<RiskId, Level>>,
    pub absorbed_from: Vec<Graded<Route, ()>>,
    pub narrow_margin: Option<FactId>,
    /// Facts about it and other drugs: advice, washouts and cross-reactions.
    pub pairs: Vec<FactId>,
    /// For each of `pairs`, the one drug on its far side, if that is no group. Most are, and bear on no other.
    far_sides: Vec<Option<AgentId>>,
    /// Whether its own label was read.
    pub has_label: bool,
}

impl Profile {
    pub fn is_in(&self, class: AgentId) -> bool {
        self.classes.iter().any(|(own, _)| *own == class)
    }

    /// Those of `pairs` that may bear on `other`.
    pub fn pairs_with(&self, other: AgentId) -> impl Iterator<Item = FactId> {
        let sides = self.far_sides.iter().zip(&self.pairs);
        sides.filter(move |(side, _)| side.is_none_or(|drug| drug == other)).map(|(_, fact)| *fact)
    }

    pub fn level_of(&self, risk: RiskId) -> Option<Level> {
        find(&self.risks, risk).map(|found| found.grade)
    }

    /// The facts that describe the drug itself.
    pub fn traits(&self) -> impl Iterator<Item = FactId> {
        fn facts<K, G>(list: &[Graded<K, G>]) -> impl Iterator<Item = FactId> {
            list.iter().map(|graded| graded.fact)
        }
        (facts(&self.inhibits).chain(facts(&self.induces)).chain(facts(&self.substrate_of)))
            .chain(facts(&self.activated_by).chain(self.narrow_margin).chain(facts(&self.risks)))
            .chain(facts(&self.absorbed_from))
    }
}

fn find<K: PartialEq, G>(list: &[Graded<K, G>], key: K) -> Option<&Graded<K, G>> {
    list.iter().find(|graded| graded.key == key)
}

impl Graph {
    pub fn profile(&self, agent: AgentId) -> &Profile {
        self.profiles[agent.0 as usize].get_or_init(|| Box::new(self.gather(agent)))
    }

    /// A drug's classes in which one member replaces another, so that two together are a duplicate.
    pub fn interchangeable_classes(&self, agent: AgentId) -> impl Iterator<Item = AgentId> {
        let classes = self.profile(agent).classes.iter().map(|(class, _)| *class);
        classes.filter(|class| self.agent(*class).class.as_ref().is_some_and(|class| class.duplicate.is_some()))
    }

    pub fn has_interaction_facts(&self, agent: AgentId) -> bool {
        let profile = self.profile(agent);
        let mut names = profile.classes.iter().map(|(class, _)| *class).chain([agent]);
        profile.traits().next().is_some()
            || !profile.pairs.is_empty()
            || names.any(|name| self.named_by_others[name.0 as usize])
    }

    /// Whether `agent` is one of `group`, and if so the facts that make it one.
    pub fn membership(&self, agent: AgentId, group: &Group) -> Option<Vec<FactId>> {
        let profile = self.profile(agent);
        let at_least =
            |list, target, floor| find(list, target).filter(|found| found.grade >= floor).map(|f| vec![f.fact]);
        let substrate = |target, floor| find(&profile.substrate_of, target).filter(|found| found.grade >= floor);
        match *group {
            Group::Agent(named) if named == agent => Some(Vec::new()),
            Group::Agent(class) => {
                profile.classes.iter().find(|(own, _)| *own == class).map(|(_, fact)| fact.iter().copied().collect())
            }
            Group::Inhibitors(target, floor) => at_least(&profile.inhibits, target, floor),
            Group::Inducers(target, floor) => at_least(&profile.induces, target, floor),
            Group::Substrates(target, floor) => substrate(target, floor).map(|found| vec![found.fact]),
            Group::NarrowSubstrates(target) => {
                Some(vec![substrate(target, Dependence::Major)?.fact, profile.narrow_margin?])
            }
            Group::Risk(risk) => {
                find(&profile.risks, risk).filter(|found| found.grade > Level::Low).map(|found| vec![found.fact])
            }
            Group::All(ref parts) => parts
                .iter()
                .map(|part| self.membership(agent, part))
                .collect::<Option<Vec<_>>>()
                .map(|all| all.concat()),
        }
    }

    fn gather(&self, agent: AgentId) -> Profile {
        let mut profile = Profile::default();
        let wider = |class: &AgentId| self.agent(*class).class.as_ref()?.within;
        profile.classes.extend(std::iter::successors(wider(&agent), wider).map(|class| (class, None)));
        for &id in self.facts_about(agent) {
            profile.has_label |= self.source(id).drug == Some(agent);
            if let Statement::MemberOf(class) = self.fact(id).statement {
                for class in std::iter::successors(Some(class), wider) {
                    if !profile.is_in(class) {
                        profile.classes.push((class, Some(id)));
                    }
                }
            }
        }
        let subjects: Vec<_> = [agent].into_iter().chain(profile.classes.iter().map(|(class, _)| *class)).collect();
        for &id in subjects.iter().flat_map(|subject| self.facts_about(*subject)) {
            match self.fact(id).statement {
                Statement::Inhibits { target, strength, .. } => {
                    self.settle(&mut profile.inhibits, target, strength, id)
                }
                Statement::Induces { target, strength, .. } => self.settle(&mut profile.induces, target, strength, id),
                Statement::Substrate { target, dependence } => {
                    self.settle(&mut profile.substrate_of, target, dependence, id)
                }
                Statement::ActivatedBy(target) => self.settle(&mut profile.activated_by, target, (), id),
                Statement::HasRisk { risk, level } => self.settle(&mut profile.risks, risk, level, id),
                Statement::AbsorbedFrom(route) => self.settle(&mut profile.absorbed_from, route, (), id),
                Statement::NarrowMargin => profile.narrow_margin = profile.narrow_margin.or(Some(id)),
                Statement::MemberOf(_) => {}
                Statement::Pair { ref other, .. }
                | Statement::PersistsFor { ref other, .. }
                | Statement::CrossReacts { allergen: ref other, .. } => {
                    profile.pairs.push(id);
                    profile.far_sides.push(match *other {
                        Group::Agent(drug) if self.agent(drug).class.is_none() => Some(drug),
                        _ => None,
                    });
                }
            }
        }
        profile
    }

    /// Keeps one grade for each key: the most confident source's, and of those the highest.
    fn settle<K: PartialEq, G: PartialOrd>(&self, list: &mut Vec<Graded<K, G>>, key: K, grade: G, fact: FactId) {
        match list.iter_mut().find(|held| held.key == key) {
            Some(held) if (self.fact(fact).confidence, &grade) > (self.fact(held.fact).confidence, &held.grade) => {
                *held = Graded { key, grade, fact };
            }
            Some(_) => {}
            None => list.push(Graded { key, grade, fact }),
        }
    }
}
