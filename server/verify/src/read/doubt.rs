//! Whether a cue that would take a drug out of the regimen really does. In doubt, the drug stays.

use std::ops::Range;

use super::items::{Item, Items};
use super::sig::count;
use super::stance::{Cued, FARTHEST, Governor, Stance, is_glue};
use crate::lexicon::{Cue, Role};

impl Items<'_> {
    /// The cue's last word on `drug`.
    pub fn settled(&self, governor: Governor, drug: usize) -> Cued {
        if let Some(later) = self.taken_up(governor.cued.stance, governor.at.max(drug)) {
            return later.cued;
        }
        let Governor { mut cued, at, cue, .. } = governor;
        let stays = match cued.stance {
            Stance::Stopped | Stance::Negated | Stance::Avoided if self.is_taken_back() => true,
            Stance::Stopped if cue.role == Role::Switch => !self.switches_drug(at, drug),
            Stance::Stopped => self.is_hedged(at.min(drug), at) || self.is_yet_to_stop(at, cue, drug),
            Stance::Negated | Stance::Avoided => self.limits_use(at, cue, drug),
            _ => false,
        };
        if stays {
            cued.stance = Stance::Taken;
        } else if cued.stance == Stance::Negated && at < drug && self.describes_next_word(drug) {
            cued.stance = Stance::Discussed;
        }
        cued.replaces = cued.stance == Stance::Started && self.orders_replacement(at, cue, drug);
        cued
    }

    /// The words that say treatments failed, in a sentence that says nothing else of them.
    pub fn failure(&self) -> Option<Range<usize>> {
        let at = self.position(Role::Failed)?;
        let says_more = [Role::Not, Role::Take, Role::InUse, Role::Boundary].into_iter().any(|role| self.has(role));
        (!says_more && !self.leads_to_verb(at)).then(|| self.span(at))
    }

    /// The later cue that says a drug which was only discussed or recalled is taken: "and she will start it".
    fn taken_up(&self, stance: Stance, after: usize) -> Option<Governor> {
        let roles: &[Role] = match stance {
            Stance::Considered | Stance::Discussed => &[Role::Take, Role::Start, Role::Begun],
            Stance::Past => &[Role::Take],
            _ => return None,
        };
        let mut later = (after + 1..self.len()).take(FARTHEST).take_while(|at| {
            !matches!(self.item(*at), Some(Item::Drug(Some(_))))
                && !matches!(self.role(*at), Some(Role::Condition | Role::Hedge | Role::Defer))
        });
        let is_pronoun = |at: usize| self.role(at) == Some(Role::Pronoun);
        later.find_map(|at| {
            let Item::Cue(cue) = self.item(at)? else { return None };
            let refers_back = is_pronoun(at + 1) && !matches!(self.item(at + 2), Some(Item::Drug(_)))
                || at + 1 == self.len() && cue.role != Role::Take
                || is_pronoun(at.wrapping_sub(2)) && !self.has_object(at);
            let is_verb = roles.contains(&cue.role) && self.word(at) != "on";
            (is_verb && refers_back).then(|| self.governor(at, cue))?.filter(|found| found.cued.stance.is_taking())
        })
    }

    /// "Told to stop A, but she did not"
    fn is_taken_back(&self) -> bool {
        let last_word = (0..self.len()).rev().take(3).find(|at| !matches!(self.item(*at), Some(Item::Mark(_))));
        last_word.and_then(|at| self.role(at)) == Some(Role::Contrary)
    }

    /// "Change A to B", and not "change A to 20 mg".
    fn switches_drug(&self, at: usize, drug: usize) -> bool {
        (at.max(drug) + 1..self.len())
            .take(8)
            .any(|i| matches!(self.word(i), "to" | "with" | "for" | "by") && self.names_other_drug(i, drug))
    }

    /// Whether the stop is asked about or spoken against, or waits for a date or a symptom.
    fn is_yet_to_stop(&self, at: usize, cue: &Cue, drug: usize) -> bool {
        if cue.role != Role::Stop && !(at.saturating_sub(2)..at).any(|i| self.word(i) == "be") {
            return false;
        }
        let held_for_symptom = at >= drug
            && self.word(at + 1) == "for"
            && self.item(at + 2).is_some_and(|item| {
                matches!(item, Item::Other | Item::Drug(None)) || item.role() == Some(Role::SideEffect)
            });
        let counts_days = |i: usize| {
            self.role(i) == Some(Role::DeferCount) && self.word(i) != "x" && self.item(i + 1).and_then(count).is_some()
        };
        held_for_symptom
            || self.is_question
            || self.is_put_off(at, drug)
            || self.rest_of_clause(at, drug).any(counts_days)
            || self.is_denied(at)
            || at < drug && self.is_judged_badly(drug)
    }

    /// "Stopping A would be risky", "stopping A is not needed"
    fn is_judged_badly(&self, drug: usize) -> bool {
        let linking = (drug + 1..self.len()).take(4).map_while(|at| self.item(at).filter(|item| is_glue(*item)));
        let roles: Vec<_> = linking.filter_map(Item::role).collect();
        let is_denied = matches!(self.role(drug + 1 + roles.len()), Some(Role::Not | Role::Refuse));
        roles.iter().any(|role| matches!(role, Role::Aux | Role::AuxPlural))
            && (is_denied || roles.contains(&Role::Hedge))
    }

    /// "Do not take more than 40 mg of A", "does not take A regularly", "do not take A at night"
    fn limits_use(&self, at: usize, cue: &Cue, drug: usize) -> bool {
        let past_sig = (drug + 1..self.len()).take(FARTHEST).find(|i| !self.item(*i).is_some_and(Item::is_sig));
        (at..drug).take(FARTHEST).chain(past_sig).any(|i| self.role(i) == Some(Role::Extent))
            || cue.role == Role::Take && self.role(drug + 1) == Some(Role::Frequency)
    }

    /// In "no A side effects" it is not A that is denied.
    fn describes_next_word(&self, drug: usize) -> bool {
        let next = drug + 1 + usize::from(self.role(drug + 1) == Some(Role::Form));
        matches!(self.role(next), Some(Role::SideEffect | Role::Reaction | Role::Trait | Role::InUse | Role::Decoy))
    }

    /// Only an order ends the drug that it replaces. A switch that is past, offered or yet to come ends nothing.
    fn orders_replacement(&self, at: usize, cue: &Cue, drug: usize) -> bool {
        let says_instead = || self.rest_of_clause(at, drug).any(|i| self.role(i) == Some(Role::Instead));
        // The cues that can also follow a drug are participles: "prescribed", "ordered".
        (cue.role == Role::SwitchTo || cue.role == Role::Start && !cue.backward && says_instead())
            && matches!(self.before(at), None | Some(Item::Mark(':' | ';')))
            && self.days_ago(drug).is_none_or(|days| days < 1.0)
            && !self.has(Role::Boundary)
            && !self.is_question
            && !self.is_put_off(at, drug)
    }

    /// Whether an "if" or a "next week" governs the cue.
    fn is_put_off(&self, at: usize, drug: usize) -> bool {
        let mut earlier = (0..at).rev().take(FARTHEST).take_while(|i| !matches!(self.item(*i), Some(Item::Mark(';'))));
        earlier.any(|i| self.role(i) == Some(Role::Condition))
            || self.rest_of_clause(at, drug).any(|i| matches!(self.role(i), Some(Role::Defer | Role::Condition)))
    }

    /// Whether "may", "wants" or "whether" leads up to a cue, or to the drug at `first` that stands before it.
    fn is_hedged(&self, first: usize, at: usize) -> bool {
        let leads = |i: &usize| self.item(*i).is_some_and(is_glue) || self.role(*i) == Some(Role::Subject);
        let is_hedged =
            |end: usize| (0..end).rev().take(FARTHEST).take_while(leads).any(|i| self.role(i) == Some(Role::Hedge));
        self.has(Role::Hedge) && (is_hedged(at) || is_hedged(first))
    }

    /// Whether "not" stands one word off, as in "do not abruptly stop".
    fn is_denied(&self, at: usize) -> bool {
        let earlier = (0..at).rev().take(FARTHEST).filter_map(|i| self.item(i));
        let mut words = earlier.filter(|item| !is_glue(*item));
        matches!(words.next(), Some(Item::Other)) && words.next().and_then(Item::role) == Some(Role::Not)
    }

    /// The items after a cue and its drug, up to the next order or reason.
    fn rest_of_clause(&self, at: usize, drug: usize) -> impl Iterator<Item = usize> {
        use Role::{Ago, Because, Begun, Boundary, InUse, Start, SwitchTo, SwitchedTo, Take};
        (at.max(drug) + 1..self.len()).take(FARTHEST).take_while(|i| {
            let follows_up = self.role(*i) == Some(Role::FollowUp) && self.before(*i).is_some_and(Item::is_separator);
            !matches!(self.item(*i), Some(Item::Mark(';')))
                && !follows_up
                && !matches!(
                    self.role(*i),
                    Some(Boundary | Start | SwitchTo | SwitchedTo | Begun | Take | InUse | Because | Ago)
                )
        })
    }
}
