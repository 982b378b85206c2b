//! Crawls WARC archives, which hold a site that another program has already fetched.
//!
//! The archives are read once, and then stand in for a web server. Nothing is requested, and the
//! crawl's filters, limits and refreshes work as they do for a live site. The file `docs.warc.gz`
//! goes through these steps:
//!
//! 1. [`scan`] reads it from start to end, as [`records`] decompresses it and splits it into
//!    records.
//! 2. [`parse`] picks out the records that hold a [`capture`]: the response of one address at one
//!    time. [`payload`] decodes those that are pages, stylesheets or sitemaps.
//! 3. [`index`] keeps a small entry for each capture, and writes its bytes to the [`spool`] file.
//! 4. After the last archive, the index gives each revisit record the payload of its original, and
//!    selects the best capture of each address.
//! 5. The crawl starts at the archive's first page, and also visits the captures that no link leads
//!    to. [`Archive`] serves each of its requests from the spool.

mod capture;
mod head;
mod index;
mod parse;
mod payload;
mod records;
mod scan;
mod scope;
mod spool;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use tokio::sync::Semaphore;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use self::capture::{Capture, PayloadKind};
use self::head::Head;
use self::index::{CaptureIndex, SelectedCaptures};
use self::scope::ArchiveScope;
use self::spool::Spool;
use super::filter::Filter;
use super::http::coding::BodyError;
use super::http::response;
use super::sitemap::{self, Location};
use super::source::{Fetch, Handling, OpenSource, Reply, Source, Want, too_large};
use super::{CrawlOptions, Observer};
use crate::Error;
use crate::resource::{ErrorKind, Failure};
use crate::site::scope::HostKey;
use crate::site::{Sitemaps, Start};
use crate::sort::IndirectSort;

/// At most this many bodies are read from the spool before the crawl has room to take them.
const MAX_BODIES_IN_MEMORY: usize = 2;

/// Reads all the archives, and returns them as one source that is ready to be crawled.
pub(super) fn open(
    paths: &[PathBuf],
    options: &CrawlOptions,
    observer: &mut dyn Observer,
) -> Result<OpenSource, Error> {
    // The database stores the paths sorted. Reading them in that order means that a later `crawl`
    // without arguments breaks ties between captures in the same way.
    let mut paths: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
    paths.indirect_sort_by_key(|path| path.as_os_str());
    paths.dedup();
    let description = match paths.as_slice() {
        [one] => one.display().to_string(),
        many => format!("{} archives", many.len()),
    };
    if options.render {
        return Err(Error::option("--render", "it is for folders and URLs; crawl the site itself"));
    }
    let scope = ArchiveScope::parse(&options.scope)?;
    if options.asks_other_hosts() {
        observer.warning("--check-external does nothing for an archive: nothing is requested");
    }

    let filter = Filter::new(options)?;
    let mut index = CaptureIndex::new(Spool::new().map_err(spool::write_error)?);
    let mut first_damage = None;
    for path in paths {
        let damage = scan::scan_file(path, &mut index, options, observer)?;
        first_damage = first_damage.or(damage);
    }
    let may_be_start_page = |address: &str| {
        !is_robots_txt(address) && scope.contains(address) && filter.refusal(address).is_none()
    };
    let SelectedCaptures { spool, by_address: captures, first_pages } =
        index.select(may_be_start_page, observer);
    let (own_hosts, starts) = start_pages(first_pages);
    if !captures.values().any(Capture::is_page) {
        let problem = "no HTML page was captured; give an archive of successful responses, not of \
                       errors, metadata or extracted text";
        return Err(Error::source(description, problem));
    }
    let body_slots = Arc::new(Semaphore::new(MAX_BODIES_IN_MEMORY));
    let archive =
        Archive { spool, captures, scope, own_hosts, body_slots, options: options.clone() };
    // `Archive::name` escapes a link's target if only the escaped address was captured. So the set
    // of escaped addresses affects the stored links, and pages must be parsed again when it
    // changes.
    let escaped = archive.captures.keys().filter(|address| address.contains('%'));
    Ok(OpenSource {
        entries: starts.iter().map(|start| start.page.clone()).collect(),
        starts,
        listed: archive.addresses(|address, _| !is_robots_txt(address)),
        sitemaps: archive.sitemaps()?,
        naming_hash: escaped.fold(0, |hash, address| hash ^ xxh3_64(address.as_bytes())),
        is_local: true,
        damage: first_damage,
        ..OpenSource::new(Arc::new(archive), description)
    })
}

/// Returns the hosts of the start pages, and those pages.
///
/// An archiver begins with the page that it was given, but the later files of a split archive may
/// begin with any page. So an archive's first page is a start page unless its host already has one.
fn start_pages(first_pages: Vec<Start>) -> (HashSet<HostKey>, Vec<Start>) {
    let mut hosts = HashSet::new();
    let is_on_new_host =
        |start: &Start| Url::parse(&start.page).is_ok_and(|url| hosts.insert(HostKey::of(&url)));
    let starts = first_pages.into_iter().filter(is_on_new_host).collect();
    (hosts, starts)
}

