//! Sums a document up in a few hashes that a CSRF token or a request id does not change.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::page::{Link, Page};
use crate::resource::Likeness;
use crate::site::Address;

/// A word with a digit in it is taken for a token from this length on.
const MIN_TOKEN_BYTES: usize = 8;
/// The same for a whole `<meta>` value, where dates and versions must not be mistaken for one.
const MIN_META_TOKEN_BYTES: usize = 16;
/// Parts of the names of `<meta>` elements that differ with every request.
const PER_REQUEST_META: [&str; 7] =
    ["csrf", "xsrf", "token", "nonce", "request-id", "trace", "baggage"];

/// A hash of what a page says and links to, which decides whether a refresh calls it changed. It
/// leaves out where the links stand, times in assets' addresses, tokens in `<meta>`, and the last
/// `header_fields` fields.
pub(super) fn content_hash(page: &Page, header_fields: usize) -> u64 {
    let mut hasher = Xxh3::new();
    let state = &mut hasher;
    (&page.title, &page.description, &page.lang, &page.canonical, &page.text).hash(state);
    (page.noindex, page.indexable, page.forwards, &page.main_text, &page.anchors).hash(state);
    for it in page.sections.iter().chain(&page.definitions) {
        (it.level, &it.anchor, &it.heading).hash(state);
    }
    for it in &page.links {
        let address = if it.kind.is_hyperlink() { &it.address } else { without_time(&it.address) };
        (address, it.kind, it.nofollow, it.lacks_alt).hash(state);
    }
    for (it, href, text) in page.references.iter().filter(|(it, ..)| it.link.is_some()) {
        (text, it.anchor_in(href)).hash(state);
    }
    page.noted_links.iter().for_each(|it| (&it.href, &it.text).hash(state));
    page.meta
        .iter()
        .filter(|(name, value)| !is_per_request(name, value))
        .for_each(|it| it.hash(state));
    page.fields.iter().rev().skip(header_fields).for_each(|it| it.hash(state));
    page.script_errors.iter().for_each(|it| it.hash(state));
    hasher.finish()
}

/// An asset's address without a Unix time at the end of its query, which only defeats caches.
fn without_time(address: &str) -> &str {
    let rest = address.trim_end_matches(|each: char| each.is_ascii_digit());
    let is_time = matches!(address.len() - rest.len(), 10 | 13) && rest.ends_with(['?', '&', '=']);
    if is_time && rest.contains('?') { rest } else { address }
}

fn is_per_request(name: &str, value: &str) -> bool {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=-_".contains(&byte);
    let is_random = value.len() >= MIN_META_TOKEN_BYTES
        && value.bytes().all(is_base64)
        && value.bytes().any(|byte| byte.is_ascii_digit());
    is_random || PER_REQUEST_META.iter().any(|part| name.contains(part))
}

/// What the document at `url` has in common with its copies at other addresses.
pub(super) fn likeness<'a>(
    url: &str,
    text: &str,
    links: impl Iterator<Item = &'a Link>,
) -> Likeness {
    if !Address::of(url).is_web() {
        return Likeness::default();
    }
    let own_path = without_parameters(url);
    let relative = links.filter_map(|link| relative_path(own_path, link));
    let mut hashes: Vec<u64> = relative.map(subfolder_or_whole).map(hash_without_tokens).collect();
    let relative_links = hashes.len() as u32;
    hashes.sort_unstable();
    hashes.dedup();
    let links_hash = hashes.into_iter().fold(0, u64::wrapping_add) as u32;
    Likeness { relative_links, links_hash, text_hash: hash_without_tokens(text) as u32 }
}

/// The part of a link that would be the same in a copy of its document at another address. There is
/// one if the link is relative to the document, and not to a `<base href>` elsewhere, or if the
/// server has appended it to the document's own path.
fn relative_path<'a>(own_path: &str, link: &'a Link) -> Option<&'a str> {
    let href = without_parameters(link.href.trim());
    let has_scheme = href.split('/').next().is_some_and(|first| first.contains(':'));
    let below = |folder| without_parameters(&link.address).strip_prefix(folder)?.strip_prefix('/');
    let path = if href.starts_with('/') || has_scheme {
        below(own_path.trim_end_matches('/'))?
    } else if href.is_empty() || href.starts_with("..") {
        href
    } else {
        below(own_path.rsplit_once('/')?.0)?
    };
    Some(path).filter(|path| link.parsable && !path.is_empty())
}

/// A link into a subfolder without its file name, which a list of the latest posts may vary.
fn subfolder_or_whole(path: &str) -> &str {
    path.rfind('/').filter(|_| !path.starts_with('.')).map_or(path, |end| &path[..=end])
}

fn without_parameters(address: &str) -> &str {
    address.split(['?', '#', ';']).next().unwrap_or(address)
}

fn hash_without_tokens(text: &str) -> u64 {
    let is_separator = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'/';
    let add = |hash, part: &[u8]| match part.iter().all(is_separator) {
        true => hash,
        false => xxh3_64_with_seed(part, hash),
    };
    // Digits are rare, so the words round them are found, and all between tokens is hashed whole.
    let (bytes, mut hash, mut hashed, mut end) = (text.as_bytes(), 0, 0, 0);
    while let Some(digit) = bytes[end..].iter().position(u8::is_ascii_digit) {
        let (before, after) = bytes.split_at(end + digit);
        let start = before.iter().rposition(is_separator).map_or(0, |at| at + 1);
        end = before.len() + after.iter().position(is_separator).unwrap_or(after.len());
        if end - start >= MIN_TOKEN_BYTES {
            (hash, hashed) = (add(hash, &bytes[hashed..start]), end);
        }
    }
    add(hash, &bytes[hashed..])
}
