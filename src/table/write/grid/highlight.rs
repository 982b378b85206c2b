//! Bold text and links on a terminal.

use std::ops::Range;

use crate::sort::IndirectSort;

/// What a terminal shows of a table beyond its text.
#[derive(Clone, Copy)]
pub(crate) struct Highlight<'a> {
    /// Given a column's index and a cell as shown, the byte ranges to make bold.
    pub(crate) bold: &'a dyn Fn(usize, &str) -> Vec<Range<usize>>,
    /// Given a row's first cell, the address that it opens.
    pub(crate) link: &'a dyn Fn(&str) -> Option<String>,
}

impl Highlight<'_> {
    pub(crate) const PLAIN: Self = Self { bold: &|_, _| Vec::new(), link: &|_| None };
}

/// Appends `text[shown]`, with the marked ranges in bold.
pub(super) fn push_marked(
    line: &mut String,
    text: &str,
    shown: Range<usize>,
    mut marks: Vec<Range<usize>>,
) {
    marks.indirect_sort_by_key(|mark| mark.start);
    let mut at = shown.start;
    for mark in marks {
        let (start, end) = (mark.start.max(at), mark.end.min(shown.end));
        if let Some(marked) = text.get(start..end).filter(|marked| !marked.is_empty()) {
            line.extend([&text[at..start], "\x1b[1m", marked, "\x1b[0m"]);
            at = end;
        }
    }
    line.push_str(&text[at..shown.end]);
}

/// Makes a link (OSC 8) of what `push_text` appends. A terminal without links shows just the text.
pub(super) fn push_link(
    line: &mut String,
    address: Option<&str>,
    push_text: impl FnOnce(&mut String),
) {
    // Any other byte could end the sequence, and have the rest taken for commands.
    let Some(address) = address.filter(|it| it.bytes().all(|byte| byte.is_ascii_graphic())) else {
        return push_text(line);
    };
    line.extend(["\x1b]8;;", address, "\x1b\\"]);
    push_text(line);
    line.push_str("\x1b]8;;\x1b\\");
}
