//! The knowledge graph: drugs, classes, enzymes, transporters and risks, their names, and sourced facts.
//!
//! Internal to medrule, with no stable interface. The tables in `data/` are the graph; `docs/graph.md` gives their
//! format and sources.

mod describe;
// The build script compiles the rest of this crate, to write what this module holds.
#[cfg(graph_is_compiled)]
mod embedded;
mod fact;
mod graph;
mod load;
mod names;
mod node;
mod profile;
mod spelling;

#[cfg(graph_is_compiled)]
pub use embedded::{are_headwords, is_english};
pub use fact::{Advice, Change, Dependence, Effect, Fact, FactId, Group, Level, Statement, Strength};
pub use graph::{Graph, Stats};
pub use medrule_words::table::{self, TableError};
pub use medrule_words::{Hit, Phrases, Shape, Word, Words, longest};
pub use names::{Entity, Guard, Name, NameId};
pub use node::{Agent, AgentId, Class, Risk, RiskId, Route, Severity, Source, Target, TargetId};
pub use profile::{Graded, Profile};
pub(crate) use spelling::Spellings;
