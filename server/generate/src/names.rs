//! Tells real words from the drug names that a model makes up.

use std::ops::Range;

use medrule_kg::{Entity, Graph, Hit, NameId, Shape, Words, is_english};
use rustc_hash::FxHashSet;

/// A shorter word, or one in capitals up to a letter longer, is taken for an abbreviation.
const SHORTEST_NAME: usize = 4;

/// The words of the graph's longer names, such as `valproic`, which are no mistake while their name is unfinished.
pub struct NameParts(FxHashSet<Box<str>>);

impl NameParts {
    pub fn of(graph: &Graph) -> Self {
        let long = graph.names().filter(|(_, name)| name.text.contains([' ', '-']));
        Self(long.flat_map(|(_, name)| name.text.split([' ', '-'])).map(|part| part.to_lowercase().into()).collect())
    }

    pub fn contains(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

/// A stretch of text, cut into words and names.
pub struct Scan<'a> {
    text: &'a str,
    words: Words,
    names: Vec<Hit<NameId>>,
    /// The graph's own words for the risks that the text names, which a model copies from its facts.
    harms: Vec<&'a str>,
}

/// A word that is neither English nor in a name.
pub struct Stranger<'a> {
    pub span: Range<usize>,
    pub folded: &'a str,
    pub is_abbreviation: bool,
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a str, graph: &'a Graph) -> Self {
        let words = Words::new(text);
        let names = graph.find_names(&words);
        let harms = names.iter().filter_map(|hit| match graph.name(hit.value).entity {
            Entity::Risk(risk) => Some(graph.risk(risk).harm.split(' ')),
            _ => None,
        });
        Self { text, harms: harms.flatten().collect(), names, words }
    }

    /// The names that end after byte `from`.
    pub fn names(&self, from: usize) -> impl Iterator<Item = NameId> {
        self.names.iter().filter(move |hit| self.words.span(&hit.words).end > from).map(|hit| hit.value)
    }

    /// The strangers that end after byte `from`.
    pub fn strangers(&self, from: usize) -> impl Iterator<Item = Stranger<'_>> {
        self.words.list().iter().enumerate().filter_map(move |(index, word)| {
            let (written, folded) = (&self.text[word.span.clone()], self.words.get(index));
            let is_known = word.span.end <= from
                || word.shape != Shape::Letters
                || folded.ends_with('n') && self.text[word.span.end..].starts_with(['\'', '’'])
                || self.names.iter().any(|hit| hit.words.contains(&index))
                || self.harms.contains(&folded)
                || is_english(folded);
            let in_capitals = !written.trim_end_matches('s').contains(char::is_lowercase);
            let is_abbreviation = written.len() < SHORTEST_NAME + 2 * usize::from(in_capitals);
            (!is_known).then(|| Stranger { span: word.span.clone(), folded, is_abbreviation })
        })
    }
}

/// The last few words of a line, which a name that is being typed may have begun in.
pub fn lead_in(before: &str) -> &str {
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    line.rmatch_indices(' ').nth(2).map_or(line, |(at, _)| &line[at..])
}
