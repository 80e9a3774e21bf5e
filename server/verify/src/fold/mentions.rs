//! Decides which drug words are drugs, and what each says once its section and speaker are known.

use std::ops::Range;

use medrule_grammar::Kind;
use medrule_kg::{AgentId, Entity, Graph, Guard, NameId, Route};

use super::Passage;
use super::sections::{Open, Sections};
use crate::lexicon::Section;
use crate::read::{DrugWord, Reaction, Sig, Stance};
use crate::speakers::Speaker;

/// A drug given longer ago than this, with no word that it goes on, is over.
const RECENT_DAYS: f32 = 13.0;
/// How far a cue may stand from an everyday word and still show it to be a drug, in bytes.
const CUE_GAP: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Active,
    Proposed,
    Stopped,
    Allergy,
    Negated,
    Mentioned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Exact(NameId),
    NearMiss(NameId),
    /// Stands where a drug would, but the graph lacks it.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub span: Range<usize>,
    pub spelling: Spelling,
    pub agents: Vec<AgentId>,
    /// The cue or heading that decided its status.
    pub because: Option<Range<usize>>,
    /// The route that the text or the brand gives.
    pub route: Option<Route>,
    pub speaker: Speaker,
    /// Whether, with the whole record read, the patient takes it or is to start it.
    pub in_regimen: bool,
    pub(crate) stance: Stance,
    /// The text says so, by a cue, a list or a dose. A bare name is taken only until something says otherwise.
    pub(crate) firm: bool,
    /// An allergy that was given as the reason for stopping.
    pub(crate) ends_use: bool,
    /// It tells of something given or begun in the past, with no sign that it goes on.
    pub(crate) is_narrative: bool,
    pub(crate) section: Section,
    pub(crate) passage: usize,
    /// Shared by drugs that are offered in place of each other.
    pub(crate) choice: usize,
    pub(crate) sig: Sig,
    pub(crate) days_ago: Option<f32>,
}

impl Mention {
    pub fn name(&self) -> Option<NameId> {
        match self.spelling {
            Spelling::Exact(name) | Spelling::NearMiss(name) => Some(name),
            Spelling::Unknown => None,
        }
    }

    pub fn is_class(&self, graph: &Graph) -> bool {
        self.agents.first().is_some_and(|agent| graph.agent(*agent).class.is_some())
    }

    pub fn status(&self) -> Status {
        match self.stance {
            Stance::Taken | Stance::Given | Stance::Asked => Status::Active,
            Stance::Started => Status::Proposed,
            Stance::Stopped | Stance::Past => Status::Stopped,
            Stance::Allergic(_) => Status::Allergy,
            Stance::Negated | Stance::Avoided => Status::Negated,
            Stance::Considered | Stance::SomeoneElses | Stance::Discussed => Status::Mentioned,
        }
    }
}

pub fn find(text: &str, passages: &[Passage], graph: &Graph) -> Vec<Mention> {
    let headings = || passages.iter().flat_map(|passage| &passage.reading.headings);
    let is_procedure = headings().filter(|heading| heading.section == Some(Section::Procedure)).count() > 1
        || passages.iter().any(|passage| passage.reading.is_procedural);
    let mut mentions: Vec<Mention> = Vec::new();
    let mut sections = Sections::default();
    let mut previous: Option<usize> = None;
    for (index, passage) in passages.iter().enumerate() {
        if passage.unit.form.kind == Kind::Directive {
            continue;
        }
        let is_caveat = passage.reading.is_caveat;
        if !is_caveat {
            sections.enter(passage);
        }
        if let Some(earlier) = previous.filter(|_| !is_caveat) {
            refer_back(passage, (earlier, &passages[earlier]), &mut mentions, &mut sections.open);
        }
        let mut headings = passage.reading.headings.iter().filter(|_| !is_caveat).peekable();
        for word in &passage.reading.drugs {
            while let Some(heading) = headings.next_if(|heading| heading.span.end <= word.span.start) {
                sections.head(text, passage, heading);
            }
            let written = &text[passage.place(&word.span)];
            let shown = spelling(written, word, sections.open.section, graph);
            let Some(spelling) = shown.or_else(|| named_in_passing(word, passage, sections.open.section, graph)) else {
                continue;
            };
            let place = Place { passage, index, open: &sections.open, is_procedure };
            let mut mention = place.mention(word, spelling, graph);
            if shown.is_none() {
                (mention.stance, mention.firm, mention.because) = (Stance::Discussed, false, None);
            }
            let last = mentions.last().filter(|last| word.is_alternative && last.passage == index);
            mention.choice = last.map_or(mentions.len(), |last| last.choice);
            mentions.push(mention);
        }
        headings.for_each(|heading| sections.head(text, passage, heading));
        if !is_caveat {
            sections.leave(passage);
            previous = Some(index);
        }
    }
    mentions
}

