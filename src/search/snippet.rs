//! Picks the stretch of a page's text that best shows why it matched.

use std::cmp::Reverse;
use std::ops::Range;

use super::matcher::{self, Matcher};

/// In bytes, which gives scripts with wide characters about as much of a line as others.
const LENGTH: usize = 170;
const LEAD_IN: usize = 50;
/// The most that is given up to end at a space. Chinese and Japanese may have none for long.
const LONGEST_WORD: usize = 40;

pub(super) fn best(text: &str, title: Option<&str>, terms: &[Matcher]) -> String {
    // The title is shown beside the snippet, so the snippet is from what follows it.
    let body = title.and_then(|title| text.strip_prefix(title)?.strip_prefix('\n')).unwrap_or(text);
    around(body, &matcher::find_all(terms, body), |_| 1.0)
}

/// The best line of a text, given each match in order, with the number of its term.
pub(super) fn around(
    body: &str,
    matches: &[(Range<usize>, usize)],
    weight: impl Fn(usize) -> f64,
) -> String {
    // The most weight of different terms first; then running text, rather than a menu entry or a heading.
    let quality = |first: usize| {
        let start = matches[first].0.start;
        let shown =
            matches[first..].iter().take_while(|(span, _)| span.end <= start + LENGTH - LEAD_IN);
        let mut terms: Vec<usize> = shown.map(|&(_, term)| term).collect();
        terms.sort_unstable();
        terms.dedup();
        let thousandths = |term| (weight(term) * 1000.0).ceil() as u64;
        (
            terms.into_iter().map(thousandths).sum::<u64>(),
            !line_is_short(body, start),
            Reverse(first),
        )
    };
    let span = (0..matches.len())
        .max_by_key(|&first| quality(first))
        .map_or(0..0, |first| matches[first].0.clone());

    let mut start = body.floor_char_boundary(span.start.saturating_sub(LEAD_IN));
    let lead_in = &body[start..span.start];
    let block_start = lead_in.rfind('\n');
    start += block_start.or(lead_in.find(' ').filter(|_| start > 0)).map_or(0, |at| at + 1);
    let mut end = body.floor_char_boundary(start + LENGTH).max(span.end);
    if end < body.len() {
        let space = body[span.end..end].rfind([' ', '\n']).map(|at| span.end + at);
        end = space.filter(|space| end - space <= LONGEST_WORD).unwrap_or(end);
    }
    let before = if start > 0 && block_start.is_none() { "…" } else { "" };
    let after = if end < body.len() { "…" } else { "" };
    format!("{before}{}{after}", body[start..end].replace('\n', " "))
}

/// Whether the block around a position is too short to be a sentence, and introduces nothing.
fn line_is_short(text: &str, at: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(at);
    let reach = |bytes: &mut dyn Iterator<Item = &u8>| {
        bytes.take(LENGTH).take_while(|&&byte| byte != b'\n').count()
    };
    let rest = reach(&mut after.iter());
    reach(&mut before.iter().rev()) + rest < LENGTH / 2 && !after[..rest].ends_with(b":")
}
