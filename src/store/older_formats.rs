//! Reads a file of an older format as if it had been migrated, without changing it.

use std::path::Path;

use rusqlite::Connection;

use super::LIST_SOURCE;
use super::format::{LATER_TABLES, definition, migrate, rows};
use crate::CrawlOptions;
use crate::site::{Address, Site, SiteKind, Start};

/// The columns of `_resources` that format 3 works out from older ones, as its migration does.
const DERIVED_COLUMNS: [(&str, &str); 4] = [
    (
        "purpose",
        "CASE was_read WHEN 1 THEN 'page' WHEN 2 THEN 'stylesheet' WHEN 3 THEN 'anchors' ELSE 'status' END",
    ),
    (
        "fails_for_now",
        "CASE WHEN error_kind IS NULL THEN coalesce(status IN (408, 429) OR status / 100 = 5, 0)
              ELSE error_kind IN ('dns', 'connect', 'tls', 'timeout', 'network', 'unreadable',
                                  'rate-limited', 'blocked', 'given-up', 'render', 'document') END",
    ),
    ("is_catch_all", "near NOT NULL AND status < 400"),
    ("other_case", "iif(status = 404, near, NULL)"),
];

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

/// A temporary view of an old table, with the columns that it lacks.
fn padded_table(old: &Connection, current: &Connection, table: &str) -> rusqlite::Result<String> {
    let query = format!(
        "SELECT name, type, coalesce(dflt_value, 'NULL') FROM pragma_table_info('{table}', 'main')"
    );
    let stored = rows::<(String, String, String)>(old, &query)?;
    let pad = |(name, kind, default): (String, String, String)| {
        let is_stored = stored.iter().any(|column| column.0 == name);
        let derived =
            DERIVED_COLUMNS.iter().find(|column| table == "_resources" && column.0 == name);
        let default = derived.map_or(default.as_str(), |column| column.1);
        if is_stored { name } else { format!("CAST({default} AS {kind}) AS {name}") }
    };
    let columns: Vec<String> = rows(current, &query)?.into_iter().map(pad).collect();
    Ok(format!("CREATE TEMP VIEW {table} AS SELECT {} FROM main.{table}", columns.join(", ")))
}

/// The site of a crawl from before format 3, which stored only what it was asked to do.
pub(super) fn site(sources: &[String], options: Option<&CrawlOptions>, starts: &[Start]) -> Site {
    let (Some(source), Some(options)) = (sources.first(), options) else { return Site::default() };
    let (path, lower) = (Path::new(source), source.to_lowercase());
    // A folder's start page is inside it, and a file is its own.
    let is_file = starts.iter().any(|start| start.source == *source && path.ends_with(&start.page));
    match Address::of(source) {
        Address::Web(_) => options.site(SiteKind::Web, None),
        _ if source.starts_with(LIST_SOURCE) => options.site(SiteKind::List, None),
        _ if [".warc", ".warc.gz", ".warc.zst"].iter().any(|ending| lower.ends_with(ending)) => {
            options.site(SiteKind::Archive, None)
        }
        _ if is_file => options.site(SiteKind::Files, path.parent()),
        _ => options.site(SiteKind::Folder, Some(path)),
    }
}
