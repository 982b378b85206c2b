//! WARC archives as a source: a site that was already fetched, so nothing is requested.
//!
//! The archives are read once, in order. After that they answer for any address as a server would,
//! and the crawl's filters, limits and refreshes apply unchanged.

mod capture;
mod head;
mod index;
mod payload;
mod records;
mod scope;
mod spool;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use tokio::sync::Semaphore;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use self::capture::Holds;
use self::head::Head;
use self::index::{Capture, Captures};
use self::scope::Scope;
use self::spool::Spool;
use super::filter::Filter;
use super::http::coding::BodyError;
use super::http::response;
use super::sitemap::{self, Location, Sitemaps};
use super::source::{Fetch, Plan, Reply, Site, Source, Want, too_large};
use super::{CrawlOptions, Observer};
use crate::Error;
use crate::resource::{ErrorKind, Failure};
use crate::site::Start;
use crate::site::scope::HostKey;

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
    if options.render {
        return Err(Error::option("--render", "it is for folders and URLs; crawl the site itself"));
    }
    let scope = Scope::parse(&options.scope)?;
    if options.asks_other_hosts() {
        observer.warning("--check-external does nothing for an archive: nothing is requested");
    }

    let filter = Filter::new(options)?;
    let mut may_start =
        |name: &str| !is_robots_txt(name) && scope.has(name) && filter.refusal(name).is_none();
    let Captures { spool, latest, first_pages, damage } =
        index::build(&paths, options, &mut may_start, observer)?;
    let (hosts, starts) = starts(first_pages);
    if !latest.values().any(|capture| capture.holds == Holds::Page) {
        let problem = "no HTML page was captured; give an archive of successful responses, not of \
                       errors, metadata or extracted text";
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
        naming_hash: escaped.fold(0, |sum, name| sum ^ xxh3_64(name.as_bytes())),
        is_local: true,
        damage,
        source: Arc::new(archive),
    })
}

/// An archiver begins with its seed, but the later files of a split archive begin anywhere. So an
/// archive's first page is a start page unless its host already has one.
fn starts(first_pages: Vec<Start>) -> (HashSet<HostKey>, Vec<Start>) {
    let mut hosts = HashSet::new();
    let is_new = |it: &Start| Url::parse(&it.page).is_ok_and(|url| hosts.insert(HostKey::of(&url)));
    let starts = first_pages.into_iter().filter(is_new).collect();
    (hosts, starts)
}

/// The archiver asked for this on its own account, so it counts only if a page links to it.
fn is_robots_txt(name: &str) -> bool {
    name.splitn(4, '/').nth(3) == Some("robots.txt")
}

/// wget escapes some characters that a browser sends as they are.
fn as_wget_spells(name: &str) -> String {
    let is_escape = |at: usize| {
        name.as_bytes().get(at + 1..at + 3).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit))
    };
    let mut spelt = String::with_capacity(name.len());
    for (at, c) in name.char_indices() {
        if "[\\]^`{|}".contains(c) || (c == '%' && !is_escape(at)) {
            spelt.push_str(percent_encoding::percent_encode_byte(c as u8));
        } else {
            spelt.push(c);
        }
    }
    spelt
}

struct Archive {
    spool: Spool,
    latest: HashMap<Box<str>, Capture>,
    scope: Scope,
    /// The hosts of the start pages.
    hosts: HashSet<HostKey>,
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

    /// Reads every captured sitemap. What they name and the archive lacks is no fault of theirs.
    fn sitemaps(&self) -> Result<Sitemaps, Error> {
        let names = self.names(|_, capture| capture.holds == Holds::Sitemap);
        let locations = names.iter().map(|name| Location { name: name.clone(), is_guess: true });
        let (source, filter) = (Unfiltered(self), Filter::new(&self.options)?);
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        let runtime = runtime.map_err(|error| Error::source("the archive", error.to_string()))?;
        let mut read = runtime.block_on(sitemap::read(&source, &filter, locations.collect()));
        read.entries.retain(|name| self.latest.contains_key(&**name) && self.scope.has(name));
        read.errors.retain(|(name, _)| names.binary_search(name).is_ok());
        Ok(Sitemaps { fails_for_now: false, ..read })
    }

    fn read(&self, name: &str, want: &Want) -> io::Result<Reply> {
        let (Some(capture), Ok(url)) = (self.latest.get(name), Url::parse(name)) else {
            return Ok(Reply::default());
        };
        let head = Head::parse(self.spool.get(capture.head)?);
        let mut resource = response::resource(&url, head.status().unwrap_or(200), &head.fields);
        resource.set_external(!self.hosts.contains(&HostKey::of(&url)));
        let mut body = None;
        let is_wanted = match want {
            Want::File(_) => true,
            Want::Page(_) => capture.holds == Holds::Page,
            Want::Stylesheet(_) => capture.holds == Holds::Stylesheet,
            Want::Status | Want::Anchors | Want::ForBrowser(_) => false,
        };
        match capture.body.filter(|_| is_wanted) {
            None => {}
            Some(Ok(span)) => {
                resource.bytes = Some(span.length as u64);
                let bytes = self.spool.get(span)?;
                let format = response::format(&url, &resource, &bytes);
                body = Some(response::body(bytes, &head.fields, format));
            }
            Some(Err(BodyError::TooLarge)) => {
                resource.failure = Some(too_large(self.options.max_body));
            }
            Some(Err(BodyError::Garbled | BodyError::Unsupported)) => {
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
        let escaped = as_wget_spells(&name);
        if self.latest.contains_key(&*escaped) { escaped } else { name }
    }

    fn is_on_own_host(&self, name: &str) -> bool {
        Url::parse(name).is_ok_and(|url| self.hosts.contains(&HostKey::of(&url)))
    }

    fn has_page(&self, name: &str) -> bool {
        self.latest.get(name).is_some_and(|capture| capture.holds == Holds::Page)
    }

    fn plan(&self, name: &str) -> Plan {
        match self.latest.get(name) {
            Some(capture) if capture.holds == Holds::Page && self.scope.has(name) => Plan::Read,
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
