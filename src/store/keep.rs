//! How much of its pages a crawl stores. Every crawl parses them alike, but one that `check` makes
//! for itself is thrown away, and need not store what its audits do not read.

use hashbrown::{HashMap, HashSet};

use super::links::LinkRow;
use super::{Edge, UrlId};
use crate::page::{Kind, Page};
use crate::site::Address;

/// `soft-404s` reads only main texts of up to this many characters, unless there is a probe.
const SHORT_TEXT_CHARACTERS: usize = 3000;

/// Further links are written at once, so that memory does not grow with the site.
const MAX_WAITING_LINKS: usize = 100_000;

/// What is stored, from least to most.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keep {
    /// Anchors, the links that may be at fault, and the text of short pages. No depths or ranks.
    Faults,
    /// All but the word index.
    Text,
    #[default]
    Everything,
}

impl Keep {
    /// Whether pages' words have to be counted.
    pub(crate) fn has_word_counts(self) -> bool {
        self > Self::Faults
    }

    /// Whether a page's text, headings and metadata are stored.
    pub(super) fn has_text_of(self, page: &Page) -> bool {
        let mut characters = page.main_texts().flat_map(str::chars);
        self > Self::Faults || characters.nth(SHORT_TEXT_CHARACTERS).is_none()
    }
}

/// The links that get no row under [`Keep::Faults`]: those to a file that is read as a page. They
/// cannot be broken, and their fragments are judged from the page's packed references.
#[derive(Default)]
pub(super) struct UnstoredValidLinks {
    read_files: HashSet<UrlId>,
    /// The links to each file that may yet be read.
    waiting: HashMap<UrlId, Vec<LinkRow>>,
    waiting_count: usize,
    /// By page, since the walk may have to follow them again.
    edges: HashMap<UrlId, Vec<Edge>>,
}

impl UnstoredValidLinks {
    pub(super) fn add_read_file(&mut self, id: UrlId) {
        self.read_files.insert(id);
        self.waiting_count -= self.waiting.remove(&id).map_or(0, |rows| rows.len());
    }

    pub(super) fn edges(&self, page: UrlId) -> &[Edge] {
        self.edges.get(&page).map_or(&[], Vec::as_slice)
    }

    /// Takes those of a page's links that are or may become such, and returns the others.
    pub(super) fn take(&mut self, page: UrlId, rows: Vec<LinkRow>) -> Vec<LinkRow> {
        let (mut others, edges) = (Vec::new(), self.edges.entry(page).or_default());
        for row in rows {
            let is_to_file = row.link.kind == Kind::Link
                && row.link.parsable
                && !Address::of(&row.link.address).is_web();
            if is_to_file && self.read_files.contains(&row.id) {
                edges.push(row.edge());
            } else if is_to_file && self.waiting_count < MAX_WAITING_LINKS {
                edges.push(row.edge());
                self.waiting.entry(row.id).or_default().push(row);
                self.waiting_count += 1;
            } else {
                others.push(row);
            }
        }
        others
    }

    /// The links whose target was never read as a page, which need their rows after all.
    pub(super) fn into_unproven(self) -> impl Iterator<Item = Vec<LinkRow>> {
        self.waiting.into_values()
    }
}
