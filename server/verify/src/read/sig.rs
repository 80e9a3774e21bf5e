//! What stands beside a drug's name: dose, frequency, route, a reaction, a date.

use std::ops::Range;

use medrule_kg::Route;

use super::Reaction;
use super::items::{Item, Items};
use crate::lexicon::Role;

/// How many items after a name can still describe it.
const REACH: usize = 16;
const YEARS: std::ops::RangeInclusive<f32> = 1950.0..=2100.0;

#[derive(Clone, Debug, Default)]
pub struct Sig {
    pub has_dose: bool,
    /// Whether the dose follows the name with nothing between.
    pub dose_follows: bool,
    pub has_frequency: bool,
    pub milligrams: Option<f32>,
    pub doses_a_day: Option<f32>,
    pub dose_span: Option<Range<usize>>,
    pub route: Option<Route>,
}

impl Items<'_> {
    pub fn sig(&self, drug: usize) -> Sig {
        let mut sig = Sig::default();
        let (mut stated, mut form, mut strays, mut tablets) = (None, None, 0, 1.0);
        for at in (drug + 1..self.len()).take(REACH) {
            let Some(item) = self.item(at) else { break };
            match item {
                Item::Cue(cue) => match (cue.role, self.before(at)) {
                    (Role::Unit, Some(Item::Number(amount))) => {
                        sig.dose_follows |= at == drug + 2;
                        sig.has_dose = true;
                        let milligrams = cue.value.map(|scale| amount * scale);
                        // Of several doses the highest counts, unless it is "from 40 mg to 20 mg".
                        let replaces = self.word(at - 2) == "to" && (drug..at).any(|i| self.word(i) == "from");
                        if milligrams > sig.milligrams || sig.dose_span.is_none() || replaces {
                            sig.milligrams = milligrams;
                            sig.dose_span = Some(self.span(at - 1).start..self.span(at).end);
                        }
                    }
                    (Role::Frequency, _) => {
                        sig.has_frequency = true;
                        sig.doses_a_day = sig.doses_a_day.or(cue.value);
                    }
                    (Role::Route, _) => stated = stated.or(cue.route),
                    (Role::Form, before) if strays == 0 => {
                        form = form.or(cue.route);
                        if sig.has_dose && cue.route == Some(Route::Systemic) {
                            tablets = before.and_then(count).unwrap_or(tablets);
                        }
                    }
                    (Role::And | Role::Or | Role::Boundary | Role::Because | Role::LabUnit, _) => break,
                    (Role::Count | Role::Period | Role::Form | Role::Unit | Role::Glue | Role::Hedge, _) => {}
                    _ => strays += 1,
                },
                Item::Mark('%') if at == drug + 2 => form = form.or(Some(Route::Skin)),
                // A second name in brackets is the same product.
                Item::Drug(Some(_)) if matches!(self.before(at), Some(Item::Mark('('))) => {}
                Item::Drug(Some(_)) | Item::Mark(';') => break,
                Item::Drug(None) if self.role(at + 2) == Some(Role::Unit) => break,
                Item::Mark(',') if !self.item(at + 1).is_some_and(Item::is_sig) || self.introduces_drug(at + 1) => {
                    break;
                }
                Item::Number(_) | Item::Mark(_) => {}
                Item::Other | Item::Drug(None) => strays += 1,
            }
            if strays > 3 {
                break;
            }
        }
        if let Some(Item::Cue(cue)) = self.before(drug).filter(|item| item.role() == Some(Role::Route)) {
            // In "Lasix PO lisinopril" the route is the drug's before it.
            let follows_sig =
                self.before(drug - 1).is_some_and(|item| item.is_sig() || matches!(item, Item::Drug(Some(_))));
            stated = stated.or(cue.route.filter(|_| !follows_sig));
        }
        if matches!(self.before(drug), Some(Item::Mark('%'))) {
            form = form.or(Some(Route::Skin));
        }
        // "40 mg of simvastatin"
        if let (false, Some(unit)) = (sig.has_dose || self.word(drug.wrapping_sub(1)) != "of", drug.checked_sub(2))
            && let (Some(Item::Cue(cue)), Some(Item::Number(amount))) = (self.item(unit), self.before(unit))
            && cue.role == Role::Unit
        {
            (sig.has_dose, sig.milligrams) = (true, cue.value.map(|scale| amount * scale));
        }
        sig.milligrams = sig.milligrams.map(|each| each * tablets);
        sig.dose_span = sig.dose_span.filter(|_| tablets == 1.0);
        sig.route = stated.or(form);
        sig
    }

    /// Whether the route at `at` belongs to the next drug, as in ", topical ketoconazole".
    fn introduces_drug(&self, at: usize) -> bool {
        self.role(at) == Some(Role::Route) && matches!(self.item(at + 1), Some(Item::Drug(_) | Item::Other))
    }

    /// Whether the name is that of something measured, as in "potassium was 4.1" or "iron deficiency".
    pub fn is_measured(&self, drug: usize) -> bool {
        let filler =
            |item: Item| matches!(item, Item::Mark(':' | '=')) || matches!(item.role(), Some(Role::Aux | Role::Link));
        let at = drug + 1 + usize::from(self.item(drug + 1).is_some_and(filler));
        match self.item(at) {
            Some(Item::Number(_)) => {
                !matches!(self.role(at + 1), Some(Role::Unit | Role::Form | Role::Frequency | Role::Route))
            }
            _ => self.role(drug + 1) == Some(Role::NotDrug),
        }
    }

    /// The items from `drug` to the next drug that is not in its list, or to the end of the clause.
    fn remarks(&self, drug: usize) -> impl Iterator<Item = usize> {
        let ends = move |at: usize| match self.item(at) {
            Some(Item::Drug(Some(_))) => !self.is_list(drug, at),
            item => matches!(item, Some(Item::Mark(';'))),
        };
        (drug + 1..self.len()).take(REACH).take_while(move |at| !ends(*at))
    }

    pub fn reaction(&self, drug: usize) -> Option<Reaction> {
        let own = self.remarks(drug).take_while(|at| !matches!(self.item(*at), Some(Item::Drug(Some(_)))));
        let named = own.filter_map(|at| match self.role(at)? {
            _ if self.before(at).and_then(Item::role) == Some(Role::Not) => None,
            Role::Anaphylaxis => Some(Reaction::Anaphylaxis),
            Role::Reaction => Some(Reaction::Allergy),
            Role::SideEffect => Some(Reaction::Intolerance),
            _ => None,
        });
        named.max()
    }

    pub fn blames_reaction(&self, drug: usize) -> bool {
        self.remarks(drug)
            .any(|at| self.role(at) == Some(Role::Because) || matches!(self.word(at), "(" | "after" | "for"))
    }

    /// The least time since the event that the clause dates.
    pub fn days_ago(&self, drug: usize) -> Option<f32> {
        let earlier = (0..drug).rev().take(REACH).take_while(|at| {
            !matches!(self.item(*at), Some(Item::Drug(Some(_)) | Item::Mark(';')))
                && self.role(*at) != Some(Role::Boundary)
        });
        let later = self.remarks(drug).take_while(|at| !matches!(self.role(*at), Some(Role::Because | Role::Boundary)));
        later.chain(earlier).find_map(|at| match (self.item(at)?, self.before(at)) {
            (Item::Cue(cue), _) if cue.role == Role::Ago => cue.value,
            (Item::Cue(cue), before) if cue.role == Role::Period && self.role(at + 1) == Some(Role::AgoCount) => {
                Some(cue.value? * before.and_then(count).unwrap_or(1.0))
            }
            (Item::Number(year), _) if YEARS.contains(&year) && self.word(at.wrapping_sub(1)) == "in" => Some(LONG_AGO),
            _ => None,
        })
    }
}

/// A bare year says only that it was a while ago, since a note need not give its own date.
const LONG_AGO: f32 = 120.0;

pub fn count(item: Item) -> Option<f32> {
    match item {
        Item::Number(number) => Some(number),
        Item::Cue(cue) if cue.role == Role::Count => cue.value,
        _ => None,
    }
}
