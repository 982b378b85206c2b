//! Counts the pages and each audit's findings in every crawl that the history has.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::finding::Fault;
use super::ignore::IgnoreRules;
use super::{Audit, Plan};
use crate::counts::counted;
use crate::store::history::findings::{
    self, Counts, FindingLink, FindingsByAudit, PastCrawl, Snapshot,
};
use crate::{Database, Error};

/// The number of the snapshot that has yet to be taken, of the crawl as it is now.
const PRESENT: i64 = i64::MAX;

/// The crawls of the history.
#[derive(Default)]
pub(crate) struct Trend {
    /// Oldest first.
    pub(crate) points: Vec<TrendPoint>,
    /// Why the counts may differ from a check's, as sentences without capital or full stop.
    pub(crate) notes: Vec<String>,
}

/// One crawl's measures.
pub(crate) struct TrendPoint {
    pub(crate) crawl: i64,
    /// When it ended, in ISO 8601.
    pub(crate) time: String,
    pub(crate) pages: Option<i64>,
    pub(crate) indexable: Option<i64>,
    /// For each of [`Audit::all`], how many findings it had. `None` if that was not checked.
    pub(crate) findings: Vec<Option<i64>>,
}

/// How one snapshot's findings differ from those of the one before.
#[derive(Default)]
struct Step {
    /// By audit: how many more there are.
    growth: HashMap<String, i64>,
    /// The audits that have lost a finding which was not checked again.
    unjudged: HashSet<String>,
}

impl Plan {
    /// Says how the plan bears on a trend, as sentences without capital or full stop.
    fn notes_on_trends(&self) -> Vec<String> {
        let has_rules =
            self.ignore_rules.len() + self.ignore_target.len() + self.ignore_page.len() > 0;
        let notes = [
            (has_rules, "the findings that today's ignore rules drop are left out of every crawl"),
            (self.baseline.is_some(), "the findings that the baseline knows are counted too"),
        ];
        notes.into_iter().filter(|note| note.0).map(|note| note.1.to_owned()).collect()
    }
}

impl Database {
    /// Whether the history has more than one crawl.
    pub(crate) fn has_trend(&self) -> Result<bool, Error> {
        Ok(self.read(findings::past_crawls)?.len() > 1)
    }

    /// The plan's ignore rules apply to every crawl, and its baseline to none. `found` has the
    /// present findings of any audits that the caller has already run, so that they do not run again.
    pub(crate) fn trends(&self, plan: &Plan, found: FindingsByAudit) -> Result<Trend, Error> {
        let (crawls, stored) =
            self.read(|it| Ok((findings::past_crawls(it)?, findings::all(it)?)))?;
        let needs_present = crawls.iter().any(|crawl| crawl.snapshot.is_none());
        let present = if needs_present { self.take_snapshot(found)? } else { Snapshot::default() };

        let rules = IgnoreRules::new(plan)?;
        let counts = |audit: &str, target: &str, links: &[FindingLink]| {
            let is_kept = |audit| Fault::all(target, links).any(|it| !rules.matches(audit, it));
            Audit::named(audit).is_ok_and(is_kept)
        };
        let mut steps = BTreeMap::<i64, Step>::new();
        for finding in stored.iter().filter(|it| counts(&it.audit, &it.target, &it.links)) {
            *steps
                .entry(finding.since)
                .or_default()
                .growth
                .entry_ref(&finding.audit)
                .or_default() += 1;
            let last = steps.entry(finding.until.unwrap_or(PRESENT)).or_default();
            *last.growth.entry_ref(&finding.audit).or_default() -= 1;
            last.unjudged.extend(finding.is_unjudged.then(|| finding.audit.clone()));
        }
        let last = steps.entry(PRESENT).or_default();
        for (audit, targets) in &present.findings {
            let kept = targets.iter().filter(|(target, links)| counts(audit, target, links));
            *last.growth.entry_ref(audit).or_default() += kept.count() as i64;
        }
        for (audit, targets) in &present.unjudged {
            let has_any = targets.iter().any(|(target, links)| counts(audit, target, links));
            last.unjudged.extend(has_any.then(|| audit.clone()));
        }
        let withheld = present.withheld.iter().flat_map(|(audit, targets)| {
            targets.iter().filter(|(target, links)| counts(audit, target, links))
        });
        let mut notes = plan.notes_on_trends();
        if let count @ 1.. = withheld.count() {
            let findings = counted(count, "earlier finding");
            notes.push(format!("the last crawl's counts include {findings} that the server kept it from checking again"));
        }
        Ok(Trend { points: points(crawls, steps, &present.counts), notes })
    }

    /// The same as a JSON list of `[crawl, time, measure, value]`, and the notes.
    pub(super) fn trend_rows(&self, plan: &Plan) -> Result<(String, Vec<String>), Error> {
        let (Trend { points, notes }, mut rows) =
            (self.trends(plan, FindingsByAudit::new())?, Vec::new());
        for TrendPoint { crawl, time, pages, indexable, findings } in points {
            let of_audits = Audit::all().iter().map(Audit::name).zip(findings);
            let measures =
                [("pages", pages), ("indexable", indexable)].into_iter().chain(of_audits);
            rows.extend(
                measures.map(|(name, value)| serde_json::json!([crawl, time, name, value])),
            );
        }
        Ok((serde_json::Value::from(rows).to_string(), notes))
    }
}

fn points(crawls: Vec<PastCrawl>, steps: BTreeMap<i64, Step>, present: &Counts) -> Vec<TrendPoint> {
    let (mut steps, mut totals) = (steps.into_iter().peekable(), HashMap::<String, i64>::new());
    let point = |PastCrawl { id, time, is_complete, snapshot }| {
        let (number, counts) = snapshot.as_ref().map_or((PRESENT, present), |it| (it.0, &it.1));
        // Only the first crawl of a snapshot takes a step, so a line breaks there and then goes on.
        let mut unjudged = HashSet::new();
        while let Some((reached, step)) = steps.next_if(|&(next, _)| next <= number) {
            step.growth.into_iter().for_each(|(audit, by)| *totals.entry(audit).or_default() += by);
            unjudged = if reached == number { step.unjudged } else { unjudged };
        }
        let value = |audit: &Audit| {
            let name = audit.name();
            (is_complete && counts.audits.contains(name) && !unjudged.contains(name))
                .then(|| totals.get(name).copied().unwrap_or_default())
        };
        let findings = Audit::all().iter().map(value).collect();
        TrendPoint { crawl: id, time, pages: counts.pages, indexable: counts.indexable, findings }
    };
    crawls.into_iter().map(point).collect()
}
