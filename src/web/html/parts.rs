//! Small pieces of markup that several views share.

use maud::{Markup, html};

use super::direction::left_to_right;
use super::links::Links;

/// `2030-01-31T12:00:59Z` as `2030-01-31 12:00 UTC`.
pub(in crate::web) fn moment(iso: &str) -> Markup {
    html! { time datetime=(iso) { (iso.get(..16).unwrap_or(iso).replace('T', " ")) " UTC" } }
}

/// The same as `2030-01-31`.
pub(in crate::web) fn day(iso: &str) -> &str {
    iso.get(..10).unwrap_or(iso)
}

/// What stands where there is nothing to show.
pub(in crate::web) fn empty(title: &str, advice: Markup) -> Markup {
    html! { div.empty { p.lead { (left_to_right(title)) } p { (advice) } } }
}

/// For a file that has only imported tables, or a crawl that has just begun.
pub(in crate::web) fn no_pages(links: Links<'_>) -> Markup {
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
pub(in crate::web) fn tile(name: &str, value: &str, remark: &str, href: Option<String>) -> Markup {
    html! { a.tile href=[href] { span { (name) } " " strong { (value) } " " small { (remark) } } }
}
