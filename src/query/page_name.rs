//! Finds the page that a user means by an address, a path or a file name.

use std::path::Path;

use percent_encoding::percent_decode_str;
use rusqlite::OptionalExtension;
use url::Url;

use super::{Database, nearest, sql};
use crate::Error;
use crate::page::address::{self, Naming, Resolved};

impl Database {
    /// The crawl's own `Url` for what was typed, after redirects. A page is preferred to an
    /// address that is only linked to.
    pub(crate) fn find_page(&self, typed: &str) -> Result<Option<String>, Error> {
        let spellings = match self.last_crawl()? {
            Some(crawl) => {
                let starts: Vec<_> = crawl.starts.iter().map(|start| start.page.clone()).collect();
                spellings(typed, &starts, crawl.sources.first().map(Path::new), &crawl.naming())
            }
            None => vec![typed.trim().to_owned()],
        };
        self.read(|connection| {
            let mut landing = connection.prepare(
                "SELECT target.url, target.id IN (SELECT id FROM _pages)
                 FROM _urls AS typed
                 LEFT JOIN _landings ON _landings.link = typed.id
                 JOIN _urls AS target ON target.id = coalesce(_landings.target, typed.id)
                 WHERE typed.url = ?",
            )?;
            let mut known = None;
            for spelling in &spellings {
                match landing.query_row([spelling], |row| row.try_into()).optional()? {
                    Some((url, true)) => return Ok(Some(url)),
                    Some((url, false)) => known = known.or(Some(url)),
                    None => {}
                }
            }
            Ok(known)
        })
    }

    /// A hint for a page that [`Self::find_page`] did not find.
    pub(crate) fn unknown_page(&self, typed: &str) -> String {
        let pages = sql::names(self.connection(), "SELECT Url FROM Pages");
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
}

/// What the text could stand for, likeliest first.
pub(super) fn spellings(
    typed: &str,
    starts: &[String],
    source: Option<&Path>,
    options: &Naming,
) -> Vec<String> {
    let typed = typed.trim();
    let mut spellings = vec![typed.to_owned()];
    let resolve = |base: &Url, text: &str| match address::resolve(base, text) {
        Resolved::Web(url) => Some(address::strip_params(url, &options.strip_param)),
        _ => None,
    };
    let mut urls: Vec<Url> =
        Url::parse(typed).ok().and_then(|url| resolve(&url, typed)).into_iter().collect();
    for start in starts.iter().filter_map(|start| Url::parse(start).ok()) {
        urls.extend(
            [typed, &format!("/{typed}")].into_iter().filter_map(|text| resolve(&start, text)),
        );
    }
    for url in urls.iter().map(Url::as_str) {
        spellings.extend([url.to_owned(), format!("{url}/"), url.trim_end_matches('/').to_owned()]);
    }

    // In a folder: a path from the root, from where it is published, or from the current folder.
    let path = typed.split(['#', '?']).next().unwrap_or_default();
    let base = options.base_url.as_deref().and_then(|base| Url::parse(base).ok());
    let published = base.iter().flat_map(|base| [base.as_str(), base.path()]);
    let mut paths: Vec<String> = published
        .filter_map(|it| path.strip_prefix(it.trim_end_matches('/')))
        .map(str::to_owned)
        .collect();
    paths.push(path.trim_start_matches("./").to_owned());
    if let (Ok(real), Some(source)) = (Path::new(path).canonicalize(), source) {
        let root = if source.is_dir() { source } else { source.parent().unwrap_or(source) };
        paths.extend(
            real.strip_prefix(root).map(|inside| inside.to_string_lossy().replace('\\', "/")),
        );
    }
    for path in paths {
        let file = percent_decode_str(path.trim_matches('/')).decode_utf8_lossy();
        let index = format!("{file}/index.html").trim_start_matches('/').to_owned();
        spellings.extend([file.to_string(), index, format!("{file}.html")]);
    }
    spellings
}
