//! Which findings the last refresh brought, and which it mended.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;

use super::Unjudged;
use crate::counts::counted;
use crate::store::{self, Earlier, Snapshot};
use crate::{Database, Ending, Error, Report};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    New,
    Fixed,
}

/// A finding that only one of the last two crawls has.
#[derive(serde::Serialize)]
pub(crate) struct FindingChange {
    pub(crate) audit: String,
    /// As `Finding::target` has it.
    pub(crate) target: String,
    pub(crate) change: Change,
}

/// What the audits found before the last refresh.
pub(crate) enum EarlierFindings {
    /// Why there is nothing to compare with, as a sentence without capital or full stop.
    Unknown(&'static str),
    /// The refresh met no difference.
    Same,
    Found(Comparison),
}

/// The earlier findings, and what keeps the refresh from vouching that one of them is gone.
pub(crate) struct Comparison {
    targets: Snapshot,
    unjudged: Unjudged,
    /// Whether the refresh's options let it see less than the crawl before it.
    is_narrower: bool,
}

impl Comparison {
    fn was_checked_again(&self, target: &str) -> bool {
        !self.is_narrower && !self.unjudged.hides(target)
    }
}

impl EarlierFindings {
    /// The changes of one audit, given its targets now. There are none if it was not compared.
    pub(crate) fn changes<'a>(
        &self,
        audit: &Report,
        targets: impl IntoIterator<Item = &'a str>,
    ) -> Vec<FindingChange> {
        let (Self::Found(comparison), Some(old)) = (self, self.of(audit)) else {
            return Vec::new();
        };
        let old: BTreeSet<&str> = old.keys().map(String::as_str).collect();
        let describe = |&target: &&str| FindingChange {
            audit: audit.name().to_owned(),
            target: target.to_owned(),
            change: if old.contains(target) { Change::Fixed } else { Change::New },
        };
        let now = targets.into_iter().collect();
        let changes = old.symmetric_difference(&now).map(describe);
        changes
            .filter(|it| it.change == Change::New || comparison.was_checked_again(&it.target))
            .collect()
    }

    fn of(&self, audit: &Report) -> Option<&BTreeMap<String, Vec<store::FindingLink>>> {
        if let Self::Found(it) = self { it.targets.get(audit.name()) } else { None }
    }
}

impl Database {
    pub(crate) fn earlier_findings(&self) -> Result<EarlierFindings, Error> {
        let is_running = self.last_crawl()?.is_some_and(|it| it.ending == Ending::Interrupted);
        Ok(match self.read(store::earlier_findings)? {
            Earlier::NoRefresh => {
                EarlierFindings::Unknown("there is no earlier crawl to compare with; crawl again")
            }
            _ if is_running => EarlierFindings::Unknown(
                "the refresh is running or was interrupted; `crawlite crawl` resumes it",
            ),
            Earlier::Unknown => EarlierFindings::Unknown(
                "the findings before the last refresh were not kept: crawl again",
            ),
            Earlier::Same => EarlierFindings::Same,
            Earlier::Found(targets) => EarlierFindings::Found(Comparison {
                targets,
                unjudged: self.unjudged_addresses()?,
                is_narrower: self.is_refresh_narrower()?,
            }),
        })
    }

    fn is_refresh_narrower(&self) -> Result<bool, Error> {
        let options = self.read(store::last_two_options)?;
        Ok(matches!(&options[..], [new, old] if new.may_check_less_than(old)))
    }

    /// The last refresh's new and fixed findings, by audit and target. This runs every audit; a
    /// caller that has their findings asks [`EarlierFindings::changes`] instead.
    pub(crate) fn finding_changes(&self) -> Result<Vec<FindingChange>, Error> {
        let (earlier, mut changes) = (self.earlier_findings()?, Vec::new());
        for audit in self.comparable_audits()?.iter().filter(|it| earlier.of(it).is_some()) {
            changes.extend(earlier.changes(audit, self.targets(audit)?.iter().map(String::as_str)));
        }
        Ok(changes)
    }

