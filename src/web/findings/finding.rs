//! One finding: its target, what is wrong with it, and the links to it.

use hashbrown::HashSet;
use maud::{Markup, html};
use rusqlite::Connection;

use crate::audit::{FaultyLink, Finding, Omission, Position, split_target};
use crate::counts::counted;
use crate::site::Address;
use crate::web::html::{Links, Written, address, message, text};

/// Of one page's links to one target, a list of findings shows this many.
const LINKS_SHOWN_PER_PAGE: usize = 5;

/// All that one audit has against one target.
pub(in crate::web) struct FindingView {
    pub(in crate::web) target: Target,
    problem: String,
    explanations: Vec<String>,
    fix: Option<String>,
    place: Option<Position>,
    /// The links to the target, by page. Empty if the fault is in the target itself.
    pub(in crate::web) sources: Vec<FaultyLink>,
    /// Whether the crawl before this one did not have it.
    pub(super) is_new: bool,
    /// The pages whose links to it are new, if it is not new itself.
    new_pages: HashSet<String>,
    /// Its place in its audit's order of reading.
    pub(super) rank: usize,
    /// Why it is left out where all audits are shown.
    pub(super) omission: Option<Omission>,
}

/// What a finding is about.
#[derive(PartialEq, Eq, Hash)]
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
        new_pages: HashSet<String>,
    ) -> rusqlite::Result<Self> {
        let Finding { target, problem, explanations, fix, links, position, triage } = found;
        Ok(Self {
            target: Target::new(connection, &target)?,
            problem,
            explanations,
            fix,
            place: position,
            sources: links,
            is_new,
            new_pages,
            rank: triage.rank,
            omission: triage.omission,
        })
    }

    /// What is wrong, and the likely fix.
    pub(in crate::web) fn problem(&self) -> Markup {
        html! {
            span { (message(&self.problem)) }
            (Written::new("", self.place))
            @if self.is_new { " " span.count.new { "new" } }
            @for explanation in &self.explanations { small { (message(explanation)) } }
            @if let Some(fix) = &self.fix { small { "Likely fix: " (address(fix)) } }
        }
    }

    /// Whether another audit's finding says why this one is there.
    pub(in crate::web) fn has_shown_cause(&self) -> bool {
        matches!(self.omission, Some(Omission::SameCauseAs(_)))
    }

    /// Whether the crawl before had this finding, but not this page's link.
    pub(in crate::web) fn is_new_on(&self, page: &str) -> bool {
        self.new_pages.contains(page)
    }

    pub(super) fn newly_linking_pages(&self) -> impl Iterator<Item = &str> {
        let pages = self.by_page().take_while(|_| !self.new_pages.is_empty());
        pages.map(|links| links[0].page.as_str()).filter(|page| self.is_new_on(page))
    }

    /// A line for each of these pages, with its links to the target.
    pub(in crate::web) fn linking_pages<'a>(
        &self,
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
            @if self.is_new_on(&sources[0].page) { " " span.count.new { "new" } }
        } } }
    }

    /// The links to its target of one page after another.
    pub(in crate::web) fn by_page(&self) -> impl Iterator<Item = &[FaultyLink]> {
        self.sources.chunk_by(|a, b| a.page == b.page)
    }

    /// The addresses at which it has to be fixed: the pages that link to its target, or else that.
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
            false => address(&self.address),
        }
    }
}

/// A link's text and place, each part after a space.
pub(in crate::web) fn how_linked(source: &FaultyLink, links: Links<'_>) -> Markup {
    html! {
        @if !source.text.is_empty() { " " q dir="auto" { (text(&source.text)) } }
        @if let Some(via) = &source.via { " via " (links.address(via)) }
        (Written::new(&source.href, source.position))
    }
}
