//! What the audits found in earlier crawls.
//!
//! A *snapshot* has the findings of the stored crawl just before a refresh changed it, and goes by
//! that refresh's number. It holds for every crawl since the snapshot before it. The present findings
//! have none yet: whoever wants them runs the audits. A finding is stored once, with the snapshots
//! that it lasted from and until, so history grows only by what changes.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::types::FromSqlError;
use rusqlite::{Connection, OptionalExtension, Row};

use crate::store::crawls::{self, LAST_ENDED, from_json, to_json};
use crate::store::packing::{Effort, pack_lines, unpack_lines};

/// The findings of each audit that ran: by the audit's name, each target with its faulty links.
pub(crate) type FindingsByAudit = BTreeMap<String, BTreeMap<String, Vec<FindingLink>>>;

/// The page that has a link, and the link's address if that only redirects to the target.
pub(crate) type FindingLink = (String, Option<String>);

/// What the audits make of one state of the crawl.
#[derive(Default)]
pub(crate) struct Snapshot {
    pub(crate) counts: Counts,
    pub(crate) findings: FindingsByAudit,
    /// Those of `findings` that are only carried over, since the server has withheld what they rest on.
    pub(crate) withheld: FindingsByAudit,
    /// The last snapshot's findings that are gone without having been checked again.
    pub(crate) unjudged: FindingsByAudit,
}

/// What a snapshot has besides its findings.
#[derive(Default, Clone)]
pub(crate) struct Counts {
    pub(crate) pages: Option<i64>,
    pub(crate) indexable: Option<i64>,
    /// The audits whose number of findings says something about the site.
    pub(crate) audits: BTreeSet<String>,
}

/// A finding, for as long as its links stayed the same.
pub(crate) struct StoredFinding {
    id: i64,
    pub(crate) audit: String,
    pub(crate) target: String,
    pub(crate) links: Vec<FindingLink>,
    /// The first snapshot that has it.
    pub(crate) since: i64,
    /// The first that no longer does.
    pub(crate) until: Option<i64>,
    /// Whether it went without having been checked again.
    pub(crate) is_unjudged: bool,
}

/// What is known of the findings before the last refresh.
pub(crate) enum Earlier {
    /// The file holds a first crawl.
    NoRefresh,
    /// An older crawlite began the refresh.
    Unknown,
    /// The refresh has met no difference.
    Same,
    Found(FindingsByAudit),
}

pub(crate) fn before_last_refresh(connection: &Connection) -> rusqlite::Result<Earlier> {
    let last = crawls::last_crawl(connection)?.map_or(0, |last| last.id);
    let Some(before) = crawls::last_ended_before(connection, last)? else {
        return Ok(Earlier::NoRefresh);
    };
    let query = "SELECT audits NOT NULL FROM _comparison WHERE crawl > ?";
    Ok(match connection.query_row(query, [before.id], |row| row.get(0)).optional()? {
        Some(true) => Earlier::Found(of_last_snapshot(connection)?),
        Some(false) => Earlier::Same,
        None => Earlier::Unknown,
    })
}

pub(crate) fn of_last_snapshot(connection: &Connection) -> rusqlite::Result<FindingsByAudit> {
    let query = "SELECT audits FROM _comparison WHERE audits NOT NULL ORDER BY crawl DESC";
    let audits: Option<Vec<String>> =
        connection.query_row(query, [], |row| from_json(row, 0)).optional()?;
    let mut findings: FindingsByAudit =
        audits.into_iter().flatten().map(|audit| (audit, BTreeMap::new())).collect();
    for StoredFinding { audit, target, links, .. } in read(connection, "until IS NULL")? {
        findings.entry(audit).or_default().insert(target, links);
    }
    Ok(findings)
}

/// Whether the refresh that took the last snapshot may check less than the crawl before it.
pub(crate) fn was_narrowed(connection: &Connection) -> rusqlite::Result<bool> {
    let query =
        "SELECT snapshot, (SELECT min(id) FROM _crawls WHERE id >= snapshot AND state <> 'running')
                 FROM (SELECT max(crawl) AS snapshot FROM _comparison WHERE audits NOT NULL)";
    let (Some(snapshot), Some(refresh)): (Option<i64>, Option<i64>) =
        connection.query_row(query, [], |row| row.try_into())?
    else {
        return Ok(false);
    };
    let options = |before| crawls::last_ended_before(connection, before).map(|it| it?.options);
    let both = options(refresh + 1)?.zip(options(snapshot)?);
    Ok(both.is_some_and(|(new, old)| new.may_check_less_than(&old)))
}

