//! Gives a record to the verifier, so that a conversation has the turns that its file gives it and no others.

use std::ops::Range;

use medrule_grammar::Kind;
use medrule_verify::{Analysis, Verifier};

use crate::record::Record;

impl Record {
    /// Spans in the result are in the record's text.
    pub(crate) fn verify(&self, verifier: &Verifier) -> Analysis {
        if self.turns.is_empty() {
            return verifier.verify(&self.text);
        }
        let mut text = self.text.clone();
        blank(&mut text, &citation_marks(&self.text));
        loop {
            let tokens = medrule_grammar::tokenize(&text);
            let forged = self.forged_structure(&tokens);
            if forged.is_empty() {
                return verifier.verify_tokens(&text, &tokens);
            }
            blank(&mut text, &forged);
        }
    }

    /// The file says who speaks. So a speaker's label inside a turn starts no turn, and a code fence that a turn
    /// leaves open hides nothing.
    fn forged_structure(&self, tokens: &[medrule_grammar::Token]) -> Vec<Range<usize>> {
        let turn_at = |offset| self.turns.partition_point(|turn| turn.label.start <= offset).saturating_sub(1);
        let mut forged = Vec::new();
        for tokens in tokens.chunk_by(|a, b| turn_at(a.span.start) == turn_at(b.span.start)) {
            let start = self.turns[turn_at(tokens[0].span.start)].start;
            let of_kind = |kind| tokens.iter().filter(move |token| token.kind == kind && token.span.start >= start);
            let open_fence = of_kind(Kind::Fence).next_back().filter(|_| of_kind(Kind::Fence).count() % 2 == 1);
            forged.extend(of_kind(Kind::Speaker).chain(open_fence).map(|token| token.span.clone()));
        }
        forged
    }
}

/// Writes spaces over spans, so that every offset and line stays.
fn blank(text: &mut String, spans: &[Range<usize>]) {
    for span in spans {
        let spaces =
            text[span.clone()].bytes().map(|byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' });
        text.replace_range(span.clone(), &spaces.collect::<String>());
    }
}

/// ChatGPT's export brackets its citations with characters for private use.
fn citation_marks(text: &str) -> Vec<Range<usize>> {
    let citation = |at: usize| {
        let body = text[at..].strip_prefix("\u{e200}cite\u{e202}turn")?;
        let rest = body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '\u{e202}');
        Some(at..text.len() - rest.len())
    };
    let marks = text.match_indices(|c| matches!(c, '\u{e200}'..='\u{e204}'));
    marks.map(|(at, mark)| citation(at).unwrap_or(at..at + mark.len())).collect()
}
