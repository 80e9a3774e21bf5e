//! The knowledge graph: drugs, classes, enzymes, transporters and risks, their names, and sourced facts.
//!
//! Internal to medrule, with no stable interface. The tables in `data/` are the graph; `docs/graph.md` gives their
//! format and sources.

mod describe;
mod fact;
mod graph;
mod load;
mod names;
mod node;
mod phrases;
mod profile;
mod spelling;
pub mod table;
mod words;

pub use fact::{Advice, Change, Dependence, Effect, Fact, FactId, Group, Level, Statement, Strength};
pub use graph::{Graph, Stats};
pub use names::{Entity, Guard, Name, NameId};
pub use node::{Agent, AgentId, Class, Risk, RiskId, Route, Severity, Source, Target, TargetId};
pub use phrases::{Hit, Phrases, longest};
pub use profile::{Graded, Profile};
pub use spelling::is_english;
pub use table::TableError;
pub use words::{Shape, Word, Words};
