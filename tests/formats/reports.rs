//! The summary of a batch, and the formats for other programs.

use serde_json::{Value, json};

use crate::{Folder, NOTE};

fn batch() -> Folder {
    let flagged = json!({"id": "<i>\n::error::", "text": format!("<script>alert(1)</script>\n{NOTE}")});
    Folder::with("a, b.jsonl", format!("{flagged}\n{}", "{\"text\":\"All is well.\"}\n".repeat(9)))
}

#[test]
fn the_summary_gives_the_share_with_its_wilson_interval() {
    let output = batch().run("check").output;
    assert!(output.contains("10 records, 1 with a violation: 10.0% (95% interval 1.8% to 40.4%)."), "{output}");
    assert!(output.contains("By rule: C") && output.contains("Commonest pairs: clarithromycin + simvastatin 1."));
}

#[test]
fn the_page_marks_mentions_and_keeps_text_as_text() {
    let page = batch().run("check --format html").output;
    assert!(page.contains("error\">clarithromycin</mark>") && page.contains("<a href=\"https://"));
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<i>"));
    assert_eq!(page.matches("<article").count(), 1);
}

#[test]
fn sarif_gives_the_places_that_json_does() {
    let folder = batch();
    let log: Value = serde_json::from_str(&folder.run("check --format sarif").output).unwrap();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "a%2C%20b.jsonl");
    assert_eq!(place["region"]["startColumn"], folder.findings(".")[0]["range"]["start"]["column"]);
}

#[test]
fn a_github_annotation_is_one_line_whatever_the_record_holds() {
    let output = batch().run("check --format github").output;
    assert!(output.starts_with("::error file=a%2C b.jsonl,line=1,endLine=1,col="), "{output}");
    assert_eq!(output.lines().count(), 1);
}
