//! Excel workbooks of one sheet or several. Text is always stored as a string, never as a formula.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::ControlFlow;

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::RowWriter;
use crate::counts::{counted, grouped};
use crate::table::{Error, RowSink, Value};

/// Excel's limits. Lengths are in UTF-16 units.
const SHEET_ROWS: u32 = 1_048_576;
const SHEET_COLUMNS: usize = 16_384;
const CELL_LENGTH: usize = 32_767;
const NAME_LENGTH: usize = 31;
/// Excel keeps 15 digits of a number, so an integer from here on is written as text.
const FIRST_INEXACT_INTEGER: u64 = 1_000_000_000_000_000;

/// How much of an overlong text stays in its own cell.
const PREVIEW_LENGTH: usize = 200;
/// In characters.
const WIDEST_COLUMN: usize = 70;

/// Writes an `.xlsx` file. Rows wait in temporary files until `finish`.
///
/// Each call of [`RowSink::start`] begins a sheet, so several tables make one workbook:
/// pour each into `writer.sheet("Name")`, and call `finish` once at the end.
///
/// Nothing is cut. Rows past Excel's limit continue on another sheet, and a text too long for a
/// cell is stored in pieces on a sheet named "Long cells". [`Self::notes`] says if either happened.
pub(crate) struct WorkbookWriter<W: Write + Send> {
    out: W,
    book: Workbook,
    /// In lower case, as Excel compares them.
    used_names: HashSet<String>,
    table_name: String,
    header: Vec<String>,
    current: Option<Sheet>,
    long_cells: Option<Sheet>,
    long_cell_count: u64,
    rows_per_sheet: u32,
    notes: Vec<String>,
}

impl<W: Write + Send> WorkbookWriter<W> {
    pub(crate) fn new(out: W) -> Self {
        Self {
            out,
            book: Workbook::new(),
            used_names: HashSet::new(),
            table_name: String::new(),
            header: Vec::new(),
            current: None,
            long_cells: None,
            long_cell_count: 0,
            rows_per_sheet: SHEET_ROWS,
            notes: Vec::new(),
        }
    }

    /// Names the sheet of the next table. A name that Excel would refuse is adjusted.
    pub(crate) fn sheet(&mut self, name: &str) -> &mut Self {
        name.clone_into(&mut self.table_name);
        self
    }

    /// After `finish`, a sentence for the user about each thing that had to be split.
    pub(crate) fn notes(&self) -> &[String] {
        &self.notes
    }

    fn new_sheet(&mut self, wanted: &str, header: &[String]) -> Result<Sheet, XlsxError> {
        let legal = wanted.replace(|c: char| c.is_control() || "*?:[]\\/'".contains(c), "_");
        // Excel keeps the name "History" for itself.
        let is_usable = !legal.trim().is_empty() && !legal.eq_ignore_ascii_case("history");
        let legal = if is_usable { legal } else { format!("{legal}_") };
        let mut name = prefix(&legal, NAME_LENGTH).to_owned();
        let mut copy = 1;
        while !self.used_names.insert(name.to_lowercase()) {
            copy += 1;
            let number = format!(" ({copy})");
            name = format!("{}{number}", prefix(&legal, NAME_LENGTH - number.len()));
        }
        Sheet::new(self.book.new_worksheet_with_constant_memory()?, name, header)
    }

    /// Ends the current sheet, and begins another with the current table's header.
    fn next_sheet(&mut self) -> Result<Sheet, XlsxError> {
        if let Some(full) = self.current.take() {
            self.book.push_worksheet(full.finish()?);
        }
        self.new_sheet(&self.table_name.clone(), &self.header.clone())
    }

    /// Stores an overlong text in pieces, and returns what stands in its place.
    fn move_long_text(&mut self, text: &str) -> Result<String, XlsxError> {
        let mut sheet = match self.long_cells.take() {
            Some(sheet) => sheet,
            None => self.new_sheet("Long cells", &["Cell".into(), "Piece".into()])?,
        };
        self.long_cell_count += 1;
        let (number, mut rest) = (self.long_cell_count, text);
        while !rest.is_empty() {
            let piece = prefix(rest, CELL_LENGTH);
            sheet.write_cell(0, Value::Integer(number as i64))?;
            sheet.write_cell(1, Value::Text(piece))?;
            sheet.rows += 1;
            rest = &rest[piece.len()..];
        }
        let preview = prefix(text, PREVIEW_LENGTH);
        let pointer = format!("{preview}… [whole as cell {number} on the sheet {}]", sheet.name);
        self.long_cells = Some(sheet);
        Ok(pointer)
    }

