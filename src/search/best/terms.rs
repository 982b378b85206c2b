//! Turns the words of a query into terms: each with its weight, and the site's words that it finds.

use hashbrown::HashMap;

use super::fold::{fold, is_chinese_or_japanese, is_hangul, is_katakana};
use super::formula::{self, Likeness};
use super::language::{Languages, Stems};
use super::question::Typed;
use super::spelling::Speller;
use crate::search::Mended;
use crate::store::search::words::{Vocabulary, Word, WordId};

/// How many words in a row may be one name, as `read all lines` is `readAllLines`.
const MOST_JOINED: usize = 4;
/// Each mend is a pass over the vocabulary, and a query that needs more is about another site.
const MOST_MENDED: usize = 8;
/// A shorter run of katakana is often inside an unrelated word, as ログ (log) is in プログラム.
const TELLING_KATAKANA: usize = 4;

/// One of the different words of a query.
#[derive(Debug)]
pub(super) struct Term {
    pub(super) word: String,
    pub(super) suffix: &'static str,
    /// Its share of the query. The shares add up to 1.
    pub(super) weight: f64,
    /// A stop word beside other words. It finds no page by itself.
    pub(super) is_minor: bool,
    /// The site's words that it finds.
    pub(super) found: Vec<Found>,
    /// The site's words that it begins with, and those that it ends with. The index has it in such
    /// pieces where ruby, a zero-width space or the dictionary has cut it.
    pub(super) pieces: [Vec<WordId>; 2],
}

/// A word of the site that a term finds.
#[derive(Debug)]
pub(super) struct Found {
    pub(super) id: WordId,
    pub(super) text: String,
    pub(super) pages: u32,
    pub(super) form: Form,
}

/// How a word stands for a term.
#[derive(Debug, Clone, Copy)]
pub(super) struct Form {
    pub(super) term: usize,
    pub(super) likeness: Likeness,
    /// Of the pages on which it does.
    pub(super) languages: Languages,
}

/// A query, as this site can answer it.
#[derive(Debug)]
pub(in crate::search) struct Terms {
    pub(super) terms: Vec<Term>,
    /// The terms in the order typed, with repeats.
    pub(super) order: Vec<usize>,
    /// The runs of terms that a page must have.
    pub(super) phrases: Vec<Vec<usize>>,
    /// By word, with any suffix.
    pub(super) forms: HashMap<String, Vec<Form>>,
}

impl Terms {
    /// Also says which words the site lacks, and what is looked for instead.
    pub(super) fn new(
        typed: &[Typed],
        vocabulary: &Vocabulary,
        languages: Languages,
        pages: usize,
    ) -> (Self, Vec<Mended>) {
        let mut terms = Self::look_up(typed, vocabulary, languages);
        let (mut speller, mut mends, mut mended) = (None, HashMap::new(), Vec::new());
        let unknown = terms.terms.iter().filter(|it| it.found.is_empty() && !it.is_minor);
        for term in unknown.take(MOST_MENDED) {
            let speller = speller.get_or_insert_with(|| Speller::new(vocabulary));
            if let Some(words) = speller.mend(&term.word).filter(|_| term.suffix.is_empty()) {
                mended.push(Mended { typed: term.word.clone(), meant: words.join(" ") });
                mends.insert(term.word.clone(), words);
            }
        }
        if !mends.is_empty() {
            let mend = |typed: &Typed| match mends.get(&typed.word) {
                Some(words) => {
                    words.iter().map(|it| Typed { word: it.clone(), ..*typed }).collect()
                }
                None => vec![typed.clone()],
            };
            let typed: Vec<Typed> = typed.iter().flat_map(mend).collect();
            terms = Self::look_up(&typed, vocabulary, languages);
        }
        terms.weigh(pages);
        (terms, mended)
    }

