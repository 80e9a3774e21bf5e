//! Tells the units that cannot bear on any drug, which are most of a note, from those that need reading.
//!
//! It may send any unit to be read. It must pass over none that `fold` would find a mention in. A unit that
//! it sends has its cues searched again, which costs less than keeping those of every unit.

use medrule_kg::{Shape, Words, are_headwords, is_english};

use super::items::SHORTEST_UNKNOWN_NAME;
use super::stance::CUE_GAP;
use crate::lexicon::{CUES, Role};

/// These bear on drugs that stand far away.
const FAR_REACHING: [Role; 3] = [Role::Procedural, Role::StopAll, Role::Failed];

/// Whether a unit that holds no name has nothing to say while no drug is near.
pub fn is_idle(text: &str, words: &Words) -> bool {
    let list = words.list();
    // It may introduce options, or hold a name that a line break cuts in two.
    if list.len() > u128::BITS as usize
        || text.ends_with([':', '*'])
        || memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some()
    {
        return false;
    }
    // A bit for each word at which a cue ends that governs what follows.
    let (mut governors, mut roles) = (0u128, 0u64);
    CUES.find_all(words, |cue| {
        governors |= u128::from(cue.value.forward) << (cue.words.end - 1);
        roles |= cue.value.role.bit();
    });
    if FAR_REACHING.iter().any(|role| roles & role.bit() != 0) {
        return false;
    }
    let unlisted =
        are_headwords(words).enumerate().filter(|(at, is_word)| !is_word && list[*at].shape == Shape::Letters);
    let rare = unlisted.map(|(at, _)| at).filter(|at| {
        let word = words.get(*at);
        word.len() >= SHORTEST_UNKNOWN_NAME && !is_english(word)
    });
    rare.enumerate().all(|(earlier, at)| {
        let near = (0..at).rev().take_while(|before| list[at].span.start - list[*before].span.end <= CUE_GAP);
        let heads_entry = at == 0 || list[at - 1].shape == Shape::Mark || earlier > 0 && roles & Role::And.bit() != 0;
        let is_cued = near.into_iter().any(|before| governors >> before & 1 != 0);
        let is_dosed =
            roles & Role::Unit.bit() != 0 && list.get(at + 1).is_some_and(|next| next.shape == Shape::Number);
        !(heads_entry || is_cued || is_dosed)
    })
}
