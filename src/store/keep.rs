//! How much of its pages a crawl stores. Every crawl parses them alike, but one that `check` makes
//! for itself is thrown away, and need not store what its audits do not read.

use crate::page::Page;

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
