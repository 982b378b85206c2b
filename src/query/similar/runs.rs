//! Tells how alike two texts are: the share of their five-word runs that both have.
//!
//! [`similarity`] measures that exactly, from the texts. A [`Fingerprint`] estimates it, by
//! one-permutation MinHash: each run's hash falls into one of 256 bins, and each bin keeps its
//! least. Two texts agree in a bin as often as they share a run.
//!
//! The whole site's text passes through here, so words are told apart more cheaply and more
//! roughly than for `Keywords`.

const RUN_WORDS: usize = 5;
pub(super) const BINS: usize = 256;
/// The value of a bin that no run fell into.
pub(super) const EMPTY: u8 = 0;

/// An odd number whose bits look random, which makes multiplying by it a fair hash.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A text in brief.
pub(super) struct Fingerprint {
    /// Equal for texts with the same words in the same order.
    pub(super) hash: u64,
    pub(super) bins: [u8; BINS],
}

impl Fingerprint {
    /// `None` if the text is too short to have a run.
    pub(super) fn of(text: &str) -> Option<Self> {
        let (mut least, mut runs) = ([u32::MAX; BINS], Runs::default());
        let mut hash = 0_u64;
        for_each_word(text, |word| {
            hash = (hash.rotate_left(23) ^ word).wrapping_mul(MULTIPLIER);
            if let Some(run) = runs.push(word) {
                let bin = &mut least[(run >> 32) as usize % BINS];
                *bin = (run as u32).min(*bin);
            }
        });
        // A byte of each is enough: different runs then agree by chance once in 255 times.
        let bins = least.map(|it| if it == u32::MAX { EMPTY } else { 1 + (it % 255) as u8 });
        (runs.words >= RUN_WORDS).then_some(Self { hash, bins })
    }

    /// An estimate of [`similarity`]. Near 0.9 its standard error is 0.02.
    pub(super) fn estimate(&self, other: &Self) -> f64 {
        let (mut used, mut equal) = (0_u16, 0_u16);
        for (&a, &b) in self.bins.iter().zip(&other.bins) {
            used += u16::from((a | b) != EMPTY);
            equal += u16::from((a == b) & (a != EMPTY));
        }
        f64::from(equal) / f64::from(used)
    }
}

/// Of the runs that either text has, the share that both have. The words of `ignored` are first
/// taken out of both. A text of fewer than five words is one run.
pub(super) fn similarity(a: &str, b: &str, ignored: &str) -> f64 {
    let mut ignored_words = Vec::new();
    for_each_word(ignored, |word| ignored_words.push(word));
    let runs_of = |text: &str| {
        let (mut all, mut runs) =
            (hashbrown::HashSet::with_capacity(text.len() / 6), Runs::default());
        for_each_word(text, |word| {
            if !ignored_words.contains(&word) {
                all.extend(runs.push(word));
            }
        });
        if all.is_empty() {
            all.insert(runs.sum);
        }
        all
    };
    let (a, b) = (runs_of(a), runs_of(b));
    let shared = a.intersection(&b).count();
    shared as f64 / (a.len() + b.len() - shared) as f64
}

/// A rolling hash of the last five words.
#[derive(Default)]
struct Runs {
    last: [u64; RUN_WORDS],
    sum: u64,
    words: usize,
}

impl Runs {
    /// The hash of the run that this word ends, if there have been enough words.
    fn push(&mut self, word: u64) -> Option<u64> {
        const LEAVING: u64 = MULTIPLIER.wrapping_pow(RUN_WORDS as u32);
        let oldest = std::mem::replace(&mut self.last[self.words % RUN_WORDS], word);
        self.sum = self
            .sum
            .wrapping_mul(MULTIPLIER)
            .wrapping_add(word)
            .wrapping_sub(oldest.wrapping_mul(LEAVING));
        self.words += 1;
        let mixed = (self.sum ^ (self.sum >> 32)).wrapping_mul(MULTIPLIER);
        (self.words >= RUN_WORDS).then_some(mixed ^ (mixed >> 29))
    }
}

/// Calls `found` with the hash of each word, whatever the case of its ASCII letters. In scripts
/// without spaces, each character is a word.
fn for_each_word(text: &str, mut found: impl FnMut(u64)) {
    let add = |hash: u64, byte: u8| (hash.rotate_left(8) ^ u64::from(byte)).wrapping_add(hash >> 3);
    let mut end_word = |hash: &mut u64| {
        if *hash != 0 {
            let mixed = std::mem::take(hash).wrapping_mul(MULTIPLIER);
            found(mixed ^ (mixed >> 32));
        }
    };
    let mut hash = 0;
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            hash = add(hash, c as u8 | 0x20);
        } else if c.is_ascii() || matches!(c, '\u{80}'..='\u{bf}' | '\u{2000}'..='\u{303f}') {
            end_word(&mut hash);
        } else if matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}') {
            end_word(&mut hash);
            end_word(&mut u64::from(c));
        } else {
            hash = u32::from(c).to_le_bytes()[..3].iter().fold(hash, |hash, &byte| add(hash, byte));
        }
    }
    end_word(&mut hash);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(numbers: std::ops::Range<u32>) -> String {
        numbers.map(|number| format!("w{number} ")).collect()
    }

    fn fingerprint(text: &str) -> Fingerprint {
        Fingerprint::of(text).unwrap()
    }

    #[test]
    fn similarity_is_the_share_of_five_word_runs() {
        assert_eq!(similarity("a b c d e f", "A, b c d e — g", ""), 1.0 / 3.0);
        assert_eq!(similarity("東京都の天気", "東京都の天候", ""), 1.0 / 3.0);
        assert_eq!(similarity("no such page", "no such thing", ""), 0.0);
        assert_eq!(similarity("No page /tea", "No page /pot", "tea pot"), 1.0);
    }

    #[test]
    fn the_estimate_is_close_and_unbiased_for_short_and_long_texts() {
        for length in [60, 400, 5000] {
            let errors = (0..50).map(|round| {
                let start = round * 10_000;
                let a = numbered(start..start + length);
                let b = numbered(start + length / 20..start + length + length / 20);
                fingerprint(&a).estimate(&fingerprint(&b)) - similarity(&a, &b, "")
            });
            let errors: Vec<f64> = errors.collect();
            assert!(errors.iter().all(|error| error.abs() < 0.1), "{length}: {errors:?}");
            assert!((errors.iter().sum::<f64>() / 50.0).abs() < 0.015, "{length}: {errors:?}");
        }
    }
}
