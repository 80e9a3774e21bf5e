//! An experiment's report, for a terminal.

use itertools::Itertools;
use medrule_evaluate::{Report, Score, System, Test};

use crate::output::plain;

pub fn of(report: &Report) -> String {
    let Report { experiment, model, seed, graph_date, .. } = report;
    let title = format!("{experiment}: {} tasks, seed {seed}, {model}, graph of {graph_date}", report.tasks.len());
    let parts =
        [plain(&title) + "\n", systems(report), strata(report), ablations(report), report.caveat().to_owned() + "\n"];
    parts.iter().filter(|part| !part.is_empty()).join("\n")
}

fn systems(report: &Report) -> String {
    let p = |test: Option<Test>| match test {
        Some(Test { p, .. }) if p < 0.001 => "<0.001".to_owned(),
        Some(Test { p, .. }) => format!("{p:.3}"),
        None => String::new(),
    };
    let rows = report.systems.iter().map(|score| {
        let Score { name, em, em_wilson: [low, high], violations, vr, sai, unparsed, .. } = score;
        let tests = report.comparisons.iter().find(|tests| tests.system == *name);
        let [z, cmh] = [tests.and_then(|it| it.z), tests.and_then(|it| it.cmh)].map(p);
        format!("{name}\t{em:.3} [{low:.3}, {high:.3}]\t{violations:.3}\t{vr:.3}\t{sai:.3}\t{unparsed}\t{z}\t{cmh}")
    });
    let legend = format!(
        "Each p compares an EM with the one above. Always giving the commoner label scores {:.3}.\n",
        report.majority_em
    );
    aligned("system\tEM [95% Wilson]\tviolations\tVR\tSAI\tunparsed\tp (z)\tp (CMH)", rows) + &legend
}

fn strata(report: &Report) -> String {
    let names = report.systems.iter().take(1).flat_map(|score| &score.strata);
    let header = names.map(|stratum| format!("{} ({})", stratum.name, stratum.tasks)).join("\t");
    let row = |score: &Score| {
        let broken = score.violations_by_rule.iter().map(|(code, count)| format!("{code}×{count}")).join(" ");
        format!("{}\t{:.3}\t{broken}", score.name, score.strata.iter().map(|stratum| stratum.em).format("\t"))
    };
    aligned(&format!("EM by stratum\t{header}\trules broken"), report.systems.iter().map(row))
}

fn ablations(report: &Report) -> String {
    if report.ablations.is_empty() {
        return String::new();
    }
    let rows = report.ablations.iter().map(|arm| {
        let em = |system| {
            arm.systems.iter().find(|it| it.name == system).map_or(String::new(), |it| format!("{:.3}", it.em))
        };
        let ems = [System::Graph, System::Controller, System::Verifier].map(em).join("\t");
        format!("{}: {}\t{ems}", arm.name, arm.value)
    });
    aligned("EM by ablation\tgraph\tcontroller\tverifier", rows)
}

/// Lines of cells that tabs separate, in columns.
fn aligned(header: &str, rows: impl Iterator<Item = String>) -> String {
    let lines = [header.to_owned()].into_iter().chain(rows).collect_vec();
    let width =
        |column| lines.iter().filter_map(|line| line.split('\t').nth(column)).map(|cell| cell.chars().count()).max();
    let padded = |line: &String| {
        let cells = line.split('\t').enumerate().map(|(column, cell)| format!("{cell:0$}", width(column).unwrap_or(0)));
        cells.format("  ").to_string().trim_end().to_owned() + "\n"
    };
    lines.iter().map(padded).collect()
}
