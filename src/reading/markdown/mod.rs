//! A page's main text as GitHub's Markdown.

mod inline;

use hashbrown::HashMap;

pub(crate) use self::inline::{anchor, escape, escape_address};
use super::layout::{self, Notation};
use super::table::Grid;
use super::{AddressOf, Article, Part, reading_address, runs};
use crate::page::content::{Block, Run};

/// GitHub would draw a block in one of these, and not show its text.
const DRAWN_LANGUAGES: [&str; 5] = ["geojson", "math", "mermaid", "stl", "topojson"];

/// Where the Markdown's links lead, and what other links can lead to.
pub(crate) struct Linking<'a> {
    pub(crate) address: AddressOf<'a>,
    /// The ids to write at each of the page's anchors, by the anchor's position.
    pub(crate) ids: HashMap<u32, Vec<String>>,
}

impl Article {
    /// Its links are addresses that `read` takes.
    pub(crate) fn markdown(&self, part: &Part) -> String {
        let address = &|url: &str, fragment: &str| Some(reading_address(url, fragment));
        self.markdown_with(part, &Linking { address, ids: HashMap::new() })
    }

    pub(crate) fn markdown_with(&self, part: &Part, linking: &Linking<'_>) -> String {
        let blocks = self.blocks(part, |anchor| linking.ids.contains_key(&anchor));
        layout::write(self, &blocks, &Markdown { article: self, linking })
    }

    /// A nested list of links to the sections.
    pub(crate) fn markdown_outline(&self, part: &Part) -> String {
        let item = |(depth, section): (usize, &super::Section)| {
            let address = escape_address(&reading_address(&self.url, &section.fragment));
            format!("{}- [{}]({address})\n", "  ".repeat(depth), escape(&section.heading))
        };
        self.outline(part).map(item).collect()
    }
}

struct Markdown<'a> {
    article: &'a Article,
    linking: &'a Linking<'a>,
}

impl Notation for Markdown<'_> {
    const QUOTE: &'static str = "> ";
    // Markdown has no definition lists, and would take indented text for code.
    const DESCRIPTION: &'static str = "";
    const RULE: &'static str = "___";

    fn paragraph(&self, runs: &[Run<'_>], _: usize) -> String {
        let lines = self.lines(runs);
        Vec::from_iter(lines.iter().map(|line| inline::escape_line_start(line))).join("\\\n")
    }

    fn heading(&self, level: usize, runs: &[Run<'_>], _: usize) -> String {
        let mut text = self.lines(runs).join(" ");
        // Markdown drops these at a heading's end.
        if text.ends_with('#') {
            text.insert(text.len() - 1, '\\');
        }
        if text.is_empty() { text } else { format!("{} {text}", "#".repeat(level)) }
    }

    fn code(&self, code: &str, language: &str) -> String {
        let fence = "`".repeat(inline::longest_backticks(code).max(2) + 1);
        let is_drawn = DRAWN_LANGUAGES.contains(&language.to_lowercase().as_str());
        let language = if is_drawn { "" } else { language };
        format!("{fence}{language}\n{code}\n{fence}")
    }

    /// A table needs a row of headers, and has one line for each row.
    fn table(&self, grid: &Grid<'_>, _: usize) -> String {
        let cell = |blocks: &&[Block<'_>]| {
            self.lines(&runs::flatten(blocks)).join("<br>").replace('|', "\\|")
        };
        let mut rows: Vec<Vec<String>> =
            grid.rows.iter().map(|row| row.iter().map(cell).collect()).collect();
        if rows.iter().flatten().all(String::is_empty) {
            return String::new();
        }
        if grid.header_rows == 0 {
            rows.insert(0, Vec::new());
        }
        // A viewer fills up short rows, and cuts those that are longer than the first.
        rows[0].resize(grid.columns, String::new());
        rows.insert(1, vec!["---".to_owned(); grid.columns]);
        Vec::from_iter(rows.iter().map(|cells| format!("| {} |", cells.join(" | ")))).join("\n")
    }
}

#[cfg(test)]
mod tests;
