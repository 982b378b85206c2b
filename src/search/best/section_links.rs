//! Finds the links from other pages to a page's sections, such as `page.html#options`. If the text
//! of such a link resembles the query, that section probably has the answer.

use hashbrown::HashMap;
use rusqlite::Connection;

use super::candidates::Candidate;
use super::matches::TextMatches;
use super::weighted_query::WeightedQuery;
use crate::page::fragment;
use crate::sort::IndirectSort;
use crate::store::search::fragments;
use crate::store::search::outline::Heading;

/// When a link may lead to either of two sections, its similarity is multiplied by this for the
/// earlier one, so that the later one wins a tie.
const EARLIER_SECTION_FACTOR: f64 = 0.95;

pub(super) struct SectionLink {
    /// The position of the section's heading among the page's headings.
    pub(super) heading_index: usize,
    /// What the query matches in the link's text.
    pub(super) matches: TextMatches,
    /// The link's similarity to the query is multiplied by this.
    pub(super) certainty: f64,
    /// How many pages have such a link.
    pub(super) pages: f64,
}

pub(super) fn find(
    connection: &Connection,
    query: &WeightedQuery,
    candidate: &Candidate<'_>,
    headings: &[Heading],
) -> rusqlite::Result<Vec<SectionLink>> {
    let page = candidate.page.id.id;
    let matches_in = |text: &str| query.find_in(text, candidate.page.languages);
    let is_relevant = |text: &str| query.has_significant_term(&matches_in(text));
    let links = fragments::links_into(connection, page, is_relevant)?;
    if links.is_empty() {
        return Ok(Vec::new());
    }

    // The database has the order of a page's anchors but not their offsets in the text. So anchors
    // are numbered in that order, and each heading is located by the number of its anchor.
    let anchors = fragments::anchors(connection, page)?;
    let anchor_numbers: HashMap<&str, usize> = anchors.lines().zip(0..).collect();
    let number_of = |anchor: &str| anchor_numbers.get(anchor).copied();
    let mut numbered_headings: Vec<(usize, usize)> = headings
        .iter()
        .enumerate()
        .filter_map(|(index, heading)| Some((number_of(heading.anchor.as_deref()?)?, index)))
        .collect();
    numbered_headings.indirect_sort_by(Ord::cmp);

    let mut section_links = Vec::new();
    for link in links {
        let decoded = fragment::decode(&link.fragment);
        let Some(target) = number_of(&link.fragment).or(number_of(&decoded)) else { continue };
        let to_section = |heading_index, certainty| SectionLink {
            heading_index,
            matches: matches_in(&link.text),
            certainty,
            pages: link.pages.into(),
        };
        let split = numbered_headings.partition_point(|&(number, _)| number < target);
        let (earlier, later) = numbered_headings.split_at(split);
        if let Some(&(_, heading_index)) = later.first() {
            section_links.push(to_section(heading_index, 1.0));
        }
        // An anchor that is not a heading's may stand just above the next heading, or anywhere in
        // the section before it. Both sections get the link.
        let targets_heading = later.first().is_some_and(|&(number, _)| number == target);
        if !targets_heading && let Some(&(_, heading_index)) = earlier.last() {
            section_links.push(to_section(heading_index, EARLIER_SECTION_FACTOR));
        }
    }
    Ok(section_links)
}
