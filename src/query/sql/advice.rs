//! Says what to do about an error in the user's SQL. SQLite gives most of them one code, so they
//! can only be told apart by their messages.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};

use super::schema::{columns, identifier, tables};
use crate::Error;
use crate::suggest::nearest;
use crate::table::quoted;

/// SQLite's message, with what to do about it.
pub(super) fn explain(connection: &Connection, path: &Path, error: rusqlite::Error) -> Error {
    use ErrorCode::*;
    let code = error.sqlite_error_code();
    let (message, sql) = match error {
        _ if matches!(
            code,
            Some(
                OperationInterrupted | DatabaseBusy | DatabaseCorrupt | DiskFull | SystemIoFailure
            )
        ) =>
        {
            return Error::sqlite(path, error);
        }
        rusqlite::Error::SqlInputError { msg, sql, .. } => (msg, sql),
        rusqlite::Error::SqliteFailure(_, Some(msg)) => (msg, String::new()),
        other => (other.to_string(), String::new()),
    };
    // A read-only connection loads no triggers, so it takes the editable views for plain ones.
    let is_forbidden = matches!(code, Some(ReadOnly | AuthorizationForStatementDenied))
        || message == "not authorized"
        || message.starts_with("too many attached")
        || message.starts_with("cannot modify");
    let remedy = if is_forbidden && connection.is_readonly("main").unwrap_or_default() {
        return Error::Query(
            "this statement does more than read; run it with `crawlite sql --write`".to_owned(),
        );
    } else if message.contains(['\u{a0}', '‘', '’', '“', '”']) {
        "it has no-break spaces or curly quotes, as pasted text often does; retype them".to_owned()
    } else if let Some(name) = message.strip_prefix("no such table: ") {
        for_table(connection, name)
    } else if let Some(name) = message.strip_prefix("no such column: ") {
        for_column(connection, name, &sql)
    } else if message.ends_with("syntax error") || message.starts_with("unrecognized token") {
        for_syntax(connection, message.split('"').nth(1).unwrap_or_default())
    } else {
        return Error::Query(format!("SQL: {message}"));
    };
    Error::Query(format!("SQL: {message}; {remedy}"))
}

fn for_table(connection: &Connection, typed: &str) -> String {
    let tables = tables(connection);
    suggest(connection, typed.strip_prefix("main.").unwrap_or(typed), &tables)
        .unwrap_or_else(|| format!("the tables are {}", listed(connection, &tables)))
}

/// `typed` may be `Titel`, `p.Titel`, or a quoted name followed by SQLite's own guess.
fn for_column(connection: &Connection, typed: &str, sql: &str) -> String {
    let typed = typed.split('"').nth(1).unwrap_or(typed);
    let (qualifier, name) = typed.rsplit_once('.').unzip();
    let name = name.unwrap_or(typed);
    let (all, sql) = (tables(connection), sql.to_lowercase());
    let has_it = |table: &&String| {
        columns(connection, table).iter().any(|column| column.eq_ignore_ascii_case(name))
    };
    let used: Vec<&String> = all.iter().filter(|it| sql.contains(&it.to_lowercase())).collect();
    let near = |tables: &[&String]| {
        let names: Vec<String> = tables.iter().flat_map(|it| columns(connection, it)).collect();
        suggest(connection, name, &names)
    };
    let owners = |tables: &[&String]| {
        let owners: Vec<String> = tables.iter().copied().filter(has_it).cloned().collect();
        let check = qualifier.map(|it| format!(", so check what '{it}' stands for"));
        (!owners.is_empty()).then(|| {
            format!(
                "{name} is a column of {}{}",
                listed(connection, &owners),
                check.unwrap_or_default()
            )
        })
    };
    let all: Vec<&String> = all.iter().collect();
    let advice =
        owners(&used).or_else(|| near(&used)).or_else(|| owners(&all)).or_else(|| near(&all));
    advice.unwrap_or_else(|| match qualifier {
        Some(_) => "list a table's columns with PRAGMA table_info(NAME)".to_owned(),
        None => {
            "put text in 'single quotes', or list a table's columns with PRAGMA table_info(NAME)"
                .to_owned()
        }
    })
}

/// `token` is where SQLite stopped. It may be a keyword that the user's table has for a name.
fn for_syntax(connection: &Connection, token: &str) -> String {
    let tables = tables(connection);
    let mut names = tables.iter().flat_map(|it| columns(connection, it)).chain(tables.clone());
    match names.find(|it| it.eq_ignore_ascii_case(token) && identifier(connection, it) != *it) {
        Some(name) => format!("as a name, it needs double quotes: {}", quoted(&name)),
        None => "check the SQL there".to_owned(),
    }
}

fn suggest(connection: &Connection, typed: &str, names: &[String]) -> Option<String> {
    let name = nearest(typed, names.iter().map(String::as_str))?;
    Some(format!("did you mean {}?", identifier(connection, name)))
}

fn listed(connection: &Connection, names: &[String]) -> String {
    names.iter().map(|name| identifier(connection, name)).collect::<Vec<_>>().join(", ")
}
