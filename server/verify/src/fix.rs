//! The fixes for a conflict. A safe one only adds caution; one that changes a drug or a dose is a person's to pick.

use itertools::Itertools;
use medrule_grammar::Kind;
use medrule_kg::{Advice, AgentId, Level, Route, Severity};

use crate::conflict::{Exposure, assess};
use crate::finding::{Edit, Fix};
use crate::fold::{Claim, Taken};
use crate::message::{capitalized, joined};
use crate::report::{Judged, Scene};
use crate::rules::{QT, c11_allergy_conflict};
use crate::speakers::Speaker;

/// The label by which a caveat is known again. Users' files hold it, so it must always be read as one.
const CAVEAT: &str = "Interaction warning:";
const MOST_ALTERNATIVES: usize = 2;

pub fn for_conflicts(
    scene: &Scene,
    members: &[&Judged],
    drugs: &[AgentId],
    explanation: &str,
    anchor: usize,
) -> Vec<Fix> {
    let lead = members[0];
    if lead.severity == Severity::Hint {
        return Vec::new();
    }
    let names = drugs.iter().map(|drug| scene.graph().agent(*drug).name.as_str()).collect_vec();
    let names_all = names.iter().all(|name| explanation.contains(name));
    let subject = if names_all { String::new() } else { format!("{} interact, since ", joined(&names)) };
    let caveat = format!("{CAVEAT} {subject}{explanation}.");
    let mut fixes = Vec::new();
    if !lead.reassurances.is_empty() {
        fixes.extend(retract(scene, lead, &caveat));
    } else if !members.iter().all(|member| member.acknowledged) {
        let edits = vec![line_after(scene, scene.case.mentions[anchor].passage, &caveat)];
        // An info finding is not worth a line in the note unless someone asks for it.
        fixes.push(Fix {
            title: "Add a warning about the interaction".to_owned(),
            safe: lead.severity >= Severity::Warning,
            prescribes: false,
            edits,
        });
    }
    if lead.severity >= Severity::Warning {
        let taken = drugs
            .iter()
            .filter_map(|drug| scene.case.regimen.find(*drug))
            .unique_by(|taken| taken.added_by)
            .collect_vec();
        fixes.extend(members.iter().find_map(|member| lower_dose(scene, member)));
        fixes.extend(taken.iter().map(|taken| hold(scene, taken)));
        let mut known = scene.alternatives.borrow_mut();
        for one in taken.iter().filter(|_| taken.len() == 2) {
            fixes.extend_from_slice(known.entry(one.exposure.agent).or_insert_with(|| alternatives(scene, one)));
        }
    }
    fixes
}

/// Turns each false "safe" into its opposite, or replaces a sentence that says nothing else.
fn retract(scene: &Scene, judged: &Judged, caveat: &str) -> Option<Fix> {
    let mut edits: Vec<Edit> = Vec::new();
    let (mut safe, mut explained) = (true, judged.acknowledged);
    let claims = judged.reassurances.iter().unique_by(|claim| claim.span.clone()).collect_vec();
    for claim in &claims {
        let sentence = &scene.passages[claim.passage].unit;
        let edit = match claim.opposite {
            Some(opposite) => {
                Edit { span: claim.span.clone(), text: in_case_of(&scene.text[claim.span.clone()], opposite) }
            }
            None if sentence.form.kind == Kind::TableRow => {
                Edit { span: claim.span.clone(), text: "unsafe".to_owned() }
            }
            None => {
                safe &= says_nothing_else(scene, claim);
                explained = true;
                Edit { span: sentence.span.clone(), text: caveat.to_owned() }
            }
        };
        while edits
            .pop_if(|earlier| earlier.span.start >= edit.span.start && earlier.span.end <= edit.span.end)
            .is_some()
        {}
        if edits.last().is_none_or(|last| last.span.end <= edit.span.start) {
            edits.push(edit);
        }
    }
    if !explained {
        edits.push(line_after(scene, claims.last()?.passage, caveat));
    }
    Some(Fix { title: "Turn the claim into a warning".to_owned(), safe, prescribes: !safe, edits })
}

/// Whether a claim's sentence can go without taking a drug, a dose or a heading with it.
fn says_nothing_else(scene: &Scene, claim: &Claim) -> bool {
    let mentions = &scene.case.mentions;
    let later = &mentions[mentions.partition_point(|mention| mention.passage < claim.passage)..];
    let mut own = later.iter().take_while(|mention| mention.passage == claim.passage);
    let in_pair = |agents: &[AgentId]| claim.pair.iter().any(|at| mentions[*at].agents == agents);
    let heads_section = scene.passages[claim.passage].reading.headings.iter().any(|heading| heading.section.is_some());
    !heads_section
        && own.all(|mention| {
            in_pair(&mention.agents) && !mention.sig.has_dose && mention.status() == crate::Status::Mentioned
        })
}

