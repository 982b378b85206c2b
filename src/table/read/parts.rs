//! Reads a folder whose files are the parts of one table, as `export`, Spark and DuckDB write it.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use walkdir::WalkDir;

use super::raw::{Origin, RawTable, check_density};
use super::{ReadOptions, file, numbers};
use crate::counts::counted;
use crate::table::{ColumnBuilder, Error, Value, fold};

/// A part may also have no extension, like Hadoop's `part-00000`, if its name starts so.
const EXTENSIONS: [&str; 11] =
    ["csv", "tsv", "tab", "json", "jsonl", "ndjson", "parquet", "feather", "arrow", "xlsx", "ods"];
/// What Hive and Spark call the folder for rows whose key is NULL.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// Every part may repeat the same note.
const MOST_NOTES: usize = 5;

pub(super) fn read(
    folder: &Path,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<RawTable, Error> {
    let mut stack: Option<Stack> = None;
    let mut part_notes = Vec::new();
    for path in list(folder, notes)? {
        let (name, mut new_notes) = (path.display().to_string(), Vec::new());
        let in_part = |cause| Error::Part { name: name.clone(), cause: Box::new(cause) };
        let mut part = match file::read(&folder.join(&path), options, &mut new_notes) {
            // Spark writes a file even for a partition with no rows.
            Err(Error::Empty) => continue,
            other => other.map_err(in_part)?,
        };
        part_notes.extend(new_notes.iter().map(|note| format!("in {name}, {note}")));
        add_partition_columns(&mut part, &path);
        stack.get_or_insert_with(|| Stack::new(part.origin)).push(&part, &name).map_err(in_part)?;
    }
    notes.extend(part_notes.into_iter().take(MOST_NOTES));
    stack.map(Stack::finish).ok_or(Error::NotATable(
        "it is a folder with no table in it; name a file, or a folder of one table's parts",
    ))
}

/// The parts' paths inside the folder, in order. Only folders named `key=value` are entered.
fn list(folder: &Path, notes: &mut Vec<String>) -> Result<Vec<PathBuf>, Error> {
    let (mut parts, mut others) = (Vec::new(), Vec::new());
    let mut entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|error| Error::Read(error.into()))?;
        let name = entry.file_name().to_string_lossy();
        let path = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_owned();
        // Such as `_SUCCESS` and `.part-0.crc`.
        let is_bookkeeping = name.starts_with(['_', '.']);
        if entry.file_type().is_dir() {
            if name.contains('=') && !is_bookkeeping {
                continue;
            }
            entries.skip_current_dir();
        }
        let extension = file::extension(&path);
        let is_part = EXTENSIONS.contains(&&*extension) || name.starts_with("part-");
        match is_part && entry.path().is_file() {
            _ if is_bookkeeping => {}
            true => parts.push(path),
            false => others.push(path),
        }
    }
    if let Some(first) = others.first() {
        let count = counted(others.len(), "other item");
        notes.push(format!("{count} in it, such as {}, went unread", first.display()));
    }
    Ok(parts)
}

/// A part in `year=2024/` gets a column `year`, unless it has one.
fn add_partition_columns(part: &mut RawTable, path: &Path) {
    for folder in path.parent().into_iter().flatten() {
        let folder = folder.to_string_lossy();
        let Some((key, value)) = folder.split_once('=') else { continue };
        if part.names.iter().any(|name| fold(name) == fold(key)) {
            continue;
        }
        let text = percent_decode_str(value).decode_utf8_lossy();
        let value = match text.parse() {
            _ if text == NULL_PARTITION => Value::Null,
            Ok(whole) if !numbers::is_code(&text) => Value::Integer(whole),
            _ => Value::Text(&text),
        };
        let mut column = ColumnBuilder::default();
        part.lines.iter().for_each(|_| column.push(value));
        part.names.push(key.to_owned());
        part.columns.push(column.finish());
    }
}

/// The parts read so far, one below the other.
struct Stack {
    names: Vec<String>,
    columns: Vec<ColumnBuilder>,
    origin: Origin,
    lines: Vec<u32>,
    parts: Vec<(String, usize)>,
    filled_cells: usize,
}

impl Stack {
    fn new(origin: Origin) -> Self {
        let (names, columns, lines, parts) = Default::default();
        Self { names, columns, origin, lines, parts, filled_cells: 0 }
    }

    /// Matches columns by name. Only in JSON, which leaves out NULLs, may a part lack some.
    fn push(&mut self, part: &RawTable, name: &str) -> Result<(), Error> {
        let position =
            |names: &[String], name: &str| names.iter().position(|it| fold(it) == fold(name));
        if let Some((first, _)) = self.parts.first() {
            let is_delimited = |origin| matches!(origin, Origin::Delimited(_));
            if part.origin != self.origin
                && !(is_delimited(part.origin) && is_delimited(self.origin))
            {
                return Err(Error::NotATable(
                    "its format is not that of the files before it; name one file",
                ));
            }
            let extra = part.names.iter().find(|it| position(&self.names, it).is_none());
            let missing = || self.names.iter().find(|it| position(&part.names, it).is_none());
            if let Some(column) = extra.or_else(missing).filter(|_| self.origin != Origin::Json) {
                return Err(Error::OtherColumns { first: first.clone(), column: column.clone() });
            }
        }
        for name in &part.names {
            if position(&self.names, name).is_none() {
                self.names.push(name.clone());
                self.columns.push(ColumnBuilder::default());
            }
        }
        self.parts.push((name.to_owned(), self.lines.len()));
        let (before, after) = (self.lines.len(), self.lines.len() + part.lines.len());
        self.filled_cells += part.lines.len() * part.columns.len();
        check_density(after, self.columns.len(), self.filled_cells)?;
        for (name, column) in self.names.iter().zip(&mut self.columns) {
            (column.len()..before).for_each(|_| column.push(Value::Null));
            match position(&part.names, name) {
                Some(at) => part.columns[at].values().for_each(|value| column.push(value)),
                None => (before..after).for_each(|_| column.push(Value::Null)),
            }
        }
        self.lines.extend(&part.lines);
        Ok(())
    }

    fn finish(self) -> RawTable {
        let Self { names, origin, lines, parts, .. } = self;
        let columns = self.columns.into_iter().map(ColumnBuilder::finish).collect();
        RawTable { names, columns, origin, lines, parts }
    }
}
