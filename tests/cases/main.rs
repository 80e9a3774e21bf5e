//! Small texts with their right results, checked through the binary.
//!
//! A case is one line, `EXPECTATIONS | TEXT`, where `\n` in the text is a line break. Expectations are joined by `;`:
//!
//! | Expectation | Holds when |
//! |---|---|
//! | `flag a+b` | a finding at warning or above has both drugs |
//! | `C1 a+b` | the same, and that rule is among its rules |
//! | `error a+b` | the same, at error |
//! | `note C3 a+b` | a finding at info or above has that rule and those drugs |
//! | `quiet [a+b]` | no finding at warning or above [has both drugs] |
//! | `silent` | there is no finding at info or above |
//! | `says WORDS` | a message holds these words |
//! | `paper` | always; the case runs under `--profile paper` |

#[path = "../common/mod.rs"]
mod common;

use common::{Folder, strings};
use serde_json::Value;

fn key(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

fn holds(expectation: &str, findings: &[&Value]) -> bool {
    let rank = |severity: &str| ["hint", "info", "warning", "error"].iter().position(|known| *known == severity);
    let found = |floor, rule: Option<&str>, drugs: &[&str]| {
        findings.iter().any(|finding| {
            let named: Vec<_> = strings(&finding["drugs"]).into_iter().map(key).collect();
            rank(finding["severity"].as_str().unwrap()) >= rank(floor)
                && rule.is_none_or(|rule| strings(&finding["rules"]).contains(&rule))
                && drugs.iter().flat_map(|group| group.split('+')).all(|drug| named.contains(&key(drug)))
        })
    };
    match &expectation.split(' ').collect::<Vec<_>>()[..] {
        ["paper"] => true,
        ["silent"] => !found("info", None, &[]),
        ["quiet", drugs @ ..] => !found("warning", None, drugs),
        ["flag", drugs @ ..] => found("warning", None, drugs),
        ["error", drugs @ ..] => found("error", None, drugs),
        ["note", rule, drugs @ ..] => found("info", Some(rule), drugs),
        ["says", words @ ..] => findings.iter().any(|f| f["message"].as_str().unwrap().contains(&words.join(" "))),
        [rule, drugs @ ..] if rule.starts_with('C') => found("warning", Some(rule), drugs),
        _ => panic!("unknown expectation: {expectation}"),
    }
}

fn check(file: &str) {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let cases: Vec<_> = lines.map(|line| line.split_once(" | ").unwrap()).collect();
    let folder = Folder::with(&[("paper/medrule.toml", "profile = 'paper'")]);
    let path = |index: usize| format!("{}{index}.md", if cases[index].0.starts_with("paper") { "paper/" } else { "" });
    for (index, (_, text)) in cases.iter().enumerate() {
        folder.write(&path(index), text.replace("\\n", "\n") + "\n");
    }
    let all = folder.run("check --format json --min-severity hint").json();
    let mut failures = Vec::new();
    for (index, (expectations, text)) in cases.iter().enumerate() {
        let findings: Vec<_> = all.iter().filter(|finding| finding["path"] == path(index)).collect();
        for missed in expectations.split("; ").filter(|expectation| !holds(expectation, &findings)) {
            let got: Vec<_> = findings.iter().map(|f| format!("{} {}", f["severity"], f["message"])).collect();
            failures.push(format!("wanted `{missed}` of: {text}\n  got: {}", got.join("\n       ")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn core() {
    check(include_str!("core.txt"));
}

#[test]
fn rules() {
    check(include_str!("rules.txt"));
}

#[test]
fn reading() {
    check(include_str!("reading.txt"));
}

#[test]
fn claims() {
    check(include_str!("claims.txt"));
}

#[test]
fn edges() {
    check(include_str!("edges.txt"));
}

/// Every pair that ONC's high-priority rules expand to. Rule 21, QT with QT, has no members and is C2.
#[test]
fn high_priority_pairs_warn() {
    let rows = include_str!("../../kg/data/facts/onc.tsv").lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let pairs: Vec<_> = rows.filter(|row| row[3] == "priority").map(|row| (row[0], row[2])).collect();
    assert!(pairs.len() > 350);
    let case = |(a, b): &(&str, &str)| format!("flag {}+{} | Medications: {a}, {b}.\n", key(a), key(b));
    check(&pairs.iter().map(case).collect::<String>());
}
