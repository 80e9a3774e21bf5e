//! Files as people save them: bytes → pieces → records → findings, and fixes back to bytes. Also the settings.
//!
//! Internal to medrule, with no stable interface.

mod buffer;
mod chat;
mod encoding;
mod fields;
mod file;
mod fixing;
mod format;
mod json;
mod limits;
mod lines;
mod record;
mod settings;
mod shape;
mod split;
mod table;
mod value;

pub use buffer::{Buffer, CheckedRecord};
pub use encoding::{DecodeError, Storage, Text};
pub use file::{Draft, Replacement};
pub use fixing::{Fixed, Safety, fix};
pub use format::Format;
pub use limits::MOST_BYTES;
pub use lines::{Lines, Position};
pub use record::{Malformed, Record, Turn};
pub use settings::{Overrides, Settings, SettingsError, SettingsStore};
pub use shape::Choice;
pub use split::{Content, Piece, ReadError, Splitter};
