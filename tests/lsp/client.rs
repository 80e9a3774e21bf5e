//! A small client, with its own arithmetic of positions.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only a hung server takes this long.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Client {
    /// The server's capabilities.
    pub server: Value,
    child: Child,
    incoming: Receiver<Value>,
    /// What has arrived and was not yet asked for.
    pub unread: VecDeque<Value>,
    last_id: u64,
    no_models: Option<TempDir>,
}

impl Client {
    /// A client with no workspace and no capabilities.
    pub fn start() -> Self {
        Self::with(json!({"capabilities": {}}))
    }

    /// The server finds no model.
    pub fn with(initialize: Value) -> Self {
        let no_models = TempDir::new().unwrap();
        let mut client = Self::spawn(server().env("MEDRULE_CACHE_DIR", no_models.path()), initialize);
        client.no_models = Some(no_models);
        client
    }

    /// The server finds the models that were pulled on this machine.
    pub fn with_models(initialize: Value) -> Self {
        Self::spawn(&mut server(), initialize)
    }

    pub fn spawn(server: &mut Command, initialize: Value) -> Self {
        let mut child = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, incoming) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|message| sender.send(message))
        });
        let mut client =
            Self { server: Value::Null, child, incoming, unread: VecDeque::new(), last_id: 0, no_models: None };
        client.server = client.request("initialize", initialize)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn write(&mut self, body: &str) {
        self.write_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn post(&mut self, mut message: Value, params: Value) {
        message["jsonrpc"] = json!("2.0");
        if !params.is_null() {
            message["params"] = params;
        }
        self.write(&message.to_string());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.post(json!({"method": method}), params);
    }

    /// Sends a request and gives its id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.post(json!({"id": self.last_id, "method": method}), params);
        self.last_id
    }

    /// The first message, old or new, that is wanted.
    pub fn next(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&wanted) {
                return self.unread.remove(index).unwrap();
            }
            let message = self.incoming.recv_timeout(PATIENCE);
            let message = message.unwrap_or_else(|cause| panic!("{cause}; unread: {:#?}", self.unread));
            self.unread.push_back(message);
        }
    }

    pub fn response(&mut self, id: u64) -> Value {
        self.next(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        assert_eq!(response["error"], Value::Null, "{method}");
        response["result"].take()
    }

    /// A request about a document.
    pub fn about(&mut self, uri: &str, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": uri});
        self.request(method, params)
    }

    /// The parameters of the server's next message of a method.
    pub fn heard(&mut self, method: &str) -> Value {
        self.next(|message| message["method"] == method)["params"].take()
    }

    pub fn published(&mut self, uri: &str) -> Value {
        let wanted = |m: &Value| m["method"] == "textDocument/publishDiagnostics" && m["params"]["uri"] == uri;
        self.next(wanted)["params"].take()
    }

    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        list(&self.published(uri)["diagnostics"])
    }

    /// Opens a document as version 1, and gives its diagnostics.
    pub fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        self.open_as(uri, "plaintext", text)
    }

    pub fn open_as(&mut self, uri: &str, language: &str, text: &str) -> Vec<Value> {
        let item = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
        self.diagnostics(uri)
    }

    pub fn change(&mut self, uri: &str, version: usize, changes: Value) {
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
    }

    /// Replaces the text, and gives its diagnostics.
    pub fn replace(&mut self, uri: &str, version: usize, text: &str) -> Vec<Value> {
        self.change(uri, version, json!([{"text": text}]));
        self.diagnostics(uri)
    }

    pub fn close(&mut self, uri: &str) -> Value {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
        self.published(uri)
    }

    pub fn actions(&mut self, uri: &str, range: &Value, only: Value) -> Vec<Value> {
        let params = json!({"range": range, "context": {"diagnostics": [], "only": only}});
        list(&self.about(uri, "textDocument/codeAction", params))
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// Waits for the server to end, without closing its input.
    pub fn exit_status(&mut self) -> Option<i32> {
        let end = std::iter::repeat_with(|| self.incoming.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected));
        self.child.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn server() -> Command {
    let mut server = Command::new(env!("CARGO_BIN_EXE_medrule"));
    server.arg("server");
    server
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<_> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|header| header.strip_prefix("Content-Length: ")?.parse().ok())?;
    serde_json::from_reader(output.take(length)).ok()
}

pub fn list(array: &Value) -> Vec<Value> {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}")).clone()
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_str().unwrap().replace('\\', "/").replace(' ', "%20");
    format!("file:///{}", path.trim_start_matches('/'))
}

/// Every place that a position can name, with its byte. The middle of a CRLF is none.
pub fn places(text: &str, encoding: &str) -> Vec<(usize, Value)> {
    let (mut places, mut line, mut character) = (Vec::new(), 0, 0);
    for (offset, c) in text.char_indices() {
        if c == '\n' && text[..offset].ends_with('\r') {
            continue;
        }
        places.push((offset, json!({"line": line, "character": character})));
        (line, character) = match (c, encoding) {
            ('\n' | '\r', _) => (line + 1, 0),
            (_, "utf-8") => (line, character + c.len_utf8()),
            (_, "utf-16") => (line, character + c.len_utf16()),
            _ => (line, character + 1),
        };
    }
    places.push((text.len(), json!({"line": line, "character": character})));
    places
}

fn offset(text: &str, position: &Value) -> usize {
    places(text, "utf-16").into_iter().find(|(_, place)| place == position).expect("a position in the text").0
}

/// Where some words first stand, in UTF-16.
pub fn range_of(text: &str, words: &str) -> Value {
    let start = text.find(words).unwrap();
    let position = |at: usize| places(&text[..at], "utf-16").pop().unwrap().1;
    json!({"start": position(start), "end": position(start + words.len())})
}

pub fn text_at<'a>(text: &'a str, range: &Value) -> &'a str {
    &text[offset(text, &range["start"])..offset(text, &range["end"])]
}

/// The text after a workspace edit of one document.
pub fn edited(text: &str, edit: &Value) -> String {
    let changes = edit["changes"].as_object().and_then(|changes| changes.values().next());
    let mut edited = text.to_owned();
    for edit in list(changes.unwrap_or(&edit["documentChanges"][0]["edits"])).iter().rev() {
        let span = offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
        edited.replace_range(span, edit["newText"].as_str().unwrap());
    }
    edited
}
