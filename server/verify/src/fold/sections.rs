//! Which patient and which section each unit belongs to.

use std::ops::Range;

use medrule_grammar::Kind;

use super::{Passage, notable};
use crate::lexicon::Section;
use crate::read::Heading;

/// Cuts the record where a heading names another patient than the last such heading did.
pub fn patients<'a>(text: &str, passages: &'a [Passage]) -> Vec<&'a [Passage]> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut current: Vec<(String, String)> = Vec::new();
    for (index, passage) in notable(passages) {
        let Some((field, value)) = patient_heading(text, passage) else { continue };
        match current.iter().find(|(known, _)| *known == field) {
            Some((_, known)) if known.contains(&value) && !value.ends_with(char::is_numeric) || *known == value => {
                continue;
            }
            Some(_) => {
                parts.push(&passages[start..index]);
                start = index;
                current.clear();
            }
            None => {}
        }
        current.push((field, value));
    }
    parts.push(&passages[start..]);
    parts
}

/// The field and value of "Patient: A. Example" or "Case 2". "Patient: feels well" is no such heading.
fn patient_heading(text: &str, passage: &Passage) -> Option<(String, String)> {
    let heading = passage.reading.headings.first().filter(|heading| heading.section == Some(Section::Patient))?;
    if !passage.unit.starts_line || passage.unit.in_item || heading.span.start > 0 {
        return None;
    }
    let written = text[passage.unit.span.clone()].trim_start_matches(['#', '*', '_', ' ']);
    let (field, value) = written.split_at(written.find(|c: char| c == ':' || c == '#' || c.is_ascii_digit())?);
    let value = value
        .trim_start_matches([':', '#', '*', ' '])
        .split([',', '(', ';', ':'])
        .next()?
        .trim_end_matches(['.', '*', ' ']);
    let names_someone = value.split(' ').count() <= 5
        && value.split(' ').all(|word| word.starts_with(|c: char| c.is_uppercase() || c.is_numeric()));
    let value_end = passage.unit.span.len() - written.len() + written.find(value)? + value.len();
    let names_drug = passage.reading.drugs.iter().any(|drug| drug.name.is_some() && drug.span.start < value_end);
    (names_someone && !names_drug).then(|| (field.trim().to_lowercase(), value.to_lowercase()))
}

#[derive(Clone, Debug, Default)]
pub struct Open {
    pub section: Section,
    pub heading: Range<usize>,
    /// The number of `#` in a Markdown title.
    depth: usize,
    /// Its text began on the heading's own line.
    inline: bool,
    has_text: bool,
}

#[derive(Default)]
pub struct Sections {
    pub open: Open,
    /// The section to return to at the end of the line.
    outer: Option<Open>,
    turn: usize,
}

impl Sections {
    /// Closes what the layout before this unit closes.
    pub fn enter(&mut self, passage: &Passage) {
        let unit = &passage.unit;
        if std::mem::replace(&mut self.turn, unit.turn) != unit.turn {
            (self.open, self.outer) = (Open::default(), None);
        }
        if unit.starts_line
            && let Some(outer) = self.outer.take()
        {
            self.open = outer;
        }
        let open = &self.open;
        let long = matches!(open.section, Section::History | Section::Course | Section::Procedure | Section::Plan);
        let line_ended = unit.starts_line && open.inline && !open.section.lists_medications();
        let paragraph_ended = unit.after_blank && open.has_text && open.depth == 0;
        if !long && !unit.in_item && (line_ended || paragraph_ended) {
            self.open = Open::default();
        }
    }

    pub fn head(&mut self, text: &str, passage: &Passage, heading: &Heading) {
        let (unit, span) = (&passage.unit, passage.place(&heading.span));
        let written = &text[span.clone()];
        let depth =
            if unit.form.kind == Kind::Title { written.bytes().take_while(|byte| *byte == b'#').count() } else { 0 };
        // Only a unit's first heading can be one that the table lacks.
        let holds_drug = || {
            passage.reading.drugs.iter().any(|drug| {
                drug.name.is_some() && drug.span.start < heading.span.end && drug.span.end > heading.span.start
            })
        };
        let section = match heading.section {
            Some(Section::Patient) => Section::Other,
            Some(section) => section,
            None => {
                let nested = if depth > 0 {
                    self.open.depth > 0 && depth > self.open.depth
                } else {
                    !self.open.has_text || self.open.depth > 0
                };
                let long = matches!(
                    self.open.section,
                    Section::History | Section::Course | Section::Procedure | Section::Plan
                ) && depth == 0;
                let groups_list =
                    self.open.section.lists_medications() && depth == 0 && written.contains(char::is_lowercase);
                if holds_drug() || nested || long || groups_list || unit.in_item {
                    return;
                }
                Section::Other
            }
        };
        if unit.in_item && unit.starts_line && self.outer.is_none() {
            self.outer = Some(self.open.clone());
        }
        let inline = text[span.end..unit.span.end].contains(char::is_alphanumeric);
        self.open = Open { section, heading: span, depth, inline, has_text: inline };
    }

    pub fn leave(&mut self, passage: &Passage) {
        self.open.has_text |= self.open.heading.start < passage.unit.span.start;
        if passage.reading.offers_options {
            self.open = Open { section: Section::Options, heading: passage.unit.span.clone(), ..Open::default() };
        }
    }
}
