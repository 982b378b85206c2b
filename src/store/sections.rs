//! Where each section and definition of a page begins and ends. Search and reading both go by this.
//!
//! A section runs up to the next heading of its own level or a higher one. A quote, a callout and a
//! term's description are boxes: a heading inside one ends no section outside it, and its own
//! section ends with the box. A definition is a term with its descriptions.

use std::ops::Range;

use hashbrown::HashSet;

use super::search::outline::Heading;
use crate::page::content::{Container, Mark, Style};
use crate::page::fragment;

/// A term ranks below every heading.
const TERM_LEVEL: u8 = 7;

/// A point of a page. An image takes no room in the text, so the byte alone would not tell if it
/// lies before or after.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Point {
    /// A byte of the page's text.
    pub(crate) text: usize,
    /// The position of the next of the page's marks.
    pub(crate) mark: usize,
}

impl Point {
    fn at_byte(marks: &[(u32, Mark)], text: usize) -> Self {
        Self { text, mark: marks.partition_point(|(byte, _)| (*byte as usize) < text) }
    }
}

/// A stretch of a page.
pub(crate) type Part = Range<Point>;

/// A heading or a defined term, with what stands under it.
pub(crate) struct Section {
    /// The position of its heading or term among the page's.
    pub(crate) heading_index: usize,
    pub(crate) heading: String,
    /// Several sections may have the same, as those on one page of a PDF do.
    pub(crate) anchor: Option<String>,
    /// Its anchor if it is the first with that, or else `:N` for the page's Nth heading or term.
    pub(crate) fragment: String,
    /// How many other sections it lies in.
    pub(crate) depth: usize,
    pub(crate) part: Part,
    /// Where its heading ends.
    pub(crate) body: Point,
}

impl Section {
    /// Whether its fragment is crawlite's own, and no anchor of the page.
    pub(crate) fn is_numbered(&self) -> bool {
        self.anchor.as_deref().is_none_or(|anchor| fragment::encode(anchor) != self.fragment)
    }

    pub(crate) fn first_byte(&self) -> usize {
        self.part.start.text
    }
}

/// crawlite's own fragment for a heading or a term: `:1` for the first of the page.
pub(crate) fn numbered_fragment(heading_index: usize) -> String {
    format!(":{}", heading_index + 1)
}

/// A definition, or a table with a caption.
pub(crate) struct Entry {
    /// The bytes of its terms or its caption. They are empty for terms without a description.
    pub(crate) name: Range<usize>,
    pub(crate) end: usize,
    pub(crate) is_table: bool,
}

/// A section that later ones may lie in.
struct Open {
    position: usize,
    level: u8,
    box_end: Point,
    /// False for a definition, whose end is known already.
    ends_at_next: bool,
}

/// How a page's marks nest. Each list has an entry for every mark.
pub(crate) struct Nesting<'a> {
    marks: &'a [(u32, Mark)],
    text_length: usize,
    /// The position of its `End`.
    ends: Vec<usize>,
    /// The position of the innermost box that it lies in.
    boxes: Vec<Option<usize>>,
    /// For a term or a description, the position of the `End` of its definition's last description.
    definition_ends: Vec<usize>,
}

impl<'a> Nesting<'a> {
    pub(crate) fn new(marks: &'a [(u32, Mark)], text_length: usize) -> Self {
        use Container::{Callout, Description, Quote, Term};
        let (mut ends, mut boxes) = (vec![marks.len(); marks.len()], Vec::new());
        let (mut open, mut innermost_box) = (Vec::new(), None);
        for (position, (_, mark)) in marks.iter().enumerate() {
            boxes.push(innermost_box);
            if mark.has_end() {
                open.push(position);
            }
            if let Mark::Block(Callout | Description | Quote) = mark {
                innermost_box = Some(position);
            } else if let Some(start) = open.pop_if(|_| *mark == Mark::End) {
                (ends[start], innermost_box) = (position, boxes[start]);
            }
        }

        // Several terms may share a description, and a term may have several.
        let mut definition_ends = ends.clone();
        for (position, (_, mark)) in marks.iter().enumerate().rev() {
            let Mark::Block(own @ (Term | Description)) = mark else { continue };
            let Some((end_byte, _)) = marks.get(ends[position]) else { continue };
            let mut later = marks.iter().enumerate().skip(ends[position] + 1);
            let next =
                later.find(|(_, (_, mark))| !matches!(mark, Mark::Anchor(_) | Mark::WrapperEnd(_)));
            if let Some((next, (byte, Mark::Block(kind)))) = next
                && byte == end_byte
                && matches!((own, kind), (Term, Term) | (_, Description))
            {
                definition_ends[position] = definition_ends[next];
            }
        }
        Self { marks, text_length, ends, boxes, definition_ends }
    }

