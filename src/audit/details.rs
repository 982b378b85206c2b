//! Runs the header's `Details` query, which looks up more columns and the links for each row.

use std::rc::Rc;

use hashbrown::HashMap;
use rusqlite::{Connection, Statement};

use super::Audit;
use crate::Database;
use crate::page::Mention;
use crate::store::{Mentions, Wanted};
use crate::table::{Table, Value};

/// A row of the query, as text. `None` is NULL.
pub(super) type DetailRow = Vec<Option<String>>;

pub(super) struct Details<'a> {
    connection: &'a Connection,
    lookup: Lookup<'a>,
    pub(super) columns: Rc<[String]>,
    /// How many of its results count for one row of the report.
    most: usize,
    mentions: Mentions,
}

enum Lookup<'a> {
    /// It runs for each row, with the row's cells as parameters.
    ForEachRow(Statement<'a>),
    /// It has run once. These are the positions of the report's columns that `Details by` names,
    /// and the results for each of their values.
    ByKey(Vec<usize>, HashMap<Vec<String>, Vec<DetailRow>>),
}

impl<'a> Details<'a> {
    /// `None` if the audit has no such query. `table` has its rows.
    pub(super) fn prepare(
        database: &'a Database,
        audit: &Audit,
        table: &Table,
    ) -> rusqlite::Result<Option<Self>> {
        let Some(query) = &audit.details else { return Ok(None) };
        let connection = database.connection();
        let mut statement = connection.prepare(query)?;
        database.session().load_inputs()?;
        let columns: Rc<[String]> = statement.column_names().map(str::to_owned).collect();
        // All results are held in memory, which only our own queries can be trusted with.
        let lists_links = audit.report.is_built_in() && position(&columns, "Count").is_some();
        let (most, keys) = (if lists_links { usize::MAX } else { 1 }, &audit.details_by);
        let lookup = if keys.is_empty() || table.is_empty() {
            Lookup::ForEachRow(statement)
        } else {
            let (mut rows, mut by_key) = (statement.raw_query(), HashMap::<_, Vec<_>>::new());
            while let Some(row) = rows.next()? {
                let cells = texts(row, columns.len())?;
                let key = cells[..keys.len()].iter().map(|cell| cell.clone().unwrap_or_default());
                let results = by_key.entry(key.collect()).or_default();
                results.extend((results.len() < most).then_some(cells));
            }
            let positions = keys.iter().filter_map(|name| position(table.columns(), name));
            Lookup::ByKey(positions.collect(), by_key)
        };
        Ok(Some(Self { connection, lookup, columns, most, mentions: Mentions::default() }))
    }

    /// Its results for a row of the report. If it has none, that is one row of NULLs.
    pub(super) fn look_up(
        &mut self,
        table: &Table,
        row: usize,
    ) -> rusqlite::Result<Vec<DetailRow>> {
        let mut found = match &mut self.lookup {
            Lookup::ByKey(positions, by_key) => {
                let key: Vec<_> =
                    positions.iter().map(|&at| table.value(row, at).to_string()).collect();
                by_key.get(&key).cloned().unwrap_or_default()
            }
            Lookup::ForEachRow(statement) => {
                for parameter in 1..=statement.parameter_count() {
                    let name = statement.parameter_name(parameter).unwrap_or("?");
                    let column = position(table.columns(), &name[1..])
                        .ok_or_else(|| rusqlite::Error::InvalidParameterName(name.to_owned()))?;
                    statement
                        .raw_bind_parameter(parameter, table.value(row, column).to_sqlite())?;
                }
                let results = statement.raw_query().mapped(|row| texts(row, self.columns.len()));
                results.take(self.most).collect::<Result<_, _>>()?
            }
        };
        found.extend(found.is_empty().then(|| vec![None; self.columns.len()]));
        Ok(found)
    }

    /// The references that a result stands for, or nothing if it is one link itself. `cell` gives
    /// the text of a column.
    pub(super) fn references<'c>(
        &mut self,
        page: &str,
        cell: impl Fn(&str) -> &'c str,
    ) -> rusqlite::Result<Vec<Mention>> {
        if self.most == 1 || matches!(cell("Count"), "" | "1") {
            return Ok(Vec::new());
        }
        let wanted = match cell("Only") {
            "without alt" => Wanted::WithoutAlt,
            "loaded" => Wanted::Loaded,
            _ => Wanted::All,
        };
        self.mentions.of_link(self.connection, [page, cell("Link"), cell("Kind")], wanted)
    }
}

fn texts(row: &rusqlite::Row<'_>, width: usize) -> rusqlite::Result<DetailRow> {
    let text = |value: Value<'_>| (value != Value::Null).then(|| value.to_string());
    (0..width).map(|at| Ok(text(Value::from_sqlite(row.get_ref(at)?)))).collect()
}

pub(super) fn position(columns: &[String], name: &str) -> Option<usize> {
    columns.iter().position(|column| column.eq_ignore_ascii_case(name))
}
