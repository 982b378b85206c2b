//! Prepares a query for one site: makes terms of its words, corrects their spelling and weights
//! them. Every later step works from the result.

use hashbrown::HashMap;

use super::expansion::{self, Expansion, MatchRule, Pieces};
use super::formula::{self, MatchKind};
use super::language::Languages;
use super::parse::QueryWord;
use super::spelling::SpellChecker;
use crate::search::Mended;
use crate::store::search::words::Vocabulary;

/// Each spelling correction costs a pass over the vocabulary. A query with more unknown words than
/// this is probably about something that the site does not cover.
const MAX_CORRECTIONS: usize = 8;

/// A position in [`WeightedQuery::terms`].
pub(super) type TermIndex = usize;

/// One distinct word of a query.
#[derive(Debug)]
pub(super) struct WeightedTerm {
    pub(super) text: String,
    pub(super) suffix: &'static str,
    /// The weights of a query's terms add up to 1. A term that the site lacks has weight 0.
    pub(super) weight: f64,
    /// Outside a phrase, a stop word adds to a page's score but cannot make the page a hit. If a
    /// query has nothing but stop words, they are treated as ordinary words and this is false.
    pub(super) is_stop_word: bool,
    pub(super) expansions: Vec<Expansion>,
    pub(super) pieces: Pieces,
}

#[derive(Debug)]
pub(in crate::search) struct WeightedQuery {
    pub(super) terms: Vec<WeightedTerm>,
    /// The terms in the order in which they were typed, with repeats.
    pub(super) sequence: Vec<TermIndex>,
    /// A page must have all of these phrases.
    pub(super) phrases: Vec<Vec<TermIndex>>,
    /// Says which terms a word of a text matches. The key includes a suffix such as `++`.
    pub(super) rules_by_word: HashMap<String, Vec<MatchRule>>,
}

impl WeightedQuery {
    /// Returns the query, and the spelling corrections that were applied to it.
    pub(super) fn new(
        words: &[QueryWord],
        vocabulary: &Vocabulary,
        languages: Languages,
        page_count: usize,
    ) -> (Self, Vec<Mended>) {
        let mut query = Self::without_weights(words, vocabulary, languages);
        let corrections = query.spelling_corrections(vocabulary);
        if !corrections.is_empty() {
            let corrected = apply_corrections(words, &corrections);
            query = Self::without_weights(&corrected, vocabulary, languages);
        }
        query.set_weights(page_count);
        let report =
            |Correction { typed, replacement }| Mended { typed, meant: replacement.join(" ") };
        (query, corrections.into_iter().map(report).collect())
    }

    fn without_weights(words: &[QueryWord], vocabulary: &Vocabulary, languages: Languages) -> Self {
        let (mut terms, sequence) = distinct_terms(words, languages);
        expansion::expand(&mut terms, &sequence, vocabulary, languages);
        let mut phrases = quoted_phrases(words, &sequence);
        // The index stores `C++` as `c`, so many candidates for it are false. Making it a phrase
        // lets `rescore` reject those cheaply, and so get through many more pages.
        if matches!(&terms[..], [only] if !only.suffix.is_empty()) {
            phrases.push(vec![0]);
        }
        Self { rules_by_word: rules_by_word(&terms), terms, sequence, phrases }
    }

    /// Finds replacements for the terms that match no word of the site.
    fn spelling_corrections(&self, vocabulary: &Vocabulary) -> Vec<Correction> {
        // The spell checker is slow to set up, and most queries do not need it.
        let mut checker = None;
        let correct = |term: &WeightedTerm| {
            let checker = checker.get_or_insert_with(|| SpellChecker::new(vocabulary));
            Some(Correction { typed: term.text.clone(), replacement: checker.correct(&term.text)? })
        };
        self.terms
            .iter()
            .filter(|term| term.expansions.is_empty() && !term.is_stop_word)
            .take(MAX_CORRECTIONS)
            .filter(|term| term.suffix.is_empty())
            .filter_map(correct)
            .collect()
    }

