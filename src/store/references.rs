//! Every time that a page writes an address, as one packed value. `_links` has a row for each
//! address and kind, which shows only the first.

use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::links::{ShortHref, split_fragment};
use super::packing::{self, Effort};
use super::{UrlId, older_formats};
use crate::page::{Kind, Mention, Page, Place};

/// What is packed. `S` is `&str` on the way in, and `String` on the way out.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct PackedReferences<S = String> {
    pub(super) links: Vec<PackedLink>,
    pub(super) list: Vec<PackedReference<S>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PackedLink {
    pub(super) kind: u8,
    pub(super) is_parsable: bool,
    /// Its first reference's address as written, without the fragment.
    pub(super) href: ShortHref,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct PackedReference<S = String> {
    /// Its link's position among the page's, if it has one.
    pub(super) link: Option<u32>,
    /// While it is packed, the line counts from that of the reference before.
    pub(super) place: Option<(i32, u32)>,
    pub(super) is_in_main_text: bool,
    pub(super) lacks_alt: bool,
    pub(super) is_for_sharing: bool,
    /// How many bytes at the start and at the end of `fragment` are no part of the anchor that has
    /// yet to be found. `None` if there is none to find.
    pub(super) anchor_margins: Option<(u32, u32)>,
    /// Its address as written up to the fragment, unless that is as in its link's first reference.
    pub(super) href: Option<S>,
    /// With its `#`.
    pub(super) fragment: S,
    pub(super) text: S,
}

pub(super) fn pack(page: &Page, effort: Effort) -> Vec<u8> {
    let first_hrefs: Vec<&str> = page.links.iter().map(|it| split_fragment(&it.href).0).collect();
    let links = page.links.iter().zip(&first_hrefs).map(|(link, href)| PackedLink {
        kind: link.kind as u8,
        is_parsable: link.parsable,
        href: ShortHref::new(href, &link.address),
    });
    let mut last_line = 0;
    let list = page.references.iter().map(|(reference, written, text)| {
        let (href, fragment) = split_fragment(written);
        let is_as_first = reference.link.is_some_and(|link| first_hrefs[link as usize] == href);
        let anchor = Some(&reference.anchor).filter(|anchor| !anchor.is_empty());
        PackedReference {
            link: reference.link,
            place: reference.place.map(|Place { line, col }| {
                (line.wrapping_sub(std::mem::replace(&mut last_line, line)).cast_signed(), col)
            }),
            is_in_main_text: reference.is_in_main_text,
            lacks_alt: reference.lacks_alt,
            is_for_sharing: reference.is_for_sharing,
            anchor_margins: anchor.map(|anchor| {
                (anchor.start.saturating_sub(href.len() as u32), written.len() as u32 - anchor.end)
            }),
            href: (!is_as_first).then_some(href),
            fragment,
            text,
        }
    });
    packing::pack(&PackedReferences { links: links.collect(), list: list.collect() }, effort)
}

/// The address id of each of a page's links, which only the writer knows.
pub(super) fn pack_ids(ids: &[UrlId]) -> Vec<u8> {
    postcard::to_stdvec(ids).expect("a vector takes any value")
}

impl PackedReference {
    /// The name of the anchor that it wants, unless its own page is known to have that.
    pub(super) fn anchor(&self) -> Option<&str> {
        let (start, end) = self.anchor_margins?;
        self.fragment.get(start as usize..self.fragment.len().checked_sub(end as usize)?)
    }
}

/// The stored references of a page or a stylesheet.
#[derive(Default)]
pub(super) struct References {
    /// The address of each of the links.
    pub(super) ids: Vec<UrlId>,
    pub(super) packed: PackedReferences,
}

impl References {
    pub(super) fn read(connection: &Connection, page: UrlId) -> rusqlite::Result<Self> {
        let read = |row: &rusqlite::Row<'_>| {
            let ids = postcard::from_bytes(row.get_ref(0)?.as_blob()?);
            let ids = ids.map_err(rusqlite::types::FromSqlError::other)?;
            let mut packed: PackedReferences = packing::unpack(row.get_ref(1)?)?;
            let mut line = 0_i32;
            for (step, _) in packed.list.iter_mut().filter_map(|it| it.place.as_mut()) {
                line = line.wrapping_add(*step);
                *step = line;
            }
            Ok(Self { ids, packed })
        };
        let query = "SELECT link_ids, links FROM _documents WHERE page = ?";
        let stored = connection.prepare_cached(query)?.query_row([page], read).optional()?;
        stored.map_or_else(|| older_formats::references(connection, "page = ?", page), Ok)
    }

    pub(super) fn list(&self) -> &[PackedReference] {
        &self.packed.list
    }

    /// The address and the link of a reference that has one.
    pub(super) fn link(&self, reference: &PackedReference) -> Option<(UrlId, &PackedLink)> {
        let position = reference.link? as usize;
        Some((*self.ids.get(position)?, self.packed.links.get(position)?))
    }

    /// Each reference that takes a reader to another page, with its number and its address.
    pub(super) fn hyperlinks(&self) -> impl Iterator<Item = (usize, UrlId, &PackedReference)> {
        self.list().iter().enumerate().filter_map(|(number, reference)| {
            let (id, link) = self.link(reference)?;
            let is_hyperlink = link.is_parsable && Kind::from_number(link.kind).is_hyperlink();
            is_hyperlink.then_some((number, id, reference))
        })
    }

    pub(super) fn mention(
        &self,
        connection: &Connection,
        reference: &PackedReference,
    ) -> rusqlite::Result<Mention> {
        let href = match (&reference.href, self.link(reference)) {
            (None, Some((id, link))) => link.href.in_full(&address(connection, id)?),
            (href, _) => href.clone().unwrap_or_default(),
        };
        Ok(Mention {
            place: reference.place.map(|(line, col)| Place { line: line.cast_unsigned(), col }),
            text: reference.text.clone(),
            href: href + &reference.fragment,
            is_in_main_text: reference.is_in_main_text,
        })
    }
}

