//! The parts of BM25 that `--rank relevance` and `--rank best` have in common.

/// BM25's customary `k1`. The smaller it is, the sooner repeats of a term stop adding to the score.
const K1: f64 = 1.2;
/// BM25's customary `b`, which sets how much less an occurrence counts in a long text.
const B: f64 = 0.75;

/// Maps a frequency to a number from 0 towards 1, so that each repeat adds less than the last.
pub(super) fn saturate(frequency: f64) -> f64 {
    frequency / (frequency + K1)
}

/// Scores how often a term occurs in a text of `length` words, from 0 towards 1.
pub(super) fn frequency_score(frequency: f64, length: f64, average_length: f64) -> f64 {
    saturate(frequency / (1.0 - B + B * length / average_length))
}

/// Rounds away floating-point noise, so that equally good pages tie and are ordered by address.
pub(super) fn round_score(score: f64) -> f64 {
    (score * 1e6).round() / 1e6
}
