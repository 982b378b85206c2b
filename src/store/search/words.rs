//! The site's vocabulary, and the pages whose whole text has a word, as `Keywords` counts them.

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashMap;
use rusqlite::Connection;

use crate::store::UrlId;

/// The word itself if the site has it, and with `is_prefix` every word that begins with it.
pub(crate) fn find(
    connection: &Connection,
    word: &str,
    is_prefix: bool,
) -> rusqlite::Result<Vec<String>> {
    let last = if is_prefix { format!("{word}{}", char::MAX) } else { word.to_owned() };
    connection
        .prepare_cached("SELECT word FROM _words WHERE word BETWEEN ? AND ? AND pages > 0")?
        .query_map([word, &last], |row| row.get(0))?
        .collect()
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

/// Calls `visit` with a page and a count, for each of the words on each page that has it.
pub(crate) fn for_each_posting(
    connection: &Connection,
    words: &[impl AsRef<str>],
    mut visit: impl FnMut(UrlId, u64),
) -> rusqlite::Result<()> {
    let words = serde_json::Value::from_iter(words.iter().map(AsRef::as_ref));
    // One statement for all words, since a running crawl has no word index yet.
    let query = "SELECT page, freq FROM _keywords WHERE word IN (
                     SELECT id FROM _words WHERE word IN (SELECT value FROM json_each(?)))";
    let mut statement = connection.prepare_cached(query)?;
    let mut rows = statement.query([words.to_string()])?;
    while let Some(row) = rows.next()? {
        visit(row.get(0)?, u64::from(row.get::<_, i64>(1)?.clamp(0, u32::MAX.into()) as u32));
    }
    Ok(())
}

/// All the site's words, in memory.
#[derive(Default)]
pub(crate) struct Vocabulary {
    /// The words, each followed by a space.
    text: String,
    /// Each word's place in `text`, number of pages and number of occurrences.
    words: Vec<(Range<usize>, u32, i64)>,
}

/// A word of a [`Vocabulary`].
#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub(crate) text: &'a str,
    pub(crate) pages: u32,
}

impl Vocabulary {
    pub(crate) fn read(connection: &Connection) -> rusqlite::Result<Self> {
        let mut all = Self::default();
        let mut statement =
            connection.prepare_cached("SELECT word, pages, freq FROM _words WHERE pages > 0")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            // Another client may have stored a word that is not UTF-8, which no query can equal.
            let Ok(word) = row.get_ref(0)?.as_str() else { continue };
            all.push(word, row.get(1)?, row.get(2).unwrap_or(0));
        }
        Ok(all)
    }

    /// Makes one vocabulary of several sites', adding up the counts of the words that they share.
    pub(crate) fn merge(mut sites: Vec<Self>) -> Self {
        if sites.len() == 1 {
            return sites.remove(0);
        }
        let (mut all, mut positions) = (Self::default(), HashMap::new());
        for site in &sites {
            for (place, pages, freq) in &site.words {
                let word = &site.text[place.clone()];
                let position = *positions.entry(word).or_insert_with(|| {
                    all.push(word, 0, 0);
                    all.words.len() - 1
                });
                let (_, all_pages, all_freq) = &mut all.words[position];
                *all_pages = all_pages.saturating_add(*pages);
                *all_freq = all_freq.saturating_add(*freq);
            }
        }
        all
    }

    fn push(&mut self, word: &str, pages: u32, freq: i64) {
        self.words.push((self.text.len()..self.text.len() + word.len(), pages, freq));
        self.text.extend([word, " "]);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Word<'_>> {
        self.words.iter().map(|entry| self.word(entry))
    }

    /// The words that have `part` anywhere in them.
    pub(crate) fn containing(&self, part: &str) -> Vec<Word<'_>> {
        let word_at = |offset| self.words.partition_point(|(place, ..)| place.end <= offset);
        let mut positions: Vec<usize> =
            memchr::memmem::find_iter(self.text.as_bytes(), part).map(word_at).collect();
        positions.dedup();
        positions
            .into_iter()
            .filter_map(|position| self.words.get(position))
            .map(|entry| self.word(entry))
            .collect()
    }

    fn word(&self, (place, pages, _): &(Range<usize>, u32, i64)) -> Word<'_> {
        Word { text: &self.text[place.clone()], pages: *pages }
    }

    /// The `count` words that occur most, in no order.
    pub(crate) fn commonest(&self, count: usize) -> Vec<&str> {
        let mut words: Vec<_> = self.words.iter().collect();
        if count < words.len() {
            words.select_nth_unstable_by_key(count, |(.., freq)| Reverse(*freq));
        }
        words.into_iter().take(count).map(|(place, ..)| &self.text[place.clone()]).collect()
    }
}
