//! Gives a command the records of every input, and accounts for all that could not be read.

use std::cell::OnceCell;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;

use anyhow::{Result, anyhow, bail};
use medrule_document::{CheckedRecord, Content, Lines, Piece, Position, Record};

use super::{Batch, Input, NO_FILE, Run, Source};
use crate::output::Origin;

/// A plain file, or one line, element or row of a file of records.
pub struct Passage<'a> {
    pub input: &'a Input,
    /// Its number in a file of records.
    pub number: Option<usize>,
    /// As stored.
    pub text: &'a str,
    is_utf8: bool,
    start: Position,
    lines: OnceCell<Lines<'a>>,
}

impl<'a> Passage<'a> {
    /// A record with no id of its own goes by its number.
    pub fn origin_of(&self, record: &Record) -> Origin<'_> {
        let record = record.id.clone().or(self.number.map(|number| format!("#{number}")));
        Origin { path: &self.input.name, record, is_utf8: self.is_utf8, text: self.text, lines: self.lines() }
    }

    fn lines(&self) -> &Lines<'a> {
        self.lines.get_or_init(|| Lines::starting_at(self.text, self.start))
    }
}

/// How much of the input was read.
#[derive(Default)]
pub struct Coverage {
    pub files: usize,
    pub files_of_records: usize,
    /// JSON and tables that nobody named, with no field that is known to hold text.
    pub passed_over: usize,
    pub without_text: usize,
    pub malformed: usize,
    /// Records that were read, but that the verifier did not take.
    pub refused: usize,
    pub is_partial: bool,
    pub first_errors: Vec<String>,
}

#[derive(Default)]
struct Reading<T> {
    result: T,
    with_text: usize,
    without_text: usize,
    malformed: usize,
    refused: usize,
    faults: Vec<String>,
    refusal: Option<anyhow::Error>,
}

impl<T> Reading<T> {
    fn read(
        &mut self,
        source: &Source,
        piece: &Piece,
        work: impl Fn(&Passage, CheckedRecord, &mut T) -> Result<()>,
    ) -> Result<()> {
        let (input, is_plain) = (source.input, source.format.is_plain());
        let mut fault = |count: &mut usize, at: Position, cause: &str| {
            *count += 1;
            self.faults.push(format!("{}:{}:{}: {cause}", input.name, at.line, at.column));
            Ok(())
        };
        let (number, text) = match piece.content {
            Content::Filler => return Ok(()),
            Content::Fault(cause) => return fault(&mut self.malformed, piece.start, &cause.to_string()),
            Content::Record(number) => match piece.text() {
                Ok(text) => ((!is_plain).then_some(number), text),
                Err(error) if is_plain => return Err(error.into()),
                Err(_) => {
                    return fault(&mut self.malformed, piece.start, "the record holds a NUL byte, so it is not text");
                }
            },
        };
        let (is_utf8, text) = (source.storage.holds_as_utf8(&text), text.content);
        let passage = Passage { input, number, text: &text, is_utf8, start: piece.start, lines: OnceCell::new() };
        let place = |offset| passage.lines().position(offset);
        let records = match source.format.records(&text) {
            Ok(records) => records,
            Err(refusal) if refusal.refuses_file => bail!(refusal.cause),
            Err(broken) => return fault(&mut self.malformed, place(broken.span.start), &broken.cause),
        };
        self.without_text += usize::from(records.is_empty());
        for record in records {
            match CheckedRecord::new(record, &input.settings) {
                Ok(checked) => {
                    self.with_text += 1;
                    work(&passage, checked, &mut self.result)?;
                }
                Err(refusal) => fault(&mut self.refused, place(refusal.span.start), &refusal.cause)?,
            }
        }
        Ok(())
    }
}

/// What is known so far of the file whose batches are arriving.
#[derive(Default)]
struct Open {
    with_text: usize,
    without_text: usize,
    has_failed: bool,
}

impl Run {
    /// `work` adds each checked record to its batch's result, and `sink` takes those in order. A closed pipe ends the run.
    pub fn passages<T: Default + Send>(
        &self,
        work: impl Fn(&Passage, CheckedRecord, &mut T) -> Result<()> + Sync,
        mut sink: impl FnMut(T) -> io::Result<()>,
    ) -> Result<Coverage> {
        let (mut coverage, mut open, mut written) = (Coverage::default(), Open::default(), Ok(()));
        self.batches(
            |Batch { source, pieces, is_last }| {
                let mut reading = Reading::default();
                for piece in &pieces {
                    if let Err(error) = reading.read(&source, piece, &work) {
                        reading.refusal = Some(error.context(source.input.name.clone()));
                    }
                }
                (reading, is_last.then_some(source))
            },
            |result| {
                let (reading, ended): (Reading<T>, _) = match result {
                    Ok(read) => read,
                    Err(error) => {
                        self.troubles.tell(&error);
                        coverage.files += usize::from(std::mem::take(&mut open).with_text > 0);
                        return ControlFlow::Continue(());
                    }
                };
                reading.faults.iter().for_each(|fault| self.troubles.tell_of_record(fault));
                reading.refusal.iter().for_each(|refusal| self.troubles.tell(refusal));
                coverage.malformed += reading.malformed;
                coverage.refused += reading.refused;
                open.with_text += reading.with_text;
                open.without_text += reading.without_text;
                open.has_failed |= reading.refusal.is_some() || !reading.faults.is_empty();
                if let Some(source) = ended {
                    self.close(&source, &std::mem::take(&mut open), &mut coverage);
                }
                written = sink(reading.result);
                if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        if written.as_ref().is_err_and(|error| error.kind() != ErrorKind::BrokenPipe) {
            written?;
        }
        coverage.first_errors = self.troubles.first.take();
        coverage.is_partial = !coverage.first_errors.is_empty();
        if coverage.passed_over == self.inputs.len() && !coverage.is_partial && !self.may_be_empty {
            bail!(NO_FILE);
        }
        Ok(coverage)
    }

    fn close(&self, source: &Source, open: &Open, coverage: &mut Coverage) {
        if open.with_text > 0 || open.without_text == 0 && !open.has_failed {
            coverage.files += 1;
            coverage.files_of_records += usize::from(!source.format.is_plain());
            coverage.without_text += open.without_text;
        } else if source.input.choice.known_only {
            coverage.passed_over += usize::from(!open.has_failed);
        } else if !open.has_failed {
            self.troubles.tell(&anyhow!("{}: {}", source.input.name, source.format.lacks_text()));
        }
    }
}
