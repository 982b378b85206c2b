//! Where each section and definition of a page begins and ends.
//!
//! A section runs up to the next heading of its own level or a higher one. A quote, a callout and a
//! term's description are boxes: a heading inside one ends no section outside it, and its own
//! section ends with the box. A definition is a term with its descriptions.

use std::ops::Range;

use hashbrown::HashSet;

use crate::page::content::{Container, Mark};
use crate::page::fragment;
use crate::store::content::Content;
use crate::store::search::outline::Heading;

/// A term ranks below every heading.
const TERM_LEVEL: u8 = 7;

/// A point of a page. An image takes no room in the text, so the byte alone would not tell if it
/// lies before or after.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Point {
    /// A byte of the page's text.
    pub(super) text: usize,
    /// The position of the next of the page's marks.
    pub(super) mark: usize,
}

impl Point {
    pub(super) fn at_byte(content: &Content, text: usize) -> Self {
        Self { text, mark: content.marks.partition_point(|(byte, _)| (*byte as usize) < text) }
    }
}

/// A stretch of a page.
pub(crate) type Part = Range<Point>;

/// A heading or a defined term, with what stands under it.
pub(crate) struct Section {
    pub(crate) heading: String,
    /// Several sections may have the same, as those on one page of a PDF do.
    pub(super) anchor: Option<String>,
    /// Its anchor if it is the first with that, or else `:N` for the page's Nth heading or term.
    pub(crate) fragment: String,
    /// How many other sections it lies in.
    pub(super) depth: usize,
    pub(super) part: Part,
    /// Where its heading ends.
    pub(super) body: Point,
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

/// A section that later ones may lie in.
struct Open {
    position: usize,
    level: u8,
    box_end: Point,
    /// False for a definition, whose end is known already.
    ends_at_next: bool,
}

/// The page's sections, in order.
pub(super) fn find(content: &Content) -> Vec<Section> {
    let marks = Marks::new(content);
    let (mut sections, mut open) = (Vec::<Section>::new(), Vec::<Open>::new());
    let (mut next_mark, mut anchors) = (0, HashSet::new());
    for (number, heading) in (1..).zip(&content.headings) {
        let mark = marks.of_heading(heading, next_mark);
        let start =
            mark.map_or_else(|| Point::at_byte(content, heading.start), |mark| marks.before(mark));
        next_mark =
            mark.map_or_else(|| Point::at_byte(content, heading.start + 1).mark, |mark| mark + 1);
        if heading.anchor.is_none() && mark.is_some_and(|mark| marks.is_title_of_callout(mark)) {
            continue;
        }
        let level = if heading.level == 0 { TERM_LEVEL } else { heading.level };
        let box_end = marks.end_of_box_around(start.mark);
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
            heading: heading.text.clone(),
            anchor: heading.anchor.clone(),
            fragment: own_anchor.map_or(format!(":{number}"), fragment::encode),
            depth: open.len(),
            part: start..term.map_or(box_end, |term| marks.after(marks.definition_ends[term])),
            body: mark.map_or(start, |mark| marks.after(marks.ends[mark])),
        });
        let position = sections.len() - 1;
        open.push(Open { position, level, box_end, ends_at_next: term.is_none() });
    }
    sections
}

/// The definition whose term has this byte of the text, with an anchor or without.
pub(super) fn definition_at(content: &Content, byte: usize) -> Option<Part> {
    let marks = Marks::new(content);
    let term = Heading { level: 0, start: byte, anchor: None, text: String::new() };
    let mark = marks.of_heading(&term, 0)?;
    Some(marks.before(mark)..marks.after(marks.definition_ends[mark]))
}

/// How a page's marks nest. Each list has an entry for every mark.
struct Marks<'a> {
    content: &'a Content,
    /// The position of its `End`.
    ends: Vec<usize>,
    /// The position of the innermost box that it lies in.
    boxes: Vec<Option<usize>>,
    /// For a term or a description, the position of the `End` of its definition's last description.
    definition_ends: Vec<usize>,
}

impl<'a> Marks<'a> {
    fn new(content: &'a Content) -> Self {
        use Container::{Callout, Description, Quote, Term};
        let marks = &content.marks;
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
        Self { content, ends, boxes, definition_ends }
    }

    /// The position of a heading's or a term's own mark, which is `first` or a later one. It has none
    /// if it nests too deep, or if an earlier release stored the page.
    fn of_heading(&self, heading: &Heading, first: usize) -> Option<usize> {
        let is_term = heading.level == 0;
        let wanted =
            Mark::Block(if is_term { Container::Term } else { Container::Heading(heading.level) });
        let marks = self.content.marks.iter().enumerate().skip(first);
        let mut before = marks.take_while(|(_, (byte, _))| *byte as usize <= heading.start);
        // A term without an anchor has a mark too, and is no section. It ends before this one's text.
        let reaches = |position: usize| self.before(self.ends[position]).text >= heading.start;
        before
            .find(|&(position, (_, mark))| *mark == wanted && reaches(position))
            .map(|(position, _)| position)
    }

    /// Such as the `<h3>Note</h3>` with which DocBook begins a note.
    fn is_title_of_callout(&self, heading: usize) -> bool {
        let marks = &self.content.marks;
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
        match self.content.marks.get(mark) {
            Some(&(byte, _)) => Point { text: byte as usize, mark },
            None => Point { text: self.content.text.len(), mark: self.content.marks.len() },
        }
    }

    fn after(&self, mark: usize) -> Point {
        Point { mark: self.content.marks.len().min(mark + 1), ..self.before(mark) }
    }
}
