//! Times the hand-written joins beside SQLite and DuckDB: `cargo bench --bench joins`.
//!
//! Two tables of a key and an integer. The right key is unique and shuffled, and the left one is
//! drawn from it at random. DuckDB runs through `python3`, and is left out if that lacks it.
//! `cargo bench --bench joins -- quick` leaves out both peers.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use crawlite::join::{Algorithm, Join, Kind, Partitioning};
use crawlite::table::{RowSink, Table, TableBuilder, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROWS: usize = 1_000_000;
const THREADS: usize = 2;
const RUNS: usize = 9;

fn main() -> Result<()> {
    let with_peers = !std::env::args().any(|argument| argument == "quick");
    for (title, urls) in [("Integer keys", false), ("50-byte URL keys", true)] {
        println!("{title}, {ROWS} x {ROWS} rows, {THREADS} threads, milliseconds");
        let (left, right) = tables(ROWS, urls)?;
        let join = Join::new(Kind::Inner).on("key", "key").threads(THREADS);
        let parallel = |partitioning| join.clone().parallel(partitioning);
        let time = |name: &str, join: &Join, runs| -> Result<f64> {
            let millis = best_millis(join, &left, &right, runs)?;
            println!("  {name:<26}{millis:8.1}");
            Ok(millis)
        };
        let sort_merge = join.clone().algorithm(Algorithm::SortMerge);
        time("sort-merge", &sort_merge, 3)?;
        time("sort-merge, parallel hash", &sort_merge.parallel(Partitioning::Hash), 3)?;
        time("hash, parallel broadcast", &parallel(Partitioning::Broadcast), 3)?;
        time("hash, parallel range", &parallel(Partitioning::Range), 3)?;
        let serial = time("hash", &join, RUNS)?;
        let best = time("hash, parallel hash", &parallel(Partitioning::Hash), RUNS)?;

        let (few_left, few_right) = tables(ROWS / 10, urls)?;
        let tenth = best_millis(&parallel(Partitioning::Hash), &few_left, &few_right, RUNS)?;
        println!("  parallel is {:.2} times as fast as serial", serial / best);
        println!("  a tenth of the rows take {tenth:.1} ms, {:.1} times less", best / tenth);
        if with_peers {
            let report = |peer: &str, millis: f64| {
                println!("  {peer:<26}{millis:8.1}  {:.1} times ours", millis / best);
            };
            match duckdb(&left, &right) {
                Ok(millis) => report("duckdb", millis),
                Err(error) => println!("  duckdb is left out: {error:#}"),
            }
            for lap in join.compare(&left, &right)?.laps {
                let Some(outcome) = lap.outcome else { continue };
                ensure!(outcome.agrees, "{} disagrees with SQLite", lap.name);
                if lap.name.starts_with("sqlite") {
                    report(&lap.name, outcome.time.as_secs_f64() * 1e3);
                }
            }
        }
    }
    Ok(())
}

fn best_millis(join: &Join, left: &Table, right: &Table, runs: usize) -> Result<f64> {
    let mut best = f64::MAX;
    for _ in 0..runs {
        let started = Instant::now();
        let result = join.run(left, right)?;
        best = best.min(started.elapsed().as_secs_f64() * 1e3);
        ensure!(result.len() == left.len(), "each left row has one partner");
    }
    Ok(best)
}

fn tables(rows: usize, urls: bool) -> Result<(Table, Table)> {
    let random = |row: usize, seed| xxh3_64_with_seed(&row.to_le_bytes(), seed) as usize;
    let drawn: Vec<_> = (0..rows).map(|row| random(row, 1) % rows).collect();
    let mut shuffled: Vec<_> = (0..rows).collect();
    shuffled.sort_by_cached_key(|&row| random(row, 2));
    let table = |payload, keys: &[usize]| -> Result<Table> {
        let mut builder = TableBuilder::default();
        builder.start(&["key", payload])?;
        for (row, &key) in keys.iter().enumerate() {
            let url = format!("https://www.example.com/docs/{:03}/page-{key:07}.html", key % 997);
            let key = if urls { Value::Text(&url) } else { Value::Integer(key as i64) };
            let _ = builder.row(&[key, Value::Integer(row as i64)])?;
        }
        Ok(builder.finish())
    };
    Ok((table("a", &drawn)?, table("b", &shuffled)?))
}

fn duckdb(left: &Table, right: &Table) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    for (name, table) in [("l.csv", left), ("r.csv", right)] {
        let mut writer = csv::Writer::from_path(folder.path().join(name))?;
        writer.write_record(table.columns())?;
        for row in 0..table.len() {
            writer.write_record([0, 1].map(|column| table.value(row, column).to_string()))?;
        }
        writer.flush()?;
    }
    let output = Command::new("python3")
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/joins_duckdb.py"))
        .args([THREADS, RUNS].map(|number| number.to_string()))
        .current_dir(&folder)
        .output()
        .context("cannot run python3")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.lines().last().unwrap_or_default());
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}
