//! `crawlite import`: bring in tables, access logs or another SQLite database.

use std::path::PathBuf;

use anyhow::Result;

use super::table::{self, ReadArgs};
use super::{Exit, Global, import_log, interrupt};
use crate::store::user_tables::IfExists;
use crate::table::encoding_named;
use crate::{Database, store};

const EXAMPLES: &str = "\
Examples:
  crawlite import targets.csv
  crawlite import analytics.parquet --as Visits --replace
  crawlite import june.xlsx --as Visits --append
  crawlite import access.log access.log.1.gz
  crawlite import textbook.db --db book.db";

/// Add data files, access logs or a SQLite file to the database
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Data files (.csv, .tsv, .xlsx, .json, .parquet and more), folders of parts, SQLite files, or
    /// access logs
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The table's name [default: the file's]
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    /// Replace the table of that name, the logs imported before, or the stored crawl
    #[arg(long)]
    replace: bool,
    /// Add the rows to the table of that name, matching columns by name
    #[arg(long, conflicts_with = "replace")]
    append: bool,
    /// From logs of several virtual hosts, keep the requests for this one (repeatable)
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = import_log::host)]
    #[arg(conflicts_with = "name")]
    host: Vec<String>,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    interrupt::exit_cleanly();
    let exit = import(&args, global)?;
    note_taken_names(global)?;
    Ok(exit)
}

/// A write may have migrated a file in which a table of the user's has one of the new names.
pub(super) fn note_taken_names(global: &Global) -> Result<()> {
    if global.db.exists() {
        for warning in Database::open(&global.db)?.read(store::taken_name_warnings)? {
            global.note(format_args!("warning: {warning}"));
        }
    }
    Ok(())
}

fn import(args: &Args, global: &Global) -> Result<Exit> {
    // Looking at the start of a pipe would use it up.
    let on_disk = || args.files.iter().filter(|path| path.is_file());
    let encoding = encoding_named(args.read.encoding.as_deref())?;
    let has_log = || on_disk().any(|path| import_log::is_log(path, encoding));
    if !args.host.is_empty() || (args.name.is_none() && has_log()) {
        return import_log::run(&args.files, &args.host, encoding, args.replace, global);
    }
    let if_exists = match (args.replace, args.append) {
        (true, _) => IfExists::Replace,
        (_, true) => IfExists::Append,
        _ => IfExists::Refuse,
    };
    table::import::run(&args.files, args.name.as_deref(), if_exists, &args.read, global)
}
