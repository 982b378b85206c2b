//! Shares a screen's width between columns, and wraps the cells that do not fit.

use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The space between two columns.
pub(crate) const GAP: usize = 2;
/// Wrapped text any narrower is unreadable, so further columns are left out instead.
const NARROWEST: usize = 16;

/// The room that a column would like.
#[derive(Clone, Copy, Default)]
pub(crate) struct Need {
    /// Its widest cell.
    pub(crate) whole: usize,
    /// Its widest word, such as an address.
    pub(crate) word: usize,
    /// Its widest number or its name, neither of which should be wrapped.
    pub(crate) fixed: usize,
}

/// The widths of as many of the first columns as fit on the screen.
pub(crate) fn widths(needs: &[Need], screen: usize) -> Vec<usize> {
    let mut widths = Vec::new();
    let mut spare = screen + GAP;
    for need in needs {
        let least = need.whole.min(NARROWEST).max(need.fixed).min(screen);
        let Some(left) = spare.checked_sub(least + GAP) else { break };
        spare = left;
        widths.push(least);
    }
    // A wrapped address cannot be clicked or copied, so words are served before sentences.
    for (width, need) in widths.iter_mut().zip(needs) {
        let more = need.word.saturating_sub(*width);
        if more <= spare {
            *width += more;
            spare -= more;
        }
    }
    for _ in 0..spare {
        let wanting = widths.iter_mut().zip(needs).filter(|(width, need)| **width < need.whole);
        if let Some(narrowest) = wanting.map(|(width, _)| width).min() {
            *narrowest += 1;
        }
    }
    widths
}

/// The first line of `text[start..]` when wrapped at spaces, and where the next one starts.
pub(crate) fn next_line(text: &str, start: usize, width: usize) -> (Range<usize>, usize) {
    let (mut used, mut last_space) = (0, None);
    for (at, character) in text[start..].char_indices().map(|(at, each)| (start + at, each)) {
        if character == ' ' && at > start {
            last_space = Some(at);
        }
        used += character.width().unwrap_or(0);
        if used > width && at > start {
            return last_space.map_or((start..at, at), |space| (start..space, space + 1));
        }
    }
    (start..text.len(), text.len())
}

/// The columns of a terminal that this text takes.
pub(crate) fn width_of(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}
