//! Finds bare addresses as GitHub's parser, cmark-gfm, does. It looks at the source, so `_`, `*` and
//! `\` inside an address are part of it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// No host's name is longer.
const MAX_HOST_CHARACTERS: usize = 255;
const FINAL_PUNCTUATION: [char; 10] = ['?', '!', '.', ',', ':', '*', '_', '~', '"', '\''];

static START_OR_BRACKET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u:https?)://|www\.|[\[\]]").expect("a valid pattern"));

/// Follows the text of one block, such as a paragraph.
#[derive(Default)]
pub(super) struct Autolinks {
    /// Inside square brackets an address is only text, even if they make no link.
    open_brackets: usize,
}

impl Autolinks {
    /// The first address that begins within `text`. It may run on to the end of `source`.
    pub(super) fn find(&mut self, source: &str, text: Range<usize>) -> Option<Range<usize>> {
        START_OR_BRACKET.find_iter(source.get(text.clone())?).find_map(|found| {
            let (before, rest) = source.split_at(text.start + found.start());
            let is_escaped = before.ends_with('\\');
            match found.as_str() {
                "[" if !is_escaped => self.open_brackets += 1,
                "]" if !is_escaped => self.open_brackets = self.open_brackets.saturating_sub(1),
                "[" | "]" => {}
                _ if self.open_brackets > 0 || !begins_address(before, found.as_str(), rest) => {}
                _ => return Some(before.len()..before.len() + address(rest).len()),
            }
            None
        })
    }
}

/// `rest` begins with `start`, which is a scheme or `www.`.
fn begins_address(before: &str, start: &str, rest: &str) -> bool {
    let (host, follows_well) = match start {
        "www." => {
            let may_precede = |sign: char| sign.is_ascii_whitespace() || "*_~(|".contains(sign);
            (rest, before.chars().next_back().is_none_or(may_precede))
        }
        _ => (&rest[start.len()..], !before.ends_with(|sign: char| sign.is_ascii_alphabetic())),
    };
    let in_host = |sign: &char| sign.is_alphanumeric() || "-_.".contains(*sign);
    let host: String = host.chars().take(MAX_HOST_CHARACTERS).take_while(in_host).collect();
    // An underscore at the very end closes emphasis.
    let mut last_labels = host.trim_end_matches('_').rsplit('.').take(2);
    follows_well
        && host.starts_with(char::is_alphanumeric)
        && host != "www."
        && !last_labels.any(|label| label.contains('_'))
}

/// The address that a text begins with, less the punctuation after it.
fn address(text: &str) -> &str {
    let is_end = |sign: char| sign.is_ascii_whitespace() || sign == '<';
    let mut address = text.split(is_end).next().unwrap_or(text);
    let mut unopened = address.matches(')').count().saturating_sub(address.matches('(').count());
    loop {
        address = address.trim_end_matches(FINAL_PUNCTUATION);
        if let Some(shorter) = address.strip_suffix(';') {
            let before_name = shorter.trim_end_matches(|sign: char| sign.is_ascii_alphabetic());
            let before_entity = before_name.strip_suffix('&').filter(|_| before_name != shorter);
            address = before_entity.unwrap_or(shorter);
        } else if let Some(shorter) = address.strip_suffix(')').filter(|_| unopened > 0) {
            (address, unopened) = (shorter, unopened - 1);
        } else {
            return address;
        }
    }
}
