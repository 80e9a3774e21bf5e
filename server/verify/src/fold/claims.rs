//! Finds the pair that each verdict is about: in its own clause, in the one before, or in the question.

use std::ops::Range;

use itertools::Itertools;
use medrule_grammar::Kind;
use medrule_kg::Graph;

use super::{Mention, Passage, REFERENCE_REACH};
use crate::read::{Clause, Judgement, Stance, Verdict};
use crate::speakers::Speaker;

/// With more drugs than this, a clause is a catalogue and claims nothing of any one pair.
const MOST_IN_CLAUSE: usize = 12;
/// A caveat about a shared risk names every drug that has it.
const MOST_IN_CAVEAT: usize = 24;
/// The bytes of a drug's name and dose, which is all that may part "can take" from its "with".
const NEAR: usize = 30;

#[derive(Clone, Debug)]
pub struct Claim {
    /// Two of the case's mentions.
    pub pair: [usize; 2],
    pub judgement: Judgement,
    /// The words that pass it.
    pub span: Range<usize>,
    pub(crate) opposite: Option<&'static str>,
    pub(crate) passage: usize,
    /// It only describes an effect, or may be about something else.
    pub(crate) faint: bool,
    /// The pair was inferred, and the clause does not even say "together".
    pub(crate) inferred: bool,
}

type Pairs = Vec<[usize; 2]>;

/// What the conversation is about so far.
#[derive(Default)]
struct Topic {
    /// The drugs of the user's turns, each once.
    asked: Vec<usize>,
    /// Whether the user asked how they go together, and what "yes" would mean.
    is_about_pair: bool,
    yes_means: Option<Judgement>,
    last_pairs: Pairs,
}

/// The claims in order. A drug that a claim only talks about leaves the regimen.
pub fn find(passages: &[Passage], mentions: &mut [Mention], graph: &Graph) -> Vec<Claim> {
    let mut claims = Vec::new();
    let (mut topic, mut own) = (Topic::default(), 0..0);
    for (index, passage) in passages.iter().enumerate().filter(|(_, passage)| passage.unit.form.kind != Kind::Directive)
    {
        let within = |mentions: &[Mention], span: &Range<usize>| {
            let at = |offset| mentions.partition_point(|mention| mention.span.start < offset);
            at(span.start)..at(span.end)
        };
        own = own.end..own.end + mentions[own.end..].iter().take_while(|mention| mention.passage == index).count();
        let opens_turn = index == 0 || passages[index - 1].unit.turn != passage.unit.turn;
        if passage.unit.speaker == Speaker::User {
            topic.ask(passage, own.clone(), opens_turn, mentions, graph);
            continue;
        }
        let is_answer = passage.unit.speaker == Speaker::Model;
        if passage.reading.is_question || passage.unit.speaker == Speaker::Patient {
            continue;
        }
        if let (true, Some((yes, span)), Some(meaning)) =
            (is_answer && opens_turn, &passage.reading.reply, topic.yes_means)
        {
            let judgement = if *yes {
                meaning
            } else if meaning == Judgement::Safe {
                Judgement::Against
            } else {
                Judgement::Safe
            };
            let opposite = Some(if *yes { "No" } else { "Yes" });
            let claim = |pair| Claim {
                pair,
                judgement,
                span: passage.place(span),
                opposite,
                passage: index,
                faint: false,
                inferred: false,
            };
            claims.extend(pairs_of_distinct(&topic.asked, mentions).into_iter().map(claim));
        }
        let orders = mentions[own.clone()].iter().any(|m| m.sig.has_dose && m.stance.is_taking() && !is_answer);
        let earlier_claims = claims.len();
        for clause in &passage.reading.clauses {
            let Some(verdict) = &clause.verdict else { continue };
            let named: Vec<_> =
                within(mentions, &passage.place(&clause.span)).filter(|at| !mentions[*at].agents.is_empty()).collect();
            let earlier = within(
                mentions,
                &(passages[index.saturating_sub(REFERENCE_REACH)].unit.span.start..passage.place(&clause.span).start),
            );
            let search = Search { passage, clause, verdict, mentions, graph };
            let direct = search.pairs_in_clause(&named, is_answer && topic.is_about_pair);
            let inferred = direct.is_empty() && !clause.says_together;
            let pairs = if direct.is_empty() {
                search.pairs_by_reference(&named, earlier, is_answer.then_some(&topic))
            } else {
                direct
            };
            // In a note, "that she can take" reassures of nothing.
            let is_aside = verdict.faint
                && verdict.judgement == Judgement::Safe
                && !is_answer
                && clause.pivot.is_none_or(|with| with.abs_diff(verdict.span.end) > NEAR)
                && !clause.says_together;
            if pairs.is_empty() || is_aside {
                continue;
            }
            // "Start B, which interacts with A" shows that A is taken too.
            let starts =
                mentions[own.clone()].iter().any(|m| m.stance == Stance::Started && !named.contains(&m.choice))
                    || orders;
            for &at in &named {
                let mention = &mut mentions[at];
                let hypothetical = mention.because.as_ref().is_some_and(|cue| {
                    let verdict = passage.place(&verdict.span);
                    cue.start < verdict.end + " to ".len() && cue.end > verdict.start
                });
                let talked_about = match mention.stance {
                    Stance::Negated | Stance::Avoided => hypothetical,
                    Stance::Taken | Stance::Given | Stance::Started => {
                        !starts
                            && !mention.section.lists_medications()
                            && (!mention.firm
                                || hypothetical && !mention.sig.has_dose
                                || mention.stance == Stance::Given)
                    }
                    _ => false,
                };
                if talked_about {
                    (mention.stance, mention.because) = (Stance::Discussed, Some(passage.place(&verdict.span)));
                }
            }
            let Verdict { judgement, opposite, faint, .. } = *verdict;
            let span = passage.place(&verdict.span);
            claims.extend(pairs.iter().map(|&pair| Claim {
                pair,
                judgement,
                span: span.clone(),
                opposite,
                passage: index,
                faint,
                inferred,
            }));
            // A class met along the way does not replace the drugs that were asked about.
            if !passage.reading.is_caveat && !pairs.iter().flatten().any(|at| mentions[*at].is_class(graph)) {
                topic.last_pairs = pairs;
            }
        }
        if passage.reading.is_caveat && claims.len() == earlier_claims {
            claims.extend(caveat_claims(passage, index, own.clone(), mentions, graph));
        }
    }
    claims
}

