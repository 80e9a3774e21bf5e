use std::fs;
use std::path::Path;

use medrule_model::{Cache, Engine, LoadOptions, Precision, Request, export};
use serde_json::json;
use tempfile::TempDir;

use crate::{options, tiny};

fn in_folder(folder: &Path) -> LoadOptions {
    LoadOptions { model: Some(folder.to_str().unwrap().into()), ..options() }
}

#[track_caller]
fn assert_fails(options: &LoadOptions, expected: &[&str]) {
    let message = Engine::load(options).err().expect("it loaded").to_string();
    assert!(expected.iter().all(|part| message.contains(part)), "{message}");
}

fn halve(path: &Path) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
}

#[test]
fn every_precision_gives_the_same_answer() {
    let [exact, half, quantized] = [Precision::Fp32, Precision::Fp16, Precision::Int8].map(|precision| {
        let folder = tiny::exported(precision);
        let engine = Engine::load(&LoadOptions { precision: Some(precision), ..in_folder(folder.path()) }).unwrap();
        engine.generate(Request::new(vec![3, 1, 4], 4)).unwrap()
    });
    for other in [half, quantized] {
        assert_eq!(other.text, exact.text);
        assert!((other.log_probability - exact.log_probability).abs() < 0.05);
    }
}

#[test]
fn a_missing_model_says_how_to_get_one() {
    let empty = TempDir::new().unwrap();
    let named = |name: &str| LoadOptions { cache: Cache::at(empty.path()), model: Some(name.into()), ..options() };
    assert_fails(&LoadOptions { model: None, ..named("") }, &["run `medrule model pull`"]);
    assert_fails(&named("1.7B"), &["run `medrule model pull SmolLM2-1.7B-Instruct`"]);
    assert_fails(&named("no/such/folder"), &["no/such/folder", "SmolLM2-135M-Instruct"]);
    assert_fails(&in_folder(empty.path()), &["model.onnx", "medrule model pull"]);
}

#[test]
fn a_damaged_file_is_named() {
    for name in ["config.json", "tokenizer.json", "tokenizer_config.json", "int8.v1.onnx", "int8.v1.onnx.data"] {
        let folder = tiny::exported(Precision::Int8);
        halve(&folder.path().join(name));
        assert_fails(&in_folder(folder.path()), &[name.trim_end_matches(".data"), "medrule model pull"]);
    }
}

#[test]
fn export_refuses_damaged_weights_and_other_architectures() {
    let failure = |folder: &TempDir| export(folder.path(), Precision::Int8, &mut |_, _| {}).unwrap_err().to_string();
    let folder = tiny::folder();
    halve(&folder.path().join("model.safetensors"));
    assert!(failure(&folder).contains("cut short"));

    let config = String::from_utf8(tiny::file("config.json", 0)).unwrap();
    for (from, to, expected) in [("llama", "gpt2", "not llama"), ("silu", "gelu", "SiLU"), (":40", ":48", "shape")] {
        let folder = tiny::folder();
        fs::write(folder.path().join("config.json"), config.replace(from, to)).unwrap();
        assert!(failure(&folder).contains(expected), "{}", failure(&folder));
    }
}

#[test]
fn a_cache_too_large_for_memory_is_an_error() {
    let folder = tiny::exported(Precision::Int8);
    assert_fails(&LoadOptions { max_batch: Some(1 << 50), ..in_folder(folder.path()) }, &["not enough cpu memory"]);
}

#[test]
fn a_genai_folder_is_described_by_its_own_config() {
    let folder = tiny::exported(Precision::Int8);
    fs::remove_file(folder.path().join("config.json")).unwrap();
    fs::rename(folder.path().join("int8.v1.onnx"), folder.path().join("decoder.onnx")).unwrap();
    let decoder =
        json!({"filename": "decoder.onnx", "head_size": 16, "num_hidden_layers": 1, "num_key_value_heads": 2});
    let model = json!({"context_length": 48, "vocab_size": 16, "eos_token_id": [2, 5], "decoder": decoder});
    fs::write(folder.path().join("genai_config.json"), json!({"model": model}).to_string()).unwrap();
    let engine = Engine::load(&in_folder(folder.path())).unwrap();
    assert_eq!((engine.context(), engine.end_tokens()), (48, &[2, 5][..]));
}
