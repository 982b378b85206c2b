//! Works out from a file's first rows what separates its cells and where its header is.

use super::ReadOptions;
use super::numbers::is_number;
use super::records::{Record, Records, next_line};
use crate::table::Error;

/// Only this many rows are looked at, and the header must be among the first `TITLE_ROWS`.
const SAMPLE_ROWS: usize = 200;
const TITLE_ROWS: usize = 40;

pub(super) struct Layout {
    pub(super) delimiter: u8,
    /// Where the header starts in the text.
    pub(super) start: usize,
    /// Whether rows that hold something were taken for titles.
    pub(super) has_titles: bool,
    columns: usize,
    /// How many sampled rows have as many cells as the header.
    fitting: usize,
}

pub(super) fn detect(text: &str, is_tsv: bool, options: &ReadOptions) -> Result<Layout, Error> {
    let (mut start, mut delimiter) = (0, options.delimiter);
    let first_line = text[..next_line(text, 0)].trim_end_matches(['\r', '\n']).trim_matches('"');
    // Excel's way to name the delimiter.
    if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', named] = *first_line.as_bytes() {
        (start, delimiter) = (next_line(text, 0), delimiter.or(Some(named)));
    }
    if let Some(lines) = options.skip_rows {
        start = (0..lines.min(text.len())).fold(0, |at, _| next_line(text, at));
    }
    let try_with = |delimiter| with_delimiter(text, start, delimiter, options.skip_rows.is_none());
    if let Some(delimiter) = delimiter {
        return match delimiter {
            b'"' | b'\r' | b'\n' | 0x80.. => Err(Error::NotATable(
                "the delimiter must be an ASCII character other than a quote or a line end",
            )),
            _ => Ok(try_with(delimiter)),
        };
    }
    let usual = if is_tsv { b'\t' } else { b',' };
    let mut layouts = [b',', b';', b'\t', b'|'].map(try_with);
    let merit = |layout: &Layout| {
        let is_named = is_tsv && layout.delimiter == usual;
        (layout.columns > 1).then_some((layout.fitting, is_named, layout.columns))
    };
    layouts.sort_by_key(|layout| std::cmp::Reverse(merit(layout)));
    let [best, second, ..] = layouts;
    match merit(&best) {
        None => Ok(try_with(usual)),
        tie if tie == merit(&second) => {
            Err(Error::AmbiguousDelimiter(best.delimiter.into(), second.delimiter.into()))
        }
        _ => Ok(best),
    }
}

fn with_delimiter(text: &str, start: usize, delimiter: u8, find_titles: bool) -> Layout {
    let (mut records, mut record) = (Records { text, at: start, delimiter }, Record::default());
    // Each row that holds something, and whether an empty one comes before it.
    let (mut rows, mut after_gap) = (Vec::new(), false);
    while rows.len() < SAMPLE_ROWS && records.read(&mut record) {
        if record.width() > 0 {
            rows.push((record.clone(), after_gap));
        }
        after_gap = record.width() == 0;
    }
    let later = (1..rows.len().min(TITLE_ROWS)).rfind(|&at| find_titles && is_header(&rows, at));
    let rows = &rows[later.unwrap_or(0)..];
    let (start, columns) =
        rows.first().map_or((text.len(), 0), |(it, _)| (it.start, it.cells.len()));
    let fitting = rows.iter().filter(|(row, _)| !row.is_broken && row.cells.len() == columns);
    Layout { delimiter, start, has_titles: later.is_some(), columns, fitting: fitting.count() }
}

/// No number but a year is likely to name a column.
pub(super) fn may_be_name(cell: &str) -> bool {
    !is_number(cell) || cell.len() == 4 && ("1900".."2100").contains(&cell)
}

/// Whether this row is a header, and all above it titles or an export's details. It must be wider
/// than they are and read like names. Unless an empty row sets it apart they must be single cells.
fn is_header(rows: &[(Record<'_>, bool)], at: usize) -> bool {
    let (row, after_gap) = &rows[at];
    let above = rows[..at].iter().map(|(row, _)| row.width()).max().unwrap_or(0);
    let below = || rows[at + 1..].iter().map(|(row, _)| row);
    let reads_like_names = row.cells.iter().all(|cell| may_be_name(cell));
    let fits = at + 1 == rows.len() || below().any(|next| next.cells.len() == row.cells.len());
    // Over two columns of text, a single cell may as well be a header with an unnamed column.
    let heads_numbers = || below().any(|next| next.cells.iter().any(|cell| is_number(cell)));
    let is_apart = *after_gap || above == 1 && (row.width() > 2 || heads_numbers());
    row.width() > above && !row.is_broken && reads_like_names && fits && is_apart
}
