//! An open document: its text, its syntax tree, and what the verifier last made of it.

use std::sync::Arc;

use medrule_document::{Buffer, MOST_BYTES, ReadError, Settings};
use medrule_grammar::{InputEdit, Point, Token, Tree};
use medrule_verify::{Cache, Edit};
use ropey::Rope;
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
    /// With its text, the name says what format it has.
    pub name: String,
    /// The rope's text as of the last check, of which `checked` is the result.
    pub text: String,
    pub checked: Buffer,
    /// The editor or the file's name says that it is a clinical note.
    is_note: bool,
    rope: Rope,
    tree: Option<Tree>,
    cache: Cache,
    is_stale: bool,
    /// The text went over the limit and was let go. Only a whole new text brings it back.
    is_dropped: bool,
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
        let mut document = Self {
            is_note: item.language_id == "clinical-note" || name.ends_with(".note"),
            name,
            uri: item.uri,
            version: item.version,
            abilities,
            settings,
            text: String::new(),
            checked: Buffer::default(),
            rope: Rope::new(),
            tree: None,
            cache: Cache::default(),
            is_stale: true,
            is_dropped: false,
        };
        document.replace(Some(&item.text));
        document
    }

    fn replace(&mut self, text: Option<&str>) {
        let text = text.filter(|text| text.len() <= MOST_BYTES);
        (self.rope, self.tree, self.is_dropped) = (Rope::from_str(text.unwrap_or_default()), None, text.is_none());
    }

    /// True if these are new settings.
    pub fn adopt(&mut self, settings: Arc<Settings>) -> bool {
        let are_new = !Arc::ptr_eq(&self.settings, &settings);
        if are_new {
            (self.settings, self.is_stale) = (settings, true);
            (self.checked, self.cache) = Default::default();
        }
        are_new
    }

    pub fn edit(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        (self.version, self.is_stale) = (version, true);
        for change in changes {
            let Some(range) = change.range else {
                self.replace(Some(&change.text));
                continue;
            };
            let (start, end) = (self.offset(range.start), self.offset(range.end));
            let (start_byte, old_end_byte) = (start.min(end), start.max(end));
            if self.is_dropped || self.rope.len_bytes() - (old_end_byte - start_byte) + change.text.len() > MOST_BYTES {
                self.replace(None);
                continue;
            }
            let (start_position, old_end_position) = (self.point(start_byte), self.point(old_end_byte));
            let first = self.rope.byte_to_char(start_byte);
            self.rope.remove(first..self.rope.byte_to_char(old_end_byte));
            self.rope.insert(first, &change.text);
            let new_end_byte = start_byte + change.text.len();
            let new_end_position = self.point(new_end_byte);
            if let Some(tree) = &mut self.tree {
                tree.edit(&InputEdit {
                    start_byte,
                    old_end_byte,
                    new_end_byte,
                    start_position,
                    old_end_position,
                    new_end_position,
                });
            }
        }
    }

    /// Brings the check up to date with the edits. After a panic in here the document is still stale.
    pub fn refresh(&mut self) {
        if !self.is_stale {
            return;
        }
        self.text = String::from(&self.rope);
        let (earlier, edited_tree) = (std::mem::take(&mut self.checked), self.tree.take());
        self.checked = if self.is_excluded() {
            Buffer::default()
        } else if self.is_dropped {
            Buffer::refused(format!("{} in an editor; once it is shorter, open it again", ReadError::LongFile))
        } else {
            earlier.recheck(&self.name, &self.text, &self.settings, |text| {
                let tree = self.tree.insert(medrule_grammar::parse(text, edited_tree.as_ref()));
                self.settings.verifier().verify_cached(text, tree, &mut self.cache)
            })
        };
        self.is_stale = false;
    }

    pub fn is_excluded(&self) -> bool {
        path_of(&self.uri).is_some_and(|path| self.settings.excludes(&path, false))
    }

    /// Whether to offer more than diagnostics. Most Markdown and plain text is no business of ours.
    pub fn is_clinical(&self) -> bool {
        self.is_note || self.checked.mentions().any(|mention| !mention.agents.is_empty())
    }

    pub fn tokens(&self) -> Vec<Token> {
        self.tree.as_ref().map(medrule_grammar::tokens).unwrap_or_default()
    }

    pub fn offset(&self, position: Position) -> usize {
        self.abilities.encoding.offset(&self.rope, position)
    }

    pub fn range(&self, span: &Span) -> Range {
        self.abilities.encoding.range(&self.rope, span)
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

    fn point(&self, offset: usize) -> Point {
        let row = self.rope.byte_to_line(offset);
        Point::new(row, offset - self.rope.line_to_byte(row))
    }
}
