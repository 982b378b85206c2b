//! Cuts a page's main text into passages, so that a hit can point to the section that answers.

use std::borrow::Cow;
use std::ops::Range;

use super::fold::{ZERO_WIDTH_SPACE, is_chinese_or_japanese};
use super::sections::Start;
use crate::store::search::outline::Outline;

/// The main text from one heading or term up to the next.
#[derive(Default)]
pub(super) struct Passage<'a> {
    /// The heading or term. This is `None` for the text above the first heading.
    pub(super) name: Option<Cow<'a, str>>,
    /// The position in [`Outline::headings`] of the heading that a hit leads to.
    pub(super) heading_index: Option<usize>,
    /// If the name is a term below that heading, the byte of the page's text at which it begins. No
    /// link can lead there.
    pub(super) term_start: Option<usize>,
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
                let min_length = if self.term_start.is_some() { name.len() } else { 0 };
                line_ends.find(|&end| end >= min_length)? + 1
            }
        };
        (!self.text[start..].trim_end().is_empty()).then_some(start)
    }
}

/// Returns the text above the first heading, even if it is empty, and then a passage per start.
pub(super) fn split<'a>(
    page: &'a Outline,
    title: Option<&str>,
    starts: &[Start],
) -> Vec<Passage<'a>> {
    // A database in format 1 does not record which text is the main text. Everything after the
    // title is used instead.
    let title_end = title.filter(|title| page.text.starts_with(title)).map_or(0, str::len);
    let after_title = title_end..page.text.len();
    let mut main_ranges = page.main_text.as_deref().unwrap_or(std::slice::from_ref(&after_title));

    let ends = starts.iter().map(|start| start.offset).chain([page.text.len()]);
    let passage = |(start, end): (Option<&Start>, usize)| {
        let offset = start.map_or(0, |start| start.offset);
        main_ranges = &main_ranges[main_ranges.partition_point(|range| range.end <= offset)..];
        let overlapping = main_ranges.iter().take_while(|range| range.start < end);
        let clipped = overlapping.map(|range| range.start.max(offset)..range.end.min(end));
        let text = join_ranges(&page.text, clipped);
        let Some(Start { heading_index, term, .. }) = start else {
            return Passage { text, ..Passage::default() };
        };
        let name = match term {
            Some(term) => page.text[term.clone()].replace('\n', " ").into(),
            None => page.headings[*heading_index].text.as_str().into(),
        };
        Passage {
            name: Some(name),
            heading_index: Some(*heading_index),
            term_start: term.as_ref().map(|term| term.start),
            text,
        }
    };
    [None].into_iter().chain(starts.iter().map(Some)).zip(ends).map(passage).collect()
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
