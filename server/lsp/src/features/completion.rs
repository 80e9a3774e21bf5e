//! Drug names, and the model's text as ghost text or as an item of the menu.

use medrule_document::CheckedRecord;
use medrule_generate::{Suggestion, suggest};
use medrule_kg::Severity;
use tower_lsp_server::ls_types::{
    CompletionItem, CompletionItemKind, CompletionItemLabelDetails, CompletionItemTag, CompletionList, Documentation,
    InlineCompletionItem, Position, Range, TextEdit,
};

use crate::document::Document;

/// Fewer letters would bring up drugs while someone types ordinary prose.
const PREFIX_OUTSIDE_NOTES: usize = 4;

pub fn names(document: &Document, position: Position) -> CompletionList {
    let cursor = document.offset(position);
    let Some((CheckedRecord { record, .. }, cursor)) = document.file.checked.record_at(cursor) else {
        return CompletionList::default();
    };
    let found = suggest(&document.settings, &record.text, cursor);
    if found.replace.len() < PREFIX_OUTSIDE_NOTES && !document.is_clinical() {
        return CompletionList { is_incomplete: true, ..CompletionList::default() };
    }
    let range = document.range(&record.stored(&found.replace));
    let items = found.items.iter().enumerate().map(|(rank, suggestion)| name(suggestion, rank, range)).collect();
    CompletionList { is_incomplete: found.is_incomplete, items }
}

fn name(suggestion: &Suggestion, rank: usize, range: Range) -> CompletionItem {
    let ingredients =
        Some(suggestion.ingredients.join(" + ")).filter(|all| !all.eq_ignore_ascii_case(&suggestion.name));
    let reasons: Vec<_> = suggestion.objections.iter().map(|objection| objection.message.as_str()).collect();
    CompletionItem {
        label: suggestion.name.clone(),
        label_details: Some(CompletionItemLabelDetails {
            detail: ingredients.map(|ingredients| format!(" ({ingredients})")),
            description: Some(suggestion.summary()),
        }),
        kind: Some(CompletionItemKind::VALUE),
        detail: Some(suggestion.summary()),
        documentation: (!reasons.is_empty()).then(|| Documentation::String(reasons.join("\n\n"))),
        // Editors strike it through.
        tags: (suggestion.severity() >= Some(Severity::Warning)).then(|| vec![CompletionItemTag::DEPRECATED]),
        sort_text: Some(format!("{rank:04}")),
        text_edit: Some(TextEdit::new(range, suggestion.name.clone()).into()),
        ..CompletionItem::default()
    }
}

/// The word before the cursor. Editors filter by it, so an item must replace it and start with it.
pub struct Stem {
    text: String,
    range: Range,
}

impl Stem {
    pub fn at(document: &Document, cursor: usize) -> Self {
        let span = document.file.text[..cursor].trim_end_matches(char::is_alphanumeric).len()..cursor;
        Self { range: document.range(&span), text: document.file.text[span].to_owned() }
    }

    pub fn ghost_text(&self, text: String) -> InlineCompletionItem {
        let range = Some(Range::new(self.range.end, self.range.end));
        InlineCompletionItem { insert_text: text, range, filter_text: None, command: None, insert_text_format: None }
    }

    pub fn menu_item(&self, text: &str) -> CompletionItem {
        let whole = format!("{}{text}", self.text);
        CompletionItem {
            label: whole.trim().to_owned(),
            kind: Some(CompletionItemKind::TEXT),
            detail: Some("written by the model".to_owned()),
            text_edit: Some(TextEdit::new(self.range, whole).into()),
            ..CompletionItem::default()
        }
    }
}
