//! A workbook of the findings: a summary, a sheet for each audit that has any, and the pages.

use std::path::Path;

use super::Exported;
use crate::audit::{Audit, Plan, Verdict};
use crate::counts::counted;
use crate::table::{RowSink, RowWriter, Table, TableBuilder, Value, WorkbookWriter};
use crate::{Database, Error, whole_file};

/// Excel allows 31 characters, and a long sheet's further parts get a number.
const MAX_SHEET_NAME: usize = 26;

impl Database {
    /// Writes an Excel workbook with every audit's findings, less those that the plan lets pass.
    pub fn export_workbook(&self, path: impl AsRef<Path>, plan: &Plan) -> Result<Exported, Error> {
        let (path, _snapshot) = (path.as_ref(), self.snapshot()?);
        let verdict = self.overview(plan)?;
        let summary = summary(self, &verdict)?;
        let pages = self.report_table("pages", &[])?;
        let found = verdict.results.iter().filter(|result| !result.findings.is_empty());
        let sheets: Vec<_> =
            found.map(|result| (sheet_name(&result.audit), &result.rows)).collect();
        let notes = whole_file::write(path, self.path(), |file| {
            let mut book = WorkbookWriter::new(file);
            let mut all = [("Summary", &summary)]
                .into_iter()
                .chain(sheets.iter().map(|(name, rows)| (name.as_str(), *rows)))
                .chain([("Pages", &pages)]);
            all.try_for_each(|(name, rows)| rows.write_to(book.sheet(name)))
                .and_then(|()| book.finish())
                .map_err(|error| Error::write(path, error))?;
            Ok::<_, Error>(book.notes().to_vec())
        })?;
        let contents = format!(
            "a summary, the findings of {} and {}",
            counted(sheets.len(), "audit"),
            counted(pages.len(), "page")
        );
        Ok(Exported::new(contents, [notes, verdict.exceptions].concat()))
    }
}

/// The path of a user's own audit may be too long for a sheet, or have signs that Excel refuses.
fn sheet_name(audit: &Audit) -> String {
    let name =
        audit.name().replace(|sign: char| !sign.is_alphanumeric() && !"-_.".contains(sign), "-");
    name.chars().skip(name.chars().count().saturating_sub(MAX_SHEET_NAME)).collect()
}

/// A row for each audit, for each thing that was not checked or let pass, and for each of the
/// crawl's figures.
fn summary(database: &Database, verdict: &Verdict) -> Result<Table, Error> {
    let crawl = database.report_table("summary", &[])?;
    let mut rows = TableBuilder::default();
    rows.start(&["Item", "Findings", "Severity", "Note", "Rows"])?;
    let mut add =
        |item: &str, counts: Option<[usize; 2]>, severity: Option<&str>, note: Option<&str>| {
            let count =
                |at: usize| counts.map_or(Value::Null, |counts| Value::Integer(counts[at] as i64));
            let item = Some(item).filter(|item| !item.is_empty());
            rows.row(&[item.into(), count(0), severity.into(), note.into(), count(1)]).map(drop)
        };
    for result in &verdict.results {
        let advice = result.audit.advice().map(|(_, text)| text).collect::<Vec<_>>().join(" ");
        let advice = Some(advice.as_str()).filter(|_| !result.findings.is_empty());
        let counts = [result.findings.len(), result.rows.len()];
        add(result.audit.name(), Some(counts), Some(result.level().as_str()), advice)?;
    }
    for gap in &verdict.gaps {
        for name in &gap.unrun {
            let severity = Audit::named(name).ok().map(|audit| audit.severity.as_str());
            add(name, None, severity, Some(&format!("Not checked: {}", gap.text)))?;
        }
    }
    for gap in &verdict.gaps {
        add("Not checked", None, None, Some(&gap.text))?;
    }
    for line in &verdict.exceptions {
        add("Let pass", None, None, Some(line))?;
    }
    add("", None, None, None)?;
    for row in 0..crawl.len() {
        add(&crawl.value(row, 0).to_string(), None, None, Some(&crawl.value(row, 1).to_string()))?;
    }
    Ok(rows.finish())
}
