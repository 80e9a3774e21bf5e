//! Checks and fixes a file that is held in memory, such as an editor's open buffer.

use std::collections::HashMap;

use medrule_verify::{Analysis, Finding, Mention};

use crate::checked::CheckedRecord;
use crate::encoding::DecodeError;
use crate::fixing::{Fixed, Safety, fix};
use crate::limits::MOST_OPEN_RECORDS;
use crate::record::{Malformed, Record};
use crate::settings::Settings;
use crate::shape::Choice;
use crate::split::{Content, ReadError, Splitter};

/// Every span here is a range of bytes in the text that was given.
#[derive(Debug, Default)]
pub struct Buffer {
    pub records: Vec<CheckedRecord>,
    pub malformed: Vec<Malformed>,
    is_plain: bool,
}

impl Buffer {
    /// A plain text gives one record. JSON and tables are read as in a folder: only under names that are known.
    pub fn check(name: &str, text: &str, settings: &Settings) -> Self {
        Self::default().recheck(name, text, settings, |text| settings.verifier_of_shown().verify(text))
    }

    /// Checks an edited text under the same settings. Only records that changed are verified anew, and a plain text
    /// goes to `verify_plain`, which may keep a cache of its own.
    pub(crate) fn recheck(
        self,
        name: &str,
        text: &str,
        settings: &Settings,
        verify_plain: impl FnOnce(&str) -> Analysis,
    ) -> Self {
        let splitter = match Splitter::open(name, text.as_bytes(), Choice { fields: Vec::new(), known_only: true }) {
            Ok(splitter) => Some(splitter).filter(|splitter| !splitter.format.is_plain()),
            // An editor has already taken it for text.
            Err(ReadError::Decode(DecodeError::Binary)) => None,
            Err(error) => return Self::refused(error.to_string()),
        };
        let mut buffer = Self { is_plain: splitter.is_none(), ..Self::default() };
        let Some(splitter) = splitter else {
            buffer.add(CheckedRecord::with(Record::plain(text), settings, |_| verify_plain(text)));
            return buffer;
        };
        let turns = |record: &Record| record.turns.iter().map(|turn| turn.start).collect::<Vec<_>>();
        let keyed = |CheckedRecord { record, analysis, .. }| ((turns(&record), record.text), analysis);
        let mut known: HashMap<_, _> = self.records.into_iter().map(keyed).collect();
        let records = match read(splitter, text) {
            Ok(records) => records,
            Err(error) => return Self::refused(error.to_string()),
        };
        let mut verify = |record: &Record| {
            known
                .remove(&(turns(record), record.text.clone()))
                .unwrap_or_else(|| record.verify(&settings.verifier_of_shown()))
        };
        for record in records {
            buffer.add(record.and_then(|record| CheckedRecord::with(record, settings, &mut verify)));
        }
        buffer
    }

    /// A file of which nothing was checked.
    pub(crate) fn refused(cause: String) -> Self {
        Self { malformed: vec![Malformed { span: 0..0, cause, refuses_file: true }], ..Self::default() }
    }

    fn add(&mut self, checked: Result<CheckedRecord, Malformed>) {
        match checked {
            Ok(checked) => self.records.push(checked),
            Err(fault) if fault.refuses_file && self.malformed.iter().any(|earlier| earlier.refuses_file) => {}
            Err(fault) => self.malformed.push(fault),
        }
    }

    /// The text with every fix of this safety made, and the findings that are left in it.
    pub fn fix_all(name: &str, text: &str, safety: Safety, settings: &Settings) -> Fixed {
        let check = |text: &str| Self::check(name, text, settings).records;
        fix(text, safety, |text| check(text).into_iter().flat_map(|checked| checked.findings).collect())
    }

    /// The analysis, if the file is one plain text.
    pub fn plain(&self) -> Option<&Analysis> {
        self.records.first().filter(|_| self.is_plain).map(|checked| &checked.analysis)
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.records.iter().flat_map(|checked| &checked.findings)
    }

    pub fn mentions(&self) -> impl Iterator<Item = Mention> {
        self.records.iter().flat_map(CheckedRecord::mentions)
    }

    /// The record that holds a stored place, and that place in the record's own text.
    pub fn record_at(&self, offset: usize) -> Option<(&CheckedRecord, usize)> {
        self.records.iter().find_map(|checked| Some((checked, checked.record.offset_in_text(offset)?)))
    }
}

fn read(mut splitter: Splitter, text: &str) -> Result<Vec<Result<Record, Malformed>>, ReadError> {
    let mut records = Vec::new();
    while !splitter.is_done() {
        for piece in splitter.batch()? {
            let (start, stored) = (piece.offset, &text[piece.offset..][..piece.bytes.len()]);
            let found = match piece.content {
                Content::Record(_) => splitter.format.records(stored),
                Content::Filler => continue,
                Content::Fault(fault) => Err(Malformed::at(stored, 0, fault.to_string())),
            };
            match found {
                Ok(found) => records.extend(found.into_iter().map(|record| Ok(record.shifted(start)))),
                Err(fault) => {
                    records.push(Err(Malformed { span: start + fault.span.start..start + fault.span.end, ..fault }));
                }
            }
            if records.len() > MOST_OPEN_RECORDS {
                return Err(ReadError::ManyRecords);
            }
        }
    }
    Ok(records)
}
