//! Finds the header among the first rows of a text file or a sheet, and names the columns.

use std::fmt::Display;

use super::numbers::is_number;
use super::records::Record;
use crate::table::{Value, unique_names};

/// Only this many rows are looked at, and the header must be among the first `TITLE_ROWS`.
pub(super) const SAMPLE_ROWS: usize = 200;
const TITLE_ROWS: usize = 40;

/// A row that holds something, and whether an empty one comes before it.
pub(super) type SampledRow<'a> = (Record<'a>, bool);

/// Which row is the header, if there are titles or an export's details above it.
pub(super) fn below_titles(rows: &[SampledRow<'_>]) -> Option<usize> {
    (1..rows.len().min(TITLE_ROWS)).rfind(|&at| is_header(rows, at))
}

/// Whether this row is a header, and all above it titles or an export's details. It must be wider
/// than they are and read like names. Unless an empty row sets it apart they must be single cells.
fn is_header(rows: &[SampledRow<'_>], at: usize) -> bool {
    let (row, after_gap) = &rows[at];
    let above = rows[..at].iter().map(|(row, _)| row.width()).max().unwrap_or(0);
    let below = || rows[at + 1..].iter().map(|(row, _)| row);
    let fits = at + 1 == rows.len() || below().any(|next| next.fits(row));
    // Over two columns of text, a single cell may as well be a header with an unnamed column.
    let heads_numbers = || below().any(|next| next.cells.iter().any(|cell| is_number(cell)));
    let is_apart = *after_gap || above == 1 && (row.width() > 2 || heads_numbers());
    row.width() > above && !row.is_broken && reads_like_names(row) && fits && is_apart
}

pub(super) fn reads_like_names(row: &Record<'_>) -> bool {
    row.cells.iter().all(|cell| may_be_name(cell))
}

/// Neither an address nor any number but a year is likely to name a column.
fn may_be_name(cell: &str) -> bool {
    let is_year = cell.len() == 4 && ("1900".."2100").contains(&cell);
    let is_address = cell.starts_with("https://") || cell.starts_with("http://");
    !is_address && (is_year || !is_number(cell))
}

/// A note for the user if the header, which stands at `place`, looks like data.
pub(super) fn doubt(header: &Record<'_>, place: &str) -> Option<String> {
    let is_path = |cell: &str| cell.starts_with('/');
    let data = header.cells.iter().find(|cell| !may_be_name(cell) || is_path(cell))?;
    Some(format!(
        "{place} is taken as the header, though it holds {data}; if it is data, add --no-header"
    ))
}

/// Unique names for the first `count` columns. An unnamed third one is `Column3`.
pub(super) fn column_names(header: Option<&Record<'_>>, count: usize) -> Vec<String> {
    let name = |at: usize| match header.map_or("", |header| header.cells[at].trim()) {
        "" => format!("Column{}", at + 1),
        name => name.to_owned(),
    };
    unique_names(&(0..count).map(name).collect::<Vec<_>>())
}

/// Whether a row that starts with this cell sums up the others.
pub(super) fn is_total(first_cell: Value<'_>) -> bool {
    let label = first_cell.to_string().to_lowercase();
    matches!(label.trim_end_matches(':'), "total" | "totals" | "grand total")
}

/// Google Analytics puts a row of totals among the data, and labels it in the cell after the
/// header's last name. Given that cell, says whether to leave its row out, and if so adds a note.
pub(super) fn skips_grand_total(cell: &str, place: impl Display, notes: &mut Vec<String>) -> bool {
    let is_label = cell.trim().eq_ignore_ascii_case("grand total");
    notes.extend(is_label.then(|| format!("{place} is the export's grand total, and is left out")));
    is_label
}
