//! Stores pages' word counts, and keeps each word's totals in step with them.

use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;
use rusqlite::{Connection, params};

use super::{UrlId, indexes};
use crate::page::Dictionary;

/// A statement costs as much as several rows, so rows go in many at a time.
const ROWS_PER_INSERT: usize = 128;
/// Pages finish a little out of order. This many rows are sorted at a time, so that most are appended.
const ROWS_PER_SORT: usize = 1 << 15;

/// Changing an indexed row costs about as much as sorting this many into a new index.
const COST_OF_INDEXED_CHANGE: u64 = 12;
/// Below this many changed rows, keeping the indexes costs next to nothing.
const MIN_CHANGES_TO_REBUILD: u64 = 20_000;

/// `OR FAIL` spares SQLite a journal for each statement.
static INSERT_MANY: LazyLock<String> = LazyLock::new(|| {
    format!("INSERT OR FAIL INTO _keywords VALUES {}", ["(?, ?, ?)"; ROWS_PER_INSERT].join(", "))
});

/// How a word's totals have moved since the last flush.
#[derive(Default, Clone, Copy)]
struct Change {
    freq: i64,
    pages: i32,
    is_listed: bool,
    has_row: bool,
}

#[derive(Default)]
pub(super) struct Keywords {
    pub(super) dictionary: Arc<Dictionary>,
    /// By word id.
    changes: Vec<Change>,
    changed: Vec<u32>,
    /// The rows not yet inserted, by page, and how many they are.
    pending: Vec<(UrlId, Vec<(u32, u32)>)>,
    pending_rows: usize,
    /// How many more rows may change before it is cheaper to build the indexes anew at the end.
    /// `None` once they are dropped.
    changes_left: Option<u64>,
}

impl Keywords {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let (mut keywords, mut ids) = (Self::default(), HashMap::new());
        let mut statement = connection.prepare("SELECT id, word, pages FROM _words")?;
        let (mut stored_rows, mut last) = (0, 0);
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let id: u32 = row.get(0)?;
            // Another client may have added a word that is not UTF-8. No page will have it.
            ids.extend(row.get_ref(1)?.as_str().ok().map(|word| (word.into(), id)));
            stored_rows += row.get::<_, i64>(2)?.unsigned_abs();
            last = last.max(id as usize);
        }
        keywords.changes_left = indexes::exist(connection)?
            .then(|| (stored_rows / COST_OF_INDEXED_CHANGE).max(MIN_CHANGES_TO_REBUILD));
        keywords.changes.resize(last + 1, Change { has_row: true, ..Change::default() });
        keywords.dictionary = Arc::new(Dictionary::new(ids, last as u32 + 1));
        Ok(keywords)
    }

    /// Replaces a page's words. Edits are mostly small, and then only the difference is written.
    pub(super) fn replace(
        &mut self,
        connection: &Connection,
        page: UrlId,
        mut new: Vec<(u32, u32)>,
    ) -> rusqlite::Result<()> {
        if self.pending.iter().any(|&(pending, _)| pending == page) {
            self.insert_pending(connection)?;
        }
        let mut kept = vec![false; new.len()];
        let old: Vec<(u32, i64)> = connection
            .prepare_cached("SELECT word, freq FROM _keywords WHERE page = ?")?
            .query_map([page], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
        let mut outdated = old.clone();
        outdated.retain(|&(word, freq)| match new.binary_search_by_key(&word, |&(word, _)| word) {
            Ok(at) if i64::from(new[at].1) == freq => {
                kept[at] = true;
                false
            }
            _ => true,
        });
        if 2 * outdated.len() > old.len() {
            outdated = old;
            connection.prepare_cached("DELETE FROM _keywords WHERE page = ?")?.execute([page])?;
        } else {
            let mut delete =
                connection.prepare_cached("DELETE FROM _keywords WHERE page = ? AND word = ?")?;
            outdated.iter().try_for_each(|&(word, _)| delete.execute((page, word)).map(drop))?;
            let mut kept = kept.into_iter();
            new.retain(|_| kept.next() == Some(false));
        }
        outdated.iter().for_each(|&(word, freq)| self.change(word, -freq, -1));
        self.count_changes(connection, outdated.len())?;
        self.add(connection, page, new)
    }

    /// Drops the indexes when a refresh turns out to rewrite much of the site.
    fn count_changes(&mut self, connection: &Connection, rows: usize) -> rusqlite::Result<()> {
        let Some(left) = self.changes_left else { return Ok(()) };
        self.changes_left = left.checked_sub(rows as u64);
        if self.changes_left.is_none() { indexes::drop(connection) } else { Ok(()) }
    }

    /// Writes everything held back. It must precede each commit.
    pub(super) fn flush(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        self.insert_pending(connection)?;
        let mut insert = connection.prepare_cached("INSERT INTO _words VALUES (?, ?, ?, ?)")?;
        let mut update = connection
            .prepare_cached("UPDATE _words SET freq = freq + ?, pages = pages + ? WHERE id = ?")?;
        self.changed.sort_unstable();
        for id in self.changed.drain(..) {
            let flushed = Change { has_row: true, ..Change::default() };
            let Change { freq, pages, has_row, .. } =
                std::mem::replace(&mut self.changes[id as usize], flushed);
            match has_row {
                true => update.execute(params![freq, pages, id])?,
                false => {
                    let word = self.dictionary.new_word(id);
                    insert.execute(params![id, word.as_deref(), freq, pages])?
                }
            };
        }
        Ok(())
    }

    fn change(&mut self, word: u32, freq: i64, pages: i32) {
        let Some(change) = self.changes.get_mut(word as usize) else { return };
        change.freq += freq;
        change.pages += pages;
        if !std::mem::replace(&mut change.is_listed, true) {
            self.changed.push(word);
        }
    }

    /// Stores words that a page does not have yet, given as ids in order and their counts.
    pub(super) fn add(
        &mut self,
        connection: &Connection,
        page: UrlId,
        rows: Vec<(u32, u32)>,
    ) -> rusqlite::Result<()> {
        self.count_changes(connection, rows.len())?;
        let end = rows.last().map_or(0, |&(word, _)| word as usize + 1);
        self.changes.resize(end.max(self.changes.len()), Change::default());
        rows.iter().for_each(|&(word, freq)| self.change(word, freq.into(), 1));
        self.pending_rows += rows.len();
        self.pending.push((page, rows));
        if self.pending_rows < ROWS_PER_SORT { Ok(()) } else { self.insert_pending(connection) }
    }

    fn insert_pending(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        self.pending.sort_unstable_by_key(|&(page, _)| page);
        let mut rows = Vec::with_capacity(std::mem::take(&mut self.pending_rows));
        for (page, words) in self.pending.drain(..) {
            rows.extend(words.into_iter().map(|(word, freq)| (page, word, freq)));
        }
        let (batches, rest) = rows.as_chunks::<ROWS_PER_INSERT>();
        let mut statement = connection.prepare_cached(&INSERT_MANY)?;
        for batch in batches {
            for (row, (page, word, freq)) in batch.iter().enumerate() {
                statement.raw_bind_parameter(3 * row + 1, page)?;
                statement.raw_bind_parameter(3 * row + 2, word)?;
                statement.raw_bind_parameter(3 * row + 3, freq)?;
            }
            statement.raw_execute()?;
        }
        let mut statement = connection.prepare_cached("INSERT INTO _keywords VALUES (?, ?, ?)")?;
        rest.iter().try_for_each(|&row| statement.execute(row).map(drop))
    }
}
