//! Measures how much of a query a text has, as the parts that `formula` adds up.

use super::formula::{Likeness, Section, bm25, rarity, saturate};
use super::matches::{Match, Matches};
use super::terms::Terms;

/// The length of a usual section, in words.
const SECTION_WORDS: f64 = 150.0;
/// How many words in a row count as one place: about a sentence.
const NEARBY_WORDS: usize = 16;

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
