//! Findings and crawls as files for other programs.
//!
//! [`Verdict::write`] prints findings for people and for CI services. The `export_` methods of
//! [`Database`](crate::Database) each write a file whole or not at all.

mod github;
mod graph;
mod inert;
mod junit;
mod markdown;
mod redirects;
mod sarif;
mod sitemap;
mod tables;
mod text;
mod workbook;

use std::io::{self, Write};

pub(crate) use self::github::append_job_summary;
pub(crate) use self::inert::{inert_line, without_ci_commands};
pub use self::redirects::RulesFormat;
pub use self::tables::{ExportedTable, TableFormat};
pub(crate) use self::text::located;
use crate::audit::{AuditResult, FaultyLink, Finding, Gap, Occurrence, Verdict};
use crate::sort::IndirectSort;
use crate::table::{self, RowSink, Value};

/// A way to print a verdict's findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingsFormat {
    /// For people.
    Text,
    /// Annotations for GitHub Actions.
    GitHub,
    /// JUnit XML, which most CI services show.
    JUnit,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
}

/// What an export has written.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Exported {
    /// What the file holds, in words.
    pub contents: String,
    /// What was left out or changed on the way.
    pub notes: Vec<String>,
    /// What the crawl did not see, if the file has no room to say so.
    pub gaps: Vec<Gap>,
}

impl Exported {
    pub(crate) fn new(contents: impl Into<String>, notes: Vec<String>) -> Self {
        Self { contents: contents.into(), notes, gaps: Vec::new() }
    }
}

/// Each audit, with those of its findings that the limit leaves room for.
type Shown<'a> = [(&'a AuditResult, &'a [Finding])];

/// Every occurrence, with the position of its audit. Each finding's first link comes before any
/// second one, so that a link in a menu crowds nothing out where not all fit.
fn in_order_of_need<'a>(shown: &Shown<'a>) -> Vec<(usize, Occurrence<'a>)> {
    let mut all = Vec::new();
    for (audit, (_, findings)) in shown.iter().enumerate() {
        let ranked = findings
            .iter()
            .flat_map(|finding| finding.ranked_occurrences().into_iter().enumerate());
        all.extend(ranked.map(|(rank, occurrence)| (rank, audit, occurrence)));
    }
    all.indirect_sort_by_key(|&(rank, _, occurrence)| {
        (rank > 0).then(|| (occurrence.urgency(), rank))
    });
    all.into_iter().map(|(_, audit, occurrence)| (audit, occurrence)).collect()
}

/// An item of the column `Links`.
#[derive(serde::Serialize)]
#[serde(rename_all = "PascalCase")]
struct LinkRecord<'a> {
    page: &'a str,
    line: Option<u32>,
    col: Option<u32>,
    href: &'a str,
    text: &'a str,
    edit: Option<String>,
}

impl<'a> From<&'a FaultyLink> for LinkRecord<'a> {
    fn from(FaultyLink { page, text, href, position, edit, .. }: &'a FaultyLink) -> Self {
        let (line, col) = (position.map(|at| at.line), position.and_then(|at| at.col));
        Self { page, line, col, href, text, edit: edit.as_ref().map(text::file_and_line) }
    }
}

impl Verdict {
    /// Prints the findings, or the first `limit` of them.
    pub fn write(
        &self,
        format: FindingsFormat,
        limit: Option<usize>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let write = match format {
            FindingsFormat::Text => text::write,
            FindingsFormat::GitHub => github::write,
            FindingsFormat::JUnit => junit::write,
            FindingsFormat::Sarif => sarif::write,
        };
        write(&self.shown(limit), self, out)
    }

    /// The same as rows, one for each finding.
    pub fn write_rows(
        &self,
        limit: Option<usize>,
        rows: &mut dyn RowSink,
    ) -> Result<(), table::Error> {
        rows.start(&["Audit", "Target", "Problem", "Fix", "Count", "Pages", "Texts", "Links"])?;
        rows.nest(7);
        for (result, findings) in self.shown(limit) {
            for Finding { target, problem, fix, links, .. } in findings {
                let list = |part: fn(&FaultyLink) -> &str| {
                    serde_json::Value::from_iter(links.iter().map(part)).to_string()
                };
                let (pages, texts) = (list(|link| &link.page), list(|link| &link.text));
                let records = Vec::from_iter(links.iter().map(LinkRecord::from));
                let records = serde_json::to_string(&records).map_err(io::Error::from)?;
                let [audit, target, problem, pages, texts, records] =
                    [result.audit.name(), target, problem, &pages, &texts, &records]
                        .map(Value::Text);
                let count = Value::Integer(links.len() as i64);
                let row =
                    [audit, target, problem, fix.as_deref().into(), count, pages, texts, records];
                if rows.row(&row)?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn shown(&self, limit: Option<usize>) -> Vec<(&AuditResult, &[Finding])> {
        let (mut room, mut shown) = (limit.unwrap_or(usize::MAX), Vec::new());
        for result in &self.results {
            let findings = &result.findings[..result.findings.len().min(room)];
            room -= findings.len();
            shown.push((result, findings));
        }
        shown
    }
}
