//! The items of a list, with the numbers that a browser gives them.

use crate::page::content::{Block, Container, Numbering};

pub(crate) struct Item<'b, 't> {
    /// `None` in a list of bullets.
    pub(crate) number: Option<usize>,
    pub(crate) blocks: &'b [Block<'t>],
}

/// A list's blocks before its first item, and its items with their numbers. Anything else that
/// stands in no item, as a nested list often does, joins the item before it.
pub(crate) fn items<'b, 't>(
    numbering: Option<Numbering>,
    inner: &'b [Block<'t>],
) -> (&'b [Block<'t>], Vec<Item<'b, 't>>) {
    let is_item = |block: &Block<'_>| matches!(block, Block::Container(Container::Item(_), _));
    let (lead, rest) = inner.split_at(inner.iter().position(is_item).unwrap_or(inner.len()));
    let parts = rest.chunk_by(|_, next| !is_item(next));
    let is_reversed = numbering.is_some_and(|numbering| numbering.is_reversed);
    let (default_start, step) = if is_reversed { (parts.clone().count(), -1) } else { (1, 1) };
    let mut next = numbering.map(|numbering| numbering.start.map_or(default_start, usize::from));
    let numbered = |blocks: &'b [Block<'t>]| {
        let number = match blocks[0] {
            Block::Container(Container::Item(Some(value)), _) => next.and(Some(value.into())),
            _ => next,
        };
        next = number.map(|number| number.saturating_add_signed(step));
        Item { number, blocks }
    };
    (lead, parts.map(numbered).collect())
}
