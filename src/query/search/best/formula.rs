//! The score of `--rank best`, in one place. `docs/search.md` explains it.
//!
//! Each measure below runs from 0 to 1, and the weights are round numbers on purpose.

use super::matches::{Match, Matches};
use super::terms::Terms;

/// BM25's customary constants: how soon repeats stop counting, and how much length discounts them.
const K1: f64 = 1.2;
const B: f64 = 0.75;
/// The length of a usual section, in words.
const SECTION_WORDS: f64 = 150.0;
/// How many words in a row count as one place: about a sentence.
const NEARBY_WORDS: usize = 16;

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
fn saturate(count: f64) -> f64 {
    count / (count + K1)
}

fn rarity(with_term: f64, all: f64) -> f64 {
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

impl Terms {
    /// How often each term occurs.
    pub(super) fn counts<'a>(&self, found: impl IntoIterator<Item = &'a Match>) -> Vec<f64> {
        let mut counts = vec![0.0; self.terms.len()];
        found.into_iter().for_each(|it| counts[it.term] += it.likeness.strength());
        counts
    }

    /// The terms' weights for choosing among a page's sections, where one that they all have says little.
    pub(super) fn weights_within(&self, sections: &[Matches]) -> Vec<f64> {
        let mut having = vec![0.0; self.terms.len()];
        for section in sections.iter().filter(|it| !it.found.is_empty()) {
            let counts = self.counts(&section.found);
            having.iter_mut().zip(counts).for_each(|(sum, count)| *sum += f64::from(count > 0.0));
        }
        let weigh = |at: usize| {
            self.terms[at].weight * (2.0 + rarity(having[at], sections.len() as f64)).ln()
        };
        let total: f64 = (0..having.len()).map(weigh).sum();
        (0..having.len()).map(|at| weigh(at) / total.max(f64::MIN_POSITIVE)).collect()
    }

    /// The measures of a section that come from its text.
    pub(super) fn measure(&self, text: &str, matches: &Matches, weights: &[f64]) -> Section {
        if matches.found.is_empty() {
            return Section::default();
        }
        let length = matches.words as f64 / SECTION_WORDS;
        let counts = self.counts(&matches.found).into_iter();
        Section {
            text: counts.zip(weights).map(|(count, &weight)| bm25(weight, count, length)).sum(),
            nearby: self.nearby(&matches.found),
            pairs: self.pairs(text, &matches.found),
            ..Section::default()
        }
    }

    /// The share of the query that a short text has.
    pub(super) fn share_in(&self, found: &[Match]) -> f64 {
        let strongest = |term: usize| {
            let likeness = found.iter().filter(|it| it.term == term).map(|it| it.likeness).min();
            likeness.map_or(0.0, Likeness::strength)
        };
        self.terms.iter().enumerate().map(|(at, term)| term.weight * strongest(at)).sum()
    }

    /// How well a title, heading or link text names the query: 1 if each is all of the other.
    pub(super) fn naming(&self, name: &Matches) -> f64 {
        if name.found.is_empty() {
            return 0.0;
        }
        let words = name.found.chunk_by(|a, b| a.position == b.position);
        let asked_for =
            words.map(|it| it.iter().map(|it| it.likeness.strength()).sum::<f64>().min(1.0));
        self.share_in(&name.found) * asked_for.sum::<f64>() / name.words as f64
    }

    /// The largest share of the query that stands in one place.
    fn nearby(&self, found: &[Match]) -> f64 {
        let mut counts = vec![0.0_f64; self.terms.len()];
        let (mut share, mut most, mut first) = (0.0, 0.0_f64, 0);
        let mut count = |it: &Match, sign: f64| {
            let before = counts[it.term].min(1.0);
            counts[it.term] += sign * it.likeness.strength();
            self.terms[it.term].weight * (counts[it.term].min(1.0) - before)
        };
        for last in found {
            while found[first].position + NEARBY_WORDS <= last.position {
                share += count(&found[first], -1.0);
                first += 1;
            }
            share += count(last, 1.0);
            most = most.max(share);
        }
        most
    }

    /// How often the query's neighbours are neighbours here. With a word or two between, it is half.
    fn pairs(&self, text: &str, found: &[Match]) -> f64 {
        let pairs: Vec<&[usize]> = self.order.windows(2).filter(|it| it[0] != it[1]).collect();
        let mut counts = vec![0.0; pairs.len()];
        let mut latest: Vec<Option<&Match>> = vec![None; self.terms.len()];
        for second in found {
            for (pair, count) in
                pairs.iter().zip(&mut counts).filter(|(it, _)| it[1] == second.term)
            {
                let Some(first) = latest[pair[0]] else { continue };
                let closeness = match second.position - first.position {
                    0 | 1 => 1.0,
                    2 | 3 => 0.5,
                    _ => continue,
                };
                if text.get(first.span.end..second.span.start).is_some_and(|it| it.contains('\n')) {
                    continue;
                }
                *count += closeness * first.likeness.max(second.likeness).strength();
            }
            latest[second.term] = Some(second);
        }
        let weights = pairs.iter().map(|it| self.terms[it[0]].weight.min(self.terms[it[1]].weight));
        let total: f64 = weights.clone().sum();
        let sum: f64 = weights.zip(counts).map(|(weight, count)| weight * saturate(count)).sum();
        sum / total.max(f64::MIN_POSITIVE)
    }
}
