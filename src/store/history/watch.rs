//! Watches a refresh for its first difference from the stored crawl.
//!
//! Running every audit takes seconds on a large site, so a refresh does it only once it has met a
//! difference. Until that difference is committed, other connections still see the old crawl.

use std::path::{Path, PathBuf};

use rusqlite::OpenFlags;

use super::changes;
use super::findings::{self, Snapshot};
use crate::store::{Writer, crawls, file};

/// The writes that can change a finding. Triggers see them wherever they are made.
const DIFFERENCES: [&str; 7] = [
    "INSERT ON _pages",
    "DELETE ON _pages",
    "INSERT ON _links",
    "DELETE ON _links",
    "DELETE ON _resources",
    "UPDATE OF error ON _resources",
    "INSERT ON _resources WHEN NOT EXISTS (
         SELECT 1 FROM _resources WHERE id = NEW.id
         AND (status, content_type, bytes, redirect, redirect_fragment, error)
             IS (NEW.status, NEW.content_type, NEW.bytes, NEW.redirect, NEW.redirect_fragment, NEW.error))",
];

/// The tables that each run fills anew when it begins, as one text to compare.
const REFILLED: &str = "SELECT json_array(
    (SELECT json_group_array(id) FROM _sitemap),
    (SELECT json_group_array(json_array(url, translation)) FROM _sitemap_translations),
    (SELECT json_group_array(url) FROM _disallowed),
    (SELECT json_group_array(json_array(position, url, fragment, problem)) FROM _rules),
    (SELECT json_group_array(json_array(url, fragment, expected, expected_fragment, expected_status)) FROM _listed),
    (SELECT json_group_array(json_array(url, error)) FROM _start_errors),
    (SELECT json_group_array(json_array(status, label, text)) FROM _probes))";

/// Holds the triggers that do the watching.
pub(crate) struct DifferenceWatch {
    database: PathBuf,
    /// [`REFILLED`] as the run found it, until the first commit.
    refilled: Option<String>,
}

impl DifferenceWatch {
    /// To be called before a run stores anything. `None` if there is nothing to watch for.
    pub(crate) fn start(writer: &Writer) -> rusqlite::Result<Option<Self>> {
        let (connection, crawl) = (writer.connection(), writer.crawl());
        let Some(ended) = crawls::last_ended_before(connection, crawl)?.map(|before| before.id)
        else {
            return Ok(None);
        };
        // If a refresh was given up, this one takes over its row.
        connection.execute_batch(&format!(
            "DELETE FROM _comparison WHERE audits IS NULL AND crawl <= {ended};
             INSERT INTO _comparison (crawl) SELECT {crawl}
             WHERE {crawl} = {ended} + 1 AND NOT EXISTS (SELECT 1 FROM _comparison WHERE crawl > {ended})
               AND NOT EXISTS (SELECT 1 FROM _resources WHERE crawl = {crawl})"
        ))?;
        if !connection.prepare("SELECT 1 FROM _comparison WHERE audits IS NULL")?.exists([])? {
            // An older release began this refresh, so its changes are known only from here on.
            if !changes::has_saved_addresses(connection)? {
                changes::save_addresses(connection, connection)?;
            }
            return Ok(None);
        }
        // Other options or start pages are a difference from the outset.
        connection.execute_batch(&format!(
            "CREATE TEMP TABLE _watch AS SELECT COUNT(*) > 1 AS differs
             FROM (SELECT DISTINCT options, starts FROM _crawls WHERE id >= {ended})"
        ))?;
        for (number, write) in DIFFERENCES.iter().enumerate() {
            connection.execute_batch(&format!(
                "CREATE TEMP TRIGGER _watch_{number} BEFORE {write}
                 BEGIN UPDATE _watch SET differs = 1 WHERE NOT differs; END"
            ))?;
        }
        let refilled = Some(connection.query_row(REFILLED, [], |row| row.get(0))?);
        Ok(Some(Self { database: writer.path().to_owned(), refilled }))
    }

    /// To be called before each commit. If it would commit a difference, `audit` is asked about
    /// the file as it still is, and the watch is over.
    pub(crate) fn before_commit(
        mut self,
        writer: &Writer,
        audit: impl FnOnce(&Path) -> Snapshot,
    ) -> rusqlite::Result<Option<Self>> {
        let connection = writer.connection();
        let mut differs: bool =
            connection.query_row("SELECT differs FROM _watch", [], |it| it.get(0))?;
        if let Some(old) = self.refilled.take() {
            differs |= old != connection.query_row(REFILLED, [], |row| row.get::<_, String>(0))?;
        }
        if !differs {
            return Ok(Some(self));
        }
        findings::save(connection, audit(&self.database))?;
        let stored = file::connect(&self.database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        file::prepare_for_reading(&stored)?;
        changes::save_addresses(connection, &stored)?;
        connection.execute("DELETE FROM _changes", [])?;
        self.end(writer).map(|()| None)
    }

    pub(crate) fn end(self, writer: &Writer) -> rusqlite::Result<()> {
        for number in 0..DIFFERENCES.len() {
            writer.connection().execute_batch(&format!("DROP TRIGGER temp._watch_{number}"))?;
        }
        writer.connection().execute_batch("DROP TABLE temp._watch")
    }
}
