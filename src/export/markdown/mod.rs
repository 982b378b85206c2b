//! A page's main text as GitHub's Markdown.

mod inline;
mod list;
mod table;

use std::cell::Cell;

use rusqlite::{Connection, OptionalExtension};

use self::inline::Inlines;
use crate::page::content::{Block, CodeBlock, Container};
use crate::resource::MAX_REDIRECTS;
use crate::store::content::Content;
use crate::{Database, Error};

/// A short link can stand for a long address, and is written again for each line that it spans. Once
/// a page's addresses add up to this, its further links are only text.
const MAX_ADDRESS_BYTES: usize = 16_000_000;

/// A forwarding page with more main text than this is worth reading itself.
const MAX_FORWARDING_WORDS: u32 = 50;

/// A page, ready to be read.
pub(crate) struct PageMarkdown {
    /// The page that this is the text of, if the one that was asked for forwards to it.
    pub(crate) forwarded_to: Option<String>,
    pub(crate) text: String,
    /// False if the page was stored in an older format, so that the text is only paragraphs.
    pub(crate) has_structure: bool,
}

impl Database {
    /// The page at an address as a user has typed it.
    pub(crate) fn markdown(&self, typed: &str) -> Result<PageMarkdown, Error> {
        let asked = self.find_page(typed)?.ok_or_else(|| Error::Query(self.unknown_page(typed)))?;
        let url = self.after_forwards(asked.clone())?;
        let content = self.read(|connection| Content::read(connection, &url))?;
        let content = content.ok_or_else(|| self.why_unreadable(&url))?;
        let room = &Cell::new(MAX_ADDRESS_BYTES);
        let inlines = Inlines { page: &url, references: &content.references, room };
        let mut text = blocks(&content.blocks(), inlines).join("\n\n");
        text.extend((!text.is_empty()).then_some('\n'));
        let forwarded_to = (url != asked).then_some(url);
        Ok(PageMarkdown { forwarded_to, text, has_structure: content.has_structure() })
    }

    /// Where a visitor ends up, if the page only forwards to another of the crawl.
    fn after_forwards(&self, mut url: String) -> Result<String, Error> {
        let query = "SELECT Target FROM _Forwards
                     WHERE Url = ?1 AND EXISTS (SELECT 1 FROM Pages WHERE Pages.Url = Target)
                       AND NOT EXISTS (SELECT 1 FROM Pages WHERE Pages.Url = ?1 AND MainWords > ?2)";
        // Pages may forward in a circle.
        for _ in 0..MAX_REDIRECTS {
            let next = |db: &Connection| {
                db.query_row(query, (&url, MAX_FORWARDING_WORDS), |row| row.get(0)).optional()
            };
            let Some(target) = self.read(next)? else { break };
            url = target;
        }
        Ok(url)
    }

    fn why_unreadable(&self, url: &str) -> Error {
        let query =
            "SELECT coalesce(Error, STATUS_TEXT(nullif(Status, 200))) FROM Resources WHERE Url = ?";
        let cause = self.connection().query_row(query, [url], |row| row.get::<_, String>(0));
        let cause = cause.unwrap_or_else(|_| "it was not read as a page".to_owned());
        Error::Query(format!("the crawl has no text of {url}: {cause}"))
    }
}

/// The Markdown of each block that has any.
fn blocks(all: &[Block<'_>], inlines: Inlines<'_>) -> Vec<String> {
    let mut written = Vec::new();
    let mut markers = Markers::default();
    all.iter().for_each(|block| add_block(block, inlines, &mut markers, &mut written));
    written
}

/// Markdown joins two lists that follow each other, unless their markers differ.
#[derive(Default)]
struct Markers {
    /// How many blocks had been written when the last list ended.
    list_end: Option<usize>,
    are_alternative: bool,
}

fn add_block(
    block: &Block<'_>,
    inlines: Inlines<'_>,
    markers: &mut Markers,
    written: &mut Vec<String>,
) {
    let text = match block {
        Block::Paragraph(runs) => inlines.paragraph(runs),
        Block::Code(code) => fenced(code),
        Block::Rule => "___".to_owned(),
        Block::Container(Container::Heading(level), inner) => heading(*level, inner, inlines),
        Block::Container(Container::Quote, inner) => {
            indent(&blocks(inner, inlines).join("\n\n"), "> ", "> ")
        }
        Block::Container(Container::List(numbering), inner) => {
            let (lead, items) = list::items(*numbering, inner);
            lead.iter().for_each(|block| add_block(block, inlines, markers, written));
            let mut is_alternative =
                markers.list_end == Some(written.len()) && !markers.are_alternative;
            let text = list::write(&items, &mut is_alternative, inlines);
            if !text.is_empty() {
                *markers =
                    Markers { list_end: Some(written.len() + 1), are_alternative: is_alternative };
            }
            text
        }
        Block::Container(Container::Table, inner) if table::holds_data(inner) => {
            return written.extend(table::write(inner, inlines));
        }
        // A table that only lays the page out, or a part whose list or table is no main text.
        Block::Container(_, inner) => {
            return inner.iter().for_each(|block| add_block(block, inlines, markers, written));
        }
    };
    written.extend(Some(text).filter(|text| !text.is_empty()));
}

fn heading(level: u8, inner: &[Block<'_>], inlines: Inlines<'_>) -> String {
    let mut text = inlines.heading(inner);
    // Markdown drops these at a heading's end.
    if text.ends_with('#') {
        text.insert(text.len() - 1, '\\');
    }
    if text.is_empty() { text } else { format!("{} {text}", "#".repeat(level.clamp(1, 6).into())) }
}

fn fenced(CodeBlock { language, text }: &CodeBlock) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let text = inline::without_controls(text);
    let fence = "`".repeat(inline::longest_backticks(&text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// Puts `first` before the first line, and `rest` before the others.
fn indent(text: &str, first: &str, rest: &str) -> String {
    let mut indented = String::with_capacity(text.len() + first.len());
    for (number, line) in text.lines().enumerate() {
        let prefix = if number == 0 { first } else { rest };
        let prefix = if line.is_empty() { prefix.trim_end() } else { prefix };
        indented.extend([if number == 0 { "" } else { "\n" }, prefix, line]);
    }
    indented
}

#[cfg(test)]
mod tests;
