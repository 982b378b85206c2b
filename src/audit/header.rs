//! An audit is a report whose SQL file has more in its header. This file reads those lines, once.
//!
//! In a template, `{Column}` stands for the row's cell.
//!
//! | Line | Says | Without it |
//! |---|---|---|
//! | `Audit` | What is wrong, as a template | |
//! | `Severity` | `error`, `warning` or `notice` | `error` |
//! | `Error if` | A template. If a finding fills it, the audit's severity is `error`. | |
//! | `Why`, `Mend` | Why it matters and what to do, a sentence each | |
//! | `Audit argument` | The threshold that `check` passes as the argument | The default |
//! | `Needs` | The evidence without which it cannot judge, as `gaps/kind.rs` names it, with commas | |
//! | `Uses` | The evidence without which it judges only in part, and says so | |
//! | `Rests on` | What besides its page must be read again before a finding is gone: see [`Basis`] | |
//! | `Reads` | `faulty links`, if a built-in one needs no more than [`Keep::Faults`] stores | |
//! | `Input` | `lost addresses`, if the query reads those that `--since` finds | |
//! | `Only if` | A template. A row for which it is empty is no finding. | Every row is one |
//! | `Target` | A template. Rows with the same target are one finding. | The first column |
//! | `From` | A template for the page that links to the target | The fault is in the target |
//! | `Fix` | A template for the likely fix | |
//! | `Same cause as` | A template for audits, with commas. Beside one that faults the same page, people are not shown this finding. | |
//! | `Guess` | `address` or `anchor`: look for a fix that is spelt nearly like the target | |
//! | `Details` | A query for more columns than the report shows. It runs for each row, with `:Column` for a cell, and its first row counts. | |
//! | `Details by` | Columns that a built-in `Details` query begins with. It then runs once, and is joined on them. That is for a lookup that no index serves. | |
//!
//! Columns named `Line` and `Col` say where the fault stands. With `From`, `Text` is the link's
//! text, `Href` its address as written, and `Via` the address that redirects to the target.
//! `MainText` is NULL unless the link stands in the page's main text.
//!
//! `Details` may also give an `Explanation` for people, a `Priority` of `high` or `low`, and a value
//! that is `Shared` with other pages, which the finding then names. `triage.rs` reads those.
//!
//! If `Details` has a column `Count`, each of its rows is a link at fault. A row whose count is over 1
//! stands for all references behind the row of `LinkDetails` with that `Link` and `Kind`. `Only` may
//! narrow those down to the images `without alt`, or to what is `loaded` and not only shared.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::GapKind;
use super::confined::Confinement;
use crate::store::Keep;
use crate::{Error, Report, suggest, untrusted};

/// How much an audit's findings matter. It orders and colours them; any of them fails a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A visitor meets the fault.
    Error,
    /// It costs visitors or search traffic.
    Warning,
    /// Worth a look, and often intended.
    Notice,
}

impl Severity {
    /// Its name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Notice => "notice",
        }
    }
}

/// Something that an audit's findings rest on, besides the page that has the fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    /// The response of the link's target, or of the page's canonical and alternate links.
    Target,
    /// The page being indexable, since the audit looks at no others.
    IndexablePage,
    /// The other pages, which the audit compares it with.
    OtherPages,
    /// Only the address, which need not be a page. The finding goes when nothing names it.
    Address,
    Sitemap,
    /// The page being reached from a start page, so that its clicks can be counted.
    Depth,
    /// The error page that `--probe-404` gets.
    Probe,
    /// Every address of the older version of the site.
    OldSite,
}

const BASES: [(&str, Basis); 8] = [
    ("target", Basis::Target),
    ("indexable page", Basis::IndexablePage),
    ("other pages", Basis::OtherPages),
    ("address", Basis::Address),
    ("sitemap", Basis::Sitemap),
    ("depth", Basis::Depth),
    ("probe", Basis::Probe),
    ("old site", Basis::OldSite),
];

/// What a likely fix is looked for among.
#[derive(Debug, Clone, Copy)]
pub(super) enum Guess {
    Address,
    Anchor,
}

/// The templates that turn a row into a finding.
#[derive(Debug, Clone)]
pub(super) struct Templates {
    pub(super) problem: Option<String>,
    pub(super) target: Option<String>,
    pub(super) from: Option<String>,
    pub(super) fix: Option<String>,
    pub(super) only_if: Option<String>,
    pub(super) error_if: Option<String>,
    pub(super) same_cause_as: Option<String>,
}

/// What crawlite has worked out for an audit whose header has an `Input` line.
#[derive(Debug, Clone)]
pub(super) struct Input {
    /// The list that its query reads.
    pub(super) json: Arc<str>,
    /// Whether nothing was left unchecked in making that list.
    pub(super) is_whole: bool,
}

