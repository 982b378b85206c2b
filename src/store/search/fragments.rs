//! The links that lead to a place inside a page, and the order of those places.

use rusqlite::{Connection, OptionalExtension};

use crate::page::fragment;
use crate::store::{UrlId, unpack};

/// A link to an anchor of a page.
pub(crate) struct FragmentLink {
    /// As the link spells it.
    pub(crate) fragment: String,
    pub(crate) text: String,
}

/// The links into a page from at most `limit` others. `is_wanted` is given all the texts of one
/// page's links, a line each, and says whether to unpack them.
pub(crate) fn links_into(
    connection: &Connection,
    page: UrlId,
    limit: u32,
    is_wanted: impl Fn(&str) -> bool,
) -> rusqlite::Result<Vec<FragmentLink>> {
    let query = "SELECT texts, fragments, coalesce(fragment_places, '') FROM _links
                 WHERE target = ?1 AND page <> ?1 LIMIT ?2";
    let mut statement = connection.prepare_cached(query)?;
    let (mut rows, mut links) = (statement.query((page, limit))?, Vec::new());
    while let Some(row) = rows.next()? {
        let (texts, fragments) = (row.get_ref(0)?.as_str()?, row.get_ref(1)?);
        if fragments.as_bytes()?.is_empty() || !is_wanted(texts) {
            continue;
        }
        let texts: Vec<&str> = texts.lines().collect();
        for (fragment, place) in unpack(fragments)?.lines().zip(unpack(row.get_ref(2)?)?.lines()) {
            let text = fragment::read_mention(place, "", "", &texts).text;
            links.push(FragmentLink { fragment: fragment.to_owned(), text });
        }
    }
    Ok(links)
}

/// The names of a page's anchors in the page's order, one per line.
pub(crate) fn anchors(connection: &Connection, page: UrlId) -> rusqlite::Result<String> {
    let mut statement = connection.prepare_cached("SELECT names FROM _anchors WHERE page = ?")?;
    let names = statement.query_row([page], |row| Ok(unpack(row.get_ref(0)?)?.into_owned()));
    Ok(names.optional()?.unwrap_or_default())
}
