//! The structure of a page's main text. It is kept as marks on the page's text, which is stored
//! anyway, and [`blocks`] puts the two together again.

use std::mem::take;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::words::is_unspaced;

/// Elements that nest deeper than this get no marks, and their text joins their parent's.
pub(super) const MAX_DEPTH: usize = 32;

/// Each mark with the byte of the page's text at which it stands, in the order of the page.
pub(crate) type Marks = Vec<(u32, Mark)>;

/// The start of an element, or something that the page's text does not show. Marks are stored by
/// their position in this list, so new ones go at its end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mark {
    /// Ends the innermost open mark.
    End,
    Block(Container),
    Style(Style),
    /// With the number of the page's reference that has its address.
    Link(u32),
    /// A `q`, round which a browser draws quotation marks.
    Quotation,
    CodeBlock(Box<CodeBlock>),
    /// With the number of the page's reference that has its address and its `alt`.
    Image(u32),
    /// The box of a task list's item, with whether it is checked.
    TaskBox(bool),
    Rule,
    /// What the space or line end that follows in the text really is.
    Joint(Joint),
    /// With its position among the page's anchors.
    Anchor(u32),
    /// The end of the element that has this anchor, if that holds a heading or a term.
    WrapperEnd(u32),
}

impl Mark {
    /// Whether a [`Mark::End`] belongs to it.
    pub(crate) fn has_end(&self) -> bool {
        use Mark::*;
        matches!(self, Block(_) | Style(_) | Link(_) | Quotation | CodeBlock(_))
    }

    /// Whether it takes room in a line, though the page's text has nothing for it.
    fn is_drawn(&self) -> bool {
        matches!(self, Self::Quotation | Self::Image(_) | Self::TaskBox(_))
    }
}

/// An element that holds blocks.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Container {
    Heading(u8),
    Quote,
    List(Option<Numbering>),
    /// With its number, if the page gives it one.
    Item(Option<u16>),
    Table,
    Row {
        /// It is the first of a `thead`, `tbody` or `tfoot`, which no cell above reaches into.
        begins_group: bool,
    },
    Cell {
        is_header: bool,
        columns: u16,
        rows: u16,
    },
    /// A `dt`.
    Term,
    /// A `dd`.
    Description,
    /// A box beside the running text, such as a note or a warning.
    Callout,
}

/// How an `ol` counts its items.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Numbering {
    pub(crate) start: Option<u16>,
    pub(crate) is_reversed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Style {
    Strong,
    Emphasis,
    Deleted,
    Superscript,
    Subscript,
    Code,
}

/// A `pre`, with the white space that the page's text has lost.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CodeBlock {
    /// Empty if the page does not say.
    pub(crate) language: String,
    pub(crate) text: String,
}

/// What a reader sees between two pieces of text, weakest first.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Joint {
    #[default]
    Nothing,
    Space,
    LineBreak,
    NewParagraph,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Block<'a> {
    Paragraph(Vec<Run<'a>>),
    Code(&'a CodeBlock),
    Rule,
    Container(Container, Vec<Block<'a>>),
}

/// A piece of a paragraph that looks the same throughout.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Run<'a> {
    pub(crate) inline: Inline<'a>,
    pub(crate) look: Look,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Inline<'a> {
    Text(&'a str),
    Image(u32),
    LineBreak,
    /// With its position among the page's anchors. It stands at the start of its line.
    Anchor(u32),
    /// An item's number, or else a bullet, where a list has to fit into one line.
    ListMarker(Option<usize>),
}

/// The styles and the link that a run lies in.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Look {
    styles: u8,
    pub(crate) link: Option<u32>,
}

impl Look {
    pub(crate) fn has(self, style: Style) -> bool {
        self.styles & 1 << style as u8 != 0
    }

    pub(crate) fn with(self, style: Style) -> Self {
        Self { styles: self.styles | 1 << style as u8, ..self }
    }

    pub(crate) fn without(self, style: Style) -> Self {
        Self { styles: self.styles & !(1 << style as u8), ..self }
    }

    fn shared_with(self, other: Self) -> Self {
        let link = self.link.filter(|_| self.link == other.link);
        Self { styles: self.styles & other.styles, link }
    }
}

/// The main text as blocks. `main_text` are its bytes of `text`. Without marks, each line is a
/// paragraph.
pub(crate) fn blocks<'a>(
    text: &'a str,
    mut main_text: &[Range<usize>],
    marks: impl Iterator<Item = &'a (u32, Mark)>,
) -> Vec<Block<'a>> {
    let mut builder = Builder::default();
    let (mut reached, mut last_end) = (0, 0);
    let ends = marks.map(|(offset, mark)| (*offset as usize, Some(mark)));
    for (offset, mark) in ends.chain([(text.len(), None)]) {
        while let Some(range) = main_text.first().filter(|range| range.start < offset) {
            let piece =
                text.get(range.start.max(reached)..range.end.min(offset)).unwrap_or_default();
            if range.start >= reached {
                builder.pass_over(text.get(last_end..range.start).unwrap_or_default(), piece);
            }
            builder.text(piece);
            if range.end > offset {
                break;
            }
            (last_end, main_text) = (range.end, &main_text[1..]);
        }
        reached = reached.max(offset);
        // What was left out lies before a drawn mark, not between that and the text after it.
        let is_between_ranges = main_text.first().is_none_or(|range| range.start >= offset);
        if is_between_ranges && offset > last_end && mark.is_some_and(Mark::is_drawn) {
            builder.pass_over(text.get(last_end..offset).unwrap_or_default(), "");
            last_end = offset;
        }
        mark.into_iter().for_each(|mark| builder.mark(mark));
    }
    builder.finish()
}

