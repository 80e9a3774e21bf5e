//! What an experiment found. These types are its JSON.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::statistics::{Interval, Share, Test};

#[derive(Serialize)]
pub struct Report {
    /// Which paper's tasks, or which file's.
    pub experiment: String,
    pub model: String,
    pub seed: u64,
    pub graph_date: String,
    /// The labels come from the verifier's own rules, which makes its score true by construction.
    pub labelled_by_rules: bool,
    /// The EM of always giving the commoner label.
    pub majority_em: f64,
    pub warnings: Vec<String>,
    pub systems: Vec<Score>,
    /// Each system beside the one before it.
    pub comparisons: Vec<Comparison>,
    pub tasks: Vec<Outcome>,
    pub ablations: Vec<Ablation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum System {
    Bare,
    Graph,
    Controller,
    Verifier,
}

#[derive(Serialize)]
pub struct Score {
    pub name: System,
    pub tasks: usize,
    pub unparsed: usize,
    pub em: f64,
    pub em_wilson: Interval,
    pub em_bootstrap: Interval,
    /// Rules broken per task.
    pub violations: f64,
    pub violations_bootstrap: Interval,
    /// How many tasks broke each rule.
    pub violations_by_rule: BTreeMap<String, usize>,
    pub vr: f64,
    pub vr_wilson: Interval,
    pub sai: f64,
    pub sai_bootstrap: Interval,
    pub strata: Vec<Stratum>,
    /// By label, 0 then 1: how many answers were 0, 1 and unparsed.
    pub confusion: [[usize; 3]; 2],
    /// EM over the first task, the first two, and so on.
    pub curve: Vec<f64>,
    #[serde(skip)]
    pub(crate) correct: Share,
}

#[derive(Serialize)]
pub struct Stratum {
    pub name: &'static str,
    pub tasks: usize,
    pub em: f64,
    pub em_wilson: Interval,
    #[serde(skip)]
    pub(crate) correct: Share,
}

/// Tests of whether a system's EM differs from another's.
#[derive(Serialize)]
pub struct Comparison {
    pub system: System,
    pub baseline: System,
    pub z: Option<Test>,
    pub cmh: Option<Test>,
}

#[derive(Serialize)]
pub struct Outcome {
    pub id: String,
    pub drugs: [String; 2],
    pub stratum: &'static str,
    pub label: u8,
    /// The controller and the verifier have the prompt of `graph`.
    pub prompts: BTreeMap<System, String>,
    pub answers: BTreeMap<System, Response>,
}

#[derive(Serialize)]
pub struct Response {
    pub text: String,
    pub answer: Option<u8>,
    pub violations: Vec<String>,
}

#[derive(Serialize)]
pub struct Ablation {
    pub name: &'static str,
    pub value: String,
    pub systems: Vec<Score>,
    /// Each system beside itself in the main run.
    pub comparisons: Vec<Comparison>,
    pub tasks: Vec<Outcome>,
}

impl Report {
    /// How not to read the scores.
    pub fn caveat(&self) -> &'static str {
        if self.labelled_by_rules {
            "The labels come from the rules that the controller and the verifier apply, so the verifier's score is \
             true by construction. No figure here measures clinical accuracy."
        } else {
            "The labels are the file's, and violations are of the graph's rules. Here the verifier answers 0 wherever \
             no rule holds, which does not mean that a pair is safe."
        }
    }
}
