//! The race. Every contestant starts from rows already in memory and builds the whole result.

use std::hash::Hash;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::Xxh3Default;

use super::resolve::Resolved;
use super::sqlite::Sqlite;
use super::{Algorithm, Error, Join, Partitioning};
use crate::table::{Table, TableBuilder, Value};

/// Past this many comparisons a nested loop takes longer than anyone wants to wait.
pub(crate) const NESTED_LOOP_LIMIT: u64 = 20_000_000_000;
/// SQLite's copy of the result holds all of its text.
pub(super) const MAX_ROWS: u64 = 20_000_000;
/// A quick contestant runs again, and its best time counts.
const MOST_RUNS: usize = 5;
const ENOUGH_TIME: Duration = Duration::from_millis(300);

/// The results of [`Join::compare`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// One for each algorithm, each partitioning, and SQLite with and without an index.
    pub laps: Vec<Lap>,
    /// The SQL that SQLite ran, and how it planned it each time.
    pub query_plan: String,
}

/// One contestant.
#[derive(Debug)]
#[non_exhaustive]
pub struct Lap {
    /// Such as `sort-merge` or `hash, parallel range`.
    pub name: String,
    /// `None` for a nested loop that would have taken too long.
    pub outcome: Option<Outcome>,
}

/// How a contestant did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The rows in its result.
    pub rows: usize,
    /// Its best time.
    pub time: Duration,
    /// How many times as fast as SQLite with an index that is.
    pub speedup: f64,
    /// Whether its rows are SQLite's, as a multiset.
    pub agrees: bool,
}

impl Join {
    /// Times every algorithm, every partitioning of the chosen algorithm, and SQLite, and checks
    /// each result against SQLite's. A result of over 20 million rows is refused.
    ///
    /// ```
    /// use crawlite::join::{Join, Kind};
    /// use crawlite::table::{ReadOptions, Table};
    ///
    /// let links = Table::from_csv(&b"Url,Link\na,b\nb,c\n"[..], &ReadOptions::default())?;
    /// let race = Join::new(Kind::Inner).on("Link", "Url").compare(&links, &links)?;
    /// assert!(race.laps.iter().all(|lap| lap.outcome.is_some_and(|outcome| outcome.agrees)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compare(&self, left: &Table, right: &Table) -> Result<Comparison, Error> {
        compare(self, left, right)
    }
}

fn compare(join: &Join, left: &Table, right: &Table) -> Result<Comparison, Error> {
    let serial = Join { partitioning: None, ..join.clone() };
    let sqlite = Sqlite::load(&Resolved::new(&serial, left, right, MAX_ROWS)?)?;
    let plain_plan = sqlite.plan()?;
    let plain = Finish::of(|| sqlite_table(&sqlite))?;
    sqlite.create_index()?;
    let indexed = Finish::of(|| sqlite_table(&sqlite))?;
    let (sql, plan) = (sqlite.sql(), sqlite.plan()?);
    let query_plan = format!("{sql}\nWith an index:\n{plan}\nWithout:\n{plain_plan}");
    drop(sqlite);

    let chosen = Some(join.algorithm).filter(|&it| it != Algorithm::Sqlite).unwrap_or_default();
    let algorithms = [Algorithm::NestedLoop, Algorithm::Hash, Algorithm::SortMerge];
    let partitionings = [Partitioning::Broadcast, Partitioning::Range, Partitioning::Hash];
    let algorithms = algorithms.map(|it| (it.to_string(), serial.clone().algorithm(it)));
    let partitionings = partitionings.map(|it| {
        (format!("{chosen}, parallel {it}"), serial.clone().algorithm(chosen).parallel(it))
    });
    let is_slow = left.len() as u64 * right.len() as u64 > NESTED_LOOP_LIMIT;
    let mut laps = Vec::new();
    for (name, join) in algorithms.into_iter().chain(partitionings) {
        let outcome = match join.algorithm {
            Algorithm::NestedLoop if is_slow => None,
            _ => Some(Finish::of(|| join.run(left, right))?.against(indexed)),
        };
        laps.push(Lap { name, outcome });
    }
    for (name, finish) in [("sqlite, index", indexed), ("sqlite, no index", plain)] {
        laps.push(Lap { name: name.to_owned(), outcome: Some(finish.against(indexed)) });
    }
    Ok(Comparison { laps, query_plan })
}

pub(super) fn sqlite_table(sqlite: &Sqlite) -> Result<Table, Error> {
    let mut builder = TableBuilder::default();
    sqlite.run(&mut builder)?;
    Ok(builder.finish())
}

/// The best of a few runs, and the last one's result.
pub(super) fn best_time(
    run: impl Fn() -> Result<Table, Error>,
) -> Result<(Duration, Table), Error> {
    let (began, mut best, mut runs) = (Instant::now(), Duration::MAX, 0);
    loop {
        let started = Instant::now();
        let table = run()?;
        best = best.min(started.elapsed()).max(Duration::from_nanos(1));
        runs += 1;
        if runs == MOST_RUNS || began.elapsed() > ENOUGH_TIME {
            return Ok((best, table));
        }
    }
}

#[derive(Clone, Copy)]
struct Finish {
    rows: usize,
    time: Duration,
    fingerprint: u128,
}

impl Finish {
    fn of(run: impl Fn() -> Result<Table, Error>) -> Result<Self, Error> {
        let (time, table) = best_time(run)?;
        Ok(Self { rows: table.len(), time, fingerprint: fingerprint(&table) })
    }

    fn against(self, judge: Self) -> Outcome {
        Outcome {
            rows: self.rows,
            time: self.time,
            speedup: judge.time.div_duration_f64(self.time),
            agrees: (self.rows, self.fingerprint) == (judge.rows, judge.fingerprint),
        }
    }
}

/// The sum of the rows' 128-bit hashes, which ignores their order but not how often each occurs.
fn fingerprint(table: &Table) -> u128 {
    let mut hasher = Xxh3Default::new();
    let hash_row = |row| {
        hasher.reset();
        for column in 0..table.columns().len() {
            match table.value(row, column) {
                Value::Integer(number) => (1, number).hash(&mut hasher),
                Value::Real(real) if !real.is_nan() => (2, real.to_bits()).hash(&mut hasher),
                Value::Text(text) => (3, text).hash(&mut hasher),
                Value::Blob(bytes) => (4, bytes).hash(&mut hasher),
                // SQLite stores NaN as NULL.
                Value::Null | Value::Real(_) => 0.hash(&mut hasher),
            }
        }
        hasher.digest128()
    };
    (0..table.len()).map(hash_row).fold(0, u128::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::ReadOptions;

    #[test]
    fn results_agree_in_any_order_but_not_with_other_rows() {
        let finish = |rows: &str| {
            let csv = format!("a,b\n{}", rows.replace(' ', "\n"));
            Finish::of(|| Ok(Table::from_csv(csv.as_bytes(), &ReadOptions::default())?)).unwrap()
        };
        let agrees = |rows| finish(rows).against(finish("1,x 1,x 2,y")).agrees;
        assert!(agrees("2,y 1,x 1,x"));
        for wrong in ["1,x 2,y", "1,x 2,y 2,y", "1,x 1,y 2,x", "1,x 1,x 2,", "1.0,x 1,x 2,y"] {
            assert!(!agrees(wrong), "{wrong}");
        }
    }
}
