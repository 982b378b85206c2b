//! How much of its pages a crawl stores. Every crawl parses them alike, but one that `check` makes
//! for itself is thrown away, and need not store what its audits do not read.

use hashbrown::{HashMap, HashSet};

use super::{Edge, UrlId};
use crate::page::{Kind, Link, Page};

/// `soft-404s` reads only main texts of up to this many characters, unless there is a probe.
const SHORT_TEXT_CHARACTERS: usize = 3000;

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

/// The links that get no row under [`Keep::Faults`]: those without a fragment to a file that has
/// already been read as a page. They cannot be broken, and they are a third of a manual's links.
#[derive(Default)]
pub(super) struct UnstoredValidLinks {
    read_files: HashSet<UrlId>,
    /// By page, since the walk may have to follow them again.
    edges: HashMap<UrlId, Vec<Edge>>,
}

impl UnstoredValidLinks {
    pub(super) fn add_read_file(&mut self, id: UrlId) {
        self.read_files.insert(id);
    }

    pub(super) fn edges(&self, page: UrlId) -> &[Edge] {
        self.edges.get(&page).map_or(&[], Vec::as_slice)
    }

    /// Takes a page's link if it is such a one, and returns whether it was.
    pub(super) fn take(&mut self, page: UrlId, link: &Link, edge: Edge) -> bool {
        let is_plain = link.kind == Kind::Link && link.parsable && link.fragments.is_empty();
        let is_valid = is_plain && self.read_files.contains(&edge.id());
        if is_valid {
            self.edges.entry(page).or_default().push(edge);
        }
        is_valid
    }
}