    fn set_weights(&mut self, page_count: usize) {
        for term in &mut self.terms {
            // The commonest expansion decides how common the term is. A loose match counts less.
            let discounted = |expansion: &Expansion| {
                f64::from(expansion.document_frequency) * expansion.rule.kind.boost()
            };
            let document_frequency = term.expansions.iter().map(discounted).fold(0.0, f64::max);
            if document_frequency > 0.0 || term.pieces.has_both_ends() {
                term.weight =
                    formula::term_weight(document_frequency, page_count as f64, term.is_stop_word);
            }
        }
        let total: f64 = self.terms.iter().map(|term| term.weight).sum();
        self.terms.iter_mut().for_each(|term| term.weight /= total.max(f64::MIN_POSITIVE));
    }

    /// Whether a match of this term can make a page a hit. A stop word can only in a phrase.
    pub(super) fn is_significant(&self, term: TermIndex) -> bool {
        !self.terms[term].is_stop_word || self.phrases.iter().any(|phrase| phrase.contains(&term))
    }
}

struct Correction {
    typed: String,
    /// This has several words if the typed one ran them together.
    replacement: Vec<String>,
}

fn apply_corrections(words: &[QueryWord], corrections: &[Correction]) -> Vec<QueryWord> {
    let mut corrected = Vec::new();
    for word in words {
        match corrections.iter().find(|correction| correction.typed == word.text) {
            Some(Correction { replacement, .. }) => corrected
                .extend(replacement.iter().map(|text| QueryWord { text: text.clone(), ..*word })),
            None => corrected.push(word.clone()),
        }
    }
    corrected
}

/// Returns a term for each distinct word, and for each word the index of its term.
fn distinct_terms(
    words: &[QueryWord],
    languages: Languages,
) -> (Vec<WeightedTerm>, Vec<TermIndex>) {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    let stop_word_flags = languages.flag_stop_words(&texts);
    let has_ordinary_word = stop_word_flags.contains(&false);

    let (mut terms, mut sequence) = (Vec::<WeightedTerm>::new(), Vec::new());
    for (word, is_stop_word) in words.iter().zip(stop_word_flags) {
        let earlier =
            terms.iter().position(|term| term.text == word.text && term.suffix == word.suffix);
        sequence.push(earlier.unwrap_or(terms.len()));
        if earlier.is_none() {
            terms.push(WeightedTerm {
                text: word.text.clone(),
                suffix: word.suffix,
                weight: 0.0,
                is_stop_word: is_stop_word && has_ordinary_word && word.suffix.is_empty(),
                expansions: Vec::new(),
                pieces: Pieces::default(),
            });
        }
    }
    (terms, sequence)
}

fn quoted_phrases(words: &[QueryWord], sequence: &[TermIndex]) -> Vec<Vec<TermIndex>> {
    let (mut phrases, mut start) = (Vec::new(), 0);
    for run in words.chunk_by(|a, b| a.phrase_id == b.phrase_id) {
        if run[0].phrase_id.is_some() {
            phrases.push(sequence[start..start + run.len()].to_vec());
        }
        start += run.len();
    }
    phrases
}

fn rules_by_word(terms: &[WeightedTerm]) -> HashMap<String, Vec<MatchRule>> {
    let mut rules: HashMap<String, Vec<MatchRule>> = HashMap::new();
    for (index, term) in terms.iter().enumerate() {
        let mut add = |word: &str, rule: MatchRule| {
            rules.entry(format!("{word}{}", term.suffix)).or_default().push(rule);
        };
        for expansion in term.expansions.iter().filter(|expansion| expansion.text != term.text) {
            add(&expansion.text, expansion.rule);
        }
        // The typed word always gets a rule. The vocabulary may have it only in pieces, and then
        // it is not among the expansions.
        let exact = MatchRule { term: index, kind: MatchKind::Exact, languages: Languages::ALL };
        add(&term.text, exact);
    }
    rules
}
