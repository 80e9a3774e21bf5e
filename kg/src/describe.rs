//! Facts and their sources in plain words.

use crate::{Advice, AgentId, Change, Dependence, Effect, FactId, Graph, Group, Statement, Strength, TargetId};

impl Graph {
    /// One fact as a clause with no full stop.
    pub fn describe(&self, id: FactId) -> String {
        let fact = self.fact(id);
        let agent = self.agent(fact.subject);
        let subject = &agent.name;
        let (is, has) = if agent.class.is_some() { ("are", "have") } else { ("is", "has") };
        let target = |id: &TargetId| &self.target(*id).name;
        let modulator = |role: &str, id, strength: &Strength, with: &Option<AgentId>| {
            let size = if *strength == Strength::Unrated { "an".to_owned() } else { format!("a {strength}") };
            let partner = with.map_or(String::new(), |drug| format!(" when taken with {}", self.agent(drug).name));
            format!("{subject} {is} {size} {role} of {}{partner}", target(id))
        };
        match &fact.statement {
            Statement::Inhibits { target, strength, with } => modulator("inhibitor", target, strength, with),
            Statement::Induces { target, strength, with } => modulator("inducer", target, strength, with),
            Statement::Substrate { target: id, dependence } => {
                format!("{subject} {is} a {dependence} substrate of {}", target(id))
            }
            Statement::ActivatedBy(id) => format!("{subject} {is} activated by {}", target(id)),
            Statement::HasRisk { risk, level } => {
                format!("{subject} {has} a {level} risk of {}", self.risk(*risk).harm)
            }
            Statement::MemberOf(class) => format!("{subject} {is} one of the {}", self.agent(*class).name),
            Statement::NarrowMargin => format!("{subject} {has} a narrow therapeutic margin"),
            Statement::AbsorbedFrom(route) => format!("{subject} {is} absorbed from the {route}"),
            Statement::Pair { other, advice, effect } => {
                let other = self.describe_group(other);
                let effect = self.describe_effect(subject, &other, effect);
                format!("{subject} with {other}: {}{effect}", describe_advice(subject, *advice))
            }
            Statement::PersistsFor { other, days } => {
                let wait = if *days < 2.0 { format!("{:.0} hours", days * 24.0) } else { format!("{days} days") };
                format!("after stopping {subject}, wait {wait} before {}", self.describe_group(other))
            }
            Statement::CrossReacts { allergen, level } => {
                format!(
                    "{subject} {has} a {level} risk of reaction after an allergy to {}",
                    self.describe_group(allergen)
                )
            }
        }
    }

    /// The source's title, and the place in it.
    pub fn cite(&self, id: FactId) -> String {
        let (source, citation) = (self.source(id), self.citation(id));
        match citation.split(' ').next() {
            Some(section) if source.is_label => {
                [&source.title, ", ", &section.replace('_', " "), " (model-extracted)"].concat()
            }
            _ if citation.is_empty() => source.title.clone(),
            _ => [&source.title, ", ", citation].concat(),
        }
    }

    fn describe_group(&self, group: &Group) -> String {
        let modulators = |role: &str, id: &TargetId, floor: &Strength| {
            let size = match floor {
                Strength::Strong => "strong ",
                Strength::Moderate => "moderate or strong ",
                Strength::Weak | Strength::Unrated => "",
            };
            format!("{size}{} {role}", self.target(*id).name)
        };
        match group {
            Group::Agent(agent) => self.agent(*agent).name.clone(),
            Group::Inhibitors(id, floor) => modulators("inhibitors", id, floor),
            Group::Inducers(id, floor) => modulators("inducers", id, floor),
            Group::Substrates(id, Dependence::Sensitive) => format!("sensitive {} substrates", self.target(*id).name),
            Group::Substrates(id, _) => format!("{} substrates", self.target(*id).name),
            Group::NarrowSubstrates(id) => format!("narrow-margin {} substrates", self.target(*id).name),
            Group::Risk(risk) => format!("drugs that risk {}", self.risk(*risk).harm),
            Group::All(parts) => {
                parts.iter().map(|part| self.describe_group(part)).collect::<Vec<_>>().join(" that are also ")
            }
        }
    }

    fn describe_effect(&self, subject: &str, other: &str, effect: &Effect) -> String {
        let change =
            |name: &str, change| format!("{} {name}", if change == Change::Rises { "raises" } else { "lowers" });
        let parts = [
            effect.subject.map(|found| change(subject, found)),
            effect.other.map(|found| change(other, found)),
            effect.risk.map(|risk| format!("risk of {}", self.risk(risk).harm)),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join("; ")) }
    }
}

fn describe_advice(subject: &str, advice: Advice) -> String {
    match advice {
        Advice::Contraindicated => "contraindicated",
        Advice::Priority => "a high-priority pair",
        Advice::Avoid => "avoid",
        Advice::Cap(most) => return format!("at most {most} mg of {subject} a day"),
        Advice::Adjust => "change the dose",
        Advice::Separate(Some(hours)) => return format!("take them {hours} h apart"),
        Advice::Separate(None) => "take them apart",
        Advice::Serious => "monitor closely",
        Advice::Monitor => "monitor",
        Advice::Minor => "a minor effect",
        Advice::Critical => "rated critical",
        Advice::Significant => "rated significant",
        Advice::NoInteraction => "no significant interaction found",
        Advice::LowPriority => "a low-priority pair",
        Advice::Intended => "given together on purpose",
        Advice::Regraded(severity) => return format!("graded locally as {severity}"),
    }
    .to_owned()
}
