//! Tokens without a tree.
//!
//! Parsing takes over 200 instructions a character, and most characters lie inside a sentence, where they decide
//! nothing. So each piece of the text is cut down to an outline, `Take it daily. ` to `X. `. Few outlines differ, and
//! the parser sees each one once. A test holds the result equal to that of parsing the whole text.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Kind, Token, parse};

const MOST_KEPT: usize = 1 << 14;
const LONGEST_KEPT: usize = 160;
/// The longest words before a colon that `grammar.js` spells out, with their emphasis.
const LONGEST_KEYWORD: usize = "patient_guest**".len();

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
        return parse(text);
    }
    let (mut found, mut outline) = (Vec::new(), Outline::default());
    let (mut start, mut until) = (0, Until::FullStop);
    while start < text.len() {
        let (before, end) = (found.len(), outline.draw(text, start, until));
        let last = outline.add_tokens(start, &mut found);
        // A title, a table row and the like run on past a full stop.
        let runs_on = last.is_some_and(|last| last.span.end == outline.text.len() && last.kind != Kind::Marker);
        if runs_on && until == Until::FullStop && outline.text.ends_with(' ') {
            found.truncate(before);
            until = Until::LineEnd;
        } else {
            (start, until) = (end, Until::FullStop);
        }
    }
    found
}

/// Turns the tokens of `old` into those of `new`. No token crosses a line's end, so only the changed lines are read.
pub fn retokenize(tokens: &mut Vec<Token>, old: &str, new: &str) {
    if tokens.is_empty() || old.as_bytes().contains(&0) || new.as_bytes().contains(&0) {
        *tokens = tokenize(new);
        return;
    }
    let lines = |text| str::split_inclusive(text, '\n');
    let same_length = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let start = lines(old).zip(lines(new)).take_while(|(a, _)| a.ends_with('\n')).map_while(same_length).sum();
    let kept: usize = lines(&old[start..]).rev().zip(lines(&new[start..]).rev()).map_while(same_length).sum();
    let [first, last] = [start, old.len() - kept].map(|at| tokens.partition_point(|token| token.span.start < at));
    for Token { span, .. } in &mut tokens[last..] {
        *span = span.start + new.len() - old.len()..span.end + new.len() - old.len();
    }
    let placed = |token: Token| Token { span: start + token.span.start..start + token.span.end, ..token };
    tokens.splice(first..last, tokenize(&new[start..new.len() - kept]).into_iter().map(placed));
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    /// Or else the end of the line. The outline ends in a space, which shows whether the last token ends there.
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
            let end = start + plain_length(&bytes[start..]);
            let ends_word = until == Until::FullStop && bytes[start..end].last().is_some_and(u8::is_ascii_alphabetic);
            self.add_stretch(text, start..end);
            let (length, closer, is_last) = match bytes[end..] {
                [] => (0, "", true),
                [b'\r', b'\n', ..] => (2, "\r\n", true),
                [b'.', b' ', ..] if until == Until::FullStop => (2, ". ", true),
                // Exports drop line breaks, or put commas for them.
                [b'.', b'A'..=b'Z', ..] if ends_word => (1, ". ", true),
                [b'.', b',', next, ..] if ends_word && next != b',' => (2, "., ", true),
                [byte, ..] => (1, &text[end..=end], matches!(byte, b'\r' | b'\n')),
            };
            start = end + length;
            self.text.push_str(closer);
            if is_last {
                return start;
            }
        }
    }

    /// Whatever token holds the first letter of a stretch with nothing structural in it runs on to the stretch's end.
    fn add_stretch(&mut self, text: &str, stretch: Range<usize>) {
        let (before, after) = (text.as_bytes()[..stretch.start].last(), text.as_bytes().get(stretch.end));
        // A speaker or a comment's close is told by its very words.
        let is_spelt = matches!(before, Some(b'#' | b'[')) || matches!(after, Some(b']' | b'>'));
        let stretch = &text[stretch];
        let first = stretch.bytes().position(|byte| byte.is_ascii_alphabetic()).filter(|_| !is_spelt);
        let Some((lead, rest)) = first.map(|at| stretch.split_at(at)) else { return self.text.push_str(stretch) };
        self.text.push_str(lead);
        let start = self.text.len();
        self.text.push(if rest.as_bytes()[0].is_ascii_uppercase() { 'X' } else { 'x' });
        if after == Some(&b':') && rest.len() <= LONGEST_KEYWORD {
            self.text.replace_range(start.., rest);
        } else if after == Some(&b':') {
            // A label is told by the count of its words.
            let mut in_word = true;
            let starts_run = |c: &char| !(std::mem::replace(&mut in_word, c.is_ascii_alphabetic()) && in_word);
            self.text.extend(rest.chars().filter(starts_run).map(|c| if c.is_ascii_alphabetic() { 'x' } else { c }));
        }
        self.cuts.push((self.text.len(), rest.len() - (self.text.len() - start)));
    }

    /// Adds the tokens of the piece that it outlines, which begins at `start`. Gives the outline's own last token.
    fn add_tokens(&self, start: usize, found: &mut Vec<Token>) -> Option<Token> {
        let (mut cuts, mut shift) = (self.cuts.iter().peekable(), start);
        let mut place = |offset: usize| {
            while let Some((_, length)) = cuts.next_if(|(at, _)| *at <= offset) {
                shift += length;
            }
            offset + shift
        };
        let mut add = |tokens: &[Token]| {
            found.extend(tokens.iter().map(|t| Token { kind: t.kind, span: place(t.span.start)..place(t.span.end) }));
            tokens.last().cloned()
        };
        PARSED.with_borrow_mut(|parsed| {
            if let Some(known) = parsed.get(&self.text) {
                return add(known);
            }
            let tokens = parse(&self.text);
            let last = add(&tokens);
            if parsed.len() == MOST_KEPT {
                parsed.clear();
            }
            if self.text.len() <= LONGEST_KEPT {
                parsed.insert(self.text.clone(), tokens);
            }
            last
        })
    }
}

