//! The one reader of pages. It is told of each element's start, text and end, in document order,
//! and collects the text, the addresses, the outline, the structure and the metadata.

mod addresses;
mod alt;
mod context;
mod head;
mod labels;
mod main_text;
mod outline;
mod spans;
mod structure;

use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::Regex;

use self::addresses::Addresses;
use self::context::Context;
use self::main_text::MainText;
use self::outline::Outline;
use self::spans::{Cursor, text_ranges, within};
use self::structure::Structure;
use super::content::Joint;
use super::element::{Element, elements};
use super::limits::{Budget, MAX_NESTING, TooComplex};
use super::markdown::github::Slugs;
use super::references::References;
use super::text::{self, Gap, Text};
use super::{Page, encoding, login};

pub(super) use head::Head;
pub(crate) use outline::is_permalink_mark;

/// An id that is longer than any address can be is not kept.
const MAX_ANCHOR_BYTES: usize = 2048;

/// Why a document was not read to its end.
#[derive(Debug, Clone, Copy)]
pub(super) enum Stop {
    TooComplex(TooComplex),
    /// A `<meta>` names this encoding, and another was guessed.
    OtherEncoding(&'static Encoding),
    /// The markup needs repairs that only the tree builder makes.
    NeedsTree,
}

impl From<TooComplex> for Stop {
    fn from(limit: TooComplex) -> Self {
        Self::TooComplex(limit)
    }
}

/// What the reader found, before addresses are resolved.
pub(super) struct Unresolved {
    pub(super) page: Page,
    pub(super) references: References,
    pub(super) head: Head,
}

struct OpenElement {
    /// The context that its end goes back to.
    outer: Context,
    /// What its end puts between texts.
    gap: Gap,
    /// What a reader sees there.
    joint: Joint,
}

/// An element whose raw text is wanted, whether or not it is the page's text.
#[derive(Clone, Copy)]
enum Captured {
    Title,
    /// With whether it has an id.
    Heading(bool),
    /// With the offset of its text in the source.
    JsonLd(usize),
    /// With the offset of its text in the source.
    Style(usize),
}

pub(super) struct Reader<'a> {
    source: &'a str,
    budget: &'a Budget,
    /// The encoding that the source was decoded with, while a `<meta>` can still overrule it.
    guessed_encoding: Option<&'static Encoding>,
    /// Whether `--content` says what the main text is.
    has_content: bool,
    open: Vec<OpenElement>,
    context: Context,
    text: Text,
    /// One on each line.
    anchors: String,
    anchor_count: u32,
    slugs: Option<Slugs>,
    /// The offset at which the head ends, if only a `noscript` has ended it sooner.
    written_head_end: Option<usize>,
    /// The element that is being captured, and its depth.
    captured: Option<(Captured, usize)>,
    captured_text: String,
    has_script: bool,
    login_signs: login::Signs,
    addresses: Addresses,
    outline: Outline,
    main_text: MainText,
    /// `None` if it is not wanted.
    structure: Option<Structure>,
    head: Head,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        source: &'a str,
        guessed_encoding: Option<&'static Encoding>,
        slugs: Option<Slugs>,
        budget: &'a Budget,
    ) -> Self {
        Self {
            source,
            budget,
            guessed_encoding,
            has_content: false,
            open: Vec::new(),
            context: Context::default(),
            text: Text::with_capacity(source.len() / 3),
            anchors: String::new(),
            anchor_count: 0,
            slugs,
            written_head_end: None,
            captured: None,
            captured_text: String::new(),
            has_script: false,
            login_signs: login::Signs::default(),
            addresses: Addresses::default(),
            outline: Outline::default(),
            main_text: MainText::default(),
            structure: Some(Structure::default()),
            head: Head::default(),
        }
    }

    /// Leaves out all text but the title and that of elements which `--content` matches.
    pub(super) fn count_only_content(&mut self) {
        (self.has_content, self.context.is_outside_content) = (true, true);
        self.trust_markup();
    }

    /// Makes no guess that a block is a menu or the like.
    pub(super) fn trust_markup(&mut self) {
        self.main_text.trusts_markup = true;
    }

    pub(super) fn skip_structure(&mut self) {
        self.structure = None;
    }

    pub(super) fn open(&mut self, element: &Element<'_>) -> Result<(), Stop> {
        if self.open.len() >= MAX_NESTING {
            return Err(TooComplex::Nesting.into());
        }
        let (outer, gap) = (self.context, Gap::around(element.name));
        let joint = structure::joint_around(element, gap, outer);
        self.open.push(OpenElement { outer, gap, joint });
        self.gap(gap, joint);
        if outer.is_hidden {
            return Ok(());
        }
        let mut context = outer.inside(element, self.has_content);
        context.in_head |= Some(element.offsets.tag) < self.written_head_end
            && matches!(*element.name, elements!("link"));
        self.context = context;
        let (depth, start) = (self.open.len(), self.cursor());
        self.main_text.open(element, (outer, context), depth, (start, self.text.as_str()));
        let anchor = self.keep_anchors(element)?;
        self.outline.open(element, anchor, context, depth, self.text.len());
        self.login_signs.note(element, context.is_boilerplate);
        let reference = self.addresses.open(element, context, depth, self.source, self.budget)?;
        if let Some(structure) = self.structure.as_mut().filter(|_| context.may_be_main_text()) {
            structure.open(element, reference, depth, self.text.len());
        }
        self.read_head(element)
    }

    pub(super) fn text(&mut self, text: &str) {
        if self.captured.is_some() {
            self.captured_text.push_str(text);
        }
        if self.context.is_hidden {
            return;
        }
        self.addresses.text(text);
        let before = self.text.len();
        let added = self.context.counts().then(|| self.text.push(text));
        let added = added.filter(|_| self.context.may_be_main_text());
        self.outline.text(text, added.as_ref());
        let Some(added) = added else { return };
        self.main_text.text(added.end - before, self.context);
        if let Some(structure) = &mut self.structure {
            structure.text(text, &self.text, before, &added);
        }
    }

    pub(super) fn close(&mut self) -> Result<(), Stop> {
        let depth = self.open.len();
        let Some(OpenElement { outer, gap, joint }) = self.open.pop() else { return Ok(()) };
        self.gap(gap, joint);
        let inner = std::mem::replace(&mut self.context, outer);
        if outer.is_hidden {
            return Ok(());
        }
        if inner.is_ignored != outer.is_ignored {
            self.gap(Gap::Word, Joint::Space);
        }
        if inner.is_outside_content != outer.is_outside_content {
            self.gap(Gap::Line, Joint::NewParagraph);
        }
        self.addresses.close(depth);
        if let Some((captured, _)) = self.captured.take_if(|(_, at)| *at == depth) {
            let text = &self.captured_text;
            match captured {
                Captured::Title => self.head.title = text::tidy(text),
                Captured::Heading(has_id) => self.name_heading(has_id)?,
                Captured::JsonLd(start) => self.head.add_json_ld(text, self.source, start),
                Captured::Style(start) => {
                    self.addresses.references.add_css(text, self.source, start, self.budget)?;
                }
            }
        }
        self.outline.close(depth);
        if let Some(structure) = &mut self.structure {
            structure.close(depth, self.text.len());
        }
        self.main_text.close(outer, depth, self.cursor());
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Unresolved, Stop> {
        self.addresses.add_missing_symbols(&self.anchors, self.has_script, self.budget)?;
        let (end, is_empty) = (self.cursor(), self.main_text.is_empty());
        let spans = self.main_text.finish(end, self.text.as_str());
        let text = self.text.finish();
        let h1 = self.outline.first_h1();
        let sections = within(&spans, |at| at.sections, self.outline.sections);
        let (sections, definitions) = sections.into_iter().partition(|section| section.level > 0);
        let page = Page {
            main_text: text_ranges(&spans, &text),
            text,
            marks: within(&spans, |at| at.marks, self.structure.unwrap_or_default().marks),
            sections,
            definitions,
            anchors: self.anchors,
            h1,
            login_signs: self.login_signs,
            is_script_shell: self.has_script && is_empty,
            ..Page::default()
        };
        let mut references = self.addresses.references;
        for span in &spans {
            references.mark_main_text(span.start.references as usize..span.end.references as usize);
        }
        Ok(Unresolved { page, references, head: self.head })
    }

    fn cursor(&self) -> Cursor {
        Cursor {
            text: self.text.len() as u32,
            marks: self.structure.as_ref().map_or(0, |structure| structure.marks.len() as u32),
            references: self.addresses.references.len() as u32,
            sections: self.outline.sections.len() as u32,
        }
    }

    fn gap(&mut self, gap: Gap, joint: Joint) {
        self.text.gap(gap);
        self.addresses.gap(gap);
        self.outline.gap(gap);
        if let Some(structure) = &mut self.structure {
            structure.join(joint);
        }
    }

    /// Notes the names by which a fragment can point at the element, and returns the first.
    fn keep_anchors<'e>(&mut self, element: &Element<'e>) -> Result<Option<&'e str>, TooComplex> {
        let name = if matches!(*element.name, elements!("a")) { element.get("name") } else { None };
        let mut first = None;
        for anchor in [element.get("id"), name].into_iter().flatten() {
            if self.add_anchor(anchor)? {
                first = first.or(Some(anchor));
            }
        }
        Ok(first)
    }

    /// Returns whether the name can be an anchor.
    fn add_anchor(&mut self, name: &str) -> Result<bool, TooComplex> {
        let is_valid = !name.is_empty() && name.len() <= MAX_ANCHOR_BYTES;
        if is_valid {
            self.budget.extract(name.len())?;
            self.anchors.extend([if self.anchors.is_empty() { "" } else { "\n" }, name]);
            let structure = self.structure.as_mut().filter(|_| self.context.may_be_main_text());
            if let Some(structure) = structure {
                structure.anchor(self.anchor_count, self.open.len(), self.text.len());
            }
            self.anchor_count += name.split('\n').count() as u32;
        }
        Ok(is_valid)
    }

    /// Gives the heading that has just been captured its slug.
    fn name_heading(&mut self, has_id: bool) -> Result<(), TooComplex> {
        let slugs = self.slugs.as_mut().map(|slugs| slugs.next(&self.captured_text, has_id));
        for (number, slug) in slugs.into_iter().flatten().enumerate() {
            if self.add_anchor(&slug)? && number == 0 && !has_id {
                self.outline.set_heading_anchor(slug);
            }
        }
        Ok(())
    }

    /// This reader runs no scripts, so an image in a `noscript` ends the head for it. That is how
    /// most tracking pixels are written, and a browser reads on to the head's end tag.
    fn note_noscript_in_head(&mut self, offset: usize) {
        static END: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i-u)</head[\s>]|<body[\s>]").expect("a valid pattern"));
        let beginning = self.source.get(offset..self.source.floor_char_boundary(offset + 2000));
        let content =
            beginning.and_then(|text| text.split("</noscript").next()).unwrap_or_default();
        if self.written_head_end.is_none()
            && ["<img", "<iframe"].iter().any(|tag| content.contains(tag))
        {
            let end = END.find_at(self.source, offset);
            self.written_head_end = Some(end.map_or(0, |end| end.start()));
        }
    }

    /// Reads the elements that describe the page. They need not be inside `head`.
    fn read_head(&mut self, element: &Element<'_>) -> Result<(), Stop> {
        match *element.name {
            elements!("title") if self.head.title.is_none() && !element.is_foreign => {
                self.context.is_outside_content = false;
                self.capture(Captured::Title);
            }
            elements!("h1" "h2" "h3" "h4" "h5" "h6") if self.slugs.is_some() => {
                self.capture(Captured::Heading(element.get("id").is_some()));
            }
            elements!("noscript") if self.context.in_head => {
                self.note_noscript_in_head(element.offsets.tag);
            }
            elements!("style") => self.capture(Captured::Style(element.offsets.css)),
            elements!("script") => {
                let kind = super::media_type(element.get("type").unwrap_or_default());
                self.has_script |= kind.is_empty() || kind == "module" || kind.ends_with("script");
                if kind == "application/ld+json" {
                    self.capture(Captured::JsonLd(element.offsets.css));
                }
            }
            elements!("meta") => {
                if let Some(declared) = encoding::of_meta(element)
                    && self.guessed_encoding.take().is_some_and(|guessed| guessed != declared)
                {
                    return Err(Stop::OtherEncoding(declared));
                }
                self.head.read(element, self.context);
            }
            elements!("base" "html" "link") => self.head.read(element, self.context),
            _ => {}
        }
        Ok(())
    }

    fn capture(&mut self, captured: Captured) {
        if self.captured.is_none() {
            self.captured = Some((captured, self.open.len()));
            self.captured_text.clear();
        }
    }
}