/// What the end of an open mark goes back to.
enum Outer<'a> {
    /// The mark's container, the blocks before it, and the look outside it.
    Blocks(Container, Vec<Block<'a>>, Look),
    Look(Look),
    /// With the closing quotation mark.
    Quotation(&'static str),
    /// The page's text counts again, after this code block has stood in for it.
    Text(&'a CodeBlock),
}

#[derive(Default)]
struct Builder<'a> {
    open: Vec<Outer<'a>>,
    blocks: Vec<Block<'a>>,
    runs: Vec<Run<'a>>,
    look: Look,
    /// What stands between the last run and the next.
    joint: Joint,
    /// What a mark has said of the next space or line end.
    marked_joint: Option<Joint>,
    /// The anchors that no text has followed yet.
    waiting_anchors: Vec<u32>,
    /// Those of the current line, which begins at `runs[line_start]`.
    line_anchors: Vec<u32>,
    line_start: usize,
}

impl<'a> Builder<'a> {
    fn mark(&mut self, mark: &'a Mark) {
        match *mark {
            Mark::End => self.end(),
            // Only a damaged file nests deeper.
            Mark::Block(_) | Mark::Quotation if self.open.len() > MAX_DEPTH => {
                self.begin_look(self.look);
            }
            Mark::Block(container) => {
                self.end_paragraph();
                self.open.push(Outer::Blocks(container, take(&mut self.blocks), self.look));
                if container == Container::Term {
                    self.look = self.look.with(Style::Strong);
                }
            }
            Mark::Style(style) => self.begin_look(self.look.with(style)),
            Mark::Link(number) => self.begin_look(Look { link: Some(number), ..self.look }),
            Mark::Quotation => {
                let outer = self.open.iter().filter(|open| matches!(open, Outer::Quotation(_)));
                let (opening, closing) = [("“", "”"), ("‘", "’")][outer.count() % 2];
                self.add_run(Inline::Text(opening));
                self.open.push(Outer::Quotation(closing));
            }
            Mark::CodeBlock(ref code) => self.open.push(Outer::Text(code)),
            Mark::Anchor(number) => self.waiting_anchors.push(number),
            Mark::WrapperEnd(_) => {}
            Mark::Image(number) => self.add_run(Inline::Image(number)),
            Mark::TaskBox(checked) => {
                self.add_run(Inline::Text(if checked { "☑" } else { "☐" }))
            }
            Mark::Rule => self.add_block(Block::Rule),
            Mark::Joint(joint) => {
                self.joint = self.joint.max(joint);
                self.marked_joint = Some(joint);
            }
        }
    }

    fn begin_look(&mut self, look: Look) {
        self.open.push(Outer::Look(std::mem::replace(&mut self.look, look)));
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Outer::Blocks(container, before, look)) => {
                if matches!(container, Container::Heading(_) | Container::Term) {
                    self.line_anchors.append(&mut self.waiting_anchors);
                }
                self.end_paragraph();
                self.look = look;
                let inner = std::mem::replace(&mut self.blocks, before);
                // A site of notes may give that class to each whole page.
                let is_h1 =
                    |block: &Block<'_>| matches!(block, Block::Container(Container::Heading(1), _));
                match container == Container::Callout && inner.iter().any(is_h1) {
                    true => self.blocks.extend(inner),
                    false => self.blocks.push(Block::Container(container, inner)),
                }
            }
            Some(Outer::Look(look)) => self.look = look,
            Some(Outer::Quotation(closing)) => self.add_run(Inline::Text(closing)),
            Some(Outer::Text(code)) => self.add_block(Block::Code(code)),
            None => {}
        }
    }

    /// Notes that `left_out` is no main text, and that the main text goes on with `next`.
    fn pass_over(&mut self, left_out: &str, next: &str) {
        self.joint = self.joint.max(match () {
            // Only a space or a line end was left out, and a mark has said what that is.
            () if left_out.len() <= 1 && self.marked_joint.is_some() => Joint::Nothing,
            () if left_out.contains('\n') => Joint::NewParagraph,
            // It was a ruby reading, in the middle of a word.
            () if next.starts_with(is_unspaced) => Joint::Nothing,
            () => Joint::Space,
        });
    }

    fn text(&mut self, text: &'a str) {
        if text.is_empty() || matches!(self.open.last(), Some(Outer::Text(_))) {
            return;
        }
        let text = match self.marked_joint.take() {
            Some(_) => text.strip_prefix([' ', '\n']).unwrap_or(text),
            None => text,
        };
        for (number, line) in text.split('\n').enumerate() {
            if number > 0 {
                self.joint = Joint::NewParagraph;
            } else if line.starts_with(' ') {
                self.joint = self.joint.max(Joint::Space);
            }
            let line = line.trim_start_matches(' ');
            if !line.is_empty() {
                self.add_run(Inline::Text(line));
            }
        }
    }

    fn add_run(&mut self, inline: Inline<'a>) {
        let look = self.look;
        let between = |inline, last: &Run<'_>| Run { inline, look: look.shared_with(last.look) };
        match (take(&mut self.joint), self.runs.last()) {
            (Joint::NewParagraph, _) => self.end_paragraph(),
            (Joint::LineBreak, Some(last)) => {
                self.runs.push(between(Inline::LineBreak, last));
                self.end_line();
            }
            (Joint::Space, Some(last)) => self.runs.push(between(Inline::Text(" "), last)),
            _ => {}
        }
        self.line_anchors.append(&mut self.waiting_anchors);
        self.runs.push(Run { inline, look });
    }

    fn add_block(&mut self, block: Block<'a>) {
        self.end_text();
        self.blocks.push(block);
    }

    fn end_line(&mut self) {
        let run = |number| Run { inline: Inline::Anchor(number), look: Look::default() };
        self.runs.splice(self.line_start..self.line_start, self.line_anchors.drain(..).map(run));
        self.line_start = self.runs.len();
    }

    fn end_paragraph(&mut self) {
        self.end_line();
        self.line_start = 0;
        if !self.runs.is_empty() {
            self.blocks.push(Block::Paragraph(take(&mut self.runs)));
        }
    }

    /// Ends the paragraph, and gives the anchors that still wait for text one of their own.
    fn end_text(&mut self) {
        self.end_paragraph();
        self.line_anchors = take(&mut self.waiting_anchors);
        self.end_paragraph();
    }

    fn finish(mut self) -> Vec<Block<'a>> {
        (0..self.open.len()).for_each(|_| self.end());
        self.end_text();
        self.blocks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored crawls hold these bytes, so a change to them needs a migration.
    #[test]
    fn marks_are_stored_as_they_always_were() {
        let numbering = Numbering { start: Some(7), is_reversed: true };
        let code = CodeBlock { language: "c".into(), text: ";".into() };
        let cell = Container::Cell { is_header: true, columns: 2, rows: 3 };
        let stored: [(Mark, &[u8]); 21] = [
            (Mark::End, &[0]),
            (Mark::Block(Container::Heading(2)), &[1, 0, 2]),
            (Mark::Block(Container::Quote), &[1, 1]),
            (Mark::Block(Container::List(Some(numbering))), &[1, 2, 1, 1, 7, 1]),
            (Mark::Block(Container::Item(Some(7))), &[1, 3, 1, 7]),
            (Mark::Block(Container::Table), &[1, 4]),
            (Mark::Block(Container::Row { begins_group: true }), &[1, 5, 1]),
            (Mark::Block(cell), &[1, 6, 1, 2, 3]),
            (Mark::Block(Container::Term), &[1, 7]),
            (Mark::Block(Container::Description), &[1, 8]),
            (Mark::Block(Container::Callout), &[1, 9]),
            (Mark::Style(Style::Code), &[2, 5]),
            (Mark::Link(7), &[3, 7]),
            (Mark::Quotation, &[4]),
            (Mark::CodeBlock(Box::new(code)), &[5, 1, b'c', 1, b';']),
            (Mark::Image(7), &[6, 7]),
            (Mark::TaskBox(true), &[7, 1]),
            (Mark::Rule, &[8]),
            (Mark::Joint(Joint::NewParagraph), &[9, 3]),
            (Mark::Anchor(7), &[10, 7]),
            (Mark::WrapperEnd(7), &[11, 7]),
        ];
        for (mark, bytes) in stored {
            assert_eq!(postcard::from_bytes(bytes), Ok(mark));
        }
    }
}
