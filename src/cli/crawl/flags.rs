//! The flags of `crawl`, and how they change a set of options.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::value_parser;

use crate::sort::IndirectSort;
use crate::{CrawlOptions, DocumentKind};

// The headings of `--help`.
const SCOPE: &str = "What to crawl";
const FOLDERS: &str = "Folders and previews";
const OTHER_HOSTS: &str = "Links to other hosts";
const PAGES: &str = "How to read pages";
const REQUESTS: &str = "Requests";
const ACCESS: &str = "Logins and certificates";
const REFRESHING: &str = "Refreshing";

#[derive(clap::Args)]
pub(in crate::cli) struct Flags {
    /// Request only the URLs in this text file, data file or -, and follow their redirects; a
    /// second column says where each should land
    #[arg(long, value_name = "FILE", help_heading = SCOPE)]
    pub(in crate::cli) list: Option<PathBuf>,
    /// Read only pages within N clicks of a start page [default: 1000, and every listed page]
    #[arg(short, long, value_name = "N", help_heading = SCOPE)]
    depth: Option<u32>,
    /// Stop after N pages; a later run with a higher limit continues from there
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), help_heading = SCOPE)]
    max_pages: Option<u64>,
    /// Index the URLs with this prefix (repeatable) [default: the start page's folder]
    #[arg(long, value_name = "PREFIX", help_heading = SCOPE)]
    pub(super) scope: Vec<String>,
    /// Request only URLs that match this regular expression (repeatable)
    #[arg(long, value_name = "RE", help_heading = SCOPE)]
    pub(super) include: Vec<String>,
    /// Never request URLs that match this regular expression (repeatable)
    #[arg(long, value_name = "RE", help_heading = SCOPE)]
    exclude: Vec<String>,
    /// Request at most N query strings per path [default: 10000]
    #[arg(long, value_name = "N", help_heading = SCOPE)]
    max_variants: Option<u32>,
    /// Drop this query parameter from URLs, besides utm_*, gclid and fbclid (repeatable)
    #[arg(long, value_name = "NAME", help_heading = SCOPE)]
    strip_param: Vec<String>,
    /// Do not read sitemaps
    #[arg(long, help_heading = SCOPE)]
    no_sitemaps: bool,
    /// Request one URL that cannot exist, so that the audit soft-404s knows the site's error page
    #[arg(long, help_heading = SCOPE)]
    probe_404: bool,
    /// Skip pages larger than this, after decompression [default: 32MB]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = SCOPE)]
    max_body: Option<u64>,

    /// The URL where the site is published, or none; links under it count as internal [default: the canonical of a folder's index.html]
    #[arg(long, value_name = "URL", help_heading = FOLDERS)]
    pub(super) base_url: Option<String>,
    /// Let a link to `about` mean about.html
    #[arg(long, help_heading = FOLDERS)]
    pub(super) clean_urls: bool,
    /// Follow symbolic links, even out of the folder
    #[arg(long, help_heading = FOLDERS)]
    pub(in crate::cli) follow_symlinks: bool,

    /// Check the status of links to other hosts
    #[arg(long, help_heading = OTHER_HOSTS)]
    check_external: bool,
    /// Check those links' fragments too, which downloads their pages
    #[arg(long, help_heading = OTHER_HOSTS)]
    check_external_anchors: bool,
    /// Reuse another host's successful response for this long, such as 12h or 7d
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = OTHER_HOSTS)]
    recheck_after: Option<Duration>,

    /// Index these documents as pages too: markdown (with MDX), pdf (needs Poppler), or pdf,markdown
    #[arg(long, value_name = "KINDS", value_delimiter = ',', help_heading = PAGES)]
    #[arg(ignore_case = true, hide_possible_values = true)]
    pub(super) read: Vec<DocumentKind>,
    /// Index only the title and the text inside matches of this CSS selector (repeatable)
    #[arg(long, value_name = "SELECTOR", help_heading = PAGES)]
    content: Vec<String>,
    /// Drop the text inside matches of this CSS selector (repeatable)
    #[arg(long, value_name = "SELECTOR", help_heading = PAGES)]
    ignore_text: Vec<String>,
    /// Store each match's text or attribute in the table Fields (repeatable)
    #[arg(long, value_name = "NAME=SELECTOR[@ATTRIBUTE]", help_heading = PAGES)]
    extract: Vec<String>,
    /// Run each page's JavaScript in headless Chromium before reading it
    #[arg(long, help_heading = PAGES)]
    render: bool,
    /// With --render, read a page once this CSS selector matches [default: once the network is quiet]
    #[arg(long, value_name = "SELECTOR", help_heading = PAGES)]
    wait_for: Option<String>,
    /// The Chromium or Chrome to render with; it is never stored [default: CRAWLITE_BROWSER, or the one on PATH]
    #[arg(long, value_name = "PATH", help_heading = PAGES)]
    browser: Option<PathBuf>,

    /// Requests in flight per host [default: 8]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), help_heading = REQUESTS)]
    concurrency: Option<u16>,
    /// Requests a second per host, 0 for no limit [default: 20; no limit on loopback]
    #[arg(long, value_name = "N", value_parser = rate, help_heading = REQUESTS)]
    rate: Option<f64>,
    /// Time limit for one whole request [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = REQUESTS)]
    timeout: Option<Duration>,
    /// Retries after a 408, 429, 5xx or network error [default: 2]
    #[arg(long, value_name = "N", help_heading = REQUESTS)]
    retries: Option<u32>,
    /// The User-Agent to send [default: crawlite/VERSION]
    #[arg(long, value_name = "TEXT", help_heading = REQUESTS)]
    user_agent: Option<String>,
    /// Do not obey robots.txt
    #[arg(long, help_heading = REQUESTS)]
    ignore_robots: bool,

    /// Send this header to the sources on the command line, or with --list to --base-url's host; it is never stored (repeatable)
    #[arg(short = 'H', long = "header", value_name = "NAME: VALUE", help_heading = ACCESS)]
    headers: Vec<String>,
    /// Trust the certificates in this PEM file too (repeatable)
    #[arg(long, value_name = "FILE", help_heading = ACCESS)]
    ca_cert: Vec<PathBuf>,
    /// Accept any certificate from the sources' own hosts; it is never stored
    #[arg(long, help_heading = ACCESS)]
    insecure: bool,
    /// Request loopback, private and link-local addresses even if no source on the command line is on one; it is never stored
    #[arg(long, help_heading = ACCESS)]
    allow_private: bool,

    /// Start over, even if that loses most pages; the old crawl is kept until the new one has its first page
    #[arg(long, help_heading = REFRESHING)]
    replace: bool,
    /// Keep the history of refreshes for this long, such as 90d, 6months or 5y; later runs keep to it [default: 1y]
    #[arg(long, value_name = "DURATION", value_parser = long_duration, help_heading = REFRESHING)]
    keep_history: Option<Duration>,
}

