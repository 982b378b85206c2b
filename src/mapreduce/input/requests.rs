//! The input of `log-hits`: an address of `Hits`, or lines of a log.

use rusqlite::Connection;

use super::Input;
use crate::textfile::access_log::{HOLE, Reader, path};
use crate::textfile::{Chunk, SourceId, Unreadable};

/// Some of the requests that a site has had.
pub(crate) enum Requests {
    Imported { url: String, hits: i64 },
    Lines(Chunk, Reader),
}

impl Requests {
    /// Calls `found` with a path, and how many requests for it that call stands for.
    pub(crate) fn for_each(&self, unreadable: &Unreadable, mut found: impl FnMut(&str, i64)) {
        match self {
            Self::Imported { url, hits } => found(path(url), *hits),
            Self::Lines(chunk, reader) => reader
                .clone()
                .requests(chunk, unreadable)
                .filter_map(|request| request.target)
                .for_each(|target| found(path(&target), 1)),
        }
    }
}

impl Input for Requests {
    const SOURCES: &str = "SELECT DISTINCT Url FROM Hits ORDER BY Url";
    const NO_SOURCES: &str = "it holds no access log; name one to read, or `crawlite import` one";

    fn is_binary(start: &str) -> bool {
        start.trim_start_matches(HOLE).contains('\0')
    }

    type Header = Reader;

    fn from_file(chunk: Chunk, reader: &mut Reader) -> Self {
        let at_start = reader.clone();
        reader.skip(&chunk);
        Self::Lines(chunk, at_start)
    }

    fn from_crawl(connection: &Connection, _: SourceId, url: &str) -> rusqlite::Result<Self> {
        let mut hits = connection.prepare_cached("SELECT SUM(Hits) FROM Hits WHERE Url = ?")?;
        Ok(Self::Imported { url: url.to_owned(), hits: hits.query_row([url], |row| row.get(0))? })
    }
}
