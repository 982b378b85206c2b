//! Finds the terms of a query in a text.

use std::collections::VecDeque;
use std::ops::Range;

use super::fold::is_invisible;
use super::formula::Likeness;
use super::language::Languages;
use super::terms::{Form, Terms};
use crate::page::words;
use crate::search::syntax;

/// Into how many pieces a word may have been cut.
const MOST_PIECES: usize = 5;

/// One occurrence of a term.
#[derive(Debug, Clone)]
pub(super) struct Match {
    pub(super) term: usize,
    pub(super) likeness: Likeness,
    /// Which word of the text it is, from 0.
    pub(super) position: usize,
    pub(super) span: Range<usize>,
}

/// What a text has of a query.
#[derive(Debug, Default)]
pub(super) struct Matches {
    /// In the order of their ends.
    pub(super) found: Vec<Match>,
    /// How many words the text has, apart from numbers that were not asked for.
    pub(super) words: usize,
}

impl Terms {
    pub(super) fn find(&self, text: &str, languages: Languages) -> Matches {
        let mut matches = Matches::default();
        let mut position = 0;
        // The latest words that touch one another, and where each begins in this and in the text.
        let (mut touching, mut starts) = (String::new(), VecDeque::<(usize, usize)>::new());
        let mut previous_end = 0;
        let has_pieces = !text.is_ascii();
        words::for_each(text, |word, span| {
            let before = matches.found.len();
            let mut add = |forms: Option<&Vec<Form>>, span: Range<usize>| {
                let forms =
                    forms.into_iter().flatten().filter(|it| it.languages.overlaps(languages));
                matches.found.extend(forms.map(|&Form { term, likeness, .. }| Match {
                    term,
                    likeness,
                    position,
                    span: span.clone(),
                }));
            };
            let suffix = syntax::suffix(text, &span);
            if !suffix.is_empty() {
                add(
                    self.forms.get(&format!("{word}{suffix}")),
                    span.start..span.end + suffix.len(),
                );
            }
            // `C++` is no `C`, but `Notepad++` is a notepad.
            if suffix.is_empty() || word.len() > 1 {
                add(self.forms.get(word), span.clone());
            }
            if has_pieces {
                if !text.get(previous_end..span.start).unwrap_or_default().chars().all(is_invisible)
                {
                    touching.clear();
                    starts.clear();
                }
                let own = (touching.len(), span.start);
                touching.push_str(word);
                for &(from, start) in &starts {
                    add(self.forms.get(&touching[from..]), start..span.end);
                }
                starts.push_back(own);
                starts.drain(..starts.len().saturating_sub(MOST_PIECES - 1));
                previous_end = span.end;
            }
            let is_number = word.as_bytes().last().is_some_and(u8::is_ascii_digit)
                && word.bytes().all(|byte| byte.is_ascii_digit());
            matches.words += usize::from(!is_number || matches.found.len() > before);
            position += 1;
        });
        matches
    }

    /// Whether something was found that is more than a stop word.
    pub(super) fn has_major(&self, matches: &Matches) -> bool {
        let counts = |term: usize| {
            !self.terms[term].is_minor || self.phrases.iter().any(|it| it.contains(&term))
        };
        matches.found.iter().any(|it| counts(it.term))
    }

    /// The stretches of a text that are worth marking, in order.
    pub(in crate::search) fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let matches = self.find(text, Languages::ALL);
        let telling = matches.found.iter().filter(|it| !self.terms[it.term].is_minor);
        let mut spans: Vec<_> = telling.map(|it| it.span.clone()).collect();
        spans.extend(self.phrases.iter().flat_map(|phrase| matches.phrase(phrase, text)));
        spans.sort_unstable_by_key(|span| (span.start, span.end));
        spans
    }
}

impl Matches {
    /// Where these terms stand in a row as they were typed, within one block.
    pub(super) fn phrase(&self, terms: &[usize], text: &str) -> Vec<Range<usize>> {
        let is_next = |end: usize, start: usize| {
            text.get(end..start)
                .is_some_and(|gap| !gap.contains(|c: char| c == '\n' || c.is_alphanumeric()))
        };
        let mut runs: Option<Vec<Range<usize>>> = None;
        for &term in terms {
            let spans =
                self.found.iter().filter(|it| it.term == term && it.likeness.is_same_word());
            let spans = spans.map(|it| it.span.clone());
            runs = Some(match runs {
                None => spans.collect(),
                Some(runs) => spans
                    .filter_map(|span| {
                        let run =
                            runs[..runs.partition_point(|run| run.end <= span.start)].last()?;
                        is_next(run.end, span.start).then_some(run.start..span.end)
                    })
                    .collect(),
            });
        }
        runs.unwrap_or_default()
    }
}
