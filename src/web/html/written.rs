//! Where a link stands in its page, and its address as written: what is needed to mend it.

use maud::{Markup, Render, html};
use rusqlite::Row;

use super::text::text;

/// Each part is unknown for a link that was imported, or crawled by an older release.
#[derive(Default)]
pub(in crate::web) struct Written {
    line: Option<i64>,
    column: Option<i64>,
    href: Option<String>,
}

impl Written {
    /// From the columns `Line`, `Col` and `Href`.
    pub(in crate::web) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { line: row.get("Line")?, column: row.get("Col")?, href: row.get("Href")? })
    }
}

impl Render for Written {
    fn render(&self) -> Markup {
        html! {
            @if let Some(href) = &self.href { " " code.href { (text(href)) } }
            @if let Some(line) = self.line {
                " " span.place { "line " (line) @if let Some(column) = self.column { ":" (column) } }
            }
        }
    }
}
