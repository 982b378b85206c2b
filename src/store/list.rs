//! The addresses of `crawl --list`.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::anchors::{Destination, Judge};
use super::{UrlId, Writer};
use crate::options::ListedAddress;
use crate::page::fragment;

impl Writer {
    /// Replaces the stored list. An entry is an address, and where it should land.
    pub(crate) fn put_list(
        &self,
        entries: impl IntoIterator<Item = (ListedAddress, Option<ListedAddress>)>,
    ) -> rusqlite::Result<()> {
        self.connection().execute("DELETE FROM _listed", [])?;
        let mut insert = self.connection().prepare(
            "INSERT INTO _listed (url, fragment, expected, expected_fragment) VALUES (?, ?, ?, ?)",
        )?;
        for ((url, fragment), expected) in entries {
            let (expected, expected_fragment) = expected.unzip();
            insert.execute((url, fragment, expected, expected_fragment.flatten()))?;
        }
        Ok(())
    }
}

/// What [`Writer::put_list`] was given, with each fragment after its address.
pub(crate) fn listed(connection: &Connection) -> rusqlite::Result<Vec<(String, Option<String>)>> {
    let query = "SELECT url || coalesce('#' || fragment, ''), expected || coalesce('#' || expected_fragment, '')
                 FROM _listed ORDER BY position";
    connection.prepare(query)?.query_map([], |row| row.try_into())?.collect()
}

/// Notes each listed address whose fragment points at nothing where a browser ends up. A redirect's
/// own fragment replaces the address's.
pub(super) fn judge_fragments(connection: &Connection) -> rusqlite::Result<()> {
    let query = "SELECT coalesce(landing.target, _urls.id), position,
                        coalesce(landing.fragment, _listed.fragment) AS wanted
                 FROM _listed JOIN _urls USING (url) LEFT JOIN _landings AS landing ON landing.link = _urls.id
                 WHERE wanted NOT NULL";
    let mut by_page = BTreeMap::<UrlId, Vec<(i64, String)>>::new();
    for row in connection.prepare(query)?.query_map([], |row| <(_, _, _)>::try_from(row))? {
        let (page, position, fragment) = row?;
        by_page.entry(page).or_default().push((position, fragment));
    }
    if by_page.is_empty() {
        return Ok(());
    }
    let judge = Judge::load(connection)?;
    let mut note =
        connection.prepare("UPDATE _listed SET missing_anchor = ? WHERE position = ?")?;
    for (page, entries) in by_page {
        let Some(destination) = Destination::of(connection, page, &judge)? else { continue };
        let anchors = destination.anchors();
        for (position, fragment) in entries {
            let missing = fragment::wanted(&fragment).filter(|name| !anchors.has(name));
            note.execute((missing, position))?;
        }
    }
    Ok(())
}
