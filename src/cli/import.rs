//! `crawlite import`: bring in a table, an access log or a plain Hyperlinks/Keywords database.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::output::is_sqlite;
use super::table::ReadArgs;
use super::{Exit, Global, import_log, interrupt};
use crate::counts::counted;
use crate::store::import;
use crate::table::encoding_named;

const EXAMPLES: &str = "\
Examples:
  crawlite import targets.csv
  crawlite import analytics.parquet --as Visits --replace
  crawlite import access.log access.log.1.gz
  crawlite import textbook.db --db book.db";

/// Bring in a table, an access log or a plain Hyperlinks/Keywords database
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Tables (.csv, .tsv, .parquet, .feather), access logs, or one SQLite file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The table's name [default: the file's]
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    /// Replace the table of that name, the logs imported before, or the stored crawl
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    interrupt::exit_cleanly();
    // Looking at the start of a pipe would use it up.
    let on_disk = || args.files.iter().filter(|path| path.is_file());
    let encoding = encoding_named(args.read.encoding.as_deref())?;
    if args.name.is_none() && on_disk().any(|path| import_log::is_log(path, encoding)) {
        return import_log::run(&args.files, encoding, args.replace, global);
    }
    if let Some(source) = on_disk().find(|path| is_sqlite(path)) {
        let is_alone = args.files.len() == 1 && args.name.is_none();
        ensure!(is_alone, "{} becomes the crawl; import it alone, without --as", source.display());
        let pages = counted(import::plain_crawl(&global.db, source, args.replace)? as u64, "page");
        global.note(format!("Imported a crawl of {pages} into {}.", global.db.display()));
        return Ok(Exit::Done);
    }

    let mut tables: Vec<(String, _)> = Vec::new();
    for path in &args.files {
        ensure!(
            path != "-" || args.name.is_some(),
            "standard input has no name; give a table one with --as, or save a log to a file"
        );
        let name = args.name.clone().unwrap_or_else(|| table_name(path));
        let is_new = tables.iter().all(|(other, _)| !other.eq_ignore_ascii_case(&name));
        ensure!(is_new, "two files would both be {name}; import them one at a time with --as");
        tables.push((name, args.read.read_file(path, None, global)?));
    }
    import::tables(&global.db, &tables, args.replace)?;
    for (name, table) in &tables {
        let rows = counted(table.len(), "row");
        global.note(format!("Imported {rows} into {} as the table {name}.", global.db.display()));
    }
    Ok(Exit::Done)
}

/// The file's name in a form that needs no quotes in SQL: `May visits (2).csv` is `May_visits_2`.
fn table_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let words = stem.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    if name.starts_with(char::is_alphabetic) { name } else { format!("table_{name}") }
}
