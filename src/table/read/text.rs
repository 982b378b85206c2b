//! Reads a text table: decodes it, finds its layout, checks each row and types the columns.

use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use super::numbers::{self, Doubt};
use super::records::{Record, Records, line_of};
use super::{ReadOptions, layout};
use crate::counts::grouped;
use crate::table::{Column, ColumnBuilder, Error, Table, Type, Value, fold, unique_names};

/// More notes than this about columns would bury the rows.
const MOST_DOUBTS: usize = 5;

/// The encoding that `--encoding` names, or UTF-8.
pub(crate) fn encoding_named(label: Option<&str>) -> Result<&'static Encoding, Error> {
    let Some(label) = label else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| Error::UnknownEncoding(label.into()))
}

pub(super) fn read(
    bytes: &[u8],
    is_tsv: bool,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Table, Error> {
    let (text, encoding, has_errors) = encoding_named(options.encoding.as_deref())?.decode(bytes);
    let text = &*text;
    if has_errors {
        let line = line_of(text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(Error::Encoding { line, encoding: encoding.name() });
    }
    // `join` gives both of its files the one --encoding.
    if encoding != UTF_8 && !bytes.is_ascii() && str::from_utf8(bytes).is_ok() {
        notes.push(format!(
            "it looks like UTF-8 but is read as {}; leave out --encoding, after converting any \
             file that needs it with `crawlite table`",
            encoding.name()
        ));
    }

    let layout = layout::detect(text, is_tsv, options)?;
    let mut records = Records { text, at: layout.start, delimiter: layout.delimiter };
    let mut header = Record::default();
    if !records.read(&mut header) {
        return Err(Error::NotATable("it has no rows; a table needs at least a header line"));
    }
    let line = line_of(text, header.start);
    if header.is_broken {
        return Err(Error::Quote { line });
    }
    if header.cells.iter().any(|name| name.contains('\0')) {
        return Err(Error::NotATable("it has NUL bytes; if it is UTF-16, add --encoding utf-16le"));
    }
    if layout.has_titles {
        notes.push(format!("the header is taken to be line {line}; --skip-rows chooses another"));
    }
    if let Some(number) = header.cells.iter().find(|cell| !layout::may_be_name(cell)) {
        notes.push(format!(
            "line {line} is taken as the header, though it holds the number {number}; if it is \
             data, add a line of column names above it"
        ));
    }

    let (mut columns, starts) = read_rows(records, &header, options, notes)?;
    if let Some(&last) = starts.last().filter(|_| is_total(columns[0].get(starts.len() - 1))) {
        let line = line_of(text, last);
        notes.push(format!("line {line} looks like a row of totals, and is read like any other"));
    }
    // A delimiter at the end of every line does not make a column.
    while columns.len() > header.width() && columns.pop_if(|it| !it.has(Type::Text)).is_some() {}
    let name = |at: usize| match header.cells[at].trim() {
        "" => format!("Column{}", at + 1),
        name => name.to_owned(),
    };
    let names = unique_names(&(0..columns.len()).map(name).collect::<Vec<_>>());

    let commas_may_be_decimal =
        layout.delimiter == b';' || columns.iter().any(numbers::has_decimal_comma);
    let retype = |(column, name): (&Column, &String)| match options
        .text_columns
        .iter()
        .any(|kept| fold(kept.trim()) == fold(name))
    {
        true => (column.clone(), None),
        false => numbers::retype(column.clone(), commas_may_be_decimal),
    };
    let (typed, doubts): (Vec<_>, Vec<_>) = columns.par_iter().zip(&names).map(retype).unzip();
    let doubts = doubts.into_iter().enumerate().filter_map(|(at, doubt)| Some((at, doubt?)));
    for (at, doubt) in doubts.take(MOST_DOUBTS) {
        let (Doubt::NotANumber(row) | Doubt::Thousands(row)) = doubt;
        let (name, line) = (&names[at], line_of(text, starts[row]));
        let cell: String = columns[at].get(row).to_string().chars().take(40).collect();
        notes.push(match doubt {
            Doubt::NotANumber(_) => {
                format!("{name:?} is read as text, because {cell:?} on line {line} is not a plain number")
            }
            Doubt::Thousands(_) => format!(
                "{cell:?} on line {line} is read with a decimal point; if {name:?} has thousands \
                 marks, save it without them"
            ),
        });
    }
    Ok(Table::from_columns(names, typed, starts.len()))
}

fn is_total(first_cell: Value<'_>) -> bool {
    let label = first_cell.to_string().to_lowercase();
    matches!(label.trim_end_matches(':'), "total" | "totals" | "grand total")
}

/// Every cell as text or NULL, and where each row starts.
fn read_rows(
    mut records: Records<'_>,
    header: &Record<'_>,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<(Vec<Column>, Vec<usize>), Error> {
    let (text, expected) = (records.text, header.cells.len());
    let mut columns: Vec<_> = (0..expected).map(|_| ColumnBuilder::default()).collect();
    let (mut starts, mut dropped, mut record) = (Vec::new(), Vec::new(), Record::default());
    while records.read(&mut record) {
        // In a table of one column, `""` is how a NULL is written.
        if record.width() == 0 && !(expected == 1 && text[record.start..].starts_with('"')) {
            continue;
        }
        let (found, line) = (record.cells.len(), || line_of(text, record.start));
        if !record.is_broken && found == expected {
            starts.push(record.start);
            for (column, cell) in columns.iter_mut().zip(&record.cells) {
                column.push(if matches!(&**cell, "" | "\\N") {
                    Value::Null
                } else {
                    Value::Text(cell)
                });
            }
        } else if options.skip_malformed {
            dropped.push(record.start);
        } else if record.is_broken {
            return Err(Error::Quote { line: line() });
        } else {
            let header = line_of(text, header.start);
            return Err(Error::CellCount { line: line(), found, header, expected });
        }
    }
    if let Some(line) = dropped.first().map(|&start| line_of(text, start)) {
        notes.push(match dropped.len() {
            1 => format!("dropped 1 malformed row, on line {line}"),
            count => format!("dropped {} malformed rows, the first on line {line}", grouped(count)),
        });
    }
    Ok((columns.into_iter().map(ColumnBuilder::finish).collect(), starts))
}
