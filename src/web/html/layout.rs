//! What surrounds every view: the head, the menu, and the warning that a crawl is not complete.

use axum::response::Html;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::text::text;
use crate::Ending;
use crate::web::limits::FIELD_CHARACTERS;

pub(in crate::web) const STYLE: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/overview.css"),
    include_str!("../assets/views.css"),
    include_str!("../assets/findings.css"),
    include_str!("../assets/read.css"),
);
pub(in crate::web) const ICON: &str = include_str!("../assets/icon.svg");

const MENU: [(&str, &str); 5] = [
    ("/", "Overview"),
    ("/findings", "Findings"),
    ("/search", "Search"),
    ("/reports", "Reports"),
    ("/sql", "SQL"),
];
const STANDALONE_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'";

pub(in crate::web) struct Frame<'a> {
    title: &'a str,
    path: &'a str,
    ending: Option<Ending>,
}

impl<'a> Frame<'a> {
    /// `path` is the view's own, which the menu marks.
    pub(in crate::web) fn new(title: &'a str, path: &'a str, ending: Option<Ending>) -> Self {
        Self { title, path, ending }
    }

    /// For when there is no crawl to speak of.
    pub(in crate::web) fn bare(title: &'a str) -> Self {
        Self { title, path: "", ending: None }
    }

    pub(in crate::web) fn around(&self, content: Markup) -> Html<String> {
        let head = html! {
            link rel="stylesheet" href="/assets/style.css";
            link rel="icon" href="/assets/icon.svg";
        };
        let is_here = |path: &str| self.path.split(['/', '.']).nth(1) == path.strip_prefix('/');
        let header = html! {
            a.brand href="/" { (PreEscaped(ICON)) "crawlite" }
            nav aria-label="Main" {
                @for (path, name) in MENU {
                    a href=(path) aria-current=[is_here(path).then_some("page")] { (name) }
                }
            }
            @if self.path != "/search" {
                form action="/search" role="search" autocomplete="off" {
                    input type="search" name="q" placeholder="Search the site" maxlength=(FIELD_CHARACTERS)
                        aria-label="Search the site";
                }
            }
        };
        Html(self.document(head, header, content))
    }

    fn document(&self, head: Markup, header: Markup, content: Markup) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (text(self.title)) " · crawlite" }
                    (head)
                }
                body {
                    a.skip href="#crawlite-content" { "Skip to the content" }
                    header.top { div { (header) } }
                    main #crawlite-content { (self.warning()) (content) }
                    footer { "crawlite " (env!("CARGO_PKG_VERSION")) }
                }
            }
        };
        page.into_string()
    }

    fn warning(&self) -> Markup {
        html! {
            @match self.ending {
                Some(Ending::Interrupted) => p.notice.warn role="status" {
                    "The crawl is running or was interrupted, so answers are partial. "
                    code { "crawlite crawl" } " resumes one that has stopped."
                },
                Some(Ending::Limited) => p.notice.warn role="status" {
                    "The crawl stopped at " code { "--max-pages" } ", so answers are partial."
                },
                _ => {},
            }
        }
    }
}

/// A page that needs no server and requests nothing.
pub(in crate::web) fn standalone(title: &str, ending: Option<Ending>, content: Markup) -> String {
    let head = html! {
        meta http-equiv="Content-Security-Policy" content=(STANDALONE_POLICY);
        meta name="referrer" content="no-referrer";
        link rel="icon" href={ "data:image/svg+xml," (utf8_percent_encode(ICON, NON_ALPHANUMERIC)) };
        style { (PreEscaped(STYLE)) }
    };
    let header = html! { span.brand { (PreEscaped(ICON)) "crawlite" } };
    Frame { title, path: "", ending }.document(head, header, content)
}
