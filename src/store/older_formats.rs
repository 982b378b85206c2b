//! Reads a file of an older format as if it had been migrated, without changing it.

use std::path::Path;

use rusqlite::Connection;

use super::format::{LATER_TABLES, definition, migrate, rows};
use super::links::{ShortHref, split_fragment};
use super::references::{Columns, StoredLink, StoredReference, StoredReferences};
use super::{LIST_SOURCE, UrlId, unpack_lines};
use crate::CrawlOptions;
use crate::page::Place;
use crate::site::{Address, Site, SiteKind, Start};

/// A search looks at the links from this many pages to a hit. Thousands may link to a popular one.
const MAX_LINKING_PAGES: u32 = 200;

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

/// The references that rows of `_links` from before format 3 tell of: one without a place for each text,
/// and the first with each fragment. `rows` ends the query.
pub(super) fn references(
    connection: &Connection,
    rows: &str,
    id: UrlId,
) -> rusqlite::Result<StoredReferences> {
    let mut statement = connection.prepare_cached(&format!(
        "SELECT link, kind, target NOT NULL, line, col, coalesce(written, ''), texts, fragments,
                coalesce(fragment_places, '') FROM _link_rows WHERE {rows}"
    ))?;
    let (mut rows, mut ids, mut columns) = (statement.query([id])?, Vec::new(), Columns::default());
    let place = |line: Option<u32>, col| line.zip(col).map(|(line, col)| Place { line, col });
    while let Some(row) = rows.next()? {
        let (link, written) = (Some(ids.len() as u32), row.get_ref(5)?.as_str()?);
        let href = ShortHref::new(split_fragment(written).0, "");
        ids.push(row.get(0)?);
        columns.links.push(StoredLink { kind: row.get(1)?, is_parsable: row.get(2)?, href });
        let texts: Vec<&str> = row.get_ref(6)?.as_str()?.split('\n').collect();
        for text in &texts {
            columns.push(StoredReference { link, text, ..StoredReference::default() });
        }
        let (fragments, places) = (unpack_lines(row.get_ref(7)?)?, unpack_lines(row.get_ref(8)?)?);
        let mut places = places.lines();
        for anchor in fragments.lines() {
            // `LINE COL TEXT [HREF]`, where 0 stands for none, and the text is counted from 1.
            let mut parts = places.next().unwrap_or_default().splitn(4, ' ');
            let mut number = || parts.next()?.parse::<u32>().ok().filter(|&number| number > 0);
            let (line, col, text) = (number(), number(), number());
            let own = parts.next().map(split_fragment);
            columns.push(StoredReference {
                link,
                place: place(line, col).or(place(row.get(3)?, row.get(4)?)),
                href: own.map(|(href, _)| href),
                fragment: &own
                    .map_or_else(|| format!("#{anchor}"), |(_, fragment)| fragment.to_owned()),
                anchor: Some(anchor),
                text: text.and_then(|number| texts.get(number as usize - 1)).unwrap_or(&""),
                ..StoredReference::default()
            });
        }
    }
    Ok(StoredReferences::new(ids, columns))
}

/// What `_fragment_texts` would have for a page that was stored before format 3.
pub(super) fn fragment_texts(connection: &Connection, page: UrlId) -> rusqlite::Result<String> {
    let rows = format!("target = ?1 AND page <> ?1 LIMIT {MAX_LINKING_PAGES}");
    let line = |link: StoredReference<'_>| Some(format!("1\t{}\t{}\n", link.anchor?, link.text));
    Ok(references(connection, &rows, page)?.iter().filter_map(line).collect())
}
