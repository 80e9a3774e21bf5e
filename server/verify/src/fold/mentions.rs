//! Decides which drug words are drugs.

use std::ops::Range;

use medrule_grammar::Kind;
use medrule_kg::{AgentId, Graph, Guard, NameId, Route};

use super::place::Place;
use super::sections::{Open, Sections};
use super::{Passage, notable};
use crate::lexicon::Section;
use crate::read::{DrugWord, Sig, Stance};
use crate::speakers::Speaker;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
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
    /// It is started in place of a drug that goes unnamed.
    pub(crate) replaces: bool,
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
    let headings = || notable(passages).flat_map(|(_, passage)| &passage.reading.headings);
    let is_procedure = headings().filter(|heading| heading.section == Some(Section::Procedure)).count() > 1
        || notable(passages).any(|(_, passage)| passage.reading.is_procedural);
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
        // "Three agents failed. They were A, B and C."
        let earlier = previous.map(|earlier| &passages[earlier]).filter(|_| passage.reading.enumerates);
        let lead_in = earlier.and_then(|earlier| Some(earlier.place(earlier.reading.failure.as_ref()?)));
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
            if let Some(span) = lead_in.as_ref().filter(|_| word.cued.is_none() && !word.sig.has_frequency) {
                (mention.stance, mention.firm, mention.because) = (Stance::Past, true, Some(span.clone()));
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
    // No mention of this unit is among them yet.
    let own = mentions.iter().rev().take_while(|mention| mention.passage >= index);
    let (count, later) = (own.clone().count(), own.take_while(|mention| mention.passage > index).count());
    let own = mentions.len() - count..mentions.len() - later;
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
    let cued = word.cued.as_ref().is_some_and(|cued| cued.leads_to(&word.span));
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
