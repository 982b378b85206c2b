//! `export site.xlsx`: a summary, and a sheet for each audit with findings.

use std::path::Path;

use anyhow::{Context, Result};

use crate::cli::Global;
use crate::cli::output::write_whole;
use crate::counts::counted;
use crate::query::audit::{self, DEFAULT_AUDITS};
use crate::table::{RowSink, RowWriter, Table, TableBuilder, Value, WorkbookWriter};
use crate::{Database, Error, Report};

/// An audit's rows, or why it could not run.
type Audited = (Report, Result<Table, String>);

/// Returns what was written, in words.
pub(super) fn write(database: &Database, path: &Path, global: &Global) -> Result<String> {
    let evidence = database.evidence()?;
    let mut audits: Vec<Report> = audit::all().filter(|it| evidence.applies(it)).collect();
    audits.sort_by_key(|it| (it.severity(), it.name() != DEFAULT_AUDITS[0]));
    let run = |audit: &Report| match evidence.lack(audit) {
        Some(lack) => Ok((audit.clone(), Err(lack.to_owned()))),
        None => database.rows_at_fault(audit).map(|rows| (audit.clone(), Ok(rows))),
    };
    let results: Vec<Audited> = audits.iter().map(run).collect::<Result<_, _>>()?;
    let gaps: Vec<&str> = evidence.gaps(&audits).map(|gap| gap.text.as_str()).collect();
    let summary = summary(database, &results, &gaps)?;
    let sheets =
        results.iter().filter_map(|(audit, rows)| Some((audit.name(), rows.as_ref().ok()?)));
    let sheets: Vec<_> = sheets.filter(|(_, rows)| !rows.is_empty()).collect();

    write_whole(path, global, |file| {
        let mut book = WorkbookWriter::new(file);
        let mut all = [("Summary", &summary)].into_iter().chain(sheets.iter().copied());
        all.try_for_each(|(name, rows)| rows.write_to(book.sheet(name)))
            .and_then(|()| book.finish())
            .with_context(|| format!("cannot write {}", path.display()))?;
        book.notes().iter().for_each(|note| global.note(note));
        Ok(())
    })?;
    Ok(format!("a summary and the findings of {}", counted(sheets.len(), "audit")))
}

/// A row for each audit, for each thing that was not checked, and for each of the crawl's figures.
fn summary(database: &Database, results: &[Audited], gaps: &[&str]) -> Result<Table, Error> {
    let mut crawl = TableBuilder::default();
    database.report(&Report::named("summary")?, &[], &mut crawl)?;
    let crawl = crawl.finish();

    let mut rows = TableBuilder::default();
    rows.start(&["Item", "Rows", "Severity", "Note"])?;
    let mut add = |row: [Value<'_>; 4]| rows.row(&row).map(drop);
    for (audit, result) in results {
        let advice = || ["Why", "Mend"].map(|it| audit.paragraph(it).unwrap_or_default()).join(" ");
        let (count, note) = match result {
            Ok(rows) if rows.is_empty() => (Value::Integer(0), None),
            Ok(rows) => (Value::Integer(rows.len() as i64), Some(advice())),
            Err(lack) => (Value::Null, Some(format!("Not checked: {lack}"))),
        };
        let severity = audit.severity().as_str();
        add([audit.name().into(), count, severity.into(), note.as_deref().into()])?;
    }
    for &gap in gaps {
        add(["Not checked".into(), Value::Null, Value::Null, gap.into()])?;
    }
    add([Value::Null; 4])?;
    for row in 0..crawl.len() {
        let value = crawl.value(row, 1).to_string();
        add([crawl.value(row, 0), Value::Null, Value::Null, value.as_str().into()])?;
    }
    Ok(rows.finish())
}
