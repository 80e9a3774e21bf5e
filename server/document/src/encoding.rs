//! Decodes a file, and encodes edited text the same way.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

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
const SIGNATURES: [(&[u8], &str); 2] = [(b"%PDF-", "PDF"), (b"{\\rtf", "Rich Text")];

#[derive(Debug)]
pub struct Text {
    pub content: String,
    encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
}

impl Text {
    /// A byte order mark decides. Without one it is UTF-8 if it can be, and otherwise Windows-1252.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        if let Some((_, format)) = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
            return Err(DecodeError::NotPlain(format));
        }
        let unmarked = || (if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }, 0);
        let (encoding, marked) = Encoding::for_bom(bytes).unwrap_or_else(unmarked);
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
        // encoding_rs follows the web's standard, which has no UTF-16 encoder.
        if self.encoding == UTF_16LE {
            bytes.extend(content.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(content.encode_utf16().flat_map(u16::to_be_bytes));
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
