//! Shows how far a long run has come, on a terminal only.

use std::io::{self, IsTerminal, Read};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::Input;

/// A run shorter than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(700);

#[derive(Clone)]
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn of(inputs: &[Input]) -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let size = |input: &Input| input.path.as_ref().map(|path| path.metadata().map_or(0, |file| file.len()));
            let total: Option<u64> = inputs.iter().map(size).sum();
            let template = match total {
                Some(_) => "{wide_bar} {bytes} of {total_bytes}, {eta} left",
                None => "{spinner} {bytes} read, {bytes_per_sec}",
            };
            ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
                .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear)
        }))
    }

    pub fn counting(&self, reader: Box<dyn Read + Send>) -> Box<dyn Read + Send> {
        match &self.0 {
            Some(bar) => Box::new(bar.wrap_read(reader)),
            None => reader,
        }
    }

    /// Takes the bar off the screen while something is printed.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        let Some(bar) = &self.0 else { return print() };
        if bar.is_hidden() && bar.elapsed() > PATIENCE {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.suspend(print)
    }
}
