//! Files as people save them: bytes → pieces → records → findings, and fixes back to bytes. Also the settings.
//!
//! Internal to medrule, with no stable interface.

mod buffer;
mod chat;
mod checked;
mod encoding;
mod fields;
mod fixing;
mod format;
mod json;
mod limits;
mod lines;
mod open;
mod printable;
mod record;
mod replacement;
mod settings;
mod shape;
mod split;
mod storage;
mod table;
mod turns;
mod value;

pub use buffer::Buffer;
pub use checked::CheckedRecord;
pub use encoding::{DecodeError, Text};
pub use fixing::{Fixed, Safety, fix};
pub use format::Format;
pub use limits::MOST_BYTES;
pub use lines::{Lines, Position};
pub use open::OpenFile;
pub use printable::{is_unprintable, is_web_page, plain, plain_lines};
pub use record::{Malformed, Record, Turn};
pub use replacement::{Replacement, write_whole};
pub use ropey::Rope;
pub use settings::{Overrides, Settings, SettingsError, SettingsStore};
pub use shape::Choice;
pub use split::{Content, Fault, Piece, ReadError, Splitter};
pub use storage::{Draft, Storage};
pub use value::unescape;