    fn write_row(&mut self, row: &[Value<'_>]) -> Result<(), XlsxError> {
        let mut sheet = match self.current.take_if(|sheet| sheet.rows < self.rows_per_sheet) {
            Some(sheet) => sheet,
            None => {
                let sheet = self.next_sheet()?;
                let (limit, name) = (grouped(self.rows_per_sheet), &sheet.name);
                self.notes.push(format!("A sheet holds {limit} rows; more follow on {name:?}."));
                sheet
            }
        };
        for (column, &value) in row.iter().enumerate() {
            let spelt;
            let text = match value {
                Value::Text(text) => text,
                _ if fits_a_number_cell(value) => {
                    sheet.write_cell(column, value)?;
                    continue;
                }
                _ => {
                    spelt = value.to_string();
                    &spelt
                }
            };
            match prefix(text, CELL_LENGTH).len() == text.len() {
                true => sheet.write_cell(column, Value::Text(text))?,
                false => sheet.write_cell(column, Value::Text(&self.move_long_text(text)?))?,
            }
        }
        sheet.rows += 1;
        self.current = Some(sheet);
        Ok(())
    }

    fn save(&mut self) -> Result<(), XlsxError> {
        if let Some(sheet) = &self.long_cells {
            self.notes.push(format!(
                "A cell holds {} characters; the sheet {:?} has {} in pieces.",
                grouped(CELL_LENGTH),
                sheet.name,
                counted(self.long_cell_count, "longer text")
            ));
        }
        for sheet in [self.current.take(), self.long_cells.take()].into_iter().flatten() {
            self.book.push_worksheet(sheet.finish()?);
        }
        // One type of writer for all callers, because the zip code is compiled anew for each.
        self.book.save_to_writer(&mut self.out as &mut (dyn Write + Send))?;
        Ok(self.out.flush()?)
    }
}

impl<W: Write + Send> RowSink for WorkbookWriter<W> {
    fn start(&mut self, columns: &[&str]) -> Result<(), Error> {
        if columns.len() > SHEET_COLUMNS {
            let (found, limit) = (grouped(columns.len()), grouped(SHEET_COLUMNS));
            let cause = format!("there are {found} columns and a sheet holds {limit}; write CSV");
            return Err(io::Error::other(cause).into());
        }
        self.header = columns.iter().map(|&name| name.to_owned()).collect();
        self.current = Some(self.next_sheet().map_err(write_error)?);
        Ok(())
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, Error> {
        if row.len() != self.header.len() {
            return Err(Error::RowWidth { expected: self.header.len(), found: row.len() });
        }
        self.write_row(row).map(ControlFlow::Continue).map_err(write_error)
    }
}

impl<W: Write + Send> RowWriter for WorkbookWriter<W> {
    fn finish(&mut self) -> Result<(), Error> {
        self.save().map_err(write_error)
    }
}

/// A sheet being filled from the top.
struct Sheet {
    cells: Worksheet,
    name: String,
    /// How many rows are complete, the header included.
    rows: u32,
    /// The longest cell of each column, in characters.
    widths: Vec<usize>,
}

impl Sheet {
    fn new(mut cells: Worksheet, name: String, header: &[String]) -> Result<Self, XlsxError> {
        cells.set_name(&name)?.set_freeze_panes(1, 0)?;
        let bold = Format::new().set_bold();
        for (column, title) in header.iter().enumerate() {
            cells.write_string_with_format(0, column as u16, title, &bold)?;
        }
        // The filter's button needs room beside the title.
        let widths = header.iter().map(|title| title.chars().count() + 3).collect();
        Ok(Self { cells, name, rows: 1, widths })
    }

    fn write_cell(&mut self, column: usize, value: Value<'_>) -> Result<(), XlsxError> {
        let (row, at) = (self.rows, column as u16);
        let width = match value {
            Value::Text(text) => {
                self.cells.write_string(row, at, text)?;
                text.chars().take(WIDEST_COLUMN).count()
            }
            Value::Integer(number) => {
                self.cells.write_number(row, at, number as f64)?;
                itoa::Buffer::new().format(number).len()
            }
            Value::Real(number) => self.cells.write_number(row, at, number).map(|_| 11)?,
            Value::Null | Value::Blob(_) => 0,
        };
        self.widths[column] = self.widths[column].max(width);
        Ok(())
    }

