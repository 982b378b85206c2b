//! The stylesheets that a crawl has read. They are no pages, but have links as pages do.

use hashbrown::HashMap;
use rusqlite::Connection;

use super::UrlId;
use super::pages::{StoredPage, Version};
use crate::resource::Validators;

/// The table, mirrored in memory: a site has few.
pub(super) struct Stylesheets(HashMap<UrlId, StoredPage>);

impl Stylesheets {
    pub(super) fn load(connection: &Connection) -> rusqlite::Result<Self> {
        let query = "SELECT id, body_hash, etag, modified, shape FROM _stylesheets";
        let read = |row: &rusqlite::Row<'_>| {
            let (id, body_hash, etag, modified, shape) = row.try_into()?;
            let version = Version { body_hash, validators: Validators { etag, modified } };
            Ok((id, StoredPage { version, shape }))
        };
        connection.prepare(query)?.query_map([], read)?.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn get(&self, id: UrlId) -> Option<&StoredPage> {
        self.0.get(&id)
    }

    pub(super) fn ids(&self) -> Vec<UrlId> {
        self.0.keys().copied().collect()
    }

    pub(super) fn put(
        &mut self,
        connection: &Connection,
        id: UrlId,
        version: &Version,
        shape: i64,
    ) -> rusqlite::Result<()> {
        let Validators { etag, modified } = &version.validators;
        connection
            .prepare_cached("REPLACE INTO _stylesheets VALUES (?, ?, ?, ?, ?)")?
            .execute((id, version.body_hash, shape, etag, modified))?;
        self.0.insert(id, StoredPage { version: version.clone(), shape: Some(shape) });
        Ok(())
    }

    /// Deletes the stylesheet at an address and its links, if there is one.
    pub(super) fn remove(&mut self, connection: &Connection, id: UrlId) -> rusqlite::Result<()> {
        if self.0.remove(&id).is_some() {
            connection.execute("DELETE FROM _stylesheets WHERE id = ?", [id])?;
            connection.execute("DELETE FROM _links WHERE page = ?", [id])?;
        }
        Ok(())
    }
}
