//! Query expansion: finds the site's words that match each term, such as `retried` and
//! `max_retry` for `retry`. The index holds words unstemmed, so this is done for each query.

use hashbrown::HashMap;

use super::fold::{fold, is_chinese_or_japanese, is_hangul, is_katakana};
use super::formula::MatchKind;
use super::language::{Languages, Stems};
use super::term::{Expansion, MatchRule, TermIndex, WeightedTerm};
use crate::store::search::words::Vocabulary;

/// Up to this many query words in a row may match one identifier, as `read all lines` matches
/// `readAllLines`.
const MAX_JOINED_WORDS: usize = 4;
/// A run of katakana that is shorter than this is often inside an unrelated word, as ログ (log) is
/// inside プログラム (program).
const MIN_DISTINCTIVE_KATAKANA: usize = 4;
/// A piece of a word must be at least one Chinese character or three ASCII letters long.
const MIN_PIECE_BYTES: usize = 3;

/// Fills in the expansions and the pieces of every term, in one pass over the vocabulary.
pub(super) fn expand(
    terms: &mut [WeightedTerm],
    sequence: &[TermIndex],
    vocabulary: &Vocabulary,
    languages: Languages,
) {
    let patterns: Vec<TermPattern> =
        terms.iter().map(|term| TermPattern::new(term, languages)).collect();
    for (term, pattern) in terms.iter_mut().zip(&patterns) {
        let root = pattern.stems.as_ref().and_then(|stems| stems.root_of(&term.text));
        term.root = root.unwrap_or(&term.text).to_owned();
    }
    let identifiers = joined_identifiers(terms, &patterns, sequence);
    let term_ends: Vec<u64> = patterns.iter().map(|pattern| ends(&pattern.folded)).collect();

    for word in vocabulary.iter() {
        let folded = fold(word.text);
        let joined_terms = identifiers.get(&*folded).copied().unwrap_or_default();
        // A word that matches a term, or is a piece of it, nearly always shares an end with it.
        // That rules out most terms without a comparison.
        let is_simple = joined_terms.is_empty() && folded.is_ascii();
        let word_ends = if is_simple { ends(&folded) } else { u64::MAX };
        for index in (0..terms.len()).filter(|&index| term_ends[index] & word_ends != 0) {
            let (term, pattern) = (&mut terms[index], &patterns[index]);
            let matched = match joined_terms.contains(&index) {
                true => Some((MatchKind::Joined, Languages::ALL)),
                false => pattern.match_word(word.text, &folded, vocabulary),
            };
            if let Some((kind, languages)) = matched {
                term.expansions.push(Expansion {
                    text: word.text.to_owned(),
                    document_frequency: word.pages,
                    rule: MatchRule { term: index, kind, languages },
                });
            } else if pattern.may_have_piece(&folded) {
                if pattern.folded.starts_with(&*folded) {
                    term.pieces.prefixes.push(word.text.to_owned());
                }
                if pattern.folded.ends_with(&*folded) {
                    term.pieces.suffixes.push(word.text.to_owned());
                }
            }
        }
    }
}

/// Maps each identifier that neighbouring query words could form to the terms that form it. The
/// query `work mem` gives `workmem` and `work_mem`.
fn joined_identifiers<'a>(
    terms: &[WeightedTerm],
    patterns: &[TermPattern],
    sequence: &'a [TermIndex],
) -> HashMap<String, &'a [TermIndex]> {
    let mut identifiers = HashMap::new();
    for run in (2..=MAX_JOINED_WORDS).flat_map(|length| sequence.windows(length)) {
        let has_suffix = run.iter().any(|&term| !terms[term].suffix.is_empty());
        // Stop words alone are not joined, or `in to` would find every `into`.
        let is_all_stop_words = run.iter().all(|&term| terms[term].is_stop_word);
        if !has_suffix && !is_all_stop_words {
            let words: Vec<&str> = run.iter().map(|&term| patterns[term].folded.as_str()).collect();
            identifiers.extend([(words.concat(), run), (words.join("_"), run)]);
        }
    }
    identifiers
}

/// Returns a set with a bit for a word's last byte, and one for the first byte of each of its parts
/// between underscores. Different bytes may share a bit.
fn ends(word: &str) -> u64 {
    let bit = |byte: Option<&u8>| byte.map_or(0, |byte| 1 << (byte % 32));
    let parts = word.as_bytes().split(|&byte| byte == b'_');
    let first_bytes = parts.fold(bit(word.as_bytes().first()), |set, part| set | bit(part.first()));
    first_bytes | bit(word.as_bytes().last()) << 32
}

