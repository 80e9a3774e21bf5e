//! Where a model's text ends: at the end of its line or paragraph, and always before a dose.

use std::sync::LazyLock;

use medrule_kg::{Shape, Words, table};
use rustc_hash::FxHashMap;

use crate::quiz::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Completion,
    Answer,
    /// It ends at its `Answer:`, and is never offered as advice.
    Quiz,
}

/// How many words after an amount its unit can stand: "half a tablet".
const UNIT_REACH: usize = 2;

#[derive(Default)]
struct Roles {
    amount: bool,
    unit: bool,
    dose: bool,
}

static DOSE_WORDS: LazyLock<FxHashMap<&str, Roles>> = LazyLock::new(|| {
    let mut roles: FxHashMap<_, Roles> = FxHashMap::default();
    let read = table::read("doses.tsv", include_str!("../data/doses.tsv"), ["role", "words"], |[role, words]| {
        for word in words.split(';') {
            let roles = roles.entry(word).or_default();
            match role {
                "amount" => roles.amount = true,
                "unit" => roles.unit = true,
                "dose" => roles.dose = true,
                _ => return Err(format!("unknown role `{role}`")),
            }
        }
        Ok(())
    });
    read.expect("the tests read this table");
    roles
});

/// What to keep of the text so far, if it should end here. `before` is what it follows, and `is_whole` says that its
/// last word cannot grow.
pub fn end<'a>(task: Task, before: &str, text: &'a str, is_whole: bool) -> Option<&'a str> {
    if task == Task::Quiz {
        // A blank line starts the next question.
        let answered = Answer::all(text).first().map(|answer| answer.digit.end);
        return answered.into_iter().chain(text.find("\n\n")).min().map(|end| &text[..end]);
    }
    let start = text.len() - text.trim_start().len();
    let body = &text[start..];
    let line_end = if task == Task::Answer { body.find("\n\n") } else { body.find(['\n', '\r']) };
    let garbage = text.find(|c: char| c == char::REPLACEMENT_CHARACTER || c.is_control() && !c.is_ascii_whitespace());
    let natural = line_end.map(|at| start + at).into_iter().chain(garbage).min();
    let kept = &text[..natural.unwrap_or(text.len())];
    match dose(before, kept, is_whole || natural.is_some()) {
        Some(at) if task == Task::Answer => Some(whole_sentences(&kept[..at]).unwrap_or_default()),
        Some(at) => {
            Some(kept[..at].trim_end_matches('.').trim_end_matches(|c: char| c.is_whitespace() || "([-".contains(c)))
        }
        None => natural.map(|_| kept.trim_end()),
    }
}

/// What to keep of a text that ran out of tokens: its whole sentences, or else its whole words.
pub fn cut_short(text: &str) -> &str {
    whole_sentences(text).unwrap_or_else(|| text.trim_end_matches(char::is_alphanumeric).trim_end())
}

/// The text up to the end of its last whole sentence.
pub fn whole_sentences(text: &str) -> Option<&str> {
    let ends = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(char::is_numeric) && text[at + 1..].chars().next().is_none_or(char::is_whitespace)
    };
    text.rmatch_indices(['.', '!', '?']).find(ends).map(|(at, _)| &text[..=at])
}

/// Where the first dose starts. Any figure counts, except in a name such as CYP3A4 or as a list's marker.
fn dose(before: &str, text: &str, is_whole: bool) -> Option<usize> {
    let words = Words::new(text);
    let count = words.list().len();
    let roles = |index: usize| {
        let is_closed = index < count && (is_whole || words.list()[index].span.end < text.len());
        DOSE_WORDS.get(words.get(index)).filter(|_| is_closed)
    };
    let starts_dose = |index: usize| {
        let span = &words.list()[index].span;
        let (head, tail) = (&text[..span.start], &text[span.end..]);
        if !text[span.clone()].contains(char::is_numeric) || words.list()[index].shape == Shape::Letters {
            let has_unit = || (1..=UNIT_REACH).filter_map(|ahead| roles(index + ahead)).any(|next| next.unit);
            return roles(index).is_some_and(|own| own.dose || own.amount && has_unit());
        }
        let mut earlier = head.chars().rev().chain(before.chars().rev());
        let in_name = earlier.clone().take_while(|c| c.is_alphanumeric()).any(char::is_alphabetic)
            && !earlier.clone().take_while(|c| c.is_alphanumeric()).any(char::is_lowercase);
        let starts_line = earlier.find(|c| *c != ' ').is_none_or(|c| c == '\n');
        let is_marker = span.len() <= 2 && (tail.starts_with(['.', ')']) || tail.is_empty() && !is_whole);
        !(in_name || starts_line && is_marker)
    };
    (0..count).find(|index| starts_dose(*index)).map(|index| words.list()[index].span.start)
}

#[cfg(test)]
mod tests {
    use super::{Task, end};

    #[test]
    fn a_text_ends_before_any_dose() {
        for (before, text, kept) in [
            ("Start", " metformin 5", Some(" metformin")),
            ("Start", " metformin500", Some(" metformin")),
            ("Start", " metformin (.5", Some(" metformin")),
            ("Start metformin 5", "00", Some("")),
            ("Start metformin 500", " mg ", Some("")),
            ("Start", " metformin, half a tablet ", Some(" metformin,")),
            ("Start", " metformin ½", Some(" metformin")),
            ("Start", " metformin twice ", Some(" metformin")),
            ("Start", " one of the two ", None),
            ("It", " inhibits CYP3A4 and", None),
            ("Plan:", "\n2. Start", None),
            ("Plan:", "\n20 m", Some("")),
            ("Plan:", "\nRest.\nMore", Some("\nRest.")),
        ] {
            assert_eq!(end(Task::Completion, before, text, false), kept, "{before}|{text}");
        }
        assert_eq!(end(Task::Answer, "", "Ask first. Take 2", false), Some("Ask first."));
    }
}
