//! The `table` format: aligned columns for people to read.

mod cell;
mod highlight;

use std::io::{self, BufWriter, Write};
use std::iter::repeat_n;
use std::ops::ControlFlow;

use self::cell::Cell;
pub(crate) use self::cell::strip_controls;
pub(crate) use self::highlight::Highlight;
use self::highlight::{push_link, push_marked};
use super::RowWriter;
use super::fit::{self, GAP, Need, width_of};
use crate::counts::grouped;
use crate::table::{Error, RowSink, Value};

/// Widths come from the first rows alone, so that the rest can be streamed.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_BYTES: usize = 4 << 20;
/// Off a screen, one huge cell runs past its column rather than widen every row.
const WIDEST_PADDING: usize = 120;
/// On a screen each row may wrap to its share of these lines, but at least `FEWEST_LINES`.
const SCREEN_LINES: usize = 200;
const FEWEST_LINES: usize = 4;
const INDENT: &str = "    ";

/// The room that a terminal offers.
#[derive(Clone, Copy)]
pub(crate) struct Screen<'a> {
    pub(crate) width: usize,
    /// Rows past this many are only counted.
    pub(crate) rows: u64,
    /// `None` forbids escape sequences altogether.
    pub(crate) highlight: Option<Highlight<'a>>,
}

impl Screen<'_> {
    /// Prose in at most `most` lines of the screen's width, each a link if there is an `address`.
    /// It is made bold as a cell of this `column` would be.
    pub(crate) fn wrap(
        &self,
        text: &str,
        column: usize,
        address: Option<&str>,
        most: usize,
    ) -> Vec<String> {
        let text = strip_controls(text);
        let marks = self.highlight.map(|it| (it.bold)(column, &text)).unwrap_or_default();
        let (mut lines, mut start) = (Vec::new(), 0);
        while start < text.len() && lines.len() < most {
            let (shown, next) = fit::next_line(&text, start, self.width.saturating_sub(1));
            start = next;
            let mut line = String::new();
            let address = address.filter(|_| self.highlight.is_some());
            push_link(&mut line, address, |line| push_marked(line, &text, shown, marks.clone()));
            line.extend((lines.len() + 1 == most && start < text.len()).then_some('…'));
            lines.push(line);
        }
        lines
    }
}

/// A column's place on the line.
#[derive(Default)]
struct Slot {
    width: usize,
    /// The room kept for what follows a number's whole part, so that decimal points line up.
    fraction: usize,
}

/// Writes aligned columns under a ruled header, or nothing if there are no rows.
pub(crate) struct GridWriter<'a, W: Write> {
    out: BufWriter<W>,
    screen: Option<Screen<'a>>,
    names: Vec<String>,
    sample: Vec<Vec<Cell>>,
    sample_bytes: usize,
    /// Empty until the header is out.
    slots: Vec<Slot>,
    lines_per_row: usize,
    /// Whether the last column is prose that goes under its row, across the screen.
    last_is_below: bool,
    rows: u64,
}

impl<'a, W: Write> GridWriter<'a, W> {
    /// Writes every row on one line, however long.
    pub(crate) fn new(out: W) -> Self {
        Self {
            out: BufWriter::new(out),
            screen: None,
            names: Vec::new(),
            sample: Vec::new(),
            sample_bytes: 0,
            slots: Vec::new(),
            lines_per_row: 1,
            last_is_below: false,
            rows: 0,
        }
    }

    pub(crate) fn on_screen(out: W, screen: Screen<'a>) -> Self {
        Self { screen: Some(screen), ..Self::new(out) }
    }