impl Flags {
    /// `base` with each flag that was given in place of its own value.
    pub(super) fn over(self, base: CrawlOptions) -> CrawlOptions {
        fn list<T>(given: Vec<T>, base: Vec<T>) -> Vec<T> {
            if given.is_empty() { base } else { given }
        }
        let mut strip_param = base.strip_param;
        for name in self.strip_param {
            if !strip_param.contains(&name) {
                strip_param.push(name);
            }
        }
        let mut read = list(self.read, base.read);
        read.indirect_sort_by(Ord::cmp);
        read.dedup();
        // Absolute, since a bare `crawl` may repeat it from another folder.
        let ca_cert =
            self.ca_cert.into_iter().map(|path| std::path::absolute(&path).unwrap_or(path));
        CrawlOptions {
            depth: self.depth.or(base.depth),
            max_pages: self.max_pages.or(base.max_pages),
            scope: list(self.scope, base.scope),
            include: list(self.include, base.include),
            exclude: list(self.exclude, base.exclude),
            max_variants: self.max_variants.unwrap_or(base.max_variants),
            strip_param,
            check_external: self.check_external || base.check_external,
            check_external_anchors: self.check_external_anchors || base.check_external_anchors,
            recheck_after: self.recheck_after.or(base.recheck_after),
            probe_404: self.probe_404 || base.probe_404,
            list: base.list,
            base_url: self.base_url.or(base.base_url),
            clean_urls: self.clean_urls || base.clean_urls,
            follow_symlinks: self.follow_symlinks || base.follow_symlinks,
            read,
            render: self.render || base.render,
            wait_for: self.wait_for.or(base.wait_for),
            browser: self.browser,
            content: list(self.content, base.content),
            ignore_text: list(self.ignore_text, base.ignore_text),
            extract: list(self.extract, base.extract),
            concurrency: self.concurrency.unwrap_or(base.concurrency),
            rate: self.rate.or(base.rate),
            timeout: self.timeout.unwrap_or(base.timeout),
            retries: self.retries.unwrap_or(base.retries),
            max_body: self.max_body.unwrap_or(base.max_body),
            headers: self.headers,
            user_agent: self.user_agent.or(base.user_agent),
            ca_cert: list(ca_cert.collect(), base.ca_cert),
            insecure: self.insecure,
            ignore_robots: self.ignore_robots || base.ignore_robots,
            no_sitemaps: self.no_sitemaps || base.no_sitemaps,
            allow_private: self.allow_private,
            replace: self.replace,
            keep_history: self.keep_history.or(base.keep_history),
            ..CrawlOptions::default()
        }
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = text.parse::<ByteSize>().ok().map(|size| size.0);
    bytes
        .filter(|bytes| (1..=1_000_000_000).contains(bytes))
        .ok_or("write a size like 500KB or 64MB, up to 1GB")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate: &f64| rate.is_finite() && *rate >= 0.0)
        .ok_or("write a number like 5 or 0.5")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    humantime::parse_duration(text).map_err(|_| "write a number and a unit, like 30m, 12h or 7d")
}

/// `6m` is six minutes, which would delete the history of someone who meant months.
fn long_duration(text: &str) -> Result<Duration, &'static str> {
    if text.split(|sign: char| !sign.is_alphabetic()).any(|unit| unit == "m") {
        return Err("m could be minutes or months; write 6months or 6min");
    }
    duration(text).map_err(|_| "write a number and a unit, like 90d, 6months or 5y")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds =
        text.trim_end_matches('s').parse().ok().filter(|&it: &f64| it > 0.0 && it <= 86_400.0);
    seconds.map(Duration::from_secs_f64).ok_or("write a number of seconds above 0, up to 86400")
}
