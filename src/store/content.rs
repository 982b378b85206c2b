//! A page's main text with its structure, as it is stored and read back.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::packing::{self, Effort};
use super::references::{StoredReference, StoredReferences};
use super::search::outline::{Heading, Outline};
use super::{UrlId, unpack_lines, urls};
use crate::page::content::{Mark, Marks};
use crate::page::fragment::Viewer;
use crate::page::route;

/// Offsets and numbers are stored as steps from those before, which compress far better.
pub(super) fn pack(mut marks: Marks) -> Vec<u8> {
    convert(&mut marks, |last, absolute| absolute - std::mem::replace(last, absolute));
    packing::pack(&marks, Effort::Normal)
}

/// `None` if the page was stored in an older format.
pub(crate) fn read_marks(connection: &Connection, page: UrlId) -> rusqlite::Result<Option<Marks>> {
    let query = "SELECT content FROM _documents WHERE page = ? AND content NOT NULL";
    let unpack = |row: &rusqlite::Row<'_>| {
        let mut marks = packing::unpack(row.get_ref(0)?)?;
        convert(&mut marks, |last, step| {
            *last = last.wrapping_add(step);
            *last
        });
        Ok(marks)
    };
    connection.prepare_cached(query)?.query_row([page], unpack).optional()
}

/// Rewrites the offsets, and the numbers of references and anchors. `step` has a state for each series.
fn convert(marks: &mut Marks, step: impl Fn(&mut u32, u32) -> u32) {
    let (mut last_offset, mut last_reference, mut last_anchor) = (0, 0, 0);
    for (offset, mark) in marks {
        *offset = step(&mut last_offset, *offset);
        match mark {
            Mark::Link(number) | Mark::Image(number) => {
                *number = step(&mut last_reference, *number)
            }
            Mark::Anchor(number) => *number = step(&mut last_anchor, *number),
            _ => {}
        }
    }
}

/// What a link or an image of the main text names.
pub(crate) enum LinkAddress {
    /// An address of the crawl, and a fragment, which may be empty.
    Crawled(Rc<str>, String),
    /// One with another scheme than the web's, as it is written.
    Other(String),
    Unparsable,
}

pub(crate) struct Content {
    pub(crate) title: Option<String>,
    pub(crate) lang: Option<String>,
    /// The page's whole text.
    pub(crate) text: String,
    /// The bytes of `text` that are the main text.
    pub(crate) main_text: Vec<Range<usize>>,
    pub(crate) headings: Vec<Heading>,
    /// False if the page was stored in an older format, which has no marks.
    pub(crate) has_structure: bool,
    pub(crate) marks: Marks,
    /// The address and the text of each of the page's references.
    pub(crate) references: Vec<(LinkAddress, String)>,
    /// The names that a fragment can point at, in the order of the page.
    pub(crate) anchors: Vec<String>,
    pub(crate) viewer: Option<Viewer>,
}

impl Content {
    /// `None` if the address is no page, or its text is not stored.
    pub(crate) fn read(connection: &Connection, url: &str) -> rusqlite::Result<Option<Self>> {
        let Some(page) = urls::id_of(connection, url)? else { return Ok(None) };
        let Some(mut outline) = Outline::read(connection, page)? else { return Ok(None) };
        outline.read_headings(connection, page)?;
        let main_text = outline.main_ranges();
        let Outline { text, headings, .. } = outline;

        let query = "SELECT title, lang, viewer, coalesce(names, '')
                     FROM _pages LEFT JOIN _anchors ON page = id WHERE id = ?";
        let (title, lang, viewer, anchors) =
            connection.prepare_cached(query)?.query_row([page], |row| {
                let anchors =
                    unpack_lines(row.get_ref(3)?)?.split('\n').map(String::from).collect();
                Ok((row.get(0)?, row.get(1)?, row.get(2)?, anchors))
            })?;

        let marks = read_marks(connection, page)?;
        let stored = StoredReferences::read(connection, page)?;
        let mut addresses = HashMap::new();
        for &id in stored.ids() {
            addresses.insert(id, Rc::from(urls::address_of(connection, id)?));
        }
        let with_text = |reference: StoredReference<'_>| {
            (link_address(&addresses, &stored, reference), reference.text.to_owned())
        };
        let references = stored.iter().map(with_text).collect();
        let (has_structure, marks) = (marks.is_some(), marks.unwrap_or_default());
        Ok(Some(Self {
            title,
            lang,
            text,
            main_text,
            headings,
            has_structure,
            marks,
            references,
            anchors,
            viewer,
        }))
    }
}

fn link_address(
    addresses: &HashMap<UrlId, Rc<str>>,
    stored: &StoredReferences,
    reference: StoredReference<'_>,
) -> LinkAddress {
    match stored.link(reference) {
        None => {
            LinkAddress::Other([reference.href.unwrap_or_default(), reference.fragment].concat())
        }
        Some((_, link)) if !link.is_parsable => LinkAddress::Unparsable,
        Some((id, _)) => {
            let address = addresses[&id].clone();
            let fragment = fragment_of(&address, reference.fragment).to_owned();
            LinkAddress::Crawled(address, fragment)
        }
    }
}

/// What a fragment as written adds to its link's address. A rendered page's has its route already.
pub(super) fn fragment_of<'a>(address: &str, written: &'a str) -> &'a str {
    let fragment = written.get(1..).unwrap_or_default();
    let route = route::split(fragment).filter(|_| route::of_name(address).1.is_some());
    route.map_or(fragment, |(_, anchor)| anchor)
}
