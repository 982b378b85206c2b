//! WARC archives as a source: a site that was already fetched, so nothing is requested.
//!
//! The archives are read once, in order. After that they answer for any address as a server would,
//! and the crawl's filters, limits and refreshes apply unchanged.

mod capture;
mod head;
mod index;
mod payload;
mod records;
mod spool;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;
use percent_encoding::{AsciiSet, utf8_percent_encode};
use tokio::sync::Semaphore;
use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_64;

use self::capture::Holds;
use self::head::Head;
use self::index::{Capture, Captures};
use self::payload::Refusal;
use self::spool::Spool;
use super::filter::Filter;
use super::http::response;
use super::scope::{HostKey, Prefix};
use super::sitemap::{self, Location, Sitemaps};
use super::source::{Fetch, Plan, Reply, Site, Source, Want, too_large};
use super::{CrawlOptions, Observer};
use crate::Error;
use crate::page::address;
use crate::store::{ErrorKind, Failure, Start};

/// What wget escapes in an address, though a browser sends it as it is.
const ESCAPED_BY_WGET: &AsciiSet =
    &AsciiSet::EMPTY.add(b'[').add(b']').add(b'^').add(b'`').add(b'{').add(b'|').add(b'}');

pub(super) fn open(
    paths: &[PathBuf],
    options: &CrawlOptions,
    observer: &mut dyn Observer,
) -> Result<Site, Error> {
    // In the order in which they are stored, so that a bare `crawl` settles ties the same way.
    let mut paths: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
    paths.sort_by_key(|path| path.as_os_str());
    paths.dedup();
    let described = match paths.as_slice() {
        [one] => one.display().to_string(),
        many => format!("{} archives", many.len()),
    };
    let scope = options.scope.iter().map(|text| Scope::parse(text)).collect::<Result<_, _>>()?;
    if options.check_external {
        observer.warning("--check-external does nothing for an archive: nothing is requested");
    }

    let Captures { spool, latest, first_pages } = index::build(&paths, options, observer)?;
    let (hosts, starts) = starts(&paths, first_pages);
    if starts.is_empty() {
        let problem = "no HTML page was captured; give an archive of responses, not of metadata or \
                       extracted text";
        return Err(Error::source(described, problem));
    }
    let slots = Arc::new(Semaphore::new(2));
    let archive = Archive { spool, latest, scope, hosts, slots, options: options.clone() };
    // An escaped address decides how the links to it are named.
    let escaped = archive.latest.keys().filter(|name| name.contains('%'));
    Ok(Site {
        scope: described,
        entries: starts.iter().map(|start| start.page.clone()).collect(),
        starts,
        failed: Vec::new(),
        answered: Vec::new(),
        listed: archive.names(|name, _| !is_robots_txt(name)),
        sitemaps: archive.sitemaps()?,
        layout: escaped.fold(0, |sum, name| sum ^ xxh3_64(name.as_bytes())),
        is_local: true,
        source: Arc::new(archive),
    })
}

/// An archiver begins with its seed, but the later files of a split archive begin anywhere. So an
/// archive's first page is a start page unless its host already has one.
fn starts(paths: &[&Path], first_pages: Vec<Option<String>>) -> (Vec<HostKey>, Vec<Start>) {
    let (mut hosts, mut starts) = (Vec::new(), Vec::new());
    for (path, page) in paths.iter().zip(first_pages) {
        if let Some(page) = page
            && let Ok(host) = Url::parse(&page).map(|url| HostKey::of(&url))
            && !hosts.contains(&host)
        {
            hosts.push(host);
            starts.push(Start { source: path.display().to_string(), page });
        }
    }
    (hosts, starts)
}

/// The archiver asked for this on its own account, so it counts only if a page links to it.
fn is_robots_txt(name: &str) -> bool {
    name.splitn(4, '/').nth(3) == Some("robots.txt")
}

/// One value of `--scope`.
enum Scope {
    Address(Prefix),
    /// On any host.
    Path(String),
}

impl Scope {
    fn parse(text: &str) -> Result<Self, Error> {
        let is_path = text.starts_with('/');
        let whole = if is_path { format!("http://any{text}") } else { text.to_owned() };
        let remedy = "give a prefix like https://example.org/docs/ or /docs/";
        match Url::parse(&whole).ok().filter(address::is_web).map(address::bare) {
            Some(url) if is_path => Ok(Self::Path(url[Position::BeforePath..].to_owned())),
            Some(url) => Ok(Self::Address(Prefix::new(url))),
            None => Err(Error::option("--scope", remedy)),
        }
    }

