//! A page's text, with what says which parts of it are the main text and where its sections begin.

use std::ops::Range;

use rusqlite::{Connection, OptionalExtension};

use super::pages;
use crate::sort::IndirectSort;
use crate::store::{UrlId, urls};

/// A page's whole text, and its structure as byte offsets into that.
pub(crate) struct Outline {
    pub(crate) text: String,
    /// `None` for a page that was crawled into format 1.
    pub(crate) main_text: Option<Vec<Range<usize>>>,
    /// In the order of the text. [`Self::read_headings`] fills them in.
    pub(crate) headings: Vec<Heading>,
}

/// An `h1` to `h6`, or a `dt` that has an anchor.
pub(crate) struct Heading {
    /// 1 to 6 for a heading, and 0 for a term.
    pub(crate) level: u8,
    pub(crate) start: usize,
    pub(crate) anchor: Option<String>,
    pub(crate) text: String,
}

impl Outline {
    /// `None` for a page that was imported or added by hand.
    pub(crate) fn read(connection: &Connection, page: UrlId) -> rusqlite::Result<Option<Self>> {
        let Some(text) = pages::text(connection, page)? else { return Ok(None) };
        let mut statement =
            connection.prepare_cached("SELECT main_text FROM _pages WHERE id = ?")?;
        let ranges: Option<String> =
            statement.query_row([page], |row| row.get(0)).optional()?.flatten();
        let range = |written: &str| {
            let (start, end) = written.split_once('-')?;
            Some(start.parse().ok()?..end.parse().ok()?)
        };
        let main_text = ranges.map(|ranges| ranges.split(' ').filter_map(range).collect());
        Ok(Some(Self { text, main_text, headings: Vec::new() }))
    }

    /// The same with its headings, for the page at an address.
    pub(crate) fn with_headings(
        connection: &Connection,
        url: &str,
    ) -> rusqlite::Result<Option<Self>> {
        let Some(page) = urls::id_of(connection, url)? else { return Ok(None) };
        let Some(mut outline) = Self::read(connection, page)? else { return Ok(None) };
        outline.read_headings(connection, page).map(|()| Some(outline))
    }

    /// The stretches of the main text, or the whole text if those are not known.
    pub(crate) fn main_parts(&self) -> impl Iterator<Item = &str> {
        let parts =
            self.main_text.iter().flatten().filter_map(|range| self.text.get(range.clone()));
        parts.chain(self.main_text.is_none().then_some(self.text.as_str()))
    }

    /// The bytes of the main text, or of the whole text if those are not known.
    pub(in crate::store) fn main_ranges(&self) -> Vec<Range<usize>> {
        self.main_text.clone().unwrap_or_else(|| std::iter::once(0..self.text.len()).collect())
    }

    pub(crate) fn read_headings(
        &mut self,
        connection: &Connection,
        page: UrlId,
    ) -> rusqlite::Result<()> {
        let query = "SELECT level, start, anchor, heading FROM _sections WHERE page = ?1
                     UNION ALL SELECT 0, start, anchor, term FROM _definitions WHERE page = ?1";
        let mut statement = connection.prepare_cached(query)?;
        let headings = statement.query_map([page], |row| {
            let (level, start, anchor, text): (_, u32, _, _) = row.try_into()?;
            Ok(Heading { level, start: start as usize, anchor, text })
        })?;
        self.headings = headings.collect::<Result<_, _>>()?;
        self.headings.indirect_sort_by_key(|heading| heading.start);
        Ok(())
    }
}
