//! A page's main text with its structure, as it is stored and read back.

use std::rc::Rc;

use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::packing::{self, Effort};
use super::references::{Reference, References};
use super::search::outline::Outline;
use super::{UrlId, urls};
use crate::page::content::{self, Block, Mark, Marks};
use crate::page::route;

/// Offsets and references are stored as steps from those before, which compress far better.
pub(super) fn pack(mut marks: Marks) -> Vec<u8> {
    convert(&mut marks, |last, absolute| absolute - std::mem::replace(last, absolute));
    packing::pack(&marks, Effort::Normal)
}

/// Rewrites each offset and each reference's number. `step` keeps its own state for either series.
fn convert(marks: &mut Marks, step: impl Fn(&mut u32, u32) -> u32) {
    let (mut last_offset, mut last_number) = (0, 0);
    for (offset, mark) in marks {
        *offset = step(&mut last_offset, *offset);
        if let Mark::Link(number) | Mark::Image(number) = mark {
            *number = step(&mut last_number, *number);
        }
    }
}

/// What a link or an image of the main text names.
pub(crate) enum LinkAddress {
    /// An address of the crawl, and a fragment with its `#` or else nothing.
    Crawled(Rc<str>, String),
    /// One with another scheme than the web's, as it is written.
    Other(String),
    Unparsable,
}

pub(crate) struct Content {
    outline: Outline,
    /// `None` if the page was stored in an older format.
    marks: Option<Marks>,
    /// The address and the text of each of the page's references.
    pub(crate) references: Vec<(LinkAddress, String)>,
}

impl Content {
    /// `None` if the address is no page, or its text is not stored.
    pub(crate) fn read(connection: &Connection, url: &str) -> rusqlite::Result<Option<Self>> {
        let Some(page) = urls::id_of(connection, url)? else { return Ok(None) };
        let Some(mut outline) = Outline::read(connection, page)? else { return Ok(None) };
        let whole = 0..outline.text.len();
        outline.main_text.get_or_insert_with(|| [whole].into());

        let mut statement = connection
            .prepare_cached("SELECT content FROM _documents WHERE page = ? AND content NOT NULL")?;
        let mut marks: Option<Marks> =
            statement.query_row([page], |row| Ok(packing::unpack(row.get_ref(0)?)?)).optional()?;
        if let Some(marks) = &mut marks {
            convert(marks, |last, step| {
                *last = last.wrapping_add(step);
                *last
            });
        }
        let stored = References::read(connection, page)?;
        let mut addresses = HashMap::new();
        for &id in stored.ids() {
            addresses.insert(id, Rc::from(urls::address_of(connection, id)?));
        }
        let with_text = |reference: Reference<'_>| {
            (link_address(&addresses, &stored, reference), reference.text.to_owned())
        };
        let references = stored.iter().map(with_text).collect();
        Ok(Some(Self { outline, marks, references }))
    }

    pub(crate) fn has_structure(&self) -> bool {
        self.marks.is_some()
    }

    #[cfg(test)]
    pub(crate) fn main_parts(&self) -> impl Iterator<Item = &str> {
        self.outline.main_parts()
    }

    pub(crate) fn blocks(&self) -> Vec<Block<'_>> {
        let main_text = self.outline.main_text.as_deref().unwrap_or_default();
        content::blocks(&self.outline.text, main_text, self.marks.as_deref().unwrap_or_default())
    }
}

fn link_address(
    addresses: &HashMap<UrlId, Rc<str>>,
    stored: &References,
    reference: Reference<'_>,
) -> LinkAddress {
    match stored.link(reference) {
        None => {
            LinkAddress::Other([reference.href.unwrap_or_default(), reference.fragment].concat())
        }
        Some((_, link)) if !link.is_parsable => LinkAddress::Unparsable,
        Some((id, _)) => {
            let (address, fragment) = (addresses[&id].clone(), reference.fragment);
            // A rendered page's address has its route already.
            let route = fragment.get(1..).and_then(route::split);
            let fragment = match route.filter(|_| route::of_name(&address).1.is_some()) {
                Some((_, anchor)) => format!("#{anchor}"),
                None => fragment.to_owned(),
            };
            LinkAddress::Crawled(address, if fragment == "#" { String::new() } else { fragment })
        }
    }
}
