//! Long files and broken records.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::{Folder, NOTE, filled, marked};

fn records(count: usize) -> Vec<String> {
    (0..count).map(|id| format!(r#"{{"id":{id},"pad":"{}","text":"{NOTE}"}}"#, "é".repeat(id * 7 % 900))).collect()
}

#[test]
fn results_keep_their_order_and_places_across_batches() {
    let rows: String = (0..400).map(|id| format!("{id},\"{}\n\",{NOTE}\r\n", "é".repeat(id * 7 % 900))).collect();
    let array = format!("[{}]", records(400).join(","));
    for (name, text) in
        [("a.jsonl", records(400).join("\r\n")), ("a.json", array), ("a.csv", format!("id,pad,note\n{rows}"))]
    {
        let folder = Folder::holding(name, text);
        let findings = folder.findings("--threads 4 --fix");
        let fixed = folder.read(name);
        assert_eq!((findings.len(), fixed.matches("Interaction warning").count()), (400, 400));
        for (id, finding) in findings.iter().enumerate().step_by(19) {
            assert_eq!(finding["record"], id.to_string());
            assert_eq!(marked(&fixed, &finding["range"]), "clarithromycin");
        }
        assert_eq!(folder.findings("--threads 1"), findings);
    }
}

#[test]
fn a_malformed_record_is_named_and_the_rest_are_checked() {
    for (name, text, cause) in [
        ("a.jsonl", "{\"id\":1,\"text\":\"cut\n{\"id\":3,\"text\":\"NOTE\"}", "a.jsonl:1:20: invalid JSON"),
        ("a.json", "[{\"id\":1,\n\"text\":oops,\n{\"id\":3,\"text\":\"NOTE\"}]", "a.json:2:8: invalid JSON"),
        ("a.json", "[{\"id\":3,\"text\":\"NOTE\"},", "never closed"),
        ("a.csv", "id,note\n1,\"open\n3,\"NOTE\"\n", "a.csv:2:3: this quote is never closed"),
        ("a.csv", "id,note\n1,one, two\n3,NOTE\n", "a.csv:2:7: the row has 3 cells"),
    ] {
        let ran = Folder::holding(name, filled(text)).run("check --format concise");
        assert!(ran.status == 2 && ran.err.contains(cause), "{cause}: {}", ran.err);
        assert!(ran.out.contains("(record 3)"), "{cause}");
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut command = Folder::holding("a.txt", "").command("check - --format jsonl --threads 2");
    command.current_dir(std::env::temp_dir());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut input, lines) = (child.stdin.take().unwrap(), records(100).join("\n") + "\n");
    let endless = std::thread::spawn(move || while input.write_all(lines.as_bytes()).is_ok() {});
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let ended = child.wait_with_output().unwrap();
    endless.join().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(1), Vec::new()));
}

#[test]
fn many_small_files_keep_their_order_on_any_number_of_threads() {
    let folder = Folder::with(&[]);
    let names: Vec<_> = (0..300).map(|number| format!("{:02}/{number:03}.txt", number / 40)).collect();
    names.iter().for_each(|name| folder.write(name, format!("{}{NOTE}", "All is well. ".repeat(60))));
    for threads in ["--threads 1", "--threads 3"] {
        let paths: Vec<_> =
            folder.findings(threads).iter().map(|found| found["path"].as_str().unwrap().replace('\\', "/")).collect();
        assert_eq!(paths, names);
    }
}

#[test]
fn marks_that_are_far_apart_keep_their_line_numbers() {
    let text = format!("Takes simvastatin.\n{}Start clarithromycin.\n", "All is well.\n".repeat(500));
    let shown = Folder::holding("a.txt", text).run("check").out;
    assert!(shown.contains("  1 | Takes simvastatin.") && shown.contains("502 | Start clarithromycin."), "{shown}");
}
