//! Finds the matching pairs: picks the form of the key, partitions, and runs the algorithm.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;
use std::time::Instant;

use foldhash::fast::FixedState;
use rayon::prelude::*;

use super::explain::{Explanation, Share};
use super::key::{self, Constant, Encoded, Entry, Integers, Key, KeyColumn, Keys, Texts};
use super::members;
use super::pairs::{Guard, Pair, Pairs};
use super::partition::{self, range};
use super::resolve::Resolved;
use super::{Algorithm, Error, Kind, Partitioning, hash, nested_loop, sort_merge};
use crate::table::{Column, ColumnBuilder, Type, Value, number_in};

/// The pairs of each partition.
pub(super) type Matches = Vec<Vec<Pair>>;

pub(super) fn find(job: &Resolved<'_>, explanation: &mut Explanation) -> Result<Matches, Error> {
    if job.join.kind == Kind::Cross {
        job.check_size(job.left.len() as u64 * job.right.len() as u64)?;
        return run(job, [job.left.len(), job.right.len(), 0].map(Constant), explanation);
    }
    let [left, right] = job.key_columns();
    let rule = left[0].rule;
    let bounds = bounds_column(job, rule.numeric)?;
    let firsts = [left[0].cells, right[0].cells, &bounds];
    let only = |wanted| left.len() == 1 && firsts.iter().all(|column| column.has_only(wanted));
    if only(Type::Integer) {
        run(job, firsts.map(Integers), explanation)
    } else if only(Type::Text) && !rule.ignore_case {
        run(job, firsts.map(Texts), explanation)
    } else {
        let (left, right) = match job.join.partitioning {
            Some(_) => rayon::join(|| Encoded::new(&left), || Encoded::new(&right)),
            None => (Encoded::new(&left), Encoded::new(&right)),
        };
        let bounds = Encoded::new(&[KeyColumn { cells: &bounds, rule }]);
        explanation.end_phase("encode keys");
        run(job, [&left, &right, &bounds], explanation)
    }
}

/// Refuses a result past the limit without building it, for a join that SQLite is to run.
pub(super) fn check_size(job: &Resolved<'_>) -> Result<(), Error> {
    let (left, right) = (job.left.len() as u64, job.right.len() as u64);
    match job.join.kind {
        Kind::Cross => job.check_size(left * right),
        Kind::Inner | Kind::Left if left * right > job.max_rows => {
            let [left, right] = job.key_columns().map(|columns| Encoded::new(&columns));
            job.check_size(count_rows(job.join.kind, &left, &right))
        }
        _ => Ok(()),
    }
}

/// Whether any two keys are equal, for a join that SQLite has run.
pub(super) fn has_any(job: &Resolved<'_>) -> bool {
    if job.join.kind == Kind::Cross {
        return !job.left.is_empty() && !job.right.is_empty();
    }
    let [left, right] = job.key_columns().map(|columns| Encoded::new(&columns));
    count_rows(Kind::Inner, &left, &right) > 0
}

/// The given bounds as one more column of keys.
fn bounds_column(job: &Resolved<'_>, numeric: bool) -> Result<Column, Error> {
    let mut column = ColumnBuilder::default();
    for bound in &job.join.bounds {
        column.push(match numeric {
            true => number_in(bound).ok_or_else(|| Error::Bound(bound.clone()))?,
            false => Value::Text(bound),
        });
    }
    Ok(column.finish())
}

fn run<S: Keys>(
    job: &Resolved<'_>,
    [left, right, bounds]: [S; 3],
    explanation: &mut Explanation,
) -> Result<Matches, Error> {
    let size = OnceLock::new();
    let check = || match job.join.kind {
        Kind::Inner | Kind::Left => {
            job.check_size(*size.get_or_init(|| count_rows(job.join.kind, left, right)))
        }
        _ => Ok(()),
    };
    let expected = (4 * (left.rows() + right.rows())).min(job.max_rows as usize);
    let guard = Guard { expected, seen: 0.into(), check: &check };

    let threads = || rayon::current_num_threads();
    let split = job.join.partitioning.map(|partitioning| match partitioning {
        Partitioning::Broadcast => partition::broadcast::split(left, right, threads()),
        Partitioning::Hash => partition::hash::split(left, right, threads()),
        Partitioning::Range if bounds.rows() > 0 => {
            let keys = bounds.entries(0..bounds.rows()).map(|entry| entry.key);
            range::split(left, right, keys.zip(job.join.bounds.clone()).collect())
        }
        Partitioning::Range => {
            let columns = job.key_columns();
            let spell = |side: usize, row| key::spell(&columns[side], row);
            range::split(left, right, range::sample_bounds([left, right], threads(), spell))
        }
    });
    let results = match split {
        None => vec![join_partition(job, "all", left.all(), right.all(), &guard)?],
        Some(split) => {
            explanation.end_phase("partition");
            explanation.members = members::list(job, &split);
            let join = |(index, label): (usize, &String)| {
                join_partition(job, label, split.left.take(index), split.right.take(index), &guard)
            };
            split
                .labels
                .par_iter()
                .enumerate()
                .with_max_len(1)
                .map(join)
                .collect::<Result<_, _>>()?
        }
    };
    explanation.end_phase("join");
    let matches;
    (matches, explanation.shares) = results.into_iter().unzip();
    explanation.has_matches = explanation.shares.iter().any(|share| share.matches > 0);
    Ok(matches)
}

fn join_partition<K: Key>(
    job: &Resolved<'_>,
    label: &str,
    mut left: Vec<Entry<K>>,
    mut right: Vec<Entry<K>>,
    guard: &Guard<'_>,
) -> Result<(Vec<Pair>, Share), Error> {
    let (started, rows) = (Instant::now(), [left.len(), right.len()]);
    if matches!(job.join.kind, Kind::Semi | Kind::Anti | Kind::Lateral) {
        // These only ask whether a match exists, so duplicates would multiply work for nothing.
        let mut seen = HashSet::with_capacity_and_hasher(right.len(), FixedState::default());
        right.retain(|entry| seen.insert(entry.key));
    }
    let mut pairs = Pairs { found: Vec::with_capacity(left.len().max(right.len())), guard };
    match job.join.algorithm {
        Algorithm::NestedLoop => nested_loop::join(&left, &right, &mut pairs),
        Algorithm::SortMerge => sort_merge::join(&mut left, &mut right, &mut pairs),
        Algorithm::Hash => hash::join(&left, &right, &mut pairs),
        Algorithm::Sqlite => Err(Error::Settings("SQLite's join is not one of the hand-written")),
    }?;
    let matches = pairs.found.len();
    Ok((pairs.found, Share { label: label.to_owned(), rows, matches, time: started.elapsed() }))
}

/// The size of an inner or left join, in time linear in its inputs.
fn count_rows<S: Keys>(kind: Kind, left: S, right: S) -> u64 {
    let mut counts = HashMap::<_, u64, FixedState>::default();
    for entry in right.entries(0..right.rows()) {
        *counts.entry(entry.key).or_default() += 1;
    }
    let partners = |row| left.key(row).and_then(|key| counts.get(&key).copied());
    (0..left.rows()).map(|row| partners(row).unwrap_or((kind == Kind::Left).into())).sum()
}
