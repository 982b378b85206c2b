//! The public tables as files in a folder: one part of each, beside those of other crawls.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::store::{PUBLIC_TABLES, own_name, part_name};
use crate::table::{
    self, ColumnarWriter, CsvWriter, RowSink, RowWriter, TableBuilder, Type, Value,
};
use crate::{Database, Error, whole_file};

/// The format of exported tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// Apache Parquet.
    Parquet,
    /// Arrow's file format.
    Feather,
    /// CSV, with a `'` before text that a spreadsheet would run as a formula.
    Csv,
    /// CSV with every text as it is.
    RawCsv,
}

/// One file of an export to a folder.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ExportedTable {
    /// `FOLDER/TABLE/PART.EXT`.
    pub path: PathBuf,
    /// How many rows it has.
    pub rows: u64,
    /// What was changed on the way.
    pub note: Option<String>,
}

impl Database {
    /// Writes each public table to a subfolder of its name.
    pub fn export_tables(
        &self,
        root: impl AsRef<Path>,
        format: TableFormat,
    ) -> Result<Vec<ExportedTable>, Error> {
        // One transaction, so that the tables agree with each other even during a crawl.
        let _snapshot = self.snapshot()?;
        let extension = match format {
            TableFormat::Parquet => "parquet",
            TableFormat::Feather => "feather",
            TableFormat::Csv | TableFormat::RawCsv => "csv",
        };
        let file_name = format!("{}.{extension}", self.read(part_name)?);
        let export = |table: &&str| {
            let folder = root.as_ref().join(table);
            std::fs::create_dir_all(&folder).map_err(|error| Error::write(&folder, error))?;
            self.export_table(&own_name(table), folder.join(&file_name), format)
        };
        PUBLIC_TABLES.iter().map(export).collect()
    }

    fn export_table(
        &self,
        table: &str,
        path: PathBuf,
        format: TableFormat,
    ) -> Result<ExportedTable, Error> {
        let pour = |writer: &mut dyn RowWriter| {
            let mut counter = Counter { writer, rows: 0 };
            self.query(&format!("SELECT * FROM {table}"), &[], &mut counter)?;
            Ok::<_, Error>(counter.writer.finish().map(|()| counter.rows)?)
        };
        let (rows, note) = whole_file::write(&path, self.path(), |file| {
            let writer = match format {
                TableFormat::Parquet => ColumnarWriter::parquet(file),
                TableFormat::Feather => ColumnarWriter::feather(file),
                TableFormat::Csv | TableFormat::RawCsv => {
                    let mut writer = CsvWriter::new(file).raw(format == TableFormat::RawCsv);
                    return pour(&mut writer).map(|rows| (rows, writer.note()));
                }
            };
            Ok((pour(&mut writer.expecting(declared_types(self, table)?))?, None))
        })?;
        Ok(ExportedTable { path, rows, note })
    }
}

/// Counts the rows on their way to a writer.
struct Counter<'a> {
    writer: &'a mut dyn RowWriter,
    rows: u64,
}

impl RowSink for Counter<'_> {
    fn start(&mut self, columns: &[&str]) -> Result<(), table::Error> {
        self.writer.start(columns)
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, table::Error> {
        self.rows += 1;
        self.writer.row(row)
    }
}

/// All parts of a table need one schema, even where a crawl has nothing but NULLs in a column.
fn declared_types(database: &Database, table: &str) -> Result<Vec<Type>, Error> {
    let mut declared = TableBuilder::default();
    database.query("SELECT type FROM pragma_table_info(?)", &[table.into()], &mut declared)?;
    let to_type = |declared| match declared {
        Value::Text("INT" | "INTEGER") => Type::Integer,
        Value::Text("REAL") => Type::Real,
        _ => Type::Null,
    };
    Ok(declared.finish().column(0).values().map(to_type).collect())
}
