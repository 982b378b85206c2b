//! Reads one row of an audit as a finding, the way the audit's header says.

use hashbrown::HashMap;
use rusqlite::{Connection, Statement};

use super::{Finding, Place, Source};
use crate::table::{Table, TableBuilder, Value};
use crate::{Database, Error, Report};

/// No finding needs a longer text, and a template can repeat a long cell many times.
const MAX_FILLED_BYTES: usize = 1_000_000;

/// The header's `Details` query, which looks up more columns for each row.
pub(super) struct Details<'a> {
    lookup: Lookup<'a>,
    columns: Vec<String>,
}

enum Lookup<'a> {
    /// It runs for each row, with the row's cells as parameters.
    ForEachRow(Statement<'a>),
    /// It has run once. These are the positions of the report's columns that `Details by` names,
    /// and the first result for each of their values.
    ByKey(Vec<usize>, HashMap<Vec<String>, Vec<String>>),
}

impl<'a> Details<'a> {
    /// `None` if the audit has no such query. `table` has its rows.
    pub(super) fn prepare(
        connection: &'a Connection,
        audit: &Report,
        table: &Table,
    ) -> rusqlite::Result<Option<Self>> {
        let Some(query) = audit.paragraph("Details") else { return Ok(None) };
        let mut statement = connection.prepare(&query)?;
        let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
        // All results are held in memory, which only a query of our own can be trusted with.
        let keys: Vec<&str> = audit.list("Details by").filter(|_| audit.is_built_in()).collect();
        if keys.is_empty() || table.is_empty() {
            return Ok(Some(Self { lookup: Lookup::ForEachRow(statement), columns }));
        }
        let (mut rows, mut by_key) = (statement.raw_query(), HashMap::new());
        while let Some(row) = rows.next()? {
            let cells = texts(row, columns.len())?;
            by_key.entry(cells[..keys.len()].to_vec()).or_insert(cells);
        }
        let positions = keys.iter().filter_map(|name| position(table.columns(), name)).collect();
        Ok(Some(Self { lookup: Lookup::ByKey(positions, by_key), columns }))
    }

    /// The cells of its first result for a row. All are empty if it has none.
    fn look_up(&mut self, table: &Table, row: usize) -> rusqlite::Result<Vec<String>> {
        let found = match &mut self.lookup {
            Lookup::ByKey(positions, by_key) => {
                let key: Vec<_> =
                    positions.iter().map(|&at| table.value(row, at).to_string()).collect();
                by_key.get(&key).cloned()
            }
            Lookup::ForEachRow(statement) => {
                for parameter in 1..=statement.parameter_count() {
                    let name = statement.parameter_name(parameter).unwrap_or("?");
                    let column = position(table.columns(), &name[1..])
                        .ok_or_else(|| rusqlite::Error::InvalidParameterName(name.to_owned()))?;
                    statement
                        .raw_bind_parameter(parameter, table.value(row, column).to_sqlite())?;
                }
                let mut rows = statement.raw_query();
                rows.next()?.map(|first| texts(first, self.columns.len())).transpose()?
            }
        };
        Ok(found.unwrap_or_else(|| vec![String::new(); self.columns.len()]))
    }
}

fn texts(row: &rusqlite::Row<'_>, width: usize) -> rusqlite::Result<Vec<String>> {
    (0..width).map(|at| Ok(Value::from_sqlite(row.get_ref(at)?).to_string())).collect()
}

/// A row of the report and its details, as text. NULL is empty.
pub(super) struct Row<'a> {
    columns: &'a [String],
    cells: Vec<String>,
    detail_columns: &'a [String],
    details: Vec<String>,
}

impl<'a> Row<'a> {
    pub(super) fn new(
        table: &'a Table,
        row: usize,
        details: Option<&'a mut Details<'_>>,
    ) -> rusqlite::Result<Self> {
        let columns = table.columns();
        let cells = (0..columns.len()).map(|at| table.value(row, at).to_string()).collect();
        let (details, detail_columns) = match details {
            Some(query) => (query.look_up(table, row)?, query.columns.as_slice()),
            None => Default::default(),
        };
        Ok(Self { columns, cells, detail_columns, details })
    }

    /// The report's own cells.
    pub(super) fn cells(&self) -> &[String] {
        &self.cells
    }

