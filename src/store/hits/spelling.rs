//! Turns the path in a log into the crawl's own `Url`.
//!
//! It goes by what the crawl stored, not by the site: the folder may be on another machine.

use std::borrow::Cow;
use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use rusqlite::Connection;
use url::{Position, Url};

use crate::page::address::{self, Naming};
use crate::store::last_crawl;
use crate::textfile::access_log::{self, secrets};

const INDEX: &str = "index.html";
/// Lets a path be parsed as an address where the host does not matter.
const ANY_ORIGIN: &str = "https://host.invalid";

pub(super) struct Spelling {
    site: Site,
    strip_param: Vec<String>,
}

enum Site {
    /// There is no crawl yet, or an imported one whose addresses start with `/`.
    Paths,
    Folder(Folder),
    Web(Web),
}

impl Spelling {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let options = last_crawl(connection)?.map(|crawl| crawl.naming()).unwrap_or_default();
        let list = |query| -> rusqlite::Result<Vec<String>> {
            connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
        };
        let pages = list("SELECT Url FROM Pages ORDER BY Depth IS NOT 0, PageRank DESC, Url")?;
        let site = match pages.first().map(|main| (main, Url::parse(main))) {
            Some((_, Ok(main))) if address::is_web(&main) => {
                Site::Web(Web::new(&main, &pages, &list("SELECT Url FROM Resources ORDER BY Url")?))
            }
            Some((main, _)) if !main.starts_with('/') => {
                let others = list("SELECT Url FROM Resources WHERE Status = 200")?;
                Site::Folder(Folder::new(&options, pages.into_iter().chain(others).collect()))
            }
            _ => Site::Paths,
        };
        Ok(Self { site, strip_param: options.strip_param })
    }

    /// The start of a target that decides its `Url`.
    pub(super) fn what_matters<'a>(&self, target: &'a str) -> &'a str {
        if matches!(self.site, Site::Folder(_)) { access_log::path(target) } else { target }
    }

    /// The `Url` for a target, which starts with `/`.
    /// Secrets in it are masked, unless the crawl has that very address.
    pub(super) fn url(&self, target: &str) -> String {
        let url = self.unmasked_url(target);
        match secrets::mask(&url) {
            Cow::Owned(masked) if !self.is_known(&url) => masked,
            _ => url,
        }
    }

    /// The `Url` that a stored hit has now, if the crawl has since found the address that it meant.
    pub(super) fn newer_url(&self, stored: &str) -> Option<String> {
        if stored.starts_with('/') {
            return Some(self.url(stored)).filter(|url| url != stored);
        }
        let target = match &self.site {
            _ if self.is_known(stored) => return None,
            Site::Folder(folder) if !address::is_absolute(stored) => {
                let path = address::usual_path(stored, false);
                format!("{}/{}", folder.prefix, path)
                    .replace('%', "%25")
                    .replace('?', "%3F")
                    .replace('#', "%23")
            }
            Site::Folder(folder) => stored.strip_prefix(&folder.origin)?.to_owned(),
            Site::Web(web) => {
                let url =
                    Url::parse(stored).ok().filter(|it| web.hosts.contains(it.authority()))?;
                url[Position::BeforePath..].to_owned()
            }
            Site::Paths => return None,
        };
        Some(self.url(&target)).filter(|url| target.starts_with('/') && self.is_known(url))
    }

    fn is_known(&self, url: &str) -> bool {
        match &self.site {
            Site::Paths => false,
            Site::Folder(folder) => folder.files.contains(url),
            Site::Web(web) => web.addresses.contains(url),
        }
    }

    fn unmasked_url(&self, target: &str) -> String {
        let origin = match &self.site {
            Site::Paths => ANY_ORIGIN,
            Site::Folder(folder) => &folder.origin,
            Site::Web(web) => &web.origin,
        };
        // Not `join`, to which `//x` would be another host.
        let Ok(url) = Url::parse(&[origin, &unescape(target)].concat()) else {
            return target.to_owned();
        };
        let url = address::strip_params(address::bare(url), &self.strip_param);
        match &self.site {
            Site::Paths => url[Position::BeforePath..].to_owned(),
            Site::Folder(folder) => folder.name(url.path()),
            Site::Web(web) => web.name(url),
        }
    }
}