    /// Lays the columns out, then writes the header and the rows held back.
    fn write_sample(&mut self) -> io::Result<()> {
        let sample = std::mem::take(&mut self.sample);
        let (mut needs, mut header) = (Vec::new(), Vec::new());
        for (column, name) in self.names.iter().enumerate() {
            let cells = sample.iter().filter_map(|row| row.get(column));
            let (numbers, texts): (Vec<_>, Vec<_>) = cells.partition(|cell| cell.is_number);
            let digits = numbers.iter().map(|cell| whole_part(&cell.text));
            let fractions = numbers.iter().map(|cell| cell.text.len() - whole_part(&cell.text));
            let fraction = fractions.max().unwrap_or(0);
            let fixed = (digits.max().unwrap_or(0) + fraction).max(width_of(name)).max(1);
            let texts = texts.iter().map(|cell| cell.text.as_str());
            let word = texts.clone().flat_map(|text| text.split(' ')).map(width_of).max();
            let whole = texts.map(width_of).fold(fixed, usize::max);
            needs.push(Need { whole, word: word.unwrap_or(0), fixed });
            self.slots.push(Slot { width: whole.min(WIDEST_PADDING), fraction });
            let indent =
                if whole == fixed && !numbers.is_empty() { fixed - width_of(name) } else { 0 };
            header.push(Cell { text: " ".repeat(indent) + name, is_number: false });
        }
        if let Some(screen) = self.screen {
            let mut widths = fit::widths(&needs, screen.width.max(1));
            if let [others @ .., last] = &needs[..]
                && (2..=widths.len()).contains(&others.len())
                && last.word < last.whole
                && last.whole > FEWEST_LINES * widths.get(others.len()).unwrap_or(&0)
            {
                (widths, self.last_is_below) = (fit::widths(others, screen.width), true);
            }
            self.slots.truncate(widths.len());
            self.slots.iter_mut().zip(widths).for_each(|(slot, width)| slot.width = width);
            self.lines_per_row = (SCREEN_LINES / sample.len().max(1)).max(FEWEST_LINES);
        }
        let highlight = self.screen.and_then(|screen| screen.highlight);
        let everything = |_, name: &str| std::iter::once(0..name.len()).collect();
        self.write_row(
            &header,
            highlight.map(|_| Highlight { bold: &everything, ..Highlight::PLAIN }),
        )?;
        let dash = if self.screen.is_some() { "─" } else { "-" };
        let rules: Vec<_> = self.slots.iter().map(|slot| dash.repeat(slot.width)).collect();
        writeln!(self.out, "{}", rules.join(&" ".repeat(GAP)))?;
        sample.iter().try_for_each(|row| self.write_row(row, highlight))
    }

    fn write_row(&mut self, cells: &[Cell], highlight: Option<Highlight<'_>>) -> io::Result<()> {
        let address = highlight
            .zip(cells.first())
            .and_then(|(highlight, first)| (highlight.link)(&first.text));
        let mut starts = vec![0; self.slots.len()];
        let mut line = String::new();
        for lines_left in (0..self.lines_per_row).rev() {
            line.clear();
            for (column, (cell, slot)) in cells.iter().zip(&self.slots).enumerate() {
                let (text, start) = (cell.text.as_str(), starts[column]);
                let (mut shown, mut next) = (start..text.len(), text.len());
                if self.screen.is_some() && !cell.is_number {
                    (shown, next) = fit::next_line(text, start, slot.width);
                }
                let is_cut = lines_left == 0 && next < text.len();
                if is_cut {
                    shown = fit::next_line(text, start, slot.width.saturating_sub(1)).0;
                }
                starts[column] = next;
                let mut spare = slot.width.saturating_sub(width_of(&text[shown.clone()]));
                if cell.is_number {
                    let indent = slot.width.saturating_sub(slot.fraction + whole_part(text));
                    line.extend(repeat_n(' ', indent.min(spare)));
                    spare -= indent.min(spare);
                }
                let marks =
                    highlight.map(|highlight| (highlight.bold)(column, text)).unwrap_or_default();
                let address = address.as_deref().filter(|_| column == 0 && !shown.is_empty());
                push_link(&mut line, address, |line| push_marked(line, text, shown, marks));
                line.extend(is_cut.then_some('…'));
                line.extend(repeat_n(' ', spare + GAP - usize::from(is_cut)));
            }
            writeln!(self.out, "{}", line.trim_end_matches(' '))?;
            if starts.iter().zip(cells).all(|(&start, cell)| start == cell.text.len()) {
                break;
            }
        }
        if let (Some(last), Some(screen), true) = (cells.last(), self.screen, self.last_is_below) {
            let below =
                Screen { width: screen.width.saturating_sub(INDENT.len()), highlight, ..screen };
            for line in below.wrap(&last.text, self.slots.len(), None, self.lines_per_row) {
                writeln!(self.out, "{INDENT}{line}")?;
            }
        }
        Ok(())
    }

