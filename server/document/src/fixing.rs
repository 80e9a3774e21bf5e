//! Applies fixes until none is left.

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
        let mut edits: Vec<Edit> = Vec::new();
        for fix in fixed.findings.iter().filter_map(|finding| safety.choose(finding)) {
            let clashes = |new: &Edit| {
                edits.iter().any(|old| new == old || new.span.start < old.span.end && old.span.start < new.span.end)
            };
            if !fix.edits.iter().any(clashes) {
                edits.extend(fix.edits.iter().cloned());
                fixed.count += 1;
            }
        }
        if edits.is_empty() {
            break;
        }
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        fixed.text = apply(&fixed.text, &edits);
        fixed.findings = check(&fixed.text);
    }
    fixed
}
