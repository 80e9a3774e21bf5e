//! What the name of a JSON member or a table's column says of its value.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Meaning {
    Id,
    Role,
    Dialogue,
    Prompt,
    Answer,
    /// Answers that are given in place of each other.
    Choices,
    /// What an API wraps around a request or a response.
    Envelope,
    Note,
    /// A part of a note, whose name is its heading.
    Section,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// As written.
    pub name: String,
    /// In small letters and digits alone.
    pub key: String,
    pub meaning: Option<Meaning>,
    /// The name's place in its row of the table.
    pub rank: usize,
}

#[derive(Default)]
struct Names {
    whole: HashMap<String, (Meaning, usize)>,
    endings: Vec<(String, (Meaning, usize))>,
}

static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let mut names = Names::default();
    let rows = include_str!("../data/fields.tsv").lines().filter(|line| !line.starts_with('#')).skip(1);
    for (meaning, row) in rows.filter_map(|row| row.split_once('\t')) {
        let meaning = meaning.parse().expect("fields.tsv gives only known meanings");
        for (rank, name) in row.split(';').enumerate() {
            match name.strip_prefix('*') {
                Some(ending) => names.endings.push((key_of(ending), (meaning, rank))),
                None => _ = names.whole.insert(key_of(name), (meaning, rank)),
            }
        }
    }
    names
});

pub fn key_of(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Field {
    pub fn new(name: String) -> Self {
        let key = key_of(&name);
        let by_ending = || NAMES.endings.iter().find(|(ending, _)| key.ends_with(ending)).map(|(_, known)| known);
        let known = NAMES.whole.get(&key).or_else(by_ending);
        Self { meaning: known.map(|known| known.0), rank: known.map_or(0, |known| known.1), name, key }
    }

    pub fn is(&self, meaning: Meaning) -> bool {
        self.meaning == Some(meaning)
    }
}
