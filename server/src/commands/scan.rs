//! `medrule scan`

use anyhow::Result;
use medrule_document::Lines;
use medrule_kg::{Entity, Graph};
use medrule_verify::{Case, Spelling, Status};
use serde::Serialize;

use super::Outcome;
use crate::inputs::{Input, Selection};
use crate::output::json::Span;
use crate::output::{self, plain};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Serialize)]
struct Row {
    path: String,
    range: Span,
    text: String,
    kind: &'static str,
    names: Vec<String>,
    status: String,
    in_regimen: bool,
    /// The cue or heading that decided the status.
    because: Option<String>,
    route: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let (rows, outcome) = arguments.selection.each(arguments.selection.config.overrides(), scan)?;
    let rows: Vec<_> = rows.into_iter().flatten().collect();
    output::print(match arguments.format {
        Format::Text => rows.iter().map(line).collect(),
        Format::Json => serde_json::to_string_pretty(&rows)? + "\n",
    })?;
    Ok(outcome)
}

fn scan(input: &Input) -> Result<Vec<Row>> {
    let text = input.read()?.1.content;
    let lines = Lines::new(&text);
    let analysis = input.settings.verifier().verify(&text);
    Ok(analysis.cases.iter().flat_map(|case| rows(case, &input.name, &text, &lines, &input.settings.graph)).collect())
}

fn rows(case: &Case, path: &str, text: &str, lines: &Lines, graph: &Graph) -> Vec<Row> {
    let row = |span: &std::ops::Range<usize>, kind, names| Row {
        path: path.to_owned(),
        range: Span::new(span, lines),
        text: text[span.clone()].to_owned(),
        kind,
        names,
        status: Status::Mentioned.to_string(),
        in_regimen: false,
        because: None,
        route: None,
    };
    let drugs = case.mentions.iter().map(|mention| {
        let kind = if mention.is_class(graph) { "class" } else { "drug" };
        Row {
            status: mention.status().to_string(),
            in_regimen: mention.in_regimen
                || mention.spelling == Spelling::Unknown
                    && matches!(mention.status(), Status::Active | Status::Proposed),
            because: mention.because.clone().map(|cue| text[cue].to_owned()),
            route: mention.route.map(|route| route.to_string()),
            ..row(&mention.span, kind, mention.agents.iter().map(|agent| graph.agent(*agent).name.clone()).collect())
        }
    });
    let enzymes = case.targets.iter().filter_map(|(span, name)| match graph.name(*name).entity {
        Entity::Target(target) => Some(row(span, "enzyme", vec![graph.target(target).name.clone()])),
        _ => None,
    });
    let mut rows: Vec<_> = drugs.chain(enzymes).collect();
    rows.sort_by_key(|row| (row.range.start.line, row.range.start.column));
    rows
}

fn line(row: &Row) -> String {
    let names = if row.names.is_empty() { "not in the graph".to_owned() } else { row.names.join(" + ") };
    let mut line = format!("{}:{}:{}: {} → {names}", row.path, row.range.start.line, row.range.start.column, row.text);
    if row.kind != "enzyme" {
        let because = row.because.as_ref().map_or(String::new(), |cue| format!(" (\"{cue}\")"));
        let route = row.route.as_ref().map_or(String::new(), |route| format!(", {route}"));
        let regimen = if row.in_regimen { "in" } else { "not in" };
        line += &format!(": {}{because}{route}, {regimen} the regimen", row.status);
    }
    plain(&line) + "\n"
}
