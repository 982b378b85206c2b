//! Cuts a page's main text into passages: one for each heading or defined term.

use std::ops::Range;

use super::fold::{ZERO_WIDTH_SPACE, is_chinese_or_japanese};
use crate::store::search::outline::{Heading, Outline};

/// What stands under one heading, up to the next.
pub(super) struct Passage<'a> {
    /// `None` for the text above the first heading.
    pub(super) heading: Option<&'a Heading>,
    /// Begins with the heading's own words.
    pub(super) text: String,
}

pub(super) fn passages<'a>(page: &'a Outline, title: Option<&str>) -> Vec<Passage<'a>> {
    // A format 1 crawl does not know the main text, so all but the title stands in for it.
    let title_end = title.filter(|it| page.text.starts_with(it)).map_or(0, str::len);
    let whole = title_end..page.text.len();
    let mut main = page.main_text.as_deref().unwrap_or(std::slice::from_ref(&whole));

    let headings = [None].into_iter().chain(page.headings.iter().map(Some));
    let ends = page.headings.iter().map(|it| it.start).chain([page.text.len()]);
    let passage = |(heading, end): (Option<&'a Heading>, usize)| {
        let start = heading.map_or(0, |it| it.start);
        main = &main[main.partition_point(|range| range.end <= start)..];
        let inside = main.iter().take_while(|range| range.start < end);
        let text = join(&page.text, inside.map(|range| range.start.max(start)..range.end.min(end)));
        Passage { heading, text }
    };
    headings.zip(ends).map(passage).collect()
}

fn join(whole: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let (mut text, mut previous_end) = (String::new(), None);
    for range in ranges {
        let piece = whole.get(range.clone()).unwrap_or_default();
        if let Some(left_out) = previous_end.and_then(|end| whole.get(end..range.start)) {
            // What is left out inside a line is the reading that ruby puts above a word.
            text.push(match (left_out.contains('\n'), is_chinese_or_japanese(piece)) {
                (true, _) => '\n',
                (false, true) => ZERO_WIDTH_SPACE,
                (false, false) => ' ',
            });
        }
        text.push_str(piece);
        previous_end = Some(range.end);
    }
    text
}
