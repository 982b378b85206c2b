//! The links of pages and stylesheets: as rows, and as the edges that a walk follows.

use compact_str::CompactString;
use hashbrown::HashSet;
use memchr::memchr;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::landings::Landings;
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

/// A link as a parser's thread leaves it for the writer.
pub(super) struct PackedLink {
    /// Without its `href`.
    pub(super) link: Link,
    pub(super) href: ShortHref,
    /// The hashes of the anchors that it wants, if only its page's faults are kept.
    pub(super) wanted_anchors: Vec<u64>,
}

/// A row of `_links`.
pub(super) struct LinkRow {
    page: UrlId,
    pub(super) id: UrlId,
    target: Option<UrlId>,
    /// Whether it stands for its page and target in `Hyperlinks`.
    is_counted: bool,
    pub(super) packed: PackedLink,
}

impl LinkRow {
    /// The rows of a page or a stylesheet, in key order. `ids` are those of the links' addresses.
    pub(super) fn all(
        page: UrlId,
        links: Vec<PackedLink>,
        ids: &[UrlId],
        landings: &Landings,
    ) -> Vec<Self> {
        let row = |(packed, &id): (PackedLink, &UrlId)| {
            let target = packed.link.parsable.then(|| landings.target(id));
            Self { page, id, target, is_counted: false, packed }
        };
        let mut rows: Vec<Self> = links.into_iter().zip(ids).map(row).collect();
        rows.sort_by_cached_key(|row| (row.id, row.packed.link.kind as u8));
        let mut targets = HashSet::with_capacity(rows.len() + 1);
        targets.insert(page);
        for row in rows.iter_mut().filter(|row| row.packed.link.kind.is_hyperlink()) {
            row.is_counted = row.target.is_some_and(|target| targets.insert(target));
        }
        rows
    }

    pub(super) fn edge(&self) -> Edge {
        let Link { parsable, kind, wants_anchor, .. } = self.packed.link;
        Edge::new(self.id, parsable, kind, wants_anchor)
    }
}

pub(super) fn insert(connection: &Connection, rows: &[LinkRow]) -> rusqlite::Result<()> {
    let mut insert = connection.prepare_cached(
        "INSERT OR IGNORE INTO _links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?)",
    )?;
    for LinkRow { page, id, target, is_counted, packed: PackedLink { link, href, .. } } in rows {
        let (line, col) = line_and_col(link.place);
        let main_text =
            link.main_text.as_deref().map(|text| if text == link.text { "\t" } else { text });
        insert.execute((
            page,
            id,
            link.kind as u8,
            target,
            is_counted,
            link.nofollow,
            link.text.as_str(),
            if link.wants_anchor { "#" } else { "" },
            line,
            col,
            href.short.as_str(),
            href.shared,
            link.lacks_alt,
            link.count,
            main_text,
            link.is_for_sharing,
        ))?;
    }
    Ok(())
}

/// An address as written, shortened as the view `_link_rows` expects it.
#[derive(Serialize, Deserialize)]
pub(super) struct ShortHref {
    /// A line end stands for two steps up, and a tab for the ending that is shared. The scheme and
    /// the fragment stay, for queries to look for.
    short: CompactString,
    /// The length of the ending that it shares with the address that it resolves to.
    shared: u32,
}

impl ShortHref {
    pub(super) fn new(mut href: &str, address: &str) -> Self {
        let mut short = CompactString::default();
        while let Some(rest) = href.strip_prefix("../../") {
            short.push('\n');
            href = rest;
        }
        let (path, fragment) = split_fragment(href);
        let scheme_length = memchr(b':', path.as_bytes()).map_or(0, |at| at + "://".len());
        let after_scheme = path.as_bytes().get(scheme_length..).unwrap_or_default();
        let pairs = after_scheme.iter().copied().rev().zip(address.bytes().rev());
        let shared = pairs.take_while(|(a, b)| a == b && a.is_ascii_graphic()).count();
        for part in [&path[..path.len() - shared], if shared > 0 { "\t" } else { "" }, fragment] {
            short.push_str(part);
        }
        Self { short, shared: shared as u32 }
    }

    pub(super) fn without_fragment(&self) -> Self {
        Self { short: split_fragment(&self.short).0.into(), shared: self.shared }
    }

    pub(super) fn write_in_full(&self, address: &str, href: &mut String) {
        let ending = address.get(address.len().saturating_sub(self.shared as usize)..);
        for c in self.short.chars() {
            match c {
                '\n' => href.push_str("../../"),
                '\t' => href.push_str(ending.unwrap_or_default()),
                _ => href.push(c),
            }
        }
    }
}

/// An address as written, up to its `#` and from there on.
pub(super) fn split_fragment(href: &str) -> (&str, &str) {
    href.split_at(memchr(b'#', href.as_bytes()).unwrap_or(href.len()))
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
    /// have a response.
    pub(crate) fn loaded_addresses(&self) -> rusqlite::Result<Vec<String>> {
        let query = "SELECT url FROM _urls WHERE id IN (
                         SELECT link FROM _links
                         WHERE kind IN (?, ?) OR (kind = ? AND link IN (SELECT id FROM _resources)))";
        let kinds = [Kind::Script, Kind::Style, Kind::Asset].map(|kind| kind as u8);
        self.connection().prepare(query)?.query_map(kinds, |row| row.get(0))?.collect()
    }
}
