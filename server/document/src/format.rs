//! The kinds of file that are read, and how each is recognized.

use crate::chat::is_message;
use crate::json;
use crate::limits::MOST_BYTES;
use crate::record::{Malformed, Record};
use crate::shape::{self, Choice, Refusal};
use crate::table::Table;

#[derive(Clone, Debug)]
pub(crate) enum Layout {
    Plain,
    JsonLines,
    /// JSON values, one after another.
    JsonValues,
    /// Each element is a record.
    JsonArray,
    Table(Table),
}

/// How the records of one file are read.
#[derive(Clone, Debug)]
pub struct Format {
    pub(crate) layout: Layout,
    choice: Choice,
}

impl Format {
    /// `head` is the start of the file. JSON is known by its content, whatever the name.
    pub(crate) fn detect(name: &str, head: &str, mut choice: Choice) -> Self {
        let name = name.to_ascii_lowercase();
        let extension = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.').map_or("", |(_, last)| last);
        let first_line = &head[..memchr::memchr2(b'\n', b'\r', head.as_bytes()).unwrap_or(head.len())];
        let layout = match extension {
            "jsonl" | "ndjson" => {
                choice.known_only = false;
                json_layout(head, true)
            }
            "json" => json_layout(head, false),
            _ if starts_as_json(head) => json_layout(head, true),
            "csv" | "tsv" | "tab" | "psv" => Layout::Table(Table::detect(head, &choice.fields)),
            _ if first_line.len() < 500 && Table::starts(first_line) => {
                Layout::Table(Table::detect(head, &choice.fields))
            }
            _ => Layout::Plain,
        };
        Self { layout, choice }
    }

    /// Whether the file is one text, as against a file of records.
    pub fn is_plain(&self) -> bool {
        matches!(self.layout, Layout::Plain)
    }

    /// Why a file in which no record had text was not checked.
    pub fn lacks_text(&self) -> String {
        let columns = match &self.layout {
            Layout::Table(table) => table.names().collect::<Vec<_>>().join(", "),
            _ => String::new(),
        };
        let columns = if columns.is_empty() { columns } else { format!(" (its columns: {columns})") };
        match self.choice.fields.as_slice() {
            [] => format!("no record has text to check{columns}; name the field or column with --field"),
            fields => format!("no record has text in {}{columns}", fields.join(" or ")),
        }
    }

    /// The records in the text of one piece of the file, with stored places counted from the piece's start.
    pub fn records(&self, text: &str) -> Result<Vec<Record>, Malformed> {
        let value = match &self.layout {
            Layout::Plain => return Ok(vec![Record::plain(text)]),
            Layout::Table(table) => table.parse(text)?,
            _ => json::parse(text)?,
        };
        let mut room = MOST_BYTES;
        shape::records(&value, &self.choice, &mut room).map_err(|refusal| Malformed {
            refuses_file: refusal == Refusal::Fhir,
            ..Malformed::at(text, 0, refusal.to_string())
        })
    }
}

fn starts_as_json(head: &str) -> bool {
    let mut marks = head.chars().filter(|c| !c.is_whitespace());
    matches!([marks.next(), marks.next(), marks.next()], [Some('{'), Some('"'), _] | [Some('['), Some('{'), Some('"')])
}

fn json_layout(head: &str, expects_lines: bool) -> Layout {
    let head = &head[json::blank_length(head.as_bytes())..];
    let mut lines = head.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let (first, second) = (lines.next().unwrap_or_default(), lines.next());
    let has_lines = second.is_some() && json::parse(first).is_ok();
    match head.strip_prefix('[') {
        _ if has_lines => Layout::JsonLines,
        Some(elements) => {
            let elements = &elements[json::blank_length(elements.as_bytes())..];
            let first = json::value_length(elements.as_bytes(), true).and_then(|length| elements.get(..length));
            let is_one_chat = first.is_some_and(|first| json::parse(first).is_ok_and(|first| is_message(&first)));
            if is_one_chat { Layout::JsonValues } else { Layout::JsonArray }
        }
        // A first line that is broken must not take the others with it.
        None if expects_lines
            && first.trim() != "{"
            && second.is_none_or(|line| !line.trim_start().starts_with('"')) =>
        {
            Layout::JsonLines
        }
        None => Layout::JsonValues,
    }
}
