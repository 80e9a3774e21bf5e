//! A unit as a row of items: drugs, cues, numbers, punctuation and other words.

use std::ops::Range;
use std::sync::OnceLock;

use medrule_kg::{Graph, Hit, NameId, Shape, Words, are_headwords, is_english};

use super::{Cued, DrugWord, is_in_address};
use crate::lexicon::{CUES, Cue, Role};

pub const SHORTEST_UNKNOWN_NAME: usize = 4;

#[derive(Clone, Copy, Debug)]
pub enum Item {
    /// A name, or a word that may be one.
    Drug(Option<NameId>),
    Cue(&'static Cue),
    Number(f32),
    Mark(char),
    Other,
}

pub struct Items<'a> {
    pub text: &'a str,
    pub words: &'a Words,
    pub is_question: bool,
    list: Vec<(Item, Range<usize>)>,
    /// The places of the drugs among them.
    drugs: Vec<usize>,
    /// A bit for each role among them.
    roles: u64,
}

impl<'a> Items<'a> {
    pub fn new(text: &'a str, words: &'a Words, names: Vec<Hit<NameId>>, graph: &Graph) -> Self {
        let count = words.list().len();
        // The longest name or cue that starts at each word. A word whose item is still open covers nothing.
        let settled =
            are_headwords(words).enumerate().map(|(at, is_word)| (Item::Other, at..at + usize::from(is_word)));
        let mut list: Vec<(Item, Range<usize>)> = settled.collect();
        let in_name = |cue: &Range<usize>| {
            let next = names.get(names.partition_point(|name| name.words.end <= cue.start));
            next.is_some_and(|name| name.words.start < cue.end)
        };
        // ": no" answers for the drug before it only where nothing follows, unlike "Plan: no further warfarin".
        let runs_on = |cue: &Range<usize>| {
            words.list()[cue.start].shape == Shape::Mark
                && words.get(cue.start) == ":"
                && words.list().get(cue.end).is_some_and(|next| next.shape == Shape::Letters)
        };
        CUES.find_all(words, |cue| {
            if !in_name(&cue.words) && !runs_on(&cue.words) {
                list[cue.words.start] = (Item::Cue(cue.value), cue.words.clone());
            }
        });
        for name in &names {
            list[name.words.start] = (Item::Drug(Some(name.value)), name.words.clone());
        }

        let may_be_hyphenated = memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some();
        let (mut at, mut kept, mut drugs, mut roles) = (0, 0, Vec::new(), 0);
        while at < count {
            let hyphenated = may_be_hyphenated.then(|| hyphenated_name(text, words, at, graph)).flatten();
            list[kept] = match hyphenated {
                Some(name) => (name, at..at + 2),
                None if list[at].1.is_empty() => (plain_item(text, words, at), at..at + 1),
                None => list[at].clone(),
            };
            if matches!(list[kept].0, Item::Drug(_)) {
                drugs.push(kept);
            }
            roles |= list[kept].0.role().map_or(0, Role::bit);
            (at, kept) = (list[kept].1.end, kept + 1);
        }
        list.truncate(kept);
        let is_question = text.trim_end_matches(['*', '"', '_', ')']).ends_with('?') || roles & Role::Ask.bit() != 0;
        Self { text, words, is_question, list, drugs, roles }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn item(&self, index: usize) -> Option<Item> {
        self.list.get(index).map(|(item, _)| *item)
    }

    pub fn before(&self, index: usize) -> Option<Item> {
        self.item(index.checked_sub(1)?)
    }

    pub fn role(&self, index: usize) -> Option<Role> {
        self.item(index)?.role()
    }

    pub fn has(&self, role: Role) -> bool {
        self.roles & role.bit() != 0
    }

    pub fn position(&self, role: Role) -> Option<usize> {
        self.has(role).then(|| self.list.iter().position(|(item, _)| item.role() == Some(role)))?
    }

    /// An order to stop every drug, with no "if", "before surgery" or "except".
    pub fn stop_all(&self) -> Option<Range<usize>> {
        let at = self.position(Role::StopAll)?;
        let doubts = [Role::Condition, Role::Defer, Role::Not, Role::Option, Role::Hedge];
        let qualified = self.is_question || doubts.into_iter().any(|role| self.has(role));
        let ends = self.item(at + 1).is_none_or(|next| {
            matches!(next, Item::Mark(',' | ';')) || matches!(next.role(), Some(Role::Ago | Role::And))
        });
        (ends && !qualified && !self.has(Role::Boundary)).then(|| self.span(at))
    }

    pub fn span(&self, index: usize) -> Range<usize> {
        self.words.span(&self.list[index].1)
    }

    /// The last folded word of an item.
    pub fn word(&self, index: usize) -> &str {
        self.list.get(index).map_or("", |(_, words)| self.words.get(words.end - 1))
    }

    /// The unit's drug words, and a cue that none of them claims.
    pub fn drug_words(&self, graph: &Graph) -> (Vec<DrugWord>, Option<Cued>) {
        let places = &self.drugs;
        let sigs: Vec<_> = places.iter().map(|at| self.sig(*at)).collect();
        let (cued, stray) = self.stances(places, &sigs);
        let sure =
            |at: usize| matches!(self.item(at), Some(Item::Drug(Some(name))) if graph.name(name).guard.is_none());
        let mut drugs: Vec<DrugWord> = Vec::with_capacity(places.len());
        for (index, ((&at, sig), cued)) in places.iter().zip(sigs).zip(cued).enumerate() {
            let Some(Item::Drug(name)) = self.item(at) else { continue };
            let previous =
                index.checked_sub(1).map(|index| places[index]).filter(|previous| self.is_list(*previous, at));
            let next = places.get(index + 1).copied().filter(|next| self.is_list(at, *next));
            let lead = self.lead_in(at);
            let in_brackets =
                index > 0 && !(places[index - 1]..at).any(|i| matches!(self.item(i), Some(Item::Mark(')' | ';'))));
            let continues_examples = (previous.is_some()
                || in_brackets && matches!(self.before(at), Some(Item::Mark(','))))
                && drugs.last().is_some_and(|last| last.is_example)
                && !sig.has_dose;
            let is_example = lead == Some(Role::Example) || continues_examples;
            let heads_entry = matches!(self.before(at), None | Some(Item::Mark(',' | ':' | ';' | '|')))
                || previous.is_some() && lead == Some(Role::And);
            let beside_drug = previous.is_some_and(sure) || next.is_some_and(sure);
            // Most rare words are anatomy and the like, and nothing here can show them to be drugs.
            let span = self.span(at);
            let is_cued = cued.as_ref().is_some_and(|cued| cued.leads_to(&span));
            let may_be_drug = name.is_some() || heads_entry || beside_drug || is_cued || sig.dose_follows;
            let written = &self.text[span.clone()];
            drugs.push(DrugWord {
                name,
                near_miss: OnceLock::new(),
                cued,
                sig,
                is_alternative: previous.is_some_and(|from| (from..at).any(|i| self.role(i) == Some(Role::Or)))
                    || continues_examples,
                is_example,
                may_be_drug,
                heads_entry,
                beside_drug,
                capitalized: written.starts_with(char::is_uppercase)
                    && (at > 0 || !written.contains(char::is_lowercase)),
                is_measured: self.is_measured(at),
                is_trait: self.role(at + 1) == Some(Role::Trait),
                reaction: may_be_drug.then(|| self.reaction(at)).flatten(),
                blames_reaction: may_be_drug && self.blames_reaction(at),
                days_ago: may_be_drug.then(|| self.days_ago(at)).flatten(),
                span,
            });
        }
        // In "A, B or C" the last word makes them all alternatives.
        for index in (2..drugs.len()).rev() {
            let comma = matches!(self.before(places[index - 1]), Some(Item::Mark(',')));
            let undosed = !drugs[index - 2].sig.has_dose;
            if drugs[index].is_alternative && comma && undosed && self.is_list(places[index - 2], places[index - 1]) {
                drugs[index - 1].is_alternative = true;
            }
        }
        (drugs, stray)
    }

    /// The role of the word that leads in to `at`, past articles and commas.
    fn lead_in(&self, at: usize) -> Option<Role> {
        let skipped = |item: &Item| matches!(item, Item::Mark(',')) || item.role() == Some(Role::Glue);
        (0..at).rev().take(3).filter_map(|i| self.item(i)).find(|item| !skipped(item))?.role()
    }

    /// Whether two drugs stand in one list, with only doses and separators between them.
    pub fn is_list(&self, first: usize, second: usize) -> bool {
        (first + 1..second).all(|at| self.item(at).is_some_and(Item::is_list_filler))
    }
}

impl Item {
    pub fn role(self) -> Option<Role> {
        if let Self::Cue(cue) = self { Some(cue.role) } else { None }
    }

