//! Finds the sections that other pages link to under the query's words.

use hashbrown::HashMap;
use percent_encoding::percent_decode_str;
use rusqlite::Connection;

use super::candidates::Candidate;
use super::terms::Terms;
use crate::store::search::fragments;
use crate::store::search::outline::Heading;

/// The links to one page that are looked at. The best known pages have thousands.
const MOST_LINKS: u32 = 200;
/// Breaks a tie between two sections that an anchor may belong to, in favour of the later.
const BEFORE: f64 = 0.95;

/// For each such link, the position of a heading and how well the link's text names the query.
pub(super) fn citations(
    connection: &Connection,
    terms: &Terms,
    candidate: &Candidate<'_>,
    headings: &[Heading],
) -> rusqlite::Result<Vec<(usize, f64)>> {
    let page = candidate.page.id;
    let find = |text: &str| terms.find(text, candidate.languages);
    let links =
        fragments::links_into(connection, page, MOST_LINKS, |it| terms.has_major(&find(it)))?;
    if links.is_empty() {
        return Ok(Vec::new());
    }
    let anchors = fragments::anchors(connection, page)?;
    let order: HashMap<&str, usize> = anchors.lines().zip(0..).collect();
    let placed = headings.iter().enumerate();
    let mut placed: Vec<(usize, usize)> =
        placed.filter_map(|(at, it)| Some((*order.get(it.anchor.as_deref()?)?, at))).collect();
    placed.sort_unstable();

    let mut citations = Vec::new();
    for link in links {
        let decoded = percent_decode_str(&link.fragment).decode_utf8_lossy();
        let Some(&place) = order.get(&*link.fragment).or(order.get(&*decoded)) else { continue };
        // Of an anchor that is no heading's, only the order is known. It is either in the section
        // before it, or stands just above the next heading, so both get the link.
        let naming = terms.naming(&find(&link.text));
        let next = placed.partition_point(|&(other, _)| other < place);
        citations.extend(placed.get(next).map(|&(_, heading)| (heading, naming)));
        if placed.get(next).is_none_or(|&(other, _)| other != place) {
            citations.extend(placed[..next].last().map(|&(_, heading)| (heading, naming * BEFORE)));
        }
    }
    Ok(citations)
}
