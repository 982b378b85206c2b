//! What the built-in jobs map: text, links and requests, each from files or from the crawl.

mod files;
mod link_line;
mod links;
mod requests;

use rusqlite::Connection;

pub(super) use self::files::Files;
pub(super) use self::links::Links;
pub(super) use self::requests::Requests;
use crate::textfile::{Chunk, SourceId};

/// A mapper's input, and how to get one.
pub(super) trait Input: Send + Sized {
    /// The query that lists the crawl's sources, sorted.
    const SOURCES: &str;
    /// The cause and the remedy if it lists none.
    const NO_SOURCES: &str;

    /// What the earlier chunks of a file have said about how to read the later ones.
    type Header: Default + Send;

    /// Whether a file that starts so is to be skipped.
    fn is_binary(start: &str) -> bool {
        start.contains('\0')
    }

    /// Called with a file's chunks in order, and a new `header` for each file.
    fn from_file(chunk: Chunk, header: &mut Self::Header) -> Self;

    fn from_crawl(connection: &Connection, source: SourceId, url: &str) -> rusqlite::Result<Self>;
}

impl Input for Chunk {
    const SOURCES: &str = "SELECT Url FROM PageText ORDER BY Url";
    const NO_SOURCES: &str = "it holds no page's text; crawl a site, or name text files to read";

    type Header = ();

    fn from_file(chunk: Chunk, (): &mut ()) -> Self {
        chunk
    }

    fn from_crawl(connection: &Connection, source: SourceId, url: &str) -> rusqlite::Result<Self> {
        let mut text = connection.prepare_cached("SELECT Text FROM PageText WHERE Url = ?")?;
        Ok(Self { source, first_line: 1, text: text.query_row([url], |row| row.get(0))? })
    }
}
