//! A table's rows and cells, and whether it holds data or only lays the page out.

use crate::page::content::{Block, Container};

/// Spans are ignored if filling them would take over this many times the table's own cells.
const MAX_GROWTH_BY_SPANS: usize = 20;
/// In a table without headers, a cell with more blocks than this is a column of the page.
const MAX_BLOCKS_IN_CELL: usize = 4;

pub(crate) struct Cell<'a> {
    pub(crate) is_header: bool,
    pub(crate) columns: usize,
    pub(crate) rows: usize,
    pub(crate) blocks: &'a [Block<'a>],
}

pub(crate) fn rows<'a>(table: &'a [Block<'a>]) -> Vec<Vec<Cell<'a>>> {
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
pub(crate) fn holds_data(table: &[Block<'_>]) -> bool {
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

/// What a table holds besides its rows.
pub(crate) fn captions<'b, 't>(table: &'b [Block<'t>]) -> impl Iterator<Item = &'b Block<'t>> {
    table.iter().filter(|block| !is_row(block))
}

pub(crate) fn is_row(block: &Block<'_>) -> bool {
    matches!(block, Block::Container(Container::Row { .. }, _))
}

/// A table for a notation without spans. Where a cell spans, empty ones keep the columns in line.
pub(super) struct Grid<'a> {
    /// A row may be shorter than the widest.
    pub(super) rows: Vec<Vec<&'a [Block<'a>]>>,
    /// How many of the first rows have only headers.
    pub(super) header_rows: usize,
    pub(super) columns: usize,
}

impl<'a> Grid<'a> {
    pub(super) fn new(table: &'a [Block<'a>]) -> Self {
        let rows = rows(table);
        let area: usize = rows.iter().flatten().map(|cell| cell.columns * cell.rows).sum();
        let has_spans = area <= MAX_GROWTH_BY_SPANS * rows.iter().map(Vec::len).sum::<usize>();
        // For each column, the number of the first row that no cell above reaches.
        let mut free_from: Vec<usize> = Vec::new();
        let line = |(number, row): (usize, &Vec<Cell<'a>>)| {
            let mut line: Vec<&[Block<'_>]> = Vec::new();
            for cell in row {
                while free_from.get(line.len()).is_some_and(|&free| free > number) {
                    line.push(&[]);
                }
                let (columns, rows) = if has_spans { (cell.columns, cell.rows) } else { (1, 1) };
                let covered = line.len()..line.len() + columns;
                free_from.resize(free_from.len().max(covered.end), 0);
                free_from[covered.clone()].fill(number + rows);
                line.push(cell.blocks);
                line.resize(covered.end, &[]);
            }
            line
        };
        // A row without cells counts for the spans, and shows nothing.
        let lines = rows.iter().enumerate().map(line).filter(|line| !line.is_empty());
        let lines = Vec::from_iter(lines);
        let columns = lines.iter().map(Vec::len).max().unwrap_or_default();
        let is_header = |cell: &Cell<'_>| cell.is_header || cell.blocks.is_empty();
        let shown = rows.iter().filter(|cells| !cells.is_empty());
        let header_rows = shown.take_while(|cells| cells.iter().all(is_header)).count();
        Self { rows: lines, header_rows, columns }
    }
}
