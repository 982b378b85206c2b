//! What `table`, `join` and `import` read: a file, one of the crawl's tables, or a query.

use std::path::Path;

use anyhow::{Context, Result};

use crate::cli::Global;
use crate::store::ColumnOrigin;
use crate::table::{Error, ReadOptions, Table, TableBuilder, quoted};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Reading CSV and TSV")]
pub(in crate::cli) struct ReadArgs {
    /// The character between cells, or `tab` [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The file's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    pub(in crate::cli) encoding: Option<String>,
    /// How many lines stand above the header [default: detected]
    #[arg(long, value_name = "N")]
    skip_rows: Option<usize>,
    /// Drop and count rows with the wrong number of cells, rather than stop
    #[arg(long)]
    skip_malformed: bool,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[only] => Ok(only),
        _ => Err("give one ASCII character, such as ';', or `tab`"),
    }
}

/// A table that has been read.
pub(in crate::cli) struct Input {
    pub(in crate::cli) table: Table,
    /// One for each column of a query, and none for a file.
    origins: Vec<ColumnOrigin>,
}

impl Input {
    /// Whether the column of this name is one of the crawl's words or addresses.
    pub(in crate::cli) fn origin(&self, column: &str) -> ColumnOrigin {
        let origin = self.table.position(column).ok().and_then(|at| self.origins.get(at));
        origin.copied().unwrap_or(ColumnOrigin::Other)
    }
}

/// The SQL that an input stands for, or `None` if it is meant as a file.
pub(super) fn query_for(input: &str) -> Option<String> {
    let path = Path::new(input);
    let start = input.trim_start();
    let first_word = start.split([' ', '\t', '\r', '\n', '*', '(']).next().unwrap_or_default();
    let is_sql = ["select", "with", "values"].iter().any(|it| first_word.eq_ignore_ascii_case(it));
    if input == "-" || path.exists() && !path.is_dir() {
        None
    } else if is_sql || start.starts_with("--") || start.starts_with("/*") {
        Some(input.to_owned())
    } else if input.contains(['.', '/', '\\']) {
        None
    } else {
        Some(format!("SELECT * FROM {}", quoted(input)))
    }
}

impl ReadArgs {
    /// Reads `input`. In a text file, the column named `as_text` is not taken for numbers.
    pub(in crate::cli) fn read(
        &self,
        input: &str,
        as_text: Option<&str>,
        global: &Global,
    ) -> Result<Input> {
        let Some(query) = query_for(input) else {
            let table = self.read_file(Path::new(input), as_text, global)?;
            return Ok(Input { table, origins: Vec::new() });
        };
        let (database, mut rows) = (global.open()?, TableBuilder::default());
        database.query(&query, &[], &mut rows)?;
        let origins = ColumnOrigin::of_columns(&database.connection().prepare(&query)?);
        Ok(Input { table: rows.finish(), origins })
    }

    pub(in crate::cli) fn read_file(
        &self,
        path: &Path,
        as_text: Option<&str>,
        global: &Global,
    ) -> Result<Table> {
        let options = ReadOptions {
            delimiter: self.delimiter,
            encoding: self.encoding.clone(),
            skip_rows: self.skip_rows,
            skip_malformed: self.skip_malformed,
            text_columns: as_text.into_iter().map(String::from).collect(),
        };
        let mut notes = Vec::new();
        let (name, table) = if path == "-" {
            (
                "standard input".into(),
                Table::from_csv_noting(std::io::stdin(), &options, &mut notes),
            )
        } else {
            (path.to_string_lossy(), open(path, &options, &mut notes))
        };
        let table = table.with_context(|| format!("cannot read {name}"))?;
        notes.iter().for_each(|note| global.note(format!("{name}: {note}.")));
        Ok(table)
    }
}

/// The library turns a panic of the Parquet or Feather decoder into an error, but only a program
/// may keep it from being printed as well.
fn open(path: &Path, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Table, Error> {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| {
        if panic.location().is_some_and(|place| place.file().starts_with("src")) {
            eprintln!("{panic}");
        }
    }));
    let table = Table::open_noting(path, options, notes);
    std::panic::set_hook(usual);
    table
}
