//! Runs a plan on a stored crawl. `check`, the browser, the exports and the library all come here.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use hashbrown::HashSet;

use super::baseline::Baseline;
use super::changes::Comparison;
use super::coverage::Coverage;
use super::gaps::Gaps;
use super::ignore::IgnoreRules;
use super::location::Files;
use super::rows::Row;
use super::selection::Selection;
use super::{ALL, Audit, AuditResult, Finding, Plan, Severity, Verdict, fixes};
use crate::counts::counted;
use crate::page::login::is_login_address;
use crate::site::{Site, SiteKind, Start};
use crate::store::Keep;
use crate::{Database, Ending, Error, suggest};

/// A plain check only counts this audit's findings, since some are meant that way.
const SUSPECT_LINKS: &str = "suspect-links";

/// What a verdict is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// To pass or fail a site. It is an error if a pass would prove nothing.
    Gate,
    /// To be read. It has whatever can be said of the crawl, and what is new since the one before.
    Overview,
}

impl Database {
    /// Runs a plan on the stored crawl. It is an error if the crawl is unfinished, or if an audit
    /// that the plan names cannot judge it.
    pub fn check(&self, plan: &Plan) -> Result<Verdict, Error> {
        Run::prepare(plan, Use::Gate)?.on(self, &self.path().to_string_lossy())
    }

    /// Runs every built-in audit and the plan's own, under the plan's rules and baseline. The
    /// gravest audits come first.
    pub(crate) fn overview(&self, plan: &Plan) -> Result<Verdict, Error> {
        let audits = [ALL.to_owned()].into_iter().chain(plan.audits.iter().cloned()).collect();
        let plan = Plan { audits, update_baseline: false, source_dir: None, ..plan.clone() };
        let mut verdict = Run::prepare(&plan, Use::Overview)?.on(self, "")?;
        verdict.results.sort_by_key(AuditResult::level);
        Ok(verdict)
    }
}

/// A plan whose files and patterns have been read, so that a mistake in them costs no crawl.
pub(super) struct Run<'a> {
    plan: &'a Plan,
    used_as: Use,
    selection: Selection,
    rules: IgnoreRules,
    baseline: Option<Baseline>,
}

impl<'a> Run<'a> {
    pub(super) fn prepare(plan: &'a Plan, used_as: Use) -> Result<Self, Error> {
        let (selection, rules) = (Selection::new(plan)?, IgnoreRules::new(plan)?);
        let baseline = match &plan.baseline {
            None if plan.update_baseline => {
                return Err(Error::option(
                    "--update-baseline",
                    "name the file with --baseline FILE",
                ));
            }
            // Nothing is known until the first check has written it.
            Some(path) if used_as == Use::Overview && !path.exists() => None,
            path => {
                path.as_ref().map(|path| Baseline::read(path, plan.update_baseline)).transpose()?
            }
        };
        if let Some(folder) = plan.source_dir.as_ref().filter(|folder| !folder.is_dir()) {
            let remedy = "name the one that holds the site's Markdown";
            return Err(Error::option(
                "--source-dir",
                format!("{} is no folder; {remedy}", folder.display()),
            ));
        }
        Ok(Self { plan, used_as, selection, rules, baseline })
    }

    /// How much of each page the audits of a crawl that follows links have to find stored.
    pub(super) fn keep(&self) -> Keep {
        let audits = self.selection.audits(SiteKind::Web);
        audits.iter().map(|audit| audit.keep).max().unwrap_or_default()
    }

    /// `name` is what messages call the crawl.
    pub(super) fn on(mut self, database: &Database, name: &str) -> Result<Verdict, Error> {
        let last = database.last_crawl()?;
        if self.used_as == Use::Gate {
            require_finished(database, last.as_ref().map(|last| last.ending))?;
        }
        let site = last.map(|last| last.site).unwrap_or_default();
        if self.used_as == Use::Gate {
            refuse_login(database, &site)?;
        }
        let audits = self.selection.audits(site.kind);
        let gaps = Gaps::find(database, &audits)?;
        let mut coverage = Coverage::new(database);
        if let Some(baseline) = &mut self.baseline {
            baseline.begin(database, &site)?;
        }
        let mut comparison =
            (self.used_as == Use::Overview).then(|| Comparison::read(database)).transpose()?;

        let mut results = Vec::new();
        for audit in &audits {
            match gaps.blocking(audit) {
                Some(gap) if self.used_as == Use::Gate && self.selection.requires(audit) => {
                    return Err(Error::Check(format!(
                        "{} cannot judge {name}: {}",
                        audit.name(),
                        gap.text
                    )));
                }
                Some(_) => {}
                None => {
                    let (mut result, targets) = self.audit(database, audit)?;
                    result.gaps = gaps.bearing_on(audit);
                    if let Some(comparison) = &mut comparison {
                        comparison.mark(&mut result, &targets, &self.rules, &mut coverage)?;
                    }
                    results.push(result);
                }
            }
        }

        let mut exceptions: Vec<String> = self.rules.tally().collect();
        let has_baseline = self.baseline.is_some();
        if let Some(baseline) = self.baseline.take() {
            exceptions.push(baseline.finish(&results, &mut coverage, database.path())?);
        }
        let has_findings = results.iter().any(|result| !result.findings.is_empty());
        let wants_hints = self.used_as == Use::Gate && !self.plan.skips_hints;
        let hints =
            if wants_hints { self.hints(database, &results, has_findings)? } else { Vec::new() };
        let files = match has_findings {
            true => Files::read(database, site, self.plan.source_dir.as_deref())?,
            false => Files::default(),
        };
        Ok(Verdict {
            uncompared: comparison.and_then(Comparison::finish),
            results,
            gaps: gaps.into_reported(),
            exceptions,
            hints,
            has_baseline,
            files,
        })
    }

