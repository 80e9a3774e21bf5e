//! Lets the Python benchmarks drive the engine: each line of input is a JSON array of requests that start together,
//! and each line of output gives their results.
//!
//! Usage: `model-driver FOLDER DEVICE PRECISION MAX_BATCH THREADS`, where a precision of `own` writes no graph
//! and a device of `cpu-as-cuda` runs CUDA's shapes on the CPU.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use medrule_model::{Cache, Engine, LoadOptions, Request, Steering, Token, export};
use serde::Deserialize;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PENALTY: f32 = 2.0;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Job {
    prompt: Vec<Token>,
    max_tokens: usize,
    banned: Vec<Token>,
    penalized: Vec<Token>,
    /// Tokens to choose whatever the model prefers.
    forced: Vec<Token>,
    /// Where to write every position's bare logits, as little-endian `f32`.
    logits_file: Option<PathBuf>,
}

struct JobSteering {
    job: Job,
    recorded: Arc<Mutex<Vec<u8>>>,
}

impl Steering for JobSteering {
    fn steer(&mut self, generated: &[Token], logits: &mut [f32]) {
        if self.job.logits_file.is_some() {
            self.recorded.lock().unwrap().extend(logits.iter().flat_map(|logit| logit.to_le_bytes()));
        }
        self.job.penalized.iter().for_each(|&token| logits[token as usize] -= PENALTY);
        self.job.banned.iter().for_each(|&token| logits[token as usize] = f32::NEG_INFINITY);
        if let Some(&token) = self.job.forced.get(generated.len()) {
            logits[token as usize] = f32::INFINITY;
        }
    }
}

fn main() -> ExitCode {
    medrule_model::disable_telemetry();
    if let Err(error) = serve() {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn serve() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, device, precision, max_batch, threads] = &arguments[..] else {
        return Err("usage: model-driver FOLDER DEVICE PRECISION MAX_BATCH THREADS".into());
    };
    let precision = (precision != "own").then(|| precision.parse()).transpose()?;
    if let Some(precision) = precision {
        export(Path::new(folder), precision, &mut |_, _| {})?;
    }
    let start = Instant::now();
    let engine = Engine::load(&LoadOptions {
        model: Some(folder.clone()),
        device: device.trim_end_matches("-as-cuda").parse()?,
        cuda_shapes: device == "cpu-as-cuda",
        precision,
        max_batch: Some(max_batch.parse()?),
        threads: Some(threads.parse()?),
        ..LoadOptions::new(Cache::from_env()?)
    })?;
    println!("{}", json!({"placement": engine.placement().to_string(), "seconds": start.elapsed().as_secs_f64()}));
    for line in std::io::stdin().lines() {
        println!("{}", run(&engine, serde_json::from_str(&line?)?)?);
    }
    Ok(())
}

fn run(engine: &Engine, jobs: Vec<Job>) -> Result<Value> {
    let recordings: Vec<Arc<Mutex<Vec<u8>>>> = jobs.iter().map(|_| Arc::default()).collect();
    let requests = jobs.iter().zip(&recordings).map(|(job, recorded)| Request {
        steering: Some(Box::new(JobSteering { job: job.clone(), recorded: recorded.clone() })),
        ..Request::new(job.prompt.clone(), job.max_tokens)
    });
    let start = Instant::now();
    let mut results = Vec::new();
    for pending in engine.submit_all(requests) {
        let generation = pending.wait()?;
        let stats = generation.stats;
        results.push(json!({
            "tokens": generation.tokens,
            "text": generation.text,
            "log_probability": generation.log_probability,
            "seconds": start.elapsed().as_secs_f64(),
            "steps": stats.steps,
            "prefill": stats.prefill.as_secs_f64(),
            "steering": stats.steering.as_secs_f64(),
            "sampling": stats.sampling.as_secs_f64(),
        }));
    }
    for (job, recorded) in jobs.iter().zip(recordings) {
        if let Some(path) = &job.logits_file {
            std::fs::write(path, &*recorded.lock().unwrap())?;
        }
    }
    Ok(results.into())
}
