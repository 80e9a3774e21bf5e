//! The lines that close a check: what was found, and how much could be checked at all.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use medrule_document::{CheckedRecord, Safety, Settings};
use medrule_kg::Severity;
use medrule_verify::{Code, Spelling};

use super::plain;
use crate::inputs::Coverage;

const PAIRS_LISTED: usize = 5;

/// What was found in some records.
#[derive(Default)]
pub struct Tally {
    pub records: usize,
    /// Records with a finding that fails the run.
    pub violating: usize,
    pub in_baseline: usize,
    pub rules: BTreeMap<Code, usize>,
    /// For each pair, the records in which it is a violation.
    pairs: BTreeMap<String, usize>,
    drugs: usize,
    drugs_without_facts: usize,
    unknown_names: usize,
    findings: BTreeMap<Severity, usize>,
    fixable: usize,
    graph_date: String,
}

pub struct Summary {
    pub coverage: Coverage,
    pub tally: Tally,
    pub fixed: usize,
    pub is_dry_run: bool,
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 || noun == "info" { "" } else { "s" })
}

fn add_counts<K: Ord>(all: &mut BTreeMap<K, usize>, more: impl IntoIterator<Item = (K, usize)>) {
    more.into_iter().for_each(|(key, count)| *all.entry(key).or_default() += count);
}

impl Tally {
    pub fn count(&mut self, checked: &CheckedRecord, settings: &Settings, safety: Safety) {
        let (analysis, findings, graph) = (&checked.analysis, &checked.findings, &settings.graph);
        for drug in analysis.cases.iter().flat_map(|case| case.mentions.iter().flat_map(|m| &m.agents).unique()) {
            self.drugs += 1;
            self.drugs_without_facts += usize::from(!graph.has_interaction_facts(*drug));
        }
        self.records += 1;
        self.unknown_names += analysis.mentions().filter(|mention| mention.spelling == Spelling::Unknown).count();
        self.fixable += findings.iter().filter(|finding| safety.choose(finding).is_some()).count();
        graph.date().clone_into(&mut self.graph_date);
        add_counts(&mut self.findings, findings.iter().map(|finding| (finding.severity, 1)));
        add_counts(&mut self.rules, findings.iter().map(|finding| (finding.code, 1)));
        let violations = findings.iter().filter(|finding| finding.severity >= settings.fail_on);
        self.violating += usize::from(violations.clone().next().is_some());
        let pairs = violations.flat_map(|finding| finding.drugs.iter().sorted().tuple_combinations());
        add_counts(&mut self.pairs, pairs.unique().map(|(a, b)| (format!("{a} + {b}"), 1)));
    }

    pub fn add(&mut self, other: Self) {
        self.records += other.records;
        self.violating += other.violating;
        self.in_baseline += other.in_baseline;
        self.drugs += other.drugs;
        self.drugs_without_facts += other.drugs_without_facts;
        self.unknown_names += other.unknown_names;
        self.fixable += other.fixable;
        add_counts(&mut self.rules, other.rules);
        add_counts(&mut self.pairs, other.pairs);
        add_counts(&mut self.findings, other.findings);
        self.graph_date = other.graph_date.max(std::mem::take(&mut self.graph_date));
    }

    pub fn commonest_pairs(&self) -> impl Iterator<Item = (&String, &usize)> {
        self.pairs.iter().sorted_by_key(|(_, count)| Reverse(**count))
    }

    /// The percentage of records with a violation, between the ends of its 95% Wilson interval.
    pub fn share(&self) -> [f64; 3] {
        const Z: f64 = 1.959_964;
        let n = self.records.max(1) as f64;
        let share = self.violating as f64 / n;
        let (centre, scale) = (share + Z * Z / (2.0 * n), 1.0 + Z * Z / n);
        let margin = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt();
        [(centre - margin) / scale, share, (centre + margin) / scale].map(|part| 100.0 * part.clamp(0.0, 1.0))
    }
}

/// A small share keeps two figures, so that it does not read as none.
pub fn percent(value: f64) -> String {
    let decimals = if value > 1e-9 && value < 1.0 { 1 - value.log10().floor() as i32 } else { 1 };
    format!("{value:.*}%", decimals as usize)
}

impl Summary {
    pub fn new(coverage: Coverage) -> Self {
        Self { coverage, tally: Tally::default(), fixed: 0, is_dry_run: false }
    }

    pub fn closing_lines(&self) -> String {
        if self.coverage.files_of_records > 0 && self.tally.records > 1 {
            self.batch_lines() + &self.result_lines()
        } else {
            self.result_lines()
        }
    }

    fn batch_lines(&self) -> String {
        let tally = &self.tally;
        let [low, share, high] = tally.share().map(percent);
        let mut lines = format!(
            "{}, {} with a violation: {share} (95% interval {low} to {high}).\n",
            counted(tally.records, "record"),
            tally.violating
        );
        let rules = tally.rules.iter().map(|(code, count)| format!("{code} {} {count}", code.rule().name)).join(", ");
        let pairs =
            tally.commonest_pairs().take(PAIRS_LISTED).map(|(pair, count)| format!("{pair} {count}")).join(", ");
        for (title, list) in [("By rule", rules), ("Commonest pairs", pairs)] {
            lines.extend((!list.is_empty()).then(|| format!("{title}: {}.\n", plain(&list))));
        }
        lines
    }

    pub fn result_lines(&self) -> String {
        let (tally, coverage) = (&self.tally, &self.coverage);
        let left_out = [
            (coverage.malformed, "malformed record", ""),
            (coverage.refused, "refused record", ""),
            (coverage.without_text, "record", " with no text"),
            (coverage.passed_over, "file", " with no field known to hold text (see --field)"),
        ];
        let left_out = left_out.iter().filter(|(count, ..)| *count > 0);
        let left_out = left_out.map(|(count, noun, why)| counted(*count, noun) + why).join(", ");
        let left_out = if left_out.is_empty() { left_out } else { format!("Not checked: {left_out}.\n") };
        if tally.records == 0 {
            return left_out
                + if coverage.files == 0 { "No file was checked.\n" } else { "There was no record to check.\n" };
        }
        let mut result = match self.fixed {
            0 => String::new(),
            fixed => format!("{} {}. ", if self.is_dry_run { "Would fix" } else { "Fixed" }, counted(fixed, "finding")),
        };
        result += &if tally.findings.is_empty() {
            let scope = if coverage.is_partial { " in the files that could be read" } else { "" };
            let what = if tally.in_baseline > 0 { "new" } else { "known" };
            format!("Nothing {what} to report{scope}, which does not mean safe.")
        } else {
            let counts =
                tally.findings.iter().rev().map(|(severity, count)| counted(*count, &severity.to_string())).join(", ");
            let fixable = if tally.fixable > 0 && !self.is_dry_run {
                format!(" ({} with a fix for --fix)", tally.fixable)
            } else {
                String::new()
            };
            format!("Found {counts}{fixable}.")
        };
        result.extend(
            (tally.in_baseline > 0).then(|| format!(" The baseline hides {}.", counted(tally.in_baseline, "finding"))),
        );
        format!(
            "{result}\n{left_out}Checked {} and {} ({} with no facts); {} not recognized. Graph of {}.\n",
            counted(coverage.files, "file"),
            counted(tally.drugs, "drug"),
            tally.drugs_without_facts,
            counted(tally.unknown_names, "name"),
            tally.graph_date,
        )
    }
}
