//! What the user can ask of a crawl. Everything but credentials and `allow_private` is stored
//! with it, and the audits read it there to say what the crawl left unchecked.

mod list;
mod patterns;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::list::{AddressList, Expected, ListEntry, NamedEntry};
pub(crate) use self::patterns::patterns;
use crate::Error;
use crate::page::DocumentKind;
use crate::site::{Site, SiteKind, TRACKING_PARAMS, urls};

/// Raise this when the same bytes would give a different page, so that a refresh parses them again.
const PARSER_VERSION: u32 = 7;

/// The settings of a crawl. Each field is the flag of the same name in `crawlite crawl --help`.
// No `Debug`: `headers` holds secrets.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CrawlOptions {
    /// Read only pages within this many clicks of a start page. Without it, pages that only a
    /// sitemap or a folder lists are read too, and links are followed for 1,000 clicks.
    pub depth: Option<u32>,
    /// Stop after this many pages.
    pub max_pages: Option<u64>,
    /// Prefixes that replace the start page's folder as the part of the site to index.
    pub scope: Vec<String>,
    /// If any are given, only addresses that match one of these patterns are requested.
    pub include: Vec<String>,
    /// Addresses that match one of these patterns are never requested.
    pub exclude: Vec<String>,
    /// The most query strings to request for one path.
    pub max_variants: u32,
    /// Query parameters to drop from addresses. A final `*` stands for any ending.
    pub strip_param: Vec<String>,
    /// Check the status of links to other hosts.
    pub check_external: bool,
    /// Check their fragments too, and those of links to pages outside the scope.
    pub check_external_anchors: bool,
    /// Reuse a stored good response from another host until it is this old.
    pub recheck_after: Option<Duration>,
    /// Ask once for an address that cannot exist, so that `soft-404s` knows the site's error page.
    pub probe_404: bool,
    /// Where a folder or a preview is published. Without it, a folder's `index.html` may say so,
    /// which `none` declines.
    pub base_url: Option<String>,
    /// In a folder, let `about` mean `about.html`.
    pub clean_urls: bool,
    /// In a folder, read what symbolic links lead to even if it is outside.
    pub follow_symlinks: bool,
    /// The kinds of document besides HTML to make pages of.
    pub read: Vec<DocumentKind>,
    /// Read each page as a browser has it once its scripts have run.
    pub render: bool,
    /// Read a rendered page once this CSS selector matches, and not once the network is quiet.
    pub wait_for: Option<String>,
    /// The Chromium or Chrome to render with. It is never stored, so that a crawl file cannot name
    /// a program to run.
    #[serde(skip)]
    pub browser: Option<PathBuf>,
    /// CSS selectors of the text that counts.
    pub content: Vec<String>,
    /// CSS selectors of text that does not count.
    pub ignore_text: Vec<String>,
    /// `NAME=SELECTOR[@ATTRIBUTE]` rules that fill `Fields`.
    pub extract: Vec<String>,
    /// Requests in flight per host.
    pub concurrency: u16,
    /// Requests a second per host; zero for no limit. Without it: 20, and no limit on loopback.
    pub rate: Option<f64>,
    /// The time that one whole request may take.
    pub timeout: Duration,
    /// How often to try again after a 408, 429, 5xx or network error.
    pub retries: u32,
    /// The largest page to read, in bytes after decompression.
    pub max_body: u64,
    /// `Name: value` lines for the sources' own hosts. They are never stored.
    #[serde(skip)]
    pub headers: Vec<String>,
    /// The `User-Agent` to send in place of `crawlite/VERSION`.
    pub user_agent: Option<String>,
    /// PEM files of certificates to trust besides the system's.
    pub ca_cert: Vec<PathBuf>,
    /// Accept any certificate from the sources' own hosts. It is never stored.
    #[serde(skip)]
    pub insecure: bool,
    /// Do not obey robots.txt.
    pub ignore_robots: bool,
    /// Do not read sitemaps.
    pub no_sitemaps: bool,
    /// Request loopback, private and link-local addresses even if no source is on one. It is never
    /// stored, so that a crawl file cannot lift the guard.
    #[serde(skip)]
    pub allow_private: bool,
    /// Discard the stored crawl once the new one has its first page.
    #[serde(skip)]
    pub replace: bool,
    /// How long history is kept. Without it: as long as the stored crawl says, or else a year.
    pub keep_history: Option<Duration>,
    /// What to request in place of sources.
    pub(crate) list: Option<AddressList>,
    #[serde(skip)]
    pub(crate) untrusted: Untrusted,
    /// Whether `--no-render` was typed, as opposed to `--render` forgotten.
    #[serde(skip)]
    pub(crate) turns_render_off: bool,
}

/// The addresses that came from a file and not from the user. A stranger may have written them, so
/// they get no `-H` and do not lift the guard against private addresses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Untrusted {
    /// The sources, or the name of the list.
    pub(crate) sources: bool,
    pub(crate) base_url: bool,
}

