//! Turns the syntax tree into units: the stretches of text that are each read on their own.
//!
//! The grammar ends a sentence at every line break and at any full stop before a capital. Here the pieces that
//! belong together are joined again: a label and its text, an abbreviation, a wrapped line.

use std::ops::Range;

use medrule_grammar::{Kind, Token};
use medrule_kg::{Graph, Words};

use crate::lexicon::{Layout, has_layout};
use crate::speakers::{Conversation, Speaker};

/// A line this long that ends in mid-sentence was wrapped by an editor.
const WRAPPED_LINE: usize = 60;
/// Abbreviations that never end a sentence, even before a capital.
const INTRODUCERS: [&str; 2] = ["e.g.", "i.e."];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    pub kind: Kind,
    /// The length of the title or label that the unit starts with.
    pub heading: usize,
    pub whole_line: bool,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub span: Range<usize>,
    pub form: Form,
    pub starts_line: bool,
    pub after_blank: bool,
    pub in_item: bool,
    pub speaker: Speaker,
    pub turn: usize,
}

pub fn units(text: &str, tokens: &[Token], graph: &Graph) -> Vec<Unit> {
    let conversation = Conversation::of(text, tokens);
    let mut units: Vec<Unit> = Vec::with_capacity(tokens.len());
    let (mut speaker, mut turn) = (Speaker::Author, 0);
    let (mut previous_end, mut in_item, mut in_fence, mut in_code) = (0, false, false, false);
    let (mut starts_line, mut after_blank, mut joinable) = (true, false, false);
    for token in tokens {
        let breaks = line_breaks(&text[previous_end..token.span.start]);
        previous_end = token.span.end;
        starts_line |= breaks > 0;
        after_blank |= breaks > 1;
        in_item &= breaks == 0;
        let written = &text[token.span.clone()];
        let mut kind = token.kind;
        match kind {
            Kind::Fence => {
                in_fence = !in_fence;
                in_code = in_fence && has_layout(written.trim_matches(['`', '~', ' ']), Layout::Code);
                joinable = false;
                continue;
            }
            _ if in_code => continue,
            Kind::Marker => {
                (in_item, joinable) = (true, false);
                continue;
            }
            Kind::Speaker => match conversation.speaker(written) {
                Some(next) => {
                    (speaker, turn, joinable) = (next, turn + 1, false);
                    continue;
                }
                None => kind = Kind::Label,
            },
            _ => {}
        }
        match units.last_mut() {
            Some(last) if joinable && kind == Kind::Sentence && continues(text, last, token, breaks, graph) => {
                last.span.end = token.span.end;
            }
            _ => {
                let heading = if matches!(kind, Kind::Label | Kind::Title) { written.trim_end().len() } else { 0 };
                let span = token.span.start..token.span.start + written.trim_end().len();
                let form = Form { kind, heading, whole_line: false };
                units.push(Unit { span, form, starts_line, after_blank, in_item, speaker, turn });
            }
        }
        joinable = !matches!(kind, Kind::Directive | Kind::TableRow);
        (starts_line, after_blank) = (false, false);
    }
    for unit in &mut units {
        unit.span.end = unit.span.start + text[unit.span.clone()].trim_end().len();
        let rest = text[unit.span.end..].trim_start_matches([' ', '\t']);
        unit.form.whole_line = unit.starts_line && (rest.is_empty() || rest.starts_with(['\n', '\r']));
    }
    units
}

fn line_breaks(gap: &str) -> usize {
    let breaks = gap.bytes().filter(|byte| matches!(byte, b'\n' | b'\r')).count();
    if breaks < 2 { breaks } else { breaks - gap.as_bytes().windows(2).filter(|pair| pair == b"\r\n").count() }
}

fn continues(text: &str, unit: &Unit, next: &Token, breaks: usize, graph: &Graph) -> bool {
    let (before, after) = (text[unit.span.clone()].trim_end(), &text[next.span.clone()]);
    let body = before.trim_end_matches('.');
    let last_word = &body[body.trim_end_matches(char::is_alphanumeric).len()..];
    let ended = before.trim_end_matches([')', ']', '"', '\'', '*', '_', '”', ',']).ends_with(['.', '!', '?']);
    let small = after.starts_with(|c: char| c.is_lowercase());
    match breaks {
        0 if unit.form.kind == Kind::Answer => {
            unit.span.end == next.span.start && after.starts_with(char::is_alphanumeric)
        }
        0 if !ended => true,
        0 => {
            let dotted = last_word.len() == 1 && last_word.starts_with(char::is_alphabetic);
            let glued = unit.span.end == next.span.start && after.chars().nth(1).is_none_or(|c| c == '.');
            let initial = dotted && before.len() <= unit.form.heading + 3;
            let abbreviated =
                || before.ends_with('.') && has_layout(last_word, Layout::Abbreviation) && before.len() > 3;
            let carries_on = small || after.starts_with(|c: char| c.is_ascii_digit() || c == '(');
            let introduces = || INTRODUCERS.iter().any(|dotted| before.ends_with(dotted));
            (dotted && (introduces() || glued || carries_on || before.ends_with(',')))
                || initial
                || (carries_on || last_word.len() == 2 && !last_word.eq_ignore_ascii_case("no")) && abbreviated()
        }
        1 if !ended && !before.ends_with(':') && unit.form.kind != Kind::Title && unit.form.kind != Kind::Answer => {
            let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
            let dangling = before.ends_with(',') || (!line.contains(':') && has_layout(last_word, Layout::Connective));
            !after.starts_with('-') && (dangling || small && (line.len() >= WRAPPED_LINE || before.ends_with('-')))
                || name_is_wrapped(line, after, graph)
        }
        _ => false,
    }
}

fn name_is_wrapped(line: &str, next: &str, graph: &Graph) -> bool {
    if next.starts_with('-') {
        return false;
    }
    let tail = line.rmatch_indices(' ').nth(2).map_or(line, |(at, _)| &line[at..]);
    let head = next.match_indices(' ').nth(1).map_or(next, |(at, _)| &next[..at]);
    // "losartan" above "potassium 20 mEq" is two entries of a list, though the words also make a salt's name.
    if graph.lookup(head.split(' ').next().unwrap_or_default()).is_some() {
        return false;
    }
    let words = Words::new(&format!("{tail} {head}"));
    graph
        .find_names(&words)
        .iter()
        .map(|hit| words.span(&hit.words))
        .any(|name| name.start < tail.len() && name.end > tail.len())
}
