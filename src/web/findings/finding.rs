//! One finding: its target, what is wrong with it, and the links to it.

use maud::{Markup, html};
use rusqlite::Connection;

use crate::audit::{FaultyLink, Finding, Position, split_target};
use crate::counts::counted;
use crate::site::Address;
use crate::web::html::{Links, Written, readable, text, with_readable_addresses};

/// Of one page's links to one target, a list of findings shows this many.
const LINKS_SHOWN_PER_PAGE: usize = 5;

/// All that one audit has against one target.
pub(in crate::web) struct FindingView {
    pub(in crate::web) target: Target,
    problem: String,
    fix: Option<String>,
    place: Option<Position>,
    /// The links to the target, by page. Empty if the fault is in the target itself.
    pub(in crate::web) sources: Vec<FaultyLink>,
    /// Whether the crawl before this one did not have it.
    pub(super) is_new: bool,
}

/// What a finding is about.
pub(in crate::web) struct Target {
    /// A `Url` of the crawl.
    pub(in crate::web) address: String,
    /// Empty unless the finding is about an anchor.
    pub(in crate::web) fragment: String,
    /// Whether it is a web address or a file's name, and not such as `mailto:`.
    is_on_the_web: bool,
}

impl FindingView {
    pub(super) fn new(
        connection: &Connection,
        found: Finding,
        is_new: bool,
    ) -> rusqlite::Result<Self> {
        let Finding { target, problem, fix, links: sources, position: place } = found;
        Ok(Self { target: Target::new(connection, &target)?, problem, fix, place, sources, is_new })
    }

    /// What is wrong, and the likely fix.
    pub(in crate::web) fn problem(&self) -> Markup {
        html! {
            span { (with_readable_addresses(&self.problem)) }
            (Written::new("", self.place))
            @if self.is_new { " " span.count.new { "new" } }
            @if let Some(fix) = &self.fix { small { "Likely fix: " span.address { (readable(fix)) } } }
        }
    }

    /// The links to its target of one page after another.
    pub(in crate::web) fn by_page(&self) -> impl Iterator<Item = &[FaultyLink]> {
        self.sources.chunk_by(|a, b| a.page == b.page)
    }

    /// The addresses at which it has to be mended: the pages that link to its target, or else that.
    pub(super) fn places(&self) -> impl Iterator<Item = &str> {
        let own = self.sources.is_empty().then_some(&self.target.address);
        self.by_page().map(|links| &links[0].page).chain(own).map(String::as_str)
    }
}

impl Target {
    pub(super) fn new(connection: &Connection, target: &str) -> rusqlite::Result<Self> {
        let known = split_target(connection, target)?;
        let (address, fragment) = known.unwrap_or((target, ""));
        let is_requested = connection
            .prepare_cached("SELECT 1 FROM Resources WHERE Url = ?")?
            .exists([address])?;
        Ok(Self {
            address: address.to_owned(),
            fragment: fragment.to_owned(),
            is_on_the_web: is_requested || Address::of(address).is_web(),
        })
    }

    /// Whether this is its address, with any fragment.
    pub(in crate::web) fn is(&self, url: &str) -> bool {
        match url.strip_prefix(&self.address) {
            Some(rest) if self.fragment.is_empty() => rest.is_empty(),
            Some(rest) => rest.strip_prefix('#') == Some(&self.fragment),
            None => false,
        }
    }

    pub(in crate::web) fn link(&self, links: Links<'_>) -> Markup {
        match self.is_on_the_web || links.is_served() {
            true => links.anchor(&self.address, &self.fragment),
            false => html! { span.address { (readable(&self.address)) } },
        }
    }
}

/// A line for each page, with its links to one target.
pub(in crate::web) fn linking_pages<'a>(
    pages: impl Iterator<Item = &'a [FaultyLink]>,
    links: Links<'_>,
) -> Markup {
    html! { @for sources in pages { small {
        "from " (links.address(&sources[0].page))
        @for (number, source) in sources.iter().take(LINKS_SHOWN_PER_PAGE).enumerate() {
            @if number > 0 { ";" } (how_linked(source, links))
        }
        @if sources.len() > LINKS_SHOWN_PER_PAGE {
            "; and " (counted(sources.len() - LINKS_SHOWN_PER_PAGE, "more link"))
        }
    } } }
}

/// A link's text and place, each part after a space.
pub(in crate::web) fn how_linked(source: &FaultyLink, links: Links<'_>) -> Markup {
    html! {
        @if !source.text.is_empty() { " " q dir="auto" { (text(&source.text)) } }
        @if let Some(via) = &source.via { " via " (links.address(via)) }
        (Written::new(&source.href, source.position))
    }
}
