//! Decides which of a page's sections and definitions are passages, and which text is whose.
//!
//! They are those that `read` shows, with two corrections:
//!
//! - A heading such as "Note", or one that the page repeats, begins no passage unless it has an
//!   anchor. Its text belongs to the section round it.
//! - A list of options or parameters often has no anchors. Each of its definitions is still a
//!   passage, and so is a table with a caption. A hit there links to the heading above.

use std::ops::Range;

use hashbrown::HashMap;

use crate::page::content::Marks;
use crate::sort::IndirectSort;
use crate::store::search::outline::Outline;
use crate::store::sections::{Entry, Nesting, Section};

const BOX_HEADINGS: [&str; 8] =
    ["note", "tip", "hint", "important", "attention", "caution", "warning", "danger"];
/// A page with fewer such definitions has no list to look things up in.
const MIN_TERMS: usize = 3;
/// A term that a page has more often than this is a label, such as "Example".
const MAX_REPEATS: usize = 3;
/// A longer term, in bytes, is a sentence.
const MAX_TERM_LENGTH: usize = 200;

/// The bytes of the page's text that a passage is made of, and what it is called.
#[derive(Default)]
pub(super) struct Extent {
    /// From its first byte to its last, with the passages that lie inside.
    pub(super) whole: Range<usize>,
    /// What is left without those.
    pub(super) own: Vec<Range<usize>>,
    /// The position in [`Outline::headings`] of the heading that a hit links to.
    pub(super) heading_index: Option<usize>,
    /// The bytes of the term or the caption that begins the passage, if it is not that heading.
    pub(super) term: Option<Range<usize>>,
}

/// Returns the page as a whole, and then its passages in the order of the text.
pub(super) fn extents(page: &Outline, marks: &Marks) -> Vec<Extent> {
    let nesting = Nesting::new(marks, page.text.len());
    let sections = nesting.sections(&page.headings);
    let without_anchor = sections.iter().filter(|section| section.anchor.is_none());
    let repeats = count(without_anchor.map(|section| section.heading.as_str()));
    let is_box = |Section { heading, anchor, depth, .. }: &Section| {
        let is_named_so = || BOX_HEADINGS.iter().any(|name| name.eq_ignore_ascii_case(heading));
        anchor.is_none() && *depth > 0 && (repeats[heading.as_str()] > 1 || is_named_so())
    };
    let of_section = |Section { heading_index, part, .. }: &Section| Extent {
        whole: page.headings[*heading_index].start..part.end.text,
        heading_index: Some(*heading_index),
        ..Extent::default()
    };
    let mut extents = vec![Extent { whole: 0..page.text.len(), ..Extent::default() }];
    extents.extend(sections.iter().filter(|section| !is_box(section)).map(of_section));
    extents.extend(entries_without_anchor(page, &nesting));
    extents.indirect_sort_by_key(|extent| extent.whole.start);
    share_out(&mut extents);
    extents
}

fn entries_without_anchor(page: &Outline, nesting: &Nesting<'_>) -> Vec<Extent> {
    let text = |entry: &Entry| page.text.get(entry.name.clone()).unwrap_or_default();
    let mut entries = nesting.entries();
    let repeats = count(entries.iter().map(text));
    let headings = count(page.headings.iter().map(|heading| heading.text.as_str()));
    entries.retain(|entry| {
        let next = page.headings.partition_point(|heading| heading.start < entry.name.start);
        let has_anchor = page.headings.get(next).is_some_and(|next| next.start < entry.name.end);
        let is_line = text(entry).starts_with('\n') || entry.name.start == 0;
        // Labels such as "Returns:" divide an entry, and a table of contents repeats the headings.
        let name = text(entry).trim();
        let is_label = repeats[text(entry)] > MAX_REPEATS
            || name.ends_with(':')
            || headings.contains_key(name);
        is_line && !has_anchor && !is_label && (1..=MAX_TERM_LENGTH).contains(&name.len())
    });
    let has_list = entries.iter().filter(|entry| !entry.is_table).count() >= MIN_TERMS;
    let extent = |entry: &Entry| {
        let start = entry.name.end - text(entry).trim_start().len();
        Extent { whole: start..entry.end, term: Some(start..entry.name.end), ..Extent::default() }
    };
    entries.iter().filter(|entry| entry.is_table || has_list).map(extent).collect()
}

/// Gives each byte to the innermost passage that has it, and each term the heading that it is under.
fn share_out(extents: &mut [Extent]) {
    let (mut open, mut reached) = (Vec::<usize>::new(), 0);
    for next in 0..=extents.len() {
        let start = extents.get(next).map_or(usize::MAX, |extent| extent.whole.start);
        while let Some(&innermost) = open.last() {
            let Extent { whole, own, .. } = &mut extents[innermost];
            let end = whole.end.min(start);
            own.extend((reached < end).then_some(reached..end));
            reached = reached.max(end);
            if whole.end > start {
                break;
            }
            open.pop();
        }
        let above = open.last().and_then(|&outer| extents[outer].heading_index);
        if let Some(extent) = extents.get_mut(next) {
            extent.heading_index = extent.heading_index.or(above);
            open.push(next);
        }
    }
}

fn count<'a>(texts: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts
}
