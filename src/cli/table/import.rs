//! The part of `crawlite import` that brings in tables and SQLite files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::input::read_file;
use super::{ReadArgs, addresses};
use crate::cli::{Exit, Global};
use crate::counts::counted;
use crate::store::user_tables::{self, IfExists};
use crate::store::{PUBLIC_TABLES, import};
use crate::table::{ReadOptions, Table, quoted, sqlite_tables};
use crate::unpack;
use crate::whole_file::is_sqlite;

/// A SQLite file that has both of these becomes the crawl.
const PLAIN_CRAWL: [&str; 2] = ["Hyperlinks", "Keywords"];

/// One table to import.
struct Wanted<'a> {
    path: &'a Path,
    sheet: Option<String>,
    name: String,
}

/// Imports the files, all or none. `name` is what `--as` gave.
pub(in crate::cli) fn run(
    files: &[PathBuf],
    name: Option<&str>,
    if_exists: IfExists,
    read: &ReadArgs,
    global: &Global,
) -> Result<Exit> {
    let mut wanted = Vec::new();
    for path in files {
        // Looking at the start of a pipe would use it up.
        if !path.is_file() || !is_sqlite(path) {
            ensure!(
                path != "-" || name.is_some(),
                "standard input has no name; give a table one with --as, or save a log to a file"
            );
            wanted.push(Wanted { path, sheet: read.sheet.clone(), name: table_name(path) });
            continue;
        }
        let (mut tables, views) =
            sqlite_tables(path).with_context(|| format!("cannot read {}", path.display()))?;
        let has = |name: &&str| tables.iter().chain(&views).any(|it| it.eq_ignore_ascii_case(name));
        if let Some(sheet) = &read.sheet {
            tables = vec![sheet.clone()];
        } else if PLAIN_CRAWL.iter().all(has) {
            ensure!(
                files.len() == 1 && name.is_none() && if_exists != IfExists::Append,
                "{} becomes the crawl; import it alone, without --as or --append, or name one \
                 of its tables with --sheet",
                path.display()
            );
            return import_crawl(path, tables, if_exists == IfExists::Replace, global);
        } else {
            note_left_out(path, &views, global);
        }
        ensure!(!tables.is_empty(), "{} has no tables", path.display());
        ensure!(
            tables.len() == 1 || name.is_none(),
            "{} has the tables {}; choose one for --as with --sheet",
            path.display(),
            tables.join(", ")
        );
        let one =
            |table: String| Wanted { path, name: free_name(&table, path), sheet: Some(table) };
        wanted.extend(tables.into_iter().map(one));
    }
    if let Some(name) = name {
        wanted.iter_mut().for_each(|table| name.clone_into(&mut table.name));
    }
    import_tables(wanted, if_exists, read, global)
}

fn import_tables(
    wanted: Vec<Wanted<'_>>,
    if_exists: IfExists,
    read: &ReadArgs,
    global: &Global,
) -> Result<Exit> {
    let mut tables: Vec<(String, _)> = Vec::new();
    for Wanted { path, sheet, name } in wanted {
        let earlier = tables.iter().find(|(other, _)| other.eq_ignore_ascii_case(&name));
        // Where the table has text, `3.10` must not be read as a number and stored as `3.1`.
        let text_columns = match if_exists {
            IfExists::Append => {
                user_tables::text_columns(&global.db, &name, earlier.map(|it| &it.1))
            }
            _ => {
                let remedy = "import them one at a time with --as, or into one table with --append";
                ensure!(earlier.is_none(), "two files would both be {name}; {remedy}");
                Vec::new()
            }
        };
        let options = ReadOptions { sheet, ..read.options(text_columns) };
        tables.push((name, read_file(path, &options, global)?));
    }
    read.check_types(tables.iter().map(|(_, table)| table))?;
    let notes = user_tables::store(&global.db, &tables, if_exists)?;
    notes.iter().for_each(|note| global.note(note));
    for (name, table) in &tables {
        let (rows, db) = (counted(table.len(), "row"), global.db.display());
        global.note(match if_exists {
            IfExists::Append => format!("Added {rows} to the table {name} of {db}."),
            _ => format!("Imported {rows} into {db} as the table {name}."),
        });
        note_other_spellings(table, global);
    }
    Ok(Exit::Done)
}

/// A join in SQL on such a column would find nothing, and could not say why.
fn note_other_spellings(table: &Table, global: &Global) {
    let first = (0..table.columns().len()).find(|&at| addresses::has_addresses(table.column(at)));
    if let Some(at) = first
        && let Some(example) = addresses::respelt_example(table.column(at), global)
    {
        global.note(format!(
            "Its addresses differ from the crawl's, such as {example}; join on page_of({}).",
            quoted(&table.columns()[at])
        ));
    }
}

fn import_crawl(
    source: &Path,
    mut tables: Vec<String>,
    replace: bool,
    global: &Global,
) -> Result<Exit> {
    let pages = counted(import::plain_crawl(&global.db, source, replace)? as u64, "page");
    global.note(format!("Imported a crawl of {pages} into {}.", global.db.display()));
    tables.retain(|name| {
        !name.starts_with('_') && !PLAIN_CRAWL.iter().any(|it| it.eq_ignore_ascii_case(name))
    });
    note_left_out(source, &tables, global);
    Ok(Exit::Done)
}

fn note_left_out(source: &Path, names: &[String], global: &Global) {
    if !names.is_empty() {
        let (source, names) = (source.display(), names.join(", "));
        global.note(format!("{source}: left out {names}; --sheet NAME imports one."));
    }
}

/// Another database's `pages` becomes `shop_pages`, since the crawl has a table of that name.
fn free_name(table: &str, file: &Path) -> String {
    let is_taken =
        table.starts_with('_') || PUBLIC_TABLES.iter().any(|it| it.eq_ignore_ascii_case(table));
    if is_taken { format!("{}_{table}", table_name(file)) } else { table.to_owned() }
}

/// The file's name in a form that needs no quotes in SQL: `May visits (2).csv` is `May_visits_2`.
fn table_name(path: &Path) -> String {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = Path::new(unpack::plain_name(&file_name)).file_stem().unwrap_or_default();
    let stem = stem.to_string_lossy();
    let words = stem.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    if name.starts_with(char::is_alphabetic) { name } else { format!("table_{name}") }
}
