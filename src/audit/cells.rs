//! Reads one row of an audit as a finding, by filling the header's templates with its cells.

use hashbrown::HashMap;
use rusqlite::Statement;

use super::{Audit, FaultyLink, Finding, Position};
use crate::Database;
use crate::table::{Table, Value};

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
        database: &'a Database,
        audit: &Audit,
        table: &Table,
    ) -> rusqlite::Result<Option<Self>> {
        let Some(query) = &audit.details else { return Ok(None) };
        let mut statement = database.connection().prepare(query)?;
        database.session().load_inputs()?;
        let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
        let keys = &audit.details_by;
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
pub(super) struct Cells<'a> {
    columns: &'a [String],
    pub(super) cells: Vec<String>,
    detail_columns: &'a [String],
    details: Vec<String>,
}

impl<'a> Cells<'a> {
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

    /// `None` if `Only if` says that the row is no finding.
    pub(super) fn finding(&self, audit: &Audit) -> Option<Finding> {
        let templates = &audit.templates;
        if templates.only_if.is_some() && self.filled_in(&templates.only_if).is_none() {
            return None;
        }
        let number = |column| self.get(column)?.parse().ok().filter(|&number: &u32| number > 0);
        let position = number("Line").map(|line| Position { line, col: number("Col") });
        let link = self.filled_in(&templates.from).map(|page| FaultyLink {
            page,
            text: self.filled("Text").unwrap_or_default(),
            via: self.filled("Via"),
            href: self.filled("Href").unwrap_or_default(),
            position,
        });
        let mut problem = self.filled_in(&templates.problem).unwrap_or_else(|| self.describe());
        if problem.is_empty() {
            problem = format!("found by {}", audit.name());
        }
        let target = self.filled_in(&templates.target).or_else(|| self.cells.first().cloned());
        Some(Finding {
            target: target.unwrap_or_default(),
            problem,
            fix: self.filled_in(&templates.fix),
            position: position.filter(|_| link.is_none()),
            links: Vec::from_iter(link),
        })
    }

    /// `None` if there is no template, or if it comes out empty.
    pub(super) fn filled_in(&self, template: &Option<String>) -> Option<String> {
        Some(self.fill(template.as_deref()?)).filter(|text| !text.is_empty())
    }
}

fn position(columns: &[String], name: &str) -> Option<usize> {
    columns.iter().position(|column| column.eq_ignore_ascii_case(name))
}
