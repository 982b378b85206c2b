//! The current file format, and the migrations that lead to it.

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
    concat!(
        include_str!("../../migrations/0003/tables.sql"),
        include_str!("../../migrations/0003/history.sql"),
        include_str!("../../migrations/0003/logs.sql"),
        include_str!("../../migrations/0003/views.sql"),
    ),
];

/// What the migrations make of an empty file. It runs ten times as fast as they do.
const SCHEMA: &str = include_str!("../../migrations/current.sql");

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
    "PageHistory",
];

/// The public views that format 1 lacked, whose names a user's table may therefore have. Each is
/// defined as `_Name`, which our own SQL reads, and is also called `Name` if that is free.
pub(super) const LATER_TABLES: &[&str] = PUBLIC_TABLES.split_at(11).1;

/// Brings a file from format `from` to the current one, inside the caller's transaction.
pub(super) fn migrate(connection: &Connection, from: usize) -> rusqlite::Result<()> {
    if from < CURRENT {
        // Replacing a view drops the triggers on it, the user's too.
        let query =
            "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND name NOT GLOB '_*'";
        let triggers: Vec<(String, String)> = rows(connection, query)?;
        let steps = if from == 0 { &[SCHEMA] } else { &MIGRATIONS[from..] };
        steps.iter().try_for_each(|migration| connection.execute_batch(migration))?;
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

/// Gives a connection the internal views. Changing `temp_store` or a rollback drops them.
pub(super) fn add_internal_views(connection: &Connection) -> rusqlite::Result<()> {
    let query = "SELECT 1 FROM sqlite_temp_schema WHERE name = '_Addresses'";
    if connection.prepare(query)?.exists([])? {
        return Ok(());
    }
    connection.execute_batch(include_str!("views.sql"))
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

/// The name by which our own SQL reads a public view, whatever tables the user has.
pub(crate) fn own_name(table: &str) -> String {
    if LATER_TABLES.contains(&table) { format!("_{table}") } else { table.to_owned() }
}

fn alias(name: &str) -> String {
    format!("CREATE VIEW {name} AS SELECT * FROM _{name}")
}

/// The statement that made the file's table, view or index of this name.
pub(super) fn definition(connection: &Connection, name: &str) -> rusqlite::Result<Option<String>> {
    let query =
        "SELECT sql FROM main.sqlite_schema WHERE name = ? COLLATE NOCASE AND type <> 'trigger'";
    connection.prepare_cached(query)?.query_row([name], |row| row.get(0)).optional()
}

pub(super) fn rows<T>(connection: &Connection, query: &str) -> rusqlite::Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
{
    connection.prepare(query)?.query_map([], |row| row.try_into())?.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_file_has_what_the_migrations_make() {
        let connection = Connection::open_in_memory().unwrap();
        MIGRATIONS.iter().for_each(|migration| connection.execute_batch(migration).unwrap());
        let query = "SELECT sql || ';' FROM sqlite_schema WHERE sql NOT NULL ORDER BY type <> 'table', rowid";
        let statements =
            rows::<(String,)>(&connection, query).unwrap().into_iter().map(|row| row.0);
        let made = format!(
            "-- Generated from the migrations beside it, which explain the tables. To write it again:\n\
             -- CRAWLITE_WRITE_SCHEMA=1 cargo test --lib a_new_file_has_what_the_migrations_make\n\
             {}\nINSERT INTO _identity VALUES (hex(randomblob(16)));\n",
            statements.collect::<Vec<_>>().join("\n")
        );
        if std::env::var_os("CRAWLITE_WRITE_SCHEMA").is_some() {
            std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations/current.sql"), &made)
                .unwrap();
        } else {
            assert!(
                made == SCHEMA,
                "migrations/current.sql is out of date; its first lines say what to do"
            );
        }
    }
}
