//! The file formats: the migrations that lead to the current one, and how an older file is read
//! as if it had had them.

use std::borrow::Cow;

use regex::Regex;
use rusqlite::{Connection, OptionalExtension};

/// "CRWL" in ASCII.
pub(super) const APPLICATION_ID: i32 = 0x4352_574c;

/// A file's format (its `user_version`) is how many of these it has had. A released one is never
/// edited.
const MIGRATIONS: [&str; 3] = [
    include_str!("../../migrations/0001_crawl.sql"),
    concat!(
        include_str!("../../migrations/0002/pages.sql"),
        include_str!("../../migrations/0002/hits.sql"),
        include_str!("../../migrations/0002/render.sql"),
        include_str!("../../migrations/0002/gate.sql"),
        include_str!("../../migrations/0002/findings.sql"),
        include_str!("../../migrations/0002/list.sql"),
    ),
    include_str!("../../migrations/0003/logs.sql"),
];

/// The format that this release writes.
pub(super) const CURRENT: usize = MIGRATIONS.len();

/// The views that the migrations make for users.
pub(crate) const PUBLIC_TABLES: &[&str] = &[
    "Hyperlinks",
    "Keywords",
    "Ranks",
    "Wordcounts",
    "Pages",
    "PageText",
    "Resources",
    "LinkDetails",
    "Fields",
    "Hits",
    "Crawls",
    "PageSections",
    "PageMeta",
    "DailyHits",
];

/// The public views that format 1 lacked, whose names a user's table may therefore have. Each is
/// defined as `_Name`, and is also called `Name` if that is free.
const LATER_TABLES: &[&str] = PUBLIC_TABLES.split_at(11).1;

/// Brings a file from format `from` to the current one, inside the caller's transaction.
pub(super) fn migrate(connection: &Connection, from: usize) -> rusqlite::Result<()> {
    if from < CURRENT {
        // Replacing a view drops the triggers on it, the user's too.
        let query =
            "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND name NOT GLOB '_*'";
        let triggers: Vec<(String, String)> = rows(connection, query)?;
        MIGRATIONS[from..].iter().try_for_each(|migration| connection.execute_batch(migration))?;
        for (name, sql) in triggers {
            let query = "SELECT 1 FROM sqlite_schema WHERE type = 'trigger' AND name = ?";
            if !connection.prepare_cached(query)?.exists([name])? {
                connection.execute_batch(&sql)?;
            }
        }
        connection.pragma_update(None, "application_id", APPLICATION_ID)?;
        connection.pragma_update(None, "user_version", CURRENT as i32)?;
    }
    for name in LATER_TABLES {
        if definition(connection, name)?.is_none() {
            connection.execute_batch(&alias(name))?;
        }
    }
    Ok(())
}

/// Makes a file of an older format look like a current one to this connection alone, without
/// changing it: a missing table is empty, and a missing column is NULL.
pub(super) fn emulate_current(connection: &Connection) -> rusqlite::Result<()> {
    let current = Connection::open_in_memory()?;
    migrate(&current, 0)?;
    let query = "SELECT type, name, sql FROM sqlite_schema
                 WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY type";
    // SQLite looks a name up among temporary objects first.
    for (kind, name, sql) in rows::<(String, String, String)>(&current, query)? {
        let stand_in = match definition(connection, &name)? {
            Some(stored) if stored == sql || LATER_TABLES.contains(&name.as_str()) => continue,
            Some(_) if kind == "table" => padded_table(connection, &current, &name)?,
            _ => sql.replacen("CREATE", "CREATE TEMP", 1),
        };
        connection.execute_batch(&stand_in)?;
    }
    Ok(())
}

/// A public view as the current format has it.
pub(crate) struct PublicTable {
    pub(crate) name: &'static str,
    /// Each column's name and declared type.
    pub(crate) columns: Vec<(String, String)>,
    pub(crate) is_in_every_format: bool,
}

impl super::Store {
    /// The public views that a new store has.
    pub(crate) fn public_tables() -> rusqlite::Result<Vec<PublicTable>> {
        let current = Connection::open_in_memory()?;
        migrate(&current, 0)?;
        let describe = |&name| {
            let columns =
                rows(&current, &format!("SELECT name, type FROM pragma_table_info('{name}')"))?;
            Ok(PublicTable { name, columns, is_in_every_format: !LATER_TABLES.contains(&name) })
        };
        PUBLIC_TABLES.iter().map(describe).collect()
    }
}

/// A temporary view of an old table, with the columns that it lacks.
fn padded_table(old: &Connection, current: &Connection, table: &str) -> rusqlite::Result<String> {
    let query = format!(
        "SELECT name, type, coalesce(dflt_value, 'NULL') FROM pragma_table_info('{table}', 'main')"
    );
    let stored = rows::<(String, String, String)>(old, &query)?;
    let pad = |(name, kind, default): (String, String, String)| {
        let is_stored = stored.iter().any(|column| column.0 == name);
        if is_stored { name } else { format!("CAST({default} AS {kind}) AS {name}") }
    };
    let columns: Vec<String> = rows(current, &query)?.into_iter().map(pad).collect();
    Ok(format!("CREATE TEMP VIEW {table} AS SELECT {} FROM main.{table}", columns.join(", ")))
}

/// A warning for each of the [`taken_names`].
pub(crate) fn taken_name_warnings(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let warning = |name| format!("your table {name} stays as it is; the crawl's own is _{name}");
    Ok(taken_names(connection)?.into_iter().map(warning).collect())
}

/// The public names that a table or view of the user's has in this file.
fn taken_names(connection: &Connection) -> rusqlite::Result<Vec<&'static str>> {
    let mut taken = Vec::new();
    for &name in LATER_TABLES {
        if definition(connection, name)?.is_some_and(|sql| sql != alias(name)) {
            taken.push(name);
        }
    }
    Ok(taken)
}

/// Rewrites SQL of our own so that it reads our views, and not a user's table of the same name.
pub(crate) fn with_own_tables<'a>(
    connection: &Connection,
    sql: &'a str,
) -> rusqlite::Result<Cow<'a, str>> {
    let taken = taken_names(connection)?;
    let names = (!taken.is_empty()).then(|| Regex::new(&format!(r"\b({})\b", taken.join("|"))));
    Ok(names.and_then(Result::ok).map_or(sql.into(), |names| names.replace_all(sql, "_$1")))
}

fn alias(name: &str) -> String {
    format!("CREATE VIEW {name} AS SELECT * FROM _{name}")
}

/// The statement that made the file's table, view or index of this name.
fn definition(connection: &Connection, name: &str) -> rusqlite::Result<Option<String>> {
    let query =
        "SELECT sql FROM main.sqlite_schema WHERE name = ? COLLATE NOCASE AND type <> 'trigger'";
    connection.prepare_cached(query)?.query_row([name], |row| row.get(0)).optional()
}

fn rows<T>(connection: &Connection, query: &str) -> rusqlite::Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
{
    connection.prepare(query)?.query_map([], |row| row.try_into())?.collect()
}
