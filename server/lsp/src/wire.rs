//! Messages on standard input and output.
//!
//! tower-lsp's own transport ends the server at the first message that it cannot parse, and holds one of any size.

use std::io::{self, BufRead, Read, Write};

use medrule_document::{MOST_BYTES, unescape};
use serde::Serialize;
use tower_lsp_server::jsonrpc::{Error, Request, Response};
use tower_lsp_server::ls_types::notification::Notification;

const LONGEST_HEADER: u64 = 4096;

/// What is kept of one message, after its long strings are shortened.
const LONGEST_MESSAGE: usize = 4 * MOST_BYTES;

pub enum Incoming {
    Request(Request),
    Response(Response),
    Invalid(Error),
}

/// Nothing once the input has ended.
pub fn receive(input: &mut impl BufRead) -> Option<Incoming> {
    let length = content_length(input)?;
    let (mut source, mut body) = (input.take(length), Vec::new());
    if length > MOST_BYTES as u64 {
        body = shortened(&mut source).ok()?;
    } else {
        source.read_to_end(&mut body).ok()?;
    }
    let refuse = |cause: serde_json::Error| {
        Incoming::Invalid(if cause.is_data() { Error::invalid_request() } else { Error::parse_error() })
    };
    (source.limit() == 0).then(|| parse(&body).or_else(|_| parse(mended(&body).as_bytes())).unwrap_or_else(refuse))
}

/// A client that has gone also closes the input, which ends the server.
pub fn send(message: &impl Serialize) {
    let body = serde_json::to_vec(message).expect("the protocol's types are JSON");
    let mut output = io::stdout().lock();
    _ = write!(output, "Content-Length: {}\r\n\r\n", body.len())
        .and_then(|()| output.write_all(&body))
        .and_then(|()| output.flush());
}

/// Unlike `Client`, this builds no tree of JSON values on the way.
pub fn notify<N: Notification>(params: N::Params) {
    #[derive(Serialize)]
    struct Message<P> {
        jsonrpc: &'static str,
        method: &'static str,
        params: P,
    }
    send(&Message { jsonrpc: "2.0", method: N::METHOD, params });
}

/// Reads up to the end of the headers. What stands before them is passed over, so a wrong length costs one message.
fn content_length(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match line.rsplit_once("content-length:") {
            Some((_, number)) => length = number.trim().parse().ok(),
            None if length.is_some() && line.trim().is_empty() => return length,
            None => {}
        }
    }
}

fn parse(body: &[u8]) -> serde_json::Result<Incoming> {
    let request: Request = serde_json::from_slice(body)?;
    if request.method().is_empty() {
        return serde_json::from_slice(body).map(Incoming::Response);
    }
    Ok(Incoming::Request(request))
}

/// A buffer may hold bytes that are not UTF-8, or half a surrogate pair. Each gets a stand-in that keeps the positions.
fn mended(body: &[u8]) -> String {
    let mut text = String::new();
    for chunk in body.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    let mut at = 0;
    while let Some(next) = text[at..].find('\\') {
        at += next;
        let (c, length) = unescape(&text[at..]).unwrap_or(('\\', 1));
        if c == char::REPLACEMENT_CHARACTER {
            text.replace_range(at..at + length, "\\ufffd");
        }
        at += length;
    }
    text
}

/// The message with each string that is over the limit as spaces, one more than the limit. The message then still
/// names its document, which is refused as any other that is too long.
fn shortened(source: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let (mut kept, mut string_start, mut is_escaped) = (Vec::new(), None, false);
    loop {
        let chunk = source.fill_buf()?;
        for &byte in chunk {
            let is_quote = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            match string_start {
                Some(start) if is_quote && kept.len() - start > MOST_BYTES => kept[start..].fill(b' '),
                Some(start) if kept.len() - start > MOST_BYTES => continue,
                _ if kept.len() == LONGEST_MESSAGE => continue,
                _ => {}
            }
            kept.push(byte);
            if is_quote {
                string_start = string_start.xor(Some(kept.len()));
            }
        }
        match chunk.len() {
            0 => return Ok(kept),
            read => source.consume(read),
        }
    }
}
