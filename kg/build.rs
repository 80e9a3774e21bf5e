//! Compiles the name automaton and the word list, which are too slow to build at every start.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

#[allow(dead_code)]
#[path = "src/words.rs"]
mod words;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/words.rs");
    let read = |name: &str| {
        println!("cargo::rerun-if-changed=data/{name}");
        fs::read_to_string(Path::new("data").join(name))
    };
    let out = env::var("OUT_DIR")?;
    let out = Path::new(&out);

    let mut patterns = BTreeMap::new();
    for (row, line) in (0u32..).zip(read("names.tsv")?.lines().skip(1)) {
        let name = line.split('\t').next().unwrap_or_default();
        patterns.entry(words::Words::new(name).into_folded()).or_insert(row);
    }
    let automaton = daachorse::DoubleArrayAhoCorasick::<u32>::with_values(patterns).map_err(|e| e.to_string())?;
    fs::write(out.join("names.automaton"), automaton.serialize())?;

    for name in ["english", "substances"] {
        let set = fst::Set::from_iter(read(&format!("{name}.txt"))?.lines())?;
        fs::write(out.join(format!("{name}.fst")), set.as_fst().as_bytes())?;
    }
    Ok(())
}
