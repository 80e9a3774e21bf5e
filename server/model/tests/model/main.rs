//! Tests with the real SmolLM2-135M-Instruct, which is pulled into the user's cache if it is absent.

mod decoding;
mod loading;
mod machines;
mod pulling;
mod steering;
mod tiny;
mod tokenizer;

use std::sync::LazyLock;

use medrule_model::{Cache, Device, Engine, Generation, LoadOptions, PullOptions, Pulled, Request, pull};

static PULLED: LazyLock<Pulled> = LazyLock::new(|| {
    let options = PullOptions::new(Cache::from_env().unwrap());
    pull(&PullOptions { model: Some("135m".into()), device: Device::Cpu, ..options }, &mut |_| {}).unwrap()
});

static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::load(&options()).unwrap());

/// One thread each, since tests run side by side.
fn options() -> LoadOptions {
    let options = LoadOptions::new(Cache::from_env().unwrap());
    LoadOptions { model: Some(PULLED.model.into()), device: Device::Cpu, threads: Some(1), ..options }
}

fn request(prompt: &str, max_tokens: usize) -> Request {
    Request::new(ENGINE.tokenizer().encode(prompt).unwrap(), max_tokens)
}

#[track_caller]
fn assert_same(a: &Generation, b: &Generation) {
    assert_eq!((&a.text, a.finish), (&b.text, b.finish));
    assert!((a.log_probability - b.log_probability).abs() < 1e-4, "{a:?} against {b:?}");
}
