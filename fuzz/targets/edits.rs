#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| medrule_fuzz::edits(input));
