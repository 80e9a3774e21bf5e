//! An open document: its text, its syntax tree, and what the verifier last made of it.

use std::sync::Arc;

use medrule_document::Settings;
use medrule_grammar::{InputEdit, Point, Tree};
use medrule_verify::{Analysis, Cache, Finding};
use ropey::Rope;
use tower_lsp_server::ls_types::{Position, Range, TextDocumentContentChangeEvent, Uri};

use crate::position::Encoding;

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub settings: Arc<Settings>,
    /// The rope's text as of the analysis.
    pub text: String,
    pub analysis: Analysis,
    encoding: Encoding,
    rope: Rope,
    tree: Option<Tree>,
    cache: Cache,
    is_stale: bool,
}

impl Document {
    pub fn new(uri: Uri, version: i32, text: &str, encoding: Encoding, settings: Arc<Settings>) -> Self {
        let (rope, analysis, cache) = (Rope::from_str(text), Analysis::default(), Cache::default());
        Self {
            uri,
            version,
            settings,
            text: String::new(),
            analysis,
            encoding,
            rope,
            tree: None,
            cache,
            is_stale: true,
        }
    }

    pub fn edit(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        (self.version, self.is_stale) = (version, true);
        for change in changes {
            let Some(range) = change.range else {
                (self.rope, self.tree) = (Rope::from_str(&change.text), None);
                continue;
            };
            let (start, end) = (self.offset(range.start), self.offset(range.end));
            let (start_byte, old_end_byte) = (start.min(end), start.max(end));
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

    /// Brings the analysis up to date with the edits.
    pub fn refresh(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            self.text = self.rope.to_string();
            let tree = medrule_grammar::parse(&self.text, self.tree.as_ref());
            self.analysis = self.settings.verifier().verify_cached(&self.text, &tree, &mut self.cache);
            self.tree = Some(tree);
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.analysis.findings.iter().filter(|finding| self.settings.shows(finding))
    }

    pub fn offset(&self, position: Position) -> usize {
        self.encoding.offset(&self.rope, position)
    }

    pub fn range(&self, span: &std::ops::Range<usize>) -> Range {
        self.encoding.range(&self.rope, span)
    }

    fn point(&self, offset: usize) -> Point {
        let row = self.rope.byte_to_line(offset);
        Point::new(row, offset - self.rope.line_to_byte(row))
    }
}
