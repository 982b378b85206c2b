//! Finds the bytes of an address in HTML or CSS, given where its tag or its `url(` begins.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// The attributes whose whole value is an address, and those that have one among other things.
const PLAIN_ATTRIBUTES: [&str; 8] =
    ["href", "src", "poster", "data", "action", "cite", "background", "xlink:href"];
const MIXED_ATTRIBUTES: [&str; 3] = ["srcset", "imagesrcset", "content"];
/// How far an address may stand from the `url(` or `@import` before it.
const MAX_CSS_LEAD: usize = 100;

/// `href` is the address without character references. One tag may have it several times.
pub(super) fn spans(text: &str, start: usize, href: &str) -> Vec<Range<usize>> {
    if !text[start..].starts_with('<') {
        let end = text.ceil_char_boundary(start + MAX_CSS_LEAD + 5 * href.len());
        return Vec::from_iter(occurrences(text, start..end, href).first().cloned());
    }
    let mut found = Vec::new();
    for (name, value) in attributes(text, start) {
        let is_among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        let raw = &text[value.clone()];
        if is_among(&PLAIN_ATTRIBUTES) && without_references(raw.trim()) == href {
            let start = value.start + (raw.len() - raw.trim_start().len());
            found.push(start..start + raw.trim().len());
        } else if is_among(&MIXED_ATTRIBUTES) {
            found.extend(occurrences(text, value, href));
        }
    }
    found
}

/// Whether a page may have a `<base>` with an address.
pub(super) fn has_base(html: &str) -> bool {
    static BASE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i-u)<base\s(?u:[^>])*href").expect("a constant pattern"));
    BASE.is_match(html)
}

/// The name of each attribute of the tag at `start`, and the bytes of its value.
fn attributes(text: &str, start: usize) -> impl Iterator<Item = (&str, Range<usize>)> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^[\s/]*([^\s=/>]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?"#)
            .expect("a constant pattern")
    });
    // The tag's own name passes for an attribute without a value.
    let mut reached = start + 1;
    std::iter::from_fn(move || {
        let (found, offset) = (ATTRIBUTE.captures(&text[reached..])?, reached);
        reached += found.get_match().end();
        let value = found.iter().skip(2).flatten().next().map_or(0..0, |value| value.range());
        Some((found.get(1)?.as_str(), offset + value.start..offset + value.end))
    })
}

/// Where a stretch of the text has an address as a whole, and not as part of a longer one.
fn occurrences(text: &str, within: Range<usize>, href: &str) -> Vec<Range<usize>> {
    let piece = &text[within.clone()];
    let escaped = href.replace('&', "&amp;");
    let written = if piece.contains(&escaped) { &escaped } else { href };
    let is_boundary =
        |sign: Option<char>| sign.is_none_or(|it| it.is_whitespace() || "\"'(),;=&".contains(it));
    let spans = piece.match_indices(written).map(|(at, _)| at..at + written.len());
    spans
        .filter(|span| {
            is_boundary(piece[..span.start].chars().next_back())
                && is_boundary(piece[span.end..].chars().next())
        })
        .map(|span| within.start + span.start..within.start + span.end)
        .collect()
}

/// An attribute's value as a browser reads it.
pub(super) fn without_references(raw: &str) -> String {
    if !raw.contains('&') {
        return raw.to_owned();
    }
    let tag =
        scraper::Html::parse_fragment(&format!("<a href=\"{}\">", raw.replace('"', "&quot;")));
    let mut values = tag.root_element().child_elements().filter_map(|link| link.attr("href"));
    values.next().unwrap_or_default().to_owned()
}
