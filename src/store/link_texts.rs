//! Reads all the texts of a link, of which `LinkDetails` has only the first.

use rusqlite::{Connection, OptionalExtension};

use crate::page::Kind;

/// The different texts of a page's links of the kind `link` to one address, in the page's order.
pub(crate) fn link_texts(
    connection: &Connection,
    page: &str,
    link: &str,
) -> rusqlite::Result<Vec<String>> {
    let query = "SELECT texts FROM _links WHERE page = (SELECT id FROM _urls WHERE url = ?)
                 AND link = (SELECT id FROM _urls WHERE url = ?) AND kind = ?";
    let mut statement = connection.prepare_cached(query)?;
    let texts: Option<String> =
        statement.query_row((page, link, Kind::Link as u8), |row| row.get(0)).optional()?;
    Ok(texts.unwrap_or_default().lines().filter(|it| !it.is_empty()).map(str::to_owned).collect())
}
