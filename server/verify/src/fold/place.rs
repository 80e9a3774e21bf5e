//! What a drug word says once its section and its speaker are known.

use medrule_kg::{Entity, Graph, Route};

use super::sections::Open;
use super::{Mention, Passage, Spelling};
use crate::lexicon::Section;
use crate::read::{DrugWord, Reaction, Sig, Stance};
use crate::speakers::Speaker;

/// A drug given longer ago than this, with no word that it goes on, is over.
const RECENT_DAYS: f32 = 13.0;

pub struct Place<'a> {
    pub passage: &'a Passage,
    pub index: usize,
    pub open: &'a Open,
    pub is_procedure: bool,
}

impl Place<'_> {
    pub fn mention(&self, word: &DrugWord, spelling: Spelling, graph: &Graph) -> Mention {
        let mut mention = Mention {
            span: self.passage.place(&word.span),
            spelling,
            agents: Vec::new(),
            because: word.cued.as_ref().map(|cued| self.passage.place(&cued.span)),
            route: word.sig.route,
            speaker: self.passage.unit.speaker,
            in_regimen: false,
            stance: word.cued.as_ref().map_or(Stance::Taken, |cued| cued.stance),
            firm: word.cued.is_some() || word.sig.has_dose,
            ends_use: false,
            replaces: word.cued.as_ref().is_some_and(|cued| cued.replaces),
            is_narrative: word.cued.as_ref().is_none_or(|cued| cued.is_narrative || cued.stance == Stance::Given)
                && !word.sig.has_frequency
                && word.days_ago.is_none_or(|days| days > RECENT_DAYS),
            section: self.open.section,
            passage: self.index,
            choice: 0,
            sig: Sig {
                dose_span: word.sig.dose_span.as_ref().map(|span| self.passage.place(span)),
                ..word.sig.clone()
            },
            days_ago: word.days_ago,
        };
        let name = mention.name().map(|name| graph.name(name));
        if let Some(name) = name {
            mention.agents = name.entity.agents().to_vec();
            mention.route = mention.route.or((name.route != Route::Systemic).then_some(name.route));
        }
        if let Some(stance) = self.section_stance(word) {
            (mention.stance, mention.firm, mention.because) = (stance, true, Some(self.open.heading.clone()));
        }
        let is_class = name.is_some_and(|name| matches!(name.entity, Entity::Class(_)));
        let over = word.days_ago.is_some_and(|days| days > RECENT_DAYS);
        mention.stance = match (mention.stance, word.reaction) {
            _ if self.passage.reading.is_caveat => Stance::Discussed,
            (Stance::Allergic(stated), named) => Stance::Allergic(
                named.map_or(stated, |named| if stated == Reaction::Anaphylaxis { stated } else { named }),
            ),
            (Stance::Stopped | Stance::Past, Some(reaction))
                if word.blames_reaction || mention.section.lists_drugs() =>
            {
                mention.ends_use = mention.stance == Stance::Stopped;
                Stance::Allergic(reaction)
            }
            (stance, _) if stance.is_taking() && self.is_in_general(word) => Stance::Discussed,
            (Stance::Taken | Stance::Given, _) if word.is_trait => Stance::Discussed,
            (Stance::Given, _) if is_class => Stance::Discussed,
            (Stance::Given, _) if over => Stance::Past,
            // "He was placed on many drugs, including…"
            (Stance::Started, _) if word.is_example && mention.is_narrative && mention.section != Section::Plan => {
                Stance::Past
            }
            // A drug considered at a given dose is as good as proposed.
            (Stance::Considered, _)
                if word.sig.has_dose && word.sig.has_frequency && mention.section != Section::Options =>
            {
                Stance::Started
            }
            (Stance::Taken, _) if !mention.firm && (is_class || word.is_example) => Stance::Discussed,
            (stance, _) if mention.speaker == Speaker::Model => self.as_advice(stance, word),
            (stance, _) => stance,
        };
        mention
    }

    fn is_in_general(&self, word: &DrugWord) -> bool {
        let reading = &self.passage.reading;
        let stance = word.cued.as_ref().map(|cued| cued.stance);
        let is_loose = word.is_example
            || word.cued.as_ref().is_none_or(|cued| {
                cued.stance == Stance::Given
                    || cued.span.start > 0 && cued.stance == Stance::Taken && !word.sig.has_dose
            });
        // An order is an order, whatever reason follows it.
        let is_order = self.open.section.lists_medications()
            || stance == Some(Stance::Started)
                && (self.open.section == Section::Plan
                    || word.sig.has_dose && word.sig.has_frequency
                    || word.cued.as_ref().is_some_and(|cued| cued.span.start == 0));
        !is_order
            && (reading.is_general
                || reading.is_scholarly
                    && !reading.has_subject
                    && is_loose
                    && !(word.sig.has_dose && word.sig.has_frequency))
    }

    /// What the section says of a drug, where that outweighs the drug's own cue.
    fn section_stance(&self, word: &DrugWord) -> Option<Stance> {
        let cued = word.cued.as_ref().map(|cued| cued.stance);
        let ordered = word.sig.has_dose && word.sig.has_frequency;
        let unsaid = matches!(cued, None | Some(Stance::Given));
        let is_narrative = word.cued.as_ref().is_some_and(|cued| cued.is_narrative);
        // "She takes" and "Continue" reach beyond the procedure; "ACT 165 on heparin" does not.
        let is_standing = word.cued.as_ref().is_some_and(|cued| {
            cued.stance == Stance::Taken
                && (self.passage.reading.has_subject || cued.span.start <= self.passage.unit.form.heading + 1)
        });
        let single_dose = !word.sig.has_frequency && !is_standing;
        match self.open.section {
            Section::Allergies | Section::Intolerances if ordered && unsaid => None,
            Section::Allergies if unsaid || cued == Some(Stance::Avoided) => Some(Stance::Allergic(Reaction::Allergy)),
            Section::Intolerances if unsaid => Some(Stance::Allergic(Reaction::Intolerance)),
            Section::Stopped if unsaid => Some(Stance::Stopped),
            Section::Past if unsaid => Some(Stance::Past),
            Section::Options if unsaid => Some(Stance::Considered),
            Section::Family if !ordered && (unsaid || cued == Some(Stance::Taken)) => Some(Stance::SomeoneElses),
            // A procedure's drugs are single doses, given under watch.
            Section::Procedure
                if single_dose
                    && (unsaid
                        || is_narrative
                        || cued == Some(Stance::Taken)
                        || cued == Some(Stance::Started) && word.sig.route.is_some()) =>
            {
                Some(Stance::Discussed)
            }
            Section::Other if self.is_procedure && single_dose && unsaid => Some(Stance::Discussed),
            Section::Medications
                if self.is_procedure && single_dose && (word.sig.has_dose || word.sig.route.is_some()) =>
            {
                Some(Stance::Discussed)
            }
            Section::Medications | Section::Home | Section::Discharge
                if cued.is_none_or(|stance| stance == Stance::Discussed && !self.passage.reading.speaks_of_allergy) =>
            {
                Some(Stance::Taken)
            }
            _ => None,
        }
    }

    /// A model names many drugs. It proposes only those that it tells someone to take, or gives a dose for.
    fn as_advice(&self, stance: Stance, word: &DrugWord) -> Stance {
        let commands = word.cued.as_ref().is_some_and(|cued| cued.span.start <= self.passage.unit.form.heading + 1);
        match stance {
            Stance::Taken | Stance::Given if word.sig.has_dose => Stance::Started,
            Stance::Taken if commands => Stance::Started,
            Stance::Taken if word.cued.is_some() || self.open.section.lists_medications() => Stance::Taken,
            Stance::Taken | Stance::Given | Stance::Asked => Stance::Discussed,
            other => other,
        }
    }
}
