//! A list as Markdown, with the numbers that a browser gives its items.

use super::inline::Inlines;
use super::{blocks, indent};
use crate::page::content::{Block, Container, Numbering};

struct Item {
    /// `None` in a list of bullets.
    number: Option<usize>,
    blocks: Vec<String>,
}

/// `is_alternative` chooses `+` and `1)` over `-` and `1.`, and is left as the last item has it.
pub(super) fn write(
    numbering: Option<Numbering>,
    inner: &[Block<'_>],
    is_alternative: &mut bool,
    inlines: Inlines<'_>,
) -> String {
    let items = items(numbering, inner, inlines);
    if items.iter().all(|item| item.blocks.is_empty()) {
        return String::new();
    }
    let is_tight = items.iter().all(|item| match item.blocks.as_slice() {
        // Only such a list may begin right below a line of text.
        [first, second] => {
            !first.contains('\n') && (second.starts_with("- ") || second.starts_with("1. "))
        }
        others => others.len() <= 1,
    });
    let between = if is_tight { "\n" } else { "\n\n" };
    let mut expected = items[0].number;
    let write_item = |Item { number, blocks }: &Item| {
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

fn items(numbering: Option<Numbering>, inner: &[Block<'_>], inlines: Inlines<'_>) -> Vec<Item> {
    // What stands in a list but in no item, as a nested list often does, joins the item before it.
    let is_item = |block: &Block<'_>| matches!(block, Block::Container(Container::Item(_), _));
    let parts = inner.chunk_by(|_, next| !is_item(next));
    let Some(Numbering { start, is_reversed }) = numbering else {
        let items = parts.map(|part| Item { number: None, blocks: blocks(part, inlines) });
        return items.filter(|item| !item.blocks.is_empty()).collect();
    };
    let (default_start, step) = if is_reversed { (parts.clone().count(), -1) } else { (1, 1) };
    let mut next = start.map_or(default_start, usize::from);
    // An empty item still takes its number.
    let numbered = |part: &[Block<'_>]| {
        let number = match part[0] {
            Block::Container(Container::Item(Some(value)), _) => value.into(),
            _ => next,
        };
        next = number.saturating_add_signed(step);
        Item { number: Some(number), blocks: blocks(part, inlines) }
    };
    parts.map(numbered).collect()
}