    fn look_up(typed: &[Typed], vocabulary: &Vocabulary, languages: Languages) -> Self {
        let (mut terms, mut order) = (Vec::<Term>::new(), Vec::new());
        let words: Vec<&str> = typed.iter().map(|it| it.word.as_str()).collect();
        let are_stop_words = languages.stop_words_among(&words);
        let has_others = are_stop_words.contains(&false);
        for (Typed { word, suffix, .. }, is_stop_word) in typed.iter().zip(are_stop_words) {
            let known = terms.iter().position(|it| (&it.word, &it.suffix) == (word, suffix));
            order.push(known.unwrap_or(terms.len()));
            terms.extend(known.is_none().then(|| Term {
                word: word.clone(),
                suffix,
                weight: 0.0,
                is_minor: is_stop_word && has_others && suffix.is_empty(),
                found: Vec::new(),
                pieces: Default::default(),
            }));
        }
        find_forms(&mut terms, &order, vocabulary, languages);

        let placed: Vec<_> = typed.iter().map(|it| it.phrase).zip(order.iter().copied()).collect();
        let phrases = placed.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0.is_some());
        let mut phrases: Vec<Vec<usize>> =
            phrases.map(|run| run.iter().map(|&(_, term)| term).collect()).collect();
        // The index knows `C++` only as `c`. As a phrase, it is looked for on many more pages.
        if matches!(&terms[..], [only] if !only.suffix.is_empty()) {
            phrases.push(vec![0]);
        }
        Self { forms: forms_by_word(&terms), terms, order, phrases }
    }

    fn weigh(&mut self, pages: usize) {
        for term in &mut self.terms {
            let spread = |it: &Found| f64::from(it.pages) * it.form.likeness.strength();
            let widest = term.found.iter().map(spread).fold(0.0, f64::max);
            let is_in_pieces = term.pieces.iter().all(|words| !words.is_empty());
            if widest > 0.0 || is_in_pieces {
                term.weight = formula::weight(widest, pages as f64, term.is_minor);
            }
        }
        let total: f64 = self.terms.iter().map(|term| term.weight).sum();
        self.terms.iter_mut().for_each(|term| term.weight /= total.max(f64::MIN_POSITIVE));
    }
}

fn forms_by_word(terms: &[Term]) -> HashMap<String, Vec<Form>> {
    let mut forms: HashMap<String, Vec<Form>> = HashMap::new();
    for (at, term) in terms.iter().enumerate() {
        // The word as typed, which the index lacks if the text has it only in pieces.
        let exact = Form { term: at, likeness: Likeness::Exact, languages: Languages::ALL };
        let others = term.found.iter().filter(|it| it.text != term.word);
        for (word, form) in others.map(|it| (&it.text, it.form)).chain([(&term.word, exact)]) {
            forms.entry(format!("{word}{}", term.suffix)).or_default().push(form);
        }
    }
    forms
}

/// Fills in what each term finds, in one pass over the vocabulary.
fn find_forms(terms: &mut [Term], order: &[usize], vocabulary: &Vocabulary, languages: Languages) {
    let patterns: Vec<Pattern> = terms.iter().map(|term| Pattern::new(term, languages)).collect();
    let mut joined: HashMap<String, &[usize]> = HashMap::new();
    for run in (2..=MOST_JOINED).flat_map(|length| order.windows(length)) {
        let words: Vec<&str> = run.iter().map(|&term| patterns[term].plain.as_str()).collect();
        // Else `in to` would find every `into`.
        if run.iter().all(|&at| terms[at].suffix.is_empty())
            && run.iter().any(|&at| !terms[at].is_minor)
        {
            joined.extend([(words.concat(), run), (words.join("_"), run)]);
        }
    }
    // For each first byte, the terms that a plain word beginning so can stand for.
    let mut by_initial = vec![Vec::new(); 256];
    for (at, pattern) in patterns.iter().enumerate() {
        let mut initials = pattern.initials();
        initials.dedup();
        initials.into_iter().for_each(|initial| by_initial[usize::from(initial)].push(at));
    }
    let all: Vec<usize> = (0..terms.len()).collect();

    for word in vocabulary.iter() {
        let plain = fold(word.text);
        let run = joined.get(&*plain).copied().unwrap_or_default();
        let is_simple = run.is_empty() && plain.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let initial = plain.bytes().next().filter(|_| is_simple);
        for &at in initial.map_or(&all, |initial| &by_initial[usize::from(initial)]) {
            let in_run = run.contains(&at).then_some((Likeness::Joined, Languages::ALL));
            if let Some((likeness, languages)) =
                in_run.or_else(|| patterns[at].compare(word, &plain, vocabulary))
            {
                let form = Form { term: at, likeness, languages };
                let (id, text, pages) = (word.id, word.text.to_owned(), word.pages);
                terms[at].found.push(Found { id, text, pages, form });
            } else if patterns[at].can_be_cut_into(&plain) {
                let [heads, tails] = &mut terms[at].pieces;
                heads.extend(patterns[at].plain.starts_with(&*plain).then_some(word.id));
                tails.extend(patterns[at].plain.ends_with(&*plain).then_some(word.id));
            }
        }
    }
}

