//! `crawlite table`: look at, clean or convert a table.

pub(super) mod addresses;
mod flags;
pub(super) mod import;
mod input;

use anyhow::Result;

use super::output::OutputArgs;
use super::{Exit, Global, interrupt};
use crate::counts::counted;
pub(super) use flags::ReadArgs;
pub(super) use input::{Input, hide_decoder_panics};

const EXAMPLES: &str = "\
Examples:
  crawlite table targets.csv --describe
  crawlite table apps.csv --duplicates App
  crawlite table apps.csv --dedupe App --keep-max Reviews -o clean.csv
  crawlite table console.xlsx --sheet Pages --type CTR=real -o console.csv
  crawlite table Keywords -o keywords.parquet";

/// Look at, clean or convert a data file or a table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file (.csv, .tsv, .xlsx, .json, .jsonl, .parquet, .feather; - for stdin), a folder of
    /// parts, a table of the crawl, or a SELECT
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
    if let Some(query) = input::query_for(&args.input, global).filter(|_| is_as_is) {
        args.read.check_types([])?;
        let database = global.open()?;
        args.output.write(global, |sink| Ok(database.query(&query, &[], sink)?))?;
        return Ok(Exit::Done);
    }
    let input = args.read.read(&args.input, None, global)?;
    args.read.check_types(input.file_table())?;
    let mut table = input.table;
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
