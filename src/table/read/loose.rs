//! Reads a list that may be a table or only lines: it need not have a header, its rows may differ
//! in length, and its cells may hold unquoted commas.

use std::fs::File;
use std::path::Path;

use super::raw::{Origin, RawTable};
use super::{ReadOptions, delimiter, file, header, layout, parts};
use crate::table::Error;
use crate::untrusted;

/// A control character that no text has, so that each line is read as one cell.
const NO_DELIMITER: u8 = 0x1f;

/// A device may never end, and a small packed file may unpack to more than any memory holds.
pub(super) const MAX_BYTES: u64 = 256_000_000;
const MAX_LINES: usize = 2_000_000;

/// A row that holds something.
pub(crate) struct LooseRow {
    /// Such as `line 7`.
    pub(crate) place: String,
    /// An empty cell is an empty text.
    pub(crate) cells: Vec<String>,
}

/// The rows of a file, a folder or `-`, less comments. `is_item` knows the cells that the list is
/// of, which shows what separates them.
pub(crate) fn loose_rows(
    path: &Path,
    is_item: fn(&str) -> bool,
    notes: &mut Vec<String>,
) -> Result<Vec<LooseRow>, Error> {
    let options = ReadOptions {
        delimiter: Some(NO_DELIMITER),
        skip_rows: Some(0),
        no_header: true,
        no_quotes: true,
        list_item: Some(is_item),
        ..ReadOptions::default()
    };
    let raw = match path {
        _ if path != "-" && path.is_dir() => parts::read(path, &options, notes)?,
        _ if path != "-" && path.is_file() && file::needs_file(path)? => {
            file::read(path, &options, notes)?
        }
        _ => file::read_stream(&bounded_bytes(path)?[..], &file::extension(path), &options, notes)?,
    };
    let is_text = matches!(raw.origin, Origin::Delimited(_));
    let mut rows: Vec<_> = names(&raw).into_iter().chain(rows(&raw)).collect();
    rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    if is_text {
        let is_excels_hint = |line: &str| line.len() == 5 && line.starts_with("sep=");
        rows.retain(|row| !layout::is_comment(&row.cells[0]) && !is_excels_hint(&row.cells[0]));
        let lines: Vec<&str> = rows.iter().map(|row| row.cells[0].as_str()).collect();
        let is_csv = file::extension(path) == "csv";
        let delimiter = delimiter::of_lines(&lines, is_item, is_csv).unwrap_or(b'\t');
        for row in &mut rows {
            let cells = delimiter::split(&row.cells[0], delimiter);
            row.cells = cells.iter().map(|cell| cell.trim().to_owned()).collect();
        }
        rows.retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    }
    // A list need not have a header, so the label may stand anywhere in a row with no item.
    rows.retain(|row| {
        row.cells.iter().any(|cell| is_item(cell))
            || !row.cells.iter().any(|cell| header::skips_grand_total(cell, &row.place, notes))
    });
    Ok(rows)
}

/// The bytes of a file or of `-`, unpacked if they are packed.
fn bounded_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = match path == "-" {
        true => untrusted::read_stream(std::io::stdin(), MAX_BYTES),
        false => File::open(path).and_then(|file| untrusted::read_stream(file, MAX_BYTES)),
    };
    let bytes = file::unpacked(bytes.map_err(Error::Read)?, MAX_BYTES)?;
    check_lines(&bytes)?;
    Ok(bytes)
}

pub(super) fn check_lines(bytes: &[u8]) -> Result<(), Error> {
    let count = |end| memchr::memchr_iter(end, bytes).count();
    if count(b'\n').max(count(b'\r')) > MAX_LINES {
        return Err(Error::NotATable("it has over 2,000,000 lines; split it"));
    }
    Ok(())
}

/// Whether at least half of the rows hold an item. A row of a text file is still one whole line.
pub(super) fn is_list_of(raw: &RawTable, is_item: fn(&str) -> bool) -> bool {
    let has_item = |row: &LooseRow| {
        let mut pieces = row.cells.iter().flat_map(|cell| cell.split(['\t', ',', ';', '|', '"']));
        pieces.any(|piece| is_item(piece.trim()))
    };
    2 * rows(raw).filter(has_item).count() >= raw.lines.len()
}

/// The header of a file that keeps its columns' names apart from its rows. One column needs none.
fn names(raw: &RawTable) -> Option<LooseRow> {
    let has_names = matches!(raw.origin, Origin::Json | Origin::Declared) && raw.names.len() > 1;
    has_names.then(|| LooseRow { place: "the header".to_owned(), cells: raw.names.clone() })
}

fn rows(raw: &RawTable) -> impl Iterator<Item = LooseRow> {
    let row = |at| LooseRow {
        place: raw.place(at),
        cells: raw.columns.iter().map(|it| it.get(at).to_string().trim().to_owned()).collect(),
    };
    (0..raw.lines.len()).map(row)
}
