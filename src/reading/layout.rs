//! Blocks as lines of text. Lists and quotes are laid out as in Markdown, whatever the notation.

use super::list::{self, Item};
use super::table::{self, Grid};
use super::{Article, runs};
use crate::page::content::{Block, Container, Run};

/// How the blocks that hold no others are written. Each is given the number of columns by which it
/// will be indented, and is empty if it has nothing to show.
pub(super) trait Notation {
    /// What each line of a quote begins with.
    const QUOTE: &str;
    /// Likewise for a term's description.
    const DESCRIPTION: &str;
    const RULE: &str;

    fn paragraph(&self, runs: &[Run<'_>], indent: usize) -> String;
    fn heading(&self, level: usize, runs: &[Run<'_>], indent: usize) -> String;
    fn code(&self, code: &str, language: &str) -> String;
    fn table(&self, grid: &Grid<'_>, indent: usize) -> String;
}

/// The blocks with a blank line between them, and a line end after the last.
pub(super) fn write(article: &Article, blocks: &[Block<'_>], notation: &impl Notation) -> String {
    let text = Layout::new(article, notation, 0).of(blocks).join("\n\n");
    if text.is_empty() { text } else { text + "\n" }
}

/// Writes the blocks of one container.
struct Layout<'a, N> {
    article: &'a Article,
    notation: &'a N,
    indent: usize,
    written: Vec<String>,
    /// How many blocks had been written when the last list ended.
    list_end: Option<usize>,
    /// Whether that list's markers were `+` or `1)`. Markdown joins two lists that follow each other,
    /// unless their markers differ.
    has_other_markers: bool,
}

impl<'a, N: Notation> Layout<'a, N> {
    fn new(article: &'a Article, notation: &'a N, indent: usize) -> Self {
        let written = Vec::new();
        Self { article, notation, indent, written, list_end: None, has_other_markers: false }
    }

    /// The text of each block that has any.
    fn of(mut self, blocks: &[Block<'_>]) -> Vec<String> {
        blocks.iter().for_each(|block| self.add(block));
        self.written
    }

    fn nested(&self, blocks: &[Block<'_>], indent: usize) -> Vec<String> {
        Self::new(self.article, self.notation, self.indent + indent).of(blocks)
    }

    fn add(&mut self, block: &Block<'_>) {
        let (article, notation) = (self.article, self.notation);
        let prefixed = |inner, prefix: &str| {
            indent(&self.nested(inner, prefix.chars().count()).join("\n\n"), prefix, prefix)
        };
        let text = match block {
            Block::Paragraph(runs) => notation.paragraph(&article.paragraph(runs), self.indent),
            Block::Code(block) => runs::code(block)
                .map(|code| notation.code(&code, &block.language))
                .unwrap_or_default(),
            Block::Rule => N::RULE.to_owned(),
            Block::Container(Container::Heading(level), inner) => notation.heading(
                usize::from(*level).clamp(1, 6),
                &article.heading(inner),
                self.indent,
            ),
            Block::Container(Container::Quote | Container::Callout, inner) => {
                prefixed(inner, N::QUOTE)
            }
            Block::Container(Container::Description, inner) if !N::DESCRIPTION.is_empty() => {
                prefixed(inner, N::DESCRIPTION)
            }
            Block::Container(Container::List(numbering), inner) => {
                let (lead, items) = list::items(*numbering, inner);
                lead.iter().for_each(|block| self.add(block));
                return self.add_list(&items);
            }
            Block::Container(Container::Table, inner) if table::holds_data(inner) => {
                table::captions(inner).for_each(|caption| self.add(caption));
                notation.table(&Grid::new(inner), self.indent)
            }
            // A table that only lays the page out, or a part whose list or table is not shown.
            Block::Container(_, inner) => return inner.iter().for_each(|block| self.add(block)),
        };
        self.written.extend(Some(text).filter(|text| !text.is_empty()));
    }

    fn add_list(&mut self, items: &[Item<'_, '_>]) {
        let items = items
            .iter()
            .map(|item| (item.number, self.nested(item.blocks, marker(item.number, false).len())));
        // An empty item still takes its number.
        let items: Vec<_> =
            items.filter(|(number, blocks)| number.is_some() || !blocks.is_empty()).collect();
        if items.iter().all(|(_, blocks)| blocks.is_empty()) {
            return;
        }
        let is_tight = items.iter().all(|(_, blocks)| match blocks.as_slice() {
            // Only such a list may begin right below a line of text.
            [first, second] => {
                !first.contains('\n') && (second.starts_with("- ") || second.starts_with("1. "))
            }
            others => others.len() <= 1,
        });
        let between = if is_tight { "\n" } else { "\n\n" };
        let mut is_other = self.list_end == Some(self.written.len()) && !self.has_other_markers;
        let mut expected = items[0].0;
        let write_item = |(number, blocks): &(Option<usize>, Vec<String>)| {
            // A viewer counts up from a list's first number, so a jump has to begin another list.
            is_other ^= *number != expected;
            expected = number.map(|number| number + 1);
            let marker = marker(*number, is_other);
            match blocks.is_empty() {
                true => marker.trim_end().to_owned(),
                false => indent(&blocks.join(between), &marker, &" ".repeat(marker.len())),
            }
        };
        self.written.push(items.iter().map(write_item).collect::<Vec<_>>().join(between));
        (self.list_end, self.has_other_markers) = (Some(self.written.len()), is_other);
    }
}

fn marker(number: Option<usize>, is_other: bool) -> String {
    match (number, is_other) {
        (None, false) => "- ".to_owned(),
        (None, true) => "+ ".to_owned(),
        (Some(number), false) => format!("{number}. "),
        (Some(number), true) => format!("{number}) "),
    }
}

/// Puts `first` before the first line, and `rest` before the others.
pub(super) fn indent(text: &str, first: &str, rest: &str) -> String {
    let mut indented = String::with_capacity(text.len() + first.len());
    for (number, line) in text.lines().enumerate() {
        let prefix = if number == 0 { first } else { rest };
        let prefix = if line.is_empty() { prefix.trim_end() } else { prefix };
        indented.extend([if number == 0 { "" } else { "\n" }, prefix, line]);
    }
    indented
}