/// A report whose rows are faults.
#[derive(Debug, Clone)]
pub struct Audit {
    pub(crate) report: Report,
    pub(crate) severity: Severity,
    pub(crate) why: Option<String>,
    /// The header's `Mend` line.
    pub(crate) remedy: Option<String>,
    pub(crate) argument: Option<String>,
    pub(super) needs: Vec<GapKind>,
    pub(super) uses: Vec<GapKind>,
    pub(super) rests_on: Vec<Basis>,
    pub(super) keep: Keep,
    pub(super) templates: Templates,
    pub(super) guess: Option<Guess>,
    pub(super) details: Option<String>,
    pub(super) details_by: Vec<String>,
    pub(super) input: Option<Input>,
    /// Set if a stranger may have written it, so that it runs within limits.
    pub(super) confinement: Option<Confinement>,
}

impl Audit {
    /// The built-in audits, by name.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Audit>> = LazyLock::new(|| {
            let audits = Report::all().filter(Report::is_audit);
            audits.map(|report| Audit::parse(report).expect("a valid built-in header")).collect()
        });
        &ALL
    }

    /// The built-in audit of this name. The error suggests a near one.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        Self::all().iter().find(|audit| audit.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = Self::all().iter().map(Self::name).collect();
            let otherwise = format!("the audits are {}", names.join(", "));
            let remedy = suggest::remedy(name, names, otherwise);
            Error::Query(format!("there is no audit named '{name}'; {remedy}"))
        })
    }

    /// The name that `crawlite check` knows it by, or the path of its file.
    pub fn name(&self) -> &str {
        self.report.name()
    }

    /// Why its findings matter, and how to fix them, each with that heading.
    pub fn advice(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let parts = [("Why", &self.why), ("Mend", &self.remedy)].into_iter();
        parts.filter_map(|(heading, text)| Some((heading, text.as_deref()?)))
    }

    /// Its name without a folder, which is the same wherever the command runs.
    pub(super) fn id(&self) -> &str {
        id_of(self.name())
    }

    /// Reads a user's own audit.
    pub(super) fn read(path: &str) -> Result<Self, Error> {
        let sql = untrusted::read_text(Path::new(path), Report::MAX_BYTES);
        Self::parse(Report::from_sql(path, sql.map_err(|error| Error::read(path.as_ref(), error))?))
    }

    pub(super) fn parse(report: Report) -> Result<Self, Error> {
        let text = |name| report.tag(name).map(str::to_owned);
        let severities = [Severity::Error, Severity::Warning, Severity::Notice];
        let severity = choices(&report, "Severity", &severities.map(|each| (each.as_str(), each)))?;
        let evidence: Vec<_> = GapKind::evidence_names().collect();
        let mut rests_on = choices(&report, "Rests on", &BASES)?;
        let is_built_in = report.is_built_in();
        if !is_built_in && rests_on.is_empty() {
            // Its target need not be a page, and a link's fault may lie in its target.
            rests_on.push(if text("From").is_some() { Basis::Target } else { Basis::Address });
        }
        let guesses = [("address", Guess::Address), ("anchor", Guess::Anchor)];
        // All of that query's results are held in memory, which only our own can be trusted with.
        let details_by = report.tag("Details by").filter(|_| is_built_in);
        Ok(Self {
            severity: severity.first().copied().unwrap_or(Severity::Error),
            why: text("Why"),
            remedy: text("Mend"),
            argument: text("Audit argument"),
            needs: choices(&report, "Needs", &evidence)?,
            uses: choices(&report, "Uses", &evidence)?,
            rests_on,
            keep: match report.tag("Reads") {
                _ if !is_built_in => Keep::Everything,
                Some("faulty links") => Keep::Faults,
                _ => Keep::Text,
            },
            templates: Templates {
                problem: text("Audit"),
                target: text("Target"),
                from: text("From"),
                fix: text("Fix"),
                only_if: text("Only if"),
                error_if: text("Error if"),
                same_cause_as: text("Same cause as"),
            },
            guess: choices(&report, "Guess", &guesses)?.pop(),
            details: text("Details"),
            details_by: details_by.into_iter().flat_map(items).map(str::to_owned).collect(),
            input: None,
            confinement: None,
            report,
        })
    }
}

/// [`Audit::id`] of the audit with this name.
pub(super) fn id_of(name: &str) -> &str {
    name.rsplit(std::path::is_separator).next().unwrap_or(name)
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim)
}

/// What the items of a header's line stand for. An unknown one is an error at that line.
fn choices<T: Copy>(report: &Report, name: &str, known: &[(&str, T)]) -> Result<Vec<T>, Error> {
    let Some(line) = report.line(name) else { return Ok(Vec::new()) };
    let choice = |item: &str| {
        let found = known.iter().find(|(known, _)| known.eq_ignore_ascii_case(item));
        found.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<&str> = known.iter().map(|&(name, _)| name).collect();
            let otherwise = format!("write one of: {}", names.join(", "));
            Error::Line {
                place: format!("{}:{}", report.name(), line.number),
                problem: format!(
                    "{name} cannot be '{item}'; {}",
                    suggest::remedy(item, names, otherwise)
                ),
            }
        })
    };
    items(&line.value).map(choice).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_audit_says_how_much_it_matters_why_and_how_to_fix_it() {
        for audit in Audit::all() {
            assert!(audit.report.tag("Severity").is_some(), "{}", audit.name());
            assert_eq!(audit.advice().count(), 2, "{}", audit.name());
        }
    }
}
