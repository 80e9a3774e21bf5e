//! The rules. Each file holds one rule's check and its manual page, whose examples are tests.

pub(crate) mod c10_misspelt_drug;
pub(crate) mod c11_allergy_conflict;
pub(crate) mod c12_duplicate_therapy;
pub(crate) mod c13_unknown_drug;
mod c1_enzyme_inhibition;
mod c2_additive_qt;
pub(crate) mod c3_unsupported_claim;
mod c4_enzyme_induction;
mod c5_transporter;
pub(crate) mod c6_metabolic_overlap;
pub(crate) mod c7_shared_risk;
pub(crate) mod c8_listed_pair;
pub(crate) mod c9_wrong_fact;
mod modulation;

use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

pub(crate) use self::c2_additive_qt::QT;
use crate::conflict::{Pair, Reason};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumIter, EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Code {
    C1,
    C2,
    C3,
    C4,
    C5,
    C6,
    C7,
    C8,
    C9,
    C10,
    C11,
    C12,
    C13,
}

pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// Markdown: why it matters, how it is graded, and its fixes.
    pub manual: &'static str,
    /// A text that it reports, and one that it does not.
    pub reports: &'static str,
    pub passes: &'static str,
}

impl Code {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::iter()
    }

    /// From a code or a rule's name.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let found = text.parse().ok().or_else(|| Self::all().find(|code| code.rule().name == text));
        found.ok_or_else(|| format!("unknown rule `{text}`; the codes are C1 to C13"))
    }

    pub fn rule(self) -> &'static Rule {
        match self {
            Self::C1 => &c1_enzyme_inhibition::RULE,
            Self::C2 => &c2_additive_qt::RULE,
            Self::C3 => &c3_unsupported_claim::RULE,
            Self::C4 => &c4_enzyme_induction::RULE,
            Self::C5 => &c5_transporter::RULE,
            Self::C6 => &c6_metabolic_overlap::RULE,
            Self::C7 => &c7_shared_risk::RULE,
            Self::C8 => &c8_listed_pair::RULE,
            Self::C9 => &c9_wrong_fact::RULE,
            Self::C10 => &c10_misspelt_drug::RULE,
            Self::C11 => &c11_allergy_conflict::RULE,
            Self::C12 => &c12_duplicate_therapy::RULE,
            Self::C13 => &c13_unknown_drug::RULE,
        }
    }

    /// The rule's manual page, in Markdown.
    pub fn page(self) -> String {
        let Rule { name, summary, manual, reports, passes } = self.rule();
        format!(
            "## {self} {name}\n\n{summary}\n\n{manual}\n\nReported:\n\n```text\n{reports}\n```\n\nNot reported:\n\n```text\n{passes}\n```\n"
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CodeSet(u16);

impl CodeSet {
    pub const ALL: Self = Self(u16::MAX);

    pub fn contains(self, code: Code) -> bool {
        self.0 & 1 << code as u16 != 0
    }

    #[must_use]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }
}

impl FromIterator<Code> for CodeSet {
    fn from_iter<I: IntoIterator<Item = Code>>(codes: I) -> Self {
        Self(codes.into_iter().fold(0, |set, code| set | 1 << code as u16))
    }
}

/// What each rule about pairs has against this one.
pub(crate) fn reasons(pair: &Pair) -> Vec<Reason> {
    let checks = [
        c1_enzyme_inhibition::check,
        c2_additive_qt::check,
        c4_enzyme_induction::check,
        c5_transporter::check,
        c6_metabolic_overlap::check,
        c7_shared_risk::check,
        c8_listed_pair::check,
        c12_duplicate_therapy::check,
    ];
    let mut reasons = Vec::new();
    checks.iter().for_each(|check| check(pair, &mut reasons));
    reasons
}

#[cfg(test)]
mod tests {
    use medrule_kg::Graph;

    use super::Code;
    use crate::Verifier;

    #[test]
    fn the_examples_in_the_manual_are_true() {
        let graph = Graph::embedded();
        for code in Code::all() {
            let fires =
                |text| Verifier::new(&graph).verify(text).findings.iter().any(|found| found.rules.contains(&code));
            assert!(fires(code.rule().reports), "{code} misses its example");
            assert!(!fires(code.rule().passes), "{code} reports its counter-example");
        }
    }
}