    /// The page's sections, in order.
    pub(crate) fn sections(&self, headings: &[Heading]) -> Vec<Section> {
        let (mut sections, mut open) = (Vec::<Section>::new(), Vec::<Open>::new());
        let (mut next_mark, mut anchors) = (0, HashSet::new());
        for (heading_index, heading) in headings.iter().enumerate() {
            let mark = self.of_heading(heading, next_mark);
            let start = mark.map_or_else(
                || Point::at_byte(self.marks, heading.start),
                |mark| self.before(mark),
            );
            next_mark = mark.map_or_else(
                || Point::at_byte(self.marks, heading.start + 1).mark,
                |mark| mark + 1,
            );
            if heading.anchor.is_none() && mark.is_some_and(|mark| self.is_title_of_callout(mark)) {
                continue;
            }
            let level = if heading.level == 0 { TERM_LEVEL } else { heading.level };
            let box_end = self.end_of_box_around(start.mark);
            while let Some(outer) = open.last() {
                let end = &mut sections[outer.position].part.end;
                if *end > start && (outer.box_end != box_end || outer.level < level) {
                    break;
                }
                if outer.ends_at_next {
                    *end = start.min(*end);
                }
                open.pop();
            }
            let term = mark.filter(|_| level == TERM_LEVEL);
            let own_anchor = heading.anchor.as_deref().filter(|anchor| anchors.insert(*anchor));
            sections.push(Section {
                heading_index,
                heading: heading.text.clone(),
                anchor: heading.anchor.clone(),
                fragment: own_anchor.map_or(numbered_fragment(heading_index), fragment::encode),
                depth: open.len(),
                part: start..term.map_or(box_end, |term| self.after(self.definition_ends[term])),
                body: mark.map_or(start, |mark| self.after(self.ends[mark])),
            });
            let position = sections.len() - 1;
            open.push(Open { position, level, box_end, ends_at_next: term.is_none() });
        }
        sections
    }

    /// The definition whose term has this byte of the text, with an anchor or without.
    pub(crate) fn definition_at(&self, byte: usize) -> Option<Part> {
        let term = Heading { level: 0, start: byte, anchor: None, text: String::new() };
        let mark = self.of_heading(&term, 0)?;
        Some(self.before(mark)..self.after(self.definition_ends[mark]))
    }

    /// The definitions and the captioned tables that lie in no other. A caption may be bold text right
    /// before its table, as DocBook's is.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let (mut entries, mut bold, mut position) = (Vec::new(), 0..0, 0);
        let byte = |mark: usize| self.before(mark).text;
        while let Some((_, mark)) = self.marks.get(position) {
            let (start, own_end) = (byte(position), self.ends[position]);
            // The text before the first part of this kind.
            let name_before = |end: usize, is_part: fn(&Container) -> bool| {
                let mut inside = self.marks.iter().take(end).skip(position);
                let first =
                    inside.find(|(_, mark)| matches!(mark, Mark::Block(part) if is_part(part)));
                start..first.map_or(start, |(byte, _)| *byte as usize)
            };
            match mark {
                Mark::Style(Style::Strong) => bold = start..byte(own_end),
                Mark::Block(Container::Term) => {
                    let end = self.definition_ends[position];
                    let name = name_before(end, |part| *part == Container::Description);
                    entries.push(Entry { name, end: byte(end), is_table: false });
                    position = end;
                }
                Mark::Block(Container::Table) => {
                    let caption =
                        name_before(own_end, |part| matches!(part, Container::Row { .. }));
                    let name = if caption.is_empty() && bold.end == start {
                        bold.clone()
                    } else {
                        caption
                    };
                    if !name.is_empty() {
                        entries.push(Entry { name, end: byte(own_end), is_table: true });
                        position = own_end;
                    }
                }
                _ => {}
            }
            position += 1;
        }
        entries
    }

    /// The position of a heading's or a term's own mark, which is `first` or a later one. It has none
    /// if it nests too deep, or if an earlier release stored the page.
    fn of_heading(&self, heading: &Heading, first: usize) -> Option<usize> {
        let is_term = heading.level == 0;
        let wanted =
            Mark::Block(if is_term { Container::Term } else { Container::Heading(heading.level) });
        let marks = self.marks.iter().enumerate().skip(first);
        let mut before = marks.take_while(|(_, (byte, _))| *byte as usize <= heading.start);
        // A term without an anchor has a mark too, and is no section. It ends before this one's text.
        let reaches = |position: usize| self.before(self.ends[position]).text >= heading.start;
        before
            .find(|&(position, (_, mark))| *mark == wanted && reaches(position))
            .map(|(position, _)| position)
    }

    /// Such as the `<h3>Note</h3>` with which DocBook begins a note.
    fn is_title_of_callout(&self, heading: usize) -> bool {
        let marks = self.marks;
        let title = (marks[heading].0, Mark::Block(Container::Callout));
        marks[heading].1 != Mark::Block(Container::Heading(1))
            && self.boxes[heading].is_some_and(|start| marks[start] == title)
    }

    fn end_of_box_around(&self, mark: usize) -> Point {
        let start = self.boxes.get(mark).copied().flatten();
        self.before(start.map_or(usize::MAX, |start| self.ends[start]))
    }

    /// The end of the page, if there is no such mark.
    fn before(&self, mark: usize) -> Point {
        match self.marks.get(mark) {
            Some(&(byte, _)) => Point { text: byte as usize, mark },
            None => Point { text: self.text_length, mark: self.marks.len() },
        }
    }

    fn after(&self, mark: usize) -> Point {
        Point { mark: self.marks.len().min(mark + 1), ..self.before(mark) }
    }
}
