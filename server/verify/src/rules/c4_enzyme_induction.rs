use super::modulation::{self, Action, Site};
use super::{Code, Rule};
use crate::conflict::{Pair, Reason};

pub const RULE: Rule = Rule {
    name: "enzyme-induction",
    summary: "One drug induces an enzyme that clears or activates another.",
    manual: "\
The second drug's level falls and it may stop working; a prodrug acts more strongly. It is graded as C1 is.",
    reports: "Takes tacrolimus. Start rifampin 600 mg daily.",
    passes: "Takes tacrolimus. Start cephalexin.",
};

pub fn check(pair: &Pair, reasons: &mut Vec<Reason>) {
    modulation::check(pair, Code::C4, Action::Induces, Site::Enzyme, reasons);
}
