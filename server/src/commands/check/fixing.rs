//! `--fix` and `--diff`. Fixing is a pass of its own, so that the check after it points into the files as they then are.

use std::fs::File;
use std::io::{self, Seek};
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use itertools::Itertools;
use medrule_document::{CheckedRecord, Content, Draft, MOST_BYTES, Piece, Replacement, Safety, Text};

use crate::inputs::{Batch, Run, Source};
use crate::output;

/// A batch before and after its fixes.
struct Rewritten<'a> {
    source: Arc<Source<'a>>,
    old: Vec<u8>,
    new: Result<Vec<u8>>,
    count: usize,
    is_last: bool,
}

fn rewrite(batch: Batch<'_>, safety: Safety) -> Rewritten<'_> {
    let (mut new, mut count) = (Vec::new(), 0);
    let fixed = batch.pieces.iter().try_for_each(|piece| {
        let fixed = fix(piece, &batch.source, safety)?;
        new.extend(fixed.as_ref().map_or(&piece.bytes, |(bytes, _)| bytes));
        count += fixed.map_or(0, |(_, count)| count);
        Ok(())
    });
    let old = batch.pieces.into_iter().map(|piece| piece.bytes).concat();
    Rewritten { source: batch.source, old, new: fixed.map(|()| new), count, is_last: batch.is_last }
}

/// Nothing where there is nothing to fix. What cannot be read stays as it is, and the check names it.
fn fix(piece: &Piece, source: &Source, safety: Safety) -> Result<Option<(Vec<u8>, usize)>> {
    let (Content::Record(_), Ok(text)) = (piece.content, piece.text()) else { return Ok(None) };
    let fixed = medrule_document::fix(&text.content, safety, |text| {
        let records = source.format.records(text).unwrap_or_default();
        let checked = records.into_iter().flat_map(|record| CheckedRecord::new(record, &source.input.settings));
        checked.flat_map(|checked| checked.findings).collect()
    });
    Ok(if fixed.count > 0 { Some((text.encode(&fixed.text)?, fixed.count)) } else { None })
}

/// Standard input can be read only once, and both passes need it.
fn spool_input(run: &mut Run) -> Result<()> {
    for input in &mut run.inputs {
        if input.path.as_ref().is_some_and(|path| path.metadata().is_ok_and(|file| !file.is_file())) {
            bail!("{}: only a regular file or standard input can be fixed", input.name);
        } else if input.path.is_none() {
            let mut spool = tempfile::tempfile().context("cannot make a temporary copy of standard input")?;
            io::copy(&mut io::stdin(), &mut spool)?;
            input.spool = Some(spool);
        }
    }
    Ok(())
}

struct Writing {
    draft: Draft<File>,
    /// Nothing for standard input.
    replacement: Option<Replacement>,
}

impl Writing {
    fn start(source: &Source) -> Result<Self> {
        let replacement = source.input.path.as_deref().map(Replacement::of).transpose()?;
        let file = replacement.as_ref().map_or_else(tempfile::tempfile, |new| new.file().try_clone())?;
        Ok(Self { draft: Draft::new(file, source.storage)?, replacement })
    }

    /// The new file, if it replaces none.
    fn finish(self, source: &Source) -> Result<Option<File>> {
        let file = self.draft.finish()?;
        let Some((replacement, opened)) = self.replacement.zip(source.opened.as_ref()) else { return Ok(Some(file)) };
        drop(file);
        replacement.commit(opened)?;
        Ok(None)
    }
}

/// Fixes every file, prints fixed standard input, and counts the fixes that were stored.
pub fn apply(run: &mut Run, safety: Safety) -> Result<usize> {
    spool_input(run)?;
    let (mut total, mut count, mut open, mut fixed_input) = (0, 0, None, None);
    run.batches(
        |batch| rewrite(batch, safety),
        |result| {
            let Ok(Rewritten { source, new, count: more, is_last, .. }) = result else {
                (open, count) = (None, 0);
                return ControlFlow::Continue(());
            };
            count += more;
            if is_last && count == 0 && new.is_ok() {
                open = None;
                return ControlFlow::Continue(());
            }
            let writing = open.take().unwrap_or_else(|| Writing::start(&source)).and_then(|mut writing: Writing| {
                writing.draft.write(&new?)?;
                Ok(writing)
            });
            if !is_last {
                open = Some(writing);
                return ControlFlow::Continue(());
            }
            match (writing.and_then(|writing| writing.finish(&source)), std::mem::take(&mut count)) {
                (Ok(file), count) => (total, fixed_input) = (total + count, file.or(fixed_input.take())),
                (Err(error), _) => {
                    run.troubles.tell(&error.context(format!("{}: cannot write the fix", source.input.name)))
                }
            }
            ControlFlow::Continue(())
        },
    );
    if let Some(spool) = run.inputs.iter_mut().find_map(|input| input.spool.as_mut()) {
        if let Some(fixed) = fixed_input {
            *spool = fixed;
        }
        spool.rewind()?;
        output::print_file(spool).context("cannot print the fixed input")?;
    }
    Ok(total)
}

/// Prints what `apply` would change, and counts the fixes.
pub fn diff(run: &mut Run, safety: Safety) -> Result<usize> {
    spool_input(run)?;
    let (mut total, mut open) = (0, None);
    run.batches(
        |batch| rewrite(batch, safety),
        |result| {
            let Ok(next) = result else {
                open = None;
                return ControlFlow::Continue(());
            };
            let whole = open.take().unwrap_or(Ok((Vec::new(), Vec::new(), 0)));
            let whole = whole.and_then(|(mut old, mut new, count): (Vec<u8>, Vec<u8>, usize)| {
                old.extend(next.old);
                new.extend(next.new?);
                let fits = old.len() <= MOST_BYTES;
                let refusal = || anyhow!("--diff takes files of up to {} MiB; --fix has no limit", MOST_BYTES >> 20);
                fits.then_some((old, new, count + next.count)).ok_or_else(refusal)
            });
            if !next.is_last {
                open = Some(whole);
                return ControlFlow::Continue(());
            }
            let name = &next.source.input.name;
            let shown = whole.and_then(|(old, new, count)| {
                if count > 0 {
                    output::print_diff(name, &Text::decode(&old)?.content, &Text::decode(&new)?.content)?;
                }
                Ok(count)
            });
            match shown {
                Ok(count) => total += count,
                Err(error) => run.troubles.tell(&error.context(name.clone())),
            }
            ControlFlow::Continue(())
        },
    );
    Ok(total)
}