/// Applies what this unit says of the one before: a patient's answer, or "This was stopped".
fn refer_back(passage: &Passage, (index, earlier): (usize, &Passage), mentions: &mut [Mention], open: &mut Open) {
    let own = mentions.partition_point(|mention| mention.passage < index)
        ..mentions.partition_point(|mention| mention.passage <= index);
    let mentions = &mut mentions[own];
    let answers = earlier.reading.is_question
        && passage.unit.speaker == Speaker::Patient
        && earlier.unit.speaker == Speaker::Author;
    if answers && earlier.reading.speaks_of_allergy && mentions.is_empty() {
        (open.section, open.heading) = (Section::Allergies, earlier.unit.span.clone());
    }
    if let Some((false, span)) = passage.reading.reply.as_ref().filter(|_| answers) {
        for mention in mentions.iter_mut() {
            mention.stance = match mention.stance {
                Stance::Asked => Stance::Negated,
                Stance::Allergic(_) => Stance::Discussed,
                Stance::Stopped => Stance::Taken,
                _ => continue,
            };
            mention.because = Some(passage.place(span));
        }
    } else if let Some(stray) = &passage.reading.stray
        && (answers
            || !passage.unit.after_blank
                && passage.unit.turn == earlier.unit.turn
                && !(passage.unit.in_item && passage.unit.starts_line))
        && passage.reading.headings.is_empty()
        && mentions.iter().all(|mention| mention.agents == mentions[0].agents)
        && let Some(last) = mentions.last_mut().filter(|last| !matches!(last.stance, Stance::Allergic(_)))
    {
        (last.stance, last.firm, last.because) = (stray.stance, true, Some(passage.place(&stray.span)));
        last.ends_use = true;
    }
}

/// What a word is the name of, if its surroundings show it to be a drug at all.
fn spelling(written: &str, word: &DrugWord, section: Section, graph: &Graph) -> Option<Spelling> {
    let listed = section.lists_drugs() && word.heads_entry;
    let cued = word.cued.as_ref().is_some_and(|cued| {
        let says_use = matches!(cued.stance, Stance::Taken | Stance::Started | Stance::Stopped | Stance::Allergic(_));
        says_use && cued.span.end <= word.span.start && word.span.start - cued.span.end <= CUE_GAP
    });
    let Some(name) = word.name else {
        let dosed = word.sig.dose_follows;
        let search = || *word.near_miss.get_or_init(|| graph.near_miss(&written.to_lowercase()));
        let near = (listed || cued || dosed || word.beside_drug).then(search).flatten();
        // Brands are so many that a small-letter word near one is more often a rare word than a slip.
        let near = near.filter(|name| dosed || listed || word.capitalized || !graph.name(*name).is_brand);
        let unchecked = dosed || listed && section.lists_medications() && !word.is_measured;
        return near.map(Spelling::NearMiss).or(unchecked.then_some(Spelling::Unknown));
    };
    let habit = matches!(section, Section::Social | Section::Results) && !word.sig.dose_follows;
    let shown = word.sig.dose_follows
        || !word.is_measured
            && !habit
            && (listed
                || cued
                || word.beside_drug
                || word.sig.route.is_some()
                || word.sig.has_dose && word.sig.has_frequency);
    let is_drug = match graph.name(name).guard {
        None => true,
        Some(Guard::Case) => shown || word.capitalized && !word.is_measured,
        Some(Guard::Dose) => shown,
    };
    is_drug.then_some(Spelling::Exact(name))
}

/// An everyday word such as "alcohol" or "iron" in a sentence about drugs names a substance, though none that is taken.
fn named_in_passing(word: &DrugWord, passage: &Passage, section: Section, graph: &Graph) -> Option<Spelling> {
    let name = word.name.filter(|name| !graph.name(*name).is_brand && !word.is_measured)?;
    let reading = &passage.reading;
    let judges = reading
        .clauses
        .iter()
        .any(|clause| clause.verdict.as_ref().is_some_and(|found| !found.faint || reading.drugs.len() > 1));
    let is_about_drugs = reading.is_general || reading.is_scholarly || judges;
    (is_about_drugs && !matches!(section, Section::Social | Section::Results)).then_some(Spelling::Exact(name))
}

struct Place<'a> {
    passage: &'a Passage,
    index: usize,
    open: &'a Open,
    is_procedure: bool,
}

impl Place<'_> {
    fn mention(&self, word: &DrugWord, spelling: Spelling, graph: &Graph) -> Mention {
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
            Section::Medications | Section::Home | Section::Discharge if cued.is_none() => Some(Stance::Taken),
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
