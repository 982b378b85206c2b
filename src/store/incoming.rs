//! What the links to each page say: the words they call it by, and fragments it does not have.

use std::fmt::Write;

use hashbrown::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension, Row};

use super::{UrlId, unpack};
use crate::page::{fragment, words};

pub(super) struct Incoming {
    pub(super) target: UrlId,
    /// Lines of a count, a space and the words of a link text.
    pub(super) texts: String,
    /// Each linking page with a fragment that points at nothing.
    pub(super) broken_anchors: Vec<(UrlId, String)>,
}

/// Calls `found` for each page that has links to it, while it returns true. SQLite's sorter
/// groups the links, so memory does not grow with the site.
pub(super) fn for_each(
    connection: &Connection,
    mut found: impl FnMut(Incoming) -> bool,
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare(
        "SELECT target, page, texts, fragments FROM _links NOT INDEXED
         WHERE kind <= 2 AND (texts <> '' OR fragments <> '') AND +target NOT NULL
         ORDER BY +target",
    )?;
    // Asked after the sort: for each link it would be a read at a random place of the file.
    let mut pages = connection.prepare("SELECT 1 FROM _pages WHERE id = ?")?;
    let mut rows = statement.query([])?;
    let mut row = rows.next()?;
    while let Some(first) = row {
        let target: UrlId = first.get(0)?;
        if !pages.exists([target])? {
            row = rows.next()?;
            continue;
        }
        let names = anchors(connection, target)?;
        let anchors: Option<HashSet<&str>> = names.as_deref().map(|it| it.split('\n').collect());
        let mut counts: HashMap<String, u32> = HashMap::new();
        let mut broken_anchors = Vec::new();
        while let Some(link) = row
            && link.get::<_, UrlId>(0)? == target
        {
            let page: UrlId = link.get(1)?;
            for text in link.get_ref(2)?.as_str()?.lines().filter(|_| page != target) {
                *counts.entry_ref(text).or_default() += 1;
            }
            if let Some(anchors) = &anchors {
                let fragments = unpack(link.get_ref(3)?)?;
                let broken = fragments.lines().filter(|name| !fragment::is_among(name, anchors));
                broken_anchors.extend(broken.map(|name| (page, name.to_owned())));
            }
            row = rows.next()?;
        }
        if !found(Incoming { target, texts: as_lines(counts), broken_anchors }) {
            break;
        }
    }
    Ok(())
}

/// `None` for a page whose fragments are not judged, because a meta refresh carries them on.
fn anchors(connection: &Connection, page: UrlId) -> rusqlite::Result<Option<String>> {
    let query =
        "SELECT names FROM _anchors JOIN _pages ON id = page WHERE page = ? AND NOT forwards";
    let names = |row: &Row<'_>| Ok(unpack(row.get_ref(0)?)?.into_owned());
    connection.prepare_cached(query)?.query_row([page], names).optional()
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
