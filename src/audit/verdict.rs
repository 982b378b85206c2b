//! What a plan has found on a crawl. Every front end shows this, and adds nothing of its own.

use hashbrown::{HashMap, HashSet};

use super::location::Files;
use super::{Audit, Finding, Gap, Severity};
use crate::counts::{counted, grouped};
use crate::sort::IndirectSort;
use crate::store::history::findings::FindingsByAudit;
use crate::table::Table;

/// More audits without findings than this would bury the others in the summary.
const MAX_NAMED_CLEAN_AUDITS: usize = 3;

/// The findings of a plan's audits, less those that its rules and its baseline let pass.
#[non_exhaustive]
pub struct Verdict {
    /// One for each audit that could judge the crawl.
    pub results: Vec<AuditResult>,
    /// What was not checked. A pass covers none of it.
    pub gaps: Vec<Gap>,
    /// A line for each ignore rule and for the baseline, which says what it dropped.
    pub exceptions: Vec<String>,
    /// Advice, such as a flag that would fix many findings.
    pub hints: Vec<String>,
    /// What the comparison with the crawl before leaves open. `None` if there was no comparison.
    pub(crate) uncompared: Option<Vec<String>>,
    /// In an overview, the findings before the rules and the baseline, as the history keeps them.
    pub(crate) unfiltered: FindingsByAudit,
    pub(super) has_baseline: bool,
    pub(super) files: Files,
}

/// What one audit has found.
#[non_exhaustive]
pub struct AuditResult {
    /// The audit.
    pub audit: Audit,
    /// How much its findings matter on this site.
    pub severity: Severity,
    /// Whether the plan only warns of its findings, so that they do not fail the check.
    pub is_warning: bool,
    /// By target.
    pub findings: Vec<Finding>,
    /// The report's rows that the findings were made of.
    pub(crate) rows: Table,
    /// The gaps that bear on this audit.
    pub(crate) gaps: Vec<Gap>,
    /// The targets of the findings that the crawl before did not have.
    pub(crate) new: HashSet<String>,
    /// By the target of an older finding: the pages that have begun to link to it since then.
    pub(crate) new_links: HashMap<String, HashSet<String>>,
    /// The targets of that crawl's findings that were checked again, and are gone.
    pub(crate) fixed: Vec<String>,
}

impl AuditResult {
    /// The findings that a person should read, the most important first.
    pub(crate) fn worth_reading(&self) -> Vec<&Finding> {
        let mut findings: Vec<_> =
            self.findings.iter().filter(|finding| finding.triage.omission.is_none()).collect();
        findings.indirect_sort_by_key(|finding| finding.triage.rank);
        findings
    }

    /// How its findings are marked. Those that do not fail the check are no errors.
    pub(crate) fn level(&self) -> Severity {
        if self.is_warning { self.severity.max(Severity::Warning) } else { self.severity }
    }
}

impl Verdict {
    /// Whether no audit has a finding that fails the check.
    pub fn passes(&self) -> bool {
        self.results.iter().all(|result| result.is_warning || result.findings.is_empty())
    }

    /// One line that sums up the findings.
    pub fn summary(&self) -> String {
        let noun = if self.has_baseline { "new finding" } else { "finding" };
        let total: usize = self.results.iter().map(|result| result.findings.len()).sum();
        if total == 0 {
            let names: Vec<&str> = self.results.iter().map(|result| result.audit.name()).collect();
            return format!("No {noun}s in {}.", names.join(", "));
        }
        let clean = self.results.iter().filter(|result| result.findings.is_empty()).count();
        let names_all = clean <= MAX_NAMED_CLEAN_AUDITS;
        let tally = |AuditResult { audit, findings, is_warning, .. }: &AuditResult| {
            let mark = if *is_warning && !findings.is_empty() { " (not failing)" } else { "" };
            (names_all || !findings.is_empty())
                .then(|| format!("{} {}{mark}", grouped(findings.len()), audit.name()))
        };
        let tallies: Vec<String> = self.results.iter().filter_map(tally).collect();
        let rest =
            if names_all { String::new() } else { format!("; none in {clean} other audits") };
        format!("{}: {}{rest}", counted(total, noun), tallies.join(", "))
    }
}
