//! Comments that suppress a finding: `<!-- medrule: ignore warfarin + fluconazole: the reason -->`.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use medrule_grammar::Kind;
use medrule_kg::{AgentId, Graph};
use rustc_hash::FxHashMap;

use super::Passage;
use crate::speakers::Speaker;

#[derive(Debug)]
pub struct Suppression {
    pub span: Range<usize>,
    /// Ingredients, or the word itself for a name that the graph lacks.
    names: BTreeSet<String>,
    /// Why it suppresses nothing.
    pub fault: Option<&'static str>,
}

#[derive(Debug, Default)]
pub struct Suppressions {
    all: Vec<Suppression>,
    /// The comments that give each name, in lower case.
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Suppressions {
    pub fn find(text: &str, passages: &[Passage], graph: &Graph) -> Self {
        let directives = passages.iter().filter(|passage| passage.unit.form.kind == Kind::Directive);
        let parsed = directives.filter_map(|passage| parse(&text[passage.unit.span.clone()], passage, graph));
        let all = parsed.unique_by(|comment| (comment.names.clone(), comment.fault)).collect_vec();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, comment) in all.iter().enumerate() {
            comment.names.iter().for_each(|name| by_name.entry(name.clone()).or_default().push(index));
        }
        Self { all, by_name }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The comments that name all of `drugs`.
    pub fn covering(&self, drugs: &[String]) -> impl Iterator<Item = &Suppression> + use<'_> {
        let drugs = drugs.iter().filter(|_| !self.is_empty()).map(|drug| drug.to_ascii_lowercase()).collect_vec();
        let naming = drugs.iter().map(|drug| self.by_name.get(drug).map_or(&[][..], Vec::as_slice));
        let fewest = naming.min_by_key(|comments| comments.len()).unwrap_or_default();
        let comments = fewest.iter().map(|index| &self.all[*index]);
        comments.filter(move |comment| drugs.iter().all(|drug| comment.names.contains(drug)))
    }
}

fn parse(written: &str, passage: &Passage, graph: &Graph) -> Option<Suppression> {
    let body = written.split_once("medrule:")?.1.trim_end_matches(['>', '-']).trim();
    let command = body.strip_prefix("ignore ");
    let (drugs, reason) = command.unwrap_or(body).split_once(':').unwrap_or((command.unwrap_or(body), ""));
    let mut names = BTreeSet::new();
    for drug in drugs.split(['+', ',']).map(str::trim) {
        let agents: &[AgentId] = graph.lookup(drug).map_or(&[], |name| graph.name(name).entity.agents());
        names.extend(agents.iter().map(|agent| graph.agent(*agent).name.to_ascii_lowercase()));
        names.insert(drug.to_ascii_lowercase());
    }
    let fault = if passage.unit.speaker == Speaker::Model {
        Some("a comment in a model's turn suppresses nothing")
    } else if command.is_none() {
        Some("this suppresses nothing: write `medrule: ignore DRUG + DRUG: reason`")
    } else if !reason.contains(char::is_alphanumeric) {
        Some("this suppresses nothing: give a reason after a colon")
    } else {
        None
    };
    Some(Suppression { span: passage.unit.span.clone(), names, fault })
}
