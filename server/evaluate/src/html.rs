//! The report as one page that needs no script and no network.

use anyhow::Result;
use itertools::Itertools;
use medrule_document::plain_lines;
use medrule_verify::Code;
use minijinja::{Environment, context};

use crate::Report;

impl Report {
    pub fn html(&self) -> Result<String> {
        let mut jinja = Environment::new();
        jinja.set_trim_blocks(true);
        jinja.set_keep_trailing_newline(true);
        jinja.add_filter("fixed", |value: f64| format!("{value:.3}"));
        let is_broken =
            |code: &Code| self.systems.iter().any(|it| it.violations_by_rule.contains_key(&code.to_string()));
        let rules = Code::all().filter(is_broken).map(|code| (code.to_string(), code.rule().name)).collect_vec();
        let context = context! { report => self, rules, caveat => self.caveat(), style => include_str!("report.css") };
        // The name's ending turns on the escaping of every value.
        Ok(plain_lines(&jinja.render_named_str("report.html", include_str!("report.html"), context)?))
    }
}