    pub fn is_sig(self) -> bool {
        use Role::{Count, Form, Frequency, Period, Route, Unit};
        matches!(self, Self::Number(_) | Self::Mark('%' | '#'))
            || matches!(self.role(), Some(Unit | Frequency | Route | Form | Count | Period))
    }

    pub fn is_separator(self) -> bool {
        matches!(self, Self::Mark(',')) || matches!(self.role(), Some(Role::And | Role::Or))
    }

    fn is_list_filler(self) -> bool {
        self.is_sig()
            || self.is_separator()
            || matches!(self, Self::Mark('(' | ')'))
            || matches!(self.role(), Some(Role::Glue | Role::Example))
    }
}

fn plain_item(text: &str, words: &Words, at: usize) -> Item {
    let word = || words.get(at);
    match words.list()[at].shape {
        Shape::Number => word().parse().map_or(Item::Other, Item::Number),
        Shape::Mark => Item::Mark(word().chars().next().unwrap_or_default()),
        Shape::Letters if word().len() < SHORTEST_UNKNOWN_NAME || !word().is_ascii() || is_english(word()) => {
            Item::Other
        }
        Shape::Letters if is_in_address(text, words.list()[at].span.start) => Item::Other,
        Shape::Letters => Item::Drug(None),
    }
}

/// A name that a hyphen at the end of a line cuts in two.
fn hyphenated_name(text: &str, words: &Words, at: usize, graph: &Graph) -> Option<Item> {
    let gap = &text[words.list()[at].span.end..words.list().get(at + 1)?.span.start];
    if !(gap.starts_with("-\n") || gap.starts_with("-\r")) {
        return None;
    }
    let name = graph.lookup(&[words.get(at), words.get(at + 1)].concat())?;
    (!graph.name(name).entity.agents().is_empty()).then_some(Item::Drug(Some(name)))
}
