//! The findings that a repository already has, so that only new ones fail.
//!
//! An entry has no position and no rule code: edits elsewhere and regraded rules leave it in force.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use medrule_document::{CheckedRecord, Text, plain, write_whole};
use medrule_kg::Severity;
use serde::{Deserialize, Serialize};

use super::summary::counted;
use crate::inputs::{Passage, absolute};

const VERSION: u64 = 1;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    /// From the baseline's own folder, with forward slashes.
    path: String,
    /// A digest of the record's id, or of its text if it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    record: Option<String>,
    /// A name that the graph lacks is a word of the note, so only its digest is kept.
    ingredients: Vec<String>,
    severity: String,
}

#[derive(Deserialize)]
struct Stored {
    findings: Vec<Entry>,
}

type Place = (String, Option<String>);

pub struct Baseline {
    path: PathBuf,
    known: HashMap<Place, Vec<(Severity, Vec<String>)>>,
}

impl Baseline {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), known: HashMap::new() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path).with_context(|| format!("{}: cannot read the baseline", path.display()))
    }

    fn parse(path: &Path) -> Result<Self> {
        let file: serde_json::Value = serde_json::from_str(&Text::decode(&fs::read(path)?)?.content)?;
        match file["medrule-baseline"].as_u64() {
            Some(VERSION) => {}
            Some(other) => bail!("it has version {other}, and this medrule reads version {VERSION}"),
            None => bail!("it was not written by --write-baseline"),
        }
        let mut baseline = Self::new(path);
        for entry in serde_json::from_value::<Stored>(file)?.findings {
            let severity = entry.severity.parse().map_err(|_| anyhow!("\"{}\" is no severity", entry.severity))?;
            baseline.known.entry((entry.path, entry.record)).or_default().push((severity, entry.ingredients));
        }
        Ok(baseline)
    }

    /// One entry to a line, sorted, so that a change to the file can be reviewed. Gives the line that says so.
    pub fn write(&self, entries: Vec<Entry>) -> Result<String> {
        let lines: Vec<_> = entries.iter().sorted().map(serde_json::to_string).try_collect()?;
        let text = format!("{{\"medrule-baseline\":{VERSION},\"findings\":[\n{}\n]}}\n", lines.join(",\n"));
        write_whole(&self.path, text.as_bytes())
            .with_context(|| format!("{}: cannot write the baseline", self.path.display()))?;
        Ok(format!("Recorded {} in {}.\n", counted(lines.len(), "finding"), plain(&self.path.display().to_string())))
    }

    /// One for each finding, in order.
    pub fn entries(&self, passage: &Passage, checked: &CheckedRecord) -> Vec<Entry> {
        let (graph, record) = (&passage.input.settings.graph, &checked.record);
        let path = self.relative(passage.input.path.as_deref().unwrap_or(Path::new(&passage.input.name)));
        let record = passage.number.map(|_| digest(record.id.as_ref().unwrap_or(&record.text)));
        let agents = checked.analysis.mentions().flat_map(|mention| &mention.agents);
        let known: HashSet<_> = agents.map(|agent| &graph.agent(*agent).name).collect();
        let ingredient = |drug: &String| if known.contains(drug) { drug.clone() } else { digest(&drug.to_lowercase()) };
        let entries = checked.findings.iter().map(|finding| Entry {
            path: path.clone(),
            record: record.clone(),
            ingredients: match &finding.drugs[..] {
                [] => vec![digest(&passage.text[finding.span.clone()].to_lowercase())],
                drugs => drugs.iter().map(ingredient).sorted().collect(),
            },
            severity: finding.severity.to_string(),
        });
        entries.collect()
    }

    /// Each entry excuses one finding that is no graver, about its drugs or what is left of its group.
    pub fn remove_known(&self, passage: &Passage, checked: &mut CheckedRecord) -> usize {
        let entries = self.entries(passage, checked);
        let known = entries.first().and_then(|entry| self.known.get(&(entry.path.clone(), entry.record.clone())));
        let mut unused = known.cloned().unwrap_or_default();
        unused.sort_by_key(|(severity, drugs)| (drugs.len(), *severity));
        let mut now = entries.iter().map(|entry| &entry.ingredients);
        checked.findings.retain(|finding| {
            let Some(now) = now.next() else { return true };
            let excuses = |(severity, then): &(Severity, Vec<String>)| {
                finding.severity <= *severity
                    && (now == then || now.len() > 1 && now.iter().all(|drug| then.contains(drug)))
            };
            unused.iter().position(excuses).map(|at| unused.remove(at)).is_none()
        });
        entries.len() - checked.findings.len()
    }

    fn relative(&self, path: &Path) -> String {
        let (path, own) = (absolute(path), absolute(&self.path));
        let folder = own.parent().unwrap_or(&own);
        let shared = path.iter().zip(folder).take_while(|(a, b)| a == b).count();
        let up = folder.iter().skip(shared).map(|_| "..".into());
        up.chain(path.iter().skip(shared).map(|part| part.to_string_lossy())).join("/")
    }
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn digest(text: &str) -> String {
    let hash = text
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}
