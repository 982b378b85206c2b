//! Reads one sheet of a workbook: `.xlsx`, and also `.xls`, `.xlsb` and `.ods`.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Cursor;

use calamine::{
    Data, DataType, ExcelDateTime, ExcelDateTimeType, Reader, SheetType, SheetVisible, Sheets,
};

use super::allowance::Allowance;
use super::file::MAX_UNPACKED_BYTES;
use super::header::{self, SAMPLE_ROWS, SampledRow};
use super::numbers::exact_integer;
use super::raw::{Origin, RawTable, check_density};
use super::records::Record;
use super::{ReadOptions, ods, sheets};
use crate::table::{ColumnBuilder, Error, Type, Value};
use crate::unpack;

const DAYS_IN_400_YEARS: f64 = 146_097.0;

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

/// A cell that holds something. Rows and columns count from 0.
struct Cell {
    row: u32,
    column: u32,
    data: Data,
}

pub(super) fn read(
    bytes: &[u8],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<RawTable, Error> {
    if unpack::zip_exceeds(bytes, MAX_UNPACKED_BYTES) {
        return Err(Error::UnpacksTooFar { limit: MAX_UNPACKED_BYTES });
    }
    let allowance = Allowance::of_file(bytes.len() as u64);
    ods::check_repeats(bytes, allowance)?;
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        Error::NotATable(
            "it is an archive with no CSV or JSON file, or a workbook that is damaged or has a \
             password; unpack it, or save the sheet as CSV",
        )
    })?;
    let candidates = match &options.sheet {
        Some(wanted) => vec![sheets::named(&book.sheet_names(), wanted)?],
        None => visible_sheets(&book),
    };
    sheets::read_first(&candidates, options, notes, |name, notes| {
        let mut cells = filled_cells(&mut book, name, allowance)?;
        cells.retain(|cell| cell.row as usize >= options.skip_rows.unwrap_or(0));
        if cells.is_empty() {
            return Err(Error::Empty);
        }
        let table = to_table(&cells, options, notes)?;
        // A program that writes formulas need not work out their results.
        let has_empty_column = table.columns.iter().any(|column| column.has_only(Type::Null));
        if has_empty_column && book.worksheet_formula(name).is_ok_and(|it| !it.is_empty()) {
            notes.push("a formula with no saved result is NULL; save it from a spreadsheet".into());
        }
        Ok(table)
    })
}

fn visible_sheets(book: &Book<'_>) -> Vec<String> {
    let sheets = book.sheets_metadata().iter();
    let shown =
        sheets.filter(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible);
    shown.map(|sheet| sheet.name.clone()).collect()
}

/// In order of rows.
fn filled_cells(
    book: &mut Book<'_>,
    sheet: &str,
    mut allowance: Allowance,
) -> Result<Vec<Cell>, Error> {
    let unreadable =
        |cause: &dyn Display| Error::Sheet { name: sheet.to_owned(), cause: cause.to_string() };
    let mut cells = Vec::new();
    let mut add = |(row, column), data: Data| {
        if let Data::String(text) = &data {
            allowance.spend(text.len() as u64)?;
        }
        match &data {
            Data::Empty => {}
            Data::String(text) if text.trim().is_empty() => {}
            _ => cells.push(Cell { row, column, data }),
        }
        Ok::<(), Error>(())
    };
    // Cell by cell where that can be done, since a range takes memory for all the empty cells up to
    // a stray one, and for every use of a shared text.
    match book {
        Sheets::Xlsx(book) => {
            let mut reader = book.worksheet_cells_reader(sheet).map_err(|it| unreadable(&it))?;
            while let Some(cell) = reader.next_cell().map_err(|it| unreadable(&it))? {
                add(cell.get_position(), cell.get_value().clone().into())?;
            }
        }
        Sheets::Xlsb(book) => {
            let mut reader = book.worksheet_cells_reader(sheet).map_err(|it| unreadable(&it))?;
            while let Some(cell) = reader.next_cell().map_err(|it| unreadable(&it))? {
                add(cell.get_position(), cell.get_value().clone().into())?;
            }
        }
        Sheets::Xls(_) | Sheets::Ods(_) => {
            let range = book.worksheet_range(sheet).map_err(|it| unreadable(&it))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, data) in range.used_cells() {
                add((top + row as u32, left + column as u32), data.clone())?;
            }
        }
    }
    cells.sort_by_key(|cell| (cell.row, cell.column));
    cells.dedup_by_key(|cell| (cell.row, cell.column));
    Ok(cells)
}

