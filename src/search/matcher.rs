//! Finds a query's term: on which pages, and where in a text.

use std::collections::VecDeque;
use std::ops::Range;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::corpus::{Corpus, Postings};
use super::syntax::{self, Term};
use super::vocabulary;
use crate::Error;
use crate::page::words;
use crate::store::search::pages;

/// How many pages' texts are held at once while a phrase is looked for.
const TEXTS_AT_ONCE: usize = 256;

/// One position of a term, with the site's words that may fill it.
#[derive(Debug)]
struct Slot {
    typed: String,
    forms: HashSet<String>,
}

#[derive(Debug)]
pub(super) struct Matcher {
    slots: Vec<Slot>,
    joints: Vec<String>,
    suffix: &'static str,
}

impl Matcher {
    pub(super) fn new(corpus: &Corpus<'_>, term: &Term) -> Result<Self, Error> {
        let slot = |(position, typed): (usize, &String)| {
            let is_prefix = term.is_prefix && position + 1 == term.words.len();
            let forms = vocabulary::forms(corpus, typed, is_prefix)?.into_iter().collect();
            Ok(Slot { typed: typed.clone(), forms })
        };
        let slots = term.words.iter().enumerate().map(slot).collect::<Result<_, Error>>()?;
        Ok(Self { slots, joints: term.joints.clone(), suffix: term.suffix })
    }

    pub(super) fn unknown_words(&self) -> impl Iterator<Item = &str> {
        self.slots.iter().filter(|slot| slot.forms.is_empty()).map(|slot| slot.typed.as_str())
    }

    /// The index gives the pages that have all the words. Of a name or a phrase, their texts decide.
    pub(super) fn postings(&self, corpus: &Corpus<'_>) -> Result<Postings, Error> {
        let mut each = self.slots.iter().map(|slot| corpus.postings(&Vec::from_iter(&slot.forms)));
        let mut postings = each.next().transpose()?.unwrap_or_default();
        for other in each {
            let other = other?;
            postings.retain(|page, _| other.contains_key(page));
        }
        if self.slots.len() == 1 && self.suffix.is_empty() {
            return Ok(postings);
        }
        let mut pages: Vec<_> = postings.drain().map(|(page, _)| page).collect();
        pages.sort_unstable();
        for pages in pages.chunks(TEXTS_AT_ONCE) {
            let texts = pages
                .iter()
                .map(|&page| corpus.read(page, pages::text))
                .collect::<Result<Vec<_>, _>>()?;
            let count =
                |text: &Option<String>| self.count(text.as_deref().unwrap_or_default()) as u64;
            let counts: Vec<u64> = texts.par_iter().map(count).collect();
            postings.extend(pages.iter().copied().zip(counts).filter(|&(_, count)| count > 0));
        }
        Ok(postings)
    }

    pub(super) fn count(&self, text: &str) -> usize {
        let mut count = 0;
        self.find(text, |_| count += 1);
        count
    }

    /// How often the term occurs in a list of words, whatever stood between them.
    pub(super) fn count_in_words(&self, words: &[&str]) -> usize {
        let fits = |run: &&[&str]| run.iter().zip(&self.slots).all(|(word, slot)| slot.takes(word));
        words.windows(self.slots.len()).filter(fits).count()
    }

    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    fn find(&self, text: &str, mut found: impl FnMut(Range<usize>)) {
        // The start and the number of words of each match that is under way.
        let mut partial: VecDeque<(usize, usize)> = VecDeque::new();
        let mut previous_end = 0;
        words::for_each(text, |word, span| {
            partial.push_back((span.start, 0));
            partial.retain_mut(|(start, matched)| {
                let fits = self.slots[*matched].takes(word)
                    && (*matched == 0 || self.joins(*matched - 1, text, previous_end, span.start));
                *matched += 1;
                let has_suffix =
                    || self.suffix.is_empty() || words::suffix(text, &span) == self.suffix;
                if fits && *matched == self.slots.len() && has_suffix() {
                    found(*start..span.end + self.suffix.len());
                }
                fits && *matched < self.slots.len()
            });
            previous_end = span.end;
        });
    }

    /// A name needs its own punctuation. A phrase takes any, within one block.
    fn joins(&self, position: usize, text: &str, from: usize, to: usize) -> bool {
        let between = syntax::joint(text, from, to);
        self.joints.get(position).map_or(!between.contains('\n'), |joint| *joint == between)
    }
}

impl Slot {
    fn takes(&self, word: &str) -> bool {
        match self.forms.iter().next() {
            Some(only) if self.forms.len() == 1 => only == word,
            _ => self.forms.contains(word),
        }
    }
}

/// Every match of any term with that term's position, in the order of the text.
pub(super) fn find_all(terms: &[Matcher], text: &str) -> Vec<(Range<usize>, usize)> {
    let mut matches = Vec::new();
    for (position, term) in terms.iter().enumerate() {
        term.find(text, |span| matches.push((span, position)));
    }
    matches.sort_unstable_by_key(|(span, _)| (span.start, span.end));
    matches
}
