//! Reads CSV and its relatives: decodes the text, finds its layout and checks each row.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::layout::{self, Comments};
use super::raw::{Origin, RawTable};
use super::records::{LineCounter, Record, Records, line_of};
use super::{ReadOptions, header};
use crate::counts::grouped;
use crate::table::{Column, ColumnBuilder, Error, Type, Value};

/// The encoding that `--encoding` names, or UTF-8.
pub(crate) fn encoding_named(label: Option<&str>) -> Result<&'static Encoding, Error> {
    let Some(label) = label else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| Error::UnknownEncoding(label.into()))
}

pub(super) fn decode<'a>(
    bytes: &'a [u8],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Cow<'a, str>, Error> {
    let (text, encoding, has_errors) = encoding_named(options.encoding.as_deref())?.decode(bytes);
    if has_errors {
        let line = line_of(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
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
    Ok(text)
}

pub(super) fn read(
    text: &str,
    is_tsv: bool,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<RawTable, Error> {
    let layout = layout::detect(text, is_tsv, options)?;
    let (at, delimiter) = (layout.start, layout.delimiter);
    let mut records = Records { text, at, delimiter, has_quotes: !options.no_quotes };
    let mut first = Record::default();
    if !records.read(&mut first) {
        return Err(Error::Empty);
    }
    let line = line_of(text, first.start);
    if first.is_broken {
        return Err(Error::Quote { line });
    }
    if first.cells.iter().any(|name| name.contains('\0')) {
        return Err(Error::NotATable("it has NUL bytes; if it is UTF-16, add --encoding utf-16le"));
    }
    let header = (!options.no_header).then_some(&first);
    match header {
        Some(header) => notes.extend(header::doubt(header, &format!("line {line}"))),
        None => records.at = first.start,
    }
    if layout.has_titles {
        notes.push(format!("the header is taken to be line {line}; --skip-rows chooses another"));
    }

    let (mut columns, lines) = read_rows(records, &first, options, notes)?;
    // A delimiter at the end of every line does not make a column.
    while columns.len() > first.width() && columns.pop_if(|it| !it.has(Type::Text)).is_some() {}
    let names = header::column_names(header, columns.len());
    Ok(RawTable::new(names, columns, Origin::Delimited(delimiter), lines))
}

/// Every cell as text or NULL, and the line on which each row starts.
fn read_rows(
    mut records: Records<'_>,
    header: &Record<'_>,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<(Vec<Column>, Vec<u32>), Error> {
    let (text, expected) = (records.text, header.cells.len());
    let mut columns: Vec<_> = (0..expected).map(|_| ColumnBuilder::default()).collect();
    let (mut lines, mut dropped, mut record) = (Vec::new(), Vec::new(), Record::default());
    let (mut counter, mut after_gap, mut swallowing) = (LineCounter::new(text), false, None);
    let mut longer = Vec::new();
    // Analytics tools export several tables in one file, each below an empty line and comments.
    let has_sections = header.start > 0 && layout::is_comment(text);
    while records.read(&mut record) {
        // In a table of one column, `""` is how a NULL is written.
        if record.width() == 0 && !(expected == 1 && text[record.start..].starts_with('"')) {
            after_gap = true;
            continue;
        }
        if std::mem::take(&mut after_gap)
            && has_sections
            && layout::is_comment(&text[record.start..])
        {
            notes.extend(next_section(text, record.start));
            break;
        }
        let (found, line) = (record.cells.len(), counter.line_at(record.start));
        if !options.no_header
            && let Some(extra) = record.cells.get(header.width())
            && header::skips_grand_total(extra, format_args!("line {line}"), notes)
        {
            continue;
        }
        if !record.is_broken && record.fits(header) {
            lines.push(line as u32);
            if found > expected {
                longer.push(line);
            }
            record.cells.resize(expected, Cow::Borrowed(""));
            for (column, cell) in columns.iter_mut().zip(&record.cells) {
                column.push(if matches!(&**cell, "" | "\\N") {
                    Value::Null
                } else {
                    Value::Text(cell)
                });
            }
            let holds_rows = |cell: &Cow<'_, str>| cell.contains('\t') && cell.contains('\n');
            if records.delimiter == b'\t' && record.cells.iter().any(holds_rows) {
                swallowing = swallowing.or(Some(line));
            }
        } else if options.skip_malformed {
            dropped.push(line);
        } else if record.is_broken {
            return Err(Error::Quote { line });
        } else {
            return Err(Error::CellCount {
                line,
                found,
                header: line_of(text, header.start),
                expected,
            });
        }
    }
    if lines.is_empty() && !dropped.is_empty() {
        return Err(Error::NothingFits { header: line_of(text, header.start) });
    }
    notes.extend(dropped_rows(&dropped));
    // Where only some rows are longer, a stray delimiter may have pushed their cells to the right.
    notes.extend(longer.first().filter(|_| longer.len() < lines.len()).map(|line| {
        format!("line {line} has empty cells past the header's end; check that none of its cells has shifted")
    }));
    notes.extend(swallowing.map(|line| {
        format!("a quoted cell on line {line} runs over tabs and lines; if those are rows, add --no-quotes")
    }));
    Ok((columns.into_iter().map(ColumnBuilder::finish).collect(), lines))
}

/// A note about the table below the comments at `start`, if there is one.
fn next_section(text: &str, start: usize) -> Option<String> {
    let end = Comments::at(text, start).end;
    let line = (end < text.len()).then(|| line_of(text, end))?;
    Some(format!(
        "another table starts on line {line} and is not read; --skip-rows {} reads it",
        line - 1
    ))
}

/// A note about the malformed rows on these lines.
pub(super) fn dropped_rows(lines: &[usize]) -> Option<String> {
    let line = lines.first()?;
    Some(match lines.len() {
        1 => format!("dropped 1 malformed row, on line {line}"),
        count => format!("dropped {} malformed rows, the first on line {line}", grouped(count)),
    })
}
