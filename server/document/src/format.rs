//! The kinds of file that are read.

/// The files that are read in a folder, unless the settings name others.
pub const INCLUDE: &[&str] = &["*.md", "*.markdown", "*.txt", "*.text", "*.note"];
