//! Runs every audit for the history: before a refresh changes the crawl, and for the end of a trend.
//! No ignore rule applies, so that a rule which is added later holds for the past too.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::cells::Row;
use super::coverage::{Coverage, FoundWhen};
use super::finding::Fault;
use super::gaps::{Facts, Gaps};
use super::header::Basis;
use super::{Audit, GapKind};
use crate::store::history::findings::{self, Counts, FindingLink, FindingsByAudit, Snapshot};
use crate::{Database, Error};

/// Whether an audit's findings are compared between crawls. Timings differ in every run.
pub(super) fn is_compared(audit: &Audit) -> bool {
    audit.report.is_built_in() && !audit.uses.contains(&GapKind::NoTimings)
}

/// What the audits find in the committed state of a file. A refresh must not fail over them, so an
/// error leaves the snapshot without audits, and they are reported as not checked.
pub(super) fn take(path: &Path) -> Snapshot {
    let take = |database: Database| database.take_snapshot(FindingsByAudit::new());
    Database::open(path).and_then(take).unwrap_or_default()
}

/// Adds what the history keeps of a row to the findings of its audit.
pub(super) fn record(findings: &mut BTreeMap<String, Vec<FindingLink>>, row: &Row) {
    let Fault { target, via, linking_page } = row.fault();
    let link = linking_page.map(|page| (page.to_owned(), via.map(str::to_owned)));
    findings.entry(target.to_owned()).or_default().extend(link);
}

impl Database {
    /// `found` has the findings of any audits that the caller has already run.
    pub(super) fn take_snapshot(&self, mut found: FindingsByAudit) -> Result<Snapshot, Error> {
        let others = self.find_others(&found)?;
        found.extend(others);
        let counts = self.read(|connection| counts(&Facts::load(connection)?, &found))?;

        let is_narrower = self.read(findings::was_narrowed)?;
        let mut coverage = Coverage::new(self, FoundWhen::BeforeRefresh);
        let (mut withheld, mut unjudged) = (FindingsByAudit::new(), FindingsByAudit::new());
        for (name, earlier) in self.read(findings::of_last_snapshot)? {
            let (Ok(audit), Some(present)) = (Audit::named(&name), found.get_mut(&name)) else {
                continue;
            };
            for (target, links) in earlier {
                let faults: Vec<_> = Fault::all(&target, &links).collect();
                if present.contains_key(&target)
                    || (!is_narrower && coverage.has_judged_all(audit, &faults)?)
                {
                    continue;
                }
                let mut is_withheld = false;
                for &fault in &faults {
                    is_withheld = is_withheld || coverage.is_withheld(fault)?;
                }
                // A withheld finding stays until it can be checked again. Any other has left the crawl.
                if is_withheld {
                    present.insert(target.clone(), links.clone());
                }
                let list = if is_withheld { &mut withheld } else { &mut unjudged };
                list.entry(name.clone()).or_default().insert(target, links);
            }
        }
        Ok(Snapshot { counts, findings: found, withheld, unjudged })
    }

    /// The findings of each other audit that can judge the crawl. One that fails is left out.
    fn find_others(&self, found: &FindingsByAudit) -> Result<FindingsByAudit, Error> {
        let (gaps, path) = (Gaps::find_needed(self, Audit::all())?, self.path());
        let run = |database: &mut Option<Database>, audit: &Audit| {
            let mut findings = BTreeMap::new();
            let ran = database.as_ref()?.for_each_row(audit, |row| record(&mut findings, &row));
            ran.ok().map(|_| (audit.name().to_owned(), findings))
        };
        let audits = Audit::all().par_iter().filter(|audit| {
            is_compared(audit)
                && !found.contains_key(audit.name())
                && gaps.blocking(audit).is_none()
        });
        Ok(audits.map_init(|| Database::open(path).ok(), run).flatten().collect())
    }
}

fn counts(crawl: &Facts<'_>, found: &FindingsByAudit) -> rusqlite::Result<Counts> {
    // Without a sitemap, that audit finds nothing because it has nothing to look at.
    let has_sitemap = crawl.has("_SitemapEntries")?;
    let has_judged = |audit: &&Audit| {
        let has_subject = has_sitemap || !audit.rests_on.contains(&Basis::Sitemap);
        found.get(audit.name()).is_some_and(|findings| has_subject || !findings.is_empty())
    };
    Ok(Counts {
        pages: Some(crawl.count("Pages")?),
        indexable: Some(crawl.count("_IndexablePages")?),
        audits: Audit::all().iter().filter(has_judged).map(|it| it.name().to_owned()).collect(),
    })
}
