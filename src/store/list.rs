//! The addresses of `crawl --list`.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::anchors::Destination;
use super::landings::Landings;
use super::{UrlId, Writer};
use crate::options::{Expected, ListEntry, NamedEntry};
use crate::page::fragment;
use crate::site::urls;

impl Writer {
    /// Replaces the stored list.
    pub(crate) fn put_list(
        &self,
        entries: impl IntoIterator<Item = NamedEntry>,
    ) -> rusqlite::Result<()> {
        self.connection().execute("DELETE FROM _listed", [])?;
        let mut insert = self.connection().prepare(
            "INSERT INTO _listed (url, fragment, expected, expected_fragment, expected_status) VALUES (?, ?, ?, ?, ?)",
        )?;
        for NamedEntry { address: (url, fragment), expected } in entries {
            let (expected, expected_fragment, status) = match expected {
                Some(Expected::LandsOn((address, fragment))) => (Some(address), fragment, None),
                Some(Expected::Gone) => (None, None, Some(410)),
                None => (None, None, None),
            };
            insert.execute((url, fragment, expected, expected_fragment, status))?;
        }
        Ok(())
    }
}

/// What [`Writer::put_list`] was given.
pub(crate) fn listed(connection: &Connection) -> rusqlite::Result<Vec<ListEntry>> {
    let query = "SELECT url || coalesce('#' || fragment, ''), expected || coalesce('#' || expected_fragment, ''),
                        expected_status NOT NULL
                 FROM _listed ORDER BY position";
    let entry = |(url, expected, is_gone): (String, Option<String>, bool)| {
        let expected = expected.as_deref().and_then(urls::web).map(Expected::LandsOn);
        Some(ListEntry {
            url: urls::web(&url)?,
            expected: expected.or(is_gone.then_some(Expected::Gone)),
        })
    };
    let mut statement = connection.prepare(query)?;
    statement
        .query_map([], |row| row.try_into().map(entry))?
        .filter_map(Result::transpose)
        .collect()
}

/// Notes each listed address, and each rule of `_redirects`, whose fragment points at nothing where
/// a browser ends up. A redirect's own fragment replaces the address's.
pub(super) fn judge_fragments(connection: &Connection) -> rusqlite::Result<()> {
    ["_listed", "_rules"].into_iter().try_for_each(|table| judge_fragments_in(connection, table))
}

fn judge_fragments_in(connection: &Connection, table: &str) -> rusqlite::Result<()> {
    let query = &format!(
        "SELECT coalesce(landing.target, _urls.id), position, coalesce(landing.fragment, {table}.fragment) AS wanted
         FROM {table} JOIN _urls USING (url) LEFT JOIN _landings AS landing ON landing.link = _urls.id
         WHERE wanted NOT NULL"
    );
    let mut by_page = BTreeMap::<UrlId, Vec<(i64, String)>>::new();
    for row in connection.prepare(query)?.query_map([], |row| <(_, _, _)>::try_from(row))? {
        let (page, position, fragment) = row?;
        by_page.entry(page).or_default().push((position, fragment));
    }
    if by_page.is_empty() {
        return Ok(());
    }
    let landings = Landings::load(connection)?;
    let mut note =
        connection.prepare(&format!("UPDATE {table} SET missing_anchor = ? WHERE position = ?"))?;
    for (page, entries) in by_page {
        let Some(destination) = Destination::of(connection, page, &landings)? else { continue };
        let anchors = destination.anchors();
        for (position, fragment) in entries {
            let missing = fragment::wanted(&fragment).filter(|name| !anchors.has(name));
            note.execute((missing, position))?;
        }
    }
    Ok(())
}
