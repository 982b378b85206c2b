//! Feeds the reader straight from the tokenizer, with a stack of open elements and no tree.
//!
//! This follows the HTML standard as far as elements stay in source order: implied tags, omitted
//! end tags and stray ones. Where a browser would move, copy or merge elements, or the markup is
//! rare, it stops with [`Stop::NeedsTree`]. A property test holds the two feeds equal.

mod body;
mod tags;

use html5ever::tokenizer::Doctype;
use html5ever::{LocalName, local_name};
use html5gum::State;

use super::element::{Attributes, Element, Offsets, elements};
use super::limits::MAX_NODES;
use super::reader::{Reader, Stop, Unresolved};
use super::tokens::{self, StartTag, TokenHandler};

/// Each tag may search the stack, so deeper pages go to the tree, which counts that work.
const MAX_DEPTH: usize = 256;
/// Pages with more tags, comments and attributes go to the tree, which has the exact limit.
const MAX_TOKENS: usize = MAX_NODES / 4;

pub(super) fn read(source: &str, reader: Reader<'_>) -> Result<Unresolved, Stop> {
    if memchr::memchr(0, source.as_bytes()).is_some() {
        return Err(Stop::NeedsTree);
    }
    let mut stream = Stream {
        reader,
        open: Vec::new(),
        part: Part::BeforeHead,
        doctype: DoctypeKind::Missing,
        svg_depth: 0,
        in_raw_text: false,
        in_form: false,
        tokens: 0,
    };
    tokens::tokenize(source, &mut stream)?;
    stream.close_from(0)?;
    stream.reader.finish()
}

/// How far into the document the stream is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    BeforeHead,
    Head,
    AfterHead,
    Body,
}

/// The doctype decides whether a table ends an open paragraph.
#[derive(Clone, Copy)]
enum DoctypeKind {
    Missing,
    Modern,
    Other,
}

struct Stream<'a> {
    reader: Reader<'a>,
    /// The open elements, outermost first.
    open: Vec<LocalName>,
    part: Part,
    doctype: DoctypeKind,
    /// How many of the innermost open elements are SVG.
    svg_depth: usize,
    /// Whether the innermost element holds only text, so that the next tag is its end.
    in_raw_text: bool,
    /// Whether a `form` has begun and had no end tag.
    in_form: bool,
    tokens: usize,
}

