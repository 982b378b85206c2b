//! Looks up addresses exactly as the crawl spells them.

use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension, Row};

const SELECT: &str = "
    SELECT address.url, target.url, coalesce(target.id, address.id) IN (SELECT id FROM _pages),
           _landings.fragment
    FROM _urls AS address
    LEFT JOIN _landings ON _landings.link = address.id
    LEFT JOIN _urls AS target ON target.id = _landings.target";

/// Where an address that the crawl has met leads.
#[derive(Clone)]
pub(crate) struct Destination {
    /// The end of its redirects, if it has any.
    pub(crate) redirect: Option<String>,
    /// The fragment that those redirects name, which takes the place of a link's own.
    pub(crate) fragment: Option<String>,
    /// Whether it ends at a page, rather than at an error, another kind of file or another site.
    pub(crate) is_page: bool,
}

/// `None` if the crawl has not met this address.
pub(crate) fn destination(
    connection: &Connection,
    url: &str,
) -> rusqlite::Result<Option<Destination>> {
    let mut statement = connection.prepare_cached(&format!("{SELECT} WHERE address.url = ?"))?;
    statement.query_row([url], read_destination).optional()
}

/// Every address that the crawl has met.
pub(crate) fn destinations(
    connection: &Connection,
) -> rusqlite::Result<HashMap<String, Destination>> {
    let mut statement = connection.prepare(SELECT)?;
    statement.query_map([], |row| Ok((row.get(0)?, read_destination(row)?)))?.collect()
}

fn read_destination(row: &Row<'_>) -> rusqlite::Result<Destination> {
    Ok(Destination { redirect: row.get(1)?, is_page: row.get(2)?, fragment: row.get(3)? })
}