impl Default for CrawlOptions {
    fn default() -> Self {
        Self {
            depth: None,
            max_pages: None,
            scope: Vec::new(),
            include: Vec::new(),
            exclude: Vec::new(),
            max_variants: 10_000,
            strip_param: TRACKING_PARAMS.map(String::from).into(),
            check_external: false,
            check_external_anchors: false,
            recheck_after: None,
            probe_404: false,
            base_url: None,
            clean_urls: false,
            follow_symlinks: false,
            read: Vec::new(),
            render: false,
            wait_for: None,
            browser: None,
            content: Vec::new(),
            ignore_text: Vec::new(),
            extract: Vec::new(),
            concurrency: 8,
            rate: None,
            timeout: Duration::from_secs(30),
            retries: 2,
            max_body: 32_000_000,
            headers: Vec::new(),
            user_agent: None,
            ca_cert: Vec::new(),
            insecure: false,
            ignore_robots: false,
            no_sitemaps: false,
            allow_private: false,
            replace: false,
            keep_history: None,
            list: None,
            untrusted: Untrusted::default(),
            turns_render_off: false,
        }
    }
}

impl CrawlOptions {
    /// A site of this kind, with what the options say about it.
    pub(crate) fn site(&self, kind: SiteKind, folder: Option<&Path>) -> Site {
        let base = self.base_url.as_deref().filter(|_| folder.is_some()).and_then(urls::folder);
        Site {
            kind,
            folder: folder.map(|folder| folder.to_string_lossy().into_owned()),
            base_url: base.map(String::from),
            clean_urls: self.clean_urls,
            strip_param: self.strip_param.clone(),
            ..Site::default()
        }
    }

    /// These options, and where they are silent those of a stored crawl that say which pages a site
    /// has and how they read. None of those widens what a crawl may touch.
    pub(crate) fn or_reading_of(mut self, stored: Self) -> Self {
        for (own, stored) in [
            (&mut self.include, stored.include),
            (&mut self.exclude, stored.exclude),
            (&mut self.content, stored.content),
            (&mut self.ignore_text, stored.ignore_text),
        ] {
            if own.is_empty() {
                *own = stored;
            }
        }
        self.strip_param.extend(stored.strip_param);
        self.read.extend(stored.read);
        self.clean_urls |= stored.clean_urls;
        self.untrusted.base_url |= self.base_url.is_none();
        Self { base_url: self.base_url.or(stored.base_url), ..self }
    }

    /// The `--base-url`, unless it is `none`.
    pub(crate) fn given_base_url(&self) -> Option<&str> {
        self.base_url.as_deref().filter(|text| !text.eq_ignore_ascii_case("none"))
    }

    /// That address as a folder's, with a final slash.
    pub(crate) fn base_folder(&self) -> Result<Option<Url>, Error> {
        let remedy = "give the whole published address, like https://example.org/docs/, or none";
        let parse = |text| urls::folder(text).ok_or_else(|| Error::option("--base-url", remedy));
        self.given_base_url().map(parse).transpose()
    }

    pub(crate) fn asks_other_hosts(&self) -> bool {
        self.check_external || self.check_external_anchors
    }

    pub(crate) fn reads_markdown(&self) -> bool {
        self.read.contains(&DocumentKind::Markdown)
    }

    /// As they are stored: without headers or passwords.
    pub(crate) fn to_json(&self) -> Result<String, Error> {
        let mut stored = self.clone();
        for text in stored.scope.iter_mut().chain(&mut stored.base_url) {
            if let Ok(url) = Url::parse(text) {
                *text = urls::bare(url).into();
            }
        }
        serde_json::to_string(&stored)
            .map_err(|error| Error::option("--ca-cert", error.to_string()))
    }

    /// Whether these options can leave out pages that `old` let in, `max_pages` aside.
    pub(crate) fn may_select_less_than(&self, old: &Self) -> bool {
        let adds_to = |new: &[String], old: &[String]| new.iter().any(|it| !old.contains(it));
        self.depth.unwrap_or(u32::MAX) < old.depth.unwrap_or(u32::MAX)
            || self.max_variants < old.max_variants
            || self.max_body < old.max_body
            || self.scope != old.scope
            || (self.include != old.include && !self.include.is_empty())
            || adds_to(&self.exclude, &old.exclude)
            || adds_to(&self.strip_param, &old.strip_param)
            || old.read.iter().any(|kind| !self.read.contains(kind))
            || (self.no_sitemaps && !old.no_sitemaps)
            || (!self.ignore_robots && old.ignore_robots)
    }

    /// Whether these options can leave unchecked what `old` had checked.
    pub(crate) fn may_check_less_than(&self, old: &Self) -> bool {
        self.may_select_less_than(old)
            || self.max_pages.unwrap_or(u64::MAX) < old.max_pages.unwrap_or(u64::MAX)
            || (old.asks_other_hosts() && !self.asks_other_hosts())
            || (old.check_external_anchors && !self.check_external_anchors)
            || (old.render && !self.render)
            || (old.follow_symlinks && !self.follow_symlinks)
            || (old.probe_404 && !self.probe_404)
    }

    /// A hash of all that decides a page's rows besides its bytes. `naming_hash` is the source's.
    pub(crate) fn parsing_hash(&self, naming_hash: u64) -> i64 {
        let base_url = self.base_url.as_deref().and_then(|it| Url::parse(it).ok());
        let naming = (
            naming_hash,
            &self.strip_param,
            base_url.map(|it| urls::bare(it).to_string()),
            self.clean_urls,
        );
        let reading = (self.max_body, &self.content, &self.ignore_text, &self.extract);
        let all = (PARSER_VERSION, &self.read, self.render, naming, reading);
        xxh3_64(serde_json::json!(all).to_string().as_bytes()) as i64
    }
}
