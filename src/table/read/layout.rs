//! Works out from a text's first rows what separates its cells and where its header is.

use super::ReadOptions;
use super::delimiter::{self, Fit};
use super::header::{self, SAMPLE_ROWS, SampledRow};
use super::numbers::is_number;
use super::records::{Record, Records, next_line};
use crate::sort::IndirectSort;
use crate::table::Error;

pub(super) struct Layout<'a> {
    pub(super) delimiter: u8,
    /// Where the header starts in the text.
    pub(super) start: usize,
    /// Whether rows that might be part of the table were taken for titles or comments.
    pub(super) has_titles: bool,
    /// The header and the first rows below it.
    sample: Vec<Record<'a>>,
}

pub(super) fn detect<'a>(
    text: &'a str,
    is_tsv: bool,
    options: &ReadOptions,
) -> Result<Layout<'a>, Error> {
    let (mut start, mut delimiter) = (0, options.delimiter);
    let first_line = text[..next_line(text, 0)].trim_end_matches(['\r', '\n']).trim_matches('"');
    // Excel's way to name the delimiter.
    if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', named] = *first_line.as_bytes() {
        (start, delimiter) = (next_line(text, 0), delimiter.or(Some(named)));
    }
    if let Some(lines) = options.skip_rows {
        start = (0..lines.min(text.len())).fold(0, |at, _| next_line(text, at));
    }
    let try_with = |delimiter| {
        with_delimiter(
            Records { text, at: start, delimiter, has_quotes: !options.no_quotes },
            options,
        )
    };
    if let Some(delimiter) = delimiter {
        return match delimiter {
            b'"' | b'\r' | b'\n' | 0x80.. => Err(Error::NotATable(
                "the delimiter must be an ASCII character other than a quote or a line end",
            )),
            _ => Ok(try_with(delimiter)),
        };
    }
    // A tie goes to the delimiter that the file's name implies, and then to the one with more columns.
    let merit = |fit: &Fit| (is_tsv && fit.delimiter == b'\t', fit.columns);
    let mut fits = Vec::from_iter(delimiter::guess(|each| try_with(each).sample, |_| false));
    fits.indirect_sort_by_key(|fit| std::cmp::Reverse(merit(fit)));
    match &fits[..] {
        [] => Ok(try_with(if is_tsv { b'\t' } else { b',' })),
        [best, second, ..] if merit(best) == merit(second) => {
            Err(Error::AmbiguousDelimiter(best.delimiter.into(), second.delimiter.into()))
        }
        [best, ..] => Ok(try_with(best.delimiter)),
    }
}

fn with_delimiter<'a>(records: Records<'a>, options: &ReadOptions) -> Layout<'a> {
    let (text, delimiter) = (records.text, records.delimiter);
    let comments = Comments::at(text, records.at);
    let is_given = options.skip_rows.is_some();
    let mut has_titles = false;
    let mut start = if is_given || comments.end == text.len() { records.at } else { comments.end };
    if let Some(last) = comments.adjoining.filter(|_| start > records.at) {
        let rows = sample(Records { at: last, ..records });
        if let [(marked, _), (next, _), ..] = &rows[..]
            && marked.cells.len() <= next.cells.len()
            && marked.width() >= next.width()
        {
            match !options.no_header && starts_with_marked_header(&rows) {
                true => start = last,
                false => has_titles = marked.width() > 1,
            }
        }
    }
    let rows = sample(Records { at: start, ..records });
    let later = header::below_titles(&rows).filter(|_| !is_given && !options.no_header);
    let sample: Vec<_> = rows.into_iter().skip(later.unwrap_or(0)).map(|(row, _)| row).collect();
    let start = sample.first().map_or(text.len(), |header| header.start);
    Layout { delimiter, start, has_titles: has_titles || later.is_some(), sample }
}

fn sample(mut records: Records<'_>) -> Vec<SampledRow<'_>> {
    let (mut rows, mut record, mut after_gap) = (Vec::new(), Record::default(), false);
    while rows.len() < SAMPLE_ROWS && records.read(&mut record) {
        if record.width() > 0 {
            rows.push((record.clone(), after_gap));
        }
        after_gap = record.width() == 0;
    }
    rows
}

/// Whether a first row that starts with `#` and is as wide as the second is the header, as in
/// `#,Name` or `#chrom,start`, rather than a comment above it.
fn starts_with_marked_header(rows: &[SampledRow<'_>]) -> bool {
    let [(marked, _), (next, _), below @ ..] = rows else { return false };
    let is_prose = marked.cells[0].starts_with("# ") || marked.cells.len() == 1;
    let heads_numbers = below.iter().any(|(row, _)| row.cells.iter().any(|cell| is_number(cell)));
    !header::reads_like_names(next) || !is_prose && !heads_numbers
}

/// A run of lines that start with `#` or are empty.
pub(super) struct Comments {
    /// Where the first other line starts.
    pub(super) end: usize,
    /// Where the line just above that starts, if it is a `#` line.
    adjoining: Option<usize>,
}

impl Comments {
    /// Goes by lines, not records, so that a quote in a comment means nothing.
    pub(super) fn at(text: &str, start: usize) -> Self {
        let mut comments = Self { end: start, adjoining: None };
        while comments.end < text.len() {
            let next = next_line(text, comments.end);
            comments.adjoining = match text[comments.end..next].trim() {
                "" => None,
                line if is_comment(line) => Some(comments.end),
                _ => break,
            };
            comments.end = next;
        }
        comments
    }
}

/// A spreadsheet that saves a comment again may put it in quotes.
pub(super) fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("\"#")
}