/// A term, prepared for comparing with each word of the site.
struct Pattern {
    typed: String,
    plain: String,
    /// `None` for a term that has no other forms.
    stems: Option<Stems>,
    beginning: String,
    /// Arabic's forms differ at the beginning too.
    has_prefixes: bool,
    is_unspaced: bool,
}

impl Pattern {
    fn new(term: &Term, languages: Languages) -> Self {
        let plain = fold(&term.word).into_owned();
        let varies = !term.is_minor && term.suffix.is_empty();
        let stems = varies.then(|| Stems::new(&term.word, languages));
        Self {
            typed: term.word.clone(),
            beginning: stems.as_ref().map_or("", Stems::beginning).to_owned(),
            has_prefixes: languages.overlaps(Languages::ARABIC) && !plain.is_ascii(),
            is_unspaced: is_chinese_or_japanese(&plain),
            plain,
            stems,
        }
    }

    /// The bytes with which its forms and its pieces begin, in order.
    fn initials(&self) -> Vec<u8> {
        let mut bytes = self.plain.clone().into_bytes();
        bytes.truncate(if self.stems.is_some() { bytes.len().saturating_sub(2).max(1) } else { 1 });
        bytes.sort_unstable();
        bytes
    }

    /// How a word of the site, which folds to `plain`, stands for the term.
    fn compare(
        &self,
        word: Word<'_>,
        plain: &str,
        vocabulary: &Vocabulary,
    ) -> Option<(Likeness, Languages)> {
        let everywhere = |likeness| Some((likeness, Languages::ALL));
        if plain == self.plain {
            let is_exact = word.text == self.typed;
            return everywhere(if is_exact { Likeness::Exact } else { Likeness::Folded });
        }
        let stems = self.stems.as_ref()?;
        if self.is_unspaced {
            return everywhere(Likeness::Part).filter(|_| self.is_in_compound(plain, vocabulary));
        }
        // Korean writes its particles onto the word.
        if self.plain.starts_with(is_hangul) && self.plain.chars().count() > 1 {
            return everywhere(Likeness::Stem).filter(|_| plain.starts_with(&self.plain));
        }
        let may_share_stem = |plain: &str| {
            plain.starts_with(&self.beginning)
                || self.has_prefixes && plain.contains(&self.beginning)
        };
        if may_share_stem(plain)
            && let Some(languages) = stems.shared_with(word.text)
        {
            return Some((Likeness::Stem, languages));
        }
        let mut underscores =
            plain.bytes().enumerate().filter(|&(_, byte)| byte == b'_').peekable();
        underscores.peek()?;
        let starts = [0].into_iter().chain(underscores.map(|(at, _)| at + 1));
        starts.map(|at| &plain[at..]).filter(|rest| may_share_stem(rest)).find_map(|rest| {
            let after = rest.strip_prefix(&self.plain);
            if after.is_some_and(|after| after.is_empty() || after.starts_with('_')) {
                return everywhere(Likeness::Part);
            }
            Some((Likeness::PartStem, stems.shared_with(rest.split('_').next()?)?))
        })
    }

    fn is_in_compound(&self, compound: &str, vocabulary: &Vocabulary) -> bool {
        let Some((before, after)) = compound.split_once(&self.plain) else { return false };
        let length = self.plain.chars().count();
        if !self.plain.starts_with(is_katakana) {
            return length > 1;
        }
        let is_word = |rest: &str| match rest.chars().count() {
            0 | TELLING_KATAKANA.. => true,
            3 => vocabulary.iter().any(|it| it.text == rest),
            _ => false,
        };
        length >= TELLING_KATAKANA || is_word(before) && is_word(after)
    }

    fn can_be_cut_into(&self, piece: &str) -> bool {
        // One Chinese character, or three letters.
        self.stems.is_some() && (3..self.plain.len()).contains(&piece.len())
    }
}
