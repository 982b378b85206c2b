//! Normalises a request's *target* (its path and query, as logged) to the `Url` that the crawl uses
//! for the same page, so that `Hits` joins with `Pages`.
//!
//! It consults only what the crawl stored, because a crawled folder may be on another machine.

use std::borrow::Cow;
use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use regex::{Captures, Regex};
use rusqlite::Connection;
use url::{Position, Url};

use crate::site::{Address, Site, escapes, paths, urls};
use crate::sort::IndirectSort;
use crate::store::last_crawl;
use crate::textfile::access_log::{self, secrets};

/// This origin is put before a path so that it parses as a URL, when the real host is unknown.
const PLACEHOLDER_ORIGIN: &str = "https://host.invalid";

/// Maps targets to the URLs of the stored crawl.
pub(super) struct Normaliser {
    kind: CrawlKind,
    strip_param: Vec<String>,
}

/// The kind of crawl that the file holds, which decides the form of its URLs.
enum CrawlKind {
    /// There is no crawl yet, or there is an imported one whose URLs start with `/`.
    Paths,
    Folder(Folder),
    Web(Web),
}

impl Normaliser {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let site = last_crawl(connection)?.map(|crawl| crawl.site).unwrap_or_default();
        let select_urls = |query| -> rusqlite::Result<Vec<String>> {
            connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
        };
        let pages =
            select_urls("SELECT Url FROM Pages ORDER BY Depth IS NOT 0, PageRank DESC, Url")?;
        let kind = match pages.first().map(|start| (start, Url::parse(start))) {
            Some((_, Ok(start))) if urls::is_web(&start) => CrawlKind::Web(Web::new(
                &start,
                &pages,
                &select_urls("SELECT Url FROM Resources ORDER BY Url")?,
            )),
            Some((start, _)) if !start.starts_with('/') => {
                let others = select_urls("SELECT Url FROM Resources WHERE Status = 200")?;
                CrawlKind::Folder(Folder::new(&site, pages.into_iter().chain(others).collect()))
            }
            _ => CrawlKind::Paths,
        };
        Ok(Self { kind, strip_param: site.strip_param })
    }

    /// Returns the part of a target that decides its `Url`. A folder's URLs ignore the query.
    pub(super) fn significant_part<'a>(&self, target: &'a str) -> &'a str {
        if matches!(self.kind, CrawlKind::Folder(_)) { access_log::path(target) } else { target }
    }

    /// Returns the `Url` for a target, which must start with `/`. Masks any secret in it, unless
    /// the crawl has that exact URL.
    pub(super) fn url(&self, target: &str) -> String {
        let url = self.unmasked_url(target);
        match secrets::mask(&url) {
            Cow::Owned(masked) if !self.is_crawled(&url) => masked,
            _ => url,
        }
    }

    /// Returns a new `Url` for a stored hit, if the crawl has since found the page that it was for.
    pub(super) fn updated_url(&self, stored: &str) -> Option<String> {
        if stored.starts_with('/') {
            return Some(self.url(stored)).filter(|url| url != stored);
        }
        let target = match &self.kind {
            _ if self.is_crawled(stored) => return None,
            CrawlKind::Folder(folder) if !Address::of(stored).is_web() => {
                format!("{}/{}", folder.prefix, paths::encode(paths::visitor_path(stored, false)))
            }
            CrawlKind::Folder(folder) => stored.strip_prefix(&folder.origin)?.to_owned(),
            CrawlKind::Web(web) => {
                let url =
                    Url::parse(stored).ok().filter(|url| web.hosts.contains(url.authority()))?;
                url[Position::BeforePath..].to_owned()
            }
            CrawlKind::Paths => return None,
        };
        Some(self.url(&target)).filter(|url| target.starts_with('/') && self.is_crawled(url))
    }

    fn is_crawled(&self, url: &str) -> bool {
        match &self.kind {
            CrawlKind::Paths => false,
            CrawlKind::Folder(folder) => folder.files.contains(url),
            CrawlKind::Web(web) => web.crawled_urls.contains(url),
        }
    }

    fn unmasked_url(&self, target: &str) -> String {
        let origin = match &self.kind {
            CrawlKind::Paths => PLACEHOLDER_ORIGIN,
            CrawlKind::Folder(folder) => &folder.origin,
            CrawlKind::Web(web) => &web.origin,
        };
        // `Url::join` would take the target `//x` for another host, so the two are concatenated.
        let Ok(url) = Url::parse(&[origin, &unescape(target)].concat()) else {
            return target.to_owned();
        };
        let url = urls::strip_params(urls::bare(url), &self.strip_param);
        match &self.kind {
            CrawlKind::Paths => url[Position::BeforePath..].to_owned(),
            CrawlKind::Folder(folder) => folder.file_for(url.path()),
            CrawlKind::Web(web) => web.url_for(url),
        }
    }
}

