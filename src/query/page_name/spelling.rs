//! Lists the `Url`s that a crawl might have for an address that someone else has spelt.

use std::path::Path;

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::page::address::{self, Naming, Resolved};

const INDEX: &str = "index.html";
/// Parameters that advertising and mail services add, besides those the crawl was told to strip.
const TRACKING: &str = "utm_* gclid gclsrc gbraid wbraid gad_* dclid fbclid msclkid yclid twclid \
                        ttclid igshid srsltid mc_cid mc_eid _ga _gl _hsenc _hsmi mkt_tok";

/// Candidates for the crawl's `Url`, likeliest first.
#[derive(Default)]
pub(super) struct Spellings {
    /// The text itself, then other ways to write the very same address.
    pub(super) same: Vec<String>,
    /// Neighbours that are usually the same page: with a slash more or less, say.
    pub(super) guesses: Vec<String>,
}

/// Knows how one crawl spells its addresses.
pub(super) struct Speller {
    /// What a path may be relative to: a start page on each host, or a folder's `--base-url`.
    bases: Vec<Url>,
    /// Whether pages are named by their paths in a folder, rather than by whole addresses.
    is_folder: bool,
    strip_param: Vec<String>,
    tracking: Vec<String>,
}

impl Speller {
    pub(super) fn new<'a>(starts: impl Iterator<Item = &'a str>, naming: Naming) -> Self {
        let mut bases: Vec<Url> = Vec::new();
        for start in starts.filter_map(web_address) {
            if bases.iter().all(|base| base.authority() != start.authority()) {
                bases.push(start);
            }
        }
        let is_folder = bases.is_empty();
        let published = naming.base_url.filter(|_| is_folder);
        bases.extend(
            published.and_then(|it| web_address(&format!("{}/", it.trim_end_matches('/')))),
        );
        let tracking = TRACKING.split(' ').map(String::from).collect();
        Self { bases, is_folder, strip_param: naming.strip_param, tracking }
    }

    /// For an address or a path from another tool's data.
    pub(super) fn of_address(&self, text: &str) -> Spellings {
        let mut found = Spellings::default();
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
    /// the current folder. `source` is what was crawled.
    pub(super) fn of_typed(&self, text: &str, source: Option<&Path>) -> Spellings {
        let mut found = self.of_address(text);
        let path = without_query(text.trim());
        if self.is_folder && !path.is_empty() && web_address(path).is_none() {
            let mut files = Spellings::default();
            add_file(path, &mut files);
            if let (Ok(real), Some(source)) = (Path::new(path).canonicalize(), source) {
                let root = if source.is_dir() { source } else { source.parent().unwrap_or(source) };
                if let Ok(inside) = real.strip_prefix(root) {
                    add_file(&inside.to_string_lossy().replace('\\', "/"), &mut files);
                }
            }
            found.guesses.extend(files.same.into_iter().chain(files.guesses));
        }
        found
    }

    fn add_url(&self, url: Url, found: &mut Spellings) {
        let url = address::strip_params(url, &self.strip_param);
        self.add_url_as_it_is(&url, found);

        let mut plain = address::strip_params(url.clone(), &self.tracking);
        if let Some(base) = self.base_on_host_of(&plain) {
            let moved = [&base[..Position::BeforePath], &plain[Position::BeforePath..]].concat();
            plain = web_address(&moved).unwrap_or(plain);
        }
        if plain != url {
            let mut nearby = Spellings::default();
            self.add_url_as_it_is(&plain, &mut nearby);
            found.guesses.extend(nearby.same.into_iter().chain(nearby.guesses));
        }
    }

    fn add_url_as_it_is(&self, url: &Url, found: &mut Spellings) {
        if let Some(path) = self.path_in_folder(url) {
            return add_file(path, found);
        }
        found.same.extend(escapings(url.as_str()));
        let (address, query) = (&url[..Position::AfterPath], &url[Position::AfterPath..]);
        let folder = address.strip_suffix("/index.html").unwrap_or(address).trim_end_matches('/');
        for ending in ["/", "", "/index.html"] {
            found.guesses.extend(escapings(&format!("{folder}{ending}{query}")));
        }
    }

    /// The rest of an address below the place where the crawled folder is published.
    fn path_in_folder<'a>(&self, url: &'a Url) -> Option<&'a str> {
        let base = self.bases.first().filter(|_| self.is_folder)?;
        let rest = url[..Position::AfterPath].strip_prefix(base.as_str().trim_end_matches('/'))?;
        (rest.is_empty() || rest.starts_with('/')).then_some(rest)
    }

    /// The base whose host this address is on, apart from the scheme and a `www.`.
    fn base_on_host_of(&self, url: &Url) -> Option<&Url> {
        let host = url.authority().trim_start_matches("www.");
        self.bases.iter().find(|base| base.authority().trim_start_matches("www.") == host)
    }
}

/// The files of a folder that a percent-encoded path may mean.
fn add_file(path: &str, found: &mut Spellings) {
    let decoded = percent_decode_str(path).decode_utf8_lossy();
    let name = decoded.trim_matches('/');
    if name.is_empty() {
        return found.same.push(INDEX.to_owned());
    }
    let (index, clean) = (format!("{name}/{INDEX}"), format!("{name}.html"));
    let (meant, other) =
        if path.ends_with('/') { (index, name.into()) } else { (name.into(), index) };
    found.same.push(meant);
    found.guesses.extend([other, clean]);
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(address::is_web).map(address::bare)
}

fn without_query(text: &str) -> &str {
    text.split(['#', '?']).next().unwrap_or_default()
}

/// The address, and its forms with percent escapes in upper and in lower case: sites use either.
/// In those, an escape that no tool needs to make, such as `%7E` or `%28`, is undone.
fn escapings(url: &str) -> Vec<String> {
    let mut parts = url.split('%');
    let start = parts.next().unwrap_or_default();
    let (mut upper, mut lower) = (start.to_owned(), start.to_owned());
    for part in parts {
        let escape = part.split_at_checked(2);
        match escape.and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest))) {
            Some((byte, rest))
                if byte.is_ascii_alphanumeric() || b"-._~()!*,:@".contains(&byte) =>
            {
                upper += &format!("{}{rest}", char::from(byte));
                lower += &format!("{}{rest}", char::from(byte));
            }
            Some((byte, rest)) => {
                upper += &format!("%{byte:02X}{rest}");
                lower += &format!("%{byte:02x}{rest}");
            }
            None => return vec![url.to_owned()],
        }
    }
    let mut forms = vec![url.to_owned(), upper, lower];
    forms.dedup();
    forms
}
