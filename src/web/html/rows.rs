//! One page of a query's rows as an HTML table, in which addresses and words are links.

use std::ops::{ControlFlow, Range};

use maud::{Markup, html};

use super::address::{cell_text, readable, with_readable_addresses};
use super::direction::left_to_right;
use super::links::Links;
use super::location::href;
use super::text::shortened;
use crate::counts::grouped;
use crate::table::{Error, RowSink, Value, strip_controls};

pub(in crate::web) const ROWS_PER_PAGE: usize = 100;
/// How much text a row's cells share, within the bounds for one cell.
const ROW_WIDTH: usize = 4000;
const CELL_WIDTH: Range<usize> = 20..400;
/// A cell of more bytes than this may wrap.
const ONE_LINE: usize = 36;
const ONE_LINE_ON_A_PHONE: usize = 12;
const ADDRESS_COLUMNS: [&str; 6] = ["url", "link", "target", "sameas", "redirect", "canonical"];
/// A cell may hold anything, and text of more bytes than this is not taken for an address.
const MAX_ADDRESS: usize = 8192;

/// A sink that renders the rows in `shown`, and counts the others up to `limit`.
pub(in crate::web) struct Rows {
    shown: Range<usize>,
    limit: usize,
    columns: Vec<Column>,
    rows: Vec<Markup>,
    pub(in crate::web) total: usize,
    /// Whether there were more rows than the limit.
    pub(in crate::web) is_cut: bool,
}

struct Column {
    name: String,
    is_numeric: bool,
}

impl Rows {
    pub(in crate::web) fn new(shown: Range<usize>, limit: usize) -> Self {
        Self { shown, limit, columns: Vec::new(), rows: Vec::new(), total: 0, is_cut: false }
    }

    pub(in crate::web) fn table(&self) -> Markup {
        html! {
            // Focusable, so that the keyboard can scroll a wide table.
            div.scroll tabindex="0" role="region" aria-label="Rows" {
                table {
                    thead { tr { @for column in &self.columns {
                        th.number[column.is_numeric] scope="col" { (shortened(&column.name, 60)) }
                    } } }
                    tbody { @for row in &self.rows { (row) } }
                }
            }
        }
    }
}

impl RowSink for Rows {
    fn start(&mut self, columns: &[&str]) -> Result<(), Error> {
        let column = |name: &&str| Column { name: (*name).to_owned(), is_numeric: false };
        self.columns = columns.iter().map(column).collect();
        Ok(())
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, Error> {
        if self.total == self.limit {
            self.is_cut = true;
            return Ok(ControlFlow::Break(()));
        }
        if self.shown.contains(&self.total) {
            let width = (ROW_WIDTH / row.len().max(1)).clamp(CELL_WIDTH.start, CELL_WIDTH.end);
            let linked = self.columns.iter().zip(row).find_map(|(column, value)| match value {
                Value::Text(url) if column.name.eq_ignore_ascii_case("link") => Some(*url),
                _ => None,
            });
            let cells = self.columns.iter_mut().zip(row);
            self.rows.push(html! {
                tr { @for (column, &value) in cells { (column.cell(value, width, linked)) } }
            });
        }
        self.total += 1;
        Ok(ControlFlow::Continue(()))
    }
}

impl Column {
    /// `linked` is the row's `Link`, which a `Fragment` belongs to.
    fn cell(&mut self, value: Value<'_>, width: usize, linked: Option<&str>) -> Markup {
        self.is_numeric |= matches!(value, Value::Integer(_) | Value::Real(_));
        match value {
            Value::Null => html! { td {} },
            Value::Integer(number) => html! { td.number { (number) } },
            Value::Real(number) => html! { td.number { (in_full(number)) } },
            Value::Blob(bytes) => html! { td.muted { "blob of " (grouped(bytes.len())) " bytes" } },
            Value::Text(text) => {
                let decoded = self.decoded(text);
                let plain = shortened(decoded.as_deref().unwrap_or(text), width);
                let shown = match decoded {
                    Some(_) => left_to_right(&strip_controls(&plain)),
                    None => cell_text(text, width),
                };
                let exact = decoded.as_ref().is_some_and(|it| it != text).then_some(text);
                html! {
                    td.long[plain.len() > ONE_LINE].wraps[plain.len() > ONE_LINE_ON_A_PHONE] title=[exact] {
                        @if let Some(to) = self.link(text, linked) { a href=(to) { (shown) } } @else { (shown) }
                    }
                }
            }
        }
    }

    fn link(&self, text: &str, linked: Option<&str>) -> Option<String> {
        match self.name.to_ascii_lowercase().as_str() {
            _ if text.is_empty() || text.len() > MAX_ADDRESS => None,
            "word" => Some(href("/search", &[("q", text)])),
            "folder" => Some(href("/findings", &[("folder", text)])),
            "fragment" => Links::Served.to(linked.filter(|it| it.len() <= MAX_ADDRESS)?, text),
            name if ADDRESS_COLUMNS.contains(&name) => Links::Served.page(text),
            _ => None,
        }
    }

    /// The text with its addresses decoded, in a column that has addresses.
    fn decoded(&self, text: &str) -> Option<String> {
        match self.name.to_ascii_lowercase().as_str() {
            _ if text.len() > MAX_ADDRESS => None,
            "fragment" => Some(readable(&format!("#{text}")).split_off(1)),
            "folder" => Some(readable(text)),
            "problem" => Some(with_readable_addresses(text)),
            name => ADDRESS_COLUMNS.contains(&name).then(|| readable(text)),
        }
    }
}

/// Every digit, and an exponent only where the zeros would be too many to count.
fn in_full(number: f64) -> String {
    if (1e-9..1.0).contains(&number.abs()) {
        number.to_string()
    } else {
        Value::Real(number).to_string()
    }
}
