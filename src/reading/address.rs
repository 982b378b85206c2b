//! From an address, as someone has typed or linked it, to the page and the part of it to show.

use rusqlite::{Connection, OptionalExtension};

use super::{Article, Selection};
use crate::page::route;
use crate::query::Crawls;
use crate::query::page_name::unknown_page;
use crate::resource::MAX_REDIRECTS;
use crate::site::urls::with_fragment;
use crate::site::{Address, paths};
use crate::store::addresses::destination;
use crate::{Database, Error};

/// A forwarding page with more main text than this is worth reading itself.
const MAX_FORWARDING_WORDS: u32 = 50;

/// Where a visitor arrives.
#[derive(Clone)]
pub(crate) struct Arrival {
    /// As the crawl's tables have it.
    pub(crate) url: String,
    /// Empty if there is none.
    pub(crate) fragment: String,
    /// False for another kind of file, an error or another site.
    pub(crate) is_page: bool,
    /// Whether a page that only forwards has sent the visitor there.
    pub(crate) was_forwarded: bool,
}

/// The part of a page that a reader has asked for.
pub(crate) struct Excerpt {
    pub(crate) article: Article,
    pub(crate) selection: Selection,
    /// What the reader should know besides, in sentences.
    pub(crate) notes: Vec<String>,
}

/// A `Url` and a fragment as an address that `read` takes.
pub(crate) fn reading_address(url: &str, fragment: &str) -> String {
    let page = match Address::of(url) {
        Address::Web(url) => url.to_owned(),
        Address::File(file) => paths::encode(file),
    };
    with_fragment(page, fragment)
}

impl Crawls {
    /// Looks in every crawl. If several have the page, the error says `how` to choose.
    pub(crate) fn excerpt(&self, typed: &str, how: &str) -> Result<Excerpt, Error> {
        let mut found = Vec::new();
        for crawl in self.all() {
            found.extend(crawl.database.find_arrival(typed)?.map(|arrival| (crawl, arrival)));
        }
        // One manual's link to another is no page in the first one's crawl.
        if found.iter().any(|(_, arrival)| arrival.is_page) {
            found.retain(|(_, arrival)| arrival.is_page);
        } else {
            found.truncate(1);
        }
        match found.as_slice() {
            [(crawl, Arrival { url, fragment, was_forwarded, .. })] => {
                let mut excerpt = crawl.database.excerpt(url, fragment)?;
                let forwarding = || format!("{typed} forwards to {url}, which is shown.");
                excerpt.notes.extend(was_forwarded.then(forwarding));
                Ok(excerpt)
            }
            [] => {
                let page = typed.split('#').next().unwrap_or_default();
                Err(Error::Query(unknown_page(
                    page,
                    self.all().iter().map(|crawl| &crawl.database),
                )))
            }
            several => {
                let sites = Vec::from_iter(several.iter().map(|(crawl, _)| crawl.name.as_str()));
                let sites = sites.join(", ");
                Err(Error::Query(format!(
                    "several sites have {typed}: {sites}; choose one with {how}"
                )))
            }
        }
    }
}

impl Database {
    /// `url` is as the crawl's tables have it.
    pub(crate) fn excerpt(&self, url: &str, fragment: &str) -> Result<Excerpt, Error> {
        let article = self.article(url)?;
        let notes = Vec::from_iter(self.warning(&article).map(|why| format!("warning: {why}")));
        Ok(Excerpt { selection: article.select(fragment)?, article, notes })
    }

    /// Why an article is less than its page.
    pub(crate) fn warning(&self, article: &Article) -> Option<String> {
        if !article.content.has_structure {
            return Some(self.refresh_advice());
        }
        article.content.main_text.is_empty().then(|| format!("{} has no main text", article.url))
    }

    /// Where an address leads, as a user has typed it. `None` if the crawl has not met it.
    pub(crate) fn find_arrival(&self, typed: &str) -> Result<Option<Arrival>, Error> {
        // A file's name and a script's route can have a `#` of their own.
        let splits = [Some((typed, "")), typed.rsplit_once('#')].into_iter().flatten();
        for (url, fragment) in splits.filter(|(_, fragment)| route::split(fragment).is_none()) {
            if let Some(arrival) = self.follow(url, fragment)? {
                return Ok(Some(arrival));
            }
        }
        let (page, fragment) = typed.split_once('#').unwrap_or((typed, ""));
        let Some(url) = self.find_page(page)? else { return Ok(None) };
        let Some((route, anchor)) = route::split(fragment) else {
            return self.follow(&url, fragment);
        };
        // Only a crawl with `--render` has a page for each route.
        match self.follow(&with_fragment(url.clone(), &route), anchor)? {
            None => self.follow(&url, fragment),
            arrival => Ok(arrival),
        }
    }

    /// Where a `Url` of the crawl leads, through redirects and pages that only forward.
    pub(crate) fn follow(&self, url: &str, fragment: &str) -> Result<Option<Arrival>, Error> {
        self.read(|connection| {
            let Some(found) = destination(connection, url)? else { return Ok(None) };
            let mut arrival = Arrival {
                url: found.redirect.unwrap_or_else(|| url.to_owned()),
                fragment: found.fragment.unwrap_or_else(|| fragment.to_owned()),
                is_page: found.is_page,
                was_forwarded: false,
            };
            let unforwarded = arrival.clone();
            for _ in 0..=MAX_REDIRECTS {
                let Some((url, fragment)) = forward(connection, &arrival.url)? else {
                    return Ok(Some(arrival));
                };
                let fragment = fragment.unwrap_or(arrival.fragment);
                arrival = Arrival { url, fragment, is_page: true, was_forwarded: true };
            }
            // The pages forward in a circle.
            Ok(Some(unforwarded))
        })
    }
}

/// The page and the fragment that a page forwards to, if it has nothing to read itself.
fn forward(
    connection: &Connection,
    url: &str,
) -> rusqlite::Result<Option<(String, Option<String>)>> {
    let query = "SELECT Target, Fragment FROM _Forwards
                 WHERE Url = ?1 AND EXISTS (SELECT 1 FROM Pages WHERE Pages.Url = Target)
                   AND NOT EXISTS (SELECT 1 FROM Pages WHERE Pages.Url = ?1 AND MainWords > ?2)";
    let mut statement = connection.prepare_cached(query)?;
    statement.query_row((url, MAX_FORWARDING_WORDS), |row| row.try_into()).optional()
}
