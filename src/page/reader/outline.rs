//! Which parts of a page's text are its main text, and the headings and terms that divide them.

use std::ops::Range;

use compact_str::CompactString;

use super::Context;
use crate::page::element::{Element, elements};
use crate::page::text::{Gap, Line};
use crate::page::{Page, Section};

/// A heading that was never closed is known by its beginning.
const MAX_HEADING_BYTES: usize = 500;
/// What generators append to a heading as the link to it.
const PERMALINK_MARKS: [char; 7] = ['¶', '#', '§', '🔗', '⚓', '\u{200b}', '\u{fe0f}'];
/// With less text than this, such as "Loading…", and no link or image, a page counts as empty.
const EMPTY_BELOW_BYTES: usize = 40;

/// One candidate for the main text: the `main` element, or the whole body.
#[derive(Default)]
struct Region {
    text: Vec<Range<usize>>,
    /// How much a visitor with scripts finds there before they run, in bytes of text.
    substance: usize,
}

impl Region {
    fn add(&mut self, range: &Range<usize>, follows: usize) {
        match self.text.last_mut() {
            Some(last) if last.end == follows => last.end = range.end,
            _ => self.text.push(range.clone()),
        }
    }
}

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
    in_main: bool,
    /// Its own anchor, or one inside it.
    anchor: Option<String>,
    /// The anchor of the section that it opens, or of an empty element just before it.
    nearby_anchor: Option<String>,
    /// The depth of each open element inside it that may be a permalink, and where its text begins.
    permalinks: Vec<(usize, usize)>,
}

#[derive(Default)]
pub(super) struct Outline {
    has_h1: bool,
    body: Region,
    /// `None` until a main element begins.
    main: Option<Region>,
    /// Where the page's text ended before the latest piece.
    text_end: usize,
    unread: Vec<Unread>,
    /// The anchor of an empty element, if no text has come since.
    empty_anchor: Option<CompactString>,
    /// The anchor of the latest `a` that had one.
    last_a_anchor: CompactString,
    heading: Option<OpenHeading>,
    heading_text: Line<MAX_HEADING_BYTES>,
    /// Each with whether it is inside the main element.
    sections: Vec<(Section, bool)>,
}

impl Outline {
    pub(super) fn open(
        &mut self,
        element: &Element<'_>,
        anchor: Option<&str>,
        context: Context,
        depth: usize,
        text_length: usize,
    ) {
        let anchor = anchor.filter(|anchor| !self.is_reopened(element, anchor));
        let begins_main = context.in_main && self.main.is_none();
        if begins_main {
            self.main = Some(Region::default());
            self.unread.clear();
        }
        self.has_h1 |= level_of(element) == Some(1);
        let is_content = context.counts() && !context.is_boilerplate;
        if let Some(level) = level_of(element).filter(|_| is_content) {
            self.close_heading();
            let section = self.unread.iter().rfind(|it| it.is_section && level > 0);
            let nearby = section.map(|it| &it.anchor).or(self.empty_anchor.as_ref());
            self.heading = Some(OpenHeading {
                depth,
                level,
                start: text_length,
                has_text: false,
                in_main: context.in_main,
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
        let is_substance = match *element.name {
            elements!("a") => element.href().is_some(),
            _ => matches!(*element.name, elements!("frame" "iframe" "img" "input" "video")),
        };
        if is_substance && !context.is_boilerplate && !context.in_noscript {
            self.regions(context).for_each(|region| region.substance += EMPTY_BELOW_BYTES);
        }
    }

    /// `added` are the bytes that the piece became in the page's text, if it counts.
    pub(super) fn text(&mut self, piece: &str, added: Option<Range<usize>>, context: Context) {
        if (self.empty_anchor.is_some() || !self.unread.is_empty()) && !piece.trim().is_empty() {
            self.unread.clear();
            self.empty_anchor = None;
        }
        let Some(added) = added else { return };
        if self.heading.is_some() && !context.is_boilerplate {
            self.heading_text.push(piece);
        }
        if added.is_empty() {
            return;
        }
        let follows = std::mem::replace(&mut self.text_end, added.end);
        if context.is_boilerplate {
            return;
        }
        if let Some(heading) = self.heading.as_mut().filter(|heading| !heading.has_text) {
            (heading.start, heading.has_text) = (added.start, true);
        }
        for region in self.regions(context) {
            region.add(&added, follows);
            region.substance += if context.in_noscript { 0 } else { added.end - follows };
        }
    }

    pub(super) fn set_heading_anchor(&mut self, anchor: String) {
        if let Some(heading) = &mut self.heading {
            heading.anchor = Some(anchor);
        }
    }

    pub(super) fn gap(&mut self, gap: Gap) {
        self.heading_text.gap(gap);
    }

    pub(super) fn close(&mut self, depth: usize) {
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

    /// Fills in the page's main text and sections. Returns whether it is next to empty.
    pub(super) fn finish(self, page: &mut Page) -> bool {
        let (has_main, has_substance) = (self.main.is_some(), self.has_substance());
        let sections = self.sections.into_iter().filter(|&(_, in_main)| in_main || !has_main);
        (page.sections, page.definitions) = sections.map(|it| it.0).partition(|it| it.level > 0);
        page.has_h1 = self.has_h1;
        page.main_text = self.main.unwrap_or(self.body).text;
        !has_substance && page.sections.is_empty()
    }

    /// Whether the main text so far gives a visitor something before scripts run.
    fn has_substance(&self) -> bool {
        self.main.as_ref().unwrap_or(&self.body).substance >= EMPTY_BELOW_BYTES
    }

    /// HTML opens an unclosed `a`, such as XHTML's `<a id="x"/>`, again in each later block. Its
    /// anchor still leads to the first.
    fn is_reopened(&mut self, element: &Element<'_>, anchor: &str) -> bool {
        matches!(*element.name, elements!("a"))
            && std::mem::replace(&mut self.last_a_anchor, anchor.into()) == anchor
    }

    fn regions(&mut self, context: Context) -> impl Iterator<Item = &mut Region> {
        self.main.as_mut().filter(|_| context.in_main).into_iter().chain([&mut self.body])
    }

    fn close_heading(&mut self) {
        let Some(open) = self.heading.take() else { return };
        let anchor = open.anchor.or(open.nearby_anchor);
        if open.level > 0 || anchor.is_some() {
            let heading =
                self.heading_text.as_str().trim_matches([' ', '¶', '\u{200b}']).to_owned();
            let section = Section { level: open.level, start: open.start, anchor, heading };
            self.sections.push((section, open.in_main));
        }
    }
}

fn level_of(element: &Element<'_>) -> Option<u8> {
    match *element.name {
        elements!("h1" "h2" "h3" "h4" "h5" "h6") => Some(element.name.as_bytes()[1] - b'0'),
        elements!("dt") => Some(0),
        _ => None,
    }
}

/// Icon fonts draw their marks with private-use characters.
fn is_permalink_mark(c: char) -> bool {
    c == ' ' || PERMALINK_MARKS.contains(&c) || ('\u{e000}'..='\u{f8ff}').contains(&c)
}
