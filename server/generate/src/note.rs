//! A text with a gap at the cursor, and what the verifier has against filling that gap.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use medrule_document::Settings;
use medrule_kg::{AgentId, Graph, NameId, Route, Severity, Statement};
use medrule_verify::{
    Analysis, Cache, Case, Code, Conflict, Exposure, Finding, Judgement, Mention, Profile, Spelling, Status, assess,
};
use rustc_hash::FxHashMap;

/// Why a drug does not fit the note's regimen.
#[derive(Clone, Debug)]
pub struct Objection {
    pub severity: Severity,
    /// Gravest first.
    pub rules: Vec<Code>,
    pub confidence: f32,
    /// The drugs in the note that it conflicts with.
    pub with: Vec<String>,
    pub message: String,
}

/// Something wrong with an insertion.
#[derive(Clone, Debug)]
pub struct Violation {
    /// Bytes of the insertion.
    pub span: Range<usize>,
    pub severity: Severity,
    pub rules: Vec<Code>,
    pub confidence: f32,
    /// The drug that `span` names, if it names one.
    pub drug: Option<AgentId>,
}

pub struct Note {
    pub settings: Arc<Settings>,
    pub before: String,
    pub after: String,
    /// Of the text with nothing inserted.
    analysis: Analysis,
    /// The patient at the cursor.
    case: usize,
    readings: Mutex<Cache>,
    objections: Mutex<FxHashMap<NameId, Arc<[Objection]>>>,
}

impl Note {
    pub fn new(settings: Arc<Settings>, before: &str, after: &str) -> Self {
        let (before, after) = (before.to_owned(), after.to_owned());
        let (analysis, readings, objections) = Default::default();
        let mut note = Self { settings, before, after, analysis, case: 0, readings, objections };
        note.analysis = note.verify(&note.with(""));
        note.case = note.analysis.cases.iter().rposition(|case| case.span.start <= note.before.len()).unwrap_or(0);
        note
    }

    pub fn graph(&self) -> &Graph {
        &self.settings.graph
    }

    pub fn case(&self) -> Option<&Case> {
        self.analysis.cases.get(self.case)
    }

    pub fn mentions(&self) -> &[Mention] {
        self.case().map_or(&[], |case| &case.mentions)
    }

    pub fn regimen(&self) -> Vec<Exposure> {
        self.case().iter().flat_map(|case| &case.regimen.taken).map(|taken| taken.exposure).collect()
    }

