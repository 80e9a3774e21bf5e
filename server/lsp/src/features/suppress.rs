//! The action that suppresses a finding with a comment.
//!
//! The protocol cannot ask the user for the reason. Our plugins do, and send it back with the command. Other editors
//! get the comment with its reason left blank, and it suppresses nothing until that is typed.

use medrule_verify::{Edit, Finding, apply};
use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::{CodeAction, CodeActionKind, Command, Position, Uri, WorkspaceEdit};

use super::diagnostics::diagnostic;
use crate::document::Document;

pub const COMMAND: &str = "medrule.suppress";

#[derive(Deserialize, Serialize)]
pub struct Request {
    pub uri: Uri,
    version: i32,
    /// Where the finding starts.
    position: Position,
    /// What the comment names: "a + b".
    subject: String,
    #[serde(default)]
    reason: String,
}

pub fn action(document: &Document, finding: &Finding) -> Option<CodeAction> {
    let subject = subject(document, finding);
    let tried = apply(&document.file.text, &[comment(document, finding, &subject, "a reason")?]);
    let alike = |other: &&Finding| (other.code, &other.drugs) == (finding.code, &finding.drugs);
    let count = |findings: &[Finding]| findings.iter().filter(alike).count();
    if count(&document.settings.verifier().verify(&tried).findings) >= count(&document.file.checked.plain()?.findings) {
        return None;
    }
    let mut action = CodeAction {
        title: format!("Suppress {subject} with a reason"),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic(document, finding)]),
        ..CodeAction::default()
    };
    if document.abilities.options.asks_for_reason {
        let (uri, position) = (document.uri.clone(), document.range(&finding.span).start);
        let request = Request { uri, version: document.version, position, subject, reason: String::new() };
        let arguments = vec![serde_json::to_value(request).ok()?];
        action.command = Some(Command::new(action.title.clone(), COMMAND.to_owned(), Some(arguments)));
    } else {
        action.edit = Some(document.workspace_edit(&[comment(document, finding, &subject, "")?]));
    }
    Some(action)
}

pub fn with_reason(document: &Document, request: &Request) -> Result<WorkspaceEdit, &'static str> {
    const CHANGED: &str = "the text has changed; choose the action again";
    if !request.reason.contains(char::is_alphanumeric) {
        return Err("a suppression needs a reason");
    }
    let start = document.offset(request.position);
    let is_meant = |finding: &&Finding| finding.span.start == start && subject(document, finding) == request.subject;
    let finding = document
        .file
        .checked
        .findings()
        .find(is_meant)
        .filter(|_| request.version == document.version)
        .ok_or(CHANGED)?;
    let edit = comment(document, finding, &request.subject, &request.reason).ok_or(CHANGED)?;
    Ok(document.workspace_edit(&[edit]))
}

fn subject(document: &Document, finding: &Finding) -> String {
    if finding.drugs.is_empty() {
        one_line(&document.file.text[finding.span.clone()])
    } else {
        finding.drugs.join(" + ")
    }
}

/// Text that cannot end the comment, or the line.
fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace("-->", "-- >")
}

/// After the finding's paragraph, so that it splits no list, table or wrapped sentence. A transcript gets it before
/// its first turn, since one in a model's turn suppresses nothing.
fn comment(document: &Document, finding: &Finding, subject: &str, reason: &str) -> Option<Edit> {
    let (text, cases) = (&document.file.text, &document.file.checked.plain()?.cases);
    let index = cases.iter().rposition(|case| case.span.start <= finding.span.start)?;
    let comment = format!("<!-- medrule: ignore {subject}: {} -->", one_line(reason));
    let newline = ["\r\n", "\n", "\r"].into_iter().find(|ending| text.contains(ending)).unwrap_or("\n");
    if index == 0 && cases[index].is_transcript {
        return Some(Edit { span: 0..0, text: comment + newline });
    }
    let rest = text.get(finding.span.end..cases[index].span.end)?;
    let end = finding.span.end + rest.find(&newline.repeat(2)).unwrap_or(rest.len());
    Some(Edit { span: end..end, text: format!("{newline}{comment}") })
}
