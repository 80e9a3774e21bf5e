//! A JSON value or a table's row, with each string left where it is stored.

use std::fmt::Write;

use crate::fields::{Field, Meaning};

#[derive(Debug)]
pub enum Value<'a> {
    Text(Stored<'a>),
    /// A number, a truth value or null.
    Scalar(&'a str),
    List(Vec<Value<'a>>),
    Object(Vec<(Field, Value<'a>)>),
}

/// A string as it is stored, without the quotes around it.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    pub raw: &'a str,
    pub start: usize,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Plain,
    Json,
    QuotedCell,
    /// A cell with no quotes, in a table with this separator.
    BareCell(u8),
}

impl<'a> Value<'a> {
    pub fn members(&self) -> &[(Field, Self)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.members().iter().map(|(_, value)| value))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|(field, _)| field.key == key).map(|(_, value)| value)
    }

    pub fn all(&self, meaning: Meaning) -> impl Iterator<Item = &Self> {
        self.members().iter().filter(move |(field, _)| field.is(meaning)).map(|(_, value)| value)
    }

    /// The string, unless it is blank.
    pub fn text(&self) -> Option<Stored<'a>> {
        match self {
            Self::Text(stored) if !stored.raw.trim().is_empty() => Some(*stored),
            _ => None,
        }
    }

    /// Every string inside, in order.
    pub fn texts(&self) -> Vec<Stored<'a>> {
        self.text().into_iter().chain(self.children().flat_map(Self::texts)).collect()
    }
}

impl Stored<'_> {
    pub fn decoded(&self) -> String {
        let mut text = String::new();
        self.decode_into(&mut text, |_, _| {});
        text
    }

    /// Appends the string to `text`. After each escape, `mark` is given the length of `text` and the stored offset.
    pub fn decode_into(&self, text: &mut String, mut mark: impl FnMut(usize, usize)) {
        let opener = match self.quoting {
            Quoting::Json => '\\',
            Quoting::QuotedCell => '"',
            Quoting::Plain | Quoting::BareCell(_) => return text.push_str(self.raw),
        };
        let mut rest = self.raw;
        while let Some(at) = rest.find(opener) {
            text.push_str(&rest[..at]);
            let (c, length) = if opener == '"' { ('"', 2) } else { unescape(&rest[at..]).unwrap_or(('\\', 1)) };
            // The grammar takes no NUL.
            text.push(if c == '\0' { ' ' } else { c });
            rest = &rest[at + length..];
            mark(text.len(), self.start + self.raw.len() - rest.len());
        }
        text.push_str(rest);
    }
}

/// The character that the JSON escape at the start of `text` stands for, and the escape's length.
pub fn unescape(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u").filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let simple = match text.as_bytes().get(1)? {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        byte @ (b'"' | b'\\' | b'/') => char::from(*byte),
        // An answer cut off at its token limit can end in half a surrogate pair.
        _ => {
            let decoded = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?;
            return Some(decoded.map_or((char::REPLACEMENT_CHARACTER, 6), |c| (c, 6 * c.len_utf16())));
        }
    };
    Some((simple, 2))
}

impl Quoting {
    /// `text` as it must be stored inside such a string. JSON gets ASCII alone, which every encoding can hold.
    pub fn escape(self, text: &str) -> String {
        match self {
            Self::Plain | Self::BareCell(_) => text.to_owned(),
            Self::QuotedCell => text.replace('"', "\"\""),
            Self::Json => text.encode_utf16().fold(String::new(), |mut escaped, unit| {
                match u8::try_from(unit) {
                    Ok(b'\n') => escaped.push_str("\\n"),
                    Ok(b'\r') => escaped.push_str("\\r"),
                    Ok(byte @ (b'"' | b'\\')) => escaped.extend(['\\', char::from(byte)]),
                    Ok(byte @ b' '..=b'~') => escaped.push(char::from(byte)),
                    _ => _ = write!(escaped, "\\u{unit:04x}"),
                }
                escaped
            }),
        }
    }
}
