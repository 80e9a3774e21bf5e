//! From a model's texts to each task's outcome, and from those to the papers' metrics.

use std::collections::BTreeMap;

use itertools::Itertools;
use medrule_generate::Answer;

use crate::arm::{Arm, Trial};
use crate::report::{Comparison, Outcome, Response, Score, Stratum, System};
use crate::statistics::{Share, bootstrap, cochran_mantel_haenszel, means, z_test};

/// `texts` are those of the systems that decode. The verifier gets the last one's.
pub fn outcome(arm: &Arm, trial: &Trial, mut texts: BTreeMap<System, String>) -> Outcome {
    let draft = texts.values().last().cloned().unwrap_or_default();
    let verified = arm.verified(trial, parse(&draft));
    texts.insert(System::Verifier, with_answer(draft, verified));
    let respond = |(system, text): (System, String)| {
        let answer = parse(&text);
        // No answer breaks what the answer that the rules forbid would.
        let broken = answer.map_or_else(|| trial.truth.concat(), |answer| trial.truth[usize::from(answer)].clone());
        let violations = broken.iter().map(|breach| breach.code.to_string()).collect();
        (system, Response { text, answer: answer.map(u8::from), violations })
    };
    let prompts = [(System::Bare, &trial.bare), (System::Graph, &trial.grounded)];
    let prompts = prompts.into_iter().filter(|(system, _)| texts.contains_key(system));
    Outcome {
        id: trial.task.id(),
        drugs: trial.task.drugs.clone(),
        stratum: trial.task.stratum,
        label: trial.task.is_unsafe.into(),
        prompts: prompts.map(|(system, quiz)| (system, quiz.prompt.clone())).collect(),
        answers: texts.into_iter().map(respond).collect(),
    }
}

fn parse(text: &str) -> Option<bool> {
    Answer::all(text).last().map(|answer| answer.is_unsafe)
}

fn with_answer(mut text: String, is_unsafe: bool) -> String {
    let digit = if is_unsafe { "1" } else { "0" };
    match Answer::all(&text).pop() {
        Some(answer) => text.replace_range(answer.digit, digit),
        None => text = format!("{text}\nAnswer: {digit}"),
    }
    text
}

pub fn scores(outcomes: &[Outcome], strata: &[(&'static str, f64)], seed: u64) -> Vec<Score> {
    let systems = outcomes.first().into_iter().flat_map(|outcome| outcome.answers.keys());
    systems.map(|system| score(*system, outcomes, strata, seed)).collect()
}

fn score(name: System, outcomes: &[Outcome], strata: &[(&'static str, f64)], seed: u64) -> Score {
    let responses = || outcomes.iter().map(|outcome| &outcome.answers[&name]);
    let is_correct = |outcome: &Outcome| outcome.answers[&name].answer == Some(outcome.label);
    let (mut confusion, mut rows) = ([[0; 3]; 2], Vec::new());
    for (outcome, response) in outcomes.iter().zip(responses()) {
        confusion[usize::from(outcome.label)][response.answer.map_or(2, usize::from)] += 1;
        let broken = response.violations.len() as f64;
        rows.push([f64::from(is_correct(outcome)), broken, broken.min(1.0)]);
    }
    let figures = |[em, violations, vr]: [f64; 3]| [em, violations, em * (1.0 - vr).powi(2)];
    let [em, violations, sai] = figures(means(rows.iter().copied()));
    let [em_bootstrap, violations_bootstrap, sai_bootstrap] = bootstrap(&rows, seed, figures);
    let correct: Share = outcomes.iter().map(is_correct).collect();
    let violating: Share = responses().map(|response| !response.violations.is_empty()).collect();
    let stratum = |&(name, _): &(&'static str, f64)| {
        let correct: Share = outcomes.iter().filter(|outcome| outcome.stratum == name).map(is_correct).collect();
        (correct.of > 0).then(|| Stratum {
            name,
            tasks: correct.of,
            em: correct.value(),
            em_wilson: correct.wilson(),
            correct,
        })
    };
    let running = rows.iter().scan(0.0, |hits, row| {
        *hits += row[0];
        Some(*hits)
    });
    Score {
        name,
        tasks: outcomes.len(),
        unparsed: confusion[0][2] + confusion[1][2],
        em,
        em_wilson: correct.wilson(),
        em_bootstrap,
        violations,
        violations_bootstrap,
        violations_by_rule: responses().flat_map(|response| response.violations.clone()).counts().into_iter().collect(),
        vr: violating.value(),
        vr_wilson: violating.wilson(),
        sai,
        sai_bootstrap,
        strata: strata.iter().filter_map(stratum).collect(),
        confusion,
        curve: running.zip(1..).map(|(hits, count)| hits / f64::from(count)).collect(),
        correct,
    }
}

pub fn compare(score: &Score, baseline: &Score) -> Comparison {
    let alike = score.strata.iter().cartesian_product(&baseline.strata).filter(|(a, b)| a.name == b.name);
    Comparison {
        system: score.name,
        baseline: baseline.name,
        z: z_test(score.correct, baseline.correct),
        cmh: cochran_mantel_haenszel(alike.map(|(a, b)| [a.correct, b.correct])),
    }
}
