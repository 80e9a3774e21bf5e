//! One file for each feature: a checked document goes in, and the protocol's values come out.

pub mod actions;
pub mod completion;
pub mod diagnostics;
pub mod hints;
pub mod hover;
pub mod outline;
pub mod regimen;
pub mod suppress;
pub mod tokens;
