//! Pulls a model for the benchmarks, and prints its folder.
//!
//! Usage: `model-pull MODEL [auto|cpu|cuda]`

use std::process::ExitCode;

use medrule_model::{Cache, Progress, PullOptions, Pulled, pull};

fn main() -> ExitCode {
    match run() {
        Ok(pulled) => println!("{}", pulled.folder.display()),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn run() -> Result<Pulled, Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let model = arguments.next();
    let device = arguments.next().as_deref().unwrap_or("auto").parse()?;
    let options = PullOptions { model, device, ..PullOptions::new(Cache::from_env()?) };
    Ok(pull(&options, &mut |progress| match progress {
        Progress::Download { file, done, total } if Some(done) == total => eprintln!("downloaded {file}"),
        Progress::Export { precision, done: 0, .. } => eprintln!("writing the {precision} graph"),
        Progress::Pip { line } => eprintln!("pip: {line}"),
        _ => {}
    })?)
}