    /// What [`Self::finding_changes`] leaves open, as hints.
    pub(crate) fn uncompared_findings(&self) -> Result<Vec<String>, Error> {
        let earlier = match self.earlier_findings()? {
            EarlierFindings::Unknown(why) => return Ok(vec![format!("not checked: {why}")]),
            EarlierFindings::Same => return Ok(Vec::new()),
            EarlierFindings::Found(comparison) => comparison,
        };
        let (audits, mut hints) = (self.comparable_audits()?, Vec::new());
        let now: BTreeSet<&str> = audits.iter().map(Report::name).collect();
        let then = earlier.targets.keys().map(String::as_str).collect();
        let names = Vec::from_iter(now.symmetric_difference(&then).copied()).join(", ");
        if !names.is_empty() {
            hints.push(format!("not checked: {names}, which can judge only one of the two crawls"));
        }
        let count = self.count_unchecked(&earlier, &audits)?;
        if count > 0 {
            let cause = match earlier.is_narrower {
                true => "the refresh's flags check less than those of the crawl before it",
                false => "the refresh got no answer that tells; `crawlite check` says why",
            };
            hints.push(format!(
                "not checked again: {}, since {cause}",
                counted(count, "earlier finding")
            ));
        }
        Ok(hints)
    }

    /// How many earlier findings are gone without having been checked again.
    fn count_unchecked(&self, earlier: &Comparison, audits: &[Report]) -> Result<usize, Error> {
        let mut count = 0;
        for audit in audits {
            let old = earlier.targets.get(audit.name()).into_iter().flat_map(BTreeMap::keys);
            let unchecked: Vec<_> = old.filter(|it| !earlier.was_checked_again(it)).collect();
            if !unchecked.is_empty() {
                let now = self.targets(audit)?;
                count += unchecked.into_iter().filter(|&it| !now.contains(it)).count();
            }
        }
        Ok(count)
    }

    /// The audits that can judge this crawl. Timings differ in every run, so they are left out.
    fn comparable_audits(&self) -> Result<Vec<Report>, Error> {
        let evidence = self.evidence()?;
        let is_steady = |audit: &Report| audit.list("Uses").all(|kind| kind != "timings");
        Ok(super::all().filter(|it| evidence.lack(it).is_none() && is_steady(it)).collect())
    }

    fn targets(&self, audit: &Report) -> Result<BTreeSet<String>, Error> {
        let mut targets = BTreeSet::new();
        // No row is kept as a finding, which saves guessing its fix.
        self.audit_where(audit, |finding, _| {
            targets.insert(finding.target.clone());
            false
        })?;
        Ok(targets)
    }
}

/// What the audits find in the committed state of a file. One that fails is left out, and so is
/// reported as not compared: a refresh must not fail over it.
pub(crate) fn committed_findings(path: &Path) -> Snapshot {
    let audits = Database::open(path).and_then(|it| it.comparable_audits()).unwrap_or_default();
    let run = |database: &mut Option<Database>, audit: &Report| {
        Some((
            audit.name().to_owned(),
            database
                .as_ref()?
                .targets(audit)
                .ok()?
                .into_iter()
                .map(|target| (target, Vec::new()))
                .collect(),
        ))
    };
    audits.par_iter().map_init(|| Database::open(path).ok(), run).flatten().collect()
}

/// `finding_changes()` in SQL: the same, as a JSON list. A function cannot safely query the
/// connection that calls it, so it opens another.
pub(in crate::query) fn register(connection: &Connection) -> rusqlite::Result<()> {
    let file = PathBuf::from(connection.path().unwrap_or_default());
    // Not from a view, since the audits read views.
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DIRECTONLY;
    connection.create_scalar_function("finding_changes", 0, flags, move |_| {
        let list = || Ok(serde_json::to_string(&Database::open(&file)?.finding_changes()?)?);
        list().map_err(rusqlite::Error::UserFunctionError)
    })
}
