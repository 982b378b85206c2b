//! Builds paragraphs, lists and tables from a page's text and its marks, for whatever shows the page.

use std::mem::take;
use std::ops::Range;

use super::{CodeBlock, Container, Joint, MAX_DEPTH, Mark, Style};
use crate::page::words::is_unspaced;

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
