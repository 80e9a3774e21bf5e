//! Decodes a file, and encodes edited text the same way.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::limits::MOST_BYTES;
use crate::split::ReadError;

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("it is binary, not text (UTF-16 needs a byte order mark)")]
    Binary,
    #[error("it is a {0} file; save it as plain text")]
    NotPlain(&'static str),
    #[error("it starts as {0} but is not valid {0}")]
    Malformed(&'static str),
    #[error("the fix holds a character that {0} cannot store")]
    Unencodable(&'static str),
}

/// Formats that may hold no NUL, but whose words are hidden or cut up.
const SIGNATURES: [(&[u8], &str); 4] =
    [(b"%PDF-", "PDF"), (b"{\\rtf", "Rich Text"), (b"PK\x03\x04", "Word, Excel or zip"), (b"PAR1\x15", "Parquet")];

pub(crate) fn refuse_other_formats(head: &[u8]) -> Result<(), DecodeError> {
    let found = SIGNATURES.iter().find(|(signature, _)| head.starts_with(signature));
    found.map_or(Ok(()), |(_, format)| Err(DecodeError::NotPlain(format)))
}

/// encoding_rs follows the web's standard, which has no UTF-16 encoder.
pub(crate) fn utf16(text: &str, encoding: &Encoding) -> Vec<u8> {
    text.encode_utf16().flat_map(if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes }).collect()
}

#[derive(Debug)]
pub struct Text {
    pub content: String,
    pub(crate) encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
}

impl Text {
    /// Reads a whole file, unless it is over the limit.
    pub fn read(source: impl Read) -> Result<Self, ReadError> {
        let mut bytes = Vec::new();
        if source.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)? > MOST_BYTES {
            return Err(ReadError::LongFile);
        }
        Ok(Self::decode(&bytes)?)
    }

    /// A byte order mark decides. Without one it is UTF-8 if it can be, and otherwise Windows-1252.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        refuse_other_formats(bytes)?;
        Encoding::for_bom(bytes)
            .map_or_else(|| Self::unmarked(bytes), |(encoding, marked)| Self::new(bytes, encoding, marked))
    }

    pub(crate) fn unmarked(bytes: &[u8]) -> Result<Self, DecodeError> {
        Self::new(bytes, if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }, 0)
    }

    fn new(bytes: &[u8], encoding: &'static Encoding, marked: usize) -> Result<Self, DecodeError> {
        let content = encoding.decode_without_bom_handling_and_without_replacement(&bytes[marked..]);
        let content = content.ok_or(DecodeError::Malformed(encoding.name()))?.into_owned();
        if content.contains('\0') {
            return Err(DecodeError::Binary);
        }
        Ok(Self { content, encoding, byte_order_mark: bytes[..marked].to_vec() })
    }

    /// `content` in this text's encoding.
    pub fn encode(&self, content: &str) -> Result<Vec<u8>, DecodeError> {
        let mut bytes = self.byte_order_mark.clone();
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            bytes.extend(utf16(content, self.encoding));
        } else {
            let (encoded, _, lossy) = self.encoding.encode(content);
            if lossy {
                return Err(DecodeError::Unencodable(self.encoding.name()));
            }
            bytes.extend(&*encoded);
        }
        Ok(bytes)
    }
}
