//! A sitemap of the indexable pages, for search engines.

use std::path::Path;

use hashbrown::HashSet;
use quick_xml::escape::escape;
use url::Url;

use super::Exported;
use crate::counts::counted;
use crate::query::root::Root;
use crate::site::paths::{below, visitor_path};
use crate::sort::IndirectSort;
use crate::{Database, Error, suggest, whole_file};

/// The protocol's limits for one file. It allows 52,428,800 bytes, which leaves room for the frame.
const MAX_ADDRESSES: usize = 50_000;
const MAX_BYTES: usize = 50_000_000;

/// Each page with its canonical link as written, and what it shares with its copies. A page that
/// failed only for now is still listed.
const PAGES: &str = "
    SELECT Url, (SELECT Href FROM LinkDetails
                 WHERE Url = Page.Url AND Link = Page.Url AND Kind = 'canonical'),
           (SELECT Content FROM _PageContents WHERE Url = Page.Url)
    FROM _IndexablePages AS Page
    WHERE Url NOT IN _ErrorPages AND Url NOT IN _DisallowedAddresses";

/// A page that may be listed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// Where it is published.
    url: Url,
    /// What it shares with the pages that have the same text.
    text: Option<String>,
    /// Whether it names itself as its canonical.
    is_canonical: bool,
}

impl Database {
    /// Writes a sitemap. Past the protocol's limits, `path` is an index of further files beside it.
    pub fn export_sitemap(&self, path: impl AsRef<Path>) -> Result<Exported, Error> {
        let (path, _snapshot) = (path.as_ref(), self.snapshot()?);
        let refuse = |problem: &str| Err(Error::Check(problem.to_owned()));
        let root = self.root()?;
        if !self.read(|connection| connection.prepare("SELECT 1 FROM Pages")?.exists([]))? {
            return refuse("there are no pages to list");
        }
        let base = match &root.url {
            Some(base) => base,
            None if root.is_folder => {
                return refuse(&format!(
                    "a sitemap needs the pages' published addresses; add them with \
                     `{} crawl --base-url https://example.org/`",
                    suggest::command_for(self.path())
                ));
            }
            None => {
                return refuse(
                    "a sitemap lists the pages of one host; crawl one site into each file",
                );
            }
        };
        let preview = self.site()?.traits.preview;
        let published = |url: Url| match &preview {
            Some(preview) => preview.as_published(url),
            None => url,
        };
        let (addresses, base) = (addresses(self, &root, base)?, &published(base.clone()));
        let (own, others): (Vec<Entry>, Vec<Entry>) = addresses
            .into_iter()
            .map(|entry| Entry { url: published(entry.url), ..entry })
            .partition(|Entry { url, .. }| {
                url.host_str() == base.host_str() && url.port() == base.port()
            });
        if own.is_empty() {
            return refuse(
                "no page is indexable: each says noindex, forwards, names another canonical address \
                 or is forbidden by robots.txt",
            );
        }
        let notes = (!others.is_empty()).then(|| {
            let pages = counted(others.len(), "page");
            format!("Left out {pages} on other hosts, which need their own sitemap")
        });
        let disallowed: Vec<String> =
            self.column("SELECT Url FROM _IndexablePages WHERE Url IN _DisallowedAddresses")?;
        let forbidden = (!disallowed.is_empty()).then(|| {
            format!("Left out {} that robots.txt forbids", counted(disallowed.len(), "page"))
        });
        let (count, own) = (own.len(), without_copies(own));
        let copies = (own.len() < count).then(|| {
            format!("Left out {} with the same text as another", counted(count - own.len(), "page"))
        });
        let contents = write_files(path, self.path(), base, &own)?;
        Ok(Exported {
            contents,
            notes: notes.into_iter().chain(forbidden).chain(copies).collect(),
            gaps: self.gaps_in_pages()?,
        })
    }
}

