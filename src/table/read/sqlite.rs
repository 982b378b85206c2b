//! Reads a table of any SQLite file.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use super::raw::{Origin, RawTable};
use crate::table::{ColumnBuilder, Error, Value, quoted, unique_names};

/// The names of a file's ordinary tables, and those of its views and virtual tables.
pub(crate) fn sqlite_tables(path: &Path) -> Result<(Vec<String>, Vec<String>), Error> {
    let list = || -> rusqlite::Result<_> {
        let connection = open(path)?;
        let mut names = connection.prepare(
            r"SELECT name FROM pragma_table_list
              WHERE schema = 'main' AND type IN (?, ?) AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
              ORDER BY name",
        )?;
        let mut of_types = |types: [&str; 2]| -> rusqlite::Result<Vec<String>> {
            names.query_map(types, |row| row.get(0))?.collect()
        };
        Ok((of_types(["table", "table"])?, of_types(["view", "virtual"])?))
    };
    list().map_err(|cause| Error::Database(cause.to_string()))
}

/// Reads the table or view of this name, or else the file's only table.
pub(super) fn read(path: &Path, wanted: Option<&str>) -> Result<RawTable, Error> {
    let (tables, views) = sqlite_tables(path)?;
    let name = match (wanted, &tables[..]) {
        (Some(wanted), _) => tables.iter().chain(&views).find(|it| it.eq_ignore_ascii_case(wanted)),
        (None, [only]) => Some(only),
        (None, _) => None,
    };
    let Some(name) = name else {
        let names = [tables, views].concat().into_iter().filter(|name| !name.starts_with('_'));
        return Err(Error::NoSheet { name: wanted.map(String::from), names: names.collect() });
    };
    read_rows(path, name).map_err(|cause| Error::Database(cause.to_string()))
}

fn read_rows(path: &Path, table: &str) -> rusqlite::Result<RawTable> {
    let connection = open(path)?;
    let mut select = connection.prepare(&format!("SELECT * FROM {}", quoted(table)))?;
    let names = unique_names(&select.column_names().collect::<Vec<_>>());
    let mut columns: Vec<_> = names.iter().map(|_| ColumnBuilder::default()).collect();
    let (mut rows, mut count) = (select.raw_query(), 0);
    while let Some(row) = rows.next()? {
        for (at, column) in columns.iter_mut().enumerate() {
            column.push(Value::from_sqlite(row.get_ref(at)?));
        }
        count += 1;
    }
    let columns = columns.into_iter().map(ColumnBuilder::finish).collect();
    Ok(RawTable::new(names, columns, Origin::Declared, (1..=count).collect()))
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    // The leading `./` keeps names such as `:memory:` and `file:x` from meaning more than a file.
    Connection::open_with_flags(Path::new(".").join(path), OpenFlags::SQLITE_OPEN_READ_ONLY)
}
