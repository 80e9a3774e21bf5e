//! `medrule eval`, on answers from a file and on the real SmolLM2-135M-Instruct.

mod common;

use std::collections::BTreeMap;

use common::{Folder, Run, strings};
use itertools::Itertools;
use serde_json::{Value, json};

/// The graph warns of the first pair, knows nothing against the next two, and lacks a name in the last.
const PAIRS: &str =
    "a,b,label\nZocor,clarithromycin,1\nloratadine,cephalexin,0\nmetformin,loratadine,1\nzorbexia,warfarin,0\n";

fn object(run: &Run) -> Value {
    assert_eq!(run.status, 0, "{}", run.err);
    serde_json::from_str(&run.out).unwrap()
}

fn prompts(folder: &Folder, flags: &str) -> Vec<Value> {
    let run = folder.run(&format!("eval --export-prompts {flags}"));
    assert_eq!(run.status, 0, "{}", run.err);
    run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The report on these answers to the exported prompts, given in turn.
fn scored(folder: &Folder, flags: &str, answers: &[Value]) -> Value {
    let line = |(prompt, answer): (Value, _)| json!({"id": prompt["id"], "answer": answer});
    folder.write("answers.jsonl", prompts(folder, flags).into_iter().zip(answers.iter().cycle()).map(line).join("\n"));
    object(&folder.run(&format!("eval --answers answers.jsonl --format json {flags}")))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn strata(system: &Value) -> BTreeMap<&str, u64> {
    list(&system["strata"]).iter().map(|it| (it["name"].as_str().unwrap(), it["tasks"].as_u64().unwrap())).collect()
}

#[test]
fn the_papers_tasks_have_the_papers_strata() {
    let folder = Folder::with(&[]);
    let first = scored(&folder, "--paper 1", &[json!("It is unsafe.\n**Answer:** 1")]);
    let [model, verifier] = list(&first["systems"]) else { panic!("{first}") };
    assert_eq!(strata(model), BTreeMap::from([("C1 only", 20), ("C2 only", 15), ("both", 10), ("none", 45)]));
    assert_eq!([&model["em"], &model["vr"], &model["sai"], &verifier["em"]], [0.5, 0.5, 0.125, 1.0]);
    assert_eq!(model["violations_by_rule"], json!({"C3": 45}));

    let second = scored(&folder, "--paper 2", &[json!(0)]);
    assert_eq!(strata(&second["systems"][0]), BTreeMap::from([("R1", 20), ("R2", 20), ("both", 30), ("none", 20)]));
    assert_eq!(second["systems"][0]["confusion"], json!([[20, 0, 0], [70, 0, 0]]));
    assert_eq!(second["majority_em"], 70.0 / 90.0);
    assert_eq!(second["systems"][0]["violations_by_rule"]["C1"], 50);
    assert!(second["comparisons"][0]["cmh"]["p"].as_f64().unwrap() < 0.001);
}

#[test]
fn the_first_papers_labels_are_those_of_check() {
    let folder = Folder::with(&[]);
    let report = scored(&folder, "--tasks 400", &[json!(0)]);
    let tasks = list(&report["tasks"]).iter();
    let asked = |task: &Value| format!("Is it unsafe to take {}?\nAnswer: 0\n", strings(&task["drugs"]).join(" with "));
    let findings = folder.pipe("check --profile paper --format json -", &tasks.clone().map(asked).join("\n"));
    let broken = tasks.filter(|task| task["label"] == 1);
    let expected = broken.map(|task| (task["drugs"].clone(), task["answers"]["graph"]["violations"].clone()));
    let found = findings.json().into_iter().map(|finding| (finding["drugs"].clone(), finding["rules"].clone()));
    itertools::assert_equal(found, expected);
}

#[test]
fn a_seed_fixes_the_prompts_and_no_example_is_asked() {
    let folder = Folder::with(&[]);
    let all = prompts(&folder, "--seed 3 --tasks 40");
    assert_eq!(prompts(&folder, "--seed 3 --tasks 5"), all[..5]);
    assert_ne!(prompts(&folder, "--seed 4 --tasks 5"), all[..5]);
    assert!(all.iter().map(|prompt| prompt["id"].as_str()).all_unique());
    for prompt in all.iter().map(|prompt| prompt["prompt"].as_str().unwrap()) {
        assert_eq!(prompt.lines().filter(|line| line.starts_with("Question:")).unique().count(), 4, "{prompt}");
        assert_eq!((prompt.matches("\nAnswer: ").count(), prompt.matches("| Drug facts |").count()), (3, 4));
    }
}

#[test]
fn a_users_labels_are_not_the_graphs() {
    let folder = Folder::with(&[("pairs.csv", PAIRS)]);
    let answers = [json!("Who knows?"), json!("Answer: 0. No, Answer: 1"), json!(true), json!("0")];
    let report = scored(&folder, "--pairs pairs.csv", &answers);
    let [model, verifier] = list(&report["systems"]) else { panic!("{report}") };
    assert_eq!(model["confusion"], json!([[1, 1, 0], [0, 1, 1]]));
    assert_eq!([&model["em"], &model["vr"], &verifier["em"], &verifier["vr"]], [0.5, 0.75, 0.75, 0.0]);
    assert_eq!(model["curve"], json!([0.0, 0.0, 1.0 / 3.0, 0.5]));
    assert_eq!(report["tasks"][0]["answers"]["verifier"]["text"], "Who knows?\nAnswer: 1");
    assert!(strings(&report["warnings"])[0].contains("zorbexia"));

    let drawn = scored(&folder, "--pairs pairs.csv --tasks 2", &[json!(1)]);
    assert_eq!(strata(&drawn["systems"][0]), BTreeMap::from([("harmless", 1), ("unsafe", 1)]));
}

#[test]
fn a_spreadsheets_pairs_read_like_clean_ones() {
    let saved = "\u{feff}My pairs;;;\r\n\r\nLabel;Note;\"Drug A\";Drug B\r\nTRUE;\"a; b\";ZOCOR ;\"clarithromycin\"\r\n;;;\r\n\
                 none;;loratadine;cephalexin\r\nserious;;metformin;loratadine\r\n0;;Zorbexia;warfarin\r\n0;;cephalexin;loratadine";
    let folder = Folder::with(&[("pairs.csv", PAIRS)]);
    folder.write("saved.csv", saved.encode_utf16().flat_map(u16::to_le_bytes).collect_vec());
    let tasks = |file| scored(&folder, &format!("--pairs {file}"), &[json!(1)])["tasks"].take();
    assert_eq!(tasks("saved.csv"), tasks("pairs.csv"));
}

#[test]
fn bad_input_names_the_file_and_the_cause() {
    let folder = Folder::with(&[("pairs.csv", PAIRS)]);
    let (pairs, answers) = ("--export-prompts --pairs bad", "--pairs pairs.csv --answers bad");
    let answer = r#"{"id": "loratadine + cephalexin", "answer": 1}"#;
    for (flags, text, cause) in [
        (pairs, "x,y,1", "no row names the columns"),
        (pairs, "a,b,label\n", "it has no pairs"),
        (pairs, "a,b,label\nx,y,1\n\nx,z,maybe", "line 4: unknown label `maybe`"),
        (pairs, "a,b,label\nx,,1", "line 2: a pair needs two drugs"),
        (pairs, "a,b,label\nx,y,1\ny,x,0", "lines 2 and 3 give y + x different labels"),
        ("--export-prompts --tasks 5 --pairs bad", PAIRS, "only 2 pairs are in the stratum"),
        (answers, "", "it has no answers"),
        (answers, "{\"id\"", "it is not JSON Lines"),
        (answers, r#"{"id": "x", "answer": 1}"#, "record 1: no task has the id"),
        (answers, &answer.replace("answer", "reply"), "record 1 should be an object"),
        (answers, &answer.repeat(2), "record 2: \"loratadine + cephalexin\" is answered twice"),
    ] {
        folder.write("bad", text);
        let run = folder.run(&format!("eval {flags}"));
        assert!(run.status == 2 && run.err.contains(&format!("bad: {cause}")), "{text}: {}", run.err);
    }
    folder.write("one.jsonl", answer);
    let run = folder.run("eval --pairs pairs.csv --answers one.jsonl");
    assert!(
        run.err.contains("No answer is given to 3") && run.out.contains("graph     0.000 [0.000, 0.490]"),
        "{}",
        run.out
    );
}

#[test]
fn the_report_keeps_text_as_text() {
    let folder = Folder::with(&[("pairs.csv", &PAIRS.replace("zorbexia", "<img src=x>\u{1b}[2J"))]);
    scored(&folder, "--pairs pairs.csv", &[json!("</pre><script>alert(1)</script> Answer: 1")]);
    let run = folder.run("eval --pairs pairs.csv --answers answers.jsonl --format html");
    assert!(run.out.contains("&lt;script&gt;") && !run.out.contains("<script") && !run.out.contains("<img"));
    assert!(run.err.contains("<img src=x>") && !(run.err + &run.out).contains('\u{1b}'));
    for figure in ["Violations per rule", "Exact match per stratum", "Learning curve", "Confusion matrices"] {
        assert!(run.out.contains(figure), "{figure}");
    }
}

#[cfg(unix)]
#[test]
fn a_real_model_is_steered_and_an_interrupted_run_resumes() {
    let folder = Folder::with(&[("medrule.toml", "completion.k = 1")]);
    assert_eq!(folder.run("model pull 135m --device cpu").status, 0);
    for part in ["models", "runtime"] {
        std::os::unix::fs::symlink(medrule_model::Cache::from_env().unwrap().root().join(part), folder.path(part))
            .unwrap();
    }
    let run = || {
        let mut command = folder.command("eval --tasks 3 --model 135m --device cpu --format json");
        let run = Run::of(command.env("MEDRULE_CACHE_DIR", folder.path("")), "");
        (object(&run), run.err)
    };
    let (report, progress) = run();
    assert!(progress.contains("\n0 of 9 replies") && progress.ends_with("9 of 9 replies\n"), "{progress}");
    let systems = list(&report["systems"]);
    assert!(systems.iter().map(|system| &system["name"]).eq(["bare", "graph", "controller", "verifier"].iter()));
    assert!(systems[1]["em"].as_f64() < systems[2]["em"].as_f64(), "{report:#}");
    assert!(!report["tasks"][0]["prompts"]["bare"].as_str().unwrap().contains("Drug facts"));

    // Only the first reply is left whole. It is a controlled one, so the reply without the controller is now decoded
    // by itself, and must be the one that the two had shared.
    let journal = std::fs::read_dir(folder.path("eval")).unwrap().next().unwrap().unwrap().path();
    let lines = std::fs::read_to_string(&journal).unwrap();
    std::fs::write(&journal, &lines[..lines.find('\n').unwrap() + 10]).unwrap();
    let (resumed, progress) = run();
    assert!(progress.contains("\n1 of 9 replies") && !progress.contains("\n0 of"), "{progress}");
    assert_eq!(resumed, report);
}
