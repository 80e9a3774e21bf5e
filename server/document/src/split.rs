//! Cuts a stream into pieces that can each be read alone. Every byte is in one piece, so a fix can write them all back.

use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::encoding::{DecodeError, Storage, Text, refuse_other_formats};
use crate::format::{Format, Layout};
use crate::limits::MOST_BYTES;
use crate::lines::Position;
use crate::shape::Choice;
use crate::{json, table};

/// How much is read at a time, and so how much work a thread is handed.
const BLOCK: usize = 64 << 10;
const GZIP: [u8; 2] = [0x1f, 0x8b];

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Decode(#[from] DecodeError),
    #[error("it is over the limit of {} MiB for one text; store each note as a line of a .jsonl file", MOST_BYTES >> 20)]
    LongText,
    #[error("the record at line {0} is over the limit of {most} MiB, so the rest was not read", most = MOST_BYTES >> 20)]
    LongRecord(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// The number counts from 1.
    Record(usize),
    /// Blank lines, a header, or what stands between the elements of an array.
    Filler,
    Fault(&'static str),
}

#[derive(Debug)]
pub struct Piece {
    pub content: Content,
    /// As stored, except that UTF-16 has become UTF-8.
    pub bytes: Vec<u8>,
    pub start: Position,
    pub(crate) offset: usize,
}

impl Piece {
    pub fn text(&self) -> Result<Text, DecodeError> {
        Text::unmarked(&self.bytes)
    }
}

type Source<'a> = Box<dyn Read + Send + 'a>;

pub struct Splitter<'a> {
    pub format: Format,
    pub storage: Storage,
    source: Source<'a>,
    buffer: Vec<u8>,
    taken: usize,
    at_end: bool,
    is_done: bool,
    position: Position,
    offset: usize,
    records: usize,
    rows: usize,
    in_array: bool,
    /// The rest of a line that was over the limit is passing.
    in_long_line: bool,
}

fn head_of(source: &mut Source) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(BLOCK);
    source.take(BLOCK as u64).read_to_end(&mut head)?;
    Ok(head)
}

