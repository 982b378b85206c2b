//! A folder's robots.txt. It does not keep crawlite from the folder, but it says which sitemaps
//! there are, and which pages search engines will not read once the folder is published.

use super::Folder;
use crate::crawl::filter::Filter;
use crate::crawl::http::robots::{File, MAX_BYTES};
use crate::crawl::sitemap::{self, Location};
use crate::crawl::source::{Source, Want};
use crate::site::{Sitemaps, paths};

const FILE_NAME: &str = "robots.txt";
/// The crawler that sitemaps are written for. Without a group of its own, that of `*` holds.
const SEARCH_ENGINE: &str = "googlebot";

impl Folder {
    /// Reads the folder's sitemaps, and finds which of their entries and of `pages` are disallowed.
    pub(super) async fn sitemaps(&self, pages: &[String], filter: &Filter) -> Sitemaps {
        // A sitemap's addresses are absolute, so only the folder's own can tell which files they mean.
        if self.options.base_url.is_none() {
            return Sitemaps::default();
        }
        let robots = self.robots().await;
        let named = robots.sitemaps.iter().map(|url| self.name(url.clone()));
        let named = named.filter(|name| self.is_on_own_host(name));
        let locations = named
            .map(|name| Location { name, is_guess: false })
            .chain([Location { name: paths::SITEMAP.to_owned(), is_guess: true }])
            .filter(|_| !self.options.no_sitemaps);
        let mut sitemaps = sitemap::read(self, filter, locations.collect()).await;
        let is_disallowed = |name: &&String| {
            let path = paths::visitor_path(name, self.options.clean_urls);
            !robots.allows(&paths::below(self.base.url(), path))
        };
        if !self.options.ignore_robots {
            let all = pages.iter().chain(&sitemaps.entries);
            sitemaps.disallowed = all.filter(is_disallowed).cloned().collect();
        }
        sitemaps
    }

    /// Crawlers look for the file only at the top of a host.
    async fn robots(&self) -> File {
        let base = self.base.url();
        if base.path() != "/" || !self.is_file(FILE_NAME) {
            return File::default();
        }
        let body = self.fetch(FILE_NAME, Want::File(MAX_BYTES)).await.body;
        body.map(|body| File::parse(base, &body.bytes, SEARCH_ENGINE)).unwrap_or_default()
    }
}
