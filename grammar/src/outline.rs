//! Tokens without a tree, for a text that is read once.
//!
//! Parsing takes over 200 instructions a character, and most characters lie inside a sentence, where they decide
//! nothing. So each piece of the text is cut down to an outline, `Take it daily. ` to `A. `. Few outlines differ, and
//! the parser sees each one once. A test holds the result equal to that of parsing the whole text.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Kind, Token, parse, tokens};

const MOST_KEPT: usize = 1 << 14;
const LONGEST_KEPT: usize = 160;

/// What can end a token or turn it into another kind, by `grammar.js`.
static IS_STRUCTURAL: [bool; 256] = {
    let (mut table, mut bytes) = ([false; 256], b"\n\r.!?<[#:]>`".as_slice());
    while let [byte, rest @ ..] = bytes {
        (table[*byte as usize], bytes) = (true, rest);
    }
    table
};

thread_local! {
    static PARSED: RefCell<FxHashMap<String, Vec<Token>>> = RefCell::default();
}

/// The same as the tokens of the text's own tree.
pub fn tokenize(text: &str) -> Vec<Token> {
    // Only a NUL is an error, and recovery from one counts characters.
    if text.as_bytes().contains(&0) {
        return tokens(&parse(text, None));
    }
    let (mut found, mut outline) = (Vec::new(), Outline::default());
    let (mut start, mut until) = (0, Until::FullStop);
    while start < text.len() {
        let (before, end) = (found.len(), outline.draw(text, start, until));
        outline.add_tokens(start, &mut found);
        // A title, a table row and the like run on past a full stop.
        let runs_on = found[before..].last().is_some_and(|last| last.span.end == end && last.kind != Kind::Marker);
        if runs_on && until == Until::FullStop && text[..end].ends_with(' ') {
            found.truncate(before);
            until = Until::LineEnd;
        } else {
            (start, until) = (end, Until::FullStop);
        }
    }
    found
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    /// And the space after it, or else the end of the line.
    FullStop,
    LineEnd,
}

#[derive(Default)]
struct Outline {
    text: String,
    /// The place in it and the length of each stretch that it leaves out.
    cuts: Vec<(usize, usize)>,
}

impl Outline {
    /// Becomes the outline of the piece at `start`, and gives that piece's end.
    fn draw(&mut self, text: &str, mut start: usize, until: Until) -> usize {
        self.text.clear();
        self.cuts.clear();
        let bytes = text.as_bytes();
        loop {
            let length = bytes[start..].iter().position(|byte| IS_STRUCTURAL[usize::from(*byte)]);
            let end = length.map_or(bytes.len(), |length| start + length);
            self.add_stretch(text, start..end);
            let (closer, is_last) = match bytes[end..] {
                [] => (0, true),
                [b'\r', b'\n', ..] => (2, true),
                [b'.', b' ', ..] if until == Until::FullStop => (2, true),
                [byte, ..] => (1, matches!(byte, b'\r' | b'\n')),
            };
            start = end + closer;
            self.text.push_str(&text[end..start]);
            if is_last {
                return start;
            }
        }
    }

    /// Whatever token holds the first letter of a stretch with nothing structural in it runs on to the stretch's end.
    fn add_stretch(&mut self, text: &str, stretch: Range<usize>) {
        let (before, after) = (text.as_bytes()[..stretch.start].last(), text.as_bytes().get(stretch.end));
        // A label, a speaker or a comment's close is told by its very words.
        let is_spelt = matches!(before, Some(b'#' | b'[')) || matches!(after, Some(b':' | b']' | b'>'));
        let stretch = &text[stretch];
        match stretch.bytes().position(|byte| byte.is_ascii_alphabetic()).filter(|_| !is_spelt) {
            Some(at) => {
                self.text.push_str(&stretch[..at]);
                self.text.push(if stretch.as_bytes()[at].is_ascii_uppercase() { 'A' } else { 'a' });
                self.cuts.push((self.text.len(), stretch.len() - at - 1));
            }
            None => self.text.push_str(stretch),
        }
    }

    /// Adds the tokens of the piece that it outlines, which begins at `start`.
    fn add_tokens(&self, start: usize, found: &mut Vec<Token>) {
        let (mut cuts, mut shift) = (self.cuts.iter().peekable(), start);
        let mut place = |offset: usize| {
            while let Some((_, length)) = cuts.next_if(|(at, _)| *at <= offset) {
                shift += length;
            }
            offset + shift
        };
        let mut add = |tokens: &[Token]| {
            found.extend(tokens.iter().map(|t| Token { kind: t.kind, span: place(t.span.start)..place(t.span.end) }));
        };
        PARSED.with_borrow_mut(|parsed| {
            if let Some(known) = parsed.get(&self.text) {
                return add(known);
            }
            let tokens = tokens(&parse(&self.text, None));
            add(&tokens);
            if parsed.len() == MOST_KEPT {
                parsed.clear();
            }
            if self.text.len() <= LONGEST_KEPT {
                parsed.insert(self.text.clone(), tokens);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{parse, tokenize, tokens};

    const PIECES: &str = "\n¦\r¦\r\n¦ ¦ ¦\t¦\u{a0}¦.¦. ¦!¦?¦<¦[¦]¦#¦## ¦:¦: ¦>¦`¦```¦~~~¦|¦-¦- ¦--¦-->¦<!--¦medrule:¦//¦*¦**¦_¦\
        •¦1¦0¦12. ¦)¦,¦\"¦”¦é¦a¦d¦B¦user¦Doctor¦response¦answer¦final ¦Plan¦take it daily¦[patient]¦Answer: 1¦\u{feff}";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn gives_the_tokens_of_the_whole_text(
            pieces in prop::collection::vec(prop::sample::select(PIECES.split('¦').collect::<Vec<_>>()), 0..16),
        ) {
            let text = pieces.concat();
            prop_assert_eq!(tokenize(&text), tokens(&parse(&text, None)));
        }
    }
}
