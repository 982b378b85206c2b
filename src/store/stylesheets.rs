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
        let query = &format!("SELECT {}, id FROM _stylesheets", StoredPage::COLUMNS);
        let read = |row: &rusqlite::Row<'_>| Ok((row.get("id")?, StoredPage::read(row)?));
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
        options_hash: i64,
    ) -> rusqlite::Result<()> {
        let Validators { etag, modified } = &version.validators;
        connection
            .prepare_cached("REPLACE INTO _stylesheets VALUES (?, ?, ?, ?, ?, ?)")?
            .execute((id, version.body_hash, options_hash, etag, modified, version.fingerprint))?;
        self.0
            .insert(id, StoredPage { version: version.clone(), options_hash: Some(options_hash) });
        Ok(())
    }

    /// Deletes the stylesheet at an address and its links, if there is one.
    pub(super) fn remove(&mut self, connection: &Connection, id: UrlId) -> rusqlite::Result<()> {
        if self.0.remove(&id).is_some() {
            connection.execute("DELETE FROM _stylesheets WHERE id = ?", [id])?;
            connection.execute("DELETE FROM _links WHERE page = ?", [id])?;
            connection.execute("DELETE FROM _documents WHERE page = ?", [id])?;
        }
        Ok(())
    }
}
