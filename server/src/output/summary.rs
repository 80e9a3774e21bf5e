//! The lines that close a check: what was found, and how much could be checked at all.

use std::collections::BTreeMap;

use itertools::Itertools;
use medrule_document::Safety;
use medrule_kg::{Graph, Severity};
use medrule_verify::{Analysis, Finding, Spelling};

#[derive(Default)]
pub struct Summary {
    files: usize,
    drugs: usize,
    drugs_without_facts: usize,
    unknown_names: usize,
    findings: BTreeMap<Severity, usize>,
    fixable: usize,
    fixed: usize,
    graph_date: String,
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 || noun == "info" { "" } else { "s" })
}

impl Summary {
    pub fn of(analysis: &Analysis, graph: &Graph) -> Self {
        let drugs = analysis
            .cases
            .iter()
            .flat_map(|case| case.mentions.iter().flat_map(|mention| &mention.agents).unique())
            .collect_vec();
        Self {
            files: 1,
            drugs: drugs.len(),
            drugs_without_facts: drugs.iter().filter(|drug| !graph.has_interaction_facts(***drug)).count(),
            unknown_names: analysis.mentions().filter(|mention| mention.spelling == Spelling::Unknown).count(),
            graph_date: graph.date().to_owned(),
            ..Self::default()
        }
    }

    pub fn count(&mut self, findings: &[Finding], fixed: usize, safety: Safety) {
        findings.iter().for_each(|finding| *self.findings.entry(finding.severity).or_default() += 1);
        self.fixable = findings.iter().filter(|finding| safety.choose(finding).is_some()).count();
        self.fixed = fixed;
    }

    pub fn closing_lines(&self, some_unread: bool, dry_run: bool) -> String {
        if self.files == 0 {
            return "No file was checked.\n".to_owned();
        }
        let mut result = match self.fixed {
            0 => String::new(),
            fixed => format!("{} {}. ", if dry_run { "Would fix" } else { "Fixed" }, counted(fixed, "finding")),
        };
        result += &if self.findings.is_empty() {
            let scope = if some_unread { " in the files that could be read" } else { "" };
            format!("Nothing known to report{scope}, which does not mean safe.")
        } else {
            let counts =
                self.findings.iter().rev().map(|(severity, count)| counted(*count, &severity.to_string())).join(", ");
            let fixable = if self.fixable > 0 && !dry_run {
                format!(" ({} with a fix for --fix)", self.fixable)
            } else {
                String::new()
            };
            format!("Found {counts}{fixable}.")
        };
        format!(
            "{result}\nChecked {} and {} ({} with no facts); {} not recognized. Graph of {}.\n",
            counted(self.files, "file"),
            counted(self.drugs, "drug"),
            self.drugs_without_facts,
            counted(self.unknown_names, "name"),
            self.graph_date,
        )
    }
}

impl<'a> std::iter::Sum<&'a Summary> for Summary {
    fn sum<I: Iterator<Item = &'a Summary>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut all, part| {
            all.files += part.files;
            all.drugs += part.drugs;
            all.drugs_without_facts += part.drugs_without_facts;
            all.unknown_names += part.unknown_names;
            all.fixable += part.fixable;
            all.fixed += part.fixed;
            part.findings.iter().for_each(|(severity, count)| *all.findings.entry(*severity).or_default() += count);
            all.graph_date.clone_from(&part.graph_date);
            all
        })
    }
}
