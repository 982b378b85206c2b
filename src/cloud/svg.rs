//! Draws the cloud as an SVG file: centred rows, as the browser wraps them.
//!
//! The viewer spaces the words of a row itself, so they cannot overlap whatever font it has. Their
//! widths are estimated only to decide where a row ends.

use maud::html;
use unicode_width::UnicodeWidthStr;

use super::{Cloud, SIZES, Word};

/// Each size's height in pixels, weight and colour, from the smallest.
const STYLES: [(usize, u16, &str); SIZES] = [
    (16, 400, "#586765"),
    (20, 400, "#182322"),
    (26, 400, "#09706b"),
    (33, 600, "#182322"),
    (42, 600, "#2a9d96"),
    (54, 700, "#09706b"),
];
/// A row ends before the word that would make it wider than this, in pixels.
const ROW_WIDTH: usize = 820;
/// The space between words and between rows, in pixels.
const GAP: usize = 12;
const MARGIN: usize = 40;

/// A line of the cloud, measured in pixels.
#[derive(Default)]
struct Row<'a> {
    words: Vec<(&'a Word, usize)>,
    width: usize,
    height: usize,
}

impl Cloud {
    /// The text of an SVG file.
    pub(crate) fn svg(&self) -> String {
        let rows = self.rows();
        let width = rows.iter().map(|row| row.width).max().unwrap_or(0) + 2 * MARGIN;
        let height = rows.iter().map(|row| row.height + GAP).sum::<usize>() + 2 * MARGIN;
        let baselines = rows.iter().scan(MARGIN - GAP, |y, row| {
            *y += row.height + GAP;
            Some(*y)
        });
        let drawing = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox={ "0 0 " (width) " " (height) } text-anchor="middle"
                font-family="system-ui, Helvetica, Arial, sans-serif" {
                title { "Word cloud" }
                rect width="100%" height="100%" fill="#fff" {}
                @for (row, y) in rows.iter().zip(baselines) {
                    "\n"
                    text x=(width / 2) y=(y) font-size=(3 * GAP) {
                        @for (position, &(word, size)) in row.words.iter().enumerate() {
                            @let (pixels, weight, colour) = STYLES[size];
                            @if position > 0 { " " }
                            tspan font-size=(pixels) font-weight=(weight) fill=(colour) {
                                (word.text)
                            }
                        }
                    }
                }
            }
        };
        drawing.into_string() + "\n"
    }

    fn rows(&self) -> Vec<Row<'_>> {
        let (mut rows, mut row) = (Vec::new(), Row::default());
        for (word, size) in self.layout() {
            let (pixels, ..) = STYLES[size];
            // In a wide, bold font a letter is about two thirds as wide as the type is high.
            let width = word.text.width() * pixels * 2 / 3 + GAP;
            if row.width + width > ROW_WIDTH && !row.words.is_empty() {
                rows.push(std::mem::take(&mut row));
            }
            row.words.push((word, size));
            row.width += width;
            row.height = row.height.max(pixels);
        }
        rows.push(row);
        rows
    }
}
