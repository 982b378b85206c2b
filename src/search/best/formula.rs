//! The score of `--rank best`, from the parts that `measures` takes. `docs/search.md` explains it.
//!
//! Each measure below runs from 0 to 1, and the weights are round numbers on purpose.

/// BM25's customary constants: how soon repeats stop counting, and how much length discounts them.
const K1: f64 = 1.2;
const B: f64 = 0.75;

/// How closely a word of the site stands for a word of the query.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Exact,
    /// The same but for accents, vowel marks or width.
    Folded,
    /// Several words of the query as one, like `work_mem` for `work mem`.
    Joined,
    /// Another form of the word.
    Stem,
    /// A name or a compound that has the word in it.
    Part,
    PartStem,
}

impl Likeness {
    /// What an occurrence counts for.
    pub(super) fn strength(self) -> f64 {
        match self {
            Self::Exact => 1.0,
            Self::Folded | Self::Joined => 0.9,
            Self::Stem => 0.75,
            Self::Part => 0.5,
            Self::PartStem => 0.375,
        }
    }

    pub(super) fn is_same_word(self) -> bool {
        matches!(self, Self::Exact | Self::Folded)
    }
}

/// What is known of a page without reading it.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Names {
    /// How much of the query the title has.
    pub(super) title_has: f64,
    /// How well the title names it.
    pub(super) title: f64,
    /// How well the best of the links to the page does.
    pub(super) best_link: f64,
    pub(super) links: Votes,
}

/// What one section has of the query.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Section {
    pub(super) text: f64,
    pub(super) nearby: f64,
    pub(super) pairs: f64,
    /// How well its heading or its anchor names the query.
    pub(super) heading: f64,
    pub(super) links: Votes,
}

impl Names {
    pub(super) fn score(&self) -> f64 {
        (self.title_has + self.title + self.best_link) / 2.0 + self.links.measure() / 4.0
    }
}

impl Section {
    pub(super) fn score(&self) -> f64 {
        self.text + self.links.measure() + (self.nearby + self.pairs + self.heading) / 2.0
    }
}

/// The links that call a page or a section by the query.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Votes(f64);

impl Votes {
    /// Squared, so that many links that share one word with the query do not pass for one that is it.
    pub(super) fn add(&mut self, naming: f64, links: f64) {
        self.0 += naming * naming * links;
    }

    fn measure(self) -> f64 {
        saturate(self.0)
    }
}

/// Rises from 0 towards 1 as something is repeated.
pub(super) fn saturate(count: f64) -> f64 {
    count / (count + K1)
}

/// The odds against a page or a section having a term.
pub(super) fn rarity(with_term: f64, all: f64) -> f64 {
    ((all - with_term).max(0.0) + 0.5) / (with_term + 0.5)
}

/// A term's weight beside the others. Even a word that is in every page's menu keeps some.
pub(super) fn weight(pages_with_it: f64, pages: f64, is_minor: bool) -> f64 {
    let idf = rarity(pages_with_it, pages).ln_1p();
    if is_minor { idf.min(1.0) / 4.0 } else { idf + 0.2 }
}

/// What a term adds to BM25, in a text of `length` times the usual one.
pub(super) fn bm25(weight: f64, count: f64, length: f64) -> f64 {
    weight * saturate(count / (1.0 - B + B * length))
}
