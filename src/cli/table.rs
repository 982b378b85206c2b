//! `crawlite table`: look at, clean or convert a table.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::output::OutputArgs;
use super::{Exit, Global};
use crate::table::Value;

/// Look at, clean or convert a table
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crawlite table prices.csv -f json")]
pub(super) struct Args {
    /// A CSV file
    input: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let cannot = || format!("cannot read {}", args.input.display());
    let mut reader = csv::Reader::from_path(&args.input).with_context(cannot)?;
    args.output.write(global, |sink| {
        sink.start(&reader.headers()?.iter().collect::<Vec<_>>())?;
        for record in reader.records() {
            if sink.row(&record?.iter().map(Value::Text).collect::<Vec<_>>())?.is_break() {
                break;
            }
        }
        Ok(())
    })?;
    Ok(Exit::Done)
}
