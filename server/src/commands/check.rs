//! `medrule check`

mod fixing;

use std::path::PathBuf;

use anyhow::{Result, bail};
use medrule_document::{CheckedRecord, Overrides, Safety};
use medrule_kg::Severity;
use medrule_verify::{Code, Profile};

use super::{Outcome, one_of};
use crate::inputs::{Passage, Selection};
use crate::output::Format;
use crate::output::baseline::{self, Baseline};
use crate::output::printer::{Printer, Stream};
use crate::output::summary::Summary;
use crate::output::tally::Tally;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// How to print the results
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
    /// `paper` applies the first MedRule-KG paper's three rules, in a closed world [default: clinical]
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
    /// Leave out the findings that this file records
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record today's findings in this file, so that --baseline reports only new ones
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "diff", "format"])]
    write_baseline: Option<PathBuf>,
}

#[derive(Default)]
struct Report {
    /// The findings as they are printed.
    entries: Vec<String>,
    to_record: Vec<baseline::Entry>,
    tally: Tally,
}

impl Arguments {
    fn safety(&self) -> Safety {
        if self.unsafe_fixes { Safety::Unsafe } else { Safety::Safe }
    }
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
    let baseline = match &arguments.baseline {
        Some(path) => Some(Baseline::read(path)?),
        None => arguments.write_baseline.as_deref().map(Baseline::new),
    };
    let mut run = arguments.selection.run(overrides)?;
    let fixed = match (arguments.diff, arguments.fix) {
        (true, _) => fixing::diff(&mut run, arguments.safety())?,
        (false, true) => fixing::apply(&mut run, arguments.safety())?,
        (false, false) => 0,
    };
    // Fixed standard input has taken standard output.
    let is_taken = arguments.diff || run.inputs.iter().any(|input| input.spool.is_some() && arguments.fix);
    let mut printer = Printer::new(arguments.format, if is_taken { Stream::Errors } else { Stream::Output });
    let (mut tally, mut to_record) = (Tally::default(), Vec::new());
    let coverage = run.passages(
        |passage, checked, report| check(passage, checked, arguments, baseline.as_ref(), report),
        |report| {
            tally.add(report.tally);
            to_record.extend(report.to_record);
            printer.print(&report.entries)
        },
    )?;
    // The process is about to end, and freeing the graph takes longer than checking a note.
    std::mem::forget(run);
    let summary = Summary { tally, fixed, is_dry_run: arguments.diff, ..Summary::new(coverage) };
    printer.finish(&summary)?;
    printer.close_with(&summary.closing_lines())?;
    if let Some(baseline) = baseline.filter(|_| arguments.write_baseline.is_some()) {
        if summary.coverage.is_partial {
            bail!("no baseline was written, since not everything could be read");
        }
        printer.close_with(&baseline.write(to_record)?)?;
        return Ok(Outcome::Clean);
    }
    Ok(match (summary.coverage.is_partial, summary.tally.violating) {
        (true, _) => Outcome::Trouble,
        (false, 0) => Outcome::Clean,
        (false, _) => Outcome::Findings,
    })
}

fn check(
    passage: &Passage,
    mut checked: CheckedRecord,
    arguments: &Arguments,
    baseline: Option<&Baseline>,
    report: &mut Report,
) -> Result<()> {
    match baseline.filter(|_| !checked.findings.is_empty()) {
        Some(baseline) if arguments.write_baseline.is_some() => {
            report.to_record.extend(baseline.entries(passage, &checked))
        }
        Some(baseline) => report.tally.in_baseline += baseline.remove_known(passage, &mut checked),
        None => {}
    }
    report.tally.count(&checked, &passage.input.settings, arguments.safety());
    if !checked.findings.is_empty() && !arguments.diff && arguments.write_baseline.is_none() {
        report.entries.extend(arguments.format.render(&passage.origin_of(&checked.record), &checked)?);
    }
    Ok(())
}
