//! Whole-word phrase search with an Aho-Corasick automaton.
//!
//! Both the phrases and the text are folded words between spaces, so every match begins and ends at a word's edge.

use std::collections::BTreeMap;
use std::ops::Range;

use daachorse::DoubleArrayAhoCorasick;

use crate::Words;

#[derive(Clone)]
pub struct Phrases(Option<DoubleArrayAhoCorasick<u32>>);

#[derive(Clone, Debug)]
pub struct Hit<T> {
    pub words: Range<usize>,
    pub value: T,
}

impl Phrases {
    /// Of two phrases that fold alike, the later stands.
    pub fn new<'a>(phrases: impl IntoIterator<Item = (&'a str, u32)>) -> Self {
        let folded = phrases.into_iter().map(|(phrase, value)| (Words::new(phrase).into_folded(), value));
        let patterns: BTreeMap<_, _> = folded.filter(|(phrase, _)| phrase.len() > 1).collect();
        let any = !patterns.is_empty();
        Self(
            any.then(|| {
                DoubleArrayAhoCorasick::with_values(patterns).expect("the patterns are distinct and not empty")
            }),
        )
    }

    pub(crate) fn compiled(bytes: &[u8]) -> Self {
        Self(Some(DoubleArrayAhoCorasick::deserialize(bytes).expect("the build script wrote this automaton").0))
    }

    /// Every match, overlapping ones included.
    pub fn find<'a>(&'a self, words: &'a Words) -> impl Iterator<Item = Hit<u32>> + 'a {
        let matches = self.0.iter().flat_map(|automaton| automaton.find_overlapping_iter(words.folded()));
        matches.map(|found| Hit { words: words.within_folded(found.start()..found.end()), value: found.value() })
    }
}

/// Keeps the leftmost of overlapping hits, then the longest, then the first given.
pub fn longest<T>(hits: impl IntoIterator<Item = Hit<T>>) -> Vec<Hit<T>> {
    let mut hits: Vec<_> = hits.into_iter().collect();
    hits.sort_by_key(|hit| (hit.words.start, std::cmp::Reverse(hit.words.end)));
    let mut free = 0;
    hits.retain(|hit| {
        let clear = hit.words.start >= free;
        if clear {
            free = hit.words.end;
        }
        clear
    });
    hits
}
