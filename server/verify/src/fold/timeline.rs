//! Takes out of the regimen what the shape of the whole note shows to be over.

use std::collections::BTreeMap;

use medrule_kg::AgentId;

use super::history::Outcome;
use super::{Mention, Passage, notable};
use crate::lexicon::Section;
use crate::read::Stance;
use crate::speakers::Speaker;

/// After this many more sentences in the past tense, a drug that a history began is no longer news.
const LONG_STORY: usize = 4;

/// Drops what the history tells of and nothing takes up again, and what "hold all medications" holds.
pub fn leave_the_past(histories: &mut BTreeMap<AgentId, Outcome>, passages: &[Passage], mentions: &[Mention]) {
    let lists = |passage: &Passage| {
        passage.reading.headings.iter().any(|heading| heading.section.is_some_and(Section::lists_medications))
    };
    let last =
        |test: &dyn Fn(&Passage) -> bool| notable(passages).rfind(|(_, passage)| test(passage)).map(|(at, _)| at);
    let last_list = last(&lists);
    let is_listed = mentions.iter().any(|mention| mention.section.lists_medications());
    let stop_all = last(&|passage| passage.reading.stop_all.is_some() && passage.unit.speaker == Speaker::Author);
    let story_goes_on = |mention: &Mention| {
        let later = passages[mention.passage + 1..].iter().take_while(|passage| passage.reading.headings.is_empty());
        later.take(LONG_STORY * 2).filter(|passage| passage.reading.is_past).count() >= LONG_STORY
    };
    for history in histories.values_mut() {
        history.live.retain(|&live| {
            let mention = &mentions[live];
            // A list that comes after the story is the writer's word on what is still taken.
            let relisted = last_list > Some(mention.passage);
            let outdated = match (mention.section, mention.stance) {
                (Section::History | Section::Course, Stance::Given) => true,
                (Section::History, Stance::Started) => relisted && is_listed || story_goes_on(mention),
                (Section::History, _) if mention.because.is_some() => story_goes_on(mention),
                (Section::History, _) => {
                    passages[mention.passage].reading.is_past && (relisted || story_goes_on(mention))
                }
                _ => false,
            };
            let held = stop_all > Some(mention.passage) && mention.section.lists_medications();
            !(held || mention.is_narrative && outdated)
        });
    }
}

/// A discharge list outranks the stay. It replaces the home list too, once it repeats a drug of that list.
pub fn keep_to_discharge_list(histories: &mut BTreeMap<AgentId, Outcome>, mentions: &[Mention]) {
    let has =
        |history: &Outcome, test: fn(Section) -> bool| history.live.iter().any(|live| test(mentions[*live].section));
    let discharged = |history: &Outcome| has(history, |section| section == Section::Discharge);
    let Some(start) = mentions.iter().position(|m| m.section == Section::Discharge && m.stance.is_taking()) else {
        return;
    };
    let is_whole = histories
        .values()
        .any(|history| discharged(history) && has(history, |s| matches!(s, Section::Home | Section::Medications)));
    for history in histories.values_mut().filter(|history| !discharged(history)) {
        history.live.retain(|&live| match mentions[live].section {
            Section::Course => false,
            Section::Plan => true,
            Section::Home | Section::Medications => !is_whole || live > start,
            _ => live > start || !is_whole && mentions[live].stance == Stance::Taken && mentions[live].firm,
        });
    }
}