impl Stream<'_> {
    fn innermost_is(&self, test: impl FnOnce(&LocalName) -> bool) -> bool {
        self.open.last().is_some_and(test)
    }

    fn open(&mut self, element: &Element<'_>) -> Result<(), Stop> {
        if self.open.len() >= MAX_DEPTH {
            return Err(Stop::NeedsTree);
        }
        self.open.push(element.name.clone());
        self.reader.open(element)
    }

    /// Opens an element whose start tag was left out.
    fn imply(&mut self, name: LocalName) -> Result<(), Stop> {
        self.open(&Element::new(&name, Attributes::default(), Offsets::default()))
    }

    /// Opens an HTML element, and closes it at once if it has no content.
    fn insert(&mut self, tag: &StartTag<'_>) -> Result<Option<State>, Stop> {
        self.open(&Element::new(&tag.name, tag.attributes, tag.offsets))?;
        if tags::is_void(&tag.name) {
            self.close()?;
        }
        let state = tags::raw_text(&tag.name);
        self.in_raw_text = state.is_some();
        Ok(state)
    }

    fn close(&mut self) -> Result<(), Stop> {
        self.open.pop();
        self.reader.close()
    }

    /// Closes the element at this level, and all inside it.
    fn close_from(&mut self, level: usize) -> Result<(), Stop> {
        (level..self.open.len()).try_for_each(|_| self.close())
    }

    /// Moves on to a later part of the document, opening and closing what that implies.
    fn advance_to(&mut self, part: Part) -> Result<(), Stop> {
        while self.part != part {
            if self.open.is_empty() {
                self.imply(local_name!("html"))?;
            }
            self.part = match self.part {
                Part::BeforeHead => self.imply(local_name!("head")).map(|()| Part::Head)?,
                Part::Head => self.close_from(1).map(|()| Part::AfterHead)?,
                Part::AfterHead => self.imply(local_name!("body")).map(|()| Part::Body)?,
                Part::Body => return Err(Stop::NeedsTree),
            };
        }
        Ok(())
    }

    fn start_before_body(&mut self, tag: &StartTag<'_>) -> Result<Option<State>, Stop> {
        let in_noscript = self.innermost_is(|it| *it == local_name!("noscript"));
        match tag.name {
            elements!("html") if self.open.is_empty() => {}
            elements!("head") if self.part == Part::BeforeHead => {
                if self.open.is_empty() {
                    self.imply(local_name!("html"))?;
                }
                self.part = Part::Head;
            }
            elements!("body") => {
                self.advance_to(Part::AfterHead)?;
                self.part = Part::Body;
            }
            elements!("base" "noscript" "script" "title") if in_noscript => {
                return Err(Stop::NeedsTree);
            }
            elements!("noscript") if self.part != Part::AfterHead => self.advance_to(Part::Head)?,
            _ if tags::belongs_in_head(&tag.name) => match self.part {
                Part::AfterHead => return Err(Stop::NeedsTree),
                _ => self.advance_to(Part::Head)?,
            },
            _ => {
                self.advance_to(Part::Body)?;
                return self.start_in_body(tag);
            }
        }
        self.insert(tag)
    }

    fn end_before_body(&mut self, name: &LocalName) -> Result<(), Stop> {
        match *name {
            elements!("head" "noscript") if self.innermost_is(|it| it == name) => {
                if *name == local_name!("head") {
                    self.part = Part::AfterHead;
                }
                self.close()
            }
            elements!("body" "br" "head" "html") => Err(Stop::NeedsTree),
            _ if self.open.is_empty() => Err(Stop::NeedsTree),
            _ => Ok(()),
        }
    }

    fn start_svg(&mut self, tag: &StartTag<'_>) -> Result<Option<State>, Stop> {
        let holds_html = |it: &LocalName| matches!(&**it, "desc" | "foreignobject" | "title");
        if tags::leaves_svg(&tag.name) || self.innermost_is(holds_html) {
            return Err(Stop::NeedsTree);
        }
        let element = Element::new(&tag.name, tag.attributes, tag.offsets);
        self.open(&Element { is_foreign: true, ..element })?;
        match tag.is_self_closing {
            true => self.close()?,
            false => self.svg_depth += 1,
        }
        Ok(None)
    }

    fn count_tokens(&mut self, count: usize) -> Result<(), Stop> {
        self.tokens += count;
        if self.tokens > MAX_TOKENS { Err(Stop::NeedsTree) } else { Ok(()) }
    }
}

impl TokenHandler for Stream<'_> {
    fn start_tag(&mut self, tag: &StartTag<'_>) -> Result<Option<State>, Stop> {
        self.count_tokens(1 + tag.attributes.spans.len() / 3)?;
        match self.part {
            Part::Body if self.svg_depth > 0 => self.start_svg(tag),
            Part::Body => self.start_in_body(tag),
            _ => self.start_before_body(tag),
        }
    }

    fn end_tag(&mut self, name: LocalName) -> Result<(), Stop> {
        self.count_tokens(1)?;
        match self.part {
            _ if std::mem::take(&mut self.in_raw_text) => self.close(),
            Part::Body if self.svg_depth == 0 => self.end_in_body(&name),
            Part::Body if self.innermost_is(|it| *it == name) => {
                self.svg_depth -= 1;
                self.close()
            }
            Part::Body => Err(Stop::NeedsTree),
            _ => self.end_before_body(&name),
        }
    }

    fn text(&mut self, text: &str) -> Result<(), Stop> {
        let in_table_frame = self.svg_depth == 0 && self.innermost_is(tags::is_table_frame);
        if !self.in_raw_text && (self.part != Part::Body || in_table_frame) {
            if text.trim_ascii_start().is_empty() {
                return Ok(());
            } else if in_table_frame {
                return Err(Stop::NeedsTree);
            }
            self.advance_to(Part::Body)?;
        }
        self.reader.text(text);
        Ok(())
    }

    fn comment(&mut self) -> Result<(), Stop> {
        self.count_tokens(1)
    }

    fn doctype(&mut self, doctype: Doctype) -> Result<(), Stop> {
        if self.open.is_empty() && matches!(self.doctype, DoctypeKind::Missing) {
            let Doctype { name, public_id, system_id, force_quirks } = doctype;
            let is_plain = public_id.is_none() && system_id.is_none() && !force_quirks;
            let is_modern = is_plain && name.as_deref() == Some("html");
            self.doctype = if is_modern { DoctypeKind::Modern } else { DoctypeKind::Other };
        }
        Ok(())
    }

    fn allows_cdata(&self) -> bool {
        self.svg_depth > 0
    }
}
