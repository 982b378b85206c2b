//! A page's own rows: metadata, text, sections, anchors, fields and links.

use hashbrown::HashSet;
use memchr::memchr;
use rusqlite::{Connection, OptionalExtension, params};
use xxhash_rust::xxh3::xxh3_64;

use super::landings::Landings;
use super::lines::Packed;
use super::urls::Urls;
use super::{Store, UrlId};
use crate::page::{Kind, Link, Mention, Page, Place};
use crate::resource::{Fingerprint, Validators};

/// What tells one reading of a page from another.
#[derive(Debug, Clone)]
pub(crate) struct Version {
    pub(crate) body_hash: i64,
    pub(crate) validators: Validators,
    pub(crate) fingerprint: Fingerprint,
}

/// A stored page or stylesheet, as far as a refresh needs to know it.
#[derive(Clone)]
pub(crate) struct StoredPage {
    pub(crate) version: Version,
    /// The hash of the options it was parsed with; `None` if its rows were edited since.
    pub(crate) options_hash: Option<i64>,
}

impl StoredPage {
    /// What [`Self::read`] expects at the start of a row.
    pub(super) const COLUMNS: &str = "coalesce(body_hash, 0), etag, modified, fingerprint, shape";

    pub(super) fn read(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        let (body_hash, etag, modified, fingerprint, options_hash) = row.try_into()?;
        let version = Version { body_hash, validators: Validators { etag, modified }, fingerprint };
        Ok(Self { version, options_hash })
    }
}

/// Where a page points, as far as the frontier needs to know.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Edge {
    Hyperlink(UrlId),
    /// A hyperlink with a fragment that needs an anchor.
    ToFragment(UrlId),
    Stylesheet(UrlId),
    Asset(UrlId),
    Unparsable(UrlId),
}

impl Edge {
    pub(super) fn id(self) -> UrlId {
        let (Self::Hyperlink(id)
        | Self::ToFragment(id)
        | Self::Stylesheet(id)
        | Self::Asset(id)
        | Self::Unparsable(id)) = self;
        id
    }

    fn new(link: UrlId, parsable: bool, kind: Kind, has_fragment: bool) -> Self {
        match kind {
            _ if !parsable => Self::Unparsable(link),
            _ if has_fragment => Self::ToFragment(link),
            _ if kind.is_hyperlink() => Self::Hyperlink(link),
            _ if kind.is_stylesheet() => Self::Stylesheet(link),
            _ => Self::Asset(link),
        }
    }
}

pub(super) fn get(connection: &Connection, id: UrlId) -> rusqlite::Result<Option<StoredPage>> {
    let query = format!("SELECT {} FROM _pages WHERE id = ?", StoredPage::COLUMNS);
    connection.prepare_cached(&query)?.query_row([id], StoredPage::read).optional()
}

pub(super) fn insert(
    connection: &Connection,
    id: UrlId,
    page: &Page,
    version: &Version,
    options_hash: i64,
) -> rusqlite::Result<()> {
    let statement = "INSERT INTO _pages (id, words, noindex, forwards, body_hash, text_hash, shape,
                         title, description, lang, canonical, etag, modified,
                         indexable, is_script_shell, main_text, fingerprint)
                     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    connection.prepare_cached(statement)?.execute(params![
        id,
        page.words.values().map(|&freq| i64::from(freq)).sum::<i64>(),
        page.noindex,
        page.forwards,
        version.body_hash,
        xxh3_64(page.text.as_bytes()) as i64,
        options_hash,
        page.title,
        page.description,
        page.lang,
        page.canonical,
        version.validators.etag,
        version.validators.modified,
        page.indexable,
        page.is_script_shell,
        page.main_text
            .iter()
            .map(|it| format!("{}-{}", it.start, it.end))
            .collect::<Vec<_>>()
            .join(" "),
        version.fingerprint,
    ])?;
    connection.prepare_cached("INSERT INTO _texts VALUES (?, ?)")?.execute((id, &page.text))?;
    connection
        .prepare_cached("INSERT INTO _anchors VALUES (?, ?)")?
        .execute((id, Packed(&page.anchors)))?;
    for (statement, pairs) in [
        ("INSERT INTO _fields VALUES (?, ?, ?, ?)", &page.fields),
        ("INSERT INTO _meta VALUES (?, ?, ?, ?)", &page.meta),
    ] {
        let mut statement = connection.prepare_cached(statement)?;
        for (position, (name, value)) in (0_u32..).zip(pairs) {
            statement.execute((id, position, name, value))?;
        }
    }
    let mut statement =
        connection.prepare_cached("INSERT INTO _sections VALUES (?, ?, ?, ?, ?, ?)")?;
    for (position, it) in (1_u32..).zip(&page.sections) {
        statement.execute((id, position, it.level, it.start as i64, &it.anchor, &it.heading))?;
    }
    let mut statement =
        connection.prepare_cached("INSERT INTO _definitions VALUES (?, ?, ?, ?, ?)")?;
    for (position, it) in (1_u32..).zip(&page.definitions) {
        statement.execute((id, position, it.start as i64, &it.anchor, &it.heading))?;
    }
    for message in &page.script_errors {
        connection
            .prepare_cached("INSERT INTO _script_errors VALUES (?, ?)")?
            .execute((id, message))?;
    }
    for Mention { place, text, href } in &page.non_web_links {
        let (line, col) = line_and_col(*place);
        connection
            .prepare_cached("INSERT OR IGNORE INTO _non_web_links VALUES (?, ?, ?, ?, ?)")?
            .execute((id, href, line, col, text))?;
    }
    Ok(())
}

