//! The `report` command.

use std::fs::File;
use std::io::{self, Write};

use anyhow::{Context, Result};

use super::output::OutputArgs;
use super::{Exit, Global, interrupt};
use crate::query::spark::{NOT_ON_SPARK, Spark};
use crate::{Database, Report, untrusted};

/// Run a canned SQL report or a .sql file; with no name, list them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite report
  crawlite report freq-rank Paris
  crawlite report broken-links -o broken.csv
  crawlite report most-linked --show-sql > mine.sql && crawlite report mine.sql Paris
  crawlite report incoming -n 20 --spark spark://master:7077 --data /mnt/lake")]
pub(super) struct Args {
    /// A report's name, or the path of a .sql file
    name: Option<String>,
    /// The word or page to ask about
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// Print the report's SQL instead of running it
    #[arg(long, requires = "name")]
    show_sql: bool,
    /// Run it on Apache Spark: local[*], spark://HOST:PORT, yarn or k8s://URL
    #[arg(long, value_name = "MASTER", requires_all = ["name", "data"])]
    spark: Option<String>,
    /// For --spark, the folder that `crawlite export` has filled with Parquet
    #[arg(long, value_name = "DIR", requires = "spark")]
    data: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let Some(name) = &args.name else { return list(&args.output, global) };
    let is_file = name.to_lowercase().ends_with(".sql") || name.contains(std::path::is_separator);
    let report = if is_file { read(name)? } else { Report::named(name)? };
    if args.show_sql {
        io::stdout().write_all(report.sql().as_bytes())?;
        return Ok(Exit::Done);
    }
    let arguments: Vec<&str> = args.arguments.iter().map(String::as_str).collect();
    let mut hints = Vec::new();
    if let (Some(master), Some(data)) = (&args.spark, &args.data) {
        let mut spark = Spark::new(master, data, interrupt::requested)?;
        interrupt::catch();
        args.output.write(global, |rows| {
            hints = spark.report(&report, &arguments, args.output.limit, rows)?;
            Ok(())
        })?;
    } else {
        // The gaps include the warning about an unfinished crawl.
        let database =
            if report.has_gaps() { Database::open(&global.db)? } else { global.open()? };
        let plan = if report.takes_findings() { global.read_plan()? } else { Default::default() };
        args.output.write(global, |rows| {
            hints = database.report_under(&plan, &report, &arguments, rows)?;
            Ok(())
        })?;
        let gaps = if global.quiet { Vec::new() } else { database.gaps_of_report(&report)? };
        match gaps.iter().find(|gap| !gap.unrun.is_empty()) {
            Some(gap) => {
                hints.push(format!("{name} cannot judge {}: {}", global.db.display(), gap.text))
            }
            None => global.note_gaps(gaps.iter()),
        }
    }
    hints.iter().for_each(|hint| global.note(format_args!("note: {hint}")));
    Ok(Exit::Done)
}

/// A report may come through a pipe.
fn read(path: &str) -> Result<Report> {
    let bytes = File::open(path).and_then(|file| untrusted::read_stream(file, Report::MAX_BYTES));
    let sql = bytes.and_then(|bytes| untrusted::decode(&bytes));
    Ok(Report::from_sql(path, sql.with_context(|| format!("cannot read {path}"))?))
}

fn list(output: &OutputArgs, global: &Global) -> Result<Exit> {
    output.write(global, |rows| {
        rows.start(&["Name", "Argument", "Question", "Spark"])?;
        for report in Report::all() {
            let is_optional = report.default_argument().is_some();
            let argument = report
                .argument()
                .map(|it| if is_optional { format!("[{it}]") } else { it.to_owned() });
            let spark =
                report.tag(NOT_ON_SPARK).map_or("yes".to_owned(), |why| format!("no: {why}"));
            let row =
                [Some(report.name()), argument.as_deref(), Some(report.question()), Some(&spark)];
            if rows.row(&row.map(Into::into))?.is_break() {
                break;
            }
        }
        Ok(())
    })?;
    Ok(Exit::Done)
}
