//! `crawlite table`: look at, clean or convert a table.

mod input;

use anyhow::Result;

use super::output::OutputArgs;
use super::{Exit, Global, interrupt};
use crate::counts::counted;
pub(super) use input::{Input, ReadArgs};

const EXAMPLES: &str = "\
Examples:
  crawlite table targets.csv --describe
  crawlite table apps.csv --duplicates App
  crawlite table apps.csv --dedupe App --keep-max Reviews -o clean.csv
  crawlite table Keywords -o keywords.parquet";

/// Look at, clean or convert a table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A .csv, .tsv, .parquet or .feather file (- for stdin), a table of the crawl, or a SELECT
    input: String,
    /// Give each column's type, NULLs and distinct values
    #[arg(long, conflicts_with = "duplicates")]
    describe: bool,
    /// List the values that this column has more than once
    #[arg(long, value_name = "COLUMN")]
    duplicates: Option<String>,
    /// Keep one row for each value of this column: the first
    #[arg(long, value_name = "COLUMN")]
    dedupe: Option<String>,
    /// With --dedupe, keep the row that is largest in this column instead
    #[arg(long, value_name = "COLUMN", requires = "dedupe")]
    keep_max: Option<String>,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    interrupt::exit_cleanly();
    let is_as_is = args.dedupe.is_none() && args.duplicates.is_none() && !args.describe;
    if let Some(query) = input::query_for(&args.input).filter(|_| is_as_is) {
        let database = global.open()?;
        args.output.write(global, |sink| Ok(database.query(&query, &[], sink)?))?;
        return Ok(Exit::Done);
    }
    let mut table = args.read.read(&args.input, None, global)?.table;
    if let Some(column) = &args.dedupe {
        let before = table.len();
        table = table.dedupe(column, args.keep_max.as_deref())?;
        let dropped = counted((before - table.len()) as u64, "duplicate");
        global.note(format!("Dropped {dropped} and kept {}.", counted(table.len(), "row")));
    }
    if let Some(column) = &args.duplicates {
        table = table.duplicates(column)?;
    } else if args.describe {
        table = table.describe();
    }
    args.output.write(global, |sink| Ok(table.write_to(sink)?))?;
    Ok(Exit::Done)
}