/// A term, prepared for comparison with every word of the vocabulary.
struct TermPattern {
    typed: String,
    folded: String,
    /// This is `None` for a stop word or a name like `C++`, which is not expanded to other forms.
    stems: Option<Stems>,
    /// See [`Stems::common_prefix`].
    stem_prefix: String,
    /// Arabic inflects the beginning of a word too, so the stem may start anywhere in it.
    may_be_arabic: bool,
    is_chinese_or_japanese: bool,
}

impl TermPattern {
    fn new(term: &WeightedTerm, languages: Languages) -> Self {
        let folded = fold(&term.text).into_owned();
        let is_stemmed = !term.is_stop_word && term.suffix.is_empty();
        let stems = is_stemmed.then(|| Stems::new(&term.text, languages));
        Self {
            typed: term.text.clone(),
            stem_prefix: stems.as_ref().map_or("", Stems::common_prefix).to_owned(),
            may_be_arabic: languages.overlaps(Languages::ARABIC) && !folded.is_ascii(),
            is_chinese_or_japanese: is_chinese_or_japanese(&folded),
            folded,
            stems,
        }
    }

    /// Says how a word matches the term, and in which languages. `folded` is the word's [`fold`].
    fn match_word(
        &self,
        word: &str,
        folded: &str,
        vocabulary: &Vocabulary,
    ) -> Option<(MatchKind, Languages)> {
        if folded == self.folded {
            let kind = if word == self.typed { MatchKind::Exact } else { MatchKind::Folded };
            return Some((kind, Languages::ALL));
        }
        let stems = self.stems.as_ref()?;
        if self.is_chinese_or_japanese {
            let is_part = self.is_part_of_compound(folded, vocabulary);
            return is_part.then_some((MatchKind::Part, Languages::ALL));
        }
        // Korean attaches particles to the end of a word, so the term is a prefix of its forms.
        if self.folded.starts_with(is_hangul) && self.folded.chars().count() > 1 {
            return folded.starts_with(&self.folded).then_some((MatchKind::Stem, Languages::ALL));
        }
        if self.may_share_stem(folded)
            && let Some(languages) = stems.languages_shared_with(word)
        {
            return Some((MatchKind::Stem, languages));
        }
        self.match_identifier_part(folded, stems)
    }

    /// A quick test that saves stemming most of the vocabulary.
    fn may_share_stem(&self, folded: &str) -> bool {
        folded.starts_with(&self.stem_prefix)
            || self.may_be_arabic && folded.contains(&self.stem_prefix)
    }

    /// Looks for the term between the underscores of an identifier such as `pool_idle_timeout`.
    fn match_identifier_part(
        &self,
        identifier: &str,
        stems: &Stems,
    ) -> Option<(MatchKind, Languages)> {
        let mut underscores =
            identifier.bytes().enumerate().filter(|&(_, byte)| byte == b'_').peekable();
        // A word without an underscore has no parts.
        underscores.peek()?;
        let part_starts = [0].into_iter().chain(underscores.map(|(offset, _)| offset + 1));
        let rests = part_starts.map(|start| &identifier[start..]);
        rests.filter(|rest| self.may_share_stem(rest)).find_map(|rest| {
            let after_term = rest.strip_prefix(&self.folded);
            if after_term.is_some_and(|after| after.is_empty() || after.starts_with('_')) {
                return Some((MatchKind::Part, Languages::ALL));
            }
            let part = rest.split('_').next()?;
            Some((MatchKind::StemmedPart, stems.languages_shared_with(part)?))
        })
    }

    /// Whether a Chinese or Japanese word contains the term as a word, and not just by chance.
    fn is_part_of_compound(&self, compound: &str, vocabulary: &Vocabulary) -> bool {
        let Some((before, after)) = compound.split_once(&self.folded) else { return false };
        let length = self.folded.chars().count();
        if !self.folded.starts_with(is_katakana) {
            return length > 1;
        }
        // A short run of katakana counts only if what surrounds it could be words too.
        let is_empty_or_word = |rest: &str| match rest.chars().count() {
            0 | MIN_DISTINCTIVE_KATAKANA.. => true,
            3 => vocabulary.iter().any(|word| word.text == rest),
            _ => false,
        };
        length >= MIN_DISTINCTIVE_KATAKANA || is_empty_or_word(before) && is_empty_or_word(after)
    }

    /// Whether the term is looked for in [`Pieces`](super::term::Pieces), and this word has the length of one.
    fn may_have_piece(&self, folded: &str) -> bool {
        self.stems.is_some() && (MIN_PIECE_BYTES..self.folded.len()).contains(&folded.len())
    }
}
