//! What one check of a document leaves for the next, so that a keystroke redoes only its own part.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use medrule_kg::{AgentId, FactId, Route};
use rustc_hash::FxHashMap;

use crate::conflict::Conflict;
use crate::finding::Evidence;
use crate::read::Reading;
use crate::structure::Form;
use crate::{CodeSet, Profile};

/// It serves one graph.
#[derive(Default)]
pub struct Cache {
    /// By the hash of a unit's text.
    pub(crate) readings: Memo<(u128, Form), Arc<Reading>>,
    pub(crate) conflicts: Memo<RegimenKey, Vec<([usize; 2], Conflict)>>,
    pub(crate) evidence: Memo<FactId, Arc<Evidence>>,
}

/// All that a regimen's conflicts depend on.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct RegimenKey {
    pub profile: Profile,
    pub rules: CodeSet,
    /// Each with the bits of its daily dose, and whether the writer answers for it.
    pub drugs: Vec<(AgentId, Route, Option<u32>, bool)>,
}

/// Each value with whether the present check has used it.
pub struct Memo<K, V>(RefCell<FxHashMap<K, (V, bool)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let mut values = self.0.borrow_mut();
        let (value, is_used) = values.entry(key).or_insert_with(|| (make(), true));
        *is_used = true;
        value.clone()
    }

    fn sweep(&mut self) {
        self.0.get_mut().retain(|_, (_, is_used)| std::mem::take(is_used));
    }
}

impl Cache {
    /// Lets go of what the check that has just ended did not use.
    pub(crate) fn sweep(&mut self) {
        self.readings.sweep();
        self.conflicts.sweep();
        self.evidence.sweep();
    }
}
