//! Cuts a page's main text into passages, so that a hit can point to the section that answers.

use std::borrow::Cow;
use std::ops::Range;

use super::fold::{ZERO_WIDTH_SPACE, is_chinese_or_japanese};
use super::sections::Extent;
use crate::store::search::outline::Outline;

/// The main text of a section or a definition, without the passages inside it.
pub(super) struct Passage<'a> {
    /// The heading or term. This is `None` for the text that is in no section.
    pub(super) name: Option<Cow<'a, str>>,
    pub(super) extent: Extent,
    /// The text begins with the name's own words.
    pub(super) text: String,
}

impl Passage<'_> {
    /// The byte of the text at which what follows the name begins. `None` if nothing does.
    pub(super) fn body_start(&self) -> Option<usize> {
        let start = match &self.name {
            None => 0,
            Some(name) => {
                // A term may have several lines, which its name joins with spaces.
                let mut line_ends = self.text.match_indices('\n').map(|(end, _)| end);
                let min_length = if self.extent.term.is_some() { name.len() } else { 0 };
                line_ends.find(|&end| end >= min_length)? + 1
            }
        };
        (!self.text[start..].trim_end().is_empty()).then_some(start)
    }
}

/// Returns a passage for each extent, even if it is empty.
pub(super) fn split<'a>(
    page: &'a Outline,
    title: Option<&str>,
    extents: Vec<Extent>,
) -> Vec<Passage<'a>> {
    // A database in format 1 does not record which text is the main text. Everything after the
    // title is used instead.
    let title_end = title.filter(|title| page.text.starts_with(title)).map_or(0, str::len);
    let after_title = title_end..page.text.len();
    let main_ranges = page.main_text.as_deref().unwrap_or(std::slice::from_ref(&after_title));

    let main_text_in = |bytes: Range<usize>| {
        let later = &main_ranges[main_ranges.partition_point(|range| range.end <= bytes.start)..];
        let overlapping = later.iter().take_while(move |range| range.start < bytes.end);
        overlapping.map(move |range| range.start.max(bytes.start)..range.end.min(bytes.end))
    };
    let passage = |extent: Extent| {
        let name = match &extent.term {
            Some(term) => Some(page.text[term.clone()].replace('\n', " ").into()),
            None => extent.heading_index.map(|index| page.headings[index].text.as_str().into()),
        };
        let text = join_ranges(&page.text, extent.own.iter().cloned().flat_map(main_text_in));
        Passage { name, extent, text }
    };
    extents.into_iter().map(passage).collect()
}

/// Concatenates ranges of a page's text, with one separator in place of each gap between them.
fn join_ranges(page_text: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let (mut joined, mut previous_end) = (String::new(), None);
    for range in ranges {
        let part = page_text.get(range.clone()).unwrap_or_default();
        if let Some(gap) = previous_end.and_then(|end| page_text.get(end..range.start)) {
            // A gap within a line is a ruby annotation, the pronunciation printed above a word. In
            // Chinese or Japanese it may be in mid-word, so it must not become a visible space.
            joined.push(match (gap.contains('\n'), is_chinese_or_japanese(part)) {
                (true, _) => '\n',
                (false, true) => ZERO_WIDTH_SPACE,
                (false, false) => ' ',
            });
        }
        joined.push_str(part);
        previous_end = Some(range.end);
    }
    joined
}