/// Returns what was written, in words.
fn write_files(path: &Path, db: &Path, base: &Url, addresses: &[Url]) -> Result<String, Error> {
    let entries: Vec<String> = addresses.iter().map(|url| entry("url", url)).collect();
    let parts = split(&entries, MAX_ADDRESSES, MAX_BYTES);
    let pages = counted(entries.len(), "page");
    if parts.len() == 1 {
        return write_file(path, "urlset", &entries, db).map(|()| pages);
    }
    // The index is last, so that it never names a file that is missing.
    let mut index = Vec::new();
    for (number, part) in (1..).zip(&parts) {
        let name = format!("{}-{number}.xml", path.file_stem().unwrap_or_default().display());
        write_file(&path.with_file_name(&name), "urlset", part, db)?;
        index.push(entry("sitemap", &below(base, &name)));
    }
    write_file(path, "sitemapindex", &index, db)?;
    Ok(format!(
        "{pages} in {}, all to be published in {base}, and their index",
        counted(parts.len(), "file")
    ))
}

/// Where the indexable pages are published, in order.
fn addresses(database: &Database, root: &Root, base: &Url) -> Result<Vec<Entry>, Error> {
    let pages: Vec<(String, Option<String>, Option<String>)> = database.rows(PAGES)?;
    let published = |(name, canonical, text): (String, Option<String>, _)| {
        let mut url = match root.is_folder {
            false => Url::parse(&name).ok()?,
            // A file has several addresses, and its canonical link says which is meant.
            true => (canonical.as_deref().and_then(|it| Url::parse(it).ok()))
                .unwrap_or_else(|| below(base, visitor_path(&name, root.clean_urls))),
        };
        // A sitemap cannot hold a route's fragment.
        url.set_fragment(None);
        Some(Entry { url, text, is_canonical: canonical.is_some() })
    };
    let mut addresses: Vec<Entry> = pages.into_iter().filter_map(published).collect();
    addresses.indirect_sort_by(Ord::cmp);
    addresses.dedup_by(|a, b| a.url == b.url);
    Ok(addresses)
}

/// Of the pages that have the same text, keeps the canonical one, or else the shortest address.
fn without_copies(mut pages: Vec<Entry>) -> Vec<Url> {
    pages.indirect_sort_by_key(|page| (!page.is_canonical, page.url.as_str().len()));
    let mut seen = HashSet::new();
    let first_of_text =
        |Entry { url, text, .. }| text.is_none_or(|text| seen.insert(text)).then_some(url);
    let mut addresses: Vec<Url> = pages.into_iter().filter_map(first_of_text).collect();
    addresses.indirect_sort_by(Ord::cmp);
    addresses
}

fn entry(element: &str, url: &Url) -> String {
    format!("<{element}><loc>{}</loc></{element}>\n", escape(url.as_str()))
}

/// The entries in as few runs as the limits allow.
fn split(mut entries: &[String], max_entries: usize, max_bytes: usize) -> Vec<&[String]> {
    let mut parts = Vec::new();
    while !entries.is_empty() {
        let mut bytes = 0;
        let fits = |entry: &&String| {
            bytes += entry.len();
            bytes <= max_bytes
        };
        let count = entries.iter().take(max_entries).take_while(fits).count();
        let (part, rest) = entries.split_at(count.max(1));
        parts.push(part);
        entries = rest;
    }
    parts
}

fn write_file(path: &Path, element: &str, entries: &[String], db: &Path) -> Result<(), Error> {
    let text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <{element} xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n{}</{element}>\n",
        entries.concat()
    );
    whole_file::write_text(path, db, &text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_ends_at_whichever_limit_comes_first() {
        let entries = ["a", "b", "c", "long", "d"].map(String::from);
        let parts: Vec<_> = super::split(&entries, 2, 4).iter().map(|it| it.concat()).collect();
        assert_eq!(parts, ["ab", "c", "long", "d"]);
    }
}
