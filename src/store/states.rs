//! Reads the addresses and pages of a crawl as [`change`](crate::change) compares them.

use rusqlite::{Connection, Row};

use super::content::{fragment_of, read_marks};
use super::references::StoredReferences;
use super::search::outline::Outline;
use super::{UrlId, unpack_lines, urls};
use crate::change::{AddressState, Landing, Link, PageState, Role, WholePage};
use crate::page::Kind;
use crate::page::content::Mark;

/// Every address. Of several that may stand for one file, the likeliest comes last.
pub(crate) fn addresses(connection: &Connection) -> rusqlite::Result<Vec<AddressState>> {
    addresses_in(
        connection,
        "_AddressStates ORDER BY Role = 'page', Role <> 'other', Url IN _IndexablePages, length(Url) DESC, Url",
    )
}

/// The addresses in some rows that have the columns of `_AddressStates`.
pub(super) fn addresses_in(
    connection: &Connection,
    rows: &str,
) -> rusqlite::Result<Vec<AddressState>> {
    let read = |row: &Row<'_>| {
        let (url, role, status, is_answered, bytes, hops, landing, fragment, landing_status) =
            row.try_into()?;
        let role = match String::as_str(&role) {
            "page" => Role::Page,
            "listed" => Role::Listed,
            "file" => Role::File,
            _ => Role::Other,
        };
        let landing = Option::zip(hops, landing).map(|(hops, url)| Landing {
            hops,
            url,
            fragment,
            status: landing_status,
        });
        Ok(AddressState { url, role, status, is_answered, bytes, landing })
    };
    connection.prepare(&format!("SELECT * FROM {rows}"))?.query_map([], read)?.collect()
}

/// The page at an address. `is_beside_older` says that it will be compared with one of an older format.
pub(crate) fn page(
    connection: &Connection,
    url: &str,
    is_beside_older: bool,
) -> rusqlite::Result<PageState> {
    let id = urls::id_of(connection, url)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
    let marks = read_marks(connection, id)?;
    let query = "SELECT title, description, lang, canonical, EXISTS (SELECT 1 FROM _IndexablePages WHERE Url = ?2),
                        noindex OR forwards, coalesce((SELECT names FROM _anchors WHERE page = id), ''), body_hash
                 FROM _pages WHERE id = ?1";
    let mut page = connection.prepare_cached(query)?.query_row((id, url), |row| {
        let names = unpack_lines(row.get_ref(6)?)?;
        let names: Vec<&str> = names.split('\n').collect();
        let anchors = marks.iter().flatten().filter_map(|(_, mark)| match *mark {
            Mark::Anchor(number) => names.get(number as usize).map(|&name| name.to_owned()),
            _ => None,
        });
        Ok(PageState {
            title: row.get(0)?,
            description: row.get(1)?,
            lang: row.get(2)?,
            canonical: row.get(3)?,
            is_indexable: row.get(4)?,
            is_noindex_or_forwarding: row.get(5)?,
            body_hash: row.get(7)?,
            anchors: distinct(anchors.collect()),
            ..PageState::default()
        })
    })?;
    page.meta = pairs(connection, "SELECT name, value FROM _meta WHERE page = ?", id)?;
    page.fields = pairs(connection, "SELECT name, value FROM _fields WHERE page = ?", id)?;

    let outline = Outline::read(connection, id)?;
    let text = outline.as_ref().map_or("", |outline| &outline.text);
    let body = text.strip_prefix(page.title.as_deref().unwrap_or_default()).unwrap_or(text);
    page.main_text = match outline.as_ref().filter(|outline| outline.main_text.is_some()) {
        Some(outline) => outline.main_parts().collect::<Vec<_>>().join("\n"),
        None => body.to_owned(),
    };
    if marks.is_none() || is_beside_older {
        let query = "SELECT url, '' FROM _hyperlink_rows JOIN _urls ON id = link WHERE page = ?";
        let links = distinct(pairs(connection, query, id)?);
        page.whole = Some(WholePage { text: body.to_owned(), links });
    }
    page.links = match &page.whole {
        Some(whole) if marks.is_none() => whole.links.clone(),
        _ => main_links(connection, id)?,
    };
    Ok(page)
}

fn main_links(connection: &Connection, page: UrlId) -> rusqlite::Result<Vec<Link>> {
    let references = StoredReferences::read(connection, page)?;
    let written = references.iter().filter_map(|reference| {
        let (id, link) = references.link(reference)?;
        let kind = Kind::from_number(link.kind);
        let counts = kind == Kind::Refresh || (kind.is_hyperlink() && reference.is_in_main_text);
        counts.then_some((id, reference.fragment))
    });
    let mut links = Vec::new();
    for same_address in distinct(written.collect()).chunk_by(|a, b| a.0 == b.0) {
        let address = urls::address_of(connection, same_address[0].0)?;
        let link = |(_, fragment): &(_, &str)| {
            (address.clone(), fragment_of(&address, fragment).to_owned())
        };
        links.extend(same_address.iter().map(link));
    }
    Ok(distinct(links))
}

fn pairs(
    connection: &Connection,
    query: &str,
    page: UrlId,
) -> rusqlite::Result<Vec<(String, String)>> {
    connection.prepare_cached(query)?.query_map([page], |row| row.try_into())?.collect()
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
