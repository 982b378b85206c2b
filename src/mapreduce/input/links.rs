//! The input of the graph jobs: a page's `Hyperlinks`, or lines that each hold one link.

use rusqlite::Connection;

use super::Input;
use crate::textfile::{Chunk, SourceId, Unreadable};

pub(crate) enum Links {
    Page { url: String, links: Vec<String> },
    Lines(Chunk),
}

impl Links {
    /// What a line must be, for the message about one that is not.
    pub(crate) const LINE: &str = "a link in the form `FROM,TO`";

    /// Calls `found` with where each link comes from and where it leads.
    pub(crate) fn for_each(&self, unreadable: &Unreadable, mut found: impl FnMut(&str, &str)) {
        let chunk = match self {
            Self::Page { url, links } => return links.iter().for_each(|link| found(url, link)),
            Self::Lines(chunk) => chunk,
        };
        for (number, line) in chunk.lines().map(|(number, line)| (number, line.trim())) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let delimiter =
                ['\t', ',', ';', '|'].into_iter().find(|&it| line.contains(it)).unwrap_or(' ');
            let quoted = line.contains('"').then(|| quoted_cells(line, delimiter)).flatten();
            let link = match &quoted {
                Some(cells) => pair(cells.iter()),
                None => pair(line.split(delimiter)),
            };
            match link {
                Some((from, to)) if is_header(from, to) => {}
                Some((from, to)) if !is_header(to, from) => found(from, to),
                _ => unreadable.add(chunk.source, number, line),
            }
        }
    }
}

fn quoted_cells(line: &str, delimiter: char) -> Option<csv::StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter as u8).has_headers(false).buffer_capacity(line.len());
    builder.from_reader(line.as_bytes()).records().next()?.ok()
}

fn pair<'a>(cells: impl Iterator<Item = &'a str>) -> Option<(&'a str, &'a str)> {
    let mut cells = cells.map(str::trim).filter(|cell| !cell.is_empty());
    cells.next().zip(cells.next()).filter(|_| cells.next().is_none())
}

fn is_header(from: &str, to: &str) -> bool {
    let headers =
        [("url", "link"), ("source", "target"), ("source", "destination"), ("from", "to")];
    headers.iter().any(|it| from.eq_ignore_ascii_case(it.0) && to.eq_ignore_ascii_case(it.1))
}

impl Input for Links {
    const SOURCES: &str = "SELECT Url FROM Pages ORDER BY Url";
    const NO_SOURCES: &str = "it holds no page; crawl a site, or name files of links to read";

    fn from_file(chunk: Chunk) -> Self {
        Self::Lines(chunk)
    }

    fn from_crawl(connection: &Connection, _: SourceId, url: &str) -> rusqlite::Result<Self> {
        let mut links = connection.prepare_cached("SELECT Link FROM Hyperlinks WHERE Url = ?")?;
        let links = links.query_map([url], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(Self::Page { url: url.to_owned(), links })
    }
}
