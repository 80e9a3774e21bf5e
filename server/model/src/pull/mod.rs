//! Takes a machine to a working model. No other module uses the network.

mod hub;
mod wheel;

use std::env;
use std::path::PathBuf;

use crate::cache::{self, PUBLISHER, known_model};
use crate::cuda::Driver;
use crate::{Cache, DEFAULT_MODEL, Device, Precision, Result, export, runtime};

const FILES: [&str; 4] = ["config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"];

#[derive(Clone, Debug)]
pub struct PullOptions {
    pub cache: Cache,
    /// One of [`crate::MODELS`], or its size alone (`135m`). `None` is [`DEFAULT_MODEL`].
    pub model: Option<String>,
    /// `Auto` prepares for CUDA too if this machine has a usable driver; `Cuda` does so in any case.
    pub device: Device,
    /// The hub's address.
    pub endpoint: String,
}

impl PullOptions {
    /// The default model, from `HF_ENDPOINT` or else huggingface.co.
    pub fn new(cache: Cache) -> Self {
        let endpoint = env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
        let endpoint = endpoint.unwrap_or_else(|| "https://huggingface.co".into());
        Self { cache, model: None, device: Device::Auto, endpoint }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress<'a> {
    /// `done` bytes of a file are on disk. A resumed download starts above zero.
    Download { file: &'a str, done: u64, total: Option<u64> },
    /// A line of pip's output.
    Pip { line: &'a str },
    /// `done` of the model's `total` layers are written.
    Export { precision: Precision, done: usize, total: usize },
}

#[derive(Clone, Debug)]
pub struct Pulled {
    pub model: &'static str,
    pub folder: PathBuf,
    /// The ONNX Runtime library.
    pub runtime: PathBuf,
    /// `Cuda` if CUDA was prepared for, beside the CPU.
    pub device: Device,
}

/// Fetches and writes whatever the cache lacks. With nothing lacking, it uses no network.
pub fn pull(options: &PullOptions, progress: &mut dyn FnMut(Progress)) -> Result<Pulled> {
    let model = known_model(options.model.as_deref().unwrap_or(DEFAULT_MODEL))?;
    let device = match options.device {
        Device::Auto if Driver::open().is_ok() => Device::Cuda,
        Device::Auto => Device::Cpu,
        device => device,
    };
    let runtime = {
        let _lock = cache::lock(options.cache.root(), "runtime")?;
        match runtime::find(&options.cache, device) {
            Some(library) => library,
            None => wheel::install(&options.cache.runtime(device), device, progress)?,
        }
    };

    let folder = options.cache.model(model)?;
    let _lock = cache::lock(&folder, "pull")?;
    let hub = hub::Hub::new(&options.endpoint, &format!("{PUBLISHER}/{model}"));
    for file in FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        hub.download(file, &folder, &mut |done, total| progress(Progress::Download { file, done, total }))?;
    }
    // The CPU's graph is always written, so that `auto` has something to fall back on.
    for precision in [Precision::Int8, Precision::best_for(device)] {
        export(&folder, precision, &mut |done, total| progress(Progress::Export { precision, done, total }))?;
    }
    Ok(Pulled { model, folder, runtime, device })
}