/// Turns a log's escapes (`\xC3`, `\"`, `\\`) into percent-escapes.
fn unescape(target: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\\(x[[:xdigit:]]{2}|["\\]?)"#).expect("a valid pattern"));
    ESCAPE.replace_all(target, |escape: &Captures<'_>| match &escape[1] {
        "\"" => "%22".to_owned(),
        "\\" | "" => "%5C".to_owned(),
        hex => hex.replace('x', "%").to_uppercase(),
    })
}

/// A crawled folder, whose URLs are the paths of its files.
struct Folder {
    /// The origin of `--base-url`, where the folder is published.
    origin: String,
    /// The path of `--base-url`, without its last slash.
    prefix: String,
    clean_urls: bool,
    files: HashSet<String>,
}

impl Folder {
    fn new(site: &Site, files: HashSet<String>) -> Self {
        let base = site.base();
        let origin = base
            .as_ref()
            .map_or(PLACEHOLDER_ORIGIN.into(), |base| base.origin().ascii_serialization());
        let prefix = base.as_ref().map_or("", Url::path).trim_end_matches('/').to_owned();
        Self { origin, prefix, clean_urls: site.clean_urls, files }
    }

    /// Returns the file that a link to `path` would reach, or an absolute URL if the path is outside
    /// the folder.
    fn file_for(&self, path: &str) -> String {
        let Some(inside) = paths::inside(path, &self.prefix) else {
            return [&self.origin, path].concat();
        };
        let name = paths::requested_name(inside);
        paths::find_file(&name, self.clean_urls, |file| self.files.contains(file))
            .unwrap_or_else(|| paths::missing_file(&name))
    }
}

/// A site that was crawled over HTTP, whose URLs are absolute.
struct Web {
    /// The start page's origin stands in for the scheme and host, which a target does not have.
    origin: String,
    /// Maps each target, both as written and normalised, to the crawl's URL.
    urls_by_target: HashMap<String, String>,
    crawled_urls: HashSet<String>,
    hosts: HashSet<String>,
}

impl Web {
    fn new(start: &Url, pages: &[String], resources: &[String]) -> Self {
        let parse =
            |urls: &[String]| urls.iter().flat_map(|url| Url::parse(url)).collect::<Vec<_>>();
        let mut urls = parse(pages);
        let hosts: HashSet<_> = urls.iter().map(|url| url.authority().to_owned()).collect();
        urls.extend(parse(resources).into_iter().filter(|url| hosts.contains(url.authority())));
        // If several URLs have the same target, one on the start page's host wins, and then a page
        // wins over another resource.
        urls.indirect_sort_by_key(|url| url.authority() != start.authority());
        let crawled_urls = urls.iter().map(Url::to_string).collect();
        let mut urls_by_target = HashMap::new();
        for url in urls {
            let target = &url[Position::BeforePath..];
            for key in [target.into(), escapes::normalise(target)] {
                urls_by_target.entry(key).or_insert_with(|| url.to_string());
            }
        }
        Self { origin: start.origin().ascii_serialization(), urls_by_target, crawled_urls, hosts }
    }

    fn url_for(&self, url: Url) -> String {
        let target = &url[Position::BeforePath..];
        let exact = self.urls_by_target.get(target);
        let crawled = exact.or_else(|| self.urls_by_target.get(&escapes::normalise(target)));
        crawled.cloned().unwrap_or_else(|| url.into())
    }
}
