//! Reads one unit on its own. A reading depends only on the unit's text and form, so the server caches it.
//!
//! Every span here counts from the unit's start.

mod doubt;
mod heading;
mod items;
mod sig;
mod skim;
mod stance;
mod stated;
mod verdict;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use medrule_kg::{Entity, Graph, Hit, NameId, RiskId, Words};

pub use self::heading::Heading;
pub use self::sig::Sig;
pub use self::stance::{Cued, Reaction, Stance};
pub use self::stated::{Party, Stated, StatedFact};
pub use self::verdict::{Clause, Judgement, Verdict};
use crate::lexicon::{CLAIMS, ClaimCue, ClaimRole, Role};
use crate::structure::Form;

#[derive(Debug, Default)]
pub struct Reading {
    pub headings: Vec<Heading>,
    pub drugs: Vec<DrugWord>,
    /// How many of those are names, or stand where a drug would.
    pub names: usize,
    pub targets: Vec<(Range<usize>, NameId)>,
    pub risks: Vec<RiskId>,
    /// A cue with no drug of its own, as in "This was stopped", for the sentence before.
    pub stray: Option<Cued>,
    pub clauses: Vec<Clause>,
    pub stated: Stated,
    /// The "yes" or "no" that it opens with.
    pub reply: Option<(bool, Range<usize>)>,
    /// "Hold all home medications"
    pub stop_all: Option<Range<usize>>,
    /// It says that treatments failed, and names none.
    pub failure: Option<Range<usize>>,
    /// It opens with "These include" or the like.
    pub enumerates: bool,
    /// It speaks of patients or drugs in general, as a label or a textbook does.
    pub is_general: bool,
    /// It reads like such a text, or says how drugs go together.
    pub is_scholarly: bool,
    pub is_procedural: bool,
    pub is_conditional: bool,
    /// It speaks of someone: "she", "the patient".
    pub has_subject: bool,
    pub is_past: bool,
    pub is_question: bool,
    /// It introduces a list of drugs to choose from.
    pub offers_options: bool,
    pub speaks_of_allergy: bool,
    pub speaks_of_monitoring: bool,
    /// A warning that `--fix` wrote. It acknowledges its pair and says nothing of who takes what.
    pub is_caveat: bool,
}

/// A drug or class name, or a word that is neither that nor English.
#[derive(Debug)]
pub struct DrugWord {
    pub span: Range<usize>,
    pub name: Option<NameId>,
    /// The name that it misspells. The search is slow, so it is made only where a drug would stand, and once.
    pub near_miss: OnceLock<Option<NameId>>,
    pub cued: Option<Cued>,
    pub sig: Sig,
    /// Offered instead of the drug before it, or as an example.
    pub is_alternative: bool,
    pub is_example: bool,
    /// It is a name, or stands where a drug would.
    pub may_be_drug: bool,
    /// First in its unit, or after a comma or a colon.
    pub heads_entry: bool,
    /// Listed next to a name that needs no guard.
    pub beside_drug: bool,
    pub capitalized: bool,
    /// A lab value, a diet or a score follows.
    pub is_measured: bool,
    /// It describes something else, as in "penicillin-resistant" or "insulin resistance".
    pub is_trait: bool,
    pub reaction: Option<Reaction>,
    /// "Because of" or the like follows it.
    pub blames_reaction: bool,
    pub days_ago: Option<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Whole,
    /// No drug stands just before it. Unless it may hold one, only its headings and tense are read.
    Skim,
}

thread_local! {
    /// What most units come to, in the present and the past tense. Each thread counts its own references.
    static IDLE: [Arc<Reading>; 2] = [false, true].map(|is_past| Arc::new(Reading { is_past, ..Reading::default() }));
}

