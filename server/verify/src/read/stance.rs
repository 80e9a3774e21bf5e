//! Which cue governs each drug, and what it says once "not", "was" and "mother" have had their turn.
//!
//! A cue that would take a drug out of the regimen reaches only a little way, since reaching too far hides a danger.

use std::ops::Range;

use super::Sig;
use super::items::{Item, Items};
use crate::lexicon::{Cue, Role};

/// From this reach on, a cue also crosses commas and "and".
const LONG_REACH: f32 = 6.0;
pub const FARTHEST: usize = 24;
/// How far a cue may stand from an everyday word and still show it to be a drug, in bytes.
pub const CUE_GAP: usize = 6;
/// The cues that can refer to a drug named earlier.
const MAY_STRAY: [Role; 6] = [Role::Stop, Role::Stopped, Role::Take, Role::InUse, Role::Refuse, Role::Intolerance];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    Taken,
    Started,
    /// Given or taken at some time, which may be over.
    Given,
    /// "Do you take…": the answer decides.
    Asked,
    Stopped,
    Past,
    Negated,
    Avoided,
    Allergic(Reaction),
    Considered,
    SomeoneElses,
    /// Named without a word on whether it is taken.
    Discussed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reaction {
    Intolerance,
    Allergy,
    Anaphylaxis,
}

/// A stance, and the words that gave it.
#[derive(Clone, Debug)]
pub struct Cued {
    pub stance: Stance,
    pub span: Range<usize>,
    /// It is in the past tense: "was started", "remained on".
    pub is_narrative: bool,
    /// "Switch to", "start … instead"
    pub replaces: bool,
}

impl Cued {
    /// Whether it stands just before a word and speaks of use, which shows that word to be a drug.
    pub fn leads_to(&self, word: &Range<usize>) -> bool {
        let says_use = matches!(self.stance, Stance::Taken | Stance::Started | Stance::Stopped | Stance::Allergic(_));
        says_use && self.span.end <= word.start && word.start - self.span.end <= CUE_GAP
    }
}

#[derive(Clone)]
pub struct Governor {
    pub cued: Cued,
    pub at: usize,
    pub cue: &'static Cue,
    /// Whether it also governs the other drugs of the list.
    spreads: bool,
}

impl Stance {
    pub fn is_taking(self) -> bool {
        matches!(self, Self::Taken | Self::Started | Self::Given | Self::Asked)
    }

    fn of(role: Role) -> Option<Self> {
        Some(match role {
            Role::Take | Role::InUse | Role::Kept => Self::Taken,
            Role::Ask => Self::Asked,
            Role::Start | Role::Begun | Role::SwitchTo | Role::SwitchedTo => Self::Started,
            Role::Given => Self::Given,
            Role::Stop | Role::Stopped | Role::Switch => Self::Stopped,
            Role::Not | Role::Refuse => Self::Negated,
            Role::Avoid => Self::Avoided,
            Role::Past | Role::Failed => Self::Past,
            Role::Allergy => Self::Allergic(Reaction::Allergy),
            Role::SevereAllergy => Self::Allergic(Reaction::Anaphylaxis),
            Role::Intolerance => Self::Allergic(Reaction::Intolerance),
            Role::Option => Self::Considered,
            Role::Describes => Self::Discussed,
            _ => return None,
        })
    }

    /// This stance under a word that comes before it, or nothing if that word does not bear on it.
    fn under(self, modifier: Role) -> Option<Self> {
        Some(match (modifier, self) {
            (Role::Not | Role::Refuse | Role::Avoid | Role::Option, Self::Stopped) => Self::Taken,
            // "Tried to stop", "forgot to stop", "instead of holding"
            (Role::Failed | Role::InUse | Role::Stopped, Self::Stopped) => Self::Taken,
            (Role::Relative, Self::Taken | Self::Stopped | Self::Negated) => Self::SomeoneElses,
            // "Continue the previous"
            (Role::Take, Self::Past) => Self::Taken,
            (Role::Not, Self::Allergic(_) | Self::Avoided | Self::Past) => Self::Discussed,
            (Role::Not | Role::Refuse, _) => Self::Negated,
            (_, _) if !self.is_taking() => return None,
            (Role::Stop | Role::Stopped, _) => Self::Stopped,
            (Role::Avoid, _) => Self::Avoided,
            (Role::Past | Role::Failed, Self::Taken | Self::Given | Self::Started) => Self::Past,
            (Role::Option, _) => Self::Considered,
            (Role::Start | Role::Begun | Role::SwitchTo | Role::SwitchedTo, _) => Self::Started,
            (Role::Take | Role::InUse | Role::Kept, _) => Self::Taken,
            _ => return None,
        })
    }
}

