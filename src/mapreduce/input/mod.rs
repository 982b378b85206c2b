//! What the built-in jobs map: text, links and requests, each from files or from the crawl.

pub(crate) mod access_log;
mod chunks;
mod files;
mod links;

use std::sync::{Mutex, PoisonError};

use rusqlite::Connection;

pub(crate) use chunks::{Chunk, Chunks, Unit};
pub(super) use files::Files;
pub(super) use links::Links;

/// A file's or page's place among the sorted names, so that ids sort as names do.
pub(crate) type SourceId = u32;

/// The most characters of an unreadable line to quote.
const QUOTED_CHARS: usize = 120;

/// A mapper's input, and how to get one.
pub(super) trait Input: Send + Sized {
    /// The query that lists the crawl's sources, sorted.
    const SOURCES: &str;
    /// The cause and the remedy if it lists none.
    const NO_SOURCES: &str;

    /// Whether a file that starts so is to be skipped.
    fn is_binary(start: &str) -> bool {
        start.contains('\0')
    }

    fn from_file(chunk: Chunk) -> Self;

    fn from_crawl(connection: &Connection, source: SourceId, url: &str) -> rusqlite::Result<Self>;
}

impl Input for Chunk {
    const SOURCES: &str = "SELECT Url FROM PageText ORDER BY Url";
    const NO_SOURCES: &str = "it holds no page's text; crawl a site, or name text files to read";

    fn from_file(chunk: Chunk) -> Self {
        chunk
    }

    fn from_crawl(connection: &Connection, source: SourceId, url: &str) -> rusqlite::Result<Self> {
        let mut text = connection.prepare_cached("SELECT Text FROM PageText WHERE Url = ?")?;
        Ok(Self { source, first_line: 1, text: text.query_row([url], |row| row.get(0))? })
    }
}

/// A line's source, number and beginning.
type Quote = (SourceId, i64, String);

/// Counts the lines that could not be read, and keeps the first, whichever thread meets it.
#[derive(Default)]
pub(crate) struct Unreadable(Mutex<Option<(u64, Quote)>>);

impl Unreadable {
    pub(crate) fn add(&self, source: SourceId, number: i64, line: &str) {
        let quote = || (source, number, line.chars().take(QUOTED_CHARS).collect());
        let mut tally = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (count, first) = tally.get_or_insert_with(|| (0, quote()));
        *count += 1;
        if (source, number) < (first.0, first.1) {
            *first = quote();
        }
    }

    /// How many there were, and the first.
    pub(crate) fn first(&self) -> Option<(u64, Quote)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
