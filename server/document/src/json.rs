//! Parses JSON and keeps the place of each string, which serde_json does not give.
//!
//! It also takes what common writers produce: Python's `NaN` and `Infinity`, and the comments and closing commas of
//! settings files.

mod extent;

pub use self::extent::{blank_length, value_length};
use crate::fields::Field;
use crate::limits::{MOST_DEPTH, MOST_VALUES};
use crate::record::Malformed;
use crate::value::{Quoting, Stored, Value, unescape};

pub fn parse(text: &str) -> Result<Value<'_>, Malformed> {
    let mut parser = Parser { text, at: 0, values: 0 };
    let value = parser.value(0)?;
    match parser.peek() {
        None => Ok(value),
        Some(_) => Err(parser.expected("the end of the record")),
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    values: usize,
}

impl<'a> Parser<'a> {
    fn peek(&mut self) -> Option<u8> {
        self.at += blank_length(&self.text.as_bytes()[self.at..]);
        self.text.as_bytes().get(self.at).copied()
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Malformed {
        let end = self.text.trim_end().len();
        let ended = if self.at >= end { ", but the record ends" } else { "" };
        Malformed::at(self.text, self.at.min(end), format!("invalid JSON: expected {what}{ended}"))
    }

    fn count_value(&mut self) -> Result<(), Malformed> {
        self.values += 1;
        if self.values > MOST_VALUES {
            let cause = format!("the record is over the limit of {MOST_VALUES} values; store each note as a line");
            return Err(Malformed::at(self.text, self.at, cause));
        }
        Ok(())
    }

    fn value(&mut self, depth: usize) -> Result<Value<'a>, Malformed> {
        match self.peek() {
            Some(b'[' | b'{') if depth == MOST_DEPTH => {
                Err(Malformed::at(self.text, self.at, format!("nested deeper than the limit of {MOST_DEPTH}")))
            }
            Some(b'"') => self.string().map(Value::Text),
            Some(b'[') => {
                let mut items = Vec::new();
                self.sequence(b']', |parser| {
                    // Token ids and embeddings hold no text, and would take many times their stored size.
                    let item = parser.value(depth + 1)?;
                    if !matches!(item, Value::Scalar(_)) {
                        items.push(item);
                        parser.count_value()?;
                    }
                    Ok(())
                })?;
                Ok(Value::List(items))
            }
            Some(b'{') => {
                let mut members = Vec::new();
                self.sequence(b'}', |parser| {
                    if parser.peek() != Some(b'"') {
                        return Err(parser.expected("a name in double quotes"));
                    }
                    let field = Field::new(parser.string()?.decoded());
                    if !parser.take(b':') {
                        return Err(parser.expected("`:`"));
                    }
                    members.push((field, parser.value(depth + 1)?));
                    parser.count_value()
                })?;
                Ok(Value::Object(members))
            }
            _ => {
                let rest = &self.text[self.at..];
                let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c));
                let word = &rest[..end.unwrap_or(rest.len())];
                if !matches!(word, "true" | "false" | "null") && word.parse::<f64>().is_err() {
                    let is_fence = rest.starts_with("```");
                    return Err(self.expected(if is_fence { "a value, not a Markdown fence" } else { "a value" }));
                }
                self.at += word.len();
                Ok(Value::Scalar(word))
            }
        }
    }

    fn sequence(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<(), Malformed>,
    ) -> Result<(), Malformed> {
        self.at += 1;
        while !self.take(close) {
            item(self)?;
            if !self.take(b',') && self.peek() != Some(close) {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
        }
        Ok(())
    }

    fn string(&mut self) -> Result<Stored<'a>, Malformed> {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        self.at = start;
        loop {
            self.at = memchr::memchr3(b'"', b'\\', b'\n', &bytes[self.at..]).map_or(bytes.len(), |at| self.at + at);
            match bytes.get(self.at) {
                Some(b'"') => break,
                Some(b'\\') => self.at += unescape(&self.text[self.at..]).ok_or_else(|| self.expected("an escape"))?.1,
                _ => return Err(self.expected("a closing quote")),
            }
        }
        self.at += 1;
        Ok(Stored { raw: &self.text[start..self.at - 1], start, quoting: Quoting::Json })
    }
}