    /// Runs one audit. Also returns the targets of all its findings, those that pass included.
    fn audit(
        &mut self,
        database: &Database,
        audit: &Audit,
    ) -> Result<(AuditResult, HashSet<String>), Error> {
        let (mut findings, mut kept_rows) = (BTreeMap::<String, Finding>::new(), Vec::new());
        let (mut targets, mut severity) = (HashSet::new(), audit.severity);
        let table = database.for_each_row(audit, |row| {
            targets.get_or_insert_with(row.finding.target.as_str(), str::to_owned);
            if self.lets_pass(audit, &row) {
                return;
            }
            kept_rows.push(row.number);
            severity = if row.is_error { Severity::Error } else { severity };
            match findings.entry(row.finding.target.clone()) {
                Entry::Occupied(earlier) => earlier.into_mut().absorb(row.finding),
                Entry::Vacant(entry) => drop(entry.insert(row.finding)),
            }
        })?;
        let mut findings: Vec<Finding> = findings.into_values().collect();
        database.read(|connection| fixes::guess(connection, audit, &mut findings))?;
        let result = AuditResult {
            audit: audit.clone(),
            severity,
            is_warning: self.selection.is_warning(audit),
            findings,
            rows: table.take(kept_rows.into_iter()),
            gaps: Vec::new(),
            new: HashSet::new(),
            fixed: Vec::new(),
        };
        Ok((result, targets))
    }

    fn lets_pass(&mut self, audit: &Audit, row: &Row) -> bool {
        self.rules.drops(audit, row.fault())
            || self.baseline.as_mut().is_some_and(|baseline| baseline.accepts(audit, row))
    }

    fn hints(
        &self,
        database: &Database,
        results: &[AuditResult],
        has_findings: bool,
    ) -> Result<Vec<String>, Error> {
        let flag = if has_findings { database.missing_flag()? } else { None };
        let mut hints = Vec::from_iter(flag.map(|hint| format!("Hint: {hint}")));
        let has_run = |name| results.iter().any(|result| result.audit.name() == name);
        if self.selection.is_plain && has_run("broken-links") && !has_run(SUSPECT_LINKS) {
            let (audit, mut targets) = (Audit::named(SUSPECT_LINKS)?, HashSet::new());
            database.for_each_row(audit, |row| {
                targets.extend(
                    (!self.rules.matches(audit, row.fault())).then_some(row.finding.target),
                );
            })?;
            hints.extend((!targets.is_empty()).then(|| {
                let targets = counted(targets.len(), "link target");
                format!("Suspect: {targets}; to see which, add --warn {SUSPECT_LINKS}")
            }));
        }
        Ok(hints)
    }
}

fn require_finished(database: &Database, ending: Option<Ending>) -> Result<(), Error> {
    let path = database.path();
    match ending {
        None => Err(Error::NoDatabase(path.to_owned())),
        Some(Ending::Interrupted) => Err(Error::Check(format!(
            "the crawl in {} is running or was interrupted, so a pass would prove nothing; finish it \
             with `{} crawl`",
            path.display(),
            suggest::command_for(path)
        ))),
        Some(_) => Ok(()),
    }
}

/// A crawl refuses such a start, unless `--replace` was given or an older release made it.
fn refuse_login(database: &Database, site: &Site) -> Result<(), Error> {
    let query = "SELECT Url FROM _PageFacts WHERE Url IN _StartPages AND IsLoginForm";
    let forms: HashSet<String> = database.column(query)?;
    let is_login = |Start { source, page }: &&Start| {
        forms.contains(page) || (is_login_address(page) && !is_login_address(source))
    };
    match site.starts.iter().filter(|_| site.kind == SiteKind::Web).find(is_login) {
        Some(Start { page, .. }) => Err(Error::Check(format!(
            "the crawl starts at a login form, {page}, so a pass would prove nothing; crawl with a \
             logged-in browser's cookie: -H 'Cookie: ...'"
        ))),
        None => Ok(()),
    }
}
