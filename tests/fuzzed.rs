//! Replays `fuzz/inputs`: the seeds of each fuzz target, and every input with which it has found a fault.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

fn replay(target: &str, check: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/inputs").join(target);
    let inputs: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let failed: Vec<_> =
        inputs.iter().filter(|path| catch_unwind(|| check(&fs::read(path).unwrap())).is_err()).collect();
    assert!(!inputs.is_empty() && failed.is_empty(), "{failed:?}");
}

#[test]
fn verify() {
    replay("verify", medrule_fuzz::verify);
}

#[test]
fn records() {
    replay("records", medrule_fuzz::records);
}

#[test]
fn overlays() {
    replay("overlays", medrule_fuzz::overlays);
}

#[test]
fn edits() {
    replay("edits", medrule_fuzz::edits);
}
