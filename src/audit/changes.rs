//! Which findings the last refresh brought, and which it fixed.

use std::collections::BTreeMap;
use std::path::Path;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::coverage::Coverage;
use super::finding::Fault;
use super::gaps::Gaps;
use super::ignore::IgnoreRules;
use super::{Audit, AuditResult, GapKind, Plan};
use crate::counts::counted;
use crate::store::{self, Earlier, FindingLink, Snapshot};
use crate::{Database, Ending, Error};

/// Whether an audit's findings are compared between crawls. Timings differ in every run.
fn is_compared(audit: &Audit) -> bool {
    audit.report.is_built_in() && !audit.uses.contains(&GapKind::NoTimings)
}

/// What the audits find in the committed state of a file. One that fails is left out, and so is
/// reported as not compared: a refresh must not fail over it.
pub(super) fn snapshot(path: &Path) -> Snapshot {
    let gaps = Database::open(path).and_then(|database| Gaps::find_needed(&database, Audit::all()));
    let Ok(gaps) = gaps else { return Snapshot::new() };
    let run = |database: &mut Option<Database>, audit: &Audit| {
        let mut findings = BTreeMap::<String, Vec<FindingLink>>::new();
        let ran = database.as_ref()?.for_each_row(audit, |row| {
            let links = row.finding.links.into_iter().take(1).map(|link| (link.page, link.via));
            findings.entry(row.finding.target).or_default().extend(links);
        });
        ran.ok().map(|_| (audit.name().to_owned(), findings))
    };
    let audits = Audit::all()
        .par_iter()
        .filter(|audit| is_compared(audit) && gaps.blocking(audit).is_none());
    audits.map_init(|| Database::open(path).ok(), run).flatten().collect()
}

/// The findings from before the last refresh, which each audit's present ones are held against.
pub(super) enum Comparison {
    /// Why there is nothing to compare with, as a sentence without capital or full stop.
    Impossible(&'static str),
    /// The refresh met no difference.
    Same,
    Differs {
        /// The audits that have not been compared yet.
        earlier: Snapshot,
        /// Whether the refresh's options let it see less than the crawl before it.
        is_narrower: bool,
        /// The audits that could not judge the earlier crawl.
        only_now: Vec<String>,
        /// How many earlier findings are gone without having been checked again.
        unjudged: usize,
    },
}

impl Comparison {
    pub(super) fn read(database: &Database) -> Result<Self, Error> {
        let is_running =
            database.last_crawl()?.is_some_and(|last| last.ending == Ending::Interrupted);
        Ok(match database.read(store::earlier_findings)? {
            Earlier::NoRefresh => {
                Self::Impossible("there is no earlier crawl to compare with; crawl again")
            }
            _ if is_running => Self::Impossible(
                "the refresh is running or was interrupted; `crawlite crawl` resumes it",
            ),
            Earlier::Unknown => {
                Self::Impossible("the findings before the last refresh were not kept: crawl again")
            }
            Earlier::Same => Self::Same,
            Earlier::Found(earlier) => {
                let options = database.read(store::last_two_options)?;
                let is_narrower =
                    matches!(&options[..], [new, old] if new.may_check_less_than(old));
                Self::Differs { earlier, is_narrower, only_now: Vec::new(), unjudged: 0 }
            }
        })
    }

    /// Fills in what is new and what is fixed. `targets` include those that the baseline knows,
    /// since such a finding is not fixed. What a rule ignores counts in neither crawl.
    pub(super) fn mark(
        &mut self,
        result: &mut AuditResult,
        targets: &HashSet<String>,
        rules: &IgnoreRules,
        coverage: &mut Coverage<'_>,
    ) -> Result<(), Error> {
        let audit = &result.audit;
        let Self::Differs { earlier, is_narrower, only_now, unjudged } = self else {
            return Ok(());
        };
        let Some(earlier) = earlier.remove(audit.name()) else {
            only_now.extend(is_compared(audit).then(|| audit.name().to_owned()));
            return Ok(());
        };
        let mut new: HashSet<String> =
            result.findings.iter().map(|finding| finding.target.clone()).collect();
        for (target, links) in &earlier {
            let own = links.is_empty().then_some((None, None));
            let places =
                links.iter().map(|(page, via)| (Some(page.as_str()), via.as_deref())).chain(own);
            let faults = places.map(|(linking_page, via)| Fault { target, via, linking_page });
            let mut faults = faults.filter(|&fault| !rules.matches(audit, fault)).peekable();
            if faults.peek().is_none() {
                continue;
            }
            new.remove(target);
            if targets.contains(target) {
                continue;
            }
            let mut is_fixed = !*is_narrower;
            for fault in faults {
                is_fixed = is_fixed && coverage.has_judged(audit, fault)?;
            }
            match is_fixed {
                true => result.fixed.push(target.clone()),
                false => *unjudged += 1,
            }
        }
        result.new = new;
        Ok(())
    }

    /// What the comparison leaves open, or `None` if there was none.
    pub(super) fn finish(self) -> Option<Vec<String>> {
        let Self::Differs { earlier, is_narrower, only_now: mut one_sided, unjudged } = self else {
            return matches!(self, Self::Same).then(Vec::new);
        };
        let mut hints = Vec::new();
        one_sided.extend(earlier.into_keys());
        one_sided.sort();
        if !one_sided.is_empty() {
            let names = one_sided.join(", ");
            hints.push(format!("not checked: {names}, which can judge only one of the two crawls"));
        }
        if unjudged > 0 {
            let cause = match is_narrower {
                true => "the refresh's flags check less than those of the crawl before it",
                false => "a page or a target was not read, or is no longer linked or indexable",
            };
            hints.push(format!(
                "not checked again: {}, since {cause}",
                counted(unjudged, "earlier finding")
            ));
        }
        Some(hints)
    }
}

impl Database {
    /// The last refresh's new and fixed findings as a JSON list, and what that leaves open.
    pub(super) fn finding_changes(&self, plan: &Plan) -> Result<(String, Vec<String>), Error> {
        let (results, hints) = match Comparison::read(self)? {
            Comparison::Impossible(why) => (Vec::new(), vec![format!("not checked: {why}")]),
            Comparison::Same => Default::default(),
            earlier => {
                // Only the built-in audits are compared.
                let plan = Plan { audits: Vec::new(), warn: Vec::new(), ..plan.clone() };
                let verdict = self.overview_since(&plan, earlier)?;
                (
                    verdict.results,
                    [verdict.uncompared.unwrap_or_default(), verdict.exceptions].concat(),
                )
            }
        };
        let mut changes = Vec::new();
        for AuditResult { audit, new, fixed, .. } in &results {
            let both = new
                .iter()
                .map(|target| (target, "new"))
                .chain(fixed.iter().map(|target| (target, "fixed")));
            changes.extend(both.map(|(target, change)| {
                serde_json::json!({ "audit": audit.name(), "target": target, "change": change })
            }));
        }
        Ok((serde_json::Value::from(changes).to_string(), hints))
    }
}
