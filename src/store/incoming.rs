//! What the links to each page say: the words they call it by, and fragments it does not have.

use std::fmt::Write;

use hashbrown::HashMap;
use rusqlite::Connection;

use super::anchors::{BrokenAnchor, Destination, Judge};
use super::{UrlId, resources, unpack};
use crate::page::words;

/// What is worked out from all the links to one address.
pub(super) struct Incoming {
    pub(super) target: UrlId,
    /// Lines of a count, a space and the words of a link text.
    pub(super) texts: String,
    pub(super) broken_anchors: Vec<BrokenAnchor>,
}

/// Calls `found` for each page that has link texts or broken anchors, while it returns true.
/// SQLite's sorter groups the links, so memory does not grow with the site.
pub(super) fn for_each(
    connection: &Connection,
    with_texts: bool,
    mut found: impl FnMut(Incoming) -> bool,
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare(
        "SELECT target, page, iif(?1, texts, ''), fragments, link, kind FROM _hyperlink_rows
         WHERE ((?1 AND texts <> '') OR fragments <> '' OR link <> +target) AND +target NOT NULL
         ORDER BY +target",
    )?;
    // Asked after the sort: for each link it would be a read at a random place of the file.
    let mut pages = connection.prepare("SELECT 1 FROM _pages WHERE id = ?")?;
    let judge = Judge::load(connection)?;
    let unindexed_with_anchors = resources::with_anchors(connection)?;
    let mut rows = statement.query([with_texts])?;
    let mut row = rows.next()?;
    while let Some(first) = row {
        let target: UrlId = first.get(0)?;
        let is_page = pages.exists([target])?;
        if !is_page && !unindexed_with_anchors.contains(&target) {
            row = rows.next()?;
            continue;
        }
        let destination = Destination::of(connection, target, &judge)?;
        let anchors = destination.as_ref().map(Destination::anchors).unwrap_or_default();
        let mut counts: HashMap<String, u32> = HashMap::new();
        let mut broken_anchors = Vec::new();
        while let Some(link) = row
            && link.get::<_, UrlId>(0)? == target
        {
            let page: UrlId = link.get(1)?;
            for text in link.get_ref(2)?.as_str()?.lines().filter(|_| is_page && page != target) {
                *counts.entry_ref(text).or_default() += 1;
            }
            if let Some(destination) = &destination {
                let (key, fragments) =
                    ((page, link.get(4)?, link.get(5)?), unpack(link.get_ref(3)?)?);
                broken_anchors.extend(judge.broken(
                    connection,
                    key,
                    &fragments,
                    destination,
                    &anchors,
                )?);
            }
            row = rows.next()?;
        }
        let has_any = !counts.is_empty() || !broken_anchors.is_empty();
        if has_any && !found(Incoming { target, texts: as_lines(counts), broken_anchors }) {
            break;
        }
    }
    Ok(())
}

fn as_lines(counts: HashMap<String, u32>) -> String {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable();
    let mut lines = String::new();
    for (text, count) in counts {
        let _ = write!(lines, "{count}");
        words::for_each(&text, |word, _| lines.extend([" ", word]));
        lines.push('\n');
    }
    lines
}
