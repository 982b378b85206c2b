//! Stretches of a page, by which its text, marks, references and headings are all cut alike.

use std::ops::Range;

/// A point of the page, as how much of each kind the reader has collected up to there.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cursor {
    pub(super) text: u32,
    pub(super) marks: u32,
    pub(super) references: u32,
    pub(super) sections: u32,
}

pub(super) type Span = Range<Cursor>;

pub(super) fn bytes(spans: &[Span]) -> f64 {
    spans.iter().map(|span| f64::from(span.end.text - span.start.text)).sum()
}

/// What is left of `spans`, which are in order, without the `holes`, which may overlap.
pub(super) fn subtract(spans: &[Span], mut holes: Vec<Span>) -> Vec<Span> {
    holes.sort_unstable_by_key(|hole| hole.start);
    let mut holes = holes.into_iter().filter(|hole| !hole.is_empty()).peekable();
    let (mut left, mut reached) = (Vec::new(), Cursor::default());
    for span in spans {
        reached = reached.max(span.start);
        while let Some(hole) = holes.next_if(|hole| hole.start < span.end) {
            left.extend((reached < hole.start).then_some(reached..hole.start));
            reached = reached.max(hole.end);
        }
        left.extend((reached < span.end).then_some(reached..span.end));
    }
    left
}

/// Those of `items` that lie in the spans. `count` gives their number up to a point of the page.
pub(super) fn within<T>(
    spans: &[Span],
    count: impl Fn(Cursor) -> u32,
    mut items: Vec<T>,
) -> Vec<T> {
    let (mut ahead, mut numbers) = (spans, 0..);
    items.retain(|_| {
        let number = numbers.next().unwrap_or_default();
        while ahead.first().is_some_and(|span| count(span.end) <= number) {
            ahead = &ahead[1..];
        }
        ahead.first().is_some_and(|span| count(span.start) <= number)
    });
    items
}

/// The bytes of the page's text that the spans cover, without a space or line end at their start.
pub(super) fn text_ranges(spans: &[Span], text: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for span in spans.iter().filter(|span| span.start.text < span.end.text) {
        let (start, end) = (span.start.text as usize, span.end.text as usize);
        match ranges.last_mut() {
            Some(last) if last.end == start => last.end = end,
            _ => ranges.push(start + usize::from(text[start..].starts_with([' ', '\n']))..end),
        }
    }
    ranges
}
