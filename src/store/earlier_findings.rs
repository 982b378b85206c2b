//! Keeps what the audits found before a refresh, so that new and fixed findings can be told.
//!
//! Running every audit takes seconds on a large site, so a refresh does it only once it has met a
//! difference. Until that difference is committed, other connections still see the old crawl.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rusqlite::types::FromSqlError;
use rusqlite::{Connection, OptionalExtension};

use super::Writer;
use super::history::{from_json, to_json};
use super::packing::{Effort, pack_lines, unpack_lines};

/// The findings of each audit that ran: by the audit's name, each target with its faulty links.
pub(crate) type Snapshot = BTreeMap<String, BTreeMap<String, Vec<FindingLink>>>;

/// The page that has a link, and the link's address if that only redirects to the target.
pub(crate) type FindingLink = (String, Option<String>);

/// What is known of the findings before the last refresh.
pub(crate) enum Earlier {
    /// The file holds a first crawl.
    NoRefresh,
    /// An older crawlite began the refresh, or it replaced an unfinished crawl.
    Unknown,
    /// The refresh has met no difference.
    Same,
    Found(Snapshot),
}

pub(crate) fn earlier_findings(connection: &Connection) -> rusqlite::Result<Earlier> {
    let query = "SELECT coalesce(audits, 'null') FROM _comparison
                 WHERE crawl = (SELECT max(id) FROM _crawls)";
    let audits: Vec<String> =
        match connection.query_row(query, [], |row| from_json(row, 0)).optional()? {
            Some(Some(audits)) => audits,
            Some(None) => return Ok(Earlier::Same),
            None if connection.prepare("SELECT 1 FROM _crawls WHERE id > 1")?.exists([])? => {
                return Ok(Earlier::Unknown);
            }
            None => return Ok(Earlier::NoRefresh),
        };
    let mut select =
        connection.prepare("SELECT target, links FROM _earlier_findings WHERE audit = ?")?;
    let finding = |row: &rusqlite::Row<'_>| {
        let links =
            serde_json::from_str(&unpack_lines(row.get_ref(1)?)?).map_err(FromSqlError::other)?;
        Ok((row.get(0)?, links))
    };
    let with_targets = |audit: String| {
        let targets = select.query_map([&audit], finding)?.collect::<Result<_, _>>()?;
        Ok((audit, targets))
    };
    audits.into_iter().map(with_targets).collect::<Result<_, _>>().map(Earlier::Found)
}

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

/// Watches a refresh for its first difference from the stored crawl.
pub(crate) struct DifferenceWatch {
    database: PathBuf,
    /// [`REFILLED`] as the run found it, until the first commit.
    refilled: Option<String>,
}

impl DifferenceWatch {
    /// To be called before a run stores anything. `None` if there is nothing to watch for.
    pub(crate) fn start(writer: &Writer) -> rusqlite::Result<Option<Self>> {
        let (connection, crawl) = (writer.connection(), writer.crawl());
        if crawl == 1 {
            return Ok(None);
        }
        if connection.execute("DELETE FROM _comparison WHERE crawl <> ?", [crawl])? > 0 {
            connection.execute("DELETE FROM _earlier_findings", [])?;
        }
        connection.execute(
            "INSERT INTO _comparison SELECT ?1, NULL FROM _crawls
             WHERE id = ?1 - 1 AND state <> 'running' AND NOT EXISTS (SELECT 1 FROM _comparison)
               AND NOT EXISTS (SELECT 1 FROM _resources WHERE crawl = ?1)",
            [crawl],
        )?;
        if !connection.prepare("SELECT 1 FROM _comparison WHERE audits IS NULL")?.exists([])? {
            return Ok(None);
        }
        // Other options or start pages are a difference from the outset.
        connection.execute_batch(&format!(
            "CREATE TEMP TABLE _watch AS SELECT COUNT(*) > 1 AS differs
             FROM (SELECT DISTINCT options, starts FROM _crawls WHERE id >= {crawl} - 1)"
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
        let found = audit(&self.database);
        let mut insert = connection.prepare("INSERT INTO _earlier_findings VALUES (?, ?, ?)")?;
        for (audit, targets) in &found {
            for (target, links) in targets {
                insert.execute((audit, target, pack_lines(&to_json(links)?, Effort::Normal)))?;
            }
        }
        let audits = to_json(&Vec::from_iter(found.keys()))?;
        connection.execute("UPDATE _comparison SET audits = ?", [audits])?;
        self.end(writer).map(|()| None)
    }

    pub(crate) fn end(self, writer: &Writer) -> rusqlite::Result<()> {
        for number in 0..DIFFERENCES.len() {
            writer.connection().execute_batch(&format!("DROP TRIGGER temp._watch_{number}"))?;
        }
        writer.connection().execute_batch("DROP TABLE temp._watch")
    }
}
