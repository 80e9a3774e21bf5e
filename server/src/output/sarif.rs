//! Findings as SARIF 2.1.0.

use std::ops::Range;
use std::path::Path;

use medrule_kg::Severity;
use medrule_verify::{Code, Finding};
use serde_json::{Value, json};

use super::Checked;
use super::json::Span;
use super::summary::Summary;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn opening() -> String {
    let rules = Code::all().map(|code| {
        let rule = code.rule();
        json!({
            "id": code.to_string(),
            "name": rule.name,
            "shortDescription": {"text": rule.summary},
            "help": {"text": code.page(), "markdown": code.page()},
        })
    });
    let driver = json!({"name": "medrule", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()});
    format!(
        r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{{"driver":{driver}}},"columnKind":"unicodeCodePoints","results":["#
    )
}

pub fn closing(summary: &Summary) -> String {
    let notice = json!({"level": "note", "message": {"text": literal(summary.closing_lines().trim_end())}});
    let invocation =
        json!({"executionSuccessful": !summary.coverage.is_partial, "toolExecutionNotifications": [notice]});
    format!("\n],\"invocations\":[{invocation}]}}]}}\n")
}

pub fn result(file: &Checked, finding: &Finding) -> String {
    let artifact = json!({"uri": uri(file.path)});
    let place = |span| json!({"artifactLocation": artifact, "region": region(file, span)});
    let related = finding.related.iter().enumerate().map(|(id, other)| {
        json!({"id": id, "physicalLocation": place(&other.span), "message": {"text": literal(&other.label)}})
    });
    // SARIF cannot mark a fix as one for review, so only the safe ones are given.
    let fixes = finding.fixes.iter().filter(|fix| fix.safe).map(|fix| {
        let replacements = fix.edits.iter();
        let replacements = replacements
            .map(|edit| json!({"deletedRegion": region(file, &edit.span), "insertedContent": {"text": edit.text}}));
        let change = json!({"artifactLocation": artifact, "replacements": replacements.collect::<Vec<_>>()});
        json!({"description": {"text": literal(&fix.title)}, "artifactChanges": [change]})
    });
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "note",
    };
    json!({
        "ruleId": finding.code.to_string(),
        "level": level,
        "message": {"text": literal(&finding.message)},
        "locations": [{"physicalLocation": place(&finding.span)}],
        "relatedLocations": related.collect::<Vec<_>>(),
        "fixes": fixes.collect::<Vec<_>>(),
        "properties": {"record": file.record, "drugs": finding.drugs, "via": finding.via, "evidence": finding.evidence},
    })
    .to_string()
}

fn region(file: &Checked, span: &Range<usize>) -> Value {
    let Span { start, end } = Span::new(span, &file.lines);
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn literal(text: &str) -> String {
    text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'\\' if cfg!(windows) => "/".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let encoded: String = path.bytes().map(encode).collect();
    if Path::new(path).is_absolute() { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}
