//! The input of the graph jobs: a page's `Hyperlinks`, or the lines of a file of links.

use rusqlite::Connection;

use super::Input;
use super::link_line::{Form, Line};
use crate::textfile::{Chunk, SourceId, Unreadable};

/// Some of a graph's links.
pub(crate) enum Links {
    Page { url: String, links: Vec<String> },
    Lines(Chunk, Form),
}

impl Links {
    /// What a line must be, for the message about one that is not.
    pub(crate) const LINE: &str = "a link in the form `FROM,TO`, or a list `FROM: TO TO`";

    /// Calls `found` with where each link comes from and where it leads.
    pub(crate) fn for_each(&self, unreadable: &Unreadable, mut found: impl FnMut(&str, &str)) {
        let (chunk, form) = match self {
            Self::Page { url, links } => return links.iter().for_each(|link| found(url, link)),
            Self::Lines(chunk, form) => (chunk, form),
        };
        for (number, line) in chunk.lines() {
            match form.read(line) {
                Line::Links(from, targets) => targets.iter().for_each(|to| found(&from, to)),
                Line::NoData => {}
                Line::Unreadable => unreadable.add(chunk.source, number, line.trim()),
            }
        }
    }
}

impl Input for Links {
    const SOURCES: &str = "SELECT Url FROM Pages ORDER BY Url";
    const NO_SOURCES: &str = "it holds no page; crawl a site, or name files of links to read";

    type Header = Option<Form>;

    fn from_file(chunk: Chunk, form: &mut Option<Form>) -> Self {
        let form = *form.get_or_insert_with(|| Form::of(&chunk.text));
        Self::Lines(chunk, form)
    }

    fn from_crawl(connection: &Connection, _: SourceId, url: &str) -> rusqlite::Result<Self> {
        let mut links = connection.prepare_cached("SELECT Link FROM Hyperlinks WHERE Url = ?")?;
        let links = links.query_map([url], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(Self::Page { url: url.to_owned(), links })
    }
}
