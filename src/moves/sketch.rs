//! A page or a section, reduced to the hashes by which it is recognised elsewhere.

use xxhash_rust::xxh3::xxh3_64;

use crate::page::words;

/// A word of the heading counts as this many of the text.
const HEADING_WEIGHT: usize = 3;

#[derive(Default)]
pub(super) struct Sketch {
    /// Each word and how often it occurs, sorted by word.
    pub(super) word_counts: Vec<(u32, u32)>,
    /// Its shingles: every three words in a row, sorted and without repeats.
    pub(super) shingles: Vec<u32>,
    /// Of all words below the heading, in order. 0 if it has none.
    pub(super) text_hash: u64,
    /// The heading's words, less the number that it begins with.
    heading_words: Vec<u32>,
    /// Of those words. 0 if there are none.
    pub(super) heading_hash: u64,
    /// The same, without any numbers.
    pub(super) unnumbered_heading_hash: u64,
    /// Of the heading's numbers that have a dot, such as `1.20`. 0 if it has none.
    pub(super) version_hash: u64,
    /// Of the words of its file's name or of its anchor. 0 if it has none.
    pub(super) id_hash: u64,
    /// Of the language that its page states, without any region. 0 if it states none.
    pub(super) language_hash: u64,
}

impl Sketch {
    /// `id` is a file's name or an anchor. `body` are the pieces of the text below the heading.
    pub(super) fn new<'a>(
        id: &str,
        heading: &str,
        language: &str,
        body: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut text = Vec::new();
        for piece in body {
            words::for_each(piece, |word, _| text.push(hash(word)));
        }
        let mut shingles: Vec<u32> = match text.len() {
            0 => Vec::new(),
            length => text.windows(length.min(3)).map(|words| combine(words) as u32).collect(),
        };
        sort(&mut shingles);
        shingles.dedup();
        shingles.shrink_to_fit();
        let text_hash = combine(&text);

        let heading = without_section_number(heading.trim());
        let mut heading_words = hashes(heading, |_| true);
        // The parts of `1.20.3` say little by themselves.
        let numbers = heading.split(|sign: char| !sign.is_ascii_digit() && sign != '.');
        let versions = Vec::from_iter(
            numbers.map(|it| it.trim_matches('.')).filter(|it| it.contains('.')).map(hash),
        );
        heading_words.extend(&versions);
        text.extend(heading_words.repeat(HEADING_WEIGHT));
        sort(&mut text);
        let counts = text.chunk_by(u32::eq).map(|run| (run[0], run.len() as u32));
        Self {
            word_counts: counts.collect(),
            shingles,
            text_hash,
            language_hash: combine(&hashes(
                language.split(['-', '_']).next().unwrap_or_default(),
                |_| true,
            )),
            heading_hash: combine(&heading_words),
            heading_words,
            unnumbered_heading_hash: combine(&hashes(heading, |word| {
                !word.contains(|sign: char| sign.is_ascii_digit())
            })),
            version_hash: combine(&versions),
            id_hash: combine(&hashes(&id.replace('_', " "), |_| true)),
        }
    }

    pub(super) fn has_heading_of(&self, other: &Self) -> bool {
        self.heading_hash != 0 && self.heading_hash == other.heading_hash
    }

    pub(super) fn has_id_of(&self, other: &Self) -> bool {
        self.id_hash != 0 && self.id_hash == other.id_hash
    }

    /// Whether they have one id, or one heading only adds words to the other. `ALTER VIEW` is not
    /// named like `ALTER MATERIALIZED VIEW`, whose text is about the word that it adds.
    pub(super) fn is_named_like(&self, other: &Self) -> bool {
        let is_extended_by = |short: &Self, long: &Self| {
            let is_new_subject = |&word: &u32| {
                4 * short.count_of(word) < long.count_in_body(word) && long.count_in_body(word) > 1
            };
            short.is_heading_within(long) && !long.heading_words.iter().any(is_new_subject)
        };
        self.has_id_of(other) || is_extended_by(self, other) || is_extended_by(other, self)
    }

    /// Whether both state their language, and not the same. A translation shares its code samples.
    pub(super) fn is_in_other_language(&self, other: &Self) -> bool {
        let (own, others) = (self.language_hash, other.language_hash);
        own != others && own != 0 && others != 0
    }

    /// Whether they are about two things of one kind: their headings differ only in a number, or
    /// each has a word that its body uses too and the other lacks altogether.
    pub(super) fn is_sibling_of(&self, other: &Self) -> bool {
        let has_own_subject = |one: &Self, other: &Self| {
            let is_own = |&word: &u32| one.count_in_body(word) > 0 && other.count_of(word) == 0;
            one.heading_words.iter().any(is_own)
        };
        (self.heading_hash != other.heading_hash
            && self.unnumbered_heading_hash == other.unnumbered_heading_hash)
            || (has_own_subject(self, other) && has_own_subject(other, self))
    }

    fn is_heading_within(&self, other: &Self) -> bool {
        !self.heading_words.is_empty()
            && self.heading_words.iter().all(|&word| other.has_in_heading(word))
    }

    /// How often it has a word, where its heading counts several times.
    pub(super) fn count_of(&self, word: u32) -> u32 {
        let found = self.word_counts.binary_search_by_key(&word, |&(word, _)| word);
        found.map_or(0, |at| self.word_counts[at].1)
    }

    pub(super) fn count_in_body(&self, word: u32) -> u32 {
        let in_heading = self.heading_words.iter().filter(|&&other| other == word).count();
        self.count_of(word) - (HEADING_WEIGHT * in_heading) as u32
    }

    pub(super) fn has_in_heading(&self, word: u32) -> bool {
        self.heading_words.contains(&word)
    }

    pub(super) fn has_shingle(&self, shingle: u32) -> bool {
        self.shingles.binary_search(&shingle).is_ok()
    }
}

/// Chapters are renumbered far more often than they are renamed. A version, such as `1.2.3`, stays.
fn without_section_number(heading: &str) -> &str {
    let is_section_number = |word: &str| {
        word.starts_with(|sign: char| sign.is_ascii_digit())
            && word.chars().all(|sign| sign.is_ascii_digit() || ".)".contains(sign))
            && (word.ends_with(['.', ')']) || word.matches('.').count() < 2)
    };
    let split = heading.split_once(char::is_whitespace);
    split.filter(|(first, _)| is_section_number(first)).map_or(heading, |(_, rest)| rest)
}

fn hashes(text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<u32> {
    let mut found = Vec::new();
    words::for_each(text, |word, _| found.extend(is_wanted(word).then(|| hash(word))));
    found
}

/// With a closure of its own, since the plain `sort_unstable` for `u32` is shared with a dependency
/// that is compiled without optimisation, and takes several times as long.
fn sort(hashes: &mut [u32]) {
    hashes.sort_unstable_by_key(|&hash| hash);
}

fn hash(word: &str) -> u32 {
    xxh3_64(word.as_bytes()) as u32
}

/// A hash of some words in their order. 0 for none.
fn combine(words: &[u32]) -> u64 {
    let step = |state: u64, &word: &u32| {
        (state ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
    };
    words.iter().fold(0, step)
}
