//! `export` to a folder: one part of each table, beside those of other crawls.

use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::cli::output::{self, OutputArgs, write_whole};
use crate::cli::{Exit, Global};
use crate::store::{PUBLIC_TABLES, own_name, part_name};
use crate::table::{ColumnarWriter, RowSink, TableBuilder, Type, Value};
use crate::{Database, Error};

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Format {
    Parquet,
    Feather,
    Csv,
}

pub(super) fn run(root: &Path, format: Format, raw: bool, global: &Global) -> Result<Exit> {
    let database = global.open()?;
    // One transaction, so that the tables agree with each other even during a crawl.
    let _snapshot = database.connection().unchecked_transaction()?;
    let extension = match format {
        Format::Parquet => "parquet",
        Format::Feather => "feather",
        Format::Csv => "csv",
    };
    let file_name = format!("{}.{extension}", database.read(part_name)?);
    let mut written = Vec::new();
    for &table in PUBLIC_TABLES {
        let folder = root.join(table);
        std::fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
        let path = folder.join(&file_name);
        let rows = write_table(&database, table, &path, format, raw, global)?;
        written.push((path.display().to_string(), rows as i64, path.metadata()?.len() as i64));
    }
    OutputArgs::default().write(global, |sink| {
        sink.start(&["File", "Rows", "Bytes"])?;
        for (path, rows, bytes) in &written {
            let _ =
                sink.row(&[Value::Text(path), Value::Integer(*rows), Value::Integer(*bytes)])?;
        }
        Ok(())
    })?;
    Ok(Exit::Done)
}

fn write_table(
    database: &Database,
    table: &str,
    path: &Path,
    format: Format,
    raw: bool,
    global: &Global,
) -> Result<u64> {
    let output = OutputArgs { raw, ..OutputArgs::default() };
    let table = &own_name(table);
    let select = format!("SELECT * FROM {table}");
    write_whole(path, global, |file| {
        let produce = |sink: &mut dyn RowSink| Ok(database.query(&select, &[], sink)?);
        let writer = match format {
            Format::Parquet => ColumnarWriter::parquet(file),
            Format::Feather => ColumnarWriter::feather(file),
            Format::Csv => return output.pour(global, output::Format::Csv, file, produce),
        };
        let writer = &mut writer.expecting(declared_types(database, table)?);
        Ok(output.send(writer, produce)?.rows)
    })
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