pub fn is_glue(item: Item) -> bool {
    matches!(item.role(), Some(Role::Glue | Role::Hedge | Role::Aux | Role::AuxPlural | Role::Link))
}

impl Items<'_> {
    /// The cue of each drug at `places`, and a last cue that refers to an earlier sentence.
    pub fn stances(&self, places: &[usize], sigs: &[Sig]) -> (Vec<Option<Cued>>, Option<Cued>) {
        let mut before: Vec<Option<Governor>> = Vec::with_capacity(places.len());
        for index in 0..places.len() {
            let found = self.cue_before(index, places, sigs, &before);
            before.push(found);
        }
        let mut after: Vec<Option<Governor>> = vec![None; places.len()];
        for (index, &at) in places.iter().enumerate().rev() {
            let next = places.get(index + 1).filter(|next| self.is_list(at, **next));
            after[index] = match next {
                Some(&next) => after[index + 1]
                    .clone()
                    .and_then(|shared| self.shared_with(at, next, shared, before[index].is_some())),
                None => self.cue_after(at),
            };
        }
        let mut cued: Vec<_> = (before.into_iter().zip(after).zip(places))
            .map(|((before, after), &at)| match (before, after) {
                (Some(before), Some(after)) if !overrules(&after, &before) => Some(self.settled(before, at)),
                (before, after) => after.or(before).map(|governor| self.settled(governor, at)),
            })
            .collect();

        let mut stray = None;
        let searched = if MAY_STRAY.iter().any(|role| self.has(*role)) { self.len() } else { 0 };
        for at in 0..searched {
            let Some(governor) = self.stray_cue(at) else { continue };
            let earlier = &places[..places.partition_point(|place| *place < at)];
            let named = earlier
                .iter()
                .rev()
                .take(FARTHEST)
                .position(|place| matches!(self.item(*place), Some(Item::Drug(Some(_)))));
            match named {
                Some(back) => cued[earlier.len() - 1 - back] = Some(self.settled(governor, at)),
                None => stray = Some(self.settled(governor, at)),
            }
        }
        (cued, stray)
    }

    fn cue_before(
        &self,
        index: usize,
        places: &[usize],
        sigs: &[Sig],
        earlier: &[Option<Governor>],
    ) -> Option<Governor> {
        let drug = places[index];
        let (mut strays, mut separated) = (0.0, false);
        for at in (0..drug).rev().take(FARTHEST) {
            match self.item(at)? {
                Item::Drug(name) => {
                    let shared = earlier[index - 1].clone()?;
                    let reach = shared.cue.value.unwrap_or_default();
                    if name.is_none() && !separated {
                        return (strays < reach && shared.spreads).then_some(shared);
                    }
                    let listed = self.is_list(at, drug) || reach >= LONG_REACH && strays < reach && separated;
                    // In "stop A, B 500 mg" the dose starts a new order.
                    let new_order = sigs[index].has_dose && !sigs[index - 1].has_dose && separated;
                    return (listed && shared.spreads && (shared.cued.stance.is_taking() || !new_order))
                        .then_some(shared);
                }
                Item::Cue(cue) if cue.forward && cue.role != Role::Relative => {
                    let reach = cue.value.unwrap_or_default();
                    let gives_examples = self.before(drug).and_then(Item::role) == Some(Role::Example);
                    let reaches = match cue.role {
                        // "Has tried acupuncture, massage and many drugs, including"
                        Role::Failed if gives_examples => !self.leads_to_verb(at),
                        // "Takes several drugs, including"
                        Role::Take if gives_examples && self.has(Role::Subject) => strays <= reach,
                        // "The pain stopped with"
                        Role::Stopped if matches!(self.word(at + 1), "with" | "after") => false,
                        _ => strays <= reach && (!separated || reach >= LONG_REACH),
                    };
                    let mut found = self.governor(at, cue).filter(|_| reaches)?;
                    // "Hold A but not B"
                    let follows_stop = earlier.last().and_then(Option::as_ref).is_some_and(|last| {
                        last.cued.stance == Stance::Stopped && at - places[index - 1] <= 2 && self.word(at) == "not"
                    });
                    if follows_stop {
                        found.cued.stance = Stance::Taken;
                    }
                    return Some(found);
                }
                Item::Cue(cue)
                    if cue.backward || matches!(cue.role, Role::Boundary | Role::Because | Role::Condition) =>
                {
                    return None;
                }
                Item::Mark(';' | '|') => return None,
                item if item.is_separator() => separated = true,
                item if is_glue(item) || item.is_sig() || item.role() == Some(Role::Example) => {}
                Item::Mark(_) => {}
                _ => strays += 1.0,
            }
        }
        None
    }

    fn cue_after(&self, drug: usize) -> Option<Governor> {
        let (mut strays, mut spreads, mut passive) = (0.0, true, false);
        for at in (drug + 1..self.len()).take(FARTHEST) {
            match self.item(at)? {
                Item::Cue(cue) if cue.backward || cue.role == Role::SwitchedTo && passive => {
                    if !cue.backward {
                        // "A was changed to B"
                        let cued =
                            Cued { stance: Stance::Stopped, span: self.span(at), is_narrative: false, replaces: false };
                        return self.names_other_drug(at, drug).then_some(Governor { cued, at, cue, spreads });
                    }
                    // "Zyrtec for my allergies" gives a reason, and no allergy to it.
                    if cue.role == Role::Allergy && (drug..at).any(|i| self.role(i) == Some(Role::Link)) {
                        return None;
                    }
                    let reach = if cue.role.is_past() { cue.value.unwrap_or_default() } else { 0.0 };
                    let governs_next = cue.forward && !passive && !cue.role.is_past() && self.has_object(at);
                    return self
                        .governor(at, cue)
                        .filter(|_| strays <= reach && !governs_next)
                        .map(|found| Governor { spreads, ..found });
                }
                Item::Cue(cue) => match cue.role {
                    Role::Aux => (spreads, passive) = (false, true),
                    Role::AuxPlural => passive = true,
                    Role::Not | Role::Glue | Role::Hedge | Role::Pronoun | Role::Link | Role::Ago => {}
                    Role::And | Role::Or | Role::Boundary | Role::Because | Role::Condition => return None,
                    _ if cue.forward => return None,
                    _ if Item::Cue(cue).is_sig() => {}
                    _ => strays += 1.0,
                },
                Item::Mark('(' | ':' | '|' | '—') => spreads = false,
                Item::Drug(Some(_)) | Item::Mark(';') => return None,
                Item::Mark(',') if self.role(at + 1) != Some(Role::Pronoun) => return None,
                Item::Number(_) | Item::Mark(_) => {}
                Item::Other | Item::Drug(None) => strays += 1.0,
            }
        }
        None
    }

    /// The cue after a list, for one of its earlier drugs: "A, B and C were held".
    fn shared_with(&self, drug: usize, next: usize, shared: Governor, has_own: bool) -> Option<Governor> {
        let between = || (drug + 1..next).filter_map(|at| self.item(at));
        if !between().any(Item::is_separator) {
            return Some(shared);
        }
        let closes_list = between().any(|item| item.is_separator() && item.role().is_some());
        let inside_list =
            (next + 1..shared.at).take(FARTHEST).any(|at| matches!(self.role(at), Some(Role::And | Role::Or)));
        let dated = shared.cue.role.is_past();
        (shared.spreads && (!has_own || dated) && (closes_list || inside_list)).then_some(shared)
    }

    /// A cue whose drug is a pronoun or is left out: "but stopped it", "; resume Monday".
    fn stray_cue(&self, at: usize) -> Option<Governor> {
        let Item::Cue(cue) = self.item(at)? else { return None };
        if !cue.backward || !MAY_STRAY.contains(&cue.role) {
            return None;
        }
        let mut passive = false;
        for item in (0..at).rev().take(FARTHEST).filter_map(|i| self.item(i)) {
            match item.role() {
                Some(Role::Aux | Role::AuxPlural) => passive = true,
                Some(Role::Pronoun | Role::Subject | Role::Not | Role::Ago | Role::Option) => {}
                _ if is_glue(item) => {}
                Some(Role::Boundary | Role::And) => break,
                _ if matches!(item, Item::Mark(',' | ';' | '(')) => break,
                _ => return None,
            }
        }
        // "Declined to take it" is about the drug; "declined to stop" and "refused to eat" are not.
        if let Some(to) = (at..=at + 1).find(|i| self.word(*i) == "to").filter(|_| cue.role == Role::Refuse) {
            let takes_it = matches!(self.role(to + 1), Some(Role::Take | Role::Start))
                && self.item(to + 2).is_none_or(|next| next.role() == Some(Role::Pronoun));
            return self.governor(at, cue).filter(|_| takes_it);
        }
        let object = at + 1 + usize::from(self.role(at + 1) == Some(Role::Take) && self.word(at + 1) != "on");
        let pronoun = self.role(object) == Some(Role::Pronoun) && !matches!(self.item(object + 1), Some(Item::Drug(_)));
        // "It stopped" may well be the bleeding.
        let active =
            cue.role == Role::Stopped && !passive && self.before(at).and_then(Item::role) == Some(Role::Pronoun);
        let resumes = matches!(cue.role, Role::Take | Role::InUse)
            && !(object..self.len()).take(FARTHEST).any(|i| matches!(self.item(i), Some(Item::Drug(_))));
        let ends = pronoun || !active && (resumes && self.len() - at <= 3 || !self.has_object(at));
        self.governor(at, cue).filter(|_| ends)
    }

    /// Whether a verb is followed by the thing it is done to.
    pub fn has_object(&self, verb: usize) -> bool {
        let skipped = |at: &usize| {
            matches!(self.role(*at), Some(Role::Glue | Role::Route)) || matches!(self.item(*at), Some(Item::Mark(':')))
        };
        let next = (verb + 1..self.len()).take(FARTHEST).find(|at| !skipped(at));
        next.and_then(|at| self.item(at)).is_some_and(|item| {
            matches!(item, Item::Drug(_) | Item::Other)
                || matches!(
                    item.role(),
                    Some(
                        Role::Decoy | Role::FollowUp | Role::Given | Role::NotDrug | Role::Reaction | Role::SideEffect
                    )
                )
                || item.role() == Some(Role::Take) && next.is_some_and(|at| self.word(at) != "on")
        })
    }

    /// Whether what follows is something done, as in "tried hard to lose weight".
    pub fn leads_to_verb(&self, cue: usize) -> bool {
        (cue + 1..=cue + 2).any(|at| self.word(at) == "to")
    }

    pub fn names_other_drug(&self, from: usize, drug: usize) -> bool {
        let name = |at| if let Some(Item::Drug(name)) = self.item(at) { Some(name) } else { None };
        let nearby = (from + 1..self.len()).take(5).take_while(|at| !self.item(*at).is_some_and(Item::is_separator));
        nearby.filter_map(name).any(|other| Some(other) != name(drug))
    }

    /// The cue at `at` under the words that modify it.
    pub fn governor(&self, at: usize, cue: &'static Cue) -> Option<Governor> {
        let mut cued = Cued {
            stance: Stance::of(cue.role)?,
            span: self.span(at),
            is_narrative: matches!(cue.role, Role::Begun | Role::Kept),
            replaces: false,
        };
        for before in (0..at).rev().take(8) {
            let item = self.item(before)?;
            if is_glue(item) || matches!(item.role(), Some(Role::Ago)) {
                continue;
            }
            // "In the past, he has been on"
            let opens_with_past = || (0..before).rev().take(2).any(|i| self.role(i).is_some_and(Role::is_past));
            if (item.role() == Some(Role::Subject) || matches!(item, Item::Mark(',')))
                && opens_with_past()
                && before <= 3
            {
                continue;
            }
            let bears = |role: &Role| match cue.role {
                Role::InUse => role.is_past() || *role == Role::Relative,
                // "The bleeding stopped on"
                _ => *role != Role::Stopped || self.word(at) != "on",
            };
            let Some(stance) = item.role().filter(bears).and_then(|role| cued.stance.under(role)) else { break };
            cued = Cued { stance, span: self.span(before).start..cued.span.end, ..cued };
        }
        Some(Governor { cued, at, cue, spreads: true })
    }
}

/// Whether the cue after a drug outweighs the one before it, as in "was on A, which was stopped".
fn overrules(after: &Governor, before: &Governor) -> bool {
    match after.cued.stance {
        Stance::Past => matches!(before.cued.stance, Stance::Taken | Stance::Given | Stance::Started),
        Stance::Allergic(_) => before.cued.stance != Stance::Negated,
        _ if after.cue.role == Role::Describes => false,
        Stance::Given => false,
        _ => {
            before.cued.stance.is_taking()
                || before.cued.stance == Stance::Past
                || after.cued.stance.is_taking() && before.cued.stance == Stance::Stopped
        }
    }
}
