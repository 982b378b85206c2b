//! Times `word-count` and log import beside shell pipelines: `cargo bench --bench mapreduce -- DIR`.
//!
//! The text is every UTF-8 file under `DIR` (default `/usr/share/doc`), joined into one file and
//! repeated if need be. The logs are generated. Peak memory needs GNU `time`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const TEXT_BYTES: usize = 200_000_000;
const LOG_LINES: u64 = 2_000_000;
const RUNS: usize = 5;
const IMPORT: &str = "\"$CRAWLITE\" import access.log";

fn main() -> Result<()> {
    let source = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let folder = tempfile::tempdir()?;
    let folder = folder.path();

    let bytes = write_text(source.as_deref().unwrap_or("/usr/share/doc"), &folder.join("text"))?;
    println!("word-count on one file of {} MB, seconds", bytes / 1_000_000);
    let count =
        |threads| format!("\"$CRAWLITE\" mapreduce word-count text -f csv --threads {threads}");
    let pipeline = "tr -cs 'A-Za-z0-9_' '\\n' < text | tr A-Z a-z | sort | uniq -c";
    let [one, two] = best_seconds(folder, [&count(1), &count(2)], RUNS)?;
    let [peer] = best_seconds(folder, [pipeline], 1)?;
    println!("  --threads 2            {two:6.2}");
    println!("  --threads 1            {one:6.2}  {:.2} times as long", one / two);
    println!("  tr | sort | uniq -c    {peer:6.2}  {:.1} times as long", peer / two);

    for (title, every) in [
        ("20,000 addresses", u64::MAX),
        ("a new address in every tenth", 10),
        ("a new address in every one", 1),
    ] {
        write_log(&folder.join("access.log"), LOG_LINES / 10, every)?;
        let small = peak_megabytes(folder)?;
        write_log(&folder.join("access.log"), LOG_LINES, every)?;
        let large = peak_megabytes(folder)?;
        let pipeline = "awk '{print $7}' access.log | sort | uniq -c";
        let [ours, peer] = best_seconds(folder, [IMPORT, pipeline], 3)?;
        println!("import of {LOG_LINES} lines, {title}, seconds");
        println!("  import                 {ours:6.2}");
        println!("  awk | sort | uniq -c   {peer:6.2}  {:.2} times as long", peer / ours);
        println!("  peak memory is {large} MB, and {small} MB for a tenth of the lines");
    }
    Ok(())
}

/// Runs a command line beside no database, in the locale where `sort` is fastest.
fn shell(folder: &Path, line: &str) -> Result<String> {
    let _ = fs::remove_file(folder.join("web.db"));
    let output = Command::new("sh")
        .args(["-c", &format!("{line} > /dev/null")])
        .envs([
            ("CRAWLITE", env!("CARGO_BIN_EXE_crawlite")),
            ("CRAWLITE_DB", "web.db"),
            ("LC_ALL", "C"),
        ])
        .current_dir(folder)
        .output()?;
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(output.status.success(), "{line}: {stderr}");
    Ok(stderr)
}

/// The commands take turns, so that a busy spell slows them alike.
fn best_seconds<const N: usize>(folder: &Path, lines: [&str; N], runs: usize) -> Result<[f64; N]> {
    let mut best = [f64::MAX; N];
    for _ in 0..runs {
        for (best, line) in best.iter_mut().zip(lines) {
            let started = Instant::now();
            shell(folder, line)?;
            *best = best.min(started.elapsed().as_secs_f64());
        }
    }
    Ok(best)
}

fn peak_megabytes(folder: &Path) -> Result<u64> {
    let stderr = shell(folder, &format!("env time -f %M {IMPORT}"))?;
    Ok(stderr.lines().last().unwrap_or_default().parse::<u64>()? * 1024 / 1_000_000)
}

fn write_text(source: &str, path: &Path) -> Result<usize> {
    let (mut file, mut bytes) = (File::create(path)?, 0);
    while bytes < TEXT_BYTES {
        let entries = WalkDir::new(source).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        for text in files.flat_map(|entry| fs::read_to_string(entry.path())) {
            if bytes < TEXT_BYTES && !text.contains('\0') {
                file.write_all(text.as_bytes())?;
                bytes += text.len();
            }
        }
        ensure!(bytes > 0, "{source} holds no text; name a folder that does");
    }
    file.sync_all()?;
    Ok(bytes)
}

/// A few pages get most visits. One line in `every` has a query that no other has.
fn write_log(path: &Path, lines: u64, every: u64) -> Result<()> {
    let mut log = BufWriter::new(File::create(path)?);
    for line in 1..=lines {
        let random = |seed| xxh3_64_with_seed(&line.to_le_bytes(), seed);
        let (page, second) = (random(1) % (1 + random(2) % 20_000), line / 25);
        let query = if line % every == 0 { format!("?id={:x}", random(3)) } else { String::new() };
        writeln!(
            log,
            "192.0.2.{} - - [16/Mar/2026:{:02}:{:02}:{:02} +0000] \
             \"GET /docs/section-{}/page-{page}.html{query} HTTP/1.1\" 200 {} \"https://example.org/\" \
             \"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0\"",
            random(4) % 256,
            second / 3600,
            second / 60 % 60,
            second % 60,
            page % 50,
            900 + page,
        )?;
    }
    Ok(log.into_inner()?.sync_all()?)
}
