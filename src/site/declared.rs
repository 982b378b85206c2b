//! What a site declares about its addresses outside its pages: in sitemaps, robots.txt and
//! `_redirects`. The sources read it, and the store keeps it.

use std::collections::BTreeSet;

/// The file of redirect rules that Netlify and Cloudflare Pages read.
pub(crate) const REDIRECTS_FILE: &str = "_redirects";

/// What a site's sitemaps say.
#[derive(Default)]
pub(crate) struct Sitemaps {
    /// The listed addresses that are in scope.
    pub(crate) entries: Vec<String>,
    /// An entry, and an address that it names with `hreflang`.
    pub(crate) translations: Vec<(String, String)>,
    /// The entries and pages of a folder that its robots.txt keeps search engines from.
    pub(crate) disallowed: Vec<String>,
    /// A sitemap, and what is wrong with it.
    pub(crate) errors: Vec<(String, String)>,
    /// The sitemaps that were read. A damaged one is also `failing`.
    pub(crate) read: BTreeSet<String>,
    /// The sitemaps and robots.txt files that fail for now. What was listed before then stays listed.
    pub(crate) failing: BTreeSet<String>,
    /// Those that the server refuses with 401 or 403. The crawl treats them as absent, because some
    /// hosts refuse every missing file.
    pub(crate) refused: BTreeSet<String>,
}

impl Sitemaps {
    /// Notes a sitemap, or a file that names sitemaps, that may well be readable again later.
    pub(crate) fn add_passing_error(&mut self, name: String, error: String) {
        self.failing.insert(name.clone());
        self.errors.push((name, error));
    }

    /// The files whose pages the crawl may miss. `stored` are those of the crawl that it refreshes,
    /// whose listing stands in for a file that fails for now.
    pub(crate) fn missed(&self, stored: Option<&BTreeSet<String>>) -> BTreeSet<String> {
        let stand_in = stored.filter(|_| !self.failing.is_empty());
        let read_whole = &self.read - &self.failing;
        &(stand_in.unwrap_or(&self.failing) - &read_whole) | &self.refused
    }
}

/// A line of [`REDIRECTS_FILE`] that is judged.
#[derive(Clone)]
pub(crate) struct RuleLine {
    pub(crate) line: u32,
    /// The address that tries the rule, or the first word of a malformed line.
    pub(crate) address: String,
    pub(crate) fragment: Option<String>,
    /// Why hosts skip the line, if they do.
    pub(crate) problem: Option<String>,
}
