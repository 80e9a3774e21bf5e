//! Findings as diagnostics.

use medrule_kg::Severity;
use medrule_verify::Finding;
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
};

use crate::document::Document;

pub fn diagnostic(document: &Document, finding: &Finding) -> Diagnostic {
    let related = finding.related.iter().map(|other| DiagnosticRelatedInformation {
        location: Location::new(document.uri.clone(), document.range(&other.span)),
        message: other.label.clone(),
    });
    Diagnostic {
        range: document.range(&finding.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Info => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.code.to_string())),
        source: Some("medrule".to_owned()),
        message: finding.message.clone(),
        related_information: Some(related.collect()),
        ..Diagnostic::default()
    }
}
