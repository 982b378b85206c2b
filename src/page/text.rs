//! Joins a page's text nodes into lines, so that words break where a reader sees them break.

use std::ops::Range;

use html5ever::LocalName;

use super::element::elements;
use super::words::{SOFT_HYPHEN, is_word_char};

/// What stands between two pieces of text, weakest first.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    /// A space only if two words would touch: `<a>os</a>.<a>path</a>` stays `os.path`.
    Word,
    Space,
    Line,
}

impl Gap {
    /// The gap at either end of an element.
    #[inline]
    pub(super) fn around(element: &LocalName) -> Self {
        match *element {
            elements!("abbr" "b" "bdi" "bdo" "big" "cite" "code" "data" "del" "dfn" "em" "font" "i"
                "ins" "kbd" "mark" "nobr" "s" "samp" "small" "span" "strike" "strong" "sub" "time"
                "tt" "u" "var" "wbr") => Self::None,
            elements!("a" "acronym" "button" "img" "input" "label" "picture" "q" "rp" "rt" "ruby"
                "script" "style" "sup" "svg" "template") => Self::Word,
            _ => Self::Line,
        }
    }
}

/// Whether a reader never sees the element's content.
pub(super) fn is_hidden(element: &LocalName) -> bool {
    matches!(*element, elements!("script" "style" "template" "iframe" "noframes" "noembed"))
}

/// Text with its white space collapsed.
#[derive(Default)]
pub(super) struct Text {
    text: String,
    gap: Gap,
}

impl Text {
    pub(super) fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), gap: Gap::None }
    }

    #[inline]
    pub(super) fn gap(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    /// Returns the bytes that the piece became, without the space or line end before them.
    pub(super) fn push(&mut self, text: &str) -> Range<usize> {
        let before = self.text.len();
        let mut rest = text;
        while let Some(c) = rest.chars().next() {
            if c.is_ascii_whitespace() {
                self.gap(Gap::Space);
                rest = rest.trim_ascii_start();
            } else if c < '\u{c0}' && (c.is_whitespace() || c == SOFT_HYPHEN) {
                self.gap(if c == SOFT_HYPHEN { Gap::None } else { Gap::Space });
                rest = &rest[c.len_utf8()..];
            } else {
                // Single spaces between words are copied along with them.
                let length = c.len_utf8() + plain_length(&rest.as_bytes()[c.len_utf8()..]);
                let length = length - usize::from(rest.as_bytes()[length - 1] == b' ');
                self.append(&rest[..length]);
                rest = &rest[length..];
            }
        }
        let is_parted = matches!(self.text.as_bytes().get(before), Some(b' ' | b'\n'));
        before + usize::from(is_parted)..self.text.len()
    }

    fn append(&mut self, piece: &str) {
        if piece.is_empty() {
            return;
        }
        match std::mem::take(&mut self.gap) {
            _ if self.text.is_empty() => {}
            Gap::Line => self.text.push('\n'),
            Gap::Space => self.text.push(' '),
            Gap::Word if self.text.ends_with(is_word_char) && piece.starts_with(is_word_char) => {
                self.text.push(' ');
            }
            Gap::Word | Gap::None => {}
        }
        self.text.push_str(piece);
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn finish(self) -> String {
        self.text
    }
}

/// How many bytes come before the first control character, double space or byte C2. That byte
/// begins the no-break space and the soft hyphen.
fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    const LOW_BITS: u64 = 0x7f * ONES;
    // The high bit of each byte that is zero.
    let zeros = |word: u64| !(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS);
    let mut at = 0;
    while let Some(&chunk) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(chunk);
        let spaces = zeros(word ^ (0x20 * ONES));
        let stops =
            zeros(word & (0xe0 * ONES)) | zeros(word ^ (0xc2 * ONES)) | (spaces & spaces >> 8);
        if stops != 0 {
            return at + stops.trailing_zeros() as usize / 8;
        }
        // The last byte is looked at again, with the one after it.
        at += 7;
    }
    let is_stop = |&at: &usize| matches!(bytes[at..], [..0x20 | 0xc2, ..] | [b' ', b' ', ..]);
    (at..bytes.len()).find(is_stop).unwrap_or(bytes.len())
}

/// Text on one line, of which only the first `MAX` bytes are kept.
#[derive(Default)]
pub(super) struct Line<const MAX: usize>(Text);

impl<const MAX: usize> Line<MAX> {
    /// Starts over with this text.
    pub(super) fn set(&mut self, text: &str) {
        self.0.text.clear();
        self.push(text);
    }

    pub(super) fn push(&mut self, text: &str) {
        if self.0.len() < MAX && !text.is_empty() {
            self.0.push(text);
            self.0.text.truncate(self.0.text.ceil_char_boundary(MAX));
        }
    }

    #[inline]
    pub(super) fn gap(&mut self, gap: Gap) {
        self.0.gap(gap.min(Gap::Space));
    }

    /// Removes the text from byte `start` on, if it passes the test.
    pub(super) fn remove_from_if(&mut self, start: usize, test: impl FnOnce(&str) -> bool) {
        if let Some(tail) = self.0.text.get(start..).filter(|tail| test(tail)) {
            self.0.gap(if tail.starts_with(' ') { Gap::Space } else { Gap::None });
            self.0.text.truncate(start);
        }
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0.text[..self.0.text.floor_char_boundary(MAX)]
    }
}

/// One line of text, or `None` if it is blank.
pub(super) fn tidy(text: &str) -> Option<String> {
    let mut tidy = Text::default();
    tidy.push(text);
    Some(tidy.finish()).filter(|text| !text.is_empty())
}
