//! Builds a graph from the embedded tables, and adds a user's overlays to it.

mod facts;
mod nodes;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::{Graph, Group, Phrases, Statement, TableError, table};

macro_rules! embedded {
    ($name:literal) => {
        ($name, include_str!(concat!("../../data/", $name)))
    };
}

type Table = (&'static str, &'static str);

const NAMES: Table = embedded!("names.tsv");
const CLASSES: Table = embedded!("classes.tsv");
const TARGETS: Table = embedded!("targets.tsv");
const RISKS: Table = embedded!("risks.tsv");
static SOURCES: [Table; 2] = [embedded!("sources.tsv"), embedded!("labels.tsv")];
static FACTS: [Table; 6] = [
    embedded!("facts/classes.tsv"),
    embedded!("facts/fda-enzymes.tsv"),
    embedded!("facts/labels.tsv"),
    embedded!("facts/onc.tsv"),
    embedded!("facts/ranks.tsv"),
    embedded!("facts/va.tsv"),
];
static AUTOMATON: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/names.automaton"));

pub(crate) fn embedded_size() -> usize {
    let tables = [NAMES, CLASSES, TARGETS, RISKS].into_iter().chain(SOURCES).chain(FACTS);
    tables.map(|(_, text)| text.len()).sum::<usize>() + AUTOMATON.len() + crate::spelling::compiled_size()
}

impl Graph {
    pub fn embedded() -> Self {
        Self::read_embedded().unwrap_or_else(|error| panic!("kg/data/{error}"))
    }

    fn read_embedded() -> Result<Self, TableError> {
        let mut graph = Self {
            agents: Vec::new(),
            agent_keys: Default::default(),
            targets: Vec::new(),
            risks: Vec::new(),
            sources: Vec::new(),
            source_keys: Default::default(),
            facts: Vec::new(),
            names: Vec::new(),
            compiled_names: Phrases::compiled(AUTOMATON),
            compiled_count: 0,
            added_names: Phrases::new([]),
            facts_by_subject: Vec::new(),
            members: Default::default(),
            named_by_others: Vec::new(),
            profiles: Vec::new(),
            spellings: OnceLock::new(),
        };
        graph.read_names(NAMES.0, NAMES.1, Origin::Embedded)?;
        graph.compiled_count = graph.names.len();
        graph.read_classes(CLASSES.0, CLASSES.1)?;
        graph.read_targets(TARGETS.0, TARGETS.1)?;
        graph.read_risks(RISKS.0, RISKS.1)?;
        for (file, text) in SOURCES {
            graph.read_sources(file, text)?;
        }
        for (file, text) in FACTS {
            graph.read_facts(file, text, Origin::Embedded)?;
        }
        graph.index();
        Ok(graph)
    }

    /// This graph with more tables, each a file name and its text. A table's header says whether it holds names or
    /// facts.
    pub fn with_overlays(&self, overlays: &[(String, String)]) -> Result<Self, TableError> {
        let mut graph = self.clone();
        let overlays: Vec<_> =
            overlays.iter().map(|(file, text)| (file, text.replace("\r\n", "\n").replace('\r', "\n"))).collect();
        let (names, facts): (Vec<_>, Vec<_>) = overlays.iter().partition(|(_, text)| table::has_column(text, "name"));
        for (file, text) in names {
            graph.read_names(file, text, Origin::Overlay)?;
            graph.index();
        }
        for (file, text) in facts {
            graph.read_facts(file, text, Origin::Overlay)?;
        }
        graph.index();
        Ok(graph)
    }

    fn index(&mut self) {
        let added = self.names().skip(self.compiled_count).map(|(id, name)| (name.text.as_str(), id.0));
        self.added_names = Phrases::new(added);
        let mut by_subject = vec![Vec::new(); self.agents.len()];
        let mut named = vec![false; self.agents.len()];
        let mut members = FxHashMap::<_, Vec<_>>::default();
        for (id, fact) in self.facts() {
            by_subject[fact.subject.0 as usize].push(id);
            match fact.statement {
                Statement::Pair { other: Group::Agent(other), .. } => named[other.0 as usize] = true,
                Statement::MemberOf(class) => members.entry(class).or_default().push(fact.subject),
                _ => {}
            }
        }
        self.members = members;
        self.facts_by_subject = by_subject;
        self.named_by_others = named;
        self.profiles = vec![OnceLock::new(); self.agents.len()];
        self.spellings = OnceLock::new();
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Embedded,
    Overlay,
}