fn to_table(
    cells: &[Cell],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<RawTable, Error> {
    let all_rows: Vec<_> = cells.chunk_by(|a, b| a.row == b.row).collect();
    let may_have_titles = options.skip_rows.is_none() && !options.no_header;
    let titles = header::below_titles(&sample(&all_rows)).filter(|_| may_have_titles).unwrap_or(0);
    let mut rows = all_rows[titles..].to_vec();
    if !options.no_header {
        drop_grand_total(&mut rows, notes);
    }
    let mut rows = &rows[..];
    let used = used_columns(rows);
    check_density(rows.len(), used.len(), cells.len())?;

    let header = (!options.no_header).then(|| record(rows[0], &used));
    if let Some(header) = &header {
        let place = format!("row {}", rows[0][0].row + 1);
        if titles > 0 {
            notes.push(format!("the header is taken to be {place}; --skip-rows chooses another"));
        }
        notes.extend(header::doubt(header, &place));
        rows = &rows[1..];
    }
    let mut columns: Vec<_> = used.iter().map(|_| ColumnBuilder::default()).collect();
    for row in rows {
        for (column, data) in columns.iter_mut().zip(spread(row, &used)) {
            with_value(data, |value| column.push(value));
        }
    }
    let names = header::column_names(header.as_ref(), used.len());
    let columns = columns.into_iter().map(ColumnBuilder::finish).collect();
    let lines = rows.iter().map(|row| row[0].row + 1).collect();
    Ok(RawTable::new(names, columns, Origin::Workbook, lines))
}

/// The first row is the header.
fn drop_grand_total(rows: &mut Vec<&[Cell]>, notes: &mut Vec<String>) {
    let last_named = rows[0].last().map(|cell| cell.column);
    rows.retain(|row| {
        let extra = row.iter().find(|cell| Some(cell.column) > last_named);
        let label = extra.and_then(|cell| cell.data.get_string()).unwrap_or_default();
        !header::skips_grand_total(label, format_args!("row {}", row[0].row + 1), notes)
    });
}

/// The columns in which any of the rows has a cell, in order.
fn used_columns(rows: &[&[Cell]]) -> Vec<u32> {
    let cells = rows.iter().flat_map(|row| row.iter());
    cells.map(|cell| cell.column).collect::<BTreeSet<_>>().into_iter().collect()
}

/// A row's data for each of the used columns.
fn spread<'a>(row: &'a [Cell], used: &'a [u32]) -> impl Iterator<Item = &'a Data> {
    let mut cells = row.iter().peekable();
    used.iter().map(move |&column| {
        cells.next_if(|cell| cell.column == column).map_or(&Data::Empty, |cell| &cell.data)
    })
}

fn record(row: &[Cell], used: &[u32]) -> Record<'static> {
    let cells = spread(row, used).map(|data| with_value(data, |value| value.to_string().into()));
    Record { cells: cells.collect(), ..Record::default() }
}

/// The first rows as text, in which to look for the header.
fn sample(rows: &[&[Cell]]) -> Vec<SampledRow<'static>> {
    let rows = &rows[..rows.len().min(SAMPLE_ROWS)];
    let used = used_columns(rows);
    let after_gap = |at: usize| at > 0 && rows[at][0].row > rows[at - 1][0].row + 1;
    (0..rows.len()).map(|at| (record(rows[at], &used), after_gap(at))).collect()
}

/// Hands a cell to `take`. Booleans become 0 and 1, dates and times ISO 8601 text.
fn with_value<T>(data: &Data, take: impl FnOnce(Value<'_>) -> T) -> T {
    match data {
        Data::Empty => take(Value::Null),
        Data::Int(whole) => take(Value::Integer(*whole)),
        Data::Float(real) => take(exact_integer(*real).map_or(Value::Real(*real), Value::Integer)),
        Data::Bool(truth) => take(Value::Integer((*truth).into())),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            take(Value::Text(text.trim()))
        }
        Data::DateTime(moment) => take(Value::Text(&iso_8601(moment))),
        Data::Error(error) => take(Value::Text(&error.to_string())),
    }
}

fn iso_8601(moment: &ExcelDateTime) -> String {
    // A spreadsheet counts in days.
    let days = moment.as_f64();
    if moment.is_duration() {
        return format!("PT{}S", (days * 86_400_000.0).round() / 1000.0);
    }
    // LibreOffice and openpyxl write a date before 1900 as a negative count, which calamine takes
    // for 0. The calendar repeats every 400 years, so the same day 2,000 years later is converted.
    let in_system = |days, is_1904| ExcelDateTime::new(days, ExcelDateTimeType::DateTime, is_1904);
    let is_1904 = *moment == in_system(days, true);
    let cycles = if days < 0.0 { 5 } else { 0 };
    let later = in_system(days + f64::from(cycles) * DAYS_IN_400_YEARS, is_1904);
    let (year, month, day, hour, minute, second, milli) = later.to_ymd_hms_milli();
    let date = format!("{:04}-{month:02}-{day:02}", i32::from(year) - 400 * cycles);
    let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
    let time = format!("{hour:02}:{minute:02}:{second:02}{fraction}");
    match ((0.0..1.0).contains(&days), days.fract() == 0.0) {
        (true, _) => time,
        (false, true) => date,
        (false, false) => format!("{date}T{time}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workbook_that_counts_from_1904_has_earlier_dates_too() {
        let date = |days| iso_8601(&ExcelDateTime::new(days, ExcelDateTimeType::DateTime, true));
        assert_eq!([-1461.0, -1.0, 1.0].map(date), ["1899-12-31", "1903-12-31", "1904-01-02"]);
    }
}