    /// The cell of this column. A detail hides the report's column of the same name.
    fn get(&self, column: &str) -> Option<&str> {
        let detail = position(self.detail_columns, column).map(|at| &self.details[at]);
        detail.or_else(|| Some(&self.cells[position(self.columns, column)?])).map(String::as_str)
    }

    fn filled(&self, column: &str) -> Option<String> {
        self.get(column).filter(|cell| !cell.is_empty()).map(str::to_owned)
    }

    /// The template with a cell in place of each `{Column}`. Braces in a cell stay as they are.
    fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if text.len() > MAX_FILLED_BYTES {
                break;
            }
            match piece.split_once('}').and_then(|(name, rest)| Some([self.get(name)?, rest])) {
                Some(cell_and_rest) => text.extend(cell_and_rest),
                None => text.extend(["{", piece]),
            }
        }
        text
    }

    /// What a row says when its audit has no `Audit` line: its `Problem`, or else its other cells.
    fn describe(&self) -> String {
        let others = self.columns.iter().zip(&self.cells).skip(1).filter(|it| !it.1.is_empty());
        let others = || others.map(|(name, cell)| format!("{name} = {cell}")).collect::<Vec<_>>();
        self.filled("Problem").unwrap_or_else(|| others().join(", "))
    }
}

/// The lines of an audit's header that turn a row into a finding.
pub(super) struct Header<'a> {
    audit: &'a Report,
    problem: Option<&'a str>,
    target: Option<&'a str>,
    from: Option<&'a str>,
    fix: Option<&'a str>,
    only_if: Option<&'a str>,
}

impl<'a> Header<'a> {
    pub(super) fn of(audit: &'a Report) -> Self {
        let [problem, target, from, fix, only_if] =
            ["Audit", "Target", "From", "Fix", "Only if"].map(|name| audit.tag(name));
        Self { audit, problem, target, from, fix, only_if }
    }

    fn is_finding(&self, row: &Row<'_>) -> bool {
        self.only_if.is_none_or(|template| !row.fill(template).is_empty())
    }

    /// `None` if `Only if` says that the row is no finding.
    pub(super) fn finding(&self, row: &Row<'_>) -> Option<Finding> {
        let fill = |template: Option<&str>| Some(row.fill(template?)).filter(|it| !it.is_empty());
        if !self.is_finding(row) {
            return None;
        }
        let number = |column| row.get(column)?.parse().ok().filter(|&it: &u32| it > 0);
        let place = number("Line").map(|line| Place { line, col: number("Col") });
        let source = fill(self.from).map(|page| Source {
            page,
            text: row.filled("Text").unwrap_or_default(),
            via: row.filled("Via"),
            href: row.filled("Href").unwrap_or_default(),
            place,
        });
        let mut problem = fill(self.problem).unwrap_or_else(|| row.describe());
        if problem.is_empty() {
            problem = format!("found by {}", self.audit.name());
        }
        Some(Finding {
            target: fill(self.target).or_else(|| row.cells.first().cloned()).unwrap_or_default(),
            problem,
            fix: fill(self.fix),
            place: place.filter(|_| source.is_none()),
            sources: Vec::from_iter(source),
        })
    }
}

impl Database {
    /// The rows of a built-in audit that are findings, in the report's own columns.
    pub(crate) fn rows_at_fault(&self, audit: &Report) -> Result<Table, Error> {
        let mut table = TableBuilder::default();
        self.report(audit, audit.tag("Audit argument").as_slice(), &mut table)?;
        let (table, header) = (table.finish(), Header::of(audit));
        let is_finding =
            |&number: &usize| Row::new(&table, number, None).is_ok_and(|it| header.is_finding(&it));
        Ok(table.take((0..table.len()).filter(is_finding)))
    }
}

fn position(columns: &[String], name: &str) -> Option<usize> {
    columns.iter().position(|column| column.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use crate::query::audit;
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
        let findings = database.audit(&audit::named("insecure-links").unwrap(), &[]).unwrap();
        assert_eq!(findings.iter().filter(|it| it.sources[0].place.is_some()).count(), 2 * count);
        steps.load(Relaxed)
    }

    #[test]
    fn ten_times_the_insecure_links_on_a_page_take_about_ten_times_the_work() {
        assert!(steps_for_insecure_links(500) < 15 * steps_for_insecure_links(50));
    }
}
