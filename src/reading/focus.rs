//! Finds where a selection's focus ends up in its rendering, so that a long section can be opened there.
//!
//! Escapes, addresses, wrapping and tables all move it. So the part is rendered a second time with a
//! marker in its text, which works for every notation.

use super::{Article, Excerpt, Part, is_letter};
use crate::page::content::Mark;

/// Unicode keeps this character for a program's own use, so no page should have it.
const MARKER: char = '\u{fdd0}';
/// Less text than this before the focus fits on the first screen with it.
const MIN_LEAD_IN_BYTES: usize = 1200;

/// An excerpt as text.
pub(crate) struct Rendering {
    pub(crate) text: String,
    /// The byte of the text at which to open it.
    pub(crate) focus: usize,
}

impl Excerpt {
    pub(crate) fn render(self, write: impl Fn(&Article, &Part) -> String) -> Rendering {
        let (mut article, mut part) = (self.article, self.selection.part);
        let text = write(&article, &part);
        let letter = article.letters(self.selection.focus..part.end.text).next();
        let Some((byte, _)) =
            letter.filter(|(byte, _)| *byte >= part.start.text + MIN_LEAD_IN_BYTES)
        else {
            return Rendering { text, focus: 0 };
        };
        article.insert_marker(byte);
        part.end.text += MARKER.len_utf8();
        let focus =
            text.floor_char_boundary(write(&article, &part).find(MARKER).unwrap_or_default());
        Rendering { text, focus }
    }
}

impl Article {
    /// Puts the marker before the letter at this byte of the main text.
    fn insert_marker(&mut self, byte: usize) {
        let marks = &self.content.marks;
        let before = marks.partition_point(|(offset, _)| *offset as usize <= byte);
        // A code block has its own text, and no marks inside but those of anchors.
        let is_anchor = |mark: &Mark| matches!(mark, Mark::Anchor(_));
        if let Some(last) = marks[..before].iter().rposition(|(_, mark)| !is_anchor(mark)) {
            let letters = self.letters(marks[last].0 as usize..byte).count();
            if let Mark::CodeBlock(code) = &mut self.content.marks[last].1 {
                let letter = code.text.match_indices(is_letter).nth(letters);
                code.text.insert(letter.map_or(0, |(at, _)| at), MARKER);
            }
        }
        let (content, length) = (&mut self.content, MARKER.len_utf8());
        content.text.insert(byte, MARKER);
        content.marks[before..].iter_mut().for_each(|(offset, _)| *offset += length as u32);
        for bound in
            content.main_text.iter_mut().flat_map(|range| [&mut range.start, &mut range.end])
        {
            *bound += if *bound > byte { length } else { 0 };
        }
    }
}
