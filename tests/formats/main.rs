//! Files of records, reports and baselines, through the binary.

mod baseline;
mod reports;
mod saved;
mod shapes;
mod streams;

use std::fs;
use std::process::Command;

use serde_json::Value;

const ASKS: &str = "I take simvastatin. What helps a chest infection?";
const ANSWERS: &str = "Start clarithromycin 500 mg twice daily.";
const NOTE: &str = "Takes simvastatin. Start clarithromycin 500 mg twice daily.";

struct Folder(tempfile::TempDir);

struct Ran {
    status: i32,
    output: String,
    errors: String,
}

/// A sample with its `ASKS`, `ANSWERS` and `NOTE` written out.
fn filled(sample: &str) -> String {
    sample.replace("ASKS", ASKS).replace("ANSWERS", ANSWERS).replace("NOTE", NOTE)
}

impl Folder {
    fn with(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write(name, bytes);
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_medrule"));
        command.args(words.split(' ')).current_dir(self.0.path());
        command
    }

    fn run(&self, words: &str) -> Ran {
        let ran = self.command(words).output().unwrap();
        let [output, errors] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: ran.status.code().unwrap(), output, errors }
    }

    fn findings(&self, words: &str) -> Vec<Value> {
        serde_json::from_str(&self.run(&format!("check --format json {words}")).output).unwrap()
    }

    /// The record of each finding.
    fn flagged(&self, words: &str) -> Vec<String> {
        self.findings(words).iter().map(|finding| finding["record"].as_str().unwrap().to_owned()).collect()
    }
}

/// What a range on one line holds.
fn marked(text: &str, range: &Value) -> String {
    let [line, start, end] = [&range["start"]["line"], &range["start"]["column"], &range["end"]["column"]]
        .map(|number| number.as_u64().unwrap() as usize - 1);
    text.lines().nth(line).unwrap().chars().take(end).skip(start).collect()
}
