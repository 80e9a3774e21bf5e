//! A numbered set of words that is searched where it lies in the binary, with no work at start-up.
//!
//! It is a hash table that keeps 40 bits of each word's hash in place of the word. A slot of another word matches
//! about once in 10¹² tries.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_64;

const SLOT: usize = size_of::<u64>();
const NUMBER_MASK: u64 = (1 << 24) - 1;

/// A word's hash, taken once for all the vocabularies. It is the same on every platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    #[inline]
    pub fn of(word: &[u8]) -> Self {
        Self(xxh3_64(word))
    }
}

#[derive(Clone)]
pub struct Vocabulary(Cow<'static, [u8]>);

impl Vocabulary {
    /// Numbers distinct words from 1, in a table that is at most `fullness` full. The emptier, the quicker a miss.
    pub fn new<'a>(words: impl ExactSizeIterator<Item = &'a str>, fullness: f32) -> Self {
        assert!((words.len() as u64) < NUMBER_MASK && fullness < 1.0);
        let mut slots = vec![0; ((words.len() as f32 / fullness) as usize + 1).next_power_of_two()];
        for (number, word) in (1..).zip(words) {
            let Key(hash) = Key::of(word.as_bytes());
            let mut at = hash as usize % slots.len();
            while slots[at] != 0 {
                at = (at + 1) % slots.len();
            }
            slots[at] = hash & !NUMBER_MASK | number;
        }
        Self(slots.into_iter().flat_map(u64::to_le_bytes).collect())
    }

    /// From what `as_bytes` gave.
    pub const fn compiled(bytes: &'static [u8]) -> Self {
        Self(Cow::Borrowed(bytes))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    #[inline]
    pub fn number(&self, Key(hash): Key) -> Option<u32> {
        let slots = self.0.as_chunks::<SLOT>().0;
        let mut at = hash as usize;
        loop {
            match u64::from_le_bytes(slots[at & (slots.len() - 1)]) {
                0 => return None,
                slot if slot ^ hash <= NUMBER_MASK => return Some((slot & NUMBER_MASK) as u32),
                _ => at = at.wrapping_add(1),
            }
        }
    }

    pub fn contains(&self, word: &str) -> bool {
        self.number(Key::of(word.as_bytes())).is_some()
    }
}
