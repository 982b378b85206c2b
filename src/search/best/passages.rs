//! Cuts a page's main text into passages, so that a hit can point to the section that answers.
//! A new passage begins at each heading, and at each `dt` element that has an anchor.

use std::ops::Range;

use super::fold::{ZERO_WIDTH_SPACE, is_chinese_or_japanese};
use crate::store::search::outline::{Heading, Outline};

/// The main text from one heading up to the next.
pub(super) struct Passage<'a> {
    /// This is `None` for the text above the first heading.
    pub(super) heading: Option<&'a Heading>,
    /// The text begins with the heading's own words.
    pub(super) text: String,
}

/// Returns the text above the first heading, even if it is empty, and then a passage per heading.
pub(super) fn split<'a>(page: &'a Outline, title: Option<&str>) -> Vec<Passage<'a>> {
    // A database in format 1 does not record which text is the main text. Everything after the
    // title is used instead.
    let title_end = title.filter(|title| page.text.starts_with(title)).map_or(0, str::len);
    let after_title = title_end..page.text.len();
    let mut main_ranges = page.main_text.as_deref().unwrap_or(std::slice::from_ref(&after_title));

    let headings = [None].into_iter().chain(page.headings.iter().map(Some));
    let ends = page.headings.iter().map(|heading| heading.start).chain([page.text.len()]);
    let passage = |(heading, end): (Option<&'a Heading>, usize)| {
        let start = heading.map_or(0, |heading| heading.start);
        main_ranges = &main_ranges[main_ranges.partition_point(|range| range.end <= start)..];
        let overlapping = main_ranges.iter().take_while(|range| range.start < end);
        let clipped = overlapping.map(|range| range.start.max(start)..range.end.min(end));
        Passage { heading, text: join_ranges(&page.text, clipped) }
    };
    headings.zip(ends).map(passage).collect()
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
