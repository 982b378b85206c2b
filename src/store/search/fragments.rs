//! The links that lead to a place inside a page, and the order of those places.

use rusqlite::{Connection, OptionalExtension};

use crate::store::{UrlId, older_formats, unpack_lines};

/// The links from other pages to one anchor that have one text.
pub(crate) struct FragmentLinks {
    /// As the links spell it.
    pub(crate) fragment: String,
    pub(crate) text: String,
    /// How many pages have such a link.
    pub(crate) pages: u32,
}

/// The links into a page whose text is wanted.
pub(crate) fn links_into(
    connection: &Connection,
    page: UrlId,
    is_wanted: impl Fn(&str) -> bool,
) -> rusqlite::Result<Vec<FragmentLinks>> {
    let query = "SELECT coalesce(lines, '') FROM _documents LEFT JOIN _fragment_texts USING (page)
                 WHERE page = ?";
    let read = |row: &rusqlite::Row<'_>| Ok(unpack_lines(row.get_ref(0)?)?.into_owned());
    let stored = connection.prepare_cached(query)?.query_row([page], read).optional()?;
    let lines = stored.map_or_else(|| older_formats::fragment_texts(connection, page), Ok)?;
    let parse = |line: &str| {
        let (pages, rest) = line.split_once('\t')?;
        let (fragment, text) = rest.split_once('\t').filter(|(_, text)| is_wanted(text))?;
        Some(FragmentLinks {
            fragment: fragment.into(),
            text: text.into(),
            pages: pages.parse().ok()?,
        })
    };
    Ok(lines.lines().filter_map(parse).collect())
}

/// The names of a page's anchors in the page's order, one per line.
pub(crate) fn anchors(connection: &Connection, page: UrlId) -> rusqlite::Result<String> {
    let mut statement = connection.prepare_cached("SELECT names FROM _anchors WHERE page = ?")?;
    let names = statement.query_row([page], |row| Ok(unpack_lines(row.get_ref(0)?)?.into_owned()));
    Ok(names.optional()?.unwrap_or_default())
}
