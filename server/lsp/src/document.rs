//! An open file as the protocol knows it: by its URI, its version and its positions.

use std::sync::Arc;

use medrule_document::{OpenFile, Settings};
use medrule_verify::Edit;
use tower_lsp_server::ls_types::{
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, Position, Range, TextDocumentContentChangeEvent,
    TextDocumentEdit, TextDocumentItem, TextEdit, Uri, WorkspaceEdit,
};

use crate::abilities::Abilities;
use crate::workspace::path_of;

pub type Span = std::ops::Range<usize>;

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub abilities: Abilities,
    pub settings: Arc<Settings>,
    pub file: OpenFile,
    /// Its settings leave it out.
    pub is_excluded: bool,
    /// The editor or the file's name says that it is a clinical note.
    is_note: bool,
}

impl Document {
    pub fn new(item: TextDocumentItem, abilities: Abilities, settings: Arc<Settings>) -> Self {
        let name = match item.language_id.as_str() {
            // An unsaved buffer has a language and no extension.
            format @ ("jsonl" | "json" | "csv" | "tsv") if !item.uri.path().as_str().contains('.') => {
                format!(".{format}")
            }
            _ => item.uri.path().as_str().to_owned(),
        };
        Self {
            is_note: item.language_id == "clinical-note" || name.ends_with(".note"),
            is_excluded: excludes(&settings, &item.uri),
            file: OpenFile::new(name, &item.text),
            uri: item.uri,
            version: item.version,
            abilities,
            settings,
        }
    }

    /// True if these are new settings.
    pub fn adopt(&mut self, settings: Arc<Settings>) -> bool {
        let are_new = !Arc::ptr_eq(&self.settings, &settings);
        if are_new {
            (self.is_excluded, self.settings) = (excludes(&settings, &self.uri), settings);
            self.file.forget();
        }
        are_new
    }

    pub fn edit(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        self.version = version;
        for change in changes {
            match change.range.map(|range| (self.offset(range.start), self.offset(range.end))) {
                Some((start, end)) => self.file.edit(start.min(end)..start.max(end), &change.text),
                None => self.file.replace(&change.text),
            }
        }
    }

    pub fn refresh(&mut self) {
        self.file.refresh(Some(&*self.settings).filter(|_| !self.is_excluded));
    }

    /// Whether to offer more than diagnostics. Most Markdown and plain text is no business of ours.
    pub fn is_clinical(&self) -> bool {
        self.is_note || self.file.checked.mentions().any(|mention| !mention.agents.is_empty())
    }

    pub fn offset(&self, position: Position) -> usize {
        self.abilities.encoding.offset(self.file.rope(), position)
    }

    pub fn range(&self, span: &Span) -> Range {
        self.abilities.encoding.range(self.file.rope(), span)
    }

    /// Names this version where the client can check it, so that it never applies the edits to a later text.
    pub fn workspace_edit(&self, edits: &[Edit]) -> WorkspaceEdit {
        let edits = edits.iter().map(|edit| TextEdit::new(self.range(&edit.span), edit.text.clone()));
        if !self.abilities.versioned_edits {
            return WorkspaceEdit::new([(self.uri.clone(), edits.collect())].into());
        }
        let text_document = OptionalVersionedTextDocumentIdentifier::new(self.uri.clone(), self.version);
        let edit = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![edit])), ..WorkspaceEdit::default() }
    }
}

fn excludes(settings: &Settings, uri: &Uri) -> bool {
    path_of(uri).is_some_and(|path| settings.excludes(&path, false))
}
