//! Buffers of JSON, JSON Lines and CSV.

use serde_json::{Value, json};

use crate::client::{Client, edited, range_of, text_at};
use crate::{URI, WARNING};

#[test]
fn findings_hovers_and_fixes_reach_through_escapes_and_quotes() {
    let note = format!("\"Well\" 💊\n{WARNING}");
    let record = json!({"text": note});
    let buffers = [
        ("untitled:a.jsonl", "plaintext", format!("{{\"text\": \"Takes simvastatin.\"}}\n{record}\n")),
        ("untitled:b.json", "json", format!("{:#}", json!([record]))),
        (URI, "csv", format!("id,text\r\n1,\"{}\"\r\n", note.replace('"', "\"\""))),
    ];
    let mut client = Client::start();
    for (uri, language, text) in buffers {
        let [found] = &client.open_as(uri, language, &text)[..] else { panic!("one finding in {text}") };
        assert_eq!(text_at(&text, &found["range"]), "fluconazole");
        let hover = client.about(uri, "textDocument/hover", json!({"position": range_of(&text, "warfarin")["start"]}));
        assert_eq!(text_at(&text, &hover["range"]), "warfarin");
        let patients = client.about(uri, "medrule/regimen", json!({}))["patients"].take();
        assert_eq!(patients.as_array().unwrap().last().unwrap()["findings"][0]["range"], found["range"]);

        let actions = client.actions(uri, &found["range"], Value::Null);
        let fixed = edited(&text, &actions[0]["edit"]);
        assert_eq!(fixed, edited(&text, &actions.last().unwrap()["edit"]), "the quick fix and fix-all");
        assert!(client.replace(uri, 2, &fixed).is_empty(), "{fixed}");
    }
}

#[test]
fn a_malformed_record_is_shown_and_the_others_are_still_checked() {
    let (uri, good) = ("untitled:a.jsonl", format!("{}\n", json!({"text": WARNING})));
    let mut client = Client::start();
    assert_eq!(client.open(uri, &good).len(), 1);
    let text = format!("{{\"text\": oops}}\n{good}");
    let [finding, malformed] = &client.replace(uri, 2, &text)[..] else { panic!("two diagnostics") };
    assert_eq!(text_at(&text, &finding["range"]), "fluconazole");
    assert_eq!(malformed["range"]["start"]["line"], 0);
    assert!(malformed["message"].as_str().unwrap().starts_with("Not checked: "));
}

#[test]
fn json_with_no_medicine_is_left_alone() {
    assert!(Client::start().open("untitled:package.json", r#"{"name": "demo", "private": true}"#).is_empty());
}
