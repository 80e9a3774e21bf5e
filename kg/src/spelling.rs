//! Near misses of drug names.

use std::sync::LazyLock;

use fst::Set;

use crate::{Entity, Graph, NameId};

static ENGLISH: LazyLock<Set<&[u8]>> = LazyLock::new(|| set(include_bytes!(concat!(env!("OUT_DIR"), "/english.fst"))));
/// Real substances that the graph lacks. One of these is no misspelling of another drug.
static SUBSTANCES: LazyLock<Set<&[u8]>> =
    LazyLock::new(|| set(include_bytes!(concat!(env!("OUT_DIR"), "/substances.fst"))));

const SHORTEST: usize = 5;
const SHORTEST_WITH_TWO_SLIPS: usize = 9;

fn set(bytes: &'static [u8]) -> Set<&'static [u8]> {
    Set::new(bytes).expect("the build script wrote this set")
}

pub(crate) fn compiled_size() -> usize {
    ENGLISH.as_fst().size() + SUBSTANCES.as_fst().size()
}

/// Whether a lower-case word is in the dictionary.
pub fn is_english(word: &str) -> bool {
    ENGLISH.contains(word) || word.strip_suffix('s').is_some_and(|stem| ENGLISH.contains(stem))
}

/// A one-word name, with a cheap test that rules most of them out.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    name: NameId,
    letters: u32,
    length: usize,
}

fn letters(word: &str) -> u32 {
    word.bytes().fold(0, |set, letter| set | 1 << (letter % 32))
}

impl Graph {
    /// The drug name that a lower-case word misspells, if exactly one drug is nearest.
    pub fn near_miss(&self, word: &str) -> Option<NameId> {
        if word.len() < SHORTEST || is_english(word) || SUBSTANCES.contains(word) {
            return None;
        }
        let slips = if word.len() < SHORTEST_WITH_TWO_SLIPS { 1 } else { 2 };
        let present = letters(word);
        let mut near: Vec<_> = (self.spellings.get_or_init(|| self.candidates()).iter())
            .filter(|c| {
                c.length.abs_diff(word.len()) <= slips && (c.letters ^ present).count_ones() as usize <= 2 * slips
            })
            .map(|candidate| (strsim::osa_distance(word, &self.name(candidate.name).text), candidate.name))
            .filter(|(distance, _)| *distance <= slips)
            .collect();
        // Of a drug's spellings, offer the generic name. Of two drugs equally near, only one may have facts.
        let rank = |&(distance, id): &(usize, NameId)| {
            (distance, !self.name(id).entity.agents().iter().any(|drug| self.has_interaction_facts(*drug)))
        };
        near.sort_by_key(|found| (rank(found), self.find_agent(&self.name(found.1).text).is_none()));
        let best = near.first()?;
        let mut rivals = near.iter().take_while(|other| rank(other) == rank(best));
        rivals.all(|other| self.name(other.1).entity == self.name(best.1).entity).then_some(best.1)
    }

    fn candidates(&self) -> Vec<Candidate> {
        self.names()
            .filter(|(_, name)| matches!(name.entity, Entity::Drugs(_)) && name.guard.is_none())
            .filter(|(_, name)| name.text.len() >= SHORTEST && name.text.bytes().all(|b| b.is_ascii_lowercase()))
            .map(|(id, name)| Candidate { name: id, letters: letters(&name.text), length: name.text.len() })
            .collect()
    }
}
