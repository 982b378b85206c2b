//! The address table, mirrored in memory so that a link costs a hash lookup and no statement.

use std::rc::Rc;

use hashbrown::HashMap;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, ToSql, params};

/// A row of `_urls`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct UrlId(u32);

impl UrlId {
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
        for row in statement.query_map([], |row| <(UrlId, Rc<str>)>::try_from(row))? {
            let (id, name) = row?;
            urls.names.resize(id.index(), deleted.clone());
            urls.names.push(name.clone());
            urls.ids.insert(name, id);
        }
        Ok(urls)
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
