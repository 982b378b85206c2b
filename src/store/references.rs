//! Every time that a page writes an address, as one packed value. `_links` has a row for each
//! address and kind, which shows only the first.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memchr_iter;
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::links::{ShortHref, split_fragment};
use super::packing::{self, Effort};
use super::{UrlId, older_formats};
use crate::page::{Kind, Mention, Page, Place};

const IN_MAIN_TEXT: u8 = 1;
const LACKS_ALT: u8 = 2;
const FOR_SHARING: u8 = 4;
/// The anchor is the whole fragment.
const WANTS_FRAGMENT: u8 = 8;
/// The anchor is part of the fragment, and a line of its own.
const WANTS_PART: u8 = 16;
/// The address is not written as in the link's first reference, and is a line of its own.
const HAS_OWN_HREF: u8 = 32;

/// One reference, on its way into [`Columns`] or out of them.
#[derive(Default, Clone, Copy)]
pub(super) struct StoredReference<'a> {
    /// Its link's position among the page's, if it has one.
    pub(super) link: Option<u32>,
    pub(super) place: Option<Place>,
    pub(super) is_in_main_text: bool,
    pub(super) lacks_alt: bool,
    pub(super) is_for_sharing: bool,
    /// Its address as written up to the fragment, unless that is as in its link's first reference.
    pub(super) href: Option<&'a str>,
    /// With its `#`.
    pub(super) fragment: &'a str,
    /// The name of the anchor that it wants, unless its own page is known to have that.
    pub(super) anchor: Option<&'a str>,
    pub(super) text: &'a str,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredLink {
    pub(super) kind: u8,
    pub(super) is_parsable: bool,
    /// Its first reference's address as written, without the fragment.
    pub(super) href: ShortHref,
}

/// What is packed. Like values stand together, and numbers are steps, since that compresses best.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Columns {
    pub(super) links: Vec<StoredLink>,
    /// How far each reference's link is from the one after the highest so far, plus one. 0 for none.
    link_steps: Vec<u32>,
    line_steps: Vec<i32>,
    /// 0 if it has no place.
    cols: Vec<u32>,
    flags: Vec<u8>,
    /// For each reference: its own href if it has one, its fragment, the part that it wants if that
    /// is not all, and its text. Each is a line.
    lines: String,
    #[serde(skip)]
    last: Steps,
}

/// What the steps of the next reference count from.
#[derive(Default)]
struct Steps {
    next_link: u32,
    line: u32,
}

impl Columns {
    /// A link's first reference must come after the first of each link before it.
    pub(super) fn push(&mut self, reference: StoredReference<'_>) {
        let StoredReference { link, place, href, fragment, anchor, text, .. } = reference;
        let next_link = self.last.next_link.max(link.map_or(0, |link| link + 1));
        self.link_steps
            .push(link.map_or(0, |link| self.last.next_link.wrapping_sub(link).wrapping_add(1)));
        let Place { line, col } = place.unwrap_or(Place { line: self.last.line, col: 0 });
        self.line_steps.push(line.wrapping_sub(self.last.line).cast_signed());
        self.cols.push(col);
        self.last = Steps { next_link, line };

        let part = anchor.filter(|&anchor| fragment.get(1..) != Some(anchor));
        let flags = [
            (reference.is_in_main_text, IN_MAIN_TEXT),
            (reference.lacks_alt, LACKS_ALT),
            (reference.is_for_sharing, FOR_SHARING),
            (anchor.is_some() && part.is_none(), WANTS_FRAGMENT),
            (part.is_some(), WANTS_PART),
            (href.is_some(), HAS_OWN_HREF),
        ];
        self.flags.push(flags.into_iter().map(|(is_set, flag)| u8::from(is_set) * flag).sum());
        for line in [href, Some(fragment), part, Some(text)].into_iter().flatten() {
            self.lines.push_str(line);
            self.lines.push('\n');
        }
    }
}

/// `hrefs` are those of the page's links, with their fragments.
pub(super) fn pack(page: &Page, hrefs: &[ShortHref], effort: Effort) -> Vec<u8> {
    let links = page.links.iter().zip(hrefs).map(|(link, href)| StoredLink {
        kind: link.kind as u8,
        is_parsable: link.parsable,
        href: href.without_fragment(),
    });
    let count = page.references.len();
    let mut columns = Columns {
        links: links.collect(),
        link_steps: Vec::with_capacity(count),
        line_steps: Vec::with_capacity(count),
        cols: Vec::with_capacity(count),
        flags: Vec::with_capacity(count),
        lines: String::with_capacity(48 * count),
        last: Steps::default(),
    };
    let first_hrefs: Vec<&str> = page.links.iter().map(|it| split_fragment(&it.href).0).collect();
    for (reference, written, text) in page.references.iter() {
        let (href, fragment) = split_fragment(written);
        let is_as_first = reference.link.is_some_and(|link| first_hrefs[link as usize] == href);
        columns.push(StoredReference {
            link: reference.link,
            place: reference.place,
            is_in_main_text: reference.is_in_main_text,
            lacks_alt: reference.lacks_alt,
            is_for_sharing: reference.is_for_sharing,
            href: (!is_as_first).then_some(href),
            fragment,
            anchor: reference.anchor_in(written),
            text,
        });
    }
    packing::pack(&columns, effort)
}