impl<'a> Splitter<'a> {
    pub fn open(name: &str, source: impl Read + Send + 'a, choice: Choice) -> Result<Self, ReadError> {
        let mut source: Source = Box::new(source);
        let mut head = head_of(&mut source)?;
        // A terminal would wait for more if it were read again after its end.
        if head.len() < BLOCK {
            source = Box::new(io::empty());
        }
        let is_gzipped = head.starts_with(&GZIP);
        if is_gzipped {
            source = Box::new(Gzip(MultiGzDecoder::new(Cursor::new(head).chain(source))));
            head = head_of(&mut source)?;
        }
        refuse_other_formats(&head)?;
        let marked = Encoding::for_bom(&head);
        let offset = head.drain(..marked.map_or(0, |(_, length)| length)).len();
        if let Some((encoding, _)) = marked.filter(|(encoding, _)| *encoding != UTF_8) {
            let rest = Cursor::new(head).chain(source);
            source = Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_sniffing(false).build(rest));
            head = head_of(&mut source)?;
        }
        let format = Format::detect(name, &String::from_utf8_lossy(&head), choice);
        // A NUL further down spoils only its own record.
        if head.iter().take_while(|byte| **byte != b'\n').any(|byte| *byte == 0) {
            return Err(DecodeError::Binary.into());
        }
        Ok(Self {
            format,
            storage: Storage { is_gzipped, marked: marked.map(|(encoding, _)| encoding) },
            source,
            at_end: head.len() < BLOCK,
            buffer: head,
            taken: 0,
            is_done: false,
            position: Position { line: 1, column: 1 },
            offset,
            records: 0,
            rows: 0,
            in_array: false,
            in_long_line: false,
        })
    }

    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// The next pieces: about one block's worth, or one that is longer.
    pub fn batch(&mut self) -> Result<Vec<Piece>, ReadError> {
        let (mut pieces, mut size) = (Vec::new(), 0);
        while !self.is_done && size < 2 * BLOCK {
            let waiting = self.buffer.len() - self.taken;
            match self.cut() {
                Some((length, _)) if length > MOST_BYTES && !matches!(self.format.layout, Layout::JsonLines) => {
                    return Err(self.too_long());
                }
                Some((length, content)) => {
                    size += length;
                    pieces.push(self.take(length, content));
                    self.is_done = self.at_end && length == waiting && !self.in_array;
                }
                None if waiting > MOST_BYTES => return Err(self.too_long()),
                None if !pieces.is_empty() => break,
                None => self.fill(waiting)?,
            }
        }
        Ok(pieces)
    }

    fn too_long(&self) -> ReadError {
        if self.format.is_plain() { ReadError::LongText } else { ReadError::LongRecord(self.position.line) }
    }

    fn fill(&mut self, waiting: usize) -> io::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.taken));
        if waiting < BLOCK {
            // One read, so that the records of a slow pipe are checked as they come.
            self.buffer.resize(waiting + BLOCK, 0);
            let read = self.source.read(&mut self.buffer[waiting..])?;
            self.buffer.truncate(waiting + read);
            self.at_end = read == 0;
        } else {
            // A record is scanned anew after each read, so the reads double.
            let wanted = waiting.min(MOST_BYTES + 1 - waiting);
            self.at_end = (&mut self.source).take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
        }
        Ok(())
    }

    /// The length and content of the next piece, or nothing if more must be read to tell.
    fn cut(&mut self) -> Option<(usize, Content)> {
        let (rest, at_end) = (&self.buffer[self.taken..], self.at_end);
        let record = Content::Record(self.records + 1);
        match &self.format.layout {
            Layout::Plain => at_end.then_some((rest.len(), record)),
            Layout::JsonLines => {
                let line = line_length(rest, at_end);
                let length = line.or((rest.len() > MOST_BYTES || self.in_long_line).then_some(rest.len()));
                let length = length.filter(|length| *length > 0 || at_end)?;
                Some(match std::mem::replace(&mut self.in_long_line, line.is_none()) {
                    true => (length, Content::Filler),
                    false if length > MOST_BYTES => (length, Content::Fault("the record is over the limit of 32 MiB")),
                    false if json::blank_length(&rest[..length]) == length => (length, Content::Filler),
                    false => (length, record),
                })
            }
            Layout::Table(table) => {
                let length = table::row(rest, table.separator, at_end)?.length;
                let is_blank = |byte: &u8| b" \t\r\n\"\x1a".contains(byte) || *byte == table.separator;
                self.rows += 1;
                let is_filler = self.rows <= table.rows_to_skip || rest[..length].iter().all(is_blank);
                Some((length, if is_filler { Content::Filler } else { record }))
            }
            layout @ (Layout::JsonValues | Layout::JsonArray) => {
                let blank = json::blank_length(rest);
                match rest.get(blank) {
                    None if !at_end => None,
                    None if std::mem::take(&mut self.in_array) => Some((
                        blank,
                        Content::Fault("invalid JSON: the array is never closed, so the file may be cut short"),
                    )),
                    None => Some((blank, Content::Filler)),
                    Some(b'[') if !self.in_array && matches!(layout, Layout::JsonArray) => {
                        self.in_array = true;
                        Some((blank + 1, Content::Filler))
                    }
                    Some(mark @ (b',' | b']')) if self.in_array => {
                        self.in_array = *mark == b',';
                        Some((blank + 1, Content::Filler))
                    }
                    Some(_) if blank > 0 => Some((blank, Content::Filler)),
                    Some(_) => Some((value_length(rest, at_end)?, record)),
                }
            }
        }
    }

    fn take(&mut self, length: usize, content: Content) -> Piece {
        let bytes = self.buffer[self.taken..][..length].to_vec();
        let (start, offset) = (self.position, self.offset);
        if !self.format.is_plain() {
            self.position = start.after(&bytes);
        }
        self.records += usize::from(content != Content::Filler);
        self.taken += length;
        self.offset += length;
        Piece { content, bytes, start, offset }
    }
}

/// Says that an error is the archive's, which flate2's messages leave out.
struct Gzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|cause| io::Error::other(format!("the gzip data is damaged or cut short: {cause}")))
    }
}

fn line_length(bytes: &[u8], at_end: bool) -> Option<usize> {
    let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
    match &bytes[end..] {
        [] | [b'\r'] => at_end.then_some(bytes.len()),
        [b'\r', b'\n', ..] => Some(end + 2),
        _ => Some(end + 1),
    }
}

/// The length of the JSON value that `bytes` start with. A broken one ends where the next seems to begin.
pub fn value_length(bytes: &[u8], at_end: bool) -> Option<usize> {
    let (mut at, mut depth, mut previous) = (0, 0usize, 0);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => at = string_end(bytes, at + 1),
            b'/' => at += json::blank_length(&bytes[at..]).max(1) - 1,
            b'{' if depth == 1 && bytes[0] == b'{' && previous != b':' => return Some(at),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b',' | b']' | b'\n' if depth == 0 && at > 0 => return Some(at),
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if !byte.is_ascii_whitespace() && byte != b'/' {
            previous = byte;
        }
        at += 1;
    }
    at_end.then_some(bytes.len())
}

/// The place of the closing quote, or of the line's end if there is none.
fn string_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(next) = bytes.get(at..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest)) {
        if bytes[at + next] != b'\\' {
            return at + next;
        }
        at += next + 2;
    }
    bytes.len()
}
