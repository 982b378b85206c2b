//! The address table, mirrored in memory so that a link costs a hash lookup and no statement.

use std::borrow::Cow;
use std::rc::Rc;

use hashbrown::HashMap;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, ToSql, ffi, params};

/// More unused ids in a row than refreshes leave behind, so that only damage explains them.
const MAX_GAP: usize = 1 << 24;

/// The error for rows that contradict each other, as SQLite's own for damage that it notices.
fn damaged() -> rusqlite::Error {
    let cause = "database disk image is malformed".to_owned();
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(cause))
}

/// A row of `_urls`.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub(crate) struct UrlId(u32);

impl UrlId {
    #[cfg(test)]
    pub(crate) fn new(id: u32) -> Self {
        Self(id)
    }

    /// Ids are dense, so they index vectors.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl ToSql for UrlId {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        self.0.to_sql(assign)
    }
}

impl FromSql for UrlId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        u32::column_result(value).map(Self)
    }
}

/// Every address of the crawl, by name and by id.
pub(super) struct Urls {
    ids: HashMap<Rc<str>, UrlId>,
    /// By id. Deleted rows leave empty names.
    names: Vec<Rc<str>>,
}

impl Urls {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let deleted: Rc<str> = "".into();
        let mut urls = Self { ids: HashMap::new(), names: vec![deleted.clone()] };
        let mut statement = connection.prepare("SELECT id, url FROM _urls ORDER BY id")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let id: UrlId = row.get(0)?;
            if id.index().checked_sub(urls.end()).is_none_or(|gap| gap > MAX_GAP) {
                return Err(damaged());
            }
            let text = String::from_utf8_lossy(row.get_ref(1)?.as_bytes()?);
            let name: Rc<str> = text.as_ref().into();
            urls.names.resize(id.index(), deleted.clone());
            urls.names.push(name.clone());
            // Another client's edit may be a blob or not UTF-8. No link can lead to such a row.
            if matches!((text, row.get_ref(1)?), (Cow::Borrowed(_), ValueRef::Text(_))) {
                urls.ids.insert(name, id);
            }
        }
        Ok(urls)
    }

    /// Fails unless ids that were read from the file can stand for an address.
    pub(super) fn verify(&self, ids: impl IntoIterator<Item = UrlId>) -> rusqlite::Result<()> {
        if ids.into_iter().all(|id| id.index() < self.end()) { Ok(()) } else { Err(damaged()) }
    }

    /// One more than the highest id.
    pub(super) fn end(&self) -> usize {
        self.names.len()
    }

    pub(super) fn ids(&self) -> Vec<UrlId> {
        let mut ids: Vec<_> = self.ids.values().copied().collect();
        ids.sort_unstable();
        ids
    }

    pub(super) fn find(&self, name: &str) -> Option<UrlId> {
        self.ids.get(name).copied()
    }

    pub(super) fn name(&self, id: UrlId) -> &Rc<str> {
        &self.names[id.index()]
    }

    pub(super) fn intern(
        &mut self,
        connection: &Connection,
        name: &str,
    ) -> rusqlite::Result<UrlId> {
        if let Some(id) = self.find(name) {
            return Ok(id);
        }
        let id = UrlId(self.names.len() as u32);
        connection.prepare_cached("INSERT INTO _urls VALUES (?, ?)")?.execute(params![id, name])?;
        let name: Rc<str> = name.into();
        self.names.push(name.clone());
        self.ids.insert(name, id);
        Ok(id)
    }
}

/// Looks up one address, for a reader that has no [`Urls`]. Empty if an edit has removed it.
pub(super) fn address_of(connection: &Connection, id: UrlId) -> rusqlite::Result<String> {
    let mut statement = connection.prepare_cached("SELECT url FROM _urls WHERE id = ?")?;
    Ok(statement.query_row([id], |row| row.get(0)).optional()?.unwrap_or_default())
}

pub(super) fn id_of(connection: &Connection, url: &str) -> rusqlite::Result<Option<UrlId>> {
    let mut statement = connection.prepare_cached("SELECT id FROM _urls WHERE url = ?")?;
    statement.query_row([url], |row| row.get(0)).optional()
}