    fn has(&self, url: &Url) -> bool {
        match self {
            Self::Address(prefix) => prefix.rest(url).is_some(),
            Self::Path(path) => url[Position::BeforePath..].starts_with(path),
        }
    }
}

struct Archive {
    spool: Spool,
    latest: HashMap<Box<str>, Capture>,
    scope: Vec<Scope>,
    /// The hosts of the start pages.
    hosts: Vec<HostKey>,
    slots: Arc<Semaphore>,
    options: CrawlOptions,
}

impl Archive {
    /// Captured addresses, sorted so that every run meets them in the same order.
    fn names(&self, keep: impl Fn(&str, &Capture) -> bool) -> Vec<String> {
        let kept = self.latest.iter().filter(|(name, capture)| keep(name, capture));
        let mut names: Vec<String> = kept.map(|(name, _)| name.to_string()).collect();
        names.sort_unstable();
        names
    }

    fn is_in_scope(&self, name: &str) -> bool {
        self.scope.is_empty()
            || Url::parse(name).is_ok_and(|url| self.scope.iter().any(|scope| scope.has(&url)))
    }

    /// Reads every captured sitemap. What they name and the archive lacks is no fault of theirs.
    fn sitemaps(&self) -> Result<Sitemaps, Error> {
        let names = self.names(|_, capture| capture.holds == Holds::Sitemap);
        let locations = names.iter().map(|name| Location { name: name.clone(), is_guess: true });
        let (source, filter) = (Unfiltered(self), Filter::new(&self.options)?);
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        let runtime = runtime.map_err(|error| Error::source("the archive", error.to_string()))?;
        let mut read = runtime.block_on(sitemap::read(&source, &filter, locations.collect()));
        read.entries.retain(|name| self.latest.contains_key(&**name) && self.is_in_scope(name));
        read.errors.retain(|(name, _)| names.binary_search(name).is_ok());
        Ok(Sitemaps { fails_for_now: false, ..read })
    }

    fn read(&self, name: &str, want: &Want) -> io::Result<Reply> {
        let (Some(capture), Ok(url)) = (self.latest.get(name), Url::parse(name)) else {
            return Ok(Reply::default());
        };
        let head = Head::parse(self.spool.get(capture.head)?);
        let mut resource = response::resource(&url, head.status().unwrap_or(200), &head.fields);
        resource.is_external = !self.hosts.iter().any(|host| host.has(&url));
        let mut body = None;
        match capture.body.filter(|_| !matches!(want, Want::Status)) {
            None => {}
            Some(Ok(span)) => {
                resource.bytes = Some(span.length as u64);
                body = Some(response::body(self.spool.get(span)?, &head.fields));
            }
            Some(Err(Refusal::TooLarge)) => {
                resource.failure = Some(too_large(self.options.max_body));
            }
            Some(Err(Refusal::Garbled)) => {
                let encoding = head.get("content-encoding").unwrap_or_default();
                let cause = format!("its Content-Encoding '{encoding}' cannot be unpacked");
                resource.failure = Some(Failure::new(ErrorKind::Encoding, cause));
            }
        }
        Ok(Reply { body, ..resource.into() }.renamed_by(self))
    }
}

impl Source for Archive {
    fn name(&self, url: Url) -> String {
        let name = capture::name(url, &self.options);
        if self.latest.contains_key(&*name) {
            return name;
        }
        let escaped = utf8_percent_encode(&name, ESCAPED_BY_WGET).to_string();
        if self.latest.contains_key(&*escaped) { escaped } else { name }
    }

    fn plan(&self, name: &str) -> Plan {
        match self.latest.get(name) {
            Some(capture) if capture.holds == Holds::Page && self.is_in_scope(name) => Plan::Read,
            Some(_) => Plan::Check,
            None => Plan::Ignore,
        }
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        Box::pin(async move {
            let slot = self.slots.clone().acquire_owned().await.ok();
            match self.read(name, &want) {
                Ok(reply) => Reply { slot, ..reply },
                Err(error) => Failure::new(ErrorKind::Unreadable, error).into(),
            }
        })
    }
}

/// The archive as the sitemap reader sees it, which takes an ignored address for another site's.
struct Unfiltered<'a>(&'a Archive);

impl Source for Unfiltered<'_> {
    fn name(&self, url: Url) -> String {
        self.0.name(url)
    }

    fn plan(&self, _: &str) -> Plan {
        Plan::Read
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        self.0.fetch(name, want)
    }
}