pub(super) fn line_and_col(place: Option<Place>) -> (Option<u32>, Option<u32>) {
    place.map(|place| (place.line, place.col)).unzip()
}

/// Stores the links of a page or a stylesheet.
pub(super) fn insert_links(
    connection: &Connection,
    id: UrlId,
    links: &[Link],
    urls: &mut Urls,
    landings: &Landings,
) -> rusqlite::Result<Vec<Edge>> {
    let with_id = |link: &Link| urls.intern(connection, &link.address);
    let ids: Vec<UrlId> = links.iter().map(with_id).collect::<Result<_, _>>()?;
    let mut links: Vec<_> = ids.into_iter().zip(links).collect();
    links.sort_unstable_by_key(|(link_id, link)| (*link_id, link.kind as u8));

    let statement =
        "INSERT OR IGNORE INTO _links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let mut insert = connection.prepare_cached(statement)?;
    let mut targets = HashSet::with_capacity(links.len() + 1);
    targets.insert(id);
    let mut edges = Vec::with_capacity(links.len());
    let mut href = String::new();
    for (link_id, link) in links {
        let href_shared = shorten(&link.href, &link.address, &mut href);
        let target = link.parsable.then(|| landings.target(link_id));
        let counted = link.kind.is_hyperlink() && target.is_some_and(|it| targets.insert(it));
        let (kind, (line, col)) = (link.kind as u8, line_and_col(link.place));
        insert.execute((
            id,
            link_id,
            kind,
            target,
            counted,
            link.nofollow,
            &link.texts,
            Packed(&link.fragments),
            line,
            col,
            &href,
            href_shared,
            Packed(&link.fragment_places),
            link.lacks_alt,
        ))?;
        edges.push(Edge::new(link_id, link.parsable, link.kind, !link.fragments.is_empty()));
    }
    Ok(edges)
}

/// Writes `href` to `short` as the view `_link_rows` expects it, and returns the length of the
/// ending that it shares with `address`. The scheme and the fragment stay, for queries to look for.
fn shorten(mut href: &str, address: &str, short: &mut String) -> u32 {
    short.clear();
    while let Some(rest) = href.strip_prefix("../../") {
        short.push('\n');
        href = rest;
    }
    let (path, fragment) = href.split_at(memchr(b'#', href.as_bytes()).unwrap_or(href.len()));
    let scheme_length = memchr(b':', path.as_bytes()).map_or(0, |at| at + "://".len());
    let pairs = path.bytes().skip(scheme_length).rev().zip(address.bytes().rev());
    let shared = pairs.take_while(|(a, b)| a == b && a.is_ascii_graphic()).count();
    short.extend([&path[..path.len() - shared], if shared > 0 { "\t" } else { "" }, fragment]);
    shared as u32
}

pub(super) fn edges(connection: &Connection, id: UrlId) -> rusqlite::Result<Vec<Edge>> {
    connection
        .prepare_cached(
            "SELECT link, target IS NOT NULL, kind, fragments <> '' FROM _links WHERE page = ?",
        )?
        .query_map([id], |row| {
            Ok(Edge::new(row.get(0)?, row.get(1)?, Kind::from_number(row.get(2)?), row.get(3)?))
        })?
        .collect()
}

impl Store {
    /// The addresses that stored pages load: their scripts and styles, and the other assets that
    /// have an answer.
    pub(crate) fn loaded_addresses(&self) -> rusqlite::Result<Vec<String>> {
        let query = "SELECT url FROM _urls WHERE id IN (
                         SELECT link FROM _links
                         WHERE kind IN (?, ?) OR (kind = ? AND link IN (SELECT id FROM _resources)))";
        let kinds = [Kind::Script, Kind::Style, Kind::Asset].map(|kind| kind as u8);
        self.connection().prepare(query)?.query_map(kinds, |row| row.get(0))?.collect()
    }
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
        "DELETE FROM _meta WHERE page = ?",
        "DELETE FROM _sections WHERE page = ?",
        "DELETE FROM _definitions WHERE page = ?",
        "DELETE FROM _non_web_links WHERE page = ?",
        "DELETE FROM _script_errors WHERE page = ?",
        "DELETE FROM _links WHERE page = ?",
    ] {
        connection.prepare_cached(statement)?.execute([id])?;
    }
    Ok(())
}
