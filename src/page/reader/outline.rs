//! The headings and terms that divide a page's text, and the anchors that lead to them.

use std::ops::Range;

use compact_str::CompactString;

use super::Context;
use crate::page::Section;
use crate::page::element::{Element, elements};
use crate::page::text::{Gap, Line};

/// A heading that was never closed is known by its beginning.
const MAX_HEADING_BYTES: usize = 500;
/// What generators append to a heading as the link to it.
const PERMALINK_MARKS: [char; 7] = ['¶', '#', '§', '🔗', '⚓', '\u{200b}', '\u{fe0f}'];

/// An open element that has an anchor and no text so far.
struct Unread {
    depth: usize,
    anchor: CompactString,
    /// Whether it is a container that a heading can open, as opposed to a mere marker.
    is_section: bool,
}

/// The heading or term that is being read.
struct OpenHeading {
    depth: usize,
    level: u8,
    /// Where its text begins, or would.
    start: usize,
    has_text: bool,
    /// Its own anchor, or one inside it.
    anchor: Option<String>,
    /// The anchor of the section that it opens, or of an empty element just before it.
    nearby_anchor: Option<String>,
    /// The depth of each open element inside it that may be a permalink, and where its text begins.
    permalinks: Vec<(usize, usize)>,
}

#[derive(Default)]
pub(super) struct Outline {
    /// The text of the first `h1`, wherever it stands.
    first_h1: Option<Line<MAX_HEADING_BYTES>>,
    /// Its depth, while it is open.
    first_h1_depth: Option<usize>,
    has_main: bool,
    unread: Vec<Unread>,
    /// The anchor of an empty element, if no text has come since.
    empty_anchor: Option<CompactString>,
    /// The anchor of the latest `a` that had one.
    last_a_anchor: CompactString,
    heading: Option<OpenHeading>,
    heading_text: Line<MAX_HEADING_BYTES>,
    /// Those that may be main text.
    pub(super) sections: Vec<Section>,
}

impl Outline {
    #[inline]
    pub(super) fn open(
        &mut self,
        element: &Element<'_>,
        anchor: Option<&str>,
        context: Context,
        depth: usize,
        text_length: usize,
    ) {
        let anchor = anchor.filter(|anchor| !self.is_reopened(element, anchor));
        let begins_main = context.in_main && !self.has_main;
        if begins_main {
            self.has_main = true;
            self.unread.clear();
        }
        if self.first_h1.is_none() && level_of(element) == Some(1) {
            (self.first_h1, self.first_h1_depth) = (Some(Line::default()), Some(depth));
        }
        if let Some(level) = level_of(element).filter(|_| context.may_be_main_text()) {
            self.close_heading();
            let section = self.unread.iter().rfind(|it| it.is_section && level > 0);
            let nearby = section.map(|it| &it.anchor).or(self.empty_anchor.as_ref());
            self.heading = Some(OpenHeading {
                depth,
                level,
                start: text_length,
                has_text: false,
                anchor: anchor.map(str::to_owned),
                nearby_anchor: nearby.map(|anchor| anchor.to_string()),
                permalinks: Vec::new(),
            });
            self.heading_text.set("");
        } else if let Some(heading) = &mut self.heading {
            if heading.anchor.is_none() && !element.is_foreign {
                heading.anchor = anchor.map(str::to_owned);
            }
            if matches!(*element.name, elements!("a" "button" "span" "sup")) && !context.in_code {
                heading.permalinks.push((depth, self.heading_text.len()));
            }
        } else if let Some(anchor) = anchor {
            let is_section = match *element.name {
                elements!("section" "article") => Some(true),
                elements!("div") => Some(!begins_main),
                elements!("a" "p" "span") => Some(false),
                _ => None,
            };
            let unread = |is_section| Unread { depth, anchor: anchor.into(), is_section };
            self.unread.extend(is_section.map(unread));
        }
    }

    /// `added` are the bytes that the piece became in the page's text, if it may be main text.
    pub(super) fn text(&mut self, piece: &str, added: Option<&Range<usize>>) {
        if (self.empty_anchor.is_some() || !self.unread.is_empty()) && !piece.trim().is_empty() {
            self.unread.clear();
            self.empty_anchor = None;
        }
        self.open_h1().into_iter().for_each(|h1| h1.push(piece));
        if let (Some(added), Some(heading)) = (added, &mut self.heading) {
            self.heading_text.push(piece);
            if !added.is_empty() && !heading.has_text {
                (heading.start, heading.has_text) = (added.start, true);
            }
        }
    }

    pub(super) fn set_heading_anchor(&mut self, anchor: String) {
        if let Some(heading) = &mut self.heading {
            heading.anchor = Some(anchor);
        }
    }

    #[inline]
    pub(super) fn gap(&mut self, gap: Gap) {
        self.heading_text.gap(gap);
        self.open_h1().into_iter().for_each(|h1| h1.gap(gap));
    }

    pub(super) fn first_h1(&self) -> Option<String> {
        self.first_h1.as_ref().map(trimmed)
    }

    fn open_h1(&mut self) -> Option<&mut Line<MAX_HEADING_BYTES>> {
        self.first_h1_depth.and(self.first_h1.as_mut())
    }

    #[inline]
    pub(super) fn close(&mut self, depth: usize) {
        self.first_h1_depth.take_if(|open| *open == depth);
        if let Some(empty) = self.unread.pop_if(|it| it.depth == depth) {
            self.empty_anchor = Some(empty.anchor);
        }
        let Some(heading) = &mut self.heading else { return };
        if heading.depth == depth {
            self.close_heading();
        } else if let Some((_, start)) = heading.permalinks.pop_if(|(at, _)| *at == depth) {
            self.heading_text.remove_from_if(start, |text| text.chars().all(is_permalink_mark));
        }
    }

    /// HTML opens an unclosed `a`, such as XHTML's `<a id="x"/>`, again in each later block. Its
    /// anchor still leads to the first.
    fn is_reopened(&mut self, element: &Element<'_>, anchor: &str) -> bool {
        matches!(*element.name, elements!("a"))
            && std::mem::replace(&mut self.last_a_anchor, anchor.into()) == anchor
    }

    fn close_heading(&mut self) {
        let Some(open) = self.heading.take() else { return };
        let anchor = open.anchor.or(open.nearby_anchor);
        if open.level > 0 || anchor.is_some() {
            let heading = trimmed(&self.heading_text);
            self.sections.push(Section { level: open.level, start: open.start, anchor, heading });
        }
    }
}

fn trimmed(heading: &Line<MAX_HEADING_BYTES>) -> String {
    heading.as_str().trim_matches([' ', '¶', '\u{200b}']).to_owned()
}

fn level_of(element: &Element<'_>) -> Option<u8> {
    match *element.name {
        elements!("h1" "h2" "h3" "h4" "h5" "h6") => Some(element.name.as_bytes()[1] - b'0'),
        elements!("dt") => Some(0),
        _ => None,
    }
}

/// Icon fonts draw their marks with private-use characters.
pub(crate) fn is_permalink_mark(c: char) -> bool {
    c == ' ' || PERMALINK_MARKS.contains(&c) || ('\u{e000}'..='\u{f8ff}').contains(&c)
}
