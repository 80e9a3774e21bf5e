//! A record with what the verifier made of it. The command line and the server both check through here.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use medrule_verify::{Analysis, Finding, Mention};

use crate::limits::{MOST_MARKS, MOST_TEXT};
use crate::record::{Malformed, Record};
use crate::settings::Settings;
use crate::split::ReadError;

#[derive(Debug)]
pub struct CheckedRecord {
    /// It maps spans of its own text to the stored text, and offsets back.
    pub record: Record,
    /// Its spans are in `record.text`.
    pub analysis: Analysis,
    /// Those that the settings show. Their spans and edits are in the stored text.
    pub findings: Vec<Finding>,
}

impl CheckedRecord {
    pub fn new(record: Record, settings: &Settings) -> Result<Self, Malformed> {
        Self::with(record, settings, |record| record.verify(&settings.verifier_of_shown()))
    }

    /// A panic in `verify` costs this record, which is then named as not checked.
    pub(crate) fn with(
        record: Record,
        settings: &Settings,
        verify: impl FnOnce(&Record) -> Analysis,
    ) -> Result<Self, Malformed> {
        let refuse =
            |span: &Range<usize>, cause: String| Malformed { span: record.stored(span), cause, refuses_file: false };
        let start = 0..record.text.ceil_char_boundary(1);
        if record.text.len() > MOST_TEXT {
            return Err(refuse(&start, ReadError::LongText.to_string()));
        }
        if has_too_many_marks(&record.text) {
            return Err(refuse(&start, format!("the text is over the limit of {MOST_MARKS} lines and marks")));
        }
        let analysis = catch_unwind(AssertUnwindSafe(|| verify(&record)))
            .map_err(|_| refuse(&start, "medrule failed on this text, which is a bug in medrule".to_owned()))?;
        if let Some(refusal) = &analysis.refusal {
            return Err(refuse(&refusal.span, refusal.to_string()));
        }
        let shown = analysis.findings.iter().filter(|finding| settings.shows(finding));
        Ok(Self { findings: shown.map(|finding| record.stored_finding(finding)).collect(), analysis, record })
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

fn has_too_many_marks(text: &str) -> bool {
    // The bytes that continue a character are not counted.
    let is_mark = |byte: &u8| !matches!(byte, b' ' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | 0x80..=0xbf);
    text.len() > MOST_MARKS && text.bytes().filter(is_mark).count() > MOST_MARKS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_on_which_the_verifier_panics_is_not_clean() {
        let checked = CheckedRecord::with(Record::plain("A note."), &Settings::default(), |_| panic!("on purpose"));
        assert!(checked.unwrap_err().cause.contains("a bug"));
    }
}
