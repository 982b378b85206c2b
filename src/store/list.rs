//! The addresses of `crawl --list`.

use rusqlite::Connection;

use super::Writer;

impl Writer {
    /// Replaces the stored list. An entry is an address, and where it should land.
    pub(crate) fn put_list(
        &self,
        entries: impl IntoIterator<Item = (String, Option<String>)>,
    ) -> rusqlite::Result<()> {
        self.connection().execute("DELETE FROM _listed", [])?;
        let mut insert = self.connection().prepare("INSERT INTO _listed VALUES (NULL, ?, ?)")?;
        entries.into_iter().try_for_each(|entry| insert.execute(entry).map(drop))
    }
}

/// What [`Writer::put_list`] was given.
pub(crate) fn listed(connection: &Connection) -> rusqlite::Result<Vec<(String, Option<String>)>> {
    let query = "SELECT url, expected FROM _listed ORDER BY position";
    connection.prepare(query)?.query_map([], |row| row.try_into())?.collect()
}
