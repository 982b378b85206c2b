//! Finds the crawl's own `Url` for an address, a path or a file name, as a user or another tool
//! spells it.

mod spelling;

use std::path::Path;

use hashbrown::HashMap;
use rusqlite::Connection;

use super::{Database, nearest};
use crate::Error;
use crate::page::address::Naming;
use crate::store::addresses::{self, Destination};
use crate::store::{self, LastCrawl};
use spelling::{Speller, Spellings};

impl Database {
    /// The crawl's own `Url` for what a user typed, after redirects. An address that the crawl
    /// knows as it stands is never respelt, even if it is broken.
    pub(crate) fn find_page(&self, typed: &str) -> Result<Option<String>, Error> {
        let crawl = self.last_crawl()?;
        let source = crawl.as_ref().and_then(|crawl| crawl.sources.first()).map(Path::new);
        let spellings = speller_for(crawl.as_ref()).of_typed(typed, source);
        self.read(|connection| choose(spellings, |url| addresses::destination(connection, url)))
    }

    /// A hint for a page that [`Self::find_page`] did not find.
    pub(crate) fn unknown_page(&self, typed: &str) -> String {
        let pages = self.read(|connection| {
            connection.prepare("SELECT Url FROM Pages")?.query_map([], |row| row.get(0))?.collect()
        });
        let pages: Vec<String> = pages.unwrap_or_default();
        let ending = format!("/{}", typed.trim_start_matches('/'));
        let near = pages
            .iter()
            .map(String::as_str)
            .filter(|url| url.ends_with(&ending))
            .min_by_key(|url| url.len());
        let near = near.or_else(|| nearest(typed, pages.iter().map(String::as_str)));
        let remedy = near.map_or("`crawlite report pagerank` lists the pages".to_owned(), |it| {
            format!("did you mean {it}?")
        });
        format!("the crawl has no page '{typed}'; {remedy}")
    }

    pub(crate) fn address_index(&self) -> Result<AddressIndex, Error> {
        self.read(AddressIndex::load)
    }
}

/// All addresses of a crawl in memory, to look up a whole column of another tool's export.
pub(crate) struct AddressIndex {
    speller: Speller,
    known: HashMap<String, Destination>,
}

impl AddressIndex {
    fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let speller = speller_for(store::last_crawl(connection)?.as_ref());
        Ok(Self { speller, known: addresses::destinations(connection)? })
    }

    /// The crawl's own `Url` for an address or a path, after redirects.
    pub(crate) fn page_of(&self, address: &str) -> Option<String> {
        if let Some(found) = self.known.get(address) {
            return Some(found.redirect.as_deref().unwrap_or(address).to_owned());
        }
        let look_up = |url: &str| Ok::<_, std::convert::Infallible>(self.known.get(url).cloned());
        let Ok(page) = choose(self.speller.of_address(address), look_up);
        page
    }
}

fn speller_for(crawl: Option<&LastCrawl>) -> Speller {
    let starts = crawl.iter().flat_map(|crawl| &crawl.starts).map(|start| start.page.as_str());
    Speller::new(starts, crawl.map(LastCrawl::naming).unwrap_or_default())
}

/// The first known spelling of the same address wins. Among guesses, a page is preferred.
fn choose<E>(
    spellings: Spellings,
    mut look_up: impl FnMut(&str) -> Result<Option<Destination>, E>,
) -> Result<Option<String>, E> {
    for url in spellings.same {
        if let Some(found) = look_up(&url)? {
            return Ok(Some(found.redirect.unwrap_or(url)));
        }
    }
    let mut other = None;
    for url in spellings.guesses {
        match look_up(&url)? {
            Some(found) if found.is_page => return Ok(Some(found.redirect.unwrap_or(url))),
            Some(found) => other = other.or(Some(found.redirect.unwrap_or(url))),
            None => {}
        }
    }
    Ok(other)
}

/// What typed text could stand for in a crawl with these start pages. The first spelling that the
/// crawl knows is the one meant.
pub(super) fn spellings(typed: &str, starts: &[String]) -> Vec<String> {
    let speller = Speller::new(starts.iter().map(String::as_str), Naming::default());
    let spellings = speller.of_typed(typed, None);
    [spellings.same, spellings.guesses].concat()
}