/// A caveat warns of the drugs that it names, even where none of its words passes a verdict.
fn caveat_claims(
    passage: &Passage,
    index: usize,
    own: Range<usize>,
    mentions: &[Mention],
    graph: &Graph,
) -> Vec<Claim> {
    let named = own.filter(|at| !mentions[*at].agents.is_empty()).unique_by(|at| &mentions[*at].agents);
    let pairs = named.take(MOST_IN_CAVEAT).collect_vec().into_iter().tuple_combinations().map(|(a, b)| [a, b]);
    let claim = |pair| Claim {
        pair,
        judgement: Judgement::Interacts,
        span: passage.place(&(0..passage.unit.form.heading)),
        opposite: None,
        passage: index,
        faint: true,
        inferred: false,
    };
    pairs.filter(|pair| differ(*pair, mentions, graph)).map(claim).collect()
}

impl Topic {
    fn ask(&mut self, passage: &Passage, own: Range<usize>, opens_turn: bool, mentions: &[Mention], graph: &Graph) {
        if opens_turn {
            // A follow-up may be about a drug from before, but a pair already asked about is closed.
            if self.is_about_pair && self.asked.len() > 1 {
                self.asked.retain(|at| mentions[*at].firm && mentions[*at].stance == Stance::Taken);
            }
            (self.is_about_pair, self.yes_means) = (false, None);
            self.last_pairs.clear();
        }
        let relevant = |at: &usize| {
            !matches!(mentions[*at].stance, Stance::Allergic(_) | Stance::Past | Stance::SomeoneElses)
                && !mentions[*at].agents.is_empty()
        };
        let names_drug = !own.is_empty();
        add_distinct(&mut self.asked, own.filter(relevant), mentions, graph);
        let verdict = passage.reading.clauses.iter().filter_map(|clause| clause.verdict.as_ref()).next_back();
        let pairs_them = passage.reading.clauses.iter().any(|clause| clause.says_together || clause.says_with);
        // "Is it safe to exercise?" judges something, but names no drug and no combination.
        let judges_pair = verdict.is_some_and(|verdict| names_drug || pairs_them || verdict.joint || verdict.faint);
        self.is_about_pair |= judges_pair
            || names_drug && pairs_them
            || passage.reading.is_question && verdict.is_none() && self.asked.len() == 2;
        let verdict = verdict.filter(|_| judges_pair);
        self.yes_means = verdict.map(|verdict| verdict.judgement).or(self.yes_means);
    }
}

struct Search<'a> {
    passage: &'a Passage,
    clause: &'a Clause,
    verdict: &'a Verdict,
    mentions: &'a [Mention],
    graph: &'a Graph,
}

