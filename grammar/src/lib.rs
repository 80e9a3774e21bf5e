//! The tree-sitter grammar of notes and turns.
//!
//! Internal to medrule, with no stable interface. `src/parser.c` is generated from `grammar.js`.

mod outline;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use tree_sitter::{Language, Parser};
use tree_sitter_language::LanguageFn;

pub use crate::outline::{retokenize, tokenize};

#[allow(unsafe_code)]
static LANGUAGE: LazyLock<Language> = LazyLock::new(|| {
    unsafe extern "C" {
        fn tree_sitter_clinical_note() -> *const ();
    }
    // SAFETY: the function is the generated parser's entry point.
    unsafe { LanguageFn::from_raw(tree_sitter_clinical_note) }.into()
});

thread_local! {
    static PARSER: RefCell<Parser> = {
        let mut parser = Parser::new();
        parser.set_language(&LANGUAGE).expect("the parser was generated for this version of tree-sitter");
        RefCell::new(parser)
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Speaker,
    Title,
    Label,
    Marker,
    Sentence,
    TableRow,
    Answer,
    Fence,
    Directive,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

static KINDS: LazyLock<Vec<Option<Kind>>> = LazyLock::new(|| {
    let kind = |id| match LANGUAGE.node_kind_for_id(id)? {
        "speaker" => Some(Kind::Speaker),
        "title" => Some(Kind::Title),
        "label" => Some(Kind::Label),
        "marker" => Some(Kind::Marker),
        "sentence" => Some(Kind::Sentence),
        "table_row" => Some(Kind::TableRow),
        "answer" => Some(Kind::Answer),
        "fence" => Some(Kind::Fence),
        "directive" => Some(Kind::Directive),
        _ => None,
    };
    (0..LANGUAGE.node_kind_count() as u16).map(kind).collect()
});

/// The leaves of the text's tree, in order. `tokenize` gives the same, faster.
pub fn parse(text: &str) -> Vec<Token> {
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(text, None)).expect("parsing has no time limit");
    let mut tokens = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        let kind = KINDS.get(usize::from(node.kind_id())).copied().flatten();
        if kind.is_none() && cursor.goto_first_child() {
            continue;
        }
        // Only a NUL makes an error node. It is still text, and nothing may go unread.
        if let Some(kind) = kind.or(node.is_error().then_some(Kind::Sentence)) {
            tokens.push(Token { kind, span: node.byte_range() });
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return tokens;
            }
        }
    }
}
