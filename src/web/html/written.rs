//! Where a link stands in its page, and its address as written: what is needed to fix it.

use maud::{Markup, Render, html};
use rusqlite::Row;

use super::direction::left_to_right;
use super::text::text;
use crate::audit::Position;

/// Each part is unknown for a link that was imported, or crawled by an older release.
pub(in crate::web) struct Written {
    /// Empty if it is not known.
    href: String,
    place: Option<Position>,
}

impl Written {
    pub(in crate::web) fn new(href: &str, place: Option<Position>) -> Self {
        Self { href: href.to_owned(), place }
    }

    /// From the columns `Line`, `Col` and `Href`.
    pub(in crate::web) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (line, col): (Option<u32>, _) = (row.get("Line")?, row.get("Col")?);
        let href: Option<String> = row.get("Href")?;
        Ok(Self { href: href.unwrap_or_default(), place: line.map(|line| Position { line, col }) })
    }
}

impl Render for Written {
    fn render(&self) -> Markup {
        html! {
            @if !self.href.is_empty() { " " code.href { (left_to_right(&text(&self.href))) } }
            @if let Some(Position { line, col }) = self.place {
                " " span.place { "line " (line) @if let Some(col) = col { ":" (col) } }
            }
        }
    }
}