/// A new line after the line of a passage, or after its table.
fn line_after(scene: &Scene, passage: usize, line: &str) -> Edit {
    let own = &scene.passages[passage].unit;
    let is_row = own.form.kind == Kind::TableRow;
    let goes_on = |next: &&crate::fold::Passage| {
        next.unit.turn == own.turn && (!next.unit.starts_line || is_row && next.unit.form.kind == Kind::TableRow)
    };
    let end =
        scene.passages[passage + 1..].iter().take_while(goes_on).last().map_or(own.span.end, |last| last.unit.span.end);
    let newline = newline(scene.text);
    Edit { span: end..end, text: format!("{}{line}", newline.repeat(1 + usize::from(is_row))) }
}

fn newline(text: &str) -> &'static str {
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// The last word on a drug stands, so the order to hold it goes after all that the writer says.
pub fn hold(scene: &Scene, taken: &Taken) -> Fix {
    let order = format!("Hold {}", scene.written(&scene.case.mentions[taken.added_by]));
    let last =
        scene.passages.iter().rposition(|passage| !matches!(passage.unit.speaker, Speaker::User | Speaker::Patient));
    let edit = line_after(scene, last.unwrap_or_default(), &format!("{order}."));
    Fix { title: order, safe: false, prescribes: true, edits: vec![edit] }
}

/// Offered only for a drug taken once a day, where the cap is the dose and none has to be worked out.
fn lower_dose(scene: &Scene, judged: &Judged) -> Option<Fix> {
    let caps = judged.conflict.reasons.iter().filter_map(|reason| reason.listing()).filter_map(|listing| match listing
        .advice
    {
        Advice::Cap(most) => Some((listing.subject, most)),
        _ => None,
    });
    let (drug, most) = caps.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let taken = scene.case.regimen.find(drug).filter(|taken| taken.exposure.daily_milligrams > Some(most))?;
    let dosed = taken.mentions.iter().map(|at| &scene.case.mentions[*at]).rfind(|mention| mention.sig.has_dose)?;
    let span = dosed
        .sig
        .dose_span
        .clone()
        .filter(|_| dosed.sig.doses_a_day.is_none_or(|times| times == 1.0) && dosed.speaker != Speaker::User)?;
    let title = format!("Lower {} to the label's cap of {most} mg a day", scene.graph().agent(drug).name);
    Some(Fix { prescribes: true, ..Fix::for_review(title, span, format!("{most} mg")) })
}

/// Drugs of the same class against which the graph knows nothing in this regimen. The dose is left blank.
fn alternatives(scene: &Scene, taken: &Taken) -> Vec<Fix> {
    let (graph, regimen, drug) = (scene.graph(), &scene.case.regimen, taken.exposure.agent);
    let mentions = taken.mentions.iter().map(|at| &scene.case.mentions[*at]).collect_vec();
    let class = graph.interchangeable_classes(drug).next();
    // Anticoagulants, opioids and the like are not swapped by changing a name.
    let profile = graph.profile(drug);
    let is_delicate = profile.narrow_margin.is_some()
        || profile.risks.iter().any(|risk| risk.grade == Level::High && graph.risk(risk.key).key != QT);
    let Some(class) =
        class.filter(|_| !is_delicate && mentions.iter().all(|m| m.agents == [drug] && m.speaker != Speaker::User))
    else {
        return Vec::new();
    };
    let agents = regimen.agents();
    let fits = |candidate: &AgentId| {
        let exposure = Exposure::usual(*candidate, graph);
        let mut rest = regimen.taken.iter().filter(|other| other.exposure.agent != drug);
        !agents.contains(candidate)
            && graph.profile(*candidate).has_label
            && exposure.route == Route::Systemic
            && !regimen.stopped.iter().any(|stopped| stopped.agent == *candidate)
            && !regimen.allergies.iter().any(|allergy| c11_allergy_conflict::bears_on(graph, allergy, *candidate))
            && rest.all(|other| {
                assess(&crate::Verifier::new(graph), &exposure, &other.exposure, &agents)
                    .is_none_or(|found| found.severity == Severity::Hint)
            })
    };
    let offer = |candidate: AgentId| {
        let name = &graph.agent(candidate).name;
        let edits = mentions.iter().flat_map(|mention| {
            let new_name =
                Edit { span: mention.span.clone(), text: in_case_of(&scene.text[mention.span.clone()], name) };
            [new_name]
                .into_iter()
                .chain(mention.sig.dose_span.clone().map(|span| Edit { span, text: "____".to_owned() }))
        });
        let title = format!("Replace {} with {name}, dose to be chosen", graph.agent(drug).name);
        Fix {
            title,
            safe: false,
            prescribes: true,
            edits: edits.sorted_by_key(|edit| edit.span.start).dedup().collect(),
        }
    };
    // A dose that cannot be blanked must not pass to another drug.
    let blankable = mentions.iter().all(|mention| !mention.sig.has_dose || mention.sig.dose_span.is_some());
    graph
        .members(class)
        .iter()
        .copied()
        .filter(|candidate| blankable && fits(candidate))
        .take(MOST_ALTERNATIVES)
        .map(offer)
        .collect()
}

/// `word` with the capitals of `model`.
pub fn in_case_of(model: &str, word: &str) -> String {
    if model.len() > 2 && !model.contains(char::is_lowercase) && model.contains(char::is_uppercase) {
        word.to_uppercase()
    } else if model.starts_with(char::is_uppercase) {
        capitalized(word)
    } else {
        word.to_owned()
    }
}
