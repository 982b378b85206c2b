//! Which findings the last refresh brought, and which it fixed.

use hashbrown::HashSet;

use super::coverage::Coverage;
use super::finding::Fault;
use super::ignore::IgnoreRules;
use super::snapshot::is_compared;
use super::{AuditResult, Plan};
use crate::counts::counted;
use crate::sort::IndirectSort;
use crate::store::history::findings::{self, Earlier, FindingsByAudit};
use crate::{Database, Ending, Error};

/// The findings from before the last refresh, which each audit's present ones are held against.
pub(super) enum Comparison {
    /// Why there is nothing to compare with, as a sentence without capital or full stop.
    Impossible(&'static str),
    /// The refresh met no difference.
    Same,
    Differs {
        /// The audits that have not been compared yet.
        earlier: FindingsByAudit,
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
        Ok(match database.read(findings::before_last_refresh)? {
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
                let is_narrower = database.read(findings::was_narrowed)?;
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
        let faults =
            |target, links| Fault::all(target, links).filter(|&fault| !rules.matches(audit, fault));
        for finding in &result.findings {
            let old = earlier.get_key_value(&finding.target).into_iter();
            let old: HashSet<Option<&str>> = old
                .flat_map(|(target, links)| faults(target, links))
                .map(|fault| fault.linking_page)
                .collect();
            if old.is_empty() {
                result.new.insert(finding.target.clone());
            } else if !old.contains(&None) {
                let pages = finding.links.iter().map(|link| link.page.as_str());
                for page in pages.filter(|&page| !old.contains(&Some(page))) {
                    result.new_links.entry_ref(&finding.target).or_default().insert(page.into());
                }
            }
        }
        for (target, links) in earlier.iter().filter(|(target, _)| !targets.contains(*target)) {
            let faults: Vec<_> = faults(target, links).collect();
            if faults.is_empty() {
                continue;
            }
            match !*is_narrower && coverage.has_judged_all(audit, &faults)? {
                true => result.fixed.push(target.clone()),
                false => *unjudged += 1,
            }
        }
        Ok(())
    }

    /// What the comparison leaves open, or `None` if there was none.
    pub(super) fn finish(self) -> Option<Vec<String>> {
        let Self::Differs { earlier, is_narrower, only_now: mut one_sided, unjudged } = self else {
            return matches!(self, Self::Same).then(Vec::new);
        };
        let mut hints = Vec::new();
        one_sided.extend(earlier.into_keys());
        one_sided.indirect_sort_by(Ord::cmp);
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
        let (results, mut hints) = match Comparison::read(self)? {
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
        let new_links: usize =
            results.iter().flat_map(|result| result.new_links.values()).map(HashSet::len).sum();
        hints.extend((new_links > 0).then(|| {
            let links = counted(new_links, "new link");
            format!("findings that were there before have {links}, which `serve` and the exported page show")
        }));
        Ok((serde_json::Value::from(changes).to_string(), hints))
    }
}
