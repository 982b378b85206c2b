//! The links of pages and stylesheets: as rows, and as the edges that a walk follows.

use hashbrown::HashSet;
use memchr::memchr;
use rusqlite::{Connection, OptionalExtension};

use super::keep::UnstoredValidLinks;
use super::landings::Landings;
use super::lines::Packed;
use super::urls::Urls;
use super::{Store, UrlId};
use crate::page::{Kind, Link, Place};

/// Where a page points, as far as the frontier needs to know.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Edge {
    Hyperlink(UrlId),
    /// A hyperlink with a fragment that needs an anchor.
    ToFragment(UrlId),
    Stylesheet(UrlId),
    /// An image, a script, a font or the like, which the page loads.
    Asset(UrlId),
    /// A canonical or alternate page, which it only names.
    Related(UrlId),
    Unparsable(UrlId),
}

impl Edge {
    pub(super) fn id(self) -> UrlId {
        let (Self::Hyperlink(id)
        | Self::ToFragment(id)
        | Self::Stylesheet(id)
        | Self::Asset(id)
        | Self::Related(id)
        | Self::Unparsable(id)) = self;
        id
    }

    fn new(link: UrlId, parsable: bool, kind: Kind, has_fragment: bool) -> Self {
        match kind {
            _ if !parsable => Self::Unparsable(link),
            _ if has_fragment => Self::ToFragment(link),
            _ if kind.is_hyperlink() => Self::Hyperlink(link),
            _ if kind.is_stylesheet() => Self::Stylesheet(link),
            Kind::Canonical | Kind::Alternate => Self::Related(link),
            _ => Self::Asset(link),
        }
    }
}

pub(super) fn line_and_col(place: Option<Place>) -> (Option<u32>, Option<u32>) {
    place.map(|place| (place.line, place.col)).unzip()
}

/// Stores the links of a page or a stylesheet.
pub(super) fn insert(
    connection: &Connection,
    id: UrlId,
    links: &[Link],
    urls: &mut Urls,
    landings: &Landings,
    unstored: &mut UnstoredValidLinks,
) -> rusqlite::Result<Vec<Edge>> {
    let with_id = |link: &Link| urls.intern(connection, &link.address);
    let ids: Vec<UrlId> = links.iter().map(with_id).collect::<Result<_, _>>()?;
    let mut links: Vec<_> = ids.into_iter().zip(links).collect();
    links.sort_unstable_by_key(|(link_id, link)| (*link_id, link.kind as u8));

    let statement = "INSERT OR IGNORE INTO _links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, ?)";
    let mut insert = connection.prepare_cached(statement)?;
    let mut targets = HashSet::with_capacity(links.len() + 1);
    targets.insert(id);
    let mut edges = Vec::with_capacity(links.len());
    let mut href = String::new();
    for (link_id, link) in links {
        let edge = Edge::new(link_id, link.parsable, link.kind, !link.fragments.is_empty());
        edges.push(edge);
        if unstored.take(id, link, edge) {
            continue;
        }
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
            link.texts.as_str(),
            Packed(&link.fragments),
            line,
            col,
            &href,
            href_shared,
            Packed(&link.fragment_places),
            link.lacks_alt,
            link.is_for_sharing,
        ))?;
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

/// Where a page that only forwards sends its visitors.
pub(super) fn forward(connection: &Connection, id: UrlId) -> rusqlite::Result<Option<UrlId>> {
    let query = "SELECT link FROM _links JOIN _pages ON id = page
                 WHERE page = ? AND forwards AND kind = ? AND target NOT NULL ORDER BY line NULLS LAST, col";
    connection
        .prepare_cached(query)?
        .query_row((id, Kind::Refresh as u8), |row| row.get(0))
        .optional()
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
