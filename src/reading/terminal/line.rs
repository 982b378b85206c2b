//! A line of styled text, which can be wrapped before it gets its escape sequences.

use std::ops::Range;

use crate::table::{fit, strip_controls};

/// A set of the constants below.
pub(super) type Styles = u8;

pub(super) const BOLD: Styles = 1;
pub(super) const DIM: Styles = 1 << 1;
pub(super) const ITALIC: Styles = 1 << 2;
pub(super) const UNDERLINED: Styles = 1 << 3;
pub(super) const STRUCK: Styles = 1 << 4;
pub(super) const CODE: Styles = 1 << 5;
pub(super) const MATCH: Styles = 1 << 6;
/// The terminal's code for each of them, in order. Code is cyan, and a match is in reverse video.
const CODES: [&str; 7] = ["1", "2", "3", "4", "9", "36", "7"];

#[derive(Default)]
pub(super) struct Line {
    pub(super) text: String,
    /// One for each byte of the text.
    styles: Vec<Styles>,
}

impl Line {
    pub(super) fn new(text: &str, styles: Styles) -> Self {
        let mut line = Self::default();
        line.push(text, styles);
        line
    }

    /// Whatever the text is, it cannot steer the terminal.
    pub(super) fn push(&mut self, text: &str, styles: Styles) {
        self.text.push_str(&strip_controls(text));
        self.styles.resize(self.text.len(), styles);
    }

    pub(super) fn add_style(&mut self, bytes: Range<usize>, added: Styles) {
        self.styles[bytes].iter_mut().for_each(|styles| *styles |= added);
    }

    /// The rows of the screen that it takes, each with the number of columns that it fills.
    pub(super) fn wrap(&self, width: usize) -> Vec<(String, usize)> {
        let (mut rows, mut start) = (Vec::new(), 0);
        while start < self.text.len() {
            let (shown, next) = fit::next_line(&self.text, start, width);
            rows.push((self.styled(shown.clone()), fit::width_of(&self.text[shown])));
            start = next;
        }
        rows
    }

    pub(super) fn unwrapped(&self) -> String {
        self.styled(0..self.text.len())
    }

    /// Every style ends within the row, since a pager shows each row on its own.
    fn styled(&self, bytes: Range<usize>) -> String {
        let (mut written, mut start) = (String::new(), bytes.start);
        for same in self.styles[bytes].chunk_by(|a, b| a == b) {
            let text = &self.text[start..start + same.len()];
            let codes = (0..).zip(CODES).filter(|(bit, _)| same[0] >> bit & 1 == 1);
            match Vec::from_iter(codes.map(|(_, code)| code)).join(";").as_str() {
                "" => written.push_str(text),
                codes => written.extend(["\x1b[", codes, "m", text, "\x1b[0m"]),
            }
            start += same.len();
        }
        written
    }
}