/// The address id of each of a page's links, which only the writer knows.
pub(super) fn pack_ids(ids: &[UrlId]) -> Vec<u8> {
    postcard::to_stdvec(ids).expect("a vector takes any value")
}

/// The stored references of a page or a stylesheet.
#[derive(Default)]
pub(super) struct StoredReferences {
    ids: Vec<UrlId>,
    links: Vec<StoredLink>,
    entries: Vec<Entry>,
    lines: String,
}

/// A reference with its steps added up.
struct Entry {
    link: Option<u32>,
    place: Option<Place>,
    flags: u8,
    /// The bytes of its href, fragment, anchor and text. Those that it lacks are empty.
    lines: [Range<u32>; 4],
}

impl StoredReferences {
    pub(super) fn read(connection: &Connection, page: UrlId) -> rusqlite::Result<Self> {
        let read = |row: &rusqlite::Row<'_>| {
            let ids =
                postcard::from_bytes(row.get_ref(0)?.as_blob()?).map_err(FromSqlError::other)?;
            Ok(Self::new(ids, packing::unpack(row.get_ref(1)?)?))
        };
        let query = "SELECT link_ids, links FROM _documents WHERE page = ?";
        let stored = connection.prepare_cached(query)?.query_row([page], read).optional()?;
        stored.map_or_else(|| older_formats::references(connection, "page = ?", page), Ok)
    }

    pub(super) fn new(ids: Vec<UrlId>, columns: Columns) -> Self {
        let Columns { links, link_steps, line_steps, cols, flags, lines, .. } = columns;
        let (mut ends, mut start) = (memchr_iter(b'\n', lines.as_bytes()), 0);
        let mut next_line = |is_there: bool| match is_there.then(|| ends.next()).flatten() {
            Some(end) => std::mem::replace(&mut start, end as u32 + 1)..end as u32,
            None => 0..0,
        };
        let mut last = Steps::default();
        let entry = |(((link_step, line_step), col), flags): (((u32, i32), u32), u8)| {
            let link = link_step.checked_sub(1).map(|step| last.next_link.wrapping_sub(step));
            last.next_link = last.next_link.max(link.map_or(0, |link| link.wrapping_add(1)));
            last.line = last.line.wrapping_add_signed(line_step);
            let place = (col > 0).then_some(Place { line: last.line, col });
            let lines = [flags & HAS_OWN_HREF != 0, true, flags & WANTS_PART != 0, true];
            Entry { link, place, flags, lines: lines.map(&mut next_line) }
        };
        let entries =
            link_steps.into_iter().zip(line_steps).zip(cols).zip(flags).map(entry).collect();
        Self { ids, links, entries, lines }
    }

    /// The address of each link.
    pub(super) fn ids(&self) -> &[UrlId] {
        &self.ids
    }

    pub(super) fn get(&self, number: usize) -> StoredReference<'_> {
        let Entry { link, place, flags, ref lines } = self.entries[number];
        let [href, fragment, part, text] =
            lines.each_ref().map(|line| &self.lines[line.start as usize..line.end as usize]);
        let has = |flag| flags & flag != 0;
        StoredReference {
            link,
            place,
            is_in_main_text: has(IN_MAIN_TEXT),
            lacks_alt: has(LACKS_ALT),
            is_for_sharing: has(FOR_SHARING),
            href: has(HAS_OWN_HREF).then_some(href),
            fragment,
            anchor: if has(WANTS_FRAGMENT) {
                fragment.get(1..)
            } else {
                has(WANTS_PART).then_some(part)
            },
            text,
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = StoredReference<'_>> {
        (0..self.entries.len()).map(|number| self.get(number))
    }

    /// The address and the link of a reference that has one.
    pub(super) fn link(&self, reference: StoredReference<'_>) -> Option<(UrlId, &StoredLink)> {
        let position = reference.link? as usize;
        Some((*self.ids.get(position)?, self.links.get(position)?))
    }

    /// Each reference that takes a reader to another page, with its number and its address.
    pub(super) fn hyperlinks(&self) -> impl Iterator<Item = (usize, UrlId, StoredReference<'_>)> {
        self.iter().enumerate().filter_map(|(number, reference)| {
            let (id, link) = self.link(reference)?;
            let is_hyperlink = link.is_parsable && Kind::from_number(link.kind).is_hyperlink();
            is_hyperlink.then_some((number, id, reference))
        })
    }

    /// `address` gives the address of the reference's link, and is called only if that is needed.
    pub(super) fn mention<'a>(
        &self,
        reference: StoredReference<'_>,
        address: impl FnOnce(UrlId) -> rusqlite::Result<Cow<'a, str>>,
    ) -> rusqlite::Result<Mention> {
        let mut href = String::with_capacity(64);
        match (reference.href, self.link(reference)) {
            (None, Some((id, link))) => link.href.write_in_full(&address(id)?, &mut href),
            (own, _) => href.push_str(own.unwrap_or_default()),
        }
        Ok(Mention {
            kind: self.link(reference).map_or(Kind::Link, |(_, link)| Kind::from_number(link.kind)),
            place: reference.place,
            text: reference.text.to_owned(),
            href: href + reference.fragment,
            is_in_main_text: reference.is_in_main_text,
        })
    }
}
