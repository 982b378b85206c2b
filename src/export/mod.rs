//! Findings and crawls as files for other programs.
//!
//! [`Verdict::write`] prints findings for people and for CI services. The `export_` methods of
//! [`Database`](crate::Database) each write a file whole or not at all.

mod github;
mod graph;
mod inert;
mod junit;
mod sarif;
mod sitemap;
mod tables;
mod text;
mod workbook;

use std::io::{self, Write};

pub(crate) use self::github::append_job_summary;
pub(crate) use self::inert::{inert_line, without_ci_commands};
pub use self::tables::{ExportedTable, TableFormat};
use crate::audit::{AuditResult, FaultyLink, Finding, Gap, Verdict};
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
        rows.start(&["Audit", "Target", "Problem", "Fix", "Count", "Pages", "Texts"])?;
        for (result, findings) in self.shown(limit) {
            for Finding { target, problem, fix, links, .. } in findings {
                let list = |part: fn(&FaultyLink) -> &str| {
                    serde_json::Value::from_iter(links.iter().map(part)).to_string()
                };
                let (pages, texts) = (list(|link| &link.page), list(|link| &link.text));
                let [audit, target, problem, pages, texts] =
                    [result.audit.name(), target, problem, &pages, &texts].map(Value::Text);
                let count = Value::Integer(links.len() as i64);
                let row = [audit, target, problem, fix.as_deref().into(), count, pages, texts];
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
