//! A table on a terminal: in columns if they fit, and otherwise one cell below the other.

use super::Terminal;
use super::line::{BOLD, DIM, Line, Styles};
use crate::page::content::Block;
use crate::reading::runs::flatten;
use crate::reading::table::Grid;
use crate::table::fit::{self, GAP, Need, width_of};

/// A longer cell would be shredded in a column as narrow as its longest word.
const MAX_MATRIX_CELL: usize = 24;

/// The lines of each cell.
type Row = Vec<Vec<Line>>;

pub(super) fn write(terminal: &Terminal<'_>, grid: &Grid<'_>, width: usize) -> String {
    let rows = |rows: &[Vec<&[Block<'_>]>], styles: Styles| -> Vec<Row> {
        let row = |cells: &Vec<&[Block<'_>]>| -> Row {
            cells.iter().map(|cell| terminal.lines(&flatten(cell), styles)).collect()
        };
        rows.iter().map(row).filter(|row| row.iter().any(|cell| !cell.is_empty())).collect()
    };
    let (header, body) = grid.rows.split_at(grid.header_rows);
    let (header, body) = (rows(header, BOLD), rows(body, 0));

    let mut needs = vec![Need::default(); grid.columns];
    for (column, cell) in header.iter().chain(&body).flat_map(|row| row.iter().enumerate()) {
        for Line { text, .. } in cell {
            let Need { whole, word, .. } = &mut needs[column];
            *whole = width_of(text).max(*whole);
            *word = text.split(' ').map(width_of).fold(*word, usize::max);
        }
    }
    let widths = fit::widths(&needs, width);
    // A matrix of short cells fits if its headers are wrapped word by word.
    let words = Vec::from_iter(needs.iter().map(|need| need.word));
    let is_matrix =
        body.iter().flatten().flatten().all(|line| width_of(&line.text) <= MAX_MATRIX_CELL);
    match () {
        () if widths.len() == grid.columns => in_columns(&header, &body, &widths),
        () if is_matrix && words.iter().map(|word| word + GAP).sum::<usize>() <= width + GAP => {
            in_columns(&header, &body, &words)
        }
        () => as_records(&header, &body, grid.columns, width),
    }
}

fn in_columns(header: &[Row], body: &[Row], widths: &[usize]) -> String {
    let screen_rows = |row: &Row| {
        let wrap = |(cell, &width): (&Vec<Line>, &usize)| {
            Vec::from_iter(cell.iter().flat_map(|line| line.wrap(width)))
        };
        let cells = Vec::from_iter(row.iter().zip(widths).map(wrap));
        let screen_row = |number: usize| {
            let mut text = String::new();
            for (cell, width) in cells.iter().zip(widths) {
                let (piece, filled) = cell.get(number).cloned().unwrap_or_default();
                text += &(piece + &" ".repeat((width + GAP).saturating_sub(filled)));
            }
            text.trim_end().to_owned()
        };
        Vec::from_iter((0..cells.iter().map(Vec::len).max().unwrap_or_default()).map(screen_row))
    };
    let mut parts = Vec::from_iter(header.iter().flat_map(screen_rows));
    if !parts.is_empty() {
        let rules = Vec::from_iter(widths.iter().map(|&width| "─".repeat(width)));
        parts.push(Line::new(&rules.join(&" ".repeat(GAP)), DIM).unwrapped());
    }
    let rows = Vec::from_iter(body.iter().map(|row| screen_rows(row).join("\n")));
    // Once a cell wraps, only a blank line shows where the next row begins.
    let between = if rows.iter().any(|row| row.contains('\n')) { "\n\n" } else { "\n" };
    parts.extend((!rows.is_empty()).then(|| rows.join(between)));
    parts.join("\n")
}

/// Each cell follows its column's label: the lowest header, or else the column's number. If the labels
/// do not say all that the headers do, those come first.
fn as_records(header: &[Row], body: &[Row], columns: usize, width: usize) -> String {
    let mut labels = Vec::from_iter((1..=columns).map(|number| number.to_string()));
    for (column, cell) in header.iter().flat_map(|row| row.iter().enumerate()) {
        if let Some(Line { text, .. }) = cell.first() {
            labels[column] = text[fit::next_line(text, 0, width / 3).0].to_owned();
        }
    }
    let label_width = labels.iter().map(|label| width_of(label) + GAP).max().unwrap_or_default();
    let record = |row: &Row| {
        let mut lines = Vec::new();
        for (cell, mut label) in row.iter().zip(labels.iter().map(String::as_str)) {
            let wrap = |line: &Line| line.wrap(width.saturating_sub(label_width));
            for (text, _) in cell.iter().flat_map(wrap) {
                let padding = " ".repeat(label_width - width_of(label));
                lines.push(Line::new(label, DIM).unwrapped() + &padding + &text);
                label = "";
            }
        }
        lines.join("\n")
    };
    let says_more = |row: &&Row| {
        let differs =
            |(cell, label): (&Vec<Line>, &String)| cell.iter().any(|line| line.text != *label);
        body.is_empty() || row.iter().zip(&labels).any(differs)
    };
    Vec::from_iter(header.iter().filter(says_more).chain(body).map(record)).join("\n\n")
}
