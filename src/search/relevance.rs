//! BM25 over a page's text, its title and the texts of the links to it. `docs/reference/search.md` has
//! the formula.

use super::Hit;
use super::bm25::{frequency_score, round_score, saturate};
use super::corpus::{Corpus, Postings};
use super::matcher::Matcher;
use crate::Error;
use crate::page::words;
use crate::store::search::pages::{self, LinkTexts};

pub(super) fn score(
    corpus: &Corpus<'_>,
    hits: &mut [Hit],
    terms: &[Matcher],
    postings: &[Postings],
) -> Result<(), Error> {
    let sizes = corpus.read_each(|connection, _| pages::count_and_total_length(connection))?;
    let pages: f64 = sizes.iter().map(|(pages, _)| pages).sum();
    let average = (sizes.iter().map(|(_, words)| words).sum::<f64>() / pages).max(1.0);
    let idf = |found: &Postings| {
        (1.0 + (pages - found.len() as f64 + 0.5) / (found.len() as f64 + 0.5)).ln()
    };

    for hit in hits {
        let (length, link_texts) = corpus.read(hit.page(), pages::length_and_link_texts)?;
        let title = words::split(hit.title.as_deref().unwrap_or_default());
        let title: Vec<&str> = title.iter().map(String::as_str).collect();
        let in_links = in_link_texts(&link_texts, terms);

        let mut score = 0.0;
        for ((term, found), in_links) in terms.iter().zip(postings).zip(in_links) {
            let in_text = found.get(&hit.page()).map_or(0.0, |&freq| freq as f64);
            let in_text = frequency_score(in_text, length, average);
            score += idf(found) * (in_text + saturate(share(term, &title)) + saturate(in_links));
        }
        hit.score = round_score(score);
    }
    Ok(())
}

/// How much of a title or a link text the term is, from 0 to 1.
fn share(term: &Matcher, words: &[&str]) -> f64 {
    (term.count_in_words(words) * term.len()) as f64 / words.len().max(1) as f64
}

/// For each term, its shares of the texts of all links to a page, added up.
fn in_link_texts(texts: &LinkTexts, terms: &[Matcher]) -> Vec<f64> {
    let mut sums = vec![0.0; terms.len()];
    let mut words = Vec::new();
    for (text, links) in texts.iter() {
        words.clear();
        words.extend(text.split(' '));
        for (sum, term) in sums.iter_mut().zip(terms) {
            *sum += share(term, &words) * links;
        }
    }
    sums
}