/// Turns a log's escapes (`\xC3`, `\"`, `\\`) into an address's.
fn unescape(target: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\\(x[[:xdigit:]]{2}|["\\]?)"#).expect("a valid pattern"));
    ESCAPE.replace_all(target, |escape: &Captures<'_>| match &escape[1] {
        "\"" => "%22".to_owned(),
        "\\" | "" => "%5C".to_owned(),
        hex => hex.replace('x', "%").to_uppercase(),
    })
}

struct Folder {
    /// Where it is published, as an origin and a path without its last slash.
    origin: String,
    prefix: String,
    clean_urls: bool,
    files: HashSet<String>,
}

impl Folder {
    fn new(options: &Naming, files: HashSet<String>) -> Self {
        let base = options.base_url.as_deref().and_then(|base| Url::parse(base).ok());
        let origin =
            base.as_ref().map_or(ANY_ORIGIN.into(), |it| it.origin().ascii_serialization());
        let prefix = decoded(base.as_ref().map_or("", Url::path)).trim_end_matches('/').to_owned();
        Self { origin, prefix, clean_urls: options.clean_urls, files }
    }

    /// The file that a link to `path` would mean, or the whole address if it is outside.
    fn name(&self, path: &str) -> String {
        let whole = decoded(path);
        let inside = whole.strip_prefix(&self.prefix);
        let Some(inside) = inside.filter(|rest| rest.is_empty() || rest.starts_with('/')) else {
            return [&self.origin, path].concat();
        };
        let name = inside.split('/').filter(|it| !it.is_empty()).collect::<Vec<_>>().join("/");
        if name.is_empty() {
            return INDEX.to_owned();
        }
        let (index, clean) = (format!("{name}/{INDEX}"), format!("{name}.html"));
        let clean = self.clean_urls.then_some(clean);
        // Likeliest first. If there is no such file, the first is the one that is missing.
        let candidates = match inside.ends_with('/') {
            true => [Some(index), clean, None],
            false => [Some(name), clean, Some(index)],
        };
        let mut candidates = candidates.iter().flatten();
        let found = candidates.clone().find(|it| self.files.contains(*it));
        found.or(candidates.next()).cloned().unwrap_or_default()
    }
}

fn decoded(path: &str) -> Cow<'_, str> {
    percent_decode_str(path).decode_utf8_lossy()
}

struct Web {
    /// That of the start page. A log does not say which host or scheme was asked.
    origin: String,
    /// The site's addresses by their path and query, both as written and [`unencoded`].
    known: HashMap<Vec<u8>, String>,
    addresses: HashSet<String>,
    hosts: HashSet<String>,
}

impl Web {
    fn new(main: &Url, pages: &[String], resources: &[String]) -> Self {
        let parse = |urls: &[String]| urls.iter().flat_map(|it| Url::parse(it)).collect::<Vec<_>>();
        let mut urls = parse(pages);
        let hosts: HashSet<_> = urls.iter().map(|url| url.authority().to_owned()).collect();
        urls.extend(parse(resources).into_iter().filter(|url| hosts.contains(url.authority())));
        // Where addresses share a path, the start page's host wins, and then a page.
        urls.sort_by_key(|url| url.authority() != main.authority());
        let addresses = urls.iter().map(Url::to_string).collect();
        let mut known = HashMap::new();
        for url in urls {
            let target = &url[Position::BeforePath..];
            for key in [target.into(), unencoded(target)] {
                known.entry(key).or_insert_with(|| url.to_string());
            }
        }
        Self { origin: main.origin().ascii_serialization(), known, addresses, hosts }
    }

    fn name(&self, url: Url) -> String {
        let target = &url[Position::BeforePath..];
        let known =
            self.known.get(target.as_bytes()).or_else(|| self.known.get(&unencoded(target)));
        known.cloned().unwrap_or_else(|| url.into())
    }
}

/// Equal for `~`, `%7e` and `%7E`, but not for `/` and `%2F`: a real delimiter is marked by a byte
/// that no text holds.
fn unencoded(target: &str) -> Vec<u8> {
    let parts = target.split_inclusive(['/', '?', '&', '=']);
    parts.flat_map(|part| percent_decode_str(part).chain([0xff])).collect()
}
