//! When the part of a link after `#` points at something.

use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};
use url::Url;

use super::Page;
use super::markdown::github;

/// What GitHub and its like put before the ids in a user's document. Their script undoes it.
const USER_CONTENT: &str = "user-content-";

/// What begins the part of a fragment that names text to highlight.
const TEXT_DIRECTIVE: &str = ":~:";

/// What an anchor's name cannot hold as a fragment.
const ESCAPED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'%').add(b'#');

/// The fragment that leads to an anchor.
pub(crate) fn encode(anchor: &str) -> String {
    utf8_percent_encode(anchor, ESCAPED).to_string()
}

/// A fragment with directives, such as `text=…`. A browser ignores those that it does not know.
pub(crate) fn with_directives<'a>(
    fragment: &str,
    directives: impl IntoIterator<Item = (&'a str, String)>,
) -> String {
    let write = |(key, value): (_, String)| {
        format!("{key}={}", utf8_percent_encode(&value, NON_ALPHANUMERIC))
    };
    match Vec::from_iter(directives.into_iter().map(write)).join("&").as_str() {
        "" => fragment.to_owned(),
        written => [fragment, TEXT_DIRECTIVE, written].concat(),
    }
}

pub(crate) fn without_directives(fragment: &str) -> &str {
    fragment.split(TEXT_DIRECTIVE).next().unwrap_or_default()
}

/// The value of one of a fragment's directives.
pub(crate) fn directive(fragment: &str, key: &str) -> Option<String> {
    let mut directives = fragment.split_once(TEXT_DIRECTIVE)?.1.split('&');
    directives.find_map(|pair| pair.strip_prefix(key)?.strip_prefix('=')).map(decode)
}

/// The name of the anchor that a fragment usually means.
pub(crate) fn decode(fragment: &str) -> String {
    percent_decode_str(fragment).decode_utf8_lossy().into_owned()
}

/// The anchors that a fragment may mean, likeliest first.
pub(crate) fn possible_names(fragment: &str, viewer: Option<Viewer>) -> Vec<String> {
    let decoded = decode(fragment);
    let mut names = vec![fragment.to_owned(), decoded.clone()];
    if viewer == Some(Viewer::GitHub) {
        let name = decoded.strip_prefix(USER_CONTENT).unwrap_or(&decoded);
        names.extend([name.to_owned(), name.to_lowercase()]);
    }
    names
}

/// The name that a fragment asks for, or `None` if it is valid on every page.
pub(crate) fn wanted(fragment: &str) -> Option<&str> {
    // Setting up a search for several bytes takes longer than a fragment takes to read.
    let directive = memchr::memchr_iter(b':', fragment.as_bytes())
        .find(|&at| fragment[at..].starts_with(TEXT_DIRECTIVE));
    let name = &fragment[..directive.unwrap_or(fragment.len())];
    let always_valid =
        name.is_empty() || name.eq_ignore_ascii_case("top") || name.starts_with(['/', '!']);
    (!always_valid).then_some(name)
}

/// The names that fragments can point at in one document.
#[derive(Default)]
pub(crate) struct Anchors<'a> {
    names: hashbrown::HashSet<&'a str>,
    viewer: Option<Viewer>,
}

impl<'a> Anchors<'a> {
    /// `names` has one on each line.
    pub(crate) fn new(names: &'a str, viewer: Option<Viewer>) -> Self {
        Self { names: names.split('\n').collect(), viewer }
    }

    /// Whether a fragment finds its anchor: as written, percent-decoded, or by the viewer's rules.
    pub(crate) fn has(&self, fragment: &str) -> bool {
        self.names.contains(fragment)
            || self.names.contains(&*decode(fragment))
            || self.viewer.is_some_and(|viewer| viewer.finds(fragment, &self.names))
    }
}

/// The anchors of a page that is read for nothing else, one per line, and its viewer. `None` if a
/// visitor finds other anchors there, since it forwards or scripts build it.
pub(crate) fn certain_anchors(page: Page, url: &Url) -> Option<(String, Option<Viewer>)> {
    if page.forwards || page.is_script_shell {
        return None;
    }
    let added: Vec<&str> =
        page.anchors.lines().filter_map(|name| name.strip_prefix(USER_CONTENT)).collect();
    let is_like_github = !added.is_empty() || url.host_str() == Some("github.com");
    let names = [page.anchors.as_str(), &added.join("\n")].join("\n");
    Some((names, page.viewer.or(is_like_github.then_some(Viewer::GitHub))))
}

/// What shows a document that is not HTML, and has rules of its own for fragments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Viewer {
    GitHub,
    Pdf,
}

impl Viewer {
    fn finds(self, fragment: &str, anchors: &hashbrown::HashSet<&str>) -> bool {
        if possible_names(fragment, Some(self)).iter().any(|name| anchors.contains(name.as_str())) {
            return true;
        }
        let fragment = decode(fragment);
        match self {
            Self::GitHub => {
                let name = fragment.strip_prefix(USER_CONTENT).unwrap_or(&fragment);
                name == "readme" || github::names_lines(name)
            }
            // Such as `page=3&zoom=100`. Only a page and a named destination can be missing.
            Self::Pdf => fragment.split(['&', '#']).all(|part| match part.split_once('=') {
                Some((key, number)) if key.eq_ignore_ascii_case("page") => {
                    anchors.contains(&*format!("page={}", number.trim_start_matches('0')))
                }
                Some(("nameddest", name)) => anchors.contains(name),
                Some(_) => true,
                None => anchors.contains(part),
            }),
        }
    }
}
