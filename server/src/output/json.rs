//! The JSON form of a finding. Its fields are a contract.

use std::ops::Range;

use anyhow::Result;
use medrule_document::{Lines, Position};
use medrule_verify::Finding;
use serde::Serialize;
use serde_json::json;

use super::Origin;

#[derive(Serialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

impl Span {
    pub fn new(span: &Range<usize>, lines: &Lines) -> Self {
        Self { start: lines.position(span.start), end: lines.position(span.end) }
    }
}

pub fn finding(file: &Origin, finding: &Finding) -> Result<String> {
    let range = |span| Span::new(span, file.lines);
    let fixes = finding.fixes.iter().map(|fix| {
        let edits: Vec<_> =
            fix.edits.iter().map(|edit| json!({"range": range(&edit.span), "text": edit.text})).collect();
        json!({"title": fix.title, "safe": fix.safe, "edits": edits})
    });
    let related = finding.related.iter().map(|other| json!({"range": range(&other.span), "message": other.label}));
    Ok(serde_json::to_string(&json!({
        "path": file.path,
        "record": file.record,
        "range": range(&finding.span),
        "code": finding.code.to_string(),
        "rules": finding.rules.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "severity": finding.severity.to_string(),
        "message": finding.message,
        "drugs": finding.drugs,
        "via": finding.via,
        "confidence": (f64::from(finding.confidence) * 100.0).round() / 100.0,
        "evidence": finding.evidence().collect::<Vec<_>>(),
        "related": related.collect::<Vec<_>>(),
        "fixes": fixes.collect::<Vec<_>>(),
    }))?)
}
