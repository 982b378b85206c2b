//! Prepares a query for one site: makes terms of its words, corrects their spelling and weights
//! them. Every later step works from the result.

use std::cmp::Reverse;

use super::formula::{self, MatchKind};
use super::language::Languages;
use super::parse::QueryWord;
use super::rules::Rules;
use super::spelling::SpellChecker;
use super::term::{MatchRule, Pieces, TermIndex, WeightedTerm};
use super::{expansion, hidden};
use crate::Error;
use crate::search::Mended;
use crate::search::corpus::{Corpus, Postings};
use crate::sort::IndirectSort;
use crate::store::search::pages;
use crate::store::search::words::Vocabulary;

/// Each spelling correction costs a pass over the vocabulary. A query with more unknown words than
/// this is probably about something that the site does not cover.
const MAX_CORRECTIONS: usize = 8;
/// Looking for [`hidden`] occurrences is costly, so it is done for this many terms only.
const MAX_HIDDEN_TERMS: usize = 4;
/// At most this many pages are read to confirm that a term is hidden, and not misspelt.
const PAGES_TO_CONFIRM: usize = 5;

#[derive(Debug)]
pub(in crate::search) struct WeightedQuery {
    pub(super) terms: Vec<WeightedTerm>,
    /// One for each term. They add up to 1, and a term that the site lacks has weight 0.
    pub(super) weights: Vec<f64>,
    /// The terms in the order in which they were typed, with repeats.
    pub(super) sequence: Vec<TermIndex>,
    /// A page must have all of these phrases.
    pub(super) phrases: Vec<Vec<TermIndex>>,
    pub(super) rules: Rules,
}

impl WeightedQuery {
    /// Returns the query, and the spelling corrections that were applied to it.
    pub(super) fn new(
        corpus: &Corpus<'_>,
        words: &[QueryWord],
        vocabulary: &Vocabulary,
        languages: Languages,
        page_count: usize,
    ) -> Result<(Self, Vec<Mended>), Error> {
        let mut query = Self::without_weights(words, vocabulary, languages);
        let corrections = query.spelling_corrections(corpus, vocabulary)?;
        if !corrections.is_empty() {
            let corrected = apply_corrections(words, &corrections);
            query = Self::without_weights(&corrected, vocabulary, languages);
        }
        query.find_hidden(corpus, vocabulary)?;
        query.set_weights(page_count);
        let report =
            |Correction { typed, replacement }| Mended { typed, meant: replacement.join(" ") };
        Ok((query, corrections.into_iter().map(report).collect()))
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
        Self { rules: rules(&terms), terms, weights: Vec::new(), sequence, phrases }
    }

    /// Finds replacements for the terms that match no word of the site.
    fn spelling_corrections(
        &self,
        corpus: &Corpus<'_>,
        vocabulary: &Vocabulary,
    ) -> Result<Vec<Correction>, Error> {
        // The spell checker is slow to set up, and most queries do not need it.
        let (mut checker, mut corrections) = (None, Vec::new());
        let terms = self.terms.iter().enumerate();
        let unknown = terms.filter(|(_, term)| term.expansions.is_empty() && !term.is_stop_word);
        for (count, (index, term)) in unknown.take(MAX_CORRECTIONS).enumerate() {
            if !term.suffix.is_empty()
                || count < MAX_HIDDEN_TERMS && self.is_hidden_on_site(corpus, vocabulary, index)?
            {
                continue;
            }
            let checker = checker.get_or_insert_with(|| SpellChecker::new(vocabulary));
            if let Some(replacement) = checker.correct(&term.text) {
                corrections.push(Correction { typed: term.text.clone(), replacement });
            }
        }
        Ok(corrections)
    }

    /// Whether one of the likeliest pages really has a term that the index lacks. Then it is no typo.
    fn is_hidden_on_site(
        &self,
        corpus: &Corpus<'_>,
        vocabulary: &Vocabulary,
        term: TermIndex,
    ) -> Result<bool, Error> {
        let mut likeliest =
            Vec::from_iter(hidden::postings(corpus, vocabulary, &self.terms[term])?);
        likeliest.indirect_sort_by_key(|&(page, count)| (Reverse(count), page));
        for (page, _) in likeliest.into_iter().take(PAGES_TO_CONFIRM) {
            let text = corpus.read(page, pages::text)?.unwrap_or_default();
            let occurrences = self.find_in(&text, Languages::ALL).occurrences;
            if occurrences.iter().any(|occurrence| occurrence.term == term) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Looks for the rarest terms. A phrase matches whole words only, so its terms are left out.
    fn find_hidden(&mut self, corpus: &Corpus<'_>, vocabulary: &Vocabulary) -> Result<(), Error> {
        let in_phrases = self.phrases.concat();
        let terms = self.terms.iter_mut().enumerate();
        let mut terms: Vec<_> = terms
            .filter(|(index, term)| !term.is_stop_word && !in_phrases.contains(index))
            .collect();
        terms.indirect_sort_by(|(_, a), (_, b)| {
            a.document_frequency().total_cmp(&b.document_frequency())
        });
        for (_, term) in terms.into_iter().take(MAX_HIDDEN_TERMS) {
            term.hidden = hidden::postings(corpus, vocabulary, term)?;
        }
        Ok(())
    }

    fn set_weights(&mut self, page_count: usize) {
        let weight = |term: &WeightedTerm| {
            let frequency = term.document_frequency();
            match frequency > 0.0 || term.pieces.has_both_ends() {
                true => formula::term_weight(frequency, page_count as f64, term.is_stop_word),
                false => 0.0,
            }
        };
        self.weights = formula::normalise(self.terms.iter().map(weight).collect());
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
                root: String::new(),
                is_stop_word: is_stop_word && has_ordinary_word && word.suffix.is_empty(),
                expansions: Vec::new(),
                pieces: Pieces::default(),
                hidden: Postings::new(),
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

fn rules(terms: &[WeightedTerm]) -> Rules {
    let mut rules = Rules::new();
    for (index, term) in terms.iter().enumerate() {
        let mut add = |word: &str, rule: MatchRule| {
            rules.add(format!("{word}{}", term.suffix), rule);
        };
        for expansion in term.expansions.iter().filter(|expansion| expansion.text != term.text) {
            add(&expansion.text, expansion.rule);
        }
        // The typed word always gets a rule. The vocabulary may have it only in pieces, and then
        // it is not among the expansions.
        let exact = MatchRule { term: index, kind: MatchKind::Exact, languages: Languages::ALL };
        add(&term.text, exact);
        // The same goes for its root, which the site may have only inside names.
        if term.root != term.text
            && term.expansions.iter().all(|expansion| expansion.text != term.root)
        {
            add(&term.root, MatchRule { kind: MatchKind::Stem, ..exact });
        }
    }
    rules
}
