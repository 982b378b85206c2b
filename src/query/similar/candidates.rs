//! Picks the pairs of pages that are worth comparing, without looking at every pair: locality-
//! sensitive hashing on bands of their fingerprints.

use super::runs::{BINS, EMPTY, Fingerprint};

/// Pages are compared only if they agree in a whole band of this many bins. Of the pairs that
/// share 90% of their runs, fewer than one in a million agree in none of the 32 bands.
const BAND: usize = 8;
/// Among the pages that agree in a band, each is compared with this many of the first and this
/// many just before it. That keeps the work linear when thousands agree.
const COMPARED: usize = 4;
/// The similarity that makes a near-duplicate.
const WANTED: f64 = 0.9;
/// A lower estimate is three standard errors short of that.
const POSSIBLE: f64 = 0.84;

/// The earlier pages that one page may be a near-duplicate of.
#[derive(Clone, Default)]
struct Matches {
    /// The first whose estimate is high enough, so that a group of pages all name the same one.
    first: Option<usize>,
    /// The one with the best estimate, in case the exact measure rejects the first.
    best: Option<(f64, usize)>,
}

impl Matches {
    fn consider(&mut self, earlier: usize, estimate: f64) {
        if estimate >= WANTED && self.first.is_none_or(|first| earlier < first) {
            self.first = Some(earlier);
        }
        if estimate >= POSSIBLE && self.best.is_none_or(|(best, _)| estimate > best) {
            self.best = Some((estimate, earlier));
        }
    }
}

/// Pairs of a page and an earlier one that are worth measuring exactly.
pub(super) fn among(pages: &[Fingerprint]) -> Vec<(usize, usize)> {
    let (mut pairs, mut distinct) = (Vec::new(), Vec::new());
    let mut by_hash = hashbrown::HashMap::new();
    for (page, fingerprint) in pages.iter().enumerate() {
        match *by_hash.entry(fingerprint.hash).or_insert(page) {
            first if first < page => pairs.push((page, first)),
            _ => distinct.push(page),
        }
    }
    let mut matches = vec![Matches::default(); pages.len()];
    for band in 0..BINS / BAND {
        let keyed = distinct.iter().map(|&it| (pages[it].bins.as_chunks::<BAND>().0[band], it));
        let used = keyed.filter(|(bins, _)| *bins != [EMPTY; BAND]);
        let mut keyed: Vec<_> = used.map(|(bins, page)| (u64::from_le_bytes(bins), page)).collect();
        keyed.sort_unstable();
        for group in keyed.chunk_by(|a, b| a.0 == b.0) {
            for (at, &(_, page)) in group.iter().enumerate() {
                let (first, rest) = group[..at].split_at(at.min(COMPARED));
                for &(_, earlier) in first.iter().chain(rest.iter().rev().take(COMPARED)) {
                    matches[page].consider(earlier, pages[page].estimate(&pages[earlier]));
                }
            }
        }
    }
    for (page, Matches { first, best }) in matches.into_iter().enumerate() {
        let best = best.map(|(_, best)| best).filter(|&best| Some(best) != first);
        pairs.extend(first.into_iter().chain(best).map(|earlier| (page, earlier)));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fingerprint(text: &str) -> Fingerprint {
        Fingerprint::of(text).unwrap()
    }

    #[test]
    fn a_crowd_of_alike_pages_all_get_its_first_and_two_candidates_at_most() {
        let story: String = (0..300).map(|number| format!("w{number} ")).collect();
        let pages: Vec<_> =
            (0..600).map(|n| fingerprint(&format!("{story} town{}", n % 300))).collect();
        let pairs = among(&pages);
        assert!((1..300).all(|page| pairs.contains(&(page, 0))));
        assert!((300..600).all(|page| pairs.contains(&(page, page - 300))));
        assert!(pairs.len() <= 300 + 2 * 299);
    }

    #[test]
    fn twins_are_found_among_pages_that_share_most_of_a_template() {
        let words =
            |name: &str, count| (0..count).map(|n| format!("{name}x{n} ")).collect::<String>();
        let page = |n: usize| {
            fingerprint(&format!(
                "{} {} end{n}",
                words("t", 160),
                words(&format!("p{}", n % 200), 40)
            ))
        };
        let pairs = among(&(0..400).map(page).collect::<Vec<_>>());
        assert!((200..400).all(|page| pairs.contains(&(page, page - 200))));
    }
}
