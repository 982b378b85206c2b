//! Runs a report with what only the layers above `query` can add: findings, gaps, and advice on words.

use super::gaps::Gaps;
use super::{Audit, Gap, Plan};
use crate::table::RowSink;
use crate::{Database, Error, Report};

/// The parameter by which a report gets the last refresh's new and fixed findings.
const FINDING_CHANGES_PARAMETER: &str = ":finding_changes";
/// The one by which it gets each crawl's measures.
const TRENDS_PARAMETER: &str = ":trends";
/// The one by which an audit gets what `--since` has found. Without that flag the list is empty.
pub(super) const LOST_ADDRESSES_PARAMETER: &str = ":lost_addresses";

impl Report {
    /// Whether its rows are faults.
    pub(crate) fn is_audit(&self) -> bool {
        self.tag("Audit").is_some()
    }

    /// Whether crawlite runs the audits for it, so that its SQL alone gives no answer.
    pub(crate) fn takes_findings(&self) -> bool {
        matches!(self.tag("Input"), Some("finding changes" | "trends"))
    }

    /// Whether its rows pass judgement on the crawl, and so have to come with what was not checked.
    pub(crate) fn has_gaps(&self) -> bool {
        ["Audit", "Needs", "Sums up"].iter().any(|name| self.tag(name).is_some())
    }

    /// The report as an audit, if it passes judgement on the crawl.
    pub(crate) fn as_audit(&self) -> Option<Audit> {
        self.tag("Audit").or(self.tag("Needs")).and_then(|_| Audit::parse(self.clone()).ok())
    }
}

impl Database {
    /// Runs a report. A parameter named `:word` is lower-cased the way pages' words are, and one
    /// named `:page` may be an address, a path, or an address that redirects to the page.
    ///
    /// Returns hints for the user, such as that there is no such page.
    pub fn report(
        &self,
        report: &Report,
        arguments: &[&str],
        rows: &mut dyn RowSink,
    ) -> Result<Vec<String>, Error> {
        self.report_under(&Plan::default(), report, arguments, rows)
    }

    /// The same, with the plan whose rules apply if the report is about findings.
    pub(crate) fn report_under(
        &self,
        plan: &Plan,
        report: &Report,
        arguments: &[&str],
        rows: &mut dyn RowSink,
    ) -> Result<Vec<String>, Error> {
        let (parameter, (json, open)) = match report.tag("Input") {
            Some("finding changes") => (FINDING_CHANGES_PARAMETER, self.finding_changes(plan)?),
            Some("trends") => (TRENDS_PARAMETER, self.trend_rows(plan)?),
            _ => (LOST_ADDRESSES_PARAMETER, ("[]".to_owned(), Vec::new())),
        };
        let mut remarks = self.run_report(report, arguments, Some((parameter, &json)), rows)?;
        if let Some(word) = &remarks.word {
            remarks.hints.extend(self.other_spellings(word)?.iter().map(|other| {
                format!("'{other}' is counted as another word; `crawlite search` finds it too")
            }));
        }
        remarks.hints.extend(open);
        Ok(remarks.hints)
    }

    /// What a report's rows leave open. If it cannot judge the crawl at all,
    /// a gap names it among its `unrun` audits.
    pub(crate) fn gaps_of_report(&self, report: &Report) -> Result<Vec<Gap>, Error> {
        match report.as_audit() {
            Some(audit) => Ok(Gaps::find(self, &[audit])?.into_reported()),
            None if report.has_gaps() => self.gaps(),
            None => Ok(Vec::new()),
        }
    }

    /// How many rows of an audit are findings.
    pub(crate) fn count_faults(&self, audit: &Audit) -> Result<usize, Error> {
        let mut count = 0;
        self.for_each_row(audit, |_| count += 1).map(|_| count)
    }
}