pub fn read(text: &str, form: Form, graph: &Graph, depth: Depth) -> Arc<Reading> {
    let words = Words::new(text);
    let is_past = (words.positions(["was", "were", "had"]))
        .any(|at| words.get(at) != "had" || !matches!(words.get(at.wrapping_sub(1)), "has" | "have"));
    let headings = heading::find(text, &words, form);
    let names = names_outside_addresses(text, &words, graph);
    let is_caveat = |cues: &[Hit<&ClaimCue>]| {
        cues.first().is_some_and(|cue| cue.value.role == ClaimRole::Caveat && cue.words.start == 0)
    };
    if depth == Depth::Skim && names.is_empty() && skim::is_idle(text, &words) {
        if headings.is_empty() {
            return IDLE.with(|idle| idle[usize::from(is_past)].clone());
        }
        let is_caveat = form.heading > 0 && is_caveat(&CLAIMS.find(&words));
        return Arc::new(Reading { headings, is_past, is_caveat, ..Reading::default() });
    }
    let mut reading = Reading { headings, is_past, ..Reading::default() };
    let (mut drug_names, mut risks) = (Vec::new(), Vec::new());
    for hit in &names {
        match graph.name(hit.value).entity {
            Entity::Target(_) => reading.targets.push((words.span(&hit.words), hit.value)),
            Entity::Risk(risk) => {
                reading.risks.push(risk);
                risks.push(hit.words.start);
            }
            Entity::Drugs(_) | Entity::Class(_) => drug_names.push(hit.clone()),
        }
    }
    let items = items::Items::new(text, &words, drug_names, graph);
    (reading.drugs, reading.stray) = items.drug_words(graph);
    reading.names = reading.drugs.iter().filter(|word| word.may_be_drug).count();
    reading.speaks_of_allergy = items.has(Role::Allergy) || items.has(Role::SevereAllergy);
    reading.enumerates = items.role(0) == Some(Role::Enumerates);
    reading.failure = items.failure().filter(|_| reading.drugs.iter().all(|drug| drug.name.is_none()));
    reading.offers_options = items.has(Role::Option) && text.trim_end_matches('*').ends_with(':');
    reading.is_question = items.is_question;

    let cues = CLAIMS.find(&words);
    reading.is_caveat = form.heading > 0 && is_caveat(&cues);
    reading.speaks_of_monitoring = cues.iter().any(|cue| cue.value.role == ClaimRole::Monitor);
    reading.reply = verdict::reply(&words, &cues);
    reading.clauses = verdict::clauses(&words, &cues, &reading.drugs, &risks);
    reading.stop_all = items.stop_all();
    let lost_apostrophe = |at: usize| words.get(at) == "patients" && words.get(at.wrapping_sub(1)) == "the";
    reading.is_conditional = items.has(Role::Condition);
    reading.is_procedural = items.has(Role::Procedural);
    reading.has_subject = items.has(Role::Subject) && !reading.drugs.iter().any(|drug| drug.is_example);
    reading.is_general =
        cues.iter().any(|cue| cue.value.role == ClaimRole::General && !lost_apostrophe(cue.words.start));
    reading.is_scholarly = is_scholarly(&reading, &cues);
    reading.stated = stated::find(text, &words, &cues, &names, graph);
    Arc::new(reading)
}

fn is_scholarly(reading: &Reading, cues: &[Hit<&ClaimCue>]) -> bool {
    let named = || reading.drugs.iter().filter(|drug| drug.name.is_some());
    let gives_order = named()
        .any(|drug| drug.cued.as_ref().is_some_and(|cued| cued.stance == Stance::Started && cued.span.start == 0));
    let mut verdicts = reading.clauses.iter().filter_map(|clause| clause.verdict.as_ref());
    let tells_of_pair = named().count() > 1
        && verdicts.any(|verdict| verdict.judgement == Judgement::Interacts && (verdict.joint || !reading.has_subject));
    let is_formal = cues.iter().any(|cue| matches!(cue.value.role, ClaimRole::Scholarly | ClaimRole::Concomitant));
    (tells_of_pair || is_formal) && !gives_order && !reading.is_question
}

fn names_outside_addresses(text: &str, words: &Words, graph: &Graph) -> Vec<Hit<NameId>> {
    let mut names = graph.find_names(words);
    names.retain(|hit| !is_in_address(text, words.span(&hit.words).start));
    names
}

/// Whether `offset` lies in a URL or an e-mail address.
fn is_in_address(text: &str, offset: usize) -> bool {
    const LONGEST: usize = 300;
    let ends = |byte: &u8| byte.is_ascii_whitespace() || b"()<>[]\"|,".contains(byte);
    let bytes = text.as_bytes();
    let start = offset - bytes[..offset].iter().rev().take(LONGEST).take_while(|byte| !ends(byte)).count();
    let end = offset + bytes[offset..].iter().take(LONGEST).take_while(|byte| !ends(byte)).count();
    let around = &bytes[start..end];
    let mail = around
        .iter()
        .position(|byte| *byte == b'@')
        .is_some_and(|at| around[at..].windows(2).any(|w| w[0] == b'.' && w[1].is_ascii_lowercase()));
    mail || around.starts_with(b"www.") || bytes[start..offset].windows(3).any(|window| window == b"://")
}
