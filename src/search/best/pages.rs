//! Lists the pages to rank, with what is known of each before its text is loaded.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::language::Languages;
use crate::Error;
use crate::search::corpus::{Corpus, PageId};
use crate::sort::IndirectSort;
use crate::store::search::pages::{self, Listing, Summary};
use crate::store::search::words::Vocabulary;

const TITLE_SEPARATORS: [&str; 5] = ["|", "·", " - ", " – ", " — "];

pub(super) struct Page {
    pub(super) id: PageId,
    pub(super) summary: Summary,
    pub(super) languages: Languages,
}

impl Page {
    /// What a page shares with its copies. Two crawls may be two versions of a manual, and a hit in
    /// each is wanted, so the crawl is part of it.
    fn text_id(&self) -> Option<(usize, i64, Languages)> {
        Some((self.id.crawl, self.summary.text_hash?, self.languages))
    }
}

/// `vocabularies` has one entry for each crawl.
pub(super) fn read(corpus: &Corpus<'_>, vocabularies: &[Vocabulary]) -> Result<Vec<Page>, Error> {
    let mut pages = Vec::new();
    corpus.read_each(|connection, crawl| {
        // The pages of a crawl that declare no language share one guess.
        let mut guess = None;
        for summary in pages::summaries(connection)? {
            let languages = match summary.lang.as_deref() {
                Some(tag) if !tag.is_empty() => Languages::from_tag(tag),
                _ => *guess.get_or_insert_with(|| Languages::guess(&vocabularies[crawl])),
            };
            pages.push(Page { id: PageId { crawl, id: summary.id }, summary, languages });
        }
        Ok(())
    })?;
    Ok(pages)
}

/// Returns a title without the site's name or the summary that follows it, as `csv` is followed in
/// "csv — CSV File Reading and Writing".
pub(super) fn name_in(title: &str) -> &str {
    let end = TITLE_SEPARATORS.iter().filter_map(|separator| title.find(separator)).min();
    &title[..end.unwrap_or(title.len())]
}

/// In words, and at least 1.
pub(super) fn average_length(pages: &[Page]) -> f64 {
    (pages.iter().map(|page| page.summary.words).sum::<f64>() / pages.len() as f64).max(1.0)
}

/// Keeps the pages that may be hits, and of those that have the same text only one: the
/// canonical one, or else the indexable one that the site links to most. It gets the texts of the links to all of them.
pub(super) fn possible_hits(corpus: &Corpus<'_>, mut pages: Vec<Page>) -> Result<Vec<Page>, Error> {
    pages.retain(|page| corpus.may_be_hit(page.id));
    let mut counts: HashMap<_, usize> = HashMap::with_capacity(pages.len());
    pages.iter().filter_map(Page::text_id).for_each(|text| *counts.entry(text).or_default() += 1);

    let mut copies = Vec::new();
    for page in pages.extract_if(.., |page| page.text_id().is_some_and(|text| counts[&text] > 1)) {
        let preference = corpus.read(page.id, |connection, id| {
            let Listing { url, pagerank, .. } = pages::listing(connection, id)?;
            // A single-page app often has a copy of its start page as `404.html`.
            let is_error_page = pages::is_hosts_404_page(connection, &url)?;
            let indexability = pages::indexability(connection, &url)?;
            // The bits of positive numbers have the same order as the numbers.
            Ok((is_error_page, Reverse((indexability, pagerank.to_bits())), url.len(), url))
        })?;
        copies.push(((page.text_id(), preference), page));
    }
    copies.indirect_sort_by(|(a, _), (b, _)| a.cmp(b));
    for (_, copy) in copies {
        match pages.last_mut().filter(|kept| kept.text_id() == copy.text_id()) {
            Some(kept) => kept.summary.link_texts.append(&copy.summary.link_texts),
            None => pages.push(copy),
        }
    }
    Ok(pages)
}
