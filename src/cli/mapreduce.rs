//! The `mapreduce` command.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::output::{OutputArgs, write_whole};
use super::{Exit, Global, interrupt, tell};
use crate::counts::counted;
use crate::mapreduce::jobs::{self, Listed, Takes};
use crate::mapreduce::{Corpus, Task, Timings};
use crate::options::patterns;
use crate::page::words;
use crate::table::encoding_named;

/// Run a text or graph job on files or on the crawl, on all cores
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite mapreduce word-count -n 20
  crawlite mapreduce word-count book.txt --cloud book.svg
  crawlite mapreduce inverted-index notes/ -o index.csv
  crawlite mapreduce concordance book.txt --words whale,sea
  crawlite mapreduce log-hits access.log access.log.2.gz --threads 1 --timings")]
pub(super) struct Args {
    /// What to work out
    #[arg(value_parser = job_parser())]
    job: &'static Listed,
    /// Text files, gzipped or not, folders of them, or - for standard input [default: the crawl]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The words that line-index or concordance looks for
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    words: Vec<String>,
    /// The regular expression that grep looks for; (?i) at its start ignores case
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    pattern: Option<String>,
    /// Have word-count also draw a word cloud, without stop words
    #[arg(long, value_name = "FILE.svg")]
    cloud: Option<PathBuf>,
    /// The files' encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", requires = "paths")]
    encoding: Option<String>,
    /// Threads to use; 1 is the sequential engine [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Print the time of each step on stderr
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    output: OutputArgs,
}

fn job_parser() -> impl TypedValueParser<Value = &'static Listed> {
    let names = jobs::ALL.iter().map(|job| PossibleValue::new(job.name).help(job.about));
    PossibleValuesParser::new(names)
        .try_map(|name| jobs::ALL.iter().find(|job| job.name == name).ok_or("no such job"))
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let Args { job, paths, words, pattern, cloud, encoding, threads, timings, output } = args;
    let unused = |flag| format!("{} has no use for {flag}; leave it out", job.name);
    ensure!(words.is_empty() || job.takes == Takes::Words, unused("--words"));
    ensure!(pattern.is_none() || job.takes == Takes::Pattern, unused("--pattern"));
    if let Some(path) = &cloud {
        ensure!(job.takes == Takes::Cloud, unused("--cloud"));
        // `--cloud book.txt` must not overwrite the book.
        let is_svg = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
        ensure!(is_svg, "--cloud: {} is no SVG file's name; end it in .svg", path.display());
    }
    let typed = words.iter().filter(|typed| !typed.trim().is_empty());
    let mut task = Task {
        words: typed.map(|typed| one_word(typed)).collect::<Result<_>>()?,
        pattern: patterns("--pattern", pattern.as_slice())?.pop(),
        corpus: if paths.is_empty() {
            Corpus::Crawl(global.open()?)
        } else {
            Corpus::Paths(paths, encoding_named(encoding.as_deref())?)
        },
        threads: threads.unwrap_or(0).into(),
        wants_cloud: cloud.is_some(),
        cloud: None,
        warn: &|warning| global.note(format_args!("warning: {warning}")),
    };
    interrupt::exit_cleanly();
    let mut spent = Timings::default();
    let printed = output.write(global, |rows| {
        spent = (job.run)(&mut task, rows)?;
        Ok(())
    });
    // The cloud is drawn even if the rows' reader has gone, as `head` does.
    if let Some((path, cloud)) = cloud.zip(task.cloud) {
        write_whole(&path, global, |file| Ok(file.write_all(cloud.svg().as_bytes())?))?;
        global.note(format_args!("Drew {} in {}.", counted(cloud.len(), "word"), path.display()));
    }
    printed?;
    if timings {
        let Timings { map, partition, reduce } = spent;
        let [map, partition, reduce] = [map, partition, reduce].map(milliseconds);
        tell(format_args!("map {map}, partition {partition}, reduce {reduce}"));
    }
    Ok(Exit::Done)
}

fn one_word(typed: &str) -> Result<String> {
    let [word] = words::split(typed).try_into().map_err(|_| {
        anyhow!("--words: '{typed}' is not one word; put commas between words, or use the grep job")
    })?;
    Ok(word)
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}
