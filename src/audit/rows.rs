//! Runs an audit's query. This is the only place that does.

use std::ops::{ControlFlow, Range};

use super::cells::{self, Row};
use super::details::Details;
use super::report::LOST_ADDRESSES_PARAMETER;
use super::{Audit, confined};
use crate::table::{self, RowSink, Table, TableBuilder, Value};
use crate::{Database, Error, parallel};

/// Opening another connection takes about as long as the details of this many rows.
const MIN_ROWS_PER_THREAD: usize = 1000;

impl Database {
    /// Runs an audit, gives `take` each row that is a finding, and returns the report's rows.
    pub(super) fn for_each_row(
        &self,
        audit: &Audit,
        take: impl FnMut(Row),
    ) -> Result<Table, Error> {
        let Some(confinement) = &audit.confinement else {
            return self.for_each_row_within(audit, usize::MAX, take);
        };
        let (table, rows) = confined::rows(self, audit, confinement)?;
        rows.into_iter().for_each(take);
        Ok(table)
    }

    /// The same on this connection. It is an error if rows and findings need over `max_bytes`.
    pub(super) fn for_each_row_within(
        &self,
        audit: &Audit,
        max_bytes: usize,
        mut take: impl FnMut(Row),
    ) -> Result<Table, Error> {
        let mut rows = BoundedRows { table: TableBuilder::default(), room: Some(max_bytes) };
        let input =
            (LOST_ADDRESSES_PARAMETER, audit.input.as_ref().map_or("[]", |input| &*input.json));
        self.run_report(
            &audit.report,
            audit.argument.as_deref().as_slice(),
            Some(input),
            &mut rows,
        )
        .map_err(|error| self.place_error(audit, error))?;
        let (table, room) = (rows.table.finish(), rows.room);
        let mut room = room.ok_or_else(|| confined::too_many_rows(audit))?;
        let threads = rayon::current_num_threads().min(table.len() / MIN_ROWS_PER_THREAD);
        if threads > 1
            && audit.report.is_built_in()
            && audit.details.is_some()
            && audit.details_by.is_empty()
        {
            // A look-up for each row takes far longer than the report itself.
            let (path, share) = (self.path(), table.len().div_ceil(threads));
            let parts = parallel::map((0..table.len()).step_by(share), |start| {
                let (mut part, numbers) = (Vec::new(), start..table.len().min(start + share));
                let collect = |row| {
                    part.push(row);
                    ControlFlow::Continue(())
                };
                Database::open(path)?.read_rows(audit, &table, numbers, collect).map(|_| part)
            });
            for part in parts {
                part?.into_iter().for_each(&mut take);
            }
            return Ok(table);
        }
        let ending = self.read_rows(audit, &table, 0..table.len(), |row| {
            let Some(left) = room.checked_sub(row.finding.bytes()) else {
                return ControlFlow::Break(());
            };
            room = left;
            take(row);
            ControlFlow::Continue(())
        })?;
        if ending.is_break() { Err(confined::too_many_rows(audit)) } else { Ok(table) }
    }

    /// Gives `take` those of the report's rows with these numbers that are findings.
    fn read_rows(
        &self,
        audit: &Audit,
        table: &Table,
        numbers: Range<usize>,
        mut take: impl FnMut(Row) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Error> {
        self.read(|_| {
            let mut details = Details::prepare(self, audit, table)?;
            for number in numbers {
                let row = cells::read_row(audit, table, number, details.as_mut())?;
                if row.is_some_and(|row| take(row).is_break()) {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    /// The error of a user's query, with the line that SQLite blames, or else the query's first.
    fn place_error(&self, audit: &Audit, error: Error) -> Error {
        let (Error::Query(problem), false) = (&error, audit.report.is_built_in()) else {
            return error;
        };
        let sql = audit.report.sql();
        let line = match self.connection().prepare(sql) {
            Err(rusqlite::Error::SqlInputError { offset, .. }) if offset >= 0 => {
                sql.bytes().take(offset as usize).filter(|&byte| byte == b'\n').count()
            }
            _ => {
                let is_sql = |line: &str| !line.trim().is_empty() && !line.trim().starts_with("--");
                sql.lines().position(is_sql).unwrap_or_default()
            }
        };
        Error::Line { place: format!("{}:{}", audit.name(), line + 1), problem: problem.clone() }
    }
}

/// Collects rows for as long as they fit.
struct BoundedRows {
    table: TableBuilder,
    /// The bytes that are left, or `None` once a row did not fit.
    room: Option<usize>,
}

impl RowSink for BoundedRows {
    fn start(&mut self, columns: &[&str]) -> Result<(), table::Error> {
        self.table.start(columns)
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, table::Error> {
        // A cell is held in the table, and again as text.
        let bytes = row.iter().map(|cell| 2 * (size_of::<String>() + cell.heap_bytes())).sum();
        self.room = self.room.and_then(|room| room.checked_sub(bytes));
        if self.room.is_none() { Ok(ControlFlow::Break(())) } else { self.table.row(row) }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use crate::audit::Audit;
    use crate::{CrawlOptions, Database};

    /// The steps of SQLite's virtual machine, which unlike time are the same in every run.
    fn steps_for_insecure_links(count: usize) -> u64 {
        let folder = tempfile::tempdir().unwrap();
        let links = (0..count)
            .map(|n| format!("<img src=http://cdn.test/{n}><a href=http://own.test/{n}>"));
        std::fs::write(folder.path().join("index.html"), links.collect::<String>()).unwrap();
        let options =
            CrawlOptions { base_url: Some("https://own.test/".into()), ..CrawlOptions::default() };
        let db = folder.path().join("web.db");
        crate::crawl(&db, &[folder.path().to_str().unwrap()], &options).unwrap();

        let (mut database, steps) = (Database::open(db).unwrap(), Arc::new(AtomicU64::new(0)));
        let counter = steps.clone();
        let count_step = move || counter.fetch_add(1, Relaxed) == u64::MAX;
        database.connection_mut().progress_handler(100, Some(count_step)).unwrap();
        let mut placed = 0;
        let count_placed =
            |row: super::Row| placed += usize::from(row.finding.links[0].position.is_some());
        database.for_each_row(Audit::named("insecure-links").unwrap(), count_placed).unwrap();
        assert_eq!(placed, 2 * count);
        steps.load(Relaxed)
    }

    #[test]
    fn ten_times_the_insecure_links_on_a_page_take_about_ten_times_the_work() {
        assert!(steps_for_insecure_links(500) < 15 * steps_for_insecure_links(50));
    }
}
