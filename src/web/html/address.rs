//! Addresses as people read them, with `%C3%A9` shown as `é`.

use std::sync::LazyLock;

use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::{Captures, Regex};

use super::direction::left_to_right;
use super::text::{shortened, text};
use crate::site::Address;
use crate::table::strip_controls;

/// A run of escapes. Those of `# % & + / = ? \` are left out: decoded, they would show another address.
static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?i)(?:%(?:[0146-9a-f][0-9a-f]|2[0-247-9ac-e]|3[0-9a-ce]|5[0-9abd-f]))+")
});
/// What cannot be seen, and so would make two addresses look the same.
static UNSEEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ +| +$| {2,}|[\p{Cc}\p{Cf}\p{Z}&&[^ ]]+"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// A crawl's `Url` for one line. A file's name is stored decoded, so a `%20` in it is meant.
pub(in crate::web) fn readable(url: &str) -> String {
    let is_encoded = Address::of(url).is_web() || url.starts_with('/');
    let encoded_from = if is_encoded { 0 } else { url.find('#').unwrap_or(url.len()) };
    let (name, encoded) = url.split_at(encoded_from);
    let decode = |run: &Captures<'_>| {
        percent_decode_str(&run[0]).decode_utf8().map_or(run[0].to_owned(), Into::into)
    };
    let encode = |run: &Captures<'_>| utf8_percent_encode(&run[0], NON_ALPHANUMERIC).to_string();
    let decoded = format!("{name}{}", ESCAPES.replace_all(encoded, decode));
    text(&UNSEEN.replace_all(&decoded, encode))
}

/// A [`readable`] address as markup.
pub(in crate::web) fn address(url: &str) -> Markup {
    html! { span.address { (left_to_right(&readable(url))) } }
}

/// What a page is called.
pub(in crate::web) fn title_or_address(title: Option<&str>, url: &str) -> Markup {
    title.map_or_else(|| address(url), |title| html! { (text(title)) })
}

/// A message for one line, with each address in it [`readable`].
pub(super) fn with_readable_addresses(message: &str) -> String {
    let word = |word| if Address::of(word).is_web() { readable(word) } else { word.to_owned() };
    text(&message.split(' ').map(word).collect::<Vec<_>>().join(" "))
}

/// A message as markup, with each address in it [`readable`].
pub(in crate::web) fn message(message: &str) -> Markup {
    left_to_right(&with_readable_addresses(message))
}

/// A value that may be prose or a list of addresses, in at most `width` columns.
pub(in crate::web) fn cell_text(value: &str, width: usize) -> Markup {
    let shown = shortened(value, width);
    let shown = strip_controls(&shown);
    let is_address =
        |item: &str| !item.contains(' ') && item.trim_end_matches('.').contains(['/', '.']);
    match shown.split(", ").all(is_address) {
        _ if shown.is_ascii() => html! { (shown) },
        true => html! { span.address { (left_to_right(&shown)) } },
        false => html! { bdi { (shown) } },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_decoded_unless_that_would_show_another_address() {
        for (url, shown) in [
            ("https://a.example/caf%C3%a9%20au%20lait", "https://a.example/café au lait"),
            ("/%E6%9D%B1%2F%E4%BA%AC?q=%26%3D%2B%25%3F%23%5C", "/東%2F京?q=%26%3D%2B%25%3F%23%5C"),
            ("/latin1-%E9", "/latin1-%E9"),
            ("/a%E2%80%AEb%0A%C2%A0c%20", "/a%E2%80%AEb%0A%C2%A0c%20"),
            ("100%20.html#caf%C3%A9", "100%20.html#café"),
            (" about.html", "%20about.html"),
        ] {
            assert_eq!(readable(url), shown);
        }
    }
}