/// Every finding of every snapshot.
pub(crate) fn all(connection: &Connection) -> rusqlite::Result<Vec<StoredFinding>> {
    read(connection, "true")
}

fn read(connection: &Connection, condition: &str) -> rusqlite::Result<Vec<StoredFinding>> {
    let finding = |row: &Row<'_>| {
        let links = unpack_lines(row.get_ref("links")?)?;
        Ok(StoredFinding {
            id: row.get::<_, Option<i64>>("id")?.unwrap_or_default(),
            audit: row.get("audit")?,
            target: row.get("target")?,
            links: serde_json::from_str(&links).map_err(FromSqlError::other)?,
            since: row.get("since")?,
            until: row.get("until")?,
            is_unjudged: row.get("is_unjudged")?,
        })
    };
    let query = format!("SELECT * FROM _earlier_findings WHERE {condition}");
    connection.prepare(&query)?.query_map([], finding)?.collect()
}

/// Stores the snapshot of the refresh that is under way.
pub(super) fn save(connection: &Connection, snapshot: Snapshot) -> rusqlite::Result<()> {
    let Snapshot { counts, mut findings, unjudged, .. } = snapshot;
    let number: i64 = connection.query_row(
        "UPDATE _comparison SET audits = ?, pages = ?, indexable = ?, counted_audits = ?
         WHERE audits IS NULL RETURNING crawl",
        (
            to_json(&Vec::from_iter(findings.keys()))?,
            counts.pages,
            counts.indexable,
            to_json(&counts.audits)?,
        ),
        |row| row.get(0),
    )?;
    let mut end = connection
        .prepare("UPDATE _earlier_findings SET until = ?, is_unjudged = ? WHERE id = ?")?;
    for old in read(connection, "until IS NULL")? {
        match findings.get_mut(&old.audit) {
            Some(targets) if targets.get(&old.target) == Some(&old.links) => {
                targets.remove(&old.target);
            }
            _ => {
                let is_unjudged =
                    unjudged.get(&old.audit).is_some_and(|it| it.contains_key(&old.target));
                end.execute((number, is_unjudged, old.id))?;
            }
        }
    }
    let mut insert = connection.prepare(
        "INSERT INTO _earlier_findings (audit, target, links, since) VALUES (?, ?, ?, ?)",
    )?;
    for (audit, targets) in &findings {
        for (target, links) in targets {
            insert.execute((
                audit,
                target,
                pack_lines(&to_json(links)?, Effort::Normal),
                number,
            ))?;
        }
    }
    Ok(())
}

/// A crawl that the history has.
pub(crate) struct PastCrawl {
    pub(crate) id: i64,
    /// When it began, if it stopped at its page limit.
    pub(crate) time: String,
    pub(crate) is_complete: bool,
    /// The snapshot that holds for it. `None` if the crawl has not changed since.
    pub(crate) snapshot: Option<(i64, Counts)>,
}

/// Oldest first. The last crawl that ended is among them even in a file of an older format.
pub(crate) fn past_crawls(connection: &Connection) -> rusqlite::Result<Vec<PastCrawl>> {
    let query = format!(
        "SELECT id, coalesce(finished_at, started_at), state = 'complete',
                crawl, pages, indexable, coalesce(counted_audits, audits)
         FROM _crawls
         LEFT JOIN _comparison ON crawl = (SELECT min(crawl) FROM _comparison WHERE crawl > id AND audits NOT NULL)
         WHERE (is_in_history OR id = {LAST_ENDED}) AND state <> 'running'
         ORDER BY id");
    let crawl = |row: &Row<'_>| {
        let with_counts = |number| -> rusqlite::Result<_> {
            let (pages, indexable) = (row.get(4)?, row.get(5)?);
            Ok((number, Counts { pages, indexable, audits: from_json(row, 6)? }))
        };
        let snapshot = row.get::<_, Option<i64>>(3)?.map(with_counts).transpose()?;
        Ok(PastCrawl { id: row.get(0)?, time: row.get(1)?, is_complete: row.get(2)?, snapshot })
    };
    connection.prepare(&query)?.query_map([], crawl)?.collect()
}
