//! A stored page as something to read. `read`, the prompt, the Markdown export, the browser and the
//! MCP server all come here.
//!
//! 1. [`address`] finds the page that someone has named, and loads it as an [`Article`].
//! 2. [`parts`] says which [`Part`] a fragment or a search hit stands for.
//! 3. [`Article::blocks`] gives that part as a tree of blocks. [`list`], [`table`] and [`runs`] decide
//!    what those show.
//! 4. [`layout`] writes the blocks as lines of text, in the notation of [`markdown`] or [`terminal`].
//!    [`focus`] finds the place in those lines that was asked for.

mod address;
mod focus;
mod layout;
pub(crate) mod list;
pub(crate) mod markdown;
mod parts;
pub(crate) mod runs;
pub(crate) mod table;
mod terminal;

use std::cell::Cell;
use std::ops::Range;

use hashbrown::HashMap;

pub(crate) use self::address::{Arrival, Excerpt, reading_address};
pub(crate) use self::focus::Rendering;
use self::parts::Selection;
pub(crate) use self::parts::{hit_fragment, is_letter};
use crate::page::content::{self, Block, Mark};
use crate::store::content::{Content, LinkAddress};
use crate::store::sections::{Nesting, Part, Section};
use crate::{Database, Error, suggest};

/// A short link can stand for a long address, and is written again for each line that it spans. Once
/// a page's addresses add up to this, its further links are only text.
const MAX_ADDRESS_BYTES: usize = 16_000_000;

/// The other schemes whose links are kept. One such as `javascript:` would be an active element.
const SAFE_SCHEMES: [&str; 3] = ["ftp:", "mailto:", "tel:"];

/// Gives the address to write for a link to a `Url` of the crawl and a fragment, which may be empty.
/// With `None`, the link is only text.
pub(crate) type AddressOf<'a> = &'a dyn Fn(&str, &str) -> Option<String>;

/// Gives the stretches of a text that match a query, in order and without overlap.
pub(crate) type Matches<'a> = &'a dyn Fn(&str) -> Vec<Range<usize>>;

/// A page's main text, ready to be read.
pub(crate) struct Article {
    pub(crate) url: String,
    pub(crate) content: Content,
    sections: Vec<Section>,
    /// How many more bytes of addresses may be written for the latest [`Self::blocks`].
    address_room: Cell<usize>,
}

impl Database {
    /// `url` is as the crawl's tables have it.
    pub(crate) fn article(&self, url: &str) -> Result<Article, Error> {
        let content = self.read(|connection| Content::read(connection, url))?;
        let content = content.ok_or_else(|| self.why_unreadable(url))?;
        let (sections, address_room) = (
            Nesting::new(&content.marks, content.text.len()).sections(&content.headings),
            Cell::new(0),
        );
        Ok(Article { url: url.to_owned(), content, sections, address_room })
    }

    /// What to tell the reader of a page that has no structure.
    pub(crate) fn refresh_advice(&self) -> String {
        format!(
            "an earlier release stored this as plain text; refresh it with `{} crawl` to get code, tables and links",
            suggest::command_for(self.path())
        )
    }

    fn why_unreadable(&self, url: &str) -> Error {
        let query =
            "SELECT coalesce(Error, STATUS_TEXT(nullif(Status, 200))) FROM Resources WHERE Url = ?";
        let cause = self.connection().query_row(query, [url], |row| row.get::<_, String>(0));
        let cause = cause.unwrap_or_else(|_| "it was not read as a page".to_owned());
        Error::Query(format!("the crawl has no text of {url}: {cause}"))
    }
}

impl Article {
    /// Only the anchors whose number passes `keeps_anchor` are among the runs.
    pub(crate) fn blocks(&self, part: &Part, keeps_anchor: impl Fn(u32) -> bool) -> Vec<Block<'_>> {
        self.address_room.set(MAX_ADDRESS_BYTES);
        let marks = self.content.marks.iter().take(part.end.mark).skip(part.start.mark);
        let kept = marks
            .filter(|(_, mark)| !matches!(*mark, Mark::Anchor(number) if !keeps_anchor(number)));
        let main_text = Vec::from_iter(self.main_text(part.start.text..part.end.text));
        content::blocks(&self.content.text, &main_text, kept)
    }

    /// The position of each anchor that lies in the main text, by its name.
    pub(crate) fn shown_anchors(&self) -> HashMap<&str, u32> {
        let named = |(_, mark): &(u32, Mark)| match *mark {
            Mark::Anchor(number) => {
                Some((self.content.anchors.get(number as usize)?.as_str(), number))
            }
            _ => None,
        };
        // Of two with one name, the first counts.
        self.content.marks.iter().rev().filter_map(named).collect()
    }

    /// The stretches of the main text within some bytes of the page's text.
    fn main_text(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let clip =
            move |range: &Range<usize>| range.start.max(bytes.start)..range.end.min(bytes.end);
        self.content.main_text.iter().map(clip).filter(|range| !range.is_empty())
    }

    /// The address to write for one of the page's links or images, if it has one that is safe.
    pub(crate) fn address(&self, number: u32, address_of: AddressOf<'_>) -> Option<String> {
        let room = Some(self.address_room.get()).filter(|&room| room > 0)?;
        let address = match &self.content.references.get(number as usize)?.0 {
            LinkAddress::Crawled(url, fragment) => address_of(url, fragment)?,
            LinkAddress::Other(href) if SAFE_SCHEMES.iter().any(|it| href.starts_with(it)) => {
                href.clone()
            }
            LinkAddress::Other(_) | LinkAddress::Unparsable => return None,
        };
        self.address_room.set(room.saturating_sub(address.len()));
        Some(address)
    }

    /// The description of one of the page's images.
    pub(crate) fn alt(&self, number: u32) -> &str {
        self.content.references.get(number as usize).map_or("", |(_, alt)| alt)
    }
}

#[cfg(test)]
mod tests;
