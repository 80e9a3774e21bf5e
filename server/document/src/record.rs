//! One note or conversation as the verifier reads it, with the way back to where each part is stored.

use std::ops::Range;

use medrule_verify::{Edit, Finding, Fix, Related, Speaker, apply};

use crate::value::{Quoting, Stored};

/// A record that could not be read, or that is over a limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub span: Range<usize>,
    pub cause: String,
    /// The whole file is refused, for this cause.
    pub refuses_file: bool,
}

impl Malformed {
    pub(crate) fn at(text: &str, offset: usize, cause: String) -> Self {
        let span = text.floor_char_boundary(offset)..text.ceil_char_boundary(offset + 1);
        Self { span, cause, refuses_file: false }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub id: Option<String>,
    /// With no escapes. A conversation is given as turns that start with `User:` and `Assistant:`.
    pub text: String,
    /// The turns of a conversation that was stored as such.
    pub turns: Vec<Turn>,
    segments: Vec<Segment>,
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub speaker: Speaker,
    /// In the record's text, after the label.
    pub start: usize,
    pub label: Range<usize>,
}

/// One stored string in the record's text.
#[derive(Clone, Debug)]
struct Segment {
    text: Range<usize>,
    /// Offsets in the text and as stored that are the same place: the start, and the end of each escape.
    marks: Vec<(usize, usize)>,
    quoting: Quoting,
    speaker: Speaker,
}

impl Segment {
    fn stored(&self, offset: usize) -> usize {
        let offset = offset.clamp(self.text.start, self.text.end);
        let (text, stored) = self.marks[self.marks.partition_point(|mark| mark.0 <= offset) - 1];
        stored + offset - text
    }

    fn stored_span(&self) -> Range<usize> {
        self.marks[0].1..self.stored(self.text.end)
    }
}

impl Record {
    pub(crate) fn plain(text: &str) -> Self {
        let mut record = Self::default();
        record.push(Stored { raw: text, start: 0, quoting: Quoting::Plain });
        record
    }

    /// Adds a string to the note, or to the turn that is open.
    pub(crate) fn push(&mut self, stored: Stored) {
        let start = self.text.len();
        let mut marks = vec![(start, stored.start)];
        stored.decode_into(&mut self.text, |text, stored| marks.push((text, stored)));
        let speaker = self.turns.last().map_or(Speaker::Author, |turn| turn.speaker);
        self.segments.push(Segment { text: start..self.text.len(), marks, quoting: stored.quoting, speaker });
    }

    pub(crate) fn new_paragraph(&mut self) {
        if !self.text.is_empty() {
            self.text.push_str("\n\n");
        }
    }

    pub(crate) fn open_turn(&mut self, speaker: Speaker) {
        self.new_paragraph();
        let start = self.text.len();
        self.text.push_str(if speaker == Speaker::Model { "Assistant: " } else { "User: " });
        self.turns.push(Turn { speaker, start: self.text.len(), label: start..self.text.len() });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    pub(crate) fn has_answer(&self) -> bool {
        self.segments.iter().any(|segment| segment.speaker == Speaker::Model)
    }

    /// Moves the stored places, for a record that was read out of a longer text.
    pub(crate) fn shifted(mut self, by: usize) -> Self {
        self.segments.iter_mut().flat_map(|segment| &mut segment.marks).for_each(|mark| mark.1 += by);
        self
    }

    /// Where a span of the record's text is stored.
    pub fn stored(&self, span: &Range<usize>) -> Range<usize> {
        let Some(first) = self.segment_at(span.start) else { return 0..0 };
        let start = first.stored(span.start);
        let last = self.segments.partition_point(|segment| segment.text.start < span.end).saturating_sub(1);
        // Turns need not be stored in the order in which they were spoken.
        start..self.segments[last].stored(span.end).max(first.stored(span.end))
    }

    /// The offset in the record's text of a stored place, if one of its strings holds that place.
    pub fn offset_in_text(&self, stored: usize) -> Option<usize> {
        let holds = |span: Range<usize>| span.start <= stored && stored <= span.end;
        let segment = self.segments.iter().find(|segment| holds(segment.stored_span()))?;
        let next = segment.marks.partition_point(|mark| mark.1 <= stored);
        let (text, start) = segment.marks[next - 1];
        // A place inside an escape is the place of its character.
        let most = segment.marks.get(next).map_or(segment.text.end, |mark| mark.0 - 1);
        Some(self.text.floor_char_boundary((text + stored - start).min(most)))
    }

    /// Edits of the record's text as edits of what is stored. Nothing if one would touch a user's turn or a label.
    fn stored_edits(&self, edits: &[Edit]) -> Option<Vec<Edit>> {
        let mut stored = Vec::new();
        let place = |edit: &Edit| self.segments.partition_point(|segment| segment.text.end < edit.span.end);
        for edits in edits.chunk_by(|a, b| place(a) == place(b)) {
            let segment = self.segments.get(place(&edits[0])).filter(|segment| segment.speaker != Speaker::User)?;
            if edits.iter().any(|edit| edit.span.start < segment.text.start) {
                return None;
            }
            let needs_quotes =
                |separator| edits.iter().any(|edit| edit.text.contains(['"', '\n', '\r', ',', separator]));
            match segment.quoting {
                Quoting::BareCell(separator) if needs_quotes(char::from(separator)) => {
                    let edited = apply(&self.text[..segment.text.end], edits);
                    let text = format!("\"{}\"", Quoting::QuotedCell.escape(&edited[segment.text.start..]));
                    stored.push(Edit { span: segment.stored_span(), text });
                }
                quoting => stored.extend(edits.iter().map(|edit| Edit {
                    span: segment.stored(edit.span.start)..segment.stored(edit.span.end),
                    text: quoting.escape(&edit.text),
                })),
            }
        }
        stored.sort_by_key(|edit| (edit.span.start, edit.span.end));
        Some(stored)
    }

    /// A finding in the record's text as one in what is stored, less the fixes that may not be made there.
    pub(crate) fn stored_finding(&self, finding: &Finding) -> Finding {
        let mut finding = finding.clone();
        finding.span = self.stored(&finding.span);
        finding.related.iter_mut().for_each(|Related { span, .. }| *span = self.stored(span));
        finding.fixes.retain_mut(|Fix { edits, .. }| self.stored_edits(edits).map(|stored| *edits = stored).is_some());
        finding
    }

    fn segment_at(&self, offset: usize) -> Option<&Segment> {
        self.segments.get(self.segments.partition_point(|segment| segment.text.end < offset)).or(self.segments.last())
    }
}
