//! The parts that pages are made of. `maud` escapes all text, and only [`Links`] turns a crawled
//! address into a link.

pub(super) mod layout;
pub(super) mod paging;
pub(super) mod rows;

use std::borrow::Cow;

use maud::{Markup, html};
use unicode_width::UnicodeWidthChar;
use url::Url;
use url::form_urlencoded::Serializer;

use crate::table::strip_controls;

/// Of a title or an address. Longer ones are junk, and would push everything else off the screen.
const MAX_WIDTH: usize = 300;

/// Where links lead: to other views, or, from a file that stands alone, only to the site itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Links {
    Served,
    Standalone,
}

impl Links {
    pub(super) fn view(self, path: &str, parameters: &[(&str, &str)]) -> Option<String> {
        (self == Self::Served).then(|| href(path, parameters))
    }

    pub(super) fn page(self, url: &str) -> Option<String> {
        self.view("/page", &[("url", url)]).or_else(|| on_the_web(url).map(str::to_owned))
    }

    /// A crawled address, as a link if it can be one.
    pub(super) fn address(self, url: &str) -> Markup {
        html! { a.address href=[self.page(url)] { (text(url)) } }
    }
}

/// The address, if it is safe as an `href`. A crawled file may well be named `javascript:…`.
pub(super) fn on_the_web(url: &str) -> Option<&str> {
    let is_web = url.starts_with("http://") || url.starts_with("https://");
    (is_web && Url::parse(url).is_ok()).then_some(url)
}

pub(super) fn href(path: &str, parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    let query = Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

/// Crawled text for one line.
pub(super) fn text(crawled: &str) -> String {
    strip_controls(&shortened(crawled, MAX_WIDTH)).into_owned()
}

/// At most `width` columns of the text, a Chinese character being two.
pub(super) fn shortened(text: &str, width: usize) -> Cow<'_, str> {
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
pub(super) fn sentence(message: &str) -> Markup {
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

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// `404 Not Found`.
pub(super) fn status_name(status: i64) -> String {
    let code = u16::try_from(status).ok().and_then(|it| axum::http::StatusCode::from_u16(it).ok());
    let reason = code.and_then(|code| code.canonical_reason());
    reason.map_or(status.to_string(), |reason| format!("{status} {reason}"))
}

/// `2030-01-31T12:00:59Z` as `2030-01-31 12:00 UTC`.
pub(super) fn moment(iso: &str) -> Markup {
    html! { time datetime=(iso) { (iso.get(..16).unwrap_or(iso).replace('T', " ")) " UTC" } }
}

/// What stands where there is nothing to show.
pub(super) fn empty(title: &str, advice: Markup) -> Markup {
    html! { div.empty { p.lead { (title) } p { (advice) } } }
}

/// For a file that has only imported tables, or a crawl that has just begun.
pub(super) fn no_pages(links: Links) -> Markup {
    html! {
        section.card { (empty("No pages yet", html! {
            "Run " code { "crawlite crawl SOURCE" } " with a folder or an address."
            @if let Some(sql) = links.view("/sql", &[]) {
                " Imported tables are in the " a href=(sql) { "SQL box" } "."
            }
        })) }
    }
}

/// A figure with its name above it, and a remark below.
pub(super) fn tile(name: &str, value: &str, remark: &str, href: Option<String>) -> Markup {
    html! { a.tile href=[href] { span { (name) } " " strong { (value) } " " small { (remark) } } }
}
