//! The `[completion]` table: how hard the controller steers, and how its rules compose.

use std::iter::Peekable;

use medrule_verify::Code;
use serde::Deserialize;
use serde::de::{Deserializer, Error};

const MOST_FACTS: usize = 50;
const MOST_WEIGHT: f32 = 1000.0;
const LONGEST_POLICY: usize = 500;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Completion {
    /// λ: what a wholly broken rule costs, in nats.
    #[serde(deserialize_with = "weight")]
    pub lambda: f32,
    /// How many facts go into the prompt.
    #[serde(deserialize_with = "depth")]
    pub k: usize,
    /// ε: a policy that falls short by less than this costs nothing.
    #[serde(deserialize_with = "share")]
    pub epsilon: f32,
    /// The most that the embeddings add to a logit.
    #[serde(deserialize_with = "weight")]
    pub embedding_bias: f32,
    policy: Vec<Policy>,
}

impl Default for Completion {
    fn default() -> Self {
        Self { lambda: 20.0, k: 5, epsilon: 0.1, embedding_bias: 1.0, policy: Vec::new() }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Policy {
    #[serde(deserialize_with = "formula")]
    rules: Formula,
    #[serde(default, deserialize_with = "own_weight")]
    lambda: Option<f32>,
}

#[derive(Clone, Debug)]
enum Formula {
    Rule(Code),
    And(Vec<Formula>),
    Or(Vec<Formula>),
}

impl Completion {
    /// Σ ωλ(1 − g) over the policies, and over each rule that no policy names. `judge` gives a rule's g and ω.
    pub fn penalty(&self, judge: impl Fn(Code) -> (f32, f32)) -> f32 {
        let cost = |formula: &Formula, lambda: f32| {
            let shortfall = 1.0 - formula.satisfaction(&|code| judge(code).0);
            if shortfall <= 0.0 || shortfall < self.epsilon {
                return 0.0;
            }
            let broken = Code::all().filter(|code| formula.names(*code)).map(&judge).filter(|(g, _)| *g < 1.0);
            broken.map(|(_, omega)| omega).fold(0.0, f32::max) * lambda * shortfall
        };
        let lone = Code::all().filter(|code| !self.policy.iter().any(|policy| policy.rules.names(*code)));
        let composed = self.policy.iter().map(|policy| cost(&policy.rules, policy.lambda.unwrap_or(self.lambda)));
        lone.map(|code| cost(&Formula::Rule(code), self.lambda)).chain(composed).sum()
    }
}

impl Formula {
    fn satisfaction(&self, of_rule: &dyn Fn(Code) -> f32) -> f32 {
        match self {
            Self::Rule(code) => of_rule(*code),
            Self::And(parts) => parts.iter().map(|part| part.satisfaction(of_rule)).product(),
            Self::Or(parts) => parts.iter().map(|part| part.satisfaction(of_rule)).fold(0.0, f32::max),
        }
    }

    fn names(&self, code: Code) -> bool {
        match self {
            Self::Rule(own) => *own == code,
            Self::And(parts) | Self::Or(parts) => parts.iter().any(|part| part.names(code)),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        if text.len() > LONGEST_POLICY {
            return Err(format!("a policy has at most {LONGEST_POLICY} characters"));
        }
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let mut words = spaced.split_whitespace().peekable();
        let formula = Self::alternatives(&mut words)?;
        words.next().map_or(Ok(formula), |word| Err(format!("expected `and` or `or`, found `{word}`")))
    }

    fn alternatives<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<Self, String> {
        let mut alternatives = Vec::new();
        loop {
            let mut parts = vec![Self::term(words)?];
            while words.next_if_eq(&"and").is_some() {
                parts.push(Self::term(words)?);
            }
            alternatives.push(Self::And(parts));
            if words.next_if_eq(&"or").is_none() {
                return Ok(Self::Or(alternatives));
            }
        }
    }

    fn term<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<Self, String> {
        let family = |codes: &[Code]| Ok(Self::And(codes.iter().copied().map(Self::Rule).collect()));
        match words.next().ok_or("expected a rule at the end of the policy")? {
            "(" => {
                let inner = Self::alternatives(words)?;
                words.next_if_eq(&")").map(|_| inner).ok_or_else(|| "expected `)`".to_owned())
            }
            "R1" => family(&[Code::C1]),
            "R2" => family(&[Code::C4, Code::C5, Code::C6]),
            "R3" => family(&[Code::C2, Code::C7]),
            word => Code::parse(word).map(Self::Rule),
        }
    }
}

fn formula<'de, D: Deserializer<'de>>(input: D) -> Result<Formula, D::Error> {
    Formula::parse(&String::deserialize(input)?).map_err(Error::custom)
}

fn up_to<E: Error>(most: f32, value: f32) -> Result<f32, E> {
    if (0.0..=most).contains(&value) { Ok(value) } else { Err(E::custom(format!("expected 0 to {most}"))) }
}

fn weight<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    up_to(MOST_WEIGHT, f32::deserialize(input)?)
}

fn own_weight<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f32>, D::Error> {
    weight(input).map(Some)
}

fn share<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    up_to(1.0, f32::deserialize(input)?)
}

fn depth<'de, D: Deserializer<'de>>(input: D) -> Result<usize, D::Error> {
    let depth = usize::deserialize(input)?;
    up_to(MOST_FACTS as f32, depth as f32).map(|_| depth)
}

#[cfg(test)]
mod tests {
    use super::{Code, Completion};

    #[test]
    fn policies_compose_as_products_and_maxima() {
        let judge = |code| match code {
            Code::C1 => (0.5, 1.0),
            Code::C2 => (0.75, 0.5),
            _ => (1.0, 0.0),
        };
        for (table, penalty) in [
            ("", 8.0 * 0.5 + 8.0 * 0.25 * 0.5),
            ("epsilon = 0.3", 8.0 * 0.5),
            ("policy = [{ rules = 'C1 and C2' }]", 8.0 * (1.0 - 0.375)),
            ("policy = [{ rules = 'R1 or R3' }]", 8.0 * 0.25),
            ("policy = [{ rules = 'C1 and C2 or C8' }]", 0.0),
            ("policy = [{ rules = 'C1 and (additive-qt or C8)', lambda = 2 }]", 2.0 * 0.5),
        ] {
            let settings: Completion = toml::from_str(&format!("lambda = 8\n{table}")).unwrap();
            assert_eq!(settings.penalty(judge), penalty, "{table}");
        }
    }
}
