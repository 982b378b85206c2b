//! Runs a plan on a stored crawl. `check`, the browser, the exports and the library all come here.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use hashbrown::{HashMap, HashSet};

use super::baseline::Baseline;
use super::changes::Comparison;
use super::coverage::{Coverage, FoundWhen};
use super::gaps::Gaps;
use super::gate::{refuse_login, require_finished};
use super::ignore::IgnoreRules;
use super::location::Files;
use super::plan::Use;
use super::selection::Selection;
use super::{
    ALL, Audit, AuditResult, Finding, Gap, GapKind, Plan, Severity, Verdict, fixes, since,
    snapshot, triage,
};
use crate::counts::counted;
use crate::moves::Moves;
use crate::site::SiteKind;
use crate::sort::IndirectSort;
use crate::store::Keep;
use crate::store::history::findings::FindingsByAudit;
use crate::{Database, Error};

/// A plain check only counts this audit's findings, since some are meant that way.
const SUSPECT_LINKS: &str = "suspect-links";

impl Database {
    /// Runs a plan on the stored crawl. It is an error if the crawl is unfinished, or if an audit
    /// that the plan names cannot judge it.
    pub fn check(&self, plan: &Plan) -> Result<Verdict, Error> {
        let run = Run::prepare(plan, Use::Gate)?;
        require_finished(self)?;
        let compare = |old: &String| since::compare_stored(old, self, None, &mut ());
        let moves = plan.since.as_ref().map(compare).transpose()?;
        run.on(self, &self.path().to_string_lossy(), moves.as_ref())
    }

    /// Runs every built-in audit and the plan's own, under the plan's rules and baseline. The
    /// gravest audits come first. One of the plan's own that fails is a gap, and no error.
    pub(crate) fn overview(&self, plan: &Plan) -> Result<Verdict, Error> {
        self.overview_since(plan, Comparison::read(self)?)
    }

    /// [`Self::overview`], for a caller that has already read the earlier findings.
    pub(super) fn overview_since(
        &self,
        plan: &Plan,
        earlier: Comparison,
    ) -> Result<Verdict, Error> {
        let mut plan =
            Plan { update_baseline: false, source_dir: None, since: None, ..plan.clone() };
        plan.audits.insert(0, ALL.to_owned());
        let run = Run { comparison: Some(earlier), ..Run::prepare(&plan, Use::Overview)? };
        let mut verdict = run.on(self, "", None)?;
        verdict.results.indirect_sort_by_key(AuditResult::level);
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
    comparison: Option<Comparison>,
    unfiltered: FindingsByAudit,
}

impl<'a> Run<'a> {
    pub(super) fn prepare(plan: &'a Plan, used_as: Use) -> Result<Self, Error> {
        let (selection, rules) = (Selection::new(plan, used_as)?, IgnoreRules::new(plan)?);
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
        let (comparison, unfiltered) = Default::default();
        Ok(Self { plan, used_as, selection, rules, baseline, comparison, unfiltered })
    }

    /// How much of each page the audits of a crawl that follows links have to find stored.
    pub(super) fn keep(&self) -> Keep {
        let audits = self.selection.audits(SiteKind::Web);
        audits.iter().map(|audit| audit.keep).max().unwrap_or_default()
    }

