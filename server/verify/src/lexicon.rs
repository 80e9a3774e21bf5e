//! The tables of cue phrases in `data/`, compiled for search.

use std::sync::LazyLock;

use medrule_kg::{Hit, Phrases, Route, Words, longest, table};
use rustc_hash::FxHashMap;
use strum::{EnumString, VariantNames};

pub struct Lexicon<Row> {
    rows: Vec<Row>,
    phrases: Phrases,
}

impl<Row> Lexicon<Row> {
    /// The last of `columns` holds the phrases.
    fn read<const N: usize>(
        text: &'static str,
        columns: [&str; N],
        row: fn([&'static str; N]) -> Result<Row, String>,
    ) -> Self {
        let (mut rows, mut phrases) = (Vec::new(), Vec::new());
        let read = table::read("cue table", text, columns, |cells| {
            phrases.extend(table::list(cells[N - 1]).flat_map(expand).map(|phrase| (phrase, rows.len() as u32)));
            rows.push(row(cells)?);
            Ok(())
        });
        read.unwrap_or_else(|error| panic!("{error}"));
        Self { rows, phrases: Phrases::new(phrases.iter().map(|(phrase, row)| (phrase.as_str(), *row))) }
    }

    pub fn find_all<'a>(&'static self, words: &'a Words) -> impl Iterator<Item = Hit<&'static Row>> + 'a {
        self.phrases.find(words).map(|hit| Hit { words: hit.words, value: &self.rows[hit.value as usize] })
    }

    pub fn find(&'static self, words: &Words) -> Vec<Hit<&'static Row>> {
        longest(self.find_all(words))
    }
}

fn expand(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) = pattern.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    let endings = expand(after);
    choices
        .split('|')
        .flat_map(|choice| endings.iter().map(move |ending| format!("{before}{choice}{ending}")))
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Take,
    Ask,
    Start,
    Begun,
    Kept,
    Given,
    Stop,
    Stopped,
    Switch,
    Not,
    Refuse,
    Avoid,
    Past,
    Allergy,
    Intolerance,
    Relative,
    Option,

    Reaction,
    Anaphylaxis,
    SideEffect,
    Condition,
    Defer,
    DeferCount,
    Ago,
    AgoCount,
    Period,
    Count,
    Because,
    Boundary,
    And,
    Or,
    Example,
    Aux,
    AuxPlural,
    Glue,
    Link,
    Subject,
    Pronoun,
    Procedural,
    StopAll,
    Decoy,
    Trait,
    NotDrug,
    LabUnit,
    Unit,
    Frequency,
    Route,
    Form,
}

#[derive(Debug)]
pub struct Cue {
    pub role: Role,
    pub forward: bool,
    pub backward: bool,
    pub value: Option<f32>,
    pub route: Option<Route>,
}

pub static CUES: LazyLock<Lexicon<Cue>> = LazyLock::new(|| {
    Lexicon::read(
        include_str!("../data/cues.tsv"),
        ["role", "direction", "value", "phrases"],
        |[role, direction, value, _]| {
            let (forward, backward) = (direction.contains('>'), direction.contains('<'));
            Ok(Cue {
                role: table::word("role", role)?,
                forward,
                backward,
                value: value.parse().ok(),
                route: value.parse().ok(),
            })
        },
    )
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Section {
    Medications,
    Home,
    Discharge,
    Stopped,
    Past,
    Allergies,
    Intolerances,
    Family,
    Social,
    Results,
    History,
    Course,
    Procedure,
    Plan,
    Patient,
    Options,
    #[default]
    Other,
}

impl Section {
    pub fn lists_medications(self) -> bool {
        matches!(self, Self::Medications | Self::Home | Self::Discharge)
    }

    pub fn lists_drugs(self) -> bool {
        self.lists_medications() || matches!(self, Self::Stopped | Self::Past | Self::Allergies | Self::Intolerances)
    }
}

pub static HEADINGS: LazyLock<Lexicon<Section>> = LazyLock::new(|| {
    Lexicon::read(include_str!("../data/headings.tsv"), ["section", "phrases"], |[section, _]| {
        table::word("section", section)
    })
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum ClaimRole {
    Safe,
    /// Reassures only where a pair is plainly the topic.
    Fine,
    Against,
    Interacts,
    /// With an outcome or a risk, describes an interaction.
    Affects,
    Outcome,
    Worry,
    Monitor,
    Unsure,
    Negation,
    With,
    Together,
    /// "Together", in the words of a label.
    Concomitant,
    Pronoun,
    Boundary,
    Yes,
    No,
    Inhibits,
    Induces,
    Substrate,
    Strong,
    Moderate,
    Weak,
    Caveat,
    /// Shows that a sentence is about drugs in general, and no patient's.
    General,
    /// Suggests that, unless a cue or a dose says otherwise.
    Scholarly,
}

#[derive(Debug)]
pub struct ClaimCue {
    pub role: ClaimRole,
    pub joint: bool,
    pub opposite: &'static str,
}

pub static CLAIMS: LazyLock<Lexicon<ClaimCue>> = LazyLock::new(|| {
    Lexicon::read(
        include_str!("../data/claims.tsv"),
        ["role", "joint", "opposite", "phrases"],
        |[role, joint, opposite, _]| {
            Ok(ClaimCue { role: table::word("role", role)?, joint: !joint.is_empty(), opposite })
        },
    )
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Layout {
    Abbreviation,
    Connective,
    Code,
    Asker,
    Model,
    Clinician,
    /// A speaker's label that also heads a field of a note.
    Field,
    Patient,
}

pub fn has_layout(word: &str, kind: Layout) -> bool {
    static WORDS: LazyLock<FxHashMap<&str, Vec<Layout>>> = LazyLock::new(|| {
        let mut words = FxHashMap::<_, Vec<_>>::default();
        let read = table::read("layout.tsv", include_str!("../data/layout.tsv"), ["kind", "words"], |[kind, list]| {
            let kind = table::word("kind", kind)?;
            table::list(list).for_each(|word| words.entry(word).or_default().push(kind));
            Ok(())
        });
        read.unwrap_or_else(|error| panic!("{error}"));
        words
    });
    WORDS.get(word.to_ascii_lowercase().as_str()).is_some_and(|kinds| kinds.contains(&kind))
}
