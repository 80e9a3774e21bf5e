//! Writes to standard output and standard error. No control character of a user's text gets through here.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::io::{self, ErrorKind, IsTerminal, Read, Write};

use medrule_document::{Text, is_unprintable, plain, plain_lines};

/// Writes the control characters that are left as JSON escapes, which keeps the meaning of JSON.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| is_unprintable(c) && !matches!(c, '\n' | '\t');
    if !text.contains(is_control) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        _ = if is_control(c) { write!(escaped, "\\u{:04x}", u32::from(c)) } else { escaped.write_char(c) };
    }
    escaped.into()
}

pub fn print(text: String) -> io::Result<()> {
    print_bytes(escape_controls(&text).as_bytes())
}

pub fn print_diff(path: &str, old: &str, new: &str) -> io::Result<()> {
    let path = plain(path);
    let diff = similar::TextDiff::from_lines(old, new).unified_diff().header(&path, &path).to_string();
    print_bytes(plain_lines(&diff).as_bytes())
}

fn print_bytes(bytes: &[u8]) -> io::Result<()> {
    unless_closed(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
}

/// A file's bytes, exactly, unless they would go to a terminal.
pub fn print_file(mut file: impl Read) -> anyhow::Result<()> {
    if io::stdout().is_terminal() {
        return Ok(print_bytes(plain_lines(&Text::read(file)?.content).as_bytes())?);
    }
    Ok(unless_closed(io::copy(&mut file, &mut io::stdout()).and_then(|_| io::stdout().flush()))?)
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// If standard error cannot be written either, the exit status is all that is left to say it with.
pub fn complain(error: impl Display) {
    let lines: Vec<_> = error.to_string().lines().map(plain).collect();
    _ = io::stderr().write_all(format!("error: {}\n", lines.join("\n")).as_bytes());
}
