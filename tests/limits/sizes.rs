//! Each limit, with 1 GiB of address space. Whatever is past one is named, and the rest is still checked.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use medrule_kg::Graph;
use serde_json::{Value, json};

use crate::client::Client;
use crate::common::{Folder, Run};
use crate::{NOTE, after};

const CAP: &str = "ulimit -v 1048576";
const MIB: usize = 1 << 20;

fn every_drug() -> String {
    let graph = Graph::embedded();
    graph.agents().map(|drug| format!("Takes {} 5 mg daily.\n", graph.agent(drug).name)).collect()
}

fn patients(count: usize, note: &str) -> String {
    (1..=count).map(|number| format!("Case {number}\n{note}\n")).collect()
}

/// A file's name, its text, and the limit that it is past.
fn past_limits() -> Vec<(&'static str, String, &'static str)> {
    let line = |record: String| format!("{record}\n{}\n", json!({"text": NOTE}));
    let answers = json!({"prompt": "Hello there. ".repeat(10_000), "choices": vec!["It is."; 20_000]});
    vec![
        ("a.txt", "A.\n".repeat(4 * MIB), "the text is over the limit of 10 MiB"),
        ("b.jsonl", line(json!({"text": "A. ".repeat(4 * MIB)}).to_string()), "the text is over the limit of 10 MiB"),
        ("c.jsonl", line("{\"a\":".repeat(100_000)), "nested deeper than the limit of 128"),
        ("d.jsonl", line(format!("{{{}}}", "\"\":1,".repeat(4 * MIB))), "limit of 1000000 values"),
        ("e.jsonl", line(answers.to_string()), "repeated for each answer, the record is over the limit of 32 MiB"),
        ("f.csv", format!("id,note\n1{}\n2,{NOTE}\n", ",a".repeat(15 * MIB)), "limit of 20000 cells"),
        ("g.txt", every_drug(), "more than 500 different drugs"),
        ("h.jsonl", line(json!({"text": every_drug()}).to_string()), "more than 500 different drugs"),
        ("i.txt", "A: ".repeat(3 * MIB), "limit of 1000000 lines and marks"),
        ("bullets.txt", "- ".repeat(4 * MIB), "limit of 1000000 lines and marks"),
        ("brackets.txt", "[".repeat(9 * MIB), "limit of 1000000 lines and marks"),
        ("j.txt", "Warfarin, aspirin.\n".repeat(200_000), "limit of 300000 names of drugs"),
        ("k.txt", patients(30_000, "Feels well."), "limit of 20000 patients"),
        ("l.txt", patients(8_000, "Takes Zocor, Biaxin, Lanoxin and Halcion."), "limit of 20000 interactions"),
    ]
}

#[test]
fn the_command_line_refuses_what_is_past_a_limit_and_checks_the_rest() {
    let long = ("z.jsonl", format!("\"{}\"\n{}", "a".repeat(40 * MIB), json!({"text": NOTE})), "limit of 32 MiB");
    for (name, text, limit) in past_limits().into_iter().chain([long]) {
        let folder = Folder::with(&[(name, &text), ("other.txt", NOTE)]);
        let ran = Run::of(&mut after(CAP, &folder, "check --threads 2 --format concise"), "");
        assert!(ran.status == 2 && ran.err.contains(name) && ran.err.contains(limit), "{name}: {}", ran.err);
        assert_eq!(ran.out.matches("warning[").count(), if name.ends_with(".txt") { 1 } else { 2 }, "{name}");
    }
}

#[test]
fn as_many_patients_and_interactions_as_the_limits_allow_are_checked() {
    let folder = Folder::holding("a.txt", patients(20_000, "Takes Zocor and Biaxin."));
    let ran = Run::of(&mut after(CAP, &folder, "check --format concise"), "");
    assert_eq!((ran.status, ran.out.matches("error[").count()), (1, 20_000), "{}", ran.err);
}

#[test]
fn a_refused_file_is_not_called_clean_and_is_not_fixed() {
    let text = format!("{NOTE}\n{}", "A.\n".repeat(4 * MIB));
    let folder = Folder::holding("a.txt", &text);
    let ran = Run::of(&mut after(CAP, &folder, "check --fix"), "");
    assert_eq!((ran.status, ran.out.as_str()), (2, "No file was checked.\n"));
    assert!(folder.read("a.txt") == text);
}

#[test]
fn input_with_no_end_is_refused() {
    let mut member = GzEncoder::new(Vec::new(), Compression::fast());
    member.write_all(&vec![b'a'; 4 * MIB]).unwrap();
    let folder = Folder::holding("two gigabytes.txt.gz", member.finish().unwrap().repeat(512));
    folder.write("endless.toml", "overlays = ['/dev/zero']");
    folder.write("a.txt", NOTE);
    for (arguments, limit) in [("check two*", "10 MiB"), ("check a.txt --config endless.toml", "32 MiB")] {
        let ran = Run::of(&mut after(CAP, &folder, arguments), "");
        assert!(ran.status == 2 && ran.err.contains(limit), "{arguments}: {}", ran.err);
    }
}

/// A search of the rest of the file for each `/*` would take days.
#[test]
fn comments_that_never_close_are_read_once() {
    let folder = Folder::holding("a.json", format!("{{\n{}", "/* ".repeat(8 * MIB)));
    let ran = Run::of(&mut after("ulimit -t 120", &folder, "check a.json"), "");
    assert!(ran.status == 2 && ran.err.contains("invalid JSON"), "{}", ran.err);
}

fn capped_server() -> Client {
    let initialize = json!({"capabilities": {}, "initializationOptions": {"ghostText": false}});
    Client::spawn(after(CAP, &Folder::with(&[]), "server").current_dir("/"), initialize)
}

fn refuses(diagnostics: &[Value], limit: &str) -> bool {
    let mut messages = diagnostics.iter().map(|found| found["message"].as_str().unwrap());
    messages.any(|message| message.starts_with("Not checked: ") && message.contains(limit))
}

#[test]
fn the_server_marks_what_is_past_a_limit_as_not_checked() {
    let mut client = capped_server();
    let many = ("z.jsonl", "{\"text\":\"a b\"}\n".repeat(100_001), "limit of 100000 records");
    for (name, text, limit) in past_limits().into_iter().chain([many]) {
        let uri = format!("untitled:{name}");
        let found = client.open(&uri, &text);
        assert!(refuses(&found, limit), "{name}: {found:?}");
        assert!(client.about(&uri, "medrule/regimen", json!({}))["unchecked"].as_str().unwrap().contains(limit));
        client.close(&uri);
    }
}

#[test]
fn a_document_that_outgrows_the_server_stays_marked_until_it_is_sent_whole() {
    let (mut client, uri) = (capped_server(), "untitled:a");
    let start = json!({"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}});
    assert_eq!(client.open(uri, NOTE).len(), 1);
    for (version, text) in [(2, "\"\\é".repeat(7 * MIB)), (3, "A".to_owned())] {
        client.change(uri, version, json!([{"range": start, "text": text}]));
        assert!(refuses(&client.diagnostics(uri), "limit of 32 MiB"));
    }
    assert!(client.replace(uri, 4, NOTE)[0]["code"].is_string());
}
