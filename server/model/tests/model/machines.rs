//! Machines that lack something. A process loads its libraries once, so each case runs this test program again.

use std::process::Command;
use std::{env, fs};

use medrule_model::{Cache, Device, Engine, LoadOptions, Precision, PullOptions, pull};
use tempfile::TempDir;

use crate::{PULLED, tiny};

const TASK: &str = "MEDRULE_TEST_TASK";

/// In the child process, does the task and prints its outcome.
fn is_child() -> bool {
    let Ok(task) = env::var(TASK) else { return false };
    let cache = Cache::from_env().unwrap();
    let outcome = match task.parse::<Device>() {
        Ok(device) => Engine::load(&LoadOptions { device, model: Some(".".into()), ..LoadOptions::new(cache) })
            .map(|engine| engine.placement().to_string()),
        Err(_) => pull(&PullOptions::new(cache), &mut |_| {}).map(|pulled| pulled.model.to_owned()),
    };
    println!("{}", outcome.unwrap_or_else(|error| format!("error: {error}")));
    true
}

/// Runs `task`, a device to load on or `pull`, in a model's folder and with an empty cache.
#[track_caller]
fn check(task: &str, variables: &[(&str, &str)], expected: &[&str]) {
    let (model, cache) = (tiny::exported(Precision::Int8), TempDir::new().unwrap());
    medrule_model::export(model.path(), Precision::Fp16, &mut |_, _| {}).unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
        .current_dir(model.path())
        .env(TASK, task)
        .env("MEDRULE_CACHE_DIR", cache.path())
        .env_remove("ORT_DYLIB_PATH")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && expected.iter().all(|part| printed.contains(part)), "{output:?}");
}

#[test]
fn without_a_working_runtime() {
    if is_child() {
        return;
    }
    let folder = TempDir::new().unwrap();
    let library = folder.path().join("libonnxruntime.so");
    fs::write(&library, "not a library").unwrap();
    let library = library.to_str().unwrap();
    check("cpu", &[], &["error: ONNX Runtime is not installed; run `medrule model pull`"]);
    check("cpu", &[("ORT_DYLIB_PATH", library)], &["error: ONNX Runtime does not load", library, "ORT_DYLIB_PATH"]);
    check("pull", &[("PATH", folder.path().to_str().unwrap())], &["no Python with pip", "ORT_DYLIB_PATH"]);
}

#[test]
#[cfg(target_os = "linux")]
fn without_working_cuda() {
    if is_child() {
        return;
    }
    let (fake, broken) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/fake_driver.c");
    let built =
        Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(fake.path().join("libcuda.so.1")).status();
    assert!(built.unwrap().success());
    fs::write(broken.path().join("libcuda.so.1"), "").unwrap();

    let driver = ("LD_LIBRARY_PATH", fake.path().to_str().unwrap());
    let runtime = ("ORT_DYLIB_PATH", PULLED.runtime.to_str().unwrap());
    let cases = [
        (("LD_LIBRARY_PATH", broken.path().to_str().unwrap()), "no NVIDIA driver"),
        (("FAKE_VERSION", "12040"), "only CUDA 12.4"),
        (("FAKE_INIT", "100"), "sees no GPU"),
        (("FAKE_CONTEXT", "2"), "the GPU's memory is full"),
        // The driver works, but the runtime is the CPU's.
        (driver, "medrule model pull --device cuda"),
    ];
    for (fault, cause) in cases {
        check("cuda", &[driver, runtime, fault], &["error: ", cause]);
        check("auto", &[driver, runtime, fault], &["running on the CPU: ", cause]);
    }
    check("cuda", &[driver], &["CUDA build is not installed; run `medrule model pull --device cuda`"]);
}
