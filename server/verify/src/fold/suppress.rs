//! Comments that suppress a finding: `<!-- medrule: ignore warfarin + fluconazole: the reason -->`.

use std::ops::Range;

use medrule_grammar::Kind;
use medrule_kg::{AgentId, Graph};

use super::Passage;
use crate::speakers::Speaker;

#[derive(Debug)]
pub struct Suppression {
    pub span: Range<usize>,
    /// Ingredients, or the word itself for a name that the graph lacks.
    names: Vec<String>,
    /// Why it suppresses nothing.
    pub fault: Option<&'static str>,
}

impl Suppression {
    pub fn covers<'a>(&self, mut drugs: impl Iterator<Item = &'a str>) -> bool {
        drugs.all(|drug| self.names.iter().any(|name| name.eq_ignore_ascii_case(drug)))
    }
}

pub fn find(text: &str, passages: &[Passage], graph: &Graph) -> Vec<Suppression> {
    let directives = passages.iter().filter(|passage| passage.unit.form.kind == Kind::Directive);
    directives.filter_map(|passage| parse(&text[passage.unit.span.clone()], passage, graph)).collect()
}

fn parse(written: &str, passage: &Passage, graph: &Graph) -> Option<Suppression> {
    let body = written.split_once("medrule:")?.1.trim_end_matches(['>', '-']).trim();
    let command = body.strip_prefix("ignore ");
    let (drugs, reason) = command.unwrap_or(body).split_once(':').unwrap_or((command.unwrap_or(body), ""));
    let mut names = Vec::new();
    for drug in drugs.split(['+', ',']).map(str::trim) {
        let agents: &[AgentId] = graph.lookup(drug).map_or(&[], |name| graph.name(name).entity.agents());
        names.extend(agents.iter().map(|agent| graph.agent(*agent).name.clone()));
        names.push(drug.to_owned());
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