/// An archiver fetches robots.txt for its own use, so the crawl visits it only if a page links to
/// it.
fn is_robots_txt(address: &str) -> bool {
    address.splitn(4, '/').nth(3) == Some("robots.txt")
}

/// Percent-encodes the characters that wget escapes and a browser sends as they are.
fn escape_like_wget(address: &str) -> String {
    let begins_escape = |offset: usize| {
        let digits = address.as_bytes().get(offset + 1..offset + 3);
        digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    };
    let mut escaped = String::with_capacity(address.len());
    for (offset, c) in address.char_indices() {
        if "[\\]^`{|}".contains(c) || (c == '%' && !begins_escape(offset)) {
            escaped.push_str(percent_encoding::percent_encode_byte(c as u8));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Serves the crawl's requests from the captures of all the archives together.
struct Archive {
    spool: Spool,
    /// The selected capture of each address.
    captures: HashMap<Box<str>, Capture>,
    scope: ArchiveScope,
    /// The hosts of the start pages. An address on any other host is marked as external.
    own_hosts: HashSet<HostKey>,
    body_slots: Arc<Semaphore>,
    options: CrawlOptions,
}

impl Archive {
    /// Returns the captured addresses that `keep` accepts, sorted so that every run visits them in
    /// the same order.
    fn addresses(&self, keep: impl Fn(&str, &Capture) -> bool) -> Vec<String> {
        let kept = self.captures.iter().filter(|(address, capture)| keep(address, capture));
        let mut addresses: Vec<String> = kept.map(|(address, _)| address.to_string()).collect();
        addresses.indirect_sort_by(Ord::cmp);
        addresses
    }

    /// Reads every captured sitemap. A page or another sitemap that one of them lists and that was
    /// not captured is dropped without an error, because the archiver may just have skipped it.
    fn sitemaps(&self) -> Result<Sitemaps, Error> {
        let captured = self.addresses(|_, capture| capture.kind == PayloadKind::Sitemap);
        let locations =
            captured.iter().map(|address| Location { name: address.clone(), is_guess: true });
        let (source, filter) = (SitemapSource(self), Filter::new(&self.options)?);
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        let runtime = runtime.map_err(|error| Error::source("the archive", error.to_string()))?;
        let mut sitemaps = runtime.block_on(sitemap::read(&source, &filter, locations.collect()));
        sitemaps
            .entries
            .retain(|page| self.captures.contains_key(&**page) && self.scope.contains(page));
        sitemaps.errors.retain(|(address, _)| captured.binary_search(address).is_ok());
        sitemaps.failing.clear();
        Ok(sitemaps)
    }

    /// Builds from a capture the reply that a request to the live site would have given.
    fn replay(&self, address: &str, want: &Want) -> io::Result<Reply> {
        let (Some(capture), Ok(url)) = (self.captures.get(address), Url::parse(address)) else {
            return Ok(Reply::default());
        };
        let head = Head::parse(self.spool.read(capture.head)?);
        let mut resource = response::resource(&url, head.status().unwrap_or(200), &head.fields);
        resource.set_external(!self.own_hosts.contains(&HostKey::of(&url)));
        let mut body = None;
        let is_wanted = match want {
            Want::File(_) => true,
            Want::Page(_) => capture.is_page(),
            Want::Stylesheet(_) => capture.kind == PayloadKind::Stylesheet,
            Want::Status | Want::AssetStatus | Want::Anchors | Want::ForBrowser(_) => false,
        };
        match capture.payload.filter(|_| is_wanted) {
            None => {}
            Some(Ok(payload)) => {
                resource.bytes = Some(payload.length as u64);
                let bytes = self.spool.read(payload)?;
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
        let name = parse::normalise(url, &self.options);
        if self.captures.contains_key(&*name) {
            return name;
        }
        let escaped = escape_like_wget(&name);
        if self.captures.contains_key(&*escaped) { escaped } else { name }
    }

    fn is_on_own_host(&self, name: &str) -> bool {
        Url::parse(name).is_ok_and(|url| self.own_hosts.contains(&HostKey::of(&url)))
    }

    fn has_page(&self, name: &str) -> bool {
        self.captures.get(name).is_some_and(Capture::is_page)
    }

    fn handling(&self, name: &str) -> Handling {
        match self.captures.get(name) {
            Some(capture) if capture.is_page() && self.scope.contains(name) => Handling::Read,
            Some(_) => Handling::Check,
            None => Handling::Ignore,
        }
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        Box::pin(async move {
            let slot = self.body_slots.clone().acquire_owned().await.ok();
            match self.replay(name, &want) {
                Ok(reply) => Reply { slot, ..reply },
                Err(error) => Failure::new(ErrorKind::Unreadable, error).into(),
            }
        })
    }
}

/// Presents the archive to the sitemap reader with every address allowed. That reader would report
/// an address with [`Handling::Ignore`] as being on another host, when it was just not captured.
struct SitemapSource<'a>(&'a Archive);

impl Source for SitemapSource<'_> {
    fn name(&self, url: Url) -> String {
        self.0.name(url)
    }

    fn handling(&self, _: &str) -> Handling {
        Handling::Read
    }

    fn fetch<'a>(&'a self, name: &'a str, want: Want) -> Fetch<'a> {
        self.0.fetch(name, want)
    }
}
