//! Decides where a page's passages begin, and to which heading a hit in each of them leads.
//!
//! Mostly that is the page's headings and its anchored terms, with two corrections:
//!
//! - The heading of a box such as "Note" begins nothing. The box belongs to the text round it.
//! - A list of options or parameters often has no anchors. Each of its terms still begins a
//!   passage, and a hit there leads to the heading above the list.

use std::ops::Range;

use hashbrown::HashMap;

use crate::store::search::outline::{Heading, Outline};
use crate::store::search::terms::Terms;

const BOX_HEADINGS: [&str; 8] =
    ["note", "tip", "hint", "important", "attention", "caution", "warning", "danger"];
/// Fewer bold lines under one heading are more likely emphasis than a list of terms.
const MIN_TERMS_IN_LIST: usize = 3;
/// A longer bold line, in bytes, is a sentence.
const MAX_TERM_LENGTH: usize = 200;

/// Where a passage begins.
pub(super) struct Start {
    /// A byte of the page's text.
    pub(super) offset: usize,
    /// The position in [`Outline::headings`] of the heading that a hit leads to.
    pub(super) heading_index: usize,
    /// The bytes of the term that begins the passage, if it is not that heading.
    pub(super) term: Option<Range<usize>>,
}

/// Returns the starts in the order of the text.
pub(super) fn starts(page: &Outline, marked: &Terms) -> Vec<Start> {
    let without_anchor = page.headings.iter().filter(|heading| heading.anchor.is_none());
    let repeats = count(without_anchor.map(|heading| heading.text.as_str()));
    let is_box = |heading: &Heading| {
        heading.anchor.is_none()
            && (repeats[&*heading.text] > 1
                || BOX_HEADINGS.iter().any(|name| name.eq_ignore_ascii_case(&heading.text)))
    };
    let headings =
        page.headings.iter().enumerate().filter(|(index, heading)| *index == 0 || !is_box(heading));
    let headings: Vec<Start> = headings
        .map(|(heading_index, heading)| Start { offset: heading.start, heading_index, term: None })
        .collect();

    let terms = terms_without_anchor(page, &marked.bold);
    let is_anchored_term = |start: &Start| marked.anchored.binary_search(&start.offset).is_ok();
    let (mut starts, mut seen) = (Vec::new(), 0);
    // Each section is a heading and the anchored terms that follow it.
    for section in headings.chunk_by(|_, next| is_anchored_term(next)) {
        seen += section.len();
        let end = headings.get(seen).map_or(page.text.len(), |next| next.offset);
        let before = |offset: usize| terms.partition_point(|term| term.start < offset);
        let terms = &terms[before(section[0].offset)..before(end)];
        // The terms may instead be inside the anchored terms' definitions, as a setting's values
        // are. They are not if one of them comes first, and hardly if they are far more.
        let anchored = &section[1..];
        let is_list = terms.len() >= MIN_TERMS_IN_LIST
            && !is_anchored_term(&section[0])
            && (terms.len() >= MIN_TERMS_IN_LIST * anchored.len()
                || terms[0].start < anchored[0].offset);
        if is_list {
            let heading_index = section[0].heading_index;
            starts.extend(terms.iter().map(|term| Start {
                offset: term.start,
                heading_index,
                term: Some(term.clone()),
            }));
        }
    }
    starts.extend(headings);
    starts.sort_by_key(|start| start.offset);
    starts
}

/// Finds the terms that are not among the page's headings. Not every manual makes a `dt` of them, so
/// a term is a run of wholly bold lines, as `-c` and `--clean` are.
fn terms_without_anchor(page: &Outline, bold: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut terms: Vec<Range<usize>> = Vec::new();
    for line in bold.iter().filter_map(|range| whole_lines(&page.text, range)) {
        match terms.last_mut() {
            Some(last) if last.end + 1 == line.start => last.end = line.end,
            _ => terms.push(line),
        }
    }
    let text = |term: &Range<usize>| &page.text[term.clone()];
    let repeats = count(terms.iter().map(text));
    terms.retain(|term| {
        let next_heading = page.headings.partition_point(|heading| heading.start + 1 < term.start);
        let is_heading =
            page.headings.get(next_heading).is_some_and(|heading| heading.start < term.end);
        // Labels such as "Returns:" and "Example" divide an entry, and do not begin one.
        let is_label = repeats[text(term)] > 1 || text(term).ends_with(':');
        !is_heading && !is_label && term.len() <= MAX_TERM_LENGTH
    });
    terms
}

/// Trims a range of a text. Returns `None` unless it then begins and ends with a line.
fn whole_lines(text: &str, range: &Range<usize>) -> Option<Range<usize>> {
    let inside = text.get(range.clone())?;
    let start = range.end - inside.trim_start().len();
    let end = start + inside.trim().len();
    let is_whole = start < end && text[..start].ends_with('\n') && text[end..].starts_with('\n');
    is_whole.then_some(start..end)
}

fn count<'a>(texts: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts
}