/// Empty if an edit has removed it.
pub(super) fn address(connection: &Connection, id: UrlId) -> rusqlite::Result<String> {
    let mut statement = connection.prepare_cached("SELECT url FROM _urls WHERE id = ?")?;
    Ok(statement.query_row([id], |row| row.get(0)).optional()?.unwrap_or_default())
}

pub(super) fn id_of(connection: &Connection, url: &str) -> rusqlite::Result<Option<UrlId>> {
    let mut statement = connection.prepare_cached("SELECT id FROM _urls WHERE url = ?")?;
    statement.query_row([url], |row| row.get(0)).optional()
}

/// Which of a link's references are wanted.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    All,
    WithoutAlt,
    /// Not those that only name an image for social networks.
    Loaded,
}

/// Looks up the references behind rows of `LinkDetails`. It keeps the page that it read last.
#[derive(Default)]
pub(crate) struct Mentions {
    page: String,
    references: References,
    /// The numbers of the references to each address.
    by_address: HashMap<UrlId, Vec<usize>>,
}

impl Mentions {
    /// The arguments are the row's `Url`, `Link` and `Kind`. The result is in the page's order.
    pub(crate) fn of_link(
        &mut self,
        connection: &Connection,
        [page, link, kind]: [&str; 3],
        wanted: Wanted,
    ) -> rusqlite::Result<Vec<Mention>> {
        if self.page != page {
            *self = Self::of_page(connection, page)?;
        }
        let numbers = id_of(connection, link)?.and_then(|id| self.by_address.get(&id));
        let is_wanted = |reference: &&PackedReference| {
            let link = self.references.link(reference);
            link.is_some_and(|(_, link)| Kind::from_number(link.kind).name() == kind)
                && match wanted {
                    Wanted::All => true,
                    Wanted::WithoutAlt => reference.lacks_alt,
                    Wanted::Loaded => !reference.is_for_sharing,
                }
        };
        let all = numbers.into_iter().flatten().map(|&number| &self.references.list()[number]);
        all.filter(is_wanted).map(|it| self.references.mention(connection, it)).collect()
    }

    fn of_page(connection: &Connection, page: &str) -> rusqlite::Result<Self> {
        let references = id_of(connection, page)?.map(|id| References::read(connection, id));
        let references = references.transpose()?.unwrap_or_default();
        let mut by_address = HashMap::<_, Vec<_>>::new();
        for (number, reference) in references.list().iter().enumerate() {
            if let Some((id, _)) = references.link(reference) {
                by_address.entry(id).or_default().push(number);
            }
        }
        Ok(Self { page: page.to_owned(), references, by_address })
    }
}
