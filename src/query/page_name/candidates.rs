//! Lists the `Url`s that a crawl might have for an address that someone else has written.

use std::path::Path;

use url::{Position, Url};

use crate::page::address::{self, Resolved};
use crate::site::escapes::likely_forms;
use crate::site::{Site, paths, urls};

/// Parameters that advertising and mail services add, besides those the crawl was told to strip.
const TRACKING: &str = "utm_* gclid gclsrc gbraid wbraid gad_* dclid fbclid msclkid yclid twclid \
                        ttclid igshid srsltid mc_cid mc_eid _ga _gl _hsenc _hsmi mkt_tok";

/// Candidates for the crawl's `Url`, likeliest first.
#[derive(Default)]
pub(super) struct Candidates {
    /// The text itself, then other ways to write the very same address.
    pub(super) same: Vec<String>,
    /// Neighbours that are usually the same page: with a slash more or less, say.
    pub(super) guesses: Vec<String>,
}

impl Candidates {
    pub(super) fn all(self) -> Vec<String> {
        [self.same, self.guesses].concat()
    }
}

/// Knows the form of one crawl's addresses.
pub(super) struct Matcher {
    /// What a path may be relative to: a start page on each host, or a folder's `--base-url`.
    bases: Vec<Url>,
    /// Whether pages are named by their paths in a folder, rather than by whole addresses.
    is_folder: bool,
    folder: Option<String>,
    strip_param: Vec<String>,
    tracking: Vec<String>,
}

impl Matcher {
    pub(super) fn new(site: &Site) -> Self {
        let mut bases = Vec::from_iter(site.base());
        for start in site.starts.iter().filter_map(|start| web_address(&start.page)) {
            if bases.iter().all(|base| base.authority() != start.authority()) {
                bases.push(start);
            }
        }
        Self {
            // Without a start page on the web, the addresses may be paths.
            is_folder: site.is_of_files() || bases.is_empty(),
            bases,
            folder: site.folder.clone(),
            strip_param: site.strip_param.clone(),
            tracking: TRACKING.split(' ').map(String::from).collect(),
        }
    }

    /// For an address or a path from another tool's data.
    pub(super) fn of_address(&self, text: &str) -> Candidates {
        let mut found = Candidates::default();
        found.same.push(text.to_owned());
        let text = text.trim();
        if text.is_empty() || text.starts_with('#') {
            return found;
        }
        found.same.push(text.to_owned());
        if let Some(url) = web_address(text) {
            self.add_url(url, &mut found);
            return found;
        }
        if self.is_folder && (self.bases.is_empty() || !text.starts_with('/')) {
            add_file(without_query(text).trim_start_matches("./"), &mut found);
            // The addresses of an imported crawl may be paths that start with a slash.
            found.same.extend(text.split('#').next().map(String::from));
        }
        let rooted = (!text.starts_with('/')).then(|| format!("/{text}"));
        for base in &self.bases {
            for path in [Some(text), rooted.as_deref()].into_iter().flatten() {
                if let Resolved::Web(url) = address::resolve(base, path) {
                    self.add_url(url, &mut found);
                }
            }
        }
        // Analytics tools leave out the scheme.
        let with_scheme = rooted.and_then(|_| web_address(&format!("https://{text}")));
        if let Some(url) = with_scheme.filter(|url| self.base_on_host_of(url).is_some()) {
            self.add_url(url, &mut found);
        }
        found
    }

    /// For what a user typed. In a folder, that may also be a path from the folder's root or from
    /// the current folder.
    pub(super) fn of_typed(&self, text: &str) -> Candidates {
        let mut found = self.of_address(text);
        let path = without_query(text.trim());
        if self.is_folder && !path.is_empty() && web_address(path).is_none() {
            let mut files = Candidates::default();
            add_file(path, &mut files);
            if let (Ok(real), Some(folder)) = (Path::new(path).canonicalize(), &self.folder)
                && let Ok(inside) = real.strip_prefix(folder)
            {
                add_file(&inside.to_string_lossy().replace('\\', "/"), &mut files);
            }
            found.guesses.extend(files.same.into_iter().chain(files.guesses));
        }
        found
    }

    fn add_url(&self, url: Url, found: &mut Candidates) {
        let url = urls::strip_params(url, &self.strip_param);
        self.add_url_as_it_is(&url, found);

        let mut plain = urls::strip_params(url.clone(), &self.tracking);
        if let Some(base) = self.base_on_host_of(&plain) {
            let moved = [&base[..Position::BeforePath], &plain[Position::BeforePath..]].concat();
            plain = web_address(&moved).unwrap_or(plain);
        }
        if plain != url {
            let mut nearby = Candidates::default();
            self.add_url_as_it_is(&plain, &mut nearby);
            found.guesses.extend(nearby.same.into_iter().chain(nearby.guesses));
        }
    }

    fn add_url_as_it_is(&self, url: &Url, found: &mut Candidates) {
        if let Some(path) = self.path_in_folder(url) {
            return add_file(path, found);
        }
        found.same.extend(likely_forms(url.as_str()));
        let (address, query) = (&url[..Position::AfterPath], &url[Position::AfterPath..]);
        let folder = paths::stem(address, false);
        for guess in [format!("{folder}/"), folder.to_owned(), paths::index_of(folder)] {
            found.guesses.extend(likely_forms(&format!("{guess}{query}")));
        }
    }

    /// The rest of an address below the place where the crawled folder is published.
    fn path_in_folder<'a>(&self, url: &'a Url) -> Option<&'a str> {
        let base = self.bases.first().filter(|_| self.is_folder)?;
        paths::inside(&url[..Position::AfterPath], base.as_str().trim_end_matches('/'))
    }

    /// The base whose host this address is on, apart from the scheme and a `www.`.
    fn base_on_host_of(&self, url: &Url) -> Option<&Url> {
        let host = url.authority().trim_start_matches("www.");
        self.bases.iter().find(|base| base.authority().trim_start_matches("www.") == host)
    }
}

/// The files of a folder that a percent-encoded path may mean.
fn add_file(path: &str, found: &mut Candidates) {
    let name = paths::requested_name(path);
    found.same.push(paths::missing_file(&name));
    found.guesses.extend(paths::files_for(name.trim_end_matches('/'), true).map(String::from));
}

fn web_address(text: &str) -> Option<Url> {
    urls::web(text).map(urls::bare)
}

fn without_query(text: &str) -> &str {
    text.split(['#', '?']).next().unwrap_or_default()
}
