//! A page's own rows: metadata, text, anchors, fields and links.

use hashbrown::HashSet;
use rusqlite::{Connection, OptionalExtension, params};
use xxhash_rust::xxh3::xxh3_64;

use super::UrlId;
use super::landings::Landings;
use super::lines::Packed;
use super::urls::Urls;
use crate::page::Page;
use crate::resource::Validators;

/// What tells one reading of a page from another.
#[derive(Debug, Clone)]
pub(crate) struct Version {
    pub(crate) body_hash: i64,
    pub(crate) validators: Validators,
}

pub(crate) struct StoredPage {
    pub(crate) version: Version,
    /// The hash of the options it was parsed with; `None` if its rows were edited since.
    pub(crate) shape: Option<i64>,
}

/// Where a page points, as far as the frontier needs to know.
#[derive(Clone, Copy)]
pub(crate) enum Edge {
    Hyperlink(UrlId),
    Asset(UrlId),
    Unparsable(UrlId),
}

impl Edge {
    fn new(link: UrlId, parsable: bool, is_hyperlink: bool) -> Self {
        match (parsable, is_hyperlink) {
            (false, _) => Self::Unparsable(link),
            (true, true) => Self::Hyperlink(link),
            (true, false) => Self::Asset(link),
        }
    }
}

pub(super) fn get(connection: &Connection, id: UrlId) -> rusqlite::Result<Option<StoredPage>> {
    let query = "SELECT coalesce(body_hash, 0), etag, modified, shape FROM _pages WHERE id = ?";
    let row = connection.prepare_cached(query)?.query_row([id], |row| row.try_into()).optional()?;
    Ok(row.map(|(body_hash, etag, modified, shape)| StoredPage {
        version: Version { body_hash, validators: Validators { etag, modified } },
        shape,
    }))
}

pub(super) fn insert(
    connection: &Connection,
    id: UrlId,
    page: &Page,
    version: &Version,
    shape: i64,
) -> rusqlite::Result<()> {
    let statement = "INSERT INTO _pages (id, words, noindex, forwards, body_hash, text_hash, shape,
                         title, description, lang, canonical, etag, modified)
                     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    connection.prepare_cached(statement)?.execute(params![
        id,
        page.words.values().map(|&freq| i64::from(freq)).sum::<i64>(),
        page.noindex,
        page.forwards,
        version.body_hash,
        xxh3_64(page.text.as_bytes()) as i64,
        shape,
        page.title,
        page.description,
        page.lang,
        page.canonical,
        version.validators.etag,
        version.validators.modified,
    ])?;
    connection.prepare_cached("INSERT INTO _texts VALUES (?, ?)")?.execute((id, &page.text))?;
    connection
        .prepare_cached("INSERT INTO _anchors VALUES (?, ?)")?
        .execute((id, Packed(&page.anchors)))?;
    for (position, (name, value)) in (0_u32..).zip(&page.fields) {
        let mut statement = connection.prepare_cached("INSERT INTO _fields VALUES (?, ?, ?, ?)")?;
        statement.execute((id, position, name, value))?;
    }
    Ok(())
}

pub(super) fn insert_links(
    connection: &Connection,
    id: UrlId,
    page: &Page,
    urls: &mut Urls,
    landings: &Landings,
) -> rusqlite::Result<Vec<Edge>> {
    let with_id = |link: &'_ crate::page::Link| urls.intern(connection, &link.address);
    let ids: Vec<UrlId> = page.links.iter().map(with_id).collect::<Result<_, _>>()?;
    let mut links: Vec<_> = ids.into_iter().zip(&page.links).collect();
    links.sort_unstable_by_key(|(link_id, link)| (*link_id, link.kind as u8));

    let mut insert = connection
        .prepare_cached("INSERT OR IGNORE INTO _links (page, link, kind, target, counted, nofollow, texts, fragments) VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
    let mut targets = HashSet::with_capacity(links.len() + 1);
    targets.insert(id);
    let mut edges = Vec::with_capacity(links.len());
    for (link_id, link) in links {
        let target = link.parsable.then(|| landings.target(link_id));
        let counted = link.kind.is_hyperlink() && target.is_some_and(|it| targets.insert(it));
        let kind = link.kind as u8;
        insert.execute((
            id,
            link_id,
            kind,
            target,
            counted,
            link.nofollow,
            &link.texts,
            Packed(&link.fragments),
        ))?;
        edges.push(Edge::new(link_id, link.parsable, link.kind.is_hyperlink()));
    }
    Ok(edges)
}

pub(super) fn edges(connection: &Connection, id: UrlId) -> rusqlite::Result<Vec<Edge>> {
    connection
        .prepare_cached("SELECT link, target IS NOT NULL, kind <= 2 FROM _links WHERE page = ?")?
        .query_map([id], |row| Ok(Edge::new(row.get(0)?, row.get(1)?, row.get(2)?)))?
        .collect()
}

pub(super) fn set_validators(
    connection: &Connection,
    id: UrlId,
    new: &Validators,
) -> rusqlite::Result<()> {
    let statement = "UPDATE _pages SET etag = ?2, modified = ?3
                     WHERE id = ?1 AND (etag IS NOT ?2 OR modified IS NOT ?3)";
    connection.prepare_cached(statement)?.execute((id, &new.etag, &new.modified)).map(drop)
}

/// Deletes everything of a page but its keywords.
pub(super) fn delete(connection: &Connection, id: UrlId) -> rusqlite::Result<()> {
    for statement in [
        "DELETE FROM _pages WHERE id = ?",
        "DELETE FROM _texts WHERE page = ?",
        "DELETE FROM _anchors WHERE page = ?",
        "DELETE FROM _fields WHERE page = ?",
        "DELETE FROM _links WHERE page = ?",
    ] {
        connection.prepare_cached(statement)?.execute([id])?;
    }
    Ok(())
}
