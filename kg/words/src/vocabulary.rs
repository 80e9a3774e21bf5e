//! A numbered set of words that is searched where it lies in the binary, with no work at start-up and no branch.
//!
//! It is a perfect hash table: each bucket of a few words has a seed that sends them to free slots. A slot keeps 40 bits
//! of its word's hash in place of the word, so another word passes for it about once in 10¹² tries.

use std::borrow::Cow;
use std::cmp::Reverse;

use xxhash_rust::xxh3::xxh3_64;

const NUMBER_MASK: u64 = (1 << 24) - 1;
const SLOT_BYTES: usize = size_of::<u64>();
const SEED_BYTES: usize = size_of::<u16>();
const SLOTS_PER_BUCKET: usize = 4;
const BUCKET_BYTES: usize = SEED_BYTES + SLOTS_PER_BUCKET * SLOT_BYTES;
const ODD: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0xd6e8_feb8_6659_fd93, 0xa076_1d64_78bd_642f];

/// A word's hash, taken once for all the vocabularies. It is the same on every platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    #[inline]
    pub fn of(word: &[u8]) -> Self {
        let mut padded = [0; 16];
        match padded.get_mut(..word.len()) {
            Some(start) => start.copy_from_slice(word),
            None => return Self(xxh3_64(word)),
        }
        Self::of_short(u128::from_le_bytes(padded))
    }

    /// Of a word that is padded with zeros.
    #[inline]
    pub(crate) fn of_short(word: u128) -> Self {
        Self(mix(mix(word as u64 ^ ODD[0], (word >> 64) as u64 ^ ODD[1]), ODD[2]))
    }

    #[inline]
    fn bucket(self, buckets: usize) -> usize {
        scale(self.0 as u32, buckets)
    }

    #[inline]
    fn slot(self, seed: u16, slots: usize) -> usize {
        scale(((self.0 ^ u64::from(seed).wrapping_mul(ODD[0])).wrapping_mul(ODD[1]) >> 32) as u32, slots)
    }
}

#[inline]
fn mix(first: u64, second: u64) -> u64 {
    let product = u128::from(first) * u128::from(second);
    product as u64 ^ (product >> 64) as u64
}

#[inline]
fn scale(hash: u32, count: usize) -> usize {
    ((u64::from(hash) * count as u64) >> 32) as usize
}

/// The seeds, and then the slots.
#[derive(Clone)]
pub struct Vocabulary(Cow<'static, [u8]>);

impl Vocabulary {
    /// Numbers the words from 1. One that stands twice keeps its first number.
    pub fn new<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut entries: Vec<_> = words.into_iter().map(|word| Key::of(word.as_bytes())).zip(1..).collect();
        assert!((entries.len() as u64) < NUMBER_MASK);
        entries.sort_by_key(|(key, _)| key.0);
        entries.dedup_by_key(|(key, _)| *key);
        // Spare slots make the last seeds quick to find. If a bucket has none, more room ends that.
        let mut buckets = entries.len() * 9 / 8 / SLOTS_PER_BUCKET + 1;
        loop {
            if let Some(table) = Self::with_buckets(&entries, buckets) {
                return table;
            }
            buckets += buckets / 8 + 1;
        }
    }

    fn with_buckets(entries: &[(Key, u64)], count: usize) -> Option<Self> {
        let (mut seeds, mut slots) = (vec![0; count], vec![0; count * SLOTS_PER_BUCKET]);
        let mut buckets = vec![Vec::new(); count];
        entries.iter().for_each(|entry| buckets[entry.0.bucket(count)].push(*entry));
        buckets.sort_by_key(|bucket| Reverse(bucket.len()));
        for bucket in buckets.iter().filter(|bucket| !bucket.is_empty()) {
            let place = |index: usize, seed| bucket[index].0.slot(seed, count * SLOTS_PER_BUCKET);
            let is_free = |index, seed| {
                slots[place(index, seed)] == 0 && (0..index).all(|earlier| place(earlier, seed) != place(index, seed))
            };
            let seed = (0..=u16::MAX).find(|seed| (0..bucket.len()).all(|index| is_free(index, *seed)))?;
            seeds[bucket[0].0.bucket(count)] = seed;
            for (index, (key, number)) in bucket.iter().enumerate() {
                slots[place(index, seed)] = key.0 & !NUMBER_MASK | number;
            }
        }
        let seeds = seeds.into_iter().flat_map(u16::to_le_bytes);
        Some(Self(seeds.chain(slots.into_iter().flat_map(u64::to_le_bytes)).collect()))
    }

    /// From what `as_bytes` gave.
    pub const fn compiled(bytes: &'static [u8]) -> Self {
        Self(Cow::Borrowed(bytes))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Gives a word's number, or 0 if it has none.
    #[inline]
    pub fn numbers(&self) -> impl Fn(Key) -> u32 {
        let (seeds, slots) = self.0.split_at(self.0.len() / BUCKET_BYTES * SEED_BYTES);
        let (seeds, slots) = (seeds.as_chunks::<SEED_BYTES>().0, slots.as_chunks::<SLOT_BYTES>().0);
        move |key| {
            let seed = u16::from_le_bytes(seeds[key.bucket(seeds.len())]);
            let slot = u64::from_le_bytes(slots[key.slot(seed, slots.len())]);
            std::hint::select_unpredictable(slot ^ key.0 <= NUMBER_MASK, (slot & NUMBER_MASK) as u32, 0)
        }
    }

    pub fn contains(&self, word: &str) -> bool {
        self.numbers()(Key::of(word.as_bytes())) != 0
    }
}
