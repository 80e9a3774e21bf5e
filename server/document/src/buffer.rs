//! Checks and fixes a file of records that is held in memory, such as an editor's open buffer.

use medrule_verify::{Analysis, Finding, Mention};

use crate::fixing::{Fixed, Safety, fix};
use crate::record::{Malformed, Record};
use crate::settings::Settings;
use crate::shape::Choice;
use crate::split::{Content, Piece, ReadError, Splitter};

/// A record with what the verifier made of it.
#[derive(Debug)]
pub struct CheckedRecord {
    /// It maps spans and edits of its own text to the stored text, and offsets back.
    pub record: Record,
    /// Its spans are in `record.text`.
    pub analysis: Analysis,
    /// Those that the settings show. Their spans and edits are in the stored text.
    pub findings: Vec<Finding>,
}

impl CheckedRecord {
    pub fn new(record: Record, settings: &Settings) -> Self {
        let analysis = record.verify(&settings.verifier());
        let shown = analysis.findings.iter().filter(|finding| settings.shows(finding));
        Self { findings: shown.map(|finding| record.stored_finding(finding)).collect(), analysis, record }
    }

    /// The mentions, with `span` and `because` in the stored text.
    pub fn mentions(&self) -> impl Iterator<Item = Mention> {
        self.analysis.mentions().cloned().map(|mut mention| {
            mention.span = self.record.stored(&mention.span);
            mention.because = mention.because.map(|cue| self.record.stored(&cue));
            mention
        })
    }
}

/// Every span here is a range of bytes in the text that was given.
#[derive(Debug, Default)]
pub struct Buffer {
    pub records: Vec<CheckedRecord>,
    pub malformed: Vec<Malformed>,
}

impl Buffer {
    /// Whether a file of this name and text is JSON, JSON Lines or a table, as against one plain text.
    pub fn holds_records(name: &str, text: &str) -> bool {
        open(name, text).is_ok_and(|splitter| !splitter.format.is_plain())
    }

    /// A plain text gives one record. JSON and tables are read as in a folder: only under names that are known.
    pub fn check(name: &str, text: &str, settings: &Settings) -> Self {
        let (records, malformed) = Self::read(name, text);
        Self { records: records.into_iter().map(|record| CheckedRecord::new(record, settings)).collect(), malformed }
    }

    /// The records without their findings, for a caller that keeps each analysis by its record's text.
    pub fn read(name: &str, text: &str) -> (Vec<Record>, Vec<Malformed>) {
        let (mut records, mut malformed) = (Vec::new(), Vec::<Malformed>::new());
        let read = pieces(name, text, |splitter, piece| {
            let stored = &text[piece.offset..][..piece.bytes.len()];
            let read = match piece.content {
                Content::Record(_) => splitter.format.records(stored),
                Content::Filler => return,
                Content::Fault(cause) => Err(Malformed::at(stored, 0, cause.to_owned())),
            };
            match read {
                Ok(mut found) => {
                    found.iter_mut().for_each(|record| record.shift(piece.offset));
                    records.append(&mut found);
                }
                Err(fault) if fault.refuses_file && malformed.iter().any(|earlier| earlier.refuses_file) => {}
                Err(fault) => {
                    malformed.push(Malformed {
                        span: fault.span.start + piece.offset..fault.span.end + piece.offset,
                        ..fault
                    });
                }
            }
        });
        malformed.extend(read.err().map(|error| Malformed {
            span: 0..0,
            cause: error.to_string(),
            refuses_file: true,
        }));
        (records, malformed)
    }

    /// The text with every fix of this safety made, and the findings that are left in it.
    pub fn fix_all(name: &str, text: &str, safety: Safety, settings: &Settings) -> Fixed {
        fix(text, safety, |text| Self::check(name, text, settings).findings().cloned().collect())
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.records.iter().flat_map(|checked| &checked.findings)
    }

    /// The record that holds a stored place, and that place in the record's own text.
    pub fn record_at(&self, offset: usize) -> Option<(&CheckedRecord, usize)> {
        self.records.iter().find_map(|checked| Some((checked, checked.record.offset_in_text(offset)?)))
    }
}

fn open<'a>(name: &str, text: &'a str) -> Result<Splitter<'a>, ReadError> {
    Splitter::open(name, text.as_bytes(), Choice { fields: Vec::new(), known_only: true })
}

fn pieces(name: &str, text: &str, mut each: impl FnMut(&Splitter, &Piece)) -> Result<(), ReadError> {
    let mut splitter = open(name, text)?;
    while !splitter.is_done() {
        splitter.batch()?.iter().for_each(|piece| each(&splitter, piece));
    }
    Ok(())
}
