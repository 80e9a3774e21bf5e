//! The tables of cue phrases in `data/`, compiled for search.

use std::sync::LazyLock;

use medrule_kg::{Hit, Phrases, Route, Words, longest, table};
use rustc_hash::FxHashMap;
use strum::{EnumString, VariantNames};

pub struct Lexicon<Row> {
    rows: Vec<Row>,
    phrases: Phrases,
}

/// A table's text, and the automaton that the build script made of its phrases.
macro_rules! compiled {
    ($name:literal) => {
        (include_str!(concat!("../data/", $name, ".tsv")), include_bytes!(concat!(env!("OUT_DIR"), "/", $name)))
    };
}

impl<Row> Lexicon<Row> {
    fn read<const N: usize>(
        (text, phrases): (&'static str, &'static [u8]),
        columns: [&str; N],
        row: fn([&'static str; N]) -> Result<Row, String>,
    ) -> Self {
        let mut rows = Vec::new();
        let read = table::read("cue table", text, columns, |cells| row(cells).map(|row| rows.push(row)));
        read.unwrap_or_else(|error| panic!("{error}"));
        Self { rows, phrases: Phrases::compiled(phrases) }
    }

    /// Overlapping matches included.
    pub fn find_all(&'static self, words: &Words, mut found: impl FnMut(Hit<&'static Row>)) {
        self.phrases.find(words, |hit| found(Hit { words: hit.words, value: &self.rows[hit.value as usize] }));
    }

    pub fn find(&'static self, words: &Words) -> Vec<Hit<&'static Row>> {
        let mut hits = Vec::new();
        self.find_all(words, |hit| hits.push(hit));
        longest(hits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Take,
    /// Done only to a drug that is taken, so "not" leaves it taken: "increase", "missed".
    InUse,
    Ask,
    Start,
    Begun,
    /// Starts a drug in place of one that goes unnamed.
    SwitchTo,
    SwitchedTo,
    Kept,
    Given,
    Stop,
    Stopped,
    Switch,
    Not,
    Refuse,
    Avoid,
    Past,
    Failed,
    Allergy,
    SevereAllergy,
    Intolerance,
    Relative,
    Option,
    /// Tells of a drug, and not of who takes it.
    Describes,

    Reaction,
    Anaphylaxis,
    SideEffect,
    /// Makes a stop a wish or a possibility.
    Hedge,
    /// Makes "not take" a word on how much or how often.
    Extent,
    /// Takes back what the sentence said: "but she did not".
    Contrary,
    /// Opens an order whose date is its own: "and recheck tomorrow".
    FollowUp,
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
    Instead,
    Enumerates,
    Decoy,
    Trait,
    NotDrug,
    LabUnit,
    Unit,
    Frequency,
    Route,
    Form,
}

const _: () = assert!(Role::VARIANTS.len() <= u64::BITS as usize);

impl Role {
    /// Its place in a set of roles.
    pub fn bit(self) -> u64 {
        1 << self as u64
    }

    pub fn is_past(self) -> bool {
        matches!(self, Self::Past | Self::Failed)
    }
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
    Lexicon::read(compiled!("cues"), ["role", "direction", "value", "phrases"], |[role, direction, value, _]| {
        let (forward, backward) = (direction.contains('>'), direction.contains('<'));
        Ok(Cue {
            role: table::word("role", role)?,
            forward,
            backward,
            value: value.parse().ok(),
            route: value.parse().ok(),
        })
    })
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
    Lexicon::read(compiled!("headings"), ["section", "phrases"], |[section, _]| table::word("section", section))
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
    Lexicon::read(compiled!("claims"), ["role", "joint", "opposite", "phrases"], |[role, joint, opposite, _]| {
        Ok(ClaimCue { role: table::word("role", role)?, joint: !joint.is_empty(), opposite })
    })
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
    const LONGEST: usize = 16;
    static WORDS: LazyLock<FxHashMap<&[u8], Vec<Layout>>> = LazyLock::new(|| {
        let mut words = FxHashMap::<_, Vec<_>>::default();
        let read = table::read("layout.tsv", include_str!("../data/layout.tsv"), ["kind", "words"], |[kind, list]| {
            let kind = table::word("kind", kind)?;
            table::list(list).for_each(|word| words.entry(word.as_bytes()).or_default().push(kind));
            Ok(())
        });
        read.unwrap_or_else(|error| panic!("{error}"));
        assert!(words.keys().all(|word| word.len() <= LONGEST));
        words
    });
    let mut room = [0; LONGEST];
    let Some(folded) = room.get_mut(..word.len()) else { return false };
    folded.copy_from_slice(word.as_bytes());
    folded.make_ascii_lowercase();
    WORDS.get(&*folded).is_some_and(|kinds| kinds.contains(&kind))
}
