//! A file that is being edited: its text, its syntax tree, and what the verifier last made of it.

use std::mem::take;
use std::ops::Range;

use medrule_grammar::{InputEdit, Point, Token, Tree};
use medrule_verify::Cache;
use ropey::Rope;

use crate::buffer::Buffer;
use crate::limits::MOST_BYTES;
use crate::settings::Settings;
use crate::split::ReadError;

#[derive(Default)]
pub struct OpenFile {
    /// With its text, the name says what format it has.
    pub name: String,
    /// The rope's text as of the last check, of which `checked` is the result.
    pub text: String,
    pub checked: Buffer,
    rope: Rope,
    tree: Option<Tree>,
    cache: Cache,
    is_checked: bool,
    /// The text went over the limit and was let go. Only a whole new text brings it back.
    is_dropped: bool,
}

impl OpenFile {
    pub fn new(name: String, text: &str) -> Self {
        let mut file = Self { name, ..Self::default() };
        file.replace(text);
        file
    }

    pub fn rope(&self) -> &Rope {
        &self.rope
    }

    pub fn replace(&mut self, text: &str) {
        (self.rope, self.tree, self.is_dropped) = Default::default();
        self.edit(0..0, text);
    }

    /// `span` is in the rope, and starts and ends between characters.
    pub fn edit(&mut self, span: Range<usize>, text: &str) {
        self.is_checked = false;
        if self.is_dropped || self.rope.len_bytes() - span.len() + text.len() > MOST_BYTES {
            (self.rope, self.tree, self.is_dropped) = (Rope::new(), None, true);
            return;
        }
        let (start_byte, old_end_byte, new_end_byte) = (span.start, span.end, span.start + text.len());
        let (start_position, old_end_position) = (self.point(start_byte), self.point(old_end_byte));
        let first = self.rope.byte_to_char(start_byte);
        self.rope.remove(first..self.rope.byte_to_char(old_end_byte));
        self.rope.insert(first, text);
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

    /// Lets go of all that was made of the text, since the settings have changed.
    pub fn forget(&mut self) {
        (self.checked, self.cache, self.is_checked) = Default::default();
    }

    /// Brings the check up to date with the edits. With no settings the file is excluded, and has no findings.
    pub fn refresh(&mut self, settings: Option<&Settings>) {
        if self.is_checked {
            return;
        }
        self.text = String::from(&self.rope);
        let (earlier, edited_tree) = (take(&mut self.checked), self.tree.take());
        self.checked = match settings {
            None => Buffer::default(),
            Some(_) if self.is_dropped => {
                Buffer::refused(format!("{} in an editor; once it is shorter, open it again", ReadError::LongFile))
            }
            Some(settings) => earlier.recheck(&self.name, &self.text, settings, |text| {
                let tree = self.tree.insert(medrule_grammar::parse(text, edited_tree.as_ref()));
                settings.verifier().verify_cached(text, tree, &mut self.cache)
            }),
        };
        self.is_checked = true;
    }

    /// Those of a plain text, as of the last check.
    pub fn tokens(&self) -> Vec<Token> {
        self.tree.as_ref().map(medrule_grammar::tokens).unwrap_or_default()
    }

    fn point(&self, offset: usize) -> Point {
        let row = self.rope.byte_to_line(offset);
        Point::new(row, offset - self.rope.line_to_byte(row))
    }
}
