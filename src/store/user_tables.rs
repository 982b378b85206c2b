//! Stores a user's own tables beside the crawl. Each import is one transaction.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension, params_from_iter};

use super::{Store, open_read_only};
use crate::Error;
use crate::table::{Column, Table, Type, Value, fold, quoted};

/// What an import does where the user has a table of that name already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfExists {
    Refuse,
    Replace,
    Append,
}

/// Stores each table under its name. Returns notes for the user.
pub(crate) fn store(
    path: &Path,
    tables: &[(String, Table)],
    if_exists: IfExists,
) -> Result<Vec<String>, Error> {
    let sqlite = |error| Error::sqlite(path, error);
    let mut store = Store::open(path)?;
    store.begin()?;
    let (connection, mut notes) = (store.connection(), Vec::new());
    for (name, table) in tables {
        let refuse = |problem: &str| Error::file(path, format!("{name:?} {problem}"));
        if name.starts_with('_') || fold(name).starts_with("sqlite_") || name.trim().is_empty() {
            return Err(refuse("cannot name a table; choose another with --as"));
        }
        let query = "SELECT type FROM sqlite_schema WHERE name = ? COLLATE NOCASE";
        let taken_by = connection.query_row(query, [name], |row| row.get::<_, String>(0));
        let columns = match (taken_by.optional().map_err(sqlite)?.as_deref(), if_exists) {
            (None, _) | (Some("table"), IfExists::Replace) => {
                create(connection, name, table).map_err(sqlite)?;
                table.columns().to_vec()
            }
            (Some("table"), IfExists::Append) => {
                let stored = stored_columns(connection, name).map_err(sqlite)?;
                let columns = fit(table, &stored).map_err(|problem| refuse(&problem))?;
                let missing = stored.iter().filter(|(name, _)| !columns.contains(name));
                notes.extend(
                    missing.map(|(it, _)| format!("The new rows of {name} have no {it:?}.")),
                );
                columns
            }
            (Some("table"), IfExists::Refuse) => {
                return Err(refuse(
                    "exists already; add --replace or --append, or choose another name with --as",
                ));
            }
            _ => return Err(refuse("is a name that the database uses; choose another with --as")),
        };
        insert(connection, name, &columns, table).map_err(sqlite)?;
    }
    store.close().map_err(sqlite)?;
    Ok(notes)
}

/// The columns of the table `name` that are declared as text. If there is no such table yet, it
/// will be made from `first_rows`.
pub(crate) fn text_columns(path: &Path, name: &str, first_rows: Option<&Table>) -> Vec<String> {
    // Whatever is wrong with the file is reported when the import opens it for writing.
    let stored = open_read_only(path).ok().and_then(|it| stored_columns(&it, name).ok());
    let columns = stored.filter(|it| !it.is_empty()).or_else(|| first_rows.map(declare));
    columns.into_iter().flatten().filter(|(_, kind)| kind == "TEXT").map(|(name, _)| name).collect()
}

/// A column's name and declared type.
type Declared = (String, String);

fn stored_columns(connection: &Connection, table: &str) -> rusqlite::Result<Vec<Declared>> {
    let mut select = connection.prepare("SELECT name, upper(type) FROM pragma_table_info(?)")?;
    select.query_map([table], |row| row.try_into())?.collect()
}

/// A mixed or empty column gets no type, so that SQLite converts nothing that goes into it.
fn declare(table: &Table) -> Vec<Declared> {
    let types = [(Type::Text, "TEXT"), (Type::Integer, "INTEGER"), (Type::Real, "REAL")];
    let type_of = |column: &Column| {
        let only = types.iter().find(|&&(only, _)| column.has(only) && column.has_only(only));
        only.map_or("", |&(_, declared)| declared).to_owned()
    };
    let columns = table.columns().iter().enumerate();
    columns.map(|(at, name)| (name.clone(), type_of(table.column(at)))).collect()
}

fn create(connection: &Connection, name: &str, table: &Table) -> rusqlite::Result<()> {
    let define = |(column, kind): &Declared| format!("{} {kind}", quoted(column));
    let (name, columns) = (quoted(name), declare(table).iter().map(define).collect::<Vec<_>>());
    connection.execute(&format!("DROP TABLE IF EXISTS {name}"), [])?;
    connection.execute(&format!("CREATE TABLE {name} ({})", columns.join(", ")), []).map(drop)
}

/// The stored column for each of the table's, or else why the rows cannot be appended.
fn fit(table: &Table, stored: &[Declared]) -> Result<Vec<String>, String> {
    let find = |(at, name): (usize, &String)| {
        let Some((found, kind)) = stored.iter().find(|(it, _)| fold(it) == fold(name)) else {
            let names: Vec<_> = stored.iter().map(|(name, _)| name.as_str()).collect();
            let names = names.join(", ");
            return Err(format!("has no column {name:?}, only {names}; rename it in the file"));
        };
        let text = table.column(at).values().find(|value| matches!(value, Value::Text(_)));
        match text.filter(|_| matches!(kind.as_str(), "INTEGER" | "REAL")) {
            Some(text) => Err(format!(
                "has numbers in {found:?}, but the new rows have text there, from {:?} on; read \
                 it as numbers with --type or --null",
                text.to_string()
            )),
            None => Ok(found.clone()),
        }
    };
    table.columns().iter().enumerate().map(find).collect()
}

fn insert(
    connection: &Connection,
    name: &str,
    columns: &[String],
    table: &Table,
) -> rusqlite::Result<()> {
    let names = columns.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", ");
    let holes = vec!["?"; columns.len()].join(", ");
    let mut insert =
        connection.prepare(&format!("INSERT INTO {} ({names}) VALUES ({holes})", quoted(name)))?;
    for row in 0..table.len() {
        let values = (0..columns.len()).map(|column| table.value(row, column).to_sqlite());
        insert.execute(params_from_iter(values))?;
    }
    Ok(())
}
