//! Tables in Markdown, which has one row of headers, one line for each cell, and no spans.

use super::inline::Inlines;
use crate::page::content::{Block, Container};

/// Spans are ignored if filling them would take over this many times the table's own cells.
const MAX_GROWTH_BY_SPANS: usize = 20;
/// In a table without headers, a cell with more blocks than this is a column of the page.
const MAX_BLOCKS_IN_CELL: usize = 4;

struct Cell<'a> {
    is_header: bool,
    columns: usize,
    rows: usize,
    blocks: &'a [Block<'a>],
}

fn rows<'a>(table: &'a [Block<'a>]) -> Vec<Vec<Cell<'a>>> {
    // From the last row up, to know how many are left in each one's group.
    let (mut rows, mut left) = (Vec::new(), 0);
    for block in table.iter().rev() {
        let Block::Container(Container::Row { begins_group }, cells) = block else { continue };
        left += 1;
        let cell = |block: &'a Block<'a>| match *block {
            Block::Container(Container::Cell { is_header, columns, rows }, ref blocks) => {
                let rows = usize::from(rows).clamp(1, left);
                Some(Cell { is_header, columns: columns.max(1).into(), rows, blocks })
            }
            _ => None,
        };
        rows.push(cells.iter().filter_map(cell).collect());
        left = if *begins_group { 0 } else { left };
    }
    rows.reverse();
    rows
}

/// Whether a table's grid means something, as opposed to laying out the page or a piece of code.
pub(super) fn holds_data(table: &[Block<'_>]) -> bool {
    let rows = rows(table);
    let cells = || rows.iter().flatten();
    let has = |test: fn(&Block<'_>) -> bool| cells().any(|cell| contains(cell.blocks, test));
    // Near the limit of nesting, a row's cells have no marks.
    let has_loose_text = table.iter().any(|block| match block {
        Block::Container(Container::Row { .. }, cells) => {
            cells.iter().any(|cell| !matches!(cell, Block::Container(Container::Cell { .. }, _)))
        }
        _ => false,
    });
    if has_loose_text || has(|block| matches!(block, Block::Container(Container::Table, _))) {
        return false;
    }
    let is_layout = || {
        cells().count() < 2
            || cells().any(|cell| cell.blocks.len() > MAX_BLOCKS_IN_CELL)
            || has(|block| {
                matches!(block, Block::Code(_) | Block::Container(Container::Heading(_), _))
            })
    };
    cells().any(|cell| cell.is_header) || !is_layout()
}

fn contains(blocks: &[Block<'_>], test: fn(&Block<'_>) -> bool) -> bool {
    blocks.iter().any(|block| {
        test(block) || matches!(block, Block::Container(_, inner) if contains(inner, test))
    })
}

/// The table's caption, if it has one, and then its grid.
pub(super) fn write(table: &[Block<'_>], inlines: Inlines<'_>) -> Vec<String> {
    let captions =
        table.iter().filter(|block| !matches!(block, Block::Container(Container::Row { .. }, _)));
    let mut written: Vec<String> = captions
        .flat_map(|caption| super::blocks(std::slice::from_ref(caption), inlines))
        .collect();

    let rows = rows(table);
    let mut grid = grid(&rows, inlines);
    if grid.iter().flatten().all(String::is_empty) {
        return written;
    }
    // A row without cells has counted for the spans, and shows nothing.
    grid.retain(|cells| !cells.is_empty());
    let first_row = rows.iter().find(|cells| !cells.is_empty());
    if !first_row.into_iter().flatten().all(|cell| cell.is_header || cell.blocks.is_empty()) {
        grid.insert(0, Vec::new());
    }
    // A viewer fills up short rows, and cuts those that are longer than the first.
    let width = grid.iter().map(Vec::len).max().unwrap_or_default();
    grid[0].resize(width, String::new());
    grid.insert(1, vec!["---".to_owned(); width]);
    let lines: Vec<String> =
        grid.iter().map(|cells| format!("| {} |", cells.join(" | "))).collect();
    written.push(lines.join("\n"));
    written
}

/// The text of each cell, with empty ones where another cell spans, so that columns stay in line.
fn grid(rows: &[Vec<Cell<'_>>], inlines: Inlines<'_>) -> Vec<Vec<String>> {
    let area: usize = rows.iter().flatten().map(|cell| cell.columns * cell.rows).sum();
    let has_spans = area <= MAX_GROWTH_BY_SPANS * rows.iter().map(Vec::len).sum::<usize>();
    // For each column, the number of the first row that no cell above reaches.
    let mut free_from: Vec<usize> = Vec::new();
    let line = |(number, row): (usize, &Vec<Cell<'_>>)| {
        let mut line = Vec::new();
        for cell in row {
            while free_from.get(line.len()).is_some_and(|&free| free > number) {
                line.push(String::new());
            }
            let (columns, rows) = if has_spans { (cell.columns, cell.rows) } else { (1, 1) };
            let covered = line.len()..line.len() + columns;
            free_from.resize(free_from.len().max(covered.end), 0);
            free_from[covered.clone()].fill(number + rows);
            line.push(inlines.cell(cell.blocks));
            line.resize(covered.end, String::new());
        }
        line
    };
    rows.iter().enumerate().map(line).collect()
}