    /// `name` is what messages call the crawl, and `moves` is what the plan's `since` has found.
    pub(super) fn on(
        mut self,
        database: &Database,
        name: &str,
        moves: Option<&Moves>,
    ) -> Result<Verdict, Error> {
        let site = database.site()?;
        if self.used_as == Use::Gate {
            refuse_login(database, &site)?;
        }
        let mut audits = self.selection.audits(site.kind);
        if let Some(moves) = moves {
            for audit in audits.iter_mut().filter(|audit| audit.needs.contains(&GapKind::NoOldSite))
            {
                audit.needs.retain(|&kind| kind != GapKind::NoOldSite);
                audit.input = Some(since::input(moves));
            }
        }
        let gaps = Gaps::find(database, &audits)?;
        if let Some(baseline) = &mut self.baseline {
            baseline.begin(database, &site, moves.into_iter().flat_map(since::uncertain))?;
        }
        let mut coverage = Coverage::new(database, FoundWhen::BeforeRefresh);

        let (mut results, mut failed) = (Vec::new(), Vec::new());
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
                    let (mut result, targets) = match self.audit(database, audit, moves) {
                        Err(error)
                            if self.used_as == Use::Overview && !audit.report.is_built_in() =>
                        {
                            failed.push(Gap::of_failed_audit(audit.name(), &error));
                            continue;
                        }
                        ran => ran?,
                    };
                    result.gaps = gaps.bearing_on(audit);
                    if let Some(comparison) = &mut self.comparison {
                        comparison.mark(&mut result, &targets, &self.rules, &mut coverage)?;
                    }
                    results.push(result);
                }
            }
        }

        database.read(|connection| triage::rank(connection, &mut results))?;

        let mut exceptions: Vec<String> = self.rules.tally().collect();
        let has_baseline = self.baseline.is_some();
        if let Some(baseline) = self.baseline.take() {
            let mut coverage = Coverage::new(database, FoundWhen::AnyTime);
            let judged = if self.plan.has_others_baseline { &[][..] } else { &results };
            exceptions.push(baseline.finish(judged, &mut coverage, database.path())?);
        }
        let has_findings = results.iter().any(|result| !result.findings.is_empty());
        let wants_hints = self.used_as == Use::Gate && !self.plan.skips_hints;
        let mut hints =
            if wants_hints { self.hints(database, &results, has_findings)? } else { Vec::new() };
        hints.extend(moves.iter().flat_map(|moves| &moves.hints).cloned());
        let files = match has_findings {
            true => Files::read(database, site, self.plan.source_dir.as_deref())?,
            false => Files::default(),
        };
        for finding in results.iter_mut().flat_map(|result| &mut result.findings) {
            files.find_lines_to_edit(finding);
        }
        let old_gaps = moves.iter().flat_map(|moves| &moves.unchecked);
        failed.extend(old_gaps.map(|text| Gap::of_old_addresses(text)));
        Ok(Verdict {
            uncompared: self.comparison.and_then(Comparison::finish),
            unfiltered: self.unfiltered,
            results,
            gaps: [gaps.into_reported(), failed, self.selection.unread].concat(),
            exceptions,
            hints,
            has_baseline,
            files,
        })
    }

    /// Runs one audit. Also returns the targets of its findings, with those that the baseline knows.
    fn audit(
        &mut self,
        database: &Database,
        audit: &Audit,
        moves: Option<&Moves>,
    ) -> Result<(AuditResult, HashSet<String>), Error> {
        let (mut findings, mut kept_rows) = (BTreeMap::<String, Finding>::new(), Vec::new());
        let (mut targets, mut severity) = (HashSet::new(), audit.severity);
        let mut sharers = HashMap::<String, Vec<String>>::new();
        let mut unfiltered = (self.used_as == Use::Overview && snapshot::is_compared(audit))
            .then(|| self.unfiltered.entry(audit.name().to_owned()).or_default());
        let table = database.for_each_row(audit, |row| {
            if let Some(unfiltered) = &mut unfiltered {
                snapshot::record(unfiltered, &row);
            }
            if let Some(value) = &row.finding.triage.shared {
                sharers.entry_ref(value).or_default().push(row.finding.target.clone());
            }
            if self.rules.drops(audit, row.fault()) {
                return;
            }
            targets.get_or_insert_with(row.finding.target.as_str(), str::to_owned);
            if self.baseline.as_mut().is_some_and(|baseline| baseline.accepts(audit, &row)) {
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
        findings.iter_mut().for_each(Finding::sort_links);
        triage::name_sharers(&mut findings, sharers);
        database.read(|connection| fixes::guess(connection, audit, moves, &mut findings))?;
        let result = AuditResult {
            audit: audit.clone(),
            severity,
            is_warning: self.selection.is_warning(audit),
            findings,
            rows: table.take(kept_rows.into_iter()),
            gaps: Vec::new(),
            new: HashSet::new(),
            new_links: HashMap::new(),
            fixed: Vec::new(),
        };
        Ok((result, targets))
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
