//! The structure of a page's main text. It is kept as marks on the page's text, which is stored
//! anyway, and [`blocks()`] puts the two together again.

mod blocks;

use serde::{Deserialize, Serialize};

pub(crate) use self::blocks::{Block, Inline, Look, Run, blocks};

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
