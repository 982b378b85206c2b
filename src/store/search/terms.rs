//! Where the terms of a page's definition lists are, as byte offsets into its text.

use std::ops::Range;

use rusqlite::Connection;

use crate::page::content::{Container, Mark, Marks, Style};
use crate::store::{UrlId, content};

pub(crate) struct Terms {
    /// Where each `dt` that has an anchor begins, in order.
    pub(crate) anchored: Vec<usize>,
    /// Each `dt`, and other bold text, in order. It is empty in an older format.
    pub(crate) bold: Vec<Range<usize>>,
}

impl Terms {
    pub(crate) fn read(connection: &Connection, page: UrlId) -> rusqlite::Result<Self> {
        let anchored = connection
            .prepare_cached("SELECT start FROM _definitions WHERE page = ? ORDER BY start")?
            .query_map([page], |row| Ok(row.get::<_, u32>(0)? as usize))?
            .collect::<Result<_, _>>()?;
        let marks = content::read_marks(connection, page)?.unwrap_or_default();
        Ok(Self { anchored, bold: bold_ranges(&marks) })
    }
}

fn bold_ranges(marks: &Marks) -> Vec<Range<usize>> {
    let (mut ranges, mut depth) = (Vec::new(), 0_usize);
    // The start and the depth of the outermost bold mark that is open.
    let mut open = None;
    for (offset, mark) in marks {
        if matches!(mark, Mark::Block(Container::Term) | Mark::Style(Style::Strong)) {
            open.get_or_insert((*offset as usize, depth));
        } else if *mark == Mark::End {
            depth = depth.saturating_sub(1);
            let ended = open.take_if(|(_, bold_depth)| *bold_depth == depth);
            ranges.extend(ended.map(|(start, _)| start..*offset as usize));
        }
        depth += usize::from(mark.has_end());
    }
    ranges
}