    /// Says what the screen had no room for.
    fn write_footer(&mut self, screen: Screen<'_>) -> io::Result<()> {
        if self.rows > screen.rows {
            let (shown, all) = (screen.rows, grouped(self.rows));
            writeln!(self.out, "{shown} of {all} rows. For more, use -n N, -o FILE or a pipe.")?;
        }
        if let Some(hidden @ [_, ..]) =
            self.names.get(self.slots.len() + usize::from(self.last_is_below)..)
        {
            writeln!(self.out, "No room for: {}. A pipe or -o FILE gets all.", hidden.join(", "))?;
        }
        Ok(())
    }
}

fn whole_part(number: &str) -> usize {
    number.find(['.', 'e']).unwrap_or(number.len())
}

impl<W: Write> RowSink for GridWriter<'_, W> {
    fn start(&mut self, columns: &[&str]) -> Result<(), Error> {
        self.names = columns.iter().map(|name| strip_controls(name).into_owned()).collect();
        Ok(())
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, Error> {
        self.rows += 1;
        if self.screen.is_none_or(|screen| self.rows <= screen.rows) {
            let cells: Vec<_> = row.iter().map(Cell::from).collect();
            if self.slots.is_empty() {
                self.sample_bytes += cells.iter().map(|cell| cell.text.len()).sum::<usize>();
                self.sample.push(cells);
                if self.sample.len() == SAMPLE_ROWS || self.sample_bytes > SAMPLE_BYTES {
                    self.write_sample()?;
                }
            } else {
                self.write_row(&cells, self.screen.and_then(|screen| screen.highlight))?;
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl<W: Write> RowWriter for GridWriter<'_, W> {
    fn finish(&mut self) -> Result<(), Error> {
        if !self.sample.is_empty() {
            self.write_sample()?;
        }
        if let Some(screen) = self.screen.filter(|_| self.rows > 0) {
            self.write_footer(screen)?;
        }
        Ok(self.out.flush()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(screen: Screen<'_>, columns: &[&str], row: &[&str], copies: usize) -> String {
        let mut text = Vec::new();
        let mut grid = GridWriter::on_screen(&mut text, screen);
        grid.start(columns).unwrap();
        for _ in 0..copies {
            let _ = grid.row(&row.iter().map(|&cell| cell.into()).collect::<Vec<_>>()).unwrap();
        }
        grid.finish().unwrap();
        drop(grid);
        String::from_utf8(text).unwrap()
    }

    const PLAIN: Screen = Screen { width: 48, rows: 50, highlight: None };

    #[test]
    fn sentences_wrap_before_addresses_do() {
        let row = ["https://example.com/a/b.html", "東京 and some more words that need wrapping"];
        let text = show(PLAIN, &["Url", "Title"], &row, 1);
        let lines: Vec<_> = text.lines().skip(2).map(str::trim_start).collect();
        assert_eq!(
            lines,
            ["https://example.com/a/b.html  東京 and some more", "words that need", "wrapping"]
        );
    }

    #[test]
    fn prose_that_would_make_a_tall_row_goes_under_it() {
        let prose = "word ".repeat(14) + "end";
        let text =
            show(PLAIN, &["Url", "Title", "Text"], &["guide/first-steps.html", "Start", &prose], 1);
        let lines: Vec<_> = text.lines().skip(3).collect();
        let expected = [
            "guide/first-steps.html  Start",
            "    word word word word word word word word",
            "    word word word word word word end",
        ];
        assert_eq!(lines, expected);
    }

    #[test]
    fn what_has_no_room_is_named() {
        let text = show(PLAIN, &["a", "b", "c"], &[&*"x".repeat(200); 3], 1200);
        assert_eq!(text.lines().filter(|line| line.ends_with('…')).count(), 50);
        assert!(text.contains("50 of 1,200 rows") && text.contains("No room for: c."), "{text}");
    }

    #[test]
    fn a_highlight_survives_wrapping_and_bad_ranges() {
        let highlight =
            Some(Highlight { bold: &|_, _| vec![9..99, 4..8, 1..3], ..Highlight::PLAIN });
        let text = show(Screen { width: 5, rows: 50, highlight }, &["a"], &["étz abcd"], 1);
        assert!(text.ends_with("étz\n\x1b[1mabc\x1b[0md\n"), "{text:?}");
    }
}
