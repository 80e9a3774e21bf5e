//! `medrule check`

use anyhow::{Context, Result};
use medrule_document::{Fixed, Overrides, Safety};
use medrule_kg::Severity;
use medrule_verify::{Code, Profile};

use super::{Outcome, one_of};
use crate::inputs::{Input, Selection};
use crate::output::summary::Summary;
use crate::output::{self, Checked, Format};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Apply the safe fixes, which only add caution. Fixed standard input goes to standard output
    #[arg(long)]
    fix: bool,
    /// With --fix or --diff, also correct names and facts and soften claims. No flag changes a drug or a dose
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print what --fix would change, and change nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// [default: clinical]
    #[arg(long, value_parser = one_of::<Profile>())]
    profile: Option<Profile>,
    /// Show findings from this severity up [default: info]
    #[arg(long, value_name = "SEVERITY", value_parser = one_of::<Severity>())]
    min_severity: Option<Severity>,
    /// Exit with 1 on findings from this severity up [default: warning]
    #[arg(long, value_name = "SEVERITY", value_parser = one_of::<Severity>())]
    fail_on: Option<Severity>,
    /// Run only these rules
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = Code::parse)]
    select: Option<Vec<Code>>,
    /// Do not run these rules
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = Code::parse)]
    ignore: Option<Vec<Code>>,
}

#[derive(Default)]
struct Report {
    /// The findings as they are printed, or the diff.
    entries: Vec<String>,
    /// Standard input after `--fix`.
    echo: Option<Vec<u8>>,
    summary: Summary,
    fails: bool,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let overrides = Overrides {
        profile: arguments.profile,
        select: arguments.select.as_ref().map(|codes| codes.iter().copied().collect()),
        ignore: arguments.ignore.as_ref().map(|codes| codes.iter().copied().collect()),
        min_severity: arguments.min_severity,
        fail_on: arguments.fail_on,
        ..arguments.selection.config.overrides()
    };
    let (reports, outcome) = arguments.selection.each(overrides, |input| check(input, arguments))?;
    let entries: Vec<_> = reports.iter().flat_map(|report| &report.entries).map(String::as_str).collect();
    let body = arguments.format.join(&entries);
    let summary: Summary = reports.iter().map(|report| &report.summary).sum();
    let closing = summary.closing_lines(outcome == Outcome::Trouble, arguments.diff);
    match reports.iter().find_map(|report| report.echo.as_ref()) {
        Some(fixed) => {
            output::print_bytes(fixed)?;
            anstream::eprint!("{body}{closing}");
        }
        None if arguments.format.is_for_people() && !arguments.diff => output::print(body + &closing)?,
        None => {
            output::print(body)?;
            anstream::eprint!("{closing}");
        }
    }
    Ok(outcome.max(if reports.iter().any(|report| report.fails) { Outcome::Findings } else { Outcome::Clean }))
}

fn check(input: &Input, arguments: &Arguments) -> Result<Report> {
    let (settings, (bytes, text)) = (&input.settings, input.read()?);
    let safety = if arguments.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let shown = |findings: Vec<_>| findings.into_iter().filter(|finding| settings.shows(finding)).collect();
    let analysis = settings.verifier().verify(&text.content);
    let mut report = Report { summary: Summary::of(&analysis, &settings.graph), ..Report::default() };
    let mut result = Fixed { text: text.content.clone(), count: 0, findings: shown(analysis.findings) };
    report.fails = result.findings.iter().any(|finding| finding.severity >= settings.fail_on);
    if arguments.fix || arguments.diff {
        let fixed =
            medrule_document::fix(&text.content, safety, |text| shown(settings.verifier().verify(text).findings));
        if arguments.diff {
            report.entries.push(output::diff(&input.name, &text.content, &fixed.text));
            report.summary.count(&result.findings, fixed.count, safety);
            return Ok(report);
        }
        let encoded = text.encode(&fixed.text)?;
        match &input.path {
            Some(path) if fixed.count > 0 => {
                medrule_document::replace(path, &bytes, &encoded).context("cannot write the fix")?
            }
            Some(_) => {}
            None => report.echo = Some(encoded),
        }
        result = fixed;
        report.fails = result.findings.iter().any(|finding| finding.severity >= settings.fail_on);
    }
    report.summary.count(&result.findings, result.count, safety);
    report.entries = arguments.format.render(&Checked::new(&input.name, &result.text), &result.findings)?;
    Ok(report)
}
