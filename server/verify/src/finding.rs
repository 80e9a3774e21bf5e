//! What the verifier reports.

use std::ops::Range;
use std::sync::Arc;

use medrule_kg::{FactId, Graph, Severity};

use crate::Code;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub span: Range<usize>,
    /// The gravest of `rules`.
    pub code: Code,
    pub rules: Vec<Code>,
    pub severity: Severity,
    pub message: String,
    pub drugs: Vec<String>,
    pub via: Vec<String>,
    pub confidence: f32,
    /// Many findings rest on the same facts.
    pub evidence: Vec<Arc<Evidence>>,
    pub related: Vec<Related>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Evidence {
    pub fact: String,
    pub source: String,
    pub url: String,
}

/// Another place in the text that the finding rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub span: Range<usize>,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    /// A safe fix only adds caution. Any other is for a person to choose.
    pub safe: bool,
    /// It changes which drugs are taken, or how much. No flag applies such a fix.
    pub prescribes: bool,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

impl Finding {
    pub fn evidence(&self) -> impl Iterator<Item = &Evidence> {
        self.evidence.iter().map(Arc::as_ref)
    }

    /// A finding of one rule, with nothing attached yet.
    pub(crate) fn new(code: Code, severity: Severity, span: Range<usize>, message: String) -> Self {
        Self {
            span,
            code,
            rules: vec![code],
            severity,
            message,
            drugs: Vec::new(),
            via: Vec::new(),
            confidence: 1.0,
            evidence: Vec::new(),
            related: Vec::new(),
            fixes: Vec::new(),
        }
    }
}

impl Evidence {
    pub fn of(fact: FactId, graph: &Graph) -> Self {
        Self { fact: graph.describe(fact), source: graph.cite(fact), url: graph.source(fact).url.clone() }
    }
}

impl Fix {
    pub(crate) fn for_review(title: String, span: Range<usize>, text: String) -> Self {
        Self { title, safe: false, prescribes: false, edits: vec![Edit { span, text }] }
    }
}

/// `text` with edits that are in order and do not overlap.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        edited.push_str(&text[copied..edit.span.start]);
        edited.push_str(&edit.text);
        copied = edit.span.end;
    }
    edited + &text[copied..]
}
