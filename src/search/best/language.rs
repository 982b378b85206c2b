//! Works out which languages the pages are in, because stemming and stop words depend on that.

use rust_stemmers::{Algorithm, Stemmer};

use super::fold::{fold, is_hiragana};
use crate::store::search::words::Vocabulary;

/// The languages that Snowball has a stemmer for. The constants of [`Languages`] rely on English
/// being first and Arabic second.
const STEMMERS: [(&str, Algorithm); 18] = [
    ("en", Algorithm::English),
    ("ar", Algorithm::Arabic),
    ("da", Algorithm::Danish),
    ("de", Algorithm::German),
    ("el", Algorithm::Greek),
    ("es", Algorithm::Spanish),
    ("fi", Algorithm::Finnish),
    ("fr", Algorithm::French),
    ("hu", Algorithm::Hungarian),
    ("it", Algorithm::Italian),
    ("nl", Algorithm::Dutch),
    ("no", Algorithm::Norwegian),
    ("pt", Algorithm::Portuguese),
    ("ro", Algorithm::Romanian),
    ("ru", Algorithm::Russian),
    ("sv", Algorithm::Swedish),
    ("ta", Algorithm::Tamil),
    ("tr", Algorithm::Turkish),
];
/// A site's languages are guessed from this many of its commonest words.
const SAMPLE_WORDS: usize = 100;
/// A language is guessed only if at least this many words of the sample are its stop words.
const MIN_STOP_WORDS: usize = 4;
/// A shorter stem is inside too many unrelated words.
const MIN_ROOT_BYTES: usize = 4;

/// A set of languages, with one bit for each entry of [`STEMMERS`].
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Languages(u32);

impl Languages {
    pub(super) const ALL: Self = Self(u32::MAX);
    const ENGLISH: Self = Self(1);
    pub(super) const ARABIC: Self = Self(2);

    /// Reads a `lang` attribute. A language without a stemmer is treated as English, so that the
    /// English words on such a page are still stemmed.
    pub(super) fn from_tag(tag: &str) -> Self {
        let code = tag.trim().split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
        let code = if matches!(&*code, "nb" | "nn") { "no" } else { &code };
        let index = STEMMERS.iter().position(|(known_code, _)| *known_code == code);
        index.map_or(Self::ENGLISH, Self::from_index)
    }

    /// Guesses the languages of the pages that have no `lang`. The guess is English, and each
    /// language that has many of its stop words among the site's commonest words.
    pub(super) fn guess(vocabulary: &Vocabulary) -> Self {
        let sample = vocabulary.commonest(SAMPLE_WORDS);
        let counts = STEMMERS
            .map(|(code, _)| sample.iter().filter(|word| stop_words(code).contains(word)).count());
        let threshold = MIN_STOP_WORDS.max(counts.iter().max().map_or(0, |highest| highest / 2));
        let likely = (0..STEMMERS.len()).filter(|&index| counts[index] >= threshold);
        likely.map(Self::from_index).fold(Self::ENGLISH, Self::union)
    }

    fn from_index(index: usize) -> Self {
        Self(1 << index)
    }

    pub(super) fn union(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub(super) fn overlaps(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    /// Yields each language of the set, with its code and its stemming algorithm.
    fn iter(self) -> impl Iterator<Item = (Self, &'static str, Algorithm)> {
        let all = STEMMERS.into_iter().enumerate();
        all.map(|(index, (code, algorithm))| (Self::from_index(index), code, algorithm))
            .filter(move |(language, ..)| self.overlaps(*language))
    }

    /// Says for each word of a query whether it is a stop word.
    ///
    /// Only one language's list is used: the one that has the most of these words. Merging the
    /// lists would flag too much, because a stop word of one language can be a noun in another.
    pub(super) fn flag_stop_words(self, words: &[&str]) -> Vec<bool> {
        let flags_by_language = self.iter().map(|(_, code, _)| {
            let list: Vec<_> = stop_words(code).iter().map(|word| fold(word)).collect();
            let is_stop_word = |word: &&str| is_particle(word) || list.contains(&fold(word));
            words.iter().map(is_stop_word).collect()
        });
        let unflagged = |flags: &Vec<bool>| flags.iter().filter(|&&is_flagged| !is_flagged).count();
        flags_by_language.min_by_key(unflagged).unwrap_or_else(|| vec![false; words.len()])
    }
}

fn stop_words(code: &str) -> &'static [&'static str] {
    stop_words::lookup(code).unwrap_or_default()
}

/// Japanese writes its particles and endings as short runs of hiragana. They count as stop words.
fn is_particle(word: &str) -> bool {
    word.chars().all(is_hiragana) && word.chars().count() <= 3
}

/// The stems of one word, in each of a site's languages.
pub(super) struct Stems(Vec<LanguageStems>);

struct LanguageStems {
    language: Languages,
    stemmer: Stemmer,
    stems: [String; 2],
}

impl Stems {
    pub(super) fn new(word: &str, languages: Languages) -> Self {
        let by_language = languages.iter().map(|(language, _, algorithm)| {
            let stemmer = Stemmer::create(algorithm);
            LanguageStems { language, stems: folded_stems(&stemmer, word), stemmer }
        });
        Self(by_language.collect())
    }

    /// Returns the letters with which the word's other forms are expected to begin, once folded.
    /// Stemming the whole vocabulary would be slow, so the caller tests this prefix first.
    pub(super) fn common_prefix(&self) -> &str {
        let stems = self.0.iter().flat_map(|entry| &entry.stems);
        let shortest = stems.min_by_key(|stem| stem.len()).map_or("", String::as_str);
        // The last letter is left out because a stemmer may change it: "retry" becomes "retri".
        let letters = shortest.chars().count().saturating_sub(1).clamp(2, 5);
        let end = shortest.char_indices().nth(letters).map_or(shortest.len(), |(offset, _)| offset);
        &shortest[..end]
    }

    /// Returns the stem that the word begins with, as `timeouts` does with `timeout`, if it has one.
    pub(super) fn root_of<'a>(&'a self, word: &str) -> Option<&'a str> {
        let stems = self.0.iter().flat_map(|entry| &entry.stems).map(String::as_str);
        stems
            .filter(|stem| stem.len() >= MIN_ROOT_BYTES && word.starts_with(stem))
            .min_by_key(|stem| stem.len())
    }

    /// Returns the languages in which `other` has the same stem as this word, if there are any.
    pub(super) fn languages_shared_with(&self, other: &str) -> Option<Languages> {
        let sharing = self.0.iter().filter(|entry| {
            folded_stems(&entry.stemmer, other).iter().any(|stem| entry.stems.contains(stem))
        });
        sharing.map(|entry| entry.language).reduce(Languages::union)
    }
}

/// Stems a word both before and after folding it. A stemmer needs the accents to recognise some
/// endings, but the query may have been typed without them.
fn folded_stems(stemmer: &Stemmer, word: &str) -> [String; 2] {
    let stem = match (stemmer.stem(word), word.as_bytes()) {
        // This version of Snowball makes `ad` of `adding`, and `er` of `erred`.
        (stem, [b'a' | b'e' | b'o', second @ b'a'..=b'z', third, ..])
            if stem.len() == 2 && second == third =>
        {
            word[..3].into()
        }
        (stem, _) => stem,
    };
    let of_folded =
        if word.is_ascii() { stem.to_string() } else { stemmer.stem(&fold(word)).into_owned() };
    [fold(&stem).into_owned(), of_folded]
}
