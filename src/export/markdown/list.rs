//! A list as Markdown, with the numbers that a browser gives its items.

use super::inline::Inlines;
use super::{blocks, indent};
use crate::page::content::{Block, Container, Numbering};

pub(super) struct Item<'b, 't> {
    /// `None` in a list of bullets.
    pub(super) number: Option<usize>,
    pub(super) blocks: &'b [Block<'t>],
}

/// `is_alternative` chooses `+` and `1)` over `-` and `1.`, and is left as the last item has it.
pub(super) fn write(
    items: &[Item<'_, '_>],
    is_alternative: &mut bool,
    inlines: Inlines<'_>,
) -> String {
    let items = items.iter().map(|item| (item.number, blocks(item.blocks, inlines)));
    // An empty item still takes its number.
    let items: Vec<_> =
        items.filter(|(number, blocks)| number.is_some() || !blocks.is_empty()).collect();
    if items.iter().all(|(_, blocks)| blocks.is_empty()) {
        return String::new();
    }
    let is_tight = items.iter().all(|(_, blocks)| match blocks.as_slice() {
        // Only such a list may begin right below a line of text.
        [first, second] => {
            !first.contains('\n') && (second.starts_with("- ") || second.starts_with("1. "))
        }
        others => others.len() <= 1,
    });
    let between = if is_tight { "\n" } else { "\n\n" };
    let mut expected = items[0].0;
    let write_item = |(number, blocks): &(Option<usize>, Vec<String>)| {
        // A viewer counts up from a list's first number, so a jump has to begin another list.
        *is_alternative ^= *number != expected;
        expected = number.map(|number| number + 1);
        let marker = match (number, *is_alternative) {
            (None, false) => "- ".to_owned(),
            (None, true) => "+ ".to_owned(),
            (Some(number), false) => format!("{number}. "),
            (Some(number), true) => format!("{number}) "),
        };
        match blocks.is_empty() {
            true => marker.trim_end().to_owned(),
            false => indent(&blocks.join(between), &marker, &" ".repeat(marker.len())),
        }
    };
    items.iter().map(write_item).collect::<Vec<_>>().join(between)
}

/// A list's blocks before its first item, and its items with their numbers. Anything else that
/// stands in no item, as a nested list often does, joins the item before it.
pub(super) fn items<'b, 't>(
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
