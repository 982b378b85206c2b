//! Attribute lookup, and the small grammars that hide addresses inside attribute values.

use html5ever::LocalName;
use scraper::node::Element;

/// Like `Element::attr`, which interns its name on every call.
pub(super) fn get(element: &Element, name: LocalName) -> Option<&str> {
    element.attrs.iter().find(|(key, _)| key.local == name).map(|(_, value)| &**value)
}

/// Whether a list such as `rel` or a robots directive holds a keyword.
pub(crate) fn lists(list: &str, keyword: &str) -> bool {
    let is_separator = |c: char| c == ',' || c.is_ascii_whitespace();
    list.split(is_separator).any(|item| item.eq_ignore_ascii_case(keyword))
}

/// The addresses of a `srcset`. An address runs to white space and may hold commas.
pub(super) fn srcset(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_ascii_whitespace());
        let address;
        (address, rest) = rest.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((rest, ""));
        if !address.ends_with(',') {
            rest = rest.split_once(',').map_or("", |(_descriptor, after)| after);
        }
        Some(address.trim_end_matches(',')).filter(|address| !address.is_empty())
    })
}

/// The address in a meta refresh such as `0; URL='new.html'`.
pub(super) fn refresh_target(content: &str) -> Option<&str> {
    let content = content.trim_ascii();
    let after_delay = content.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    if after_delay.len() == content.len() {
        return None;
    }
    let rest = after_delay.trim_ascii_start();
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let address = match rest.split_once('=') {
        Some((key, value)) if key.trim_ascii().eq_ignore_ascii_case("url") => value.trim_ascii(),
        _ => rest,
    };
    let address = match address.chars().next()? {
        quote @ ('"' | '\'') => address[1..].split(quote).next()?,
        _ => address,
    };
    Some(address).filter(|address| !address.is_empty())
}
