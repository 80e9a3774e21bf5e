//! `medrule pair`

use std::fmt::Write;

use anyhow::Result;
use itertools::Itertools;
use medrule_kg::{Route, Severity};
use medrule_verify::{Evidence, Exposure, assess};

use super::{Config, Outcome, drug_named};
use crate::output::{self, evidence_lines, plain};

#[derive(clap::Args)]
pub struct Arguments {
    /// Two or more drugs, brands or classes
    #[arg(required = true, num_args = 2.., value_name = "DRUG")]
    drugs: Vec<String>,
    #[command(flatten)]
    config: Config,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let settings = arguments.config.settings()?;
    let (graph, verifier) = (&settings.graph, settings.verifier());
    let (names, unknown): (Vec<_>, Vec<_>) =
        arguments.drugs.iter().map(|drug| drug_named(drug, graph)).partition_result();
    let regimen = names.iter().flat_map(|name| name.entity.agents()).copied().unique().collect_vec();
    let (mut text, mut gravest) = (String::new(), None);
    for (first, second) in names.iter().tuple_combinations() {
        for (&a, &b) in first.entity.agents().iter().cartesian_product(second.entity.agents()) {
            let [a, b] = [(a, first), (b, second)]
                .map(|(agent, name)| Exposure { route: name.route, ..Exposure::usual(agent, graph) });
            let [one, other] = [a, b].map(|side| {
                let name = plain(&graph.agent(side.agent).name);
                if side.route == Route::Systemic { name } else { format!("{name} ({})", side.route) }
            });
            let Some(conflict) = assess(&verifier, &a, &b, &regimen) else {
                let known = if a.agent == b.agent {
                    "the same ingredient twice"
                } else {
                    "nothing known, which does not mean safe"
                };
                writeln!(text, "{one} + {other}: {known}.")?;
                continue;
            };
            gravest = gravest.max(Some(conflict.severity));
            let codes = conflict.codes().sorted().dedup().join(", ");
            writeln!(text, "{one} + {other}: {} [{codes}]\n  {}", conflict.severity, plain(&conflict.message(graph)))?;
            text.extend(conflict.facts().unique().map(|fact| evidence_lines(&Evidence::of(fact, graph))));
        }
    }
    for drug in regimen.iter().filter(|drug| !graph.has_interaction_facts(**drug)) {
        writeln!(text, "The graph has no interaction facts about {}.", plain(&graph.agent(*drug).name))?;
    }
    output::print(text)?;
    unknown.iter().for_each(output::complain);
    Ok(match gravest {
        _ if !unknown.is_empty() => Outcome::Trouble,
        Some::<Severity>(severity) if severity >= settings.fail_on => Outcome::Findings,
        _ => Outcome::Clean,
    })
}