    fn finish(mut self) -> Result<Worksheet, XlsxError> {
        for (column, &width) in self.widths.iter().enumerate() {
            self.cells.set_column_width(column as u16, width.min(WIDEST_COLUMN) as f64 + 1.0)?;
        }
        if let Some(last) = self.widths.len().checked_sub(1) {
            self.cells.autofilter(0, 0, self.rows - 1, last as u16)?;
        }
        Ok(self.cells)
    }
}

fn fits_a_number_cell(value: Value<'_>) -> bool {
    match value {
        Value::Integer(number) => number.unsigned_abs() < FIRST_INEXACT_INTEGER,
        Value::Real(number) => number.is_finite(),
        _ => false,
    }
}

/// The longest start of `text` that has at most this many UTF-16 units.
fn prefix(text: &str, units: usize) -> &str {
    if text.len() <= units {
        return text;
    }
    let mut used = 0;
    let overflows = |each: char| {
        used += each.len_utf16();
        used > units
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

fn write_error(error: XlsxError) -> Error {
    match error {
        XlsxError::IoError(error) => Error::Write(error),
        other => Error::Write(io::Error::other(other.to_string())),
    }
}

#[cfg(test)]
mod tests {
    use calamine::{Reader, Xlsx};

    use super::*;

    /// The notes, and each sheet as its name and its rows, with `|` between cells.
    fn written(
        fill: impl FnOnce(&mut WorkbookWriter<&mut Vec<u8>>),
    ) -> (Vec<String>, Vec<Vec<String>>) {
        let mut bytes = Vec::new();
        let mut writer = WorkbookWriter::new(&mut bytes);
        fill(&mut writer);
        writer.finish().unwrap();
        let notes = writer.notes().to_vec();
        drop(writer);
        let sheets = Xlsx::new(io::Cursor::new(bytes)).unwrap().worksheets().into_iter();
        let sheets = sheets.map(|(name, cells)| {
            let rows = cells.rows().map(|row| row.iter().map(|cell| cell.to_string()));
            [name].into_iter().chain(rows.map(|row| row.collect::<Vec<_>>().join("|"))).collect()
        });
        (notes, sheets.collect())
    }

    #[test]
    fn each_table_gets_a_sheet_with_a_name_that_excel_accepts() {
        let long = "x".repeat(40);
        let (_, sheets) = written(|writer| {
            for name in ["a/b", "A_B", &long, &long] {
                writer.sheet(name).start(&["n"]).unwrap();
            }
        });
        let names: Vec<_> = sheets.iter().map(|sheet| sheet[0].as_str()).collect();
        assert_eq!(names, ["a_b", "A_B (2)", &long[..31], &format!("{} (2)", &long[..27])]);
    }

    #[test]
    fn rows_past_the_limit_continue_under_the_same_header() {
        let (notes, sheets) = written(|writer| {
            writer.rows_per_sheet = 3;
            writer.sheet("Rows").start(&["n"]).unwrap();
            (1..=4).for_each(|n| assert!(writer.row(&[n.into()]).unwrap().is_continue()));
        });
        assert_eq!(sheets, [["Rows", "n", "1", "2"], ["Rows (2)", "n", "3", "4"]]);
        assert_eq!(notes, ["A sheet holds 3 rows; more follow on \"Rows (2)\"."]);
    }

    #[test]
    fn a_text_too_long_for_a_cell_is_kept_in_pieces() {
        let text = "😀".repeat(20_000);
        let (notes, sheets) = written(|writer| {
            writer.sheet("Rows").start(&["Text"]).unwrap();
            assert!(writer.row(&[Value::Text(&text)]).unwrap().is_continue());
        });
        assert!(sheets[0][2].ends_with("[whole as cell 1 on the sheet Long cells]"));
        let pieces = sheets[1][2..].iter().map(|row| row.strip_prefix("1|").unwrap());
        assert_eq!((pieces.collect::<String>(), notes.len()), (text, 1));
    }
}
