//! The site's vocabulary, and the pages whose whole text has a word, as `Keywords` counts them.

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashMap;
use rusqlite::Connection;

use crate::store::UrlId;

/// A word of the vocabulary.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct WordId(i64);

/// How often something occurs on each page that has it.
pub(crate) type PageCounts = HashMap<UrlId, u64>;

/// The word itself if the site has it, and with `is_prefix` every word that begins with it.
pub(crate) fn find(
    connection: &Connection,
    word: &str,
    is_prefix: bool,
) -> rusqlite::Result<Vec<(WordId, String)>> {
    let last = if is_prefix { format!("{word}{}", char::MAX) } else { word.to_owned() };
    connection
        .prepare_cached("SELECT id, word FROM _words WHERE word BETWEEN ? AND ? AND pages > 0")?
        .query_map([word, &last], |row| Ok((WordId(row.get(0)?), row.get(1)?)))?
        .collect()
}

/// Calls `visit` with each word's id, spelling and number of pages.
pub(crate) fn for_each(
    connection: &Connection,
    mut visit: impl FnMut(WordId, &str, i64),
) -> rusqlite::Result<()> {
    let mut statement =
        connection.prepare_cached("SELECT id, word, pages FROM _words WHERE pages > 0")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        visit(WordId(row.get(0)?), row.get_ref(1)?.as_str()?, row.get(2)?);
    }
    Ok(())
}

/// Of the words that begin with `prefix`: the `limit` commonest, the first and the last.
pub(crate) fn commonest_and_outermost(
    connection: &Connection,
    prefix: &str,
    limit: u32,
) -> rusqlite::Result<Vec<String>> {
    let query = "WITH matching AS (SELECT word, freq FROM _words WHERE word BETWEEN ?1 AND ?2 AND pages > 0)
                 SELECT word FROM (SELECT word FROM matching ORDER BY freq DESC LIMIT ?3)
                 UNION SELECT word FROM matching WHERE word IN (SELECT MIN(word) FROM matching UNION SELECT MAX(word) FROM matching)";
    let values = (prefix, format!("{prefix}{}", char::MAX), limit);
    connection.prepare_cached(query)?.query_map(values, |row| row.get(0))?.collect()
}

/// The pages that have any of the words, with the sum of their counts.
pub(crate) fn page_counts(
    connection: &Connection,
    words: &[WordId],
) -> rusqlite::Result<PageCounts> {
    let ids: Vec<i64> = words.iter().map(|word| word.0).collect();
    // One statement for all words, since a running crawl has no word index yet.
    let query = "SELECT page, freq FROM _keywords WHERE word IN (SELECT value FROM json_each(?))";
    let mut statement = connection.prepare_cached(query)?;
    let mut rows = statement.query([format!("{ids:?}")])?;
    let mut counts = PageCounts::new();
    while let Some(row) = rows.next()? {
        *counts.entry(row.get(0)?).or_default() +=
            u64::from(row.get::<_, i64>(1)?.clamp(0, u32::MAX.into()) as u32);
    }
    Ok(counts)
}

/// All the site's words, in memory.
#[derive(Default)]
pub(crate) struct Vocabulary {
    /// The words, one after another.
    text: String,
    /// Each word's id, place in `text`, number of pages and number of occurrences.
    words: Vec<(WordId, Range<usize>, u32, i64)>,
}

/// A word of a [`Vocabulary`].
#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub(crate) id: WordId,
    pub(crate) text: &'a str,
    pub(crate) pages: u32,
}

impl Vocabulary {
    pub(crate) fn read(connection: &Connection) -> rusqlite::Result<Self> {
        let mut all = Self::default();
        let mut statement = connection
            .prepare_cached("SELECT id, word, pages, freq FROM _words WHERE pages > 0")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            // Another client may have stored a word that is not UTF-8, which no query can equal.
            let Ok(word) = row.get_ref(1)?.as_str() else { continue };
            let place = all.text.len()..all.text.len() + word.len();
            all.text.push_str(word);
            all.words.push((WordId(row.get(0)?), place, row.get(2)?, row.get(3).unwrap_or(0)));
        }
        Ok(all)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Word<'_>> {
        let words = self.words.iter().cloned();
        words.map(|(id, place, pages, _)| Word { id, text: &self.text[place], pages })
    }

    /// The `count` words that occur most, in no order.
    pub(crate) fn commonest(&self, count: usize) -> Vec<&str> {
        let mut words: Vec<_> = self.words.iter().collect();
        if count < words.len() {
            words.select_nth_unstable_by_key(count, |(.., freq)| Reverse(*freq));
        }
        words.into_iter().take(count).map(|(_, place, ..)| &self.text[place.clone()]).collect()
    }
}