/// The bytes before the first structural one.
fn plain_length(bytes: &[u8]) -> usize {
    let is_structural = |byte: &u8| IS_STRUCTURAL[usize::from(*byte)];
    let is_plain = |eight: &&[u8; 8]| !eight.iter().fold(false, |any, byte| any | is_structural(byte));
    let skipped = bytes.as_chunks().0.iter().take_while(is_plain).count() * 8;
    skipped + bytes[skipped..].iter().take_while(|byte| !is_structural(byte)).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{parse, retokenize, tokenize};

    const PIECES: &str = "\n¦\r¦\r\n¦ ¦ ¦\t¦\u{a0}¦.¦. ¦!¦?¦<¦[¦]¦#¦## ¦:¦: ¦>¦`¦```¦~~~¦|¦-¦- ¦--¦-->¦<!--¦medrule:¦//¦*¦**¦_¦\
        •¦1¦0¦12. ¦)¦,¦\"¦”¦é¦a¦d¦B¦user¦Doctor¦response¦answer¦final ¦Plan¦take it daily¦.,¦patient_guest¦Vasoconstriction¦a b-c d/e f g h¦[patient]¦Answer: 1¦\u{feff}";

    fn text(most_pieces: usize) -> impl Strategy<Value = String> {
        let piece = prop::sample::select(PIECES.split('¦').collect::<Vec<_>>());
        prop::collection::vec(piece, 0..most_pieces).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 50_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn gives_the_tokens_of_the_whole_text(text in text(16)) {
            prop_assert_eq!(tokenize(&text), parse(&text));
        }

        #[test]
        fn follows_an_edit(lines in prop::array::uniform4(text(4)), removed in text(3), typed in text(3)) {
            let [a, b, c, d] = lines;
            let [old, new] = [removed, typed].map(|middle| format!("{a}\n{b}{middle}{c}\n{d}"));
            let mut tokens = tokenize(&old);
            retokenize(&mut tokens, &old, &new);
            prop_assert_eq!(tokens, parse(&new));
        }
    }
}
