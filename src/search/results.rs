//! What a search gives back.

use std::ops::Range;

use super::best::WeightedQuery;
use super::corpus::PageId;
use super::matcher::{self, Matcher};
use super::syntax::MAX_WORDS;
use crate::counts::counted;
use crate::page::route;
use crate::sort::IndirectSort;
use crate::store::UrlId;
use crate::store::search::pages::Listing;

/// A page that matches.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Hit {
    /// Its `Url` in the tables.
    pub url: String,
    /// Its score by the chosen [`Rank`](super::Rank).
    pub score: f64,
    /// Its title, if it has one.
    pub title: Option<String>,
    /// With [`Rank::Best`](super::Rank::Best), the heading or defined term under which the answer stands.
    pub section: Option<String>,
    /// What leads to that section, as an address spells it after the `#`.
    pub fragment: Option<String>,
    /// The position of its crawl among those that were searched.
    pub(crate) crawl: usize,
    pub(crate) passage: PassageExtent,
    /// The snippet, if ranking has read the page already.
    pub(super) snippet: Option<String>,
    pub(super) id: UrlId,
}

/// Where in its page a hit's best passage is. Only [`Rank::Best`](super::Rank::Best) has passages.
#[derive(Debug, Default, Clone)]
pub(crate) struct PassageExtent {
    /// The position of the heading above it among the page's headings, from 0.
    pub(crate) heading_index: Option<usize>,
    /// If it begins with a term that has no anchor, that term's byte in the page's text.
    pub(crate) term_start: Option<usize>,
    /// From its first byte to its last.
    pub(crate) bytes: usize,
}

impl Hit {
    /// A hit on the page as a whole.
    pub(super) fn new(PageId { crawl, id }: PageId, listing: Listing, score: f64) -> Self {
        let Listing { url, title, .. } = listing;
        let (section, fragment, passage, snippet) = Default::default();
        Self { url, score, title, section, fragment, crawl, passage, snippet, id }
    }

    pub(super) fn page(&self) -> PageId {
        PageId { crawl: self.crawl, id: self.id }
    }

    /// Its `Url`, with the fragment of the section that answers if there is one.
    pub fn link(&self) -> String {
        self.link_from(&self.url)
    }

    /// The same, from another address of the page.
    pub(crate) fn link_from(&self, address: &str) -> String {
        match (&self.fragment, route::of_name(&self.url).1) {
            (None, _) => address.to_owned(),
            (Some(fragment), None) => format!("{address}#{fragment}"),
            // A route is a fragment already. Docsify reads an anchor here, and others ignore it.
            (Some(fragment), Some(route)) => {
                format!("{address}{}id={fragment}", if route.contains('?') { '&' } else { '?' })
            }
        }
    }

    /// The section's heading, unless the title says it already.
    pub(crate) fn other_section(&self) -> Option<&str> {
        let is_title =
            |heading: &str| self.title.as_deref().is_some_and(|title| title.starts_with(heading));
        self.section.as_deref().filter(|heading| !is_title(heading))
    }
}

/// A spelling correction: a word that the site lacks, and what was searched for instead.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mended {
    /// The word of the query, in lower case.
    pub typed: String,
    /// One of the site's words, or several that were run together.
    pub meant: String,
}

/// The query that was run. The results keep it in order to make snippets and highlights.
#[derive(Debug)]
pub(super) enum SearchedQuery {
    Exact(Vec<Matcher>),
    Best(WeightedQuery),
}

/// The answer to a search.
#[derive(Debug)]
#[non_exhaustive]
pub struct Results {
    /// Every matching page, best first, but for those [`unread`](Self::unread).
    pub hits: Vec<Hit>,
    /// If nothing matches: the site's words that are spelt nearly like those it lacks.
    pub suggestions: Vec<String>,
    /// The spelling corrections that [`Rank::Best`](super::Rank::Best) applied to the query.
    pub mended: Vec<Mended>,
    /// How many less likely pages that rank has not read. They have some of the words, if only in a menu.
    pub unread: usize,
    /// How many hits a search has to ask for to leave none unread.
    pub(crate) wanted_for_all: usize,
    /// What followed each `NOT`, and how many pages it ruled out.
    pub ruled_out: Vec<(String, usize)>,
    /// Whether the end of a very long query was dropped.
    pub is_shortened: bool,
    pub(super) query: SearchedQuery,
}

impl Results {
    pub(super) fn new(mut hits: Vec<Hit>, query: SearchedQuery) -> Self {
        hits.indirect_sort_by(|a, b| {
            b.score.total_cmp(&a.score).then_with(|| (&a.url, a.crawl).cmp(&(&b.url, b.crawl)))
        });
        let (suggestions, mended, ruled_out, unread, wanted_for_all) = Default::default();
        let is_shortened = false;
        Self { hits, suggestions, mended, unread, wanted_for_all, ruled_out, is_shortened, query }
    }

    /// The stretches of a text that match the query, in order and without overlap.
    pub fn highlights(&self, text: &str) -> Vec<Range<usize>> {
        let spans = match &self.query {
            SearchedQuery::Exact(terms) => {
                matcher::find_all(terms, text).into_iter().map(|(span, _term)| span).collect()
            }
            SearchedQuery::Best(query) => query.highlight_spans(text),
        };
        let mut merged: Vec<Range<usize>> = Vec::new();
        for span in spans {
            match merged.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => merged.push(span),
            }
        }
        merged
    }

    /// How to begin saying that there is no hit. Only the pages that were read are known to have none.
    pub(crate) fn no_page(&self, within: Option<&str>) -> String {
        let part = within.map(|prefix| format!(" in {prefix}")).unwrap_or_default();
        let which = if self.unread > 0 { " that was read" } else { "" };
        format!("No page{part}{which}")
    }

    /// Sentences that say how the query was understood, where a reader may not expect it.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.is_shortened {
            remarks.push(format!("Searched for the first {MAX_WORDS} words only."));
        }
        if !self.mended.is_empty() {
            let corrections = self
                .mended
                .iter()
                .map(|word| format!("'{}' instead of '{}'", word.meant, word.typed));
            remarks.push(format!("Searched for {}.", corrections.collect::<Vec<_>>().join(", ")));
        }
        for (words, pages) in &self.ruled_out {
            remarks.push(format!("NOT ruled out {} with '{words}'.", counted(pages, "page")));
        }
        remarks
    }
}
