//! Finds the crawl's own `Url` for an address, a path or a file name, as a user or another tool
//! writes it.

mod candidates;

use hashbrown::HashMap;
use rusqlite::Connection;

use self::candidates::{Candidates, Matcher};
use super::Database;
use crate::Error;
use crate::site::{Address, Site, Start};
use crate::store;
use crate::store::addresses::{self, Destination};
use crate::suggest::alternatives;

impl Database {
    /// The crawl's own `Url` for what a user typed, after redirects. An address that the crawl
    /// knows as it stands is never changed, even if it is broken.
    pub(crate) fn find_page(&self, typed: &str) -> Result<Option<String>, Error> {
        let candidates = Matcher::new(&self.site()?).of_typed(typed);
        self.read(|connection| choose(candidates, |url| addresses::destination(connection, url)))
    }

    /// What typed text could stand for, the likeliest first.
    pub(super) fn addresses_meant_by(&self, typed: &str) -> Result<Vec<String>, Error> {
        Ok(Matcher::new(&self.site()?).of_typed(typed).all())
    }

    /// A hint for a page that [`Self::find_page`] did not find.
    pub(crate) fn unknown_page(&self, typed: &str) -> String {
        unknown_page(typed, [self])
    }

    pub(crate) fn address_index(&self) -> Result<AddressIndex, Error> {
        self.read(AddressIndex::load)
    }
}

/// Says that none of these crawls has a page, and which pages have a name like it.
pub(crate) fn unknown_page<'a>(
    typed: &str,
    crawls: impl IntoIterator<Item = &'a Database>,
) -> String {
    let urls =
        |crawl: &Database| crawl.column::<Vec<_>>("SELECT Url FROM Pages").unwrap_or_default();
    let pages = Vec::from_iter(crawls.into_iter().flat_map(urls));
    // Addresses share their beginnings and their extensions, so as many last segments are
    // compared as were typed.
    let wanted = without_extension(Address::of(typed).path().trim_start_matches('/'));
    let slashes = wanted.matches('/').count();
    let candidates = pages.iter().map(|url| {
        let path = without_extension(Address::of(url).path());
        let start = path.rmatch_indices('/').nth(slashes).map_or(0, |(slash, _)| slash + 1);
        (url.as_str(), &path[start..])
    });
    let name = wanted.rsplit('/').next().unwrap_or_default();
    let by_name =
        candidates.clone().map(|(url, path)| (url, path.rsplit('/').next().unwrap_or_default()));
    let remedy = alternatives(wanted, candidates).or_else(|| alternatives(name, by_name));
    let remedy = remedy.as_deref().unwrap_or("`crawlite report pagerank` lists the pages");
    format!("the crawl has no page '{typed}'; {remedy}")
}

fn without_extension(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.strip_suffix(".html").or(path.strip_suffix(".md")).unwrap_or(path)
}

/// All addresses of a crawl in memory, to look up a whole column of another tool's export.
pub(crate) struct AddressIndex {
    matcher: Matcher,
    known: HashMap<String, Destination>,
}

impl AddressIndex {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let site = store::last_crawl(connection)?.map(|crawl| crawl.site).unwrap_or_default();
        Ok(Self { matcher: Matcher::new(&site), known: addresses::destinations(connection)? })
    }

    /// The crawl's own `Url` for an address or a path, after redirects.
    pub(crate) fn page_of(&self, address: &str) -> Option<String> {
        if let Some(found) = self.known.get(address) {
            return Some(found.redirect.as_deref().unwrap_or(address).to_owned());
        }
        let look_up = |url: &str| Ok::<_, std::convert::Infallible>(self.known.get(url).cloned());
        let Ok(page) = choose(self.matcher.of_address(address), look_up);
        page
    }
}

/// The first known form of the same address wins. Among guesses, a page is preferred.
fn choose<E>(
    candidates: Candidates,
    mut look_up: impl FnMut(&str) -> Result<Option<Destination>, E>,
) -> Result<Option<String>, E> {
    for url in candidates.same {
        if let Some(found) = look_up(&url)? {
            return Ok(Some(found.redirect.unwrap_or(url)));
        }
    }
    let mut other = None;
    for url in candidates.guesses {
        match look_up(&url)? {
            Some(found) if found.is_page => return Ok(Some(found.redirect.unwrap_or(url))),
            Some(found) => other = other.or(Some(found.redirect.unwrap_or(url))),
            None => {}
        }
    }
    Ok(other)
}

/// What typed text could stand for in a crawl with these start pages. The first candidate that the
/// crawl knows is the one meant.
pub(super) fn candidates(typed: &str, starts: &[String]) -> Vec<String> {
    let start = |page: &String| Start { source: page.clone(), page: page.clone() };
    let site = Site { starts: starts.iter().map(start).collect(), ..Site::default() };
    Matcher::new(&site).of_typed(typed).all()
}
