//! Language models on ONNX Runtime. Internal to medrule, with no stable interface.
//!
//! This crate knows nothing about medicine. [`pull`] fetches a model and the runtime, and is the only code that uses
//! the network. [`Engine`] decodes on its own thread, and lets each request's [`Steering`] shape the text.

mod architecture;
mod cache;
mod cuda;
mod decode;
mod error;
mod export;
mod folder;
mod pull;
mod runtime;
mod tokenizer;

pub use cache::{Cache, DEFAULT_MODEL, MODELS};
pub use decode::{
    Cancellation, Device, Engine, Finish, Generation, LoadOptions, Pending, Placement, REWIND_WINDOW, Request,
    Sampling, Stats, Steering, Verdict,
};
pub use error::{Error, Result};
pub use export::{Precision, export};
pub use pull::{Progress, PullOptions, Pulled, pull};
pub use runtime::disable_telemetry;
pub use tokenizer::{Message, Role, TextDecoder, Token, Tokenizer};
