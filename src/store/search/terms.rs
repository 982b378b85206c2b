//! Where the terms of a page's definition lists are, as byte offsets into its text.

use std::ops::Range;

use rusqlite::{Connection, OptionalExtension};

use crate::page::content::{Mark, Marks, Style};
use crate::store::{UrlId, packing};

pub(crate) struct Terms {
    /// Where each `dt` that has an anchor begins, in order.
    pub(crate) anchored: Vec<usize>,
    /// What is shown in bold, as every `dt` is, in order. It is empty in an older format.
    pub(crate) bold: Vec<Range<usize>>,
}

impl Terms {
    pub(crate) fn read(connection: &Connection, page: UrlId) -> rusqlite::Result<Self> {
        let anchored = connection
            .prepare_cached("SELECT start FROM _definitions WHERE page = ? ORDER BY start")?
            .query_map([page], |row| Ok(row.get::<_, u32>(0)? as usize))?
            .collect::<Result<_, _>>()?;
        let marks: Option<Marks> = connection
            .prepare_cached("SELECT content FROM _documents WHERE page = ? AND content NOT NULL")?
            .query_row([page], |row| Ok(packing::unpack(row.get_ref(0)?)?))
            .optional()?;
        Ok(Self { anchored, bold: bold_ranges(&marks.unwrap_or_default()) })
    }
}

/// Each of the stored marks has its distance from the one before.
fn bold_ranges(marks: &Marks) -> Vec<Range<usize>> {
    let (mut ranges, mut offset, mut depth) = (Vec::new(), 0_usize, 0_usize);
    // The start and the depth of the outermost bold mark that is open.
    let mut open = None;
    for (step, mark) in marks {
        offset = offset.saturating_add(*step as usize);
        match mark {
            Mark::End => {
                depth = depth.saturating_sub(1);
                let ended = open.take_if(|(_, bold_depth)| *bold_depth == depth);
                ranges.extend(ended.map(|(start, _)| start..offset));
            }
            Mark::Block(_)
            | Mark::Style(_)
            | Mark::Link(_)
            | Mark::Quotation
            | Mark::CodeBlock(_) => {
                if *mark == Mark::Style(Style::Strong) {
                    open.get_or_insert((offset, depth));
                }
                depth += 1;
            }
            _ => {}
        }
    }
    ranges
}
