//! Joins a page's text nodes into lines, so that words break where a reader sees them break.

use std::ops::Range;

use html5ever::LocalName;
use memchr::memchr_iter;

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

    pub(super) fn gap(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    /// Returns the bytes that the piece became, without the space or line end before them.
    pub(super) fn push(&mut self, text: &str) -> Range<usize> {
        let before = self.text.len();
        match text {
            "\n" | " " => self.gap(Gap::Space),
            _ if is_collapsed(text) => self.append(text),
            _ => self.collapse(text),
        }
        let is_parted = matches!(self.text.as_bytes().get(before), Some(b' ' | b'\n'));
        before + usize::from(is_parted)..self.text.len()
    }

    fn collapse(&mut self, text: &str) {
        let mut start = 0;
        for end in memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            let line = &text[start..end];
            let words = line.trim_matches(' ');
            self.gap(if start > 0 || line.starts_with(' ') { Gap::Space } else { Gap::None });
            if is_collapsed(words) {
                self.append(words);
                self.gap(if line.ends_with(' ') { Gap::Space } else { Gap::None });
            } else {
                self.collapse_slowly(line);
            }
            start = end + 1;
        }
    }

    fn collapse_slowly(&mut self, text: &str) {
        let bytes = text.as_bytes();
        let (mut start, mut at) = (0, 0);
        while at < bytes.len() {
            let is_plain = |at| bytes.get(at).is_some_and(|&byte| byte > b' ' && byte != 0xc2);
            // Single spaces between words are copied along with them.
            if is_plain(at) || (bytes[at] == b' ' && at > start && is_plain(at + 1)) {
                at += 1;
                continue;
            }
            let c = text[at..].chars().next().unwrap_or_default();
            if c.is_whitespace() || c == SOFT_HYPHEN {
                self.append(&text[start..at]);
                self.gap(if c == SOFT_HYPHEN { Gap::None } else { Gap::Space });
                start = at + c.len_utf8();
            }
            at += c.len_utf8();
        }
        self.append(&text[start..]);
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

/// Whether a text has no white space but single spaces between words. Every other white space in
/// Latin-1 is below a space or begins with the byte C2, as the soft hyphen does.
fn is_collapsed(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_odd = |byte: u8| (byte < b' ') | (byte == 0xc2);
    // Without an early exit, the compiler tests many bytes at a time.
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    let has_odd = pairs.fold(false, |odd, (&a, &b)| odd | is_odd(b) | ((a == b' ') & (b == b' ')));
    !has_odd
        && bytes.first().is_none_or(|&byte| byte > b' ' && byte != 0xc2)
        && bytes.last() != Some(&b' ')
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
