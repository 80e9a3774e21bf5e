//! Compiles the phrases of the cue tables, whose automata are too slow to build at every start.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use medrule_words::{Phrases, table};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    compile("cues", ["role", "direction", "value", "phrases"])?;
    compile("claims", ["role", "joint", "opposite", "phrases"])?;
    compile("headings", ["section", "phrases"])
}

/// The last of `columns` holds the phrases, and each leads to its row's number.
fn compile<const N: usize>(name: &str, columns: [&str; N]) -> Result<(), Box<dyn Error>> {
    let file = format!("data/{name}.tsv");
    let (mut phrases, mut row) = (Vec::new(), 0);
    table::read(&file, &fs::read_to_string(&file)?, columns, |cells| {
        phrases.extend(table::list(cells[N - 1]).flat_map(expand).map(|phrase| (phrase, row)));
        row += 1;
        Ok(())
    })?;
    let compiled = Phrases::new(phrases.iter().map(|(phrase, row)| (phrase.as_str(), *row)));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join(name), compiled.to_bytes())?)
}

/// `{a|b}` stands for each choice.
fn expand(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) = pattern.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    let endings = expand(after);
    choices
        .split('|')
        .flat_map(|choice| endings.iter().map(move |ending| format!("{before}{choice}{ending}")))
        .collect()
}
