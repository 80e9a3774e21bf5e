//! Finds the headings in a unit: its label or title, a line of its own, or any known heading before a colon.

use std::ops::Range;

use medrule_kg::{Shape, Words};

use crate::lexicon::{HEADINGS, Section};
use crate::structure::Form;

#[derive(Clone, Debug)]
pub struct Heading {
    pub span: Range<usize>,
    /// Nothing for a heading that the table lacks.
    pub section: Option<Section>,
}

const LONGEST_BARE_HEADING: usize = 6;

pub fn find(text: &str, words: &Words, form: Form) -> Vec<Heading> {
    let count = words.list().len();
    let bare = form.whole_line && form.heading == 0 && (1..=LONGEST_BARE_HEADING).contains(&count);
    if form.heading == 0 && !bare && memchr::memchr(b':', text.as_bytes()).is_none() {
        return Vec::new();
    }
    let hits = HEADINGS.find(words);
    let mut headings = Vec::new();
    if form.heading > 0 {
        let inside = hits.iter().filter(|hit| words.span(&hit.words).end <= form.heading);
        // "Patient" and "stop" head a section only when they stand alone: not in "Patient takes:".
        let alone = |end: usize| words.list().get(end).is_none_or(|next| next.shape != Shape::Letters);
        let first = words.list().iter().take_while(|word| word.shape == Shape::Mark).count();
        let fitting = inside.filter(|hit| {
            !matches!(hit.value, Section::Patient | Section::Stopped)
                || hit.words.start == first && (alone(hit.words.end) || hit.words.len() > 1)
        });
        let best =
            fitting.max_by_key(|hit| (*hit.value == Section::Allergies, hit.words.len(), hit.value.lists_drugs()));
        headings.push(Heading { span: 0..form.heading, section: best.map(|hit| *hit.value) });
    }
    for hit in hits.iter().filter(|hit| words.span(&hit.words).start >= form.heading) {
        let numbered = words.list().get(hit.words.end).is_some_and(|next| next.shape == Shape::Number);
        let end = hit.words.end + usize::from(numbered && *hit.value == Section::Patient);
        if words.get(end) == ":" || bare && hit.words.start == 0 && end == count {
            headings.push(Heading { span: words.span(&(hit.words.start..end)), section: Some(*hit.value) });
        }
    }
    // A line of capitals on its own heads something, known or not.
    if headings.is_empty() && bare && !text.contains(|c: char| c.is_lowercase() || c.is_ascii_digit() || c == '.') {
        headings.push(Heading { span: 0..text.len(), section: None });
    }
    headings
}
