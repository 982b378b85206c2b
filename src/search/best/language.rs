//! Which languages a site's pages are in, and so which words are forms of one another.

use rust_stemmers::{Algorithm, Stemmer};

use super::fold::{fold, is_hiragana};
use crate::store::search::words::Vocabulary;

/// The languages that Snowball has a stemmer for.
const STEMMED: [(&str, Algorithm); 18] = [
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
/// How many of a site's commonest words tell its language, and how many must be stop words of it.
const TELLING_WORDS: usize = 100;
const LEAST_STOP_WORDS: usize = 4;

/// A set of the languages that have a stemmer.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) struct Languages(u32);

impl Languages {
    pub(super) const ALL: Self = Self(u32::MAX);
    const ENGLISH: Self = Self(1);
    pub(super) const ARABIC: Self = Self(2);

    /// For a `lang` attribute. Pages in other languages count as English, for their English terms.
    pub(super) fn declared(tag: &str) -> Self {
        let code = tag.trim().split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
        let code = if matches!(&*code, "nb" | "nn") { "no" } else { &code };
        Self(1 << STEMMED.iter().position(|(each, _)| *each == code).unwrap_or(0))
    }

    /// For pages without a `lang`: English, and the languages whose stop words the site is full of.
    pub(super) fn guessed(vocabulary: &Vocabulary) -> Self {
        let common = vocabulary.commonest(TELLING_WORDS);
        let counts = STEMMED
            .map(|(code, _)| common.iter().filter(|it| stop_words(code).contains(it)).count());
        let least = LEAST_STOP_WORDS.max(counts.iter().max().map_or(0, |most| most / 2));
        let found = (0..STEMMED.len()).filter(|&at| counts[at] >= least);
        found.fold(Self::ENGLISH, |all, at| all.with(Self(1 << at)))
    }

    pub(super) fn with(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub(super) fn overlaps(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    fn each(self) -> impl Iterator<Item = (Self, &'static str, Algorithm)> {
        let all = STEMMED.into_iter().enumerate();
        all.map(|(at, (code, algorithm))| (Self(1 << at), code, algorithm))
            .filter(move |(language, ..)| self.overlaps(*language))
    }

    /// Which words of a query are stop words, in the one of these languages that has most of them.
    /// All lists at once would not do: one language's "the" is another's noun.
    pub(super) fn stop_words_among(self, words: &[&str]) -> Vec<bool> {
        let marked = self.each().map(|(_, code, _)| {
            let list: Vec<_> = stop_words(code).iter().map(|word| fold(word)).collect();
            words.iter().map(|word| is_particle(word) || list.contains(&fold(word))).collect()
        });
        let others = |marks: &Vec<bool>| marks.iter().filter(|is_stop| !**is_stop).count();
        marked.min_by_key(others).unwrap_or_else(|| vec![false; words.len()])
    }
}

fn stop_words(code: &str) -> &'static [&'static str] {
    stop_words::lookup(code).unwrap_or_default()
}

/// Japanese writes its particles and endings in hiragana.
fn is_particle(word: &str) -> bool {
    word.chars().all(is_hiragana) && word.chars().count() <= 3
}

/// A word's stems in each of a site's languages.
pub(super) struct Stems(Vec<(Languages, Stemmer, [String; 2])>);

impl Stems {
    pub(super) fn new(word: &str, languages: Languages) -> Self {
        let stems = languages.each().map(|(language, _, algorithm)| {
            let stemmer = Stemmer::create(algorithm);
            let stems = stems(&stemmer, word);
            (language, stemmer, stems)
        });
        Self(stems.collect())
    }

    /// How every form of the word begins, once folded. Stemming all of a site's words is slow.
    pub(super) fn beginning(&self) -> &str {
        let stems = self.0.iter().flat_map(|(.., stems)| stems);
        let shortest = stems.min_by_key(|stem| stem.len()).map_or("", String::as_str);
        // A stemmer may change the last letter that it keeps, as in "retry" and "retri".
        let kept = shortest.chars().count().saturating_sub(1).clamp(2, 5);
        &shortest[..shortest.char_indices().nth(kept).map_or(shortest.len(), |(at, _)| at)]
    }

    /// The languages in which another word has the same stem.
    pub(super) fn shared_with(&self, other: &str) -> Option<Languages> {
        let same = self.0.iter().filter(|(_, stemmer, own)| {
            stems(stemmer, other).iter().any(|stem| own.contains(stem))
        });
        same.map(|(language, ..)| *language).reduce(Languages::with)
    }
}

/// Stemmers know endings by their accents, which a query may lack. So a word is stemmed both ways.
fn stems(stemmer: &Stemmer, word: &str) -> [String; 2] {
    [fold(&stemmer.stem(word)).into_owned(), stemmer.stem(&fold(word)).into_owned()]
}
