//! `medrule scan`

use anyhow::Result;
use medrule_document::{CheckedRecord, Record};
use medrule_kg::{Entity, Graph};
use medrule_verify::{Case, Spelling, Status};
use serde::Serialize;

use super::Outcome;
use crate::inputs::{Passage, Selection};
use crate::output::json::Span;
use crate::output::printer::{Printer, Stream};
use crate::output::summary::Summary;
use crate::output::{self, Origin, plain};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Jsonl,
}

#[derive(Serialize)]
struct Row {
    path: String,
    record: Option<String>,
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
    let run = arguments.selection.run(arguments.selection.config.overrides())?;
    let framing = match arguments.format {
        Format::Text => output::Format::Concise,
        Format::Json => output::Format::Json,
        Format::Jsonl => output::Format::Jsonl,
    };
    let mut printer = Printer::new(framing, Stream::Output);
    let coverage = run.passages(
        |passage, checked, entries| scan(passage, &checked, arguments.format, entries),
        |entries| printer.print(&entries),
    )?;
    let outcome = if coverage.is_partial { Outcome::Trouble } else { Outcome::Clean };
    printer.finish(&Summary::new(coverage))?;
    Ok(outcome)
}

fn scan(passage: &Passage, checked: &CheckedRecord, format: Format, entries: &mut Vec<String>) -> Result<()> {
    let origin = passage.origin_of(&checked.record);
    for case in &checked.analysis.cases {
        for row in rows(case, &origin, &checked.record, &passage.input.settings.graph) {
            entries.push(if matches!(format, Format::Text) { line(&row) } else { serde_json::to_string(&row)? });
        }
    }
    Ok(())
}

fn rows(case: &Case, origin: &Origin, record: &Record, graph: &Graph) -> Vec<Row> {
    let text = &record.text;
    let row = |span: &std::ops::Range<usize>, kind, names| Row {
        path: origin.path.to_owned(),
        record: origin.record.clone(),
        range: Span::new(&record.stored(span), origin.lines),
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
    line.extend(row.record.as_ref().map(|id| format!(" (record {id})")));
    plain(&line) + "\n"
}
