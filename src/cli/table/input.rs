//! What `table`, `join` and `import` read: a file, a folder, one of the crawl's tables, or a query.

use std::path::Path;
use std::sync::Once;

use anyhow::{Context, Result};

use super::ReadArgs;
use crate::Database;
use crate::cli::Global;
use crate::store::ColumnOrigin;
use crate::table::{self, ReadOptions, Table, TableBuilder, quoted};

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

    /// The table, unless it is the result of a query.
    pub(in crate::cli) fn file_table(&self) -> Option<&Table> {
        self.origins.is_empty().then_some(&self.table)
    }
}

/// The SQL that an input stands for, or `None` if it is meant as a file or a folder.
pub(super) fn query_for(input: &str, global: &Global) -> Option<String> {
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
        // A table of the database wins over a folder of its name, which `./` reaches.
        let query = format!("SELECT * FROM {}", quoted(input));
        let is_table =
            || Database::open(&global.db).is_ok_and(|it| it.connection().prepare(&query).is_ok());
        (!path.is_dir() || is_table()).then_some(query)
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
        let Some(query) = query_for(input, global) else {
            let options = self.options(as_text.map(String::from));
            let table = read_file(Path::new(input), &options, global)?;
            return Ok(Input { table, origins: Vec::new() });
        };
        let (database, mut rows) = (global.open()?, TableBuilder::default());
        database.query(&query, &[], &mut rows)?;
        let origins = ColumnOrigin::of_columns(&database.connection().prepare(&query)?);
        Ok(Input { table: rows.finish(), origins })
    }
}

/// Reads a file, a folder or `-`, and prints the reader's notes.
pub(super) fn read_file(path: &Path, options: &ReadOptions, global: &Global) -> Result<Table> {
    hide_decoder_panics();
    let mut notes = Vec::new();
    let (name, table) = if path == "-" {
        ("standard input".into(), Table::from_stream_noting(std::io::stdin(), options, &mut notes))
    } else {
        (path.to_string_lossy(), Table::open_noting(path, options, &mut notes))
    };
    let table = table.with_context(|| format!("cannot read {name}"))?;
    notes.iter().for_each(|note| global.note(format!("{name}: {note}.")));
    Ok(table)
}

/// The Parquet and Feather decoders panic on some damaged files. The library turns that into an
/// error, but only a program may keep it from being printed as well. Any other panic is printed.
pub(in crate::cli) fn hide_decoder_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !table::is_decoding() {
                usual(panic);
            }
        }));
    });
}