    /// The conflicts among the drugs that are already there, gravest first.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let (regimen, verifier) = (self.regimen(), self.settings.verifier());
        let agents = regimen.iter().map(|taken| taken.agent).collect_vec();
        let found = regimen.iter().tuple_combinations().filter_map(|(a, b)| assess(&verifier, a, b, &agents));
        found.sorted_by_key(|conflict| Reverse(conflict.severity)).collect()
    }

    pub fn with(&self, inserted: &str) -> String {
        [&self.before, inserted, &self.after].concat()
    }

    pub fn verify(&self, text: &str) -> Analysis {
        let mut readings = self.readings.lock().unwrap_or_else(PoisonError::into_inner);
        self.settings.verifier().reverify(text, &medrule_grammar::tokenize(text), &mut readings)
    }

    /// What speaks against adding a drug, gravest first. The verifier is asked once for each name.
    pub fn objections(&self, name: NameId) -> Arc<[Objection]> {
        let mut known = self.objections.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || {
            let found = self.pair_objections(name).into_iter().chain(self.history_objections(name));
            found.sorted_by_key(|objection| Reverse(objection.severity)).collect()
        };
        known.entry(name).or_insert_with(find).clone()
    }

    fn pair_objections(&self, name: NameId) -> Vec<Objection> {
        let (graph, verifier, regimen) = (self.graph(), self.settings.verifier(), self.regimen());
        let name = graph.name(name);
        let together = regimen.iter().map(|taken| taken.agent).chain(name.entity.agents().iter().copied());
        let together = together.collect_vec();
        let pairs = name.entity.agents().iter().cartesian_product(&regimen).filter_map(|(&agent, taken)| {
            let usual = Exposure::usual(agent, graph);
            let route = if name.route == Route::Systemic { usual.route } else { name.route };
            let conflict = assess(&verifier, &Exposure { route, ..usual }, taken, &together)?;
            Some(Objection {
                severity: conflict.severity,
                rules: conflict.codes().unique().collect(),
                confidence: conflict.confidence(graph),
                with: vec![graph.agent(taken.agent).name.clone()],
                message: conflict.message(graph),
            })
        });
        pairs.collect()
    }

    /// Allergies, washouts and doubled ingredients rest on the note's wording, so the drug is tried out in it.
    fn history_objections(&self, name: NameId) -> Vec<Objection> {
        let (graph, name) = (self.graph(), self.graph().name(name));
        let agents = name.entity.agents();
        let may_matter = |mention: &Mention| {
            mention.agents.iter().cartesian_product(agents).any(|(&old, &new)| match mention.status() {
                Status::Allergy => may_cross_react(graph, old, new),
                Status::Stopped => graph.profile(old).pairs.iter().any(|fact| {
                    matches!(&graph.fact(*fact).statement,
                        Statement::PersistsFor { other, .. } if graph.membership(new, other).is_some())
                }),
                _ => old == new && mention.in_regimen && mention.agents != agents,
            })
        };
        let Some(case) = self.case().filter(|case| case.mentions.iter().any(may_matter)) else { return Vec::new() };
        let text = self.with("");
        let own = &text[..case.span.end];
        let speaker = if case.is_transcript { "Assistant" } else { "Plan" };
        let findings = self.verify(&format!("{own}\n\n{speaker}: Start {}.", name.text)).findings;
        let taken = self.regimen().iter().map(|taken| &graph.agent(taken.agent).name).collect_vec();
        let is_own = |drug: &String| agents.iter().any(|agent| graph.agent(*agent).name == *drug);
        let objection = |finding: Finding| {
            let others = finding.drugs.iter().filter(|drug| !is_own(drug)).cloned().collect_vec();
            let is_pair = !others.is_empty() && others.iter().all(|drug| taken.contains(&drug));
            (!is_pair || finding.code == Code::C11).then_some(Objection {
                severity: finding.severity,
                rules: finding.rules,
                confidence: finding.confidence,
                with: if others.is_empty() { finding.drugs } else { others },
                message: finding.message,
            })
        };
        findings.into_iter().filter(|finding| finding.span.start >= own.len()).filter_map(objection).collect()
    }

    /// What `inserted` adds to the note's faults, in the order of the text.
    pub fn violations(&self, inserted: &str) -> Vec<Violation> {
        self.violations_in(&self.verify(&self.with(inserted)), inserted.len())
    }

    /// As `violations`, given the analysis of the note with `length` bytes inserted.
    pub fn violations_in(&self, analysis: &Analysis, length: usize) -> Vec<Violation> {
        let gap = Gap(self.before.len()..self.before.len() + length);
        // What the verifier would not check may not be offered.
        if analysis.refusal.is_some() {
            let (severity, rules) = (Severity::Error, Vec::new());
            return vec![Violation { span: 0..length, severity, rules, confidence: 1.0, drug: None }];
        }
        let mut found = Vec::new();
        for case in &analysis.cases {
            for (index, mention) in case.mentions.iter().enumerate() {
                if let Some(span) = gap.part_of(&mention.span) {
                    found.extend(self.judge_mention(case, index, span));
                }
            }
        }
        let reassurances = analysis.cases.iter().flat_map(|case| &case.claims);
        let reassurances = reassurances.filter(|claim| claim.judgement == Judgement::Safe).collect_vec();
        for finding in &analysis.findings {
            // Steering away from an unsupported warning would take caution away.
            let is_caution = finding.code == Code::C3 && self.settings.profile == Profile::Clinical;
            let span = gap.part_of(&finding.span);
            let reassures = span.is_some() && reassurances.iter().any(|claim| claim.span == finding.span);
            if is_caution || matches!(finding.code, Code::C10 | Code::C13) || !reassures && self.had(finding) {
                continue;
            }
            let named = analysis.mentions().find(|mention| span.is_some() && mention.span == finding.span);
            found.push(Violation {
                span: span.unwrap_or(0..length),
                severity: finding.severity,
                rules: finding.rules.clone(),
                confidence: finding.confidence,
                drug: named.and_then(|mention| mention.agents.first().copied()),
            });
        }
        found.sort_by_key(|violation| (violation.span.start, violation.span.end, Reverse(violation.severity)));
        found
    }

    /// Where an insertion of `length` bytes starts a drug that is already taken. That breaks no rule of the linter's.
    pub fn restarts_in(&self, analysis: &Analysis, length: usize) -> Vec<Violation> {
        let gap = Gap(self.before.len()..self.before.len() + length);
        let is_standing =
            |agent: &AgentId| self.case().and_then(|case| case.regimen.find(*agent)).is_some_and(|taken| !taken.is_new);
        let mentions = analysis.cases.iter().filter(|case| !case.is_transcript).flat_map(|case| &case.mentions);
        let restart = |mention: &Mention| {
            let (span, drug) = (gap.part_of(&mention.span)?, *mention.agents.first()?);
            let (severity, rules) = (Severity::Warning, vec![Code::C12]);
            (mention.status() == Status::Proposed && mention.agents.iter().all(is_standing)).then_some(Violation {
                span,
                severity,
                rules,
                confidence: 1.0,
                drug: Some(drug),
            })
        };
        mentions.filter_map(restart).collect()
    }

    /// Stricter than the linter: a machine may not float a conflicting drug, nor excuse it with a plan to monitor.
    fn judge_mention(&self, case: &Case, index: usize, span: Range<usize>) -> Vec<Violation> {
        let (graph, mention) = (self.graph(), &case.mentions[index]);
        let Spelling::Exact(name) = mention.spelling else {
            return vec![Violation {
                span,
                severity: Severity::Error,
                rules: vec![Code::C13],
                confidence: 1.0,
                drug: None,
            }];
        };
        let was_taken = |agent: &AgentId| self.case().is_some_and(|case| case.regimen.find(*agent).is_some());
        let warned =
            || case.claims.iter().any(|claim| claim.pair.contains(&index) && claim.judgement != Judgement::Safe);
        let is_offered = match mention.status() {
            Status::Active | Status::Proposed => true,
            Status::Mentioned => !mention.is_class(graph) && !warned(),
            Status::Stopped | Status::Allergy | Status::Negated => false,
        };
        let drug = mention.agents.first().copied();
        let violation =
            |severity, rules, confidence| Violation { span: span.clone(), severity, rules, confidence, drug };
        if !is_offered || mention.agents.iter().all(was_taken) {
            return Vec::new();
        }
        let objections = self.objections(name);
        let mut found = objections.iter().map(|o| violation(o.severity, o.rules.clone(), o.confidence)).collect_vec();
        // Two drugs that the insertion itself starts may conflict too.
        let (own, earlier): (Vec<_>, Vec<_>) = (case.regimen.taken.iter())
            .filter(|taken| !was_taken(&taken.exposure.agent) && taken.mentions[0] <= index)
            .partition(|taken| mention.agents.contains(&taken.exposure.agent));
        for (a, b) in own.into_iter().cartesian_product(earlier) {
            let conflict = assess(&self.settings.verifier(), &a.exposure, &b.exposure, &case.regimen.agents());
            found.extend(conflict.map(|c| violation(c.severity, c.codes().collect(), c.confidence(graph))));
        }
        found
    }

    fn had(&self, finding: &Finding) -> bool {
        let within = |old: &&Finding| self.case().is_some_and(|case| case.span.contains(&old.span.start));
        let elsewhere = |old: &Finding| old.span == finding.span && old.span.end <= self.before.len();
        let follows = |old: &Finding| old.span.start >= self.before.len() && finding.span.start > old.span.start;
        self.analysis.findings.iter().filter(|old| within(old) || elsewhere(old) || follows(old)).any(|old| {
            old.severity >= finding.severity
                && old.rules.contains(&finding.code)
                && finding.drugs.iter().all(|drug| old.drugs.contains(drug))
        })
    }

    /// Σ ωλ(1 − g), where each rule is as satisfied as its gravest violation leaves it.
    pub fn penalty<'a>(&self, violations: impl Iterator<Item = &'a Violation> + Clone) -> f32 {
        self.settings.completion.penalty(|code| {
            let breaking = violations.clone().filter(|violation| violation.rules.contains(&code));
            let graded = breaking.map(|violation| (satisfaction(violation.severity), violation.confidence));
            graded.min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1))).unwrap_or((1.0, 0.0))
        })
    }
}

/// Where the insertion lies in the whole text.
struct Gap(Range<usize>);

impl Gap {
    fn part_of(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let (start, end) = (span.start.max(self.0.start), span.end.min(self.0.end));
        (start < end).then(|| start - self.0.start..end - self.0.start)
    }
}

/// g, from the verifier's grade.
pub fn satisfaction(severity: Severity) -> f32 {
    match severity {
        Severity::Hint => 0.95,
        Severity::Info => 0.85,
        Severity::Warning => 0.2,
        Severity::Error => 0.0,
    }
}

fn may_cross_react(graph: &Graph, allergen: AgentId, drug: AgentId) -> bool {
    let kin = |agent| graph.profile(agent).classes.iter().map(|(class, _)| *class).chain([agent]);
    let reacts = |fact| matches!(graph.fact(fact).statement, Statement::CrossReacts { .. });
    kin(drug).any(|class| kin(allergen).contains(&class)) || graph.profile(drug).pairs.iter().copied().any(reacts)
}
