//! Crawled text and crawlite's own messages, made fit to show.

use std::borrow::Cow;

use maud::{Markup, html};
use unicode_width::UnicodeWidthChar;

use crate::table::strip_controls;

/// Of a title or an address. Longer ones are junk, and would push everything else off the screen.
const MAX_WIDTH: usize = 300;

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
    html! {
        @for (position, part) in message.split('`').enumerate() {
            @if position % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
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
