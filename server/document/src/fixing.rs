//! Applies fixes until none is left.

use std::collections::BTreeMap;

use medrule_verify::{Edit, Finding, Fix, apply};

/// Each round settles every finding whose fix overlaps no other, so few are ever needed.
const MOST_ROUNDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    Safe,
    /// Also corrects names and stated facts, and softens claims. Still changes no drug and no dose.
    Unsafe,
}

impl Safety {
    pub fn choose(self, finding: &Finding) -> Option<&Fix> {
        finding.fixes.iter().find(|fix| fix.safe || self == Self::Unsafe && !fix.prescribes)
    }
}

pub struct Fixed {
    pub text: String,
    pub count: usize,
    /// What `check` finds in the fixed text.
    pub findings: Vec<Finding>,
}

pub fn fix(text: &str, safety: Safety, check: impl Fn(&str) -> Vec<Finding>) -> Fixed {
    let mut fixed = Fixed { text: text.to_owned(), count: 0, findings: check(text) };
    for _ in 0..MOST_ROUNDS {
        let mut edits = Chosen::default();
        for fix in fixed.findings.iter().filter_map(|finding| safety.choose(finding)) {
            if !fix.edits.iter().any(|edit| edits.clashes_with(edit)) {
                fix.edits.iter().for_each(|edit| edits.add(edit));
                fixed.count += 1;
            }
        }
        let edits: Vec<Edit> = edits.0.into_values().flatten().cloned().collect();
        if edits.is_empty() {
            break;
        }
        fixed.text = apply(&fixed.text, &edits);
        fixed.findings = check(&fixed.text);
    }
    fixed
}

/// Edits that do not overlap, by their spans. Several insertions may share one.
#[derive(Default)]
struct Chosen<'a>(BTreeMap<(usize, usize), Vec<&'a Edit>>);

impl<'a> Chosen<'a> {
    fn add(&mut self, edit: &'a Edit) {
        self.0.entry((edit.span.start, edit.span.end)).or_default().push(edit);
    }

    fn clashes_with(&self, new: &Edit) -> bool {
        let (start, end) = (new.span.start, new.span.end);
        // Of those that start before its end, the last reaches furthest.
        self.0.range(..(end, 0)).next_back().is_some_and(|((_, reach), _)| start < *reach)
            || self.0.get(&(start, end)).is_some_and(|alike| alike.contains(&new))
    }
}
