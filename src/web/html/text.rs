//! Crawled text and crawlite's own messages, made fit to show.

use std::borrow::Cow;
use std::sync::LazyLock;

use maud::{Markup, html};
use regex::Regex;
use unicode_width::UnicodeWidthChar;

use super::direction::left_to_right;
use crate::table::strip_controls;

/// Of a title or an address. Longer ones are junk, and would push everything else off the screen.
const MAX_WIDTH: usize = 300;

/// What a message shows as code: text in backticks, and a flag with any address after it.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`[^`]*`|\B--[a-z][a-z0-9-]*( https?://\S*[^\s.])?").expect("a valid pattern")
});

/// Crawled text for one line.
pub(in crate::web) fn text(crawled: &str) -> String {
    strip_controls(&shortened(crawled, MAX_WIDTH)).into_owned()
}

/// At most `width` columns of the text, a Chinese character being two.
pub(in crate::web) fn shortened(text: &str, width: usize) -> Cow<'_, str> {
    let mut used = 0;
    let is_over = |&(_, c): &(usize, char)| {
        used += c.width().unwrap_or(1).max(1);
        used > width
    };
    match text.char_indices().find(is_over) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()).into(),
        None => text.into(),
    }
}

/// A message in the style of the command line's, with a capital, a full stop and its `code`.
pub(in crate::web) fn sentence(message: &str) -> Markup {
    let mut message = capitalised(&shortened(message, 3 * MAX_WIDTH));
    if !message.ends_with(['.', '?']) {
        message.push('.');
    }
    let ends =
        CODE.find_iter(&message).map(|code| Some(code.as_str().trim_matches('`'))).chain([None]);
    html! { @for (prose, code) in CODE.split(&message).zip(ends) {
        (left_to_right(prose)) @if let Some(code) = code { code { (left_to_right(code)) } }
    } }
}

pub(in crate::web) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// `404 Not Found`.
pub(in crate::web) fn status_name(status: i64) -> String {
    let code = u16::try_from(status).ok().and_then(|it| axum::http::StatusCode::from_u16(it).ok());
    let reason = code.and_then(|code| code.canonical_reason());
    reason.map_or(status.to_string(), |reason| format!("{status} {reason}"))
}
