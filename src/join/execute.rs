//! Turns matching pairs into the rows of each kind of join.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::matching::{self, Matches};
use super::pairs::Pair;
use super::resolve::Resolved;
use super::{Error, Explanation, Kind};
use crate::parallel;
use crate::table::{Column, RowSink, Table};

/// The result, as row numbers into the two tables.
struct Rows {
    /// One batch for each partition, so a serial join stays on its own thread.
    batches: Matches,
    /// The left columns, where a lateral join has replaced the key.
    lists: Option<Column>,
    has_gaps: bool,
}

impl Rows {
    fn left_columns<'a>(&'a self, job: &'a Resolved<'_>) -> impl Iterator<Item = &'a Column> {
        (0..job.left.columns().len()).map(|at| match &self.lists {
            Some(lists) if at == job.on[0].0 => lists,
            _ => job.left.column(at),
        })
    }
}

pub(super) fn to_table(job: &Resolved<'_>) -> Result<Table, Error> {
    on_threads(job, || {
        let rows = find_rows(job, &mut Explanation::start(job.join))?;
        let batches = &rows.batches;
        let len = batches.iter().map(Vec::len).sum();
        job.check_size(len as u64)?;
        let left = rows.left_columns(job).map(|it| it.gather(batches, |pair| pair.left, false));
        let right = job.kept.iter().map(|&at| job.right.column(at));
        let right = right.map(|it| it.gather(batches, |pair| pair.right, rows.has_gaps));
        Ok(Table::from_columns(job.names.clone(), left.chain(right).collect(), len))
    })
}

pub(super) fn write_to(job: &Resolved<'_>, sink: &mut dyn RowSink) -> Result<Explanation, Error> {
    let mut explanation = Explanation::start(job.join);
    let mut rows = on_threads(job, || find_rows(job, &mut explanation))?;
    // People find their own rows more easily in their own order, and it is cheap beside printing.
    let mut batches = std::mem::take(&mut rows.batches).into_iter();
    let mut pairs = batches.next().unwrap_or_default();
    batches.for_each(|batch| pairs.extend(batch));
    pairs.sort_unstable();

    sink.start(&job.names.iter().map(String::as_str).collect::<Vec<_>>())?;
    let mut values = Vec::new();
    for pair in pairs {
        values.clear();
        values.extend(rows.left_columns(job).map(|column| column.get(pair.left as usize)));
        values.extend(job.kept.iter().map(|&at| job.right.column(at).get_or_null(pair.right)));
        if sink.row(&values)?.is_break() {
            break;
        }
    }
    explanation.end_phase("output");
    Ok(explanation)
}

fn on_threads<T: Send>(
    job: &Resolved<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    if job.join.partitioning.is_none() {
        return work();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(job.join.threads).build();
    pool.map_err(|error| Error::Threads(error.to_string()))?.install(work)
}

fn find_rows(job: &Resolved<'_>, explanation: &mut Explanation) -> Result<Rows, Error> {
    let mut batches = matching::find(job, explanation)?;
    let left_rows = job.left.len();
    let (mut lists, mut has_gaps) = (None, false);
    if let Some(items) = &job.items {
        let matched = matched_rows(&batches, items.len());
        lists = Some(items.lists(job.rules[0], |item| matched[item]));
        batches = vec![(0..left_rows as u32).map(Pair::alone).collect()];
    } else if let kind @ (Kind::Left | Kind::Semi | Kind::Anti) = job.join.kind {
        let matched = matched_rows(&batches, left_rows);
        let wanted = (0..left_rows).filter(|&row| matched[row] == (kind == Kind::Semi));
        let wanted: Vec<_> = wanted.map(|row| Pair::alone(row as u32)).collect();
        has_gaps = !wanted.is_empty();
        match batches.last_mut() {
            Some(last) if kind == Kind::Left => last.extend(wanted),
            _ => batches = vec![wanted],
        }
    }
    Ok(Rows { batches, lists, has_gaps })
}

/// For each left row, whether any partition found it a partner.
fn matched_rows(batches: &Matches, rows: usize) -> Vec<bool> {
    let matched: Vec<_> = (0..rows).map(|_| AtomicBool::new(false)).collect();
    let mark = |pair: &Pair| matched[pair.left as usize].store(true, Relaxed);
    parallel::map(batches, |batch| batch.iter().for_each(mark));
    matched.into_iter().map(AtomicBool::into_inner).collect()
}
