//! Sums a document up in a few hashes that a CSRF token or a request id does not change.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::page::Link;
use crate::resource::Likeness;
use crate::site::Address;

/// A word with a digit in it is taken for a token from this length on.
const MIN_TOKEN_BYTES: usize = 8;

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