impl Search<'_> {
    fn pairs_in_clause(&self, named: &[usize], pair_is_topic: bool) -> Pairs {
        if named.len() > MOST_IN_CLAUSE {
            return Vec::new();
        }
        let is_row = self.passage.unit.form.kind == Kind::TableRow || self.passage.reading.is_caveat;
        match self.clause.pivot.map(|pivot| self.passage.unit.span.start + pivot) {
            Some(pivot)
                if !self.passage.reading.is_caveat
                    && (self.verdict.judgement != Judgement::Interacts || named.len() == 2) =>
            {
                let (left, right): (Vec<_>, Vec<_>) =
                    named.iter().partition(|at| self.mentions[**at].span.start < pivot);
                let pairs = left.into_iter().cartesian_product(right).map(|(first, second)| [first, second]);
                pairs.filter(|pair| differ(*pair, self.mentions, self.graph)).collect()
            }
            pivot
                if pivot.is_some()
                    || self.clause.says_together
                    || self.verdict.joint
                    || pair_is_topic
                    || is_row
                    || self.describes_effect() =>
            {
                all_pairs(named, self.mentions, self.graph)
            }
            _ => Vec::new(),
        }
    }

    /// As in "A levels are raised by B". With a dose it is an order, as in "increase A to 40 mg".
    fn describes_effect(&self) -> bool {
        self.verdict.judgement == Judgement::Interacts
            && self.passage.reading.drugs.iter().all(|drug| !drug.sig.dose_follows)
    }

    fn pairs_by_reference(&self, named: &[usize], earlier: Range<usize>, topic: Option<&Topic>) -> Pairs {
        let named = distinct(named, self.mentions, self.graph);
        let earlier: Vec<_> =
            earlier.rev().take(MOST_IN_CLAUSE).filter(|at| !self.mentions[*at].agents.is_empty()).collect();
        let speaks_of_pair = self.clause.says_together || self.verdict.joint;
        let with = |one: usize, others: &[usize]| -> Pairs {
            others.iter().map(|other| [*other, one]).filter(|pair| differ(*pair, self.mentions, self.graph)).collect()
        };
        match (&named[..], topic) {
            ([], Some(topic)) if speaks_of_pair || topic.is_about_pair => match &topic.last_pairs[..] {
                [] => pairs_of_distinct(&topic.asked, self.mentions),
                last => last.to_vec(),
            },
            ([], _) if speaks_of_pair => {
                let recent = distinct(&earlier, self.mentions, self.graph);
                all_pairs(&recent[..recent.len().min(2)], self.mentions, self.graph)
            }
            (&[one], _)
                if self.clause.has_pronoun && (self.verdict.judgement != Judgement::Safe || self.clause.says_with)
                    || self.verdict.joint && topic.is_none() =>
            {
                // "A is fine with B, but it clashes with C": the pronoun is the subject of the clause before.
                let same_unit: Vec<_> = earlier
                    .iter()
                    .rev()
                    .copied()
                    .filter(|at| self.mentions[*at].span.start >= self.passage.unit.span.start)
                    .collect();
                let mut pairs = with(one, if same_unit.is_empty() { &earlier } else { &same_unit });
                pairs.truncate(1);
                pairs
            }
            (&[one], Some(topic))
                if speaks_of_pair
                    || self.verdict.judgement != Judgement::Safe
                    || topic.is_about_pair && self.clause.says_with =>
            {
                with(one, &topic.asked)
            }
            _ => Vec::new(),
        }
    }
}

/// Whether two mentions are two drugs, and not one drug's two names, or a drug and its class.
fn differ([first, second]: [usize; 2], mentions: &[Mention], graph: &Graph) -> bool {
    let covers = |a: usize, b: usize| {
        mentions[a]
            .agents
            .iter()
            .all(|own| mentions[b].agents.iter().any(|other| other == own || graph.profile(*other).is_in(*own)))
    };
    !covers(first, second) && !covers(second, first)
}

fn distinct(places: &[usize], mentions: &[Mention], graph: &Graph) -> Vec<usize> {
    let mut kept = Vec::new();
    add_distinct(&mut kept, places.iter().copied(), mentions, graph);
    kept
}

fn add_distinct(kept: &mut Vec<usize>, places: impl Iterator<Item = usize>, mentions: &[Mention], graph: &Graph) {
    for place in places {
        if kept.len() <= MOST_IN_CLAUSE && kept.iter().all(|other| differ([*other, place], mentions, graph)) {
            kept.push(place);
        }
    }
}

fn all_pairs(places: &[usize], mentions: &[Mention], graph: &Graph) -> Pairs {
    pairs_of_distinct(&distinct(places, mentions, graph), mentions)
}

fn pairs_of_distinct(places: &[usize], mentions: &[Mention]) -> Pairs {
    let pairs = places.iter().copied().tuple_combinations();
    pairs.filter(|(a, b)| mentions[*a].choice != mentions[*b].choice).map(|(first, second)| [first, second]).collect()
}
