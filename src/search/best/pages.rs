//! Lists the pages to rank, with what is known of each before its text is loaded.

use super::language::Languages;
use crate::Error;
use crate::search::corpus::{Corpus, PageId};
use crate::store::search::pages::{self, Summary};
use crate::store::search::words::Vocabulary;

pub(super) struct Page {
    pub(super) id: PageId,
    pub(super) summary: Summary,
    pub(super) languages: Languages,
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
