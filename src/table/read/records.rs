//! Splits delimited text into records.
//!
//! The `csv` crate writes our files but does not read them, since it takes any quoting for valid.
//! A quote left open in a last cell swallows the rows after it while the count of cells stays
//! right, and to notice that, or to drop only that line, takes a scanner like this one anyway.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};

#[derive(Clone, Default)]
pub(super) struct Record<'a> {
    /// Where it starts in the text.
    pub(super) start: usize,
    /// Without their quotes or, if they have none, the white space around them.
    pub(super) cells: Vec<Cow<'a, str>>,
    /// A quote was left open, and the record ends with its line.
    pub(super) is_broken: bool,
}

impl Record<'_> {
    /// The number of cells up to the last that holds something; 0 for an empty row.
    pub(super) fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it has a cell for each of the header's names, and no value past the header's end.
    pub(super) fn fits(&self, header: &Self) -> bool {
        self.cells.len() >= header.width() && self.width() <= header.cells.len()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Records<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    /// ASCII, so that every cut falls between characters.
    pub(super) delimiter: u8,
    /// Whether quotes may enclose a cell.
    pub(super) has_quotes: bool,
}

impl<'a> Records<'a> {
    /// Fills `record` with the next one, or returns false at the end of the text.
    pub(super) fn read(&mut self, record: &mut Record<'a>) -> bool {
        if self.at >= self.text.len() {
            return false;
        }
        record.cells.clear();
        (record.start, record.is_broken) = (self.at, false);
        loop {
            let rest = &self.text[self.at..];
            let Some((cell, length)) = self.cell(rest) else {
                record.cells.push("\"".into());
                record.is_broken = true;
                break;
            };
            record.cells.push(cell);
            self.at += length;
            if rest.as_bytes().get(length) != Some(&self.delimiter) {
                break;
            }
            self.at += 1;
        }
        self.at = next_line(self.text, self.at);
        true
    }

    /// The cell that `rest` starts with and the bytes that it takes, or `None` for an open quote.
    fn cell(&self, rest: &'a str) -> Option<(Cow<'a, str>, usize)> {
        let is_padding = |each: char| each == ' ' && self.delimiter != b' ';
        let end = memchr3(self.delimiter, b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let plain = || Some((rest[..end].trim().into(), end));
        let Some(inside) =
            rest.trim_start_matches(is_padding).strip_prefix('"').filter(|_| self.has_quotes)
        else {
            return plain();
        };
        if let Some((close, has_pairs)) = closing_quote(inside.as_bytes()) {
            let after = inside[close + 1..].trim_start_matches(is_padding);
            let ends_cell = |next: u8| next == self.delimiter || next == b'\n' || next == b'\r';
            if after.bytes().next().is_none_or(ends_cell) {
                let cell = &inside[..close];
                let cell = if has_pairs { cell.replace("\"\"", "\"").into() } else { cell.into() };
                return Some((cell, rest.len() - after.len()));
            }
            // `"Weird Al" Yankovic` closes its quote within the cell, and can mean only itself.
            if rest.len() - inside.len() + close < end {
                return plain();
            }
        }
        // Most TSV files quote nothing, so there a quote is a character like any other.
        if self.delimiter == b'\t' { plain() } else { None }
    }
}

/// The first quote that is not one of a pair, and whether a pair comes before it.
fn closing_quote(bytes: &[u8]) -> Option<(usize, bool)> {
    let mut from = 0;
    loop {
        let quote = from + memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some((quote, from > 0));
        }
        from = quote + 2;
    }
}

/// Where the line after the one at `at` starts. LF, CRLF and CR all end a line.
pub(super) fn next_line(text: &str, at: usize) -> usize {
    let rest = &text.as_bytes()[at..];
    match memchr2(b'\n', b'\r', rest) {
        Some(end) => at + end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 },
        None => text.len(),
    }
}

/// The line that holds this byte, counted from 1 as an editor does.
pub(super) fn line_of(text: &str, offset: usize) -> usize {
    LineCounter::new(text).line_at(offset)
}

/// Gives the lines of ever later bytes, and reads the text only once for them all.
pub(super) struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub(super) fn line_at(&mut self, offset: usize) -> usize {
        let (passed, rest) = (&self.text[self.offset..offset], &self.text[self.offset..]);
        let ends = memchr::memchr2_iter(b'\n', b'\r', passed);
        self.line += ends.filter(|&at| !rest[at..].starts_with(b"\r\n")).count();
        self.offset = offset;
        self.line
    }
}
