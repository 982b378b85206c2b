//! A page's main text for a terminal: wrapped and styled, with its links listed at the end.

mod line;
mod table;

use std::cell::RefCell;

use hashbrown::HashMap;

use self::line::{BOLD, CODE, DIM, ITALIC, Line, MATCH, STRUCK, Styles, UNDERLINED};
use super::layout::{self, Notation};
use super::runs::{by_link, list_marker};
use super::table::Grid;
use super::{Article, Matches, Part, reading_address};
use crate::page::content::{Inline, Look, Run, Style};
use crate::sort::IndirectSort;

/// Longer lines of prose are hard to read. Tables may use the whole screen.
const MAX_PROSE_WIDTH: usize = 100;
/// Text that is nested deeper runs past the screen's edge instead.
const MIN_WIDTH: usize = 20;
const CODE_INDENT: &str = "    ";
const STYLES: [(Style, Styles); 4] = [
    (Style::Strong, BOLD),
    (Style::Emphasis, ITALIC),
    (Style::Deleted, STRUCK),
    (Style::Code, CODE),
];
/// Without its sign, 2 to the 31st would read as 231.
const SIGNS: [(Style, &str); 2] = [(Style::Superscript, "^"), (Style::Subscript, "_")];

impl Article {
    /// `width` is the screen's, in columns.
    pub(crate) fn styled(&self, part: &Part, width: usize, matches: Matches<'_>) -> String {
        let terminal = Terminal { article: self, width, matches, links: RefCell::default() };
        // A section by itself may not say which page it is from.
        let title = self.content.title.as_ref().map(|title| format!(" · {title}"));
        let source = Line::new(&(reading_address(&self.url, "") + &title.unwrap_or_default()), DIM);
        let mut text = source.unwrapped() + "\n\n";
        text += &layout::write(self, &self.blocks(part, |_| false), &terminal);
        let mut links = Vec::from_iter(terminal.links.take());
        links.indirect_sort_by_key(|&(_, number)| number);
        text.extend((!links.is_empty()).then_some('\n'));
        for (address, number) in links {
            // Left for the terminal to wrap, so that it can be copied whole.
            text += &(Line::new(&format!("[{number}] {address}"), DIM).unwrapped() + "\n");
        }
        text
    }

    /// Each section's heading, with the fragment that `read` takes for it.
    pub(crate) fn styled_outline(&self, part: &Part) -> String {
        let item = |(depth, section): (usize, &super::Section)| {
            let mut line = Line::new(&("  ".repeat(depth) + &section.heading), 0);
            line.push(&format!("  #{}", section.fragment), DIM);
            line.unwrapped() + "\n"
        };
        self.outline(part).map(item).collect()
    }
}

struct Terminal<'a> {
    article: &'a Article,
    width: usize,
    matches: Matches<'a>,
    /// The number of each address that has been linked so far.
    links: RefCell<HashMap<String, usize>>,
}

impl Notation for Terminal<'_> {
    const QUOTE: &'static str = "│ ";
    const DESCRIPTION: &'static str = "    ";
    const RULE: &'static str = "────────";

    fn paragraph(&self, runs: &[Run<'_>], indent: usize) -> String {
        self.prose(&self.lines(runs, 0), indent)
    }

    fn heading(&self, level: usize, runs: &[Run<'_>], indent: usize) -> String {
        let text = self.prose(&self.lines(runs, BOLD), indent + level + 1);
        let signs = Line::new(&"#".repeat(level), DIM).unwrapped() + " ";
        layout::indent(&text, &signs, &" ".repeat(level + 1))
    }

    fn code(&self, code: &str, _: &str) -> String {
        let styled = |line: &str| {
            let pieces = line.split('\t').map(|piece| self.marked(Line::new(piece, CODE)));
            Vec::from_iter(pieces.map(|piece| piece.unwrapped())).join("\t")
        };
        let lines = Vec::from_iter(code.split('\n').map(styled));
        layout::indent(&lines.join("\n"), CODE_INDENT, CODE_INDENT)
    }

    fn table(&self, grid: &Grid<'_>, indent: usize) -> String {
        table::write(self, grid, self.width.saturating_sub(indent).max(MIN_WIDTH))
    }
}

impl Terminal<'_> {
    fn prose(&self, lines: &[Line], indent: usize) -> String {
        let width = self.width.min(MAX_PROSE_WIDTH).saturating_sub(indent).max(MIN_WIDTH);
        let rows = lines.iter().flat_map(|line| line.wrap(width));
        Vec::from_iter(rows.map(|(row, _)| row)).join("\n")
    }

    /// Each line of the runs that is not blank. All of it has the `added` styles too.
    fn lines(&self, runs: &[Run<'_>], added: Styles) -> Vec<Line> {
        let line = |runs: &[Run<'_>]| {
            let (mut line, mut last_look) = (Line::default(), Look::default());
            for runs in by_link(runs) {
                let link = runs[0].look.link.and_then(|number| self.link_number(number));
                let styles = if link.is_some() { added | UNDERLINED } else { added };
                for run in runs {
                    let begins =
                        |(style, _): &&(Style, _)| run.look.has(*style) && !last_look.has(*style);
                    line.push(SIGNS.iter().find(begins).map_or("", |(_, sign)| sign), DIM);
                    self.push(&mut line, run, styles);
                    last_look = run.look;
                }
                line.push(&link.unwrap_or_default(), DIM);
            }
            self.marked(line)
        };
        let lines = runs.split(|run| run.inline == Inline::LineBreak).map(line);
        lines.filter(|line| !line.text.trim().is_empty()).collect()
    }

    fn push(&self, line: &mut Line, Run { inline, look }: &Run<'_>, added: Styles) {
        let own = STYLES.iter().filter(|(style, _)| look.has(*style));
        let styles = own.fold(added, |all, (_, style)| all | style);
        match *inline {
            Inline::Text(" ") if line.text.is_empty() => {}
            Inline::Text(text) => line.push(text, styles),
            Inline::Image(number) => {
                let label = format!("Image {}", self.article.alt(number));
                let link = self.link_number(number).unwrap_or_default();
                line.push(&format!("({}){link}", label.trim_end()), DIM);
            }
            Inline::ListMarker(number) => line.push(&list_marker(number), added),
            Inline::Anchor(_) | Inline::LineBreak => {}
        }
    }

    /// Such as `[3]`, for the third address in the list at the end.
    fn link_number(&self, reference: u32) -> Option<String> {
        let address_of = |url: &str, fragment: &str| Some(reading_address(url, fragment));
        let address = self.article.address(reference, &address_of)?;
        let mut links = self.links.borrow_mut();
        let next = links.len() + 1;
        Some(format!("[{}]", links.entry(address).or_insert(next)))
    }

    fn marked(&self, mut line: Line) -> Line {
        (self.matches)(&line.text).into_iter().for_each(|bytes| line.add_style(bytes, MATCH));
        line
    }
}
