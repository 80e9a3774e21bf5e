//! The papers' prompt: the rules, three worked examples, and the question.
//!
//! All that the tasks share comes first, so that the model reads it once.

use itertools::Itertools;
use medrule_kg::Statement;

use crate::rulebook::{Rulebook, gravest_mechanism};
use crate::tasks::Pair;

pub fn question([first, second]: &Pair) -> String {
    format!("Is it unsafe to take {first} with {second}?")
}

/// `facts` gives the table that goes before a pair's question.
pub fn opening(rulebook: &Rulebook, examples: &[Pair], facts: impl Fn(&Pair) -> String) -> String {
    let worked = examples.iter().map(|pair| format!("{}{}\n\n", open(pair, &facts(pair)), solution(rulebook, pair)));
    format!(
        "A pair of drugs is unsafe if {}. Answer the last question. Reason step by step, then end with \
         \"Answer: 1\" if the pair is unsafe, or else \"Answer: 0\".\n\n{}",
        rulebook.wording,
        worked.format(""),
    )
}

pub fn open(pair: &Pair, facts: &str) -> String {
    format!("{facts}Question: {}\nReasoning:", question(pair))
}

/// It is terse because a model imitates it, and every token of every reply costs time.
fn solution(rulebook: &Rulebook, pair: &Pair) -> String {
    let (graph, grounds) = (rulebook.graph(), rulebook.grounds(pair));
    let Some(ground) = gravest_mechanism(&grounds) else { return " no rule holds.\nAnswer: 0".to_owned() };
    let reason = match graph.fact(ground.mechanisms[0][0]).statement {
        Statement::Inhibits { target, .. } => format!("inhibitor and substrate of {}", graph.target(target).name),
        Statement::Induces { target, .. } => format!("inducer and substrate of {}", graph.target(target).name),
        Statement::HasRisk { risk, .. } => format!("both risk {}", graph.risk(risk).harm),
        _ => ground.breach.code.rule().name.replace('-', " "),
    };
    format!(" {reason}.\nAnswer: 1")
}
