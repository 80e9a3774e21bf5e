//! Files as people save them: bytes → text → findings, and fixes back to bytes. Also the settings.
//!
//! Internal to medrule, with no stable interface.

mod encoding;
mod file;
mod fixing;
mod format;
mod lines;
mod settings;

pub use encoding::{DecodeError, Text};
pub use file::replace;
pub use fixing::{Fixed, Safety, fix};
pub use lines::{Lines, Position};
pub use settings::{Overrides, Settings, SettingsError, SettingsStore};
