//! Guesses which character separates the cells of a table, a list or a line of a graph.

use std::borrow::Cow;

use super::records::{Record, Records};

/// In order of preference. A space comes last, because it may only pad another delimiter.
pub(crate) const CANDIDATES: [char; 5] = ['\t', ',', ';', '|', ' '];

/// How well one delimiter fits the rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Fit {
    pub(super) delimiter: u8,
    /// How many cells the first row has.
    pub(super) columns: usize,
    /// How many rows it splits into cells that fit the first row.
    regular_rows: usize,
    /// How many rows have an item after their first cell.
    item_rows: usize,
}

/// Returns the delimiters that tie for the best fit, in order of preference. `rows_with` splits the
/// text at a delimiter, and `is_item` recognises a cell that the caller looks for, such as a URL.
///
/// The best delimiter is the one that an item follows in the most rows, and then the one that gives
/// the most rows the columns of the first. Prose is full of spaces, so a space needs an item.
pub(super) fn guess<'a, Rows: IntoIterator<Item = Record<'a>>>(
    rows_with: impl Fn(u8) -> Rows,
    is_item: fn(&str) -> bool,
) -> impl Iterator<Item = Fit> {
    let fits = CANDIDATES.map(|candidate| {
        let delimiter = candidate as u8;
        let (mut fit, mut first) = (Fit { delimiter, ..Fit::default() }, None);
        for row in rows_with(delimiter) {
            let first = first.get_or_insert_with(|| row.clone());
            fit.columns = first.cells.len();
            if !row.is_broken {
                fit.regular_rows += usize::from(row.cells.len() > 1 && row.fits(first));
                fit.item_rows += usize::from(row.cells.iter().skip(1).any(|cell| is_item(cell)));
            }
        }
        fit
    });
    let score = |fit: &Fit| {
        (fit.item_rows, (fit.columns > 1 && fit.delimiter != b' ').then_some(fit.regular_rows))
    };
    let best = fits.iter().map(score).max().filter(|&best| best > (0, None));
    fits.into_iter().filter(move |fit| Some(score(fit)) == best)
}

/// Applies [`guess`] to lines that may not be a table at all.
///
/// A URL may hold a comma. So a delimiter that no item follows must fit most of the lines, and the
/// first line must be a header or the file be named as CSV.
pub(crate) fn of_lines(lines: &[&str], is_item: fn(&str) -> bool, is_csv: bool) -> Option<u8> {
    let rows_with = |delimiter| {
        lines.iter().map(move |line| match line.as_bytes().contains(&delimiter) {
            true => record(line, delimiter),
            false => Record::default(),
        })
    };
    let best = guess(rows_with, is_item).next()?;
    let is_table = 2 * best.regular_rows > lines.len()
        && (is_csv || !is_item(lines.first()?.trim_start_matches('"')));
    (best.item_rows > 0 || is_table).then_some(best.delimiter)
}

/// Splits one line into cells. A run of spaces is one delimiter, and a line with an open quote is
/// one cell.
pub(crate) fn split(line: &str, delimiter: u8) -> Vec<Cow<'_, str>> {
    let Record { mut cells, is_broken, .. } = record(line, delimiter);
    cells.retain(|cell| delimiter != b' ' || !cell.is_empty());
    if is_broken { vec![line.into()] } else { cells }
}

fn record(line: &str, delimiter: u8) -> Record<'_> {
    let mut record = Record::default();
    Records { text: line, at: 0, delimiter, has_quotes: true }.read(&mut record);
    record
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comma_separates_cells_only_where_the_other_lines_show_it() {
        for (text, is_csv, expected) in [
            ("/a,b\n/c,d", false, None),
            ("Url\n/a,b\n/c,d", true, None),
            ("/a,1\n/c,2", true, Some(b',')),
            ("Page;Clicks\n/a,b;1\njunk\n/c;2", false, Some(b';')),
            ("/a\n/b, /c", false, Some(b',')),
            ("/a,b   /c", false, Some(b' ')),
        ] {
            let lines: Vec<&str> = text.lines().collect();
            assert_eq!(
                super::of_lines(&lines, |cell| cell.starts_with('/'), is_csv),
                expected,
                "{text}"
            );
        }
    }
}
