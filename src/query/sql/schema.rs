//! The names that a query can use.

use rusqlite::Connection;

use crate::table::quoted;

/// The public names that a query lists.
fn names(connection: &Connection, query: &str) -> Vec<String> {
    let list = || {
        connection
            .prepare(query)?
            .query_map([], |row| row.get(0))?
            .collect::<Result<Vec<String>, _>>()
    };
    let mut names = list().unwrap_or_default();
    names.retain(|name| !name.starts_with('_') && !name.starts_with("sqlite_"));
    names
}

/// The public tables and views, the user's own among them.
pub(crate) fn tables(connection: &Connection) -> Vec<String> {
    // A file of an older format has some of them only as temporary views.
    let query = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') UNION ALL
                 SELECT name FROM sqlite_temp_schema
                 WHERE type IN ('table', 'view') AND name NOT IN (SELECT name FROM sqlite_schema)";
    names(connection, query)
}

/// A table's columns. A view of the user's has none once a table that it names is dropped.
pub(crate) fn columns(connection: &Connection, table: &str) -> Vec<String> {
    let list = || {
        let mut statement = connection.prepare_cached("SELECT name FROM pragma_table_info(?)")?;
        statement.query_map([table], |row| row.get(0))?.collect::<Result<_, _>>()
    };
    list().unwrap_or_default()
}

/// The name of a table or column as a query must spell it: quoted only where it has to be.
pub(crate) fn identifier(connection: &Connection, name: &str) -> String {
    // SQLite takes many of its keywords as names, so it is asked about this one.
    let is_read_as_name = || {
        let probe = format!("SELECT {name} FROM (SELECT 42 AS {}) AS {name}", quoted(name));
        connection.query_row(&probe, [], |row| row.get(0)).is_ok_and(|it: i64| it == 42)
    };
    let is_word = name.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_word && is_read_as_name() { name.to_owned() } else { quoted(name) }
}
