//! What a search needs to know of a page in order to rank it and show it.

use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension};

use crate::store::UrlId;

/// A page as a list of results shows it.
pub(crate) struct Listing {
    pub(crate) url: String,
    pub(crate) title: Option<String>,
    pub(crate) pagerank: f64,
}

pub(crate) fn listing(connection: &Connection, page: UrlId) -> rusqlite::Result<Listing> {
    let query =
        "SELECT url, title, coalesce(pagerank, 0) FROM _pages JOIN _urls USING (id) WHERE id = ?";
    let (url, title, pagerank) =
        connection.prepare_cached(query)?.query_row([page], |row| row.try_into())?;
    Ok(Listing { url, title, pagerank })
}

/// Whether search engines may list a page, and whether it names itself as its canonical.
pub(crate) fn indexability(connection: &Connection, url: &str) -> rusqlite::Result<(bool, bool)> {
    let query = "SELECT EXISTS (SELECT 1 FROM _IndexablePages WHERE Url = ?1),
                        EXISTS (SELECT 1 FROM Pages WHERE Url = ?1 AND Canonical = Url)";
    connection.prepare_cached(query)?.query_row([url], |row| row.try_into())
}

/// Whether a page is the one that its host shows for a missing address.
pub(crate) fn is_hosts_404_page(connection: &Connection, url: &str) -> rusqlite::Result<bool> {
    Ok(url.contains("404")
        && connection.prepare_cached("SELECT 1 FROM _ErrorPages WHERE Url = ?")?.exists([url])?)
}

/// `None` for a page that was imported or added by hand.
pub(crate) fn text(connection: &Connection, page: UrlId) -> rusqlite::Result<Option<String>> {
    let query = "SELECT text FROM _texts WHERE page = ?";
    connection.prepare_cached(query)?.query_row([page], |row| row.get(0)).optional()
}

/// How many pages link to each of these, if any do.
pub(crate) fn incoming_links(
    connection: &Connection,
    pages: impl Iterator<Item = UrlId>,
) -> rusqlite::Result<HashMap<UrlId, f64>> {
    let ids: Vec<usize> = pages.map(UrlId::index).collect();
    // One statement for all pages, since a running crawl has no index on link targets yet.
    let query = "SELECT target, COUNT(*) FROM _links
                 WHERE counted = 1 AND target IN (SELECT value FROM json_each(?)) GROUP BY target";
    let mut statement = connection.prepare(query)?;
    statement.query_map([format!("{ids:?}")], |row| <(_, _)>::try_from(row))?.collect()
}

/// The number of pages, and the number of words in their whole texts.
pub(crate) fn count_and_total_length(connection: &Connection) -> rusqlite::Result<(f64, f64)> {
    connection.query_row("SELECT COUNT(*), total(words) FROM _pages", [], |row| row.try_into())
}

/// Every page's `Url`.
pub(crate) fn addresses(connection: &Connection) -> rusqlite::Result<Vec<(UrlId, String)>> {
    let mut statement =
        connection.prepare("SELECT id, url FROM _pages CROSS JOIN _urls USING (id)")?;
    statement.query_map([], |row| row.try_into())?.collect()
}

/// The words in a page's whole text, and what other pages call it.
pub(crate) fn length_and_link_texts(
    connection: &Connection,
    page: UrlId,
) -> rusqlite::Result<(f64, LinkTexts)> {
    let query = "SELECT words, coalesce(texts, '') FROM _pages LEFT JOIN _link_texts ON page = id
                 WHERE id = ?";
    let row = connection.prepare_cached(query)?.query_row([page], |row| row.try_into());
    let (length, lines) = row.optional()?.unwrap_or_default();
    Ok((length, LinkTexts(lines)))
}

/// The texts of the links to one page from others.
pub(crate) struct LinkTexts(String);

impl LinkTexts {
    pub(crate) fn append(&mut self, others: &Self) {
        self.0.extend(["\n", &others.0]);
    }

    /// Each text as its words with a space between them, and how many links have it.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        let lines = self.0.lines().filter_map(|line| line.split_once(' '));
        lines.map(|(links, words)| (words, links.parse::<u32>().map_or(1.0, f64::from)))
    }
}

/// What says of a page, without its text, whether it is worth reading for a query.
pub(crate) struct Summary {
    pub(crate) id: UrlId,
    /// In its whole text.
    pub(crate) words: f64,
    pub(crate) lang: Option<String>,
    pub(crate) title: Option<String>,
    pub(crate) link_texts: LinkTexts,
    /// Copies of a page share this. It is `None` if the text says nothing about the page.
    pub(crate) text_hash: Option<i64>,
}

/// Every page but those that only forward to another.
pub(crate) fn summaries(connection: &Connection) -> rusqlite::Result<Vec<Summary>> {
    let query = "SELECT id, words, lang, title, coalesce(texts, ''),
                        iif(words > 0 AND is_script_shell IS NOT 1, text_hash, NULL)
                 FROM _pages LEFT JOIN _link_texts ON page = id WHERE NOT forwards";
    let mut statement = connection.prepare_cached(query)?;
    let summaries = statement.query_map([], |row| {
        let (id, words, lang, title, texts, text_hash) = row.try_into()?;
        Ok(Summary { id, words, lang, title, link_texts: LinkTexts(texts), text_hash })
    })?;
    summaries.collect()
}
