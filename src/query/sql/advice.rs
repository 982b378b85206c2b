//! Says what to do about an error in the user's SQL. SQLite gives most of them one code, so they
//! can only be told apart by their messages.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rusqlite::{Connection, ErrorCode};

use super::schema::{columns, identifier, tables};
use crate::Error;
use crate::suggest::nearest;
use crate::table::quoted;

/// The words that may follow a table's name and are not its alias.
const CLAUSES: &str = "cross except full group having inner intersect join left limit natural on order right union using where window";

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|\S").expect("a valid pattern"));
static ALIAS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:\bAS|\))\s+(\w+)\s*(?:,|FROM\b)").expect("a valid pattern")
});

/// What SQLite says of a statement that writes, before it notices that the connection only reads.
const REFUSED_WRITES: [&str; 8] = [
    "cannot modify",
    "use DROP ",
    "may not be altered",
    "may not be dropped",
    "may not be indexed",
    "already exists",
    "column to a view",
    "of view \"",
];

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
        || (!message.starts_with("no such")
            && REFUSED_WRITES.iter().any(|part| message.contains(part)));
    let remedy = if is_forbidden && connection.is_readonly("main").unwrap_or_default() {
        return Error::Query(
            "this statement does more than read, and here SQL only reads; run it with `crawlite sql --write`"
                .to_owned(),
        );
    } else if message.contains(['\u{a0}', '‘', '’', '“', '”']) {
        "it has no-break spaces or curly quotes, as pasted text often does; retype them".to_owned()
    } else if let Some(name) = message.strip_prefix("no such table: ") {
        for_table(connection, name)
    } else if let Some(name) = message.strip_prefix("no such column: ") {
        for_column(connection, name, &sql)
    } else if let Some(name) = message.strip_prefix("ambiguous column name: ") {
        for_ambiguity(connection, name, &sql)
    } else if sql.trim_start().starts_with('.') {
        let tables = listed(connection, &tables(connection));
        format!(
            "commands with a dot are for a prompt, such as `crawlite sql` has; the tables are {tables}"
        )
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
    let (all, sources) = (tables(connection), sources(connection, sql));
    let is_unknown = |name: &&str| !sources.iter().any(|it| it.1.eq_ignore_ascii_case(name));
    if let Some(typed) = qualifier
        .map(|it| it.trim_start_matches("main."))
        .filter(is_unknown)
        .filter(|_| !sources.is_empty())
    {
        let names = Vec::from_iter(sources.iter().map(|(table, name)| match table == name {
            true => name.clone(),
            false => format!("{name} for {table}"),
        }));
        return format!("check what '{typed}' stands for: the query has {}", names.join(", "));
    }
    let aliases = Vec::from_iter(ALIAS.captures_iter(sql).map(|found| found[1].to_owned()));
    let mistyped = aliases.into_iter().filter(|alias| !alias.eq_ignore_ascii_case(name));
    let mistyped: Vec<String> = mistyped.filter(|_| qualifier.is_none()).collect();
    let sql = sql.to_lowercase();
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
    let advice = suggest(connection, name, &mistyped)
        .or_else(|| owners(&used))
        .or_else(|| near(&used))
        .or_else(|| owners(&all))
        .or_else(|| near(&all));
    advice.unwrap_or_else(|| match qualifier {
        Some(_) => "list a table's columns with PRAGMA table_info(NAME)".to_owned(),
        None => {
            "put text in 'single quotes', or list a table's columns with PRAGMA table_info(NAME)"
                .to_owned()
        }
    })
}

fn for_ambiguity(connection: &Connection, name: &str, sql: &str) -> String {
    let has_it = |table| columns(connection, table).iter().any(|it| it.eq_ignore_ascii_case(name));
    let sources = sources(connection, sql);
    let choices = sources.iter().filter(|(table, _)| has_it(table));
    match Vec::from_iter(choices.map(|(_, alias)| format!("{alias}.{name}"))).join(" or ") {
        choices if choices.is_empty() => "put its table's name and a dot before it".to_owned(),
        choices => format!("more than one of the tables has it, so write {choices}"),
    }
}

/// The tables that a query reads, each with what the query calls it. It is empty if the query has
/// subqueries or table-valued functions, whose names this cannot follow.
fn sources(connection: &Connection, sql: &str) -> Vec<(String, String)> {
    let lower = sql.to_lowercase();
    if lower.matches("select").count() > 1
        || ["json_each", "json_tree", "pragma_"].iter().any(|it| lower.contains(it))
    {
        return Vec::new();
    }
    let tables = tables(connection);
    let words: Vec<&str> = WORD.find_iter(sql).map(|word| word.as_str()).collect();
    let is_any = |word: &str, list: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    let after_from = words.iter().position(|word| is_any(word, "from")).unwrap_or(words.len());
    let source = |at: usize| {
        let table = tables.iter().find(|table| table.eq_ignore_ascii_case(words[at]))?;
        let alias = words[at + 1..].iter().find(|word| !is_any(word, "as"));
        let alias =
            alias.filter(|word| word.starts_with(char::is_alphabetic) && !is_any(word, CLAUSES));
        Some((
            table.clone(),
            alias.map_or_else(|| identifier(connection, table), |&it| it.to_owned()),
        ))
    };
    (after_from + 1..words.len())
        .filter(|&at| is_any(words[at - 1], "from join ,"))
        .filter_map(source)
        .collect()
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
