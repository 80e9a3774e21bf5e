//! How much is read at once. A file of records may be of any size.

/// The most bytes in one record as stored, and so in a plain text file, which is one record.
pub const MOST_BYTES: usize = 32 << 20;

/// The most arrays and objects inside each other in one record.
pub const MOST_DEPTH: usize = 128;
