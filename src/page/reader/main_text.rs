//! Decides which parts of a page are its main text.
//!
//! What the markup calls a menu or a footer is left out at once. Any other block is measured as it
//! ends, and becomes a suspect if its [label](super::labels) or its links give it away. The suspects
//! and the `main` elements are judged at the end, when it is known how much of the page they are.

use super::Context;
use super::labels::Label;
use super::spans::{Cursor, Span, bytes, subtract};
use crate::page::element::{Element, elements};

/// A suspect with this share of the page's text is more likely a wrapper round the content.
const MAX_SUSPECT_SHARE: f64 = 0.4;
/// With a smaller share of the text than this, `main` does not bound the main text.
const MIN_MAIN_SHARE: f64 = 0.1;
/// A share bar or a row of buttons has no more text than this.
const SHORT_BLOCK_BYTES: u32 = 100;
/// An entry of a menu, or a button's label, is no longer than this on average.
const SHORT_LINK_BYTES: u32 = 40;
const MIN_MENU_LINKS: u32 = 3;
/// With less text than this, such as "Loading…", and no heading, link or image, a page is empty.
const EMPTY_BELOW_BYTES: u32 = 40;

/// Running counts over what may be main text. A block's own are the difference of two of them.
#[derive(Default, Clone, Copy)]
struct Counts {
    bytes: u32,
    link_bytes: u32,
    links: u32,
    /// Buttons and fields.
    controls: u32,
    headings: u32,
    h1s: u32,
    header_cells: u32,
    /// `pre` and `main`, which like `h1` stand in no menu.
    sure_content: u32,
    /// How much a visitor finds before scripts run, in bytes of text.
    substance: u32,
}

impl Counts {
    fn since(self, start: Self) -> Self {
        Self {
            bytes: self.bytes - start.bytes,
            link_bytes: self.link_bytes - start.link_bytes,
            links: self.links - start.links,
            controls: self.controls - start.controls,
            headings: self.headings - start.headings,
            h1s: self.h1s - start.h1s,
            header_cells: self.header_cells - start.header_cells,
            sure_content: self.sure_content - start.sure_content,
            substance: self.substance - start.substance,
        }
    }

    fn has_link_share(self, share: f64) -> bool {
        f64::from(self.link_bytes) >= share * f64::from(self.bytes)
    }
}

struct OpenBlock {
    depth: usize,
    start: Cursor,
    counts: Counts,
    kind: BlockKind,
}

enum BlockKind {
    Main { is_hidden: bool },
    Heading,
    Button,
    Container(Container),
}

struct Container {
    label: Label,
    id_label: Label,
    /// Its id is probably made from its heading, as in `<section id="cookies">`.
    is_section: bool,
    is_table: bool,
    is_cell: bool,
    /// A heading or a colon stands right before it, or it is a table below a heading.
    is_introduced: bool,
}

#[derive(PartialEq)]
enum Suspicion {
    /// It is left out unless it is much of the page.
    Likely,
    /// It is left out at any size, if the content is known to be elsewhere.
    Sure,
    /// It has no label, and is nothing but short links.
    LinkList,
    /// It is a row of buttons, which is left out unless it stands in a line of other text.
    Buttons,
}

/// A block, with the bytes of its text.
type Suspect = (Span, u32, Suspicion);

struct Main {
    span: Span,
    counts: Counts,
    is_hidden: bool,
}

#[derive(Default)]
pub(super) struct MainText {
    /// Nothing is guessed, since the user or the kind of document says what the content is.
    pub(super) trusts_markup: bool,
    counts: Counts,
    open: Vec<OpenBlock>,
    /// Where the stretch began that is being left out, if one is.
    left_out_since: Option<Cursor>,
    left_out: Vec<Span>,
    suspects: Vec<Suspect>,
    /// Those that are cells of a table that is still open.
    suspect_cells: Vec<Suspect>,
    mains: Vec<Main>,
    first_heading: Option<Cursor>,
    /// The length of the page's text where the latest heading ended.
    heading_end: Option<u32>,
}

impl MainText {
    /// `outer` is the context of the element's parent, and `text` the page's text so far.
    pub(super) fn open(
        &mut self,
        element: &Element<'_>,
        (outer, context): (Context, Context),
        depth: usize,
        (start, text): (Cursor, &str),
    ) {
        self.enter(context, start);
        if !context.may_be_main_text() {
            return;
        }
        let counts = self.counts;
        self.count(element, context);
        let kind = match *element.name {
            _ if context.in_main && !outer.in_main => {
                self.counts.sure_content += 1;
                BlockKind::Main { is_hidden: context.is_inaccessible && !self.trusts_markup }
            }
            _ if self.trusts_markup || outer.in_phrase || outer.in_code => return,
            elements!("h1" "h2" "h3" "h4" "h5" "h6" "dt" "summary") => BlockKind::Heading,
            // One that folds a panel is that panel's title.
            elements!("button") if element.get("aria-expanded").is_some() => return,
            elements!("button") if !outer.in_entry => BlockKind::Button,
            elements!("td") if outer.in_main_or_article => return,
            elements!("aside" "center" "dialog" "div" "dl" "footer" "form" "header" "menu" "ol" "p"
                "search" "section" "table" "td" "ul") => {
                let is_cell = matches!(*element.name, elements!("td"));
                let is_table = matches!(*element.name, elements!("table"));
                BlockKind::Container(Container {
                    label: Label::of(element),
                    id_label: element.get("id").map(Label::of_name).unwrap_or_default(),
                    is_section: context.in_main_or_article || is_section(element),
                    is_table,
                    is_cell,
                    is_introduced: self.heading_end == Some(start.text)
                        || text.ends_with(':')
                        || ((is_table || is_cell) && self.first_heading.is_some()),
                })
            }
            _ => return,
        };
        self.open.push(OpenBlock { depth, start, counts, kind });
    }

    fn count(&mut self, element: &Element<'_>, context: Context) {
        let counts = &mut self.counts;
        let is_substance = match *element.name {
            elements!("a") => {
                counts.links += u32::from(context.in_link);
                context.in_link
            }
            elements!("button" "input") => {
                counts.controls += 1;
                matches!(*element.name, elements!("input"))
            }
            elements!("h1" "h2" "h3" "h4" "h5" "h6") => {
                counts.headings += 1;
                counts.h1s += u32::from(matches!(*element.name, elements!("h1")));
                true
            }
            elements!("th") => {
                counts.header_cells += 1;
                false
            }
            elements!("pre") => {
                counts.sure_content += 1;
                false
            }
            _ => matches!(*element.name, elements!("frame" "iframe" "img" "video")),
        };
        counts.substance += EMPTY_BELOW_BYTES * u32::from(is_substance && !context.in_noscript);
    }

    /// Counts bytes that were added to the page's text, and may be main text.
    pub(super) fn text(&mut self, bytes: usize, context: Context) {
        self.counts.bytes += bytes as u32;
        self.counts.link_bytes += if context.in_link { bytes as u32 } else { 0 };
        self.counts.substance += if context.in_noscript { 0 } else { bytes as u32 };
    }

    /// `outer` is the context that the element's end goes back to.
    #[inline]
    pub(super) fn close(&mut self, outer: Context, depth: usize, end: Cursor) {
        if let Some(block) = self.open.pop_if(|block| block.depth == depth) {
            self.measure(block, outer, end);
        }
        self.enter(outer, end);
    }

    #[inline]
    fn enter(&mut self, context: Context, at: Cursor) {
        if !context.may_be_main_text() {
            self.left_out_since.get_or_insert(at);
        } else if let Some(start) = self.left_out_since.take() {
            self.left_out.push(start..at);
        }
    }

    fn measure(&mut self, block: OpenBlock, outer: Context, end: Cursor) {
        let (span, counts) = (block.start..end, self.counts.since(block.counts));
        if matches!(block.kind, BlockKind::Container(Container { is_table: true, .. })) {
            // Only a table that lays out the page can lose a cell, since the next one takes its place.
            let first = self.suspect_cells.partition_point(|(cell, ..)| cell.start < span.start);
            let is_layout = counts.headings > 0 && counts.header_cells == 0;
            self.suspects.extend(self.suspect_cells.drain(first..).filter(|_| is_layout));
        }
        let is_cell = matches!(block.kind, BlockKind::Container(Container { is_cell: true, .. }));
        let suspicion = match block.kind {
            BlockKind::Main { is_hidden } => {
                return self.mains.push(Main { span, counts, is_hidden });
            }
            BlockKind::Heading => {
                self.first_heading.get_or_insert(block.start);
                return self.heading_end = Some(end.text);
            }
            _ if counts.h1s + counts.sure_content > 0 => return,
            BlockKind::Button if counts.headings > 0 || counts.bytes > SHORT_LINK_BYTES => return,
            BlockKind::Button => match self.suspects.last_mut() {
                Some((row, _, Suspicion::Buttons)) if row.end == span.start => {
                    return row.end = end;
                }
                _ => Some(Suspicion::Buttons),
            },
            BlockKind::Container(Container { is_table: true, .. }) if counts.header_cells > 0 => {
                return;
            }
            BlockKind::Container(container) => {
                let is_contents = container.label.max(container.id_label) == Label::Contents;
                let is_link_list = !outer.in_main_or_article
                    && counts.links >= MIN_MENU_LINKS
                    && counts.has_link_share(0.9)
                    && counts.link_bytes <= SHORT_LINK_BYTES * counts.links;
                // A list of lists is judged as a whole.
                let is_part = |(inner, _, suspicion): &mut Suspect| {
                    (is_link_list || is_contents)
                        && inner.start >= span.start
                        && *suspicion == Suspicion::LinkList
                };
                while self.suspects.pop_if(is_part).is_some() {}
                let is_menu = is_link_list
                    && counts.headings == 0
                    && !container.is_introduced
                    && !is_contents;
                container.suspicion(counts, outer).or(is_menu.then_some(Suspicion::LinkList))
            }
        };
        let suspects = if is_cell { &mut self.suspect_cells } else { &mut self.suspects };
        suspects.extend(suspicion.map(|suspicion| (span, counts.bytes, suspicion)));
    }

    /// Whether the page gives a visitor next to nothing before scripts run.
    pub(super) fn is_empty(&self) -> bool {
        let shown = self.mains.iter().filter(|main| !main.is_hidden);
        let in_main = shown.map(|main| main.counts.substance).reduce(|a, b| a + b);
        in_main.unwrap_or(self.counts.substance) < EMPTY_BELOW_BYTES
    }

    /// The spans of the main text, in order. `end` is the end of the page, and `text` its text.
    pub(super) fn finish(mut self, end: Cursor, text: &str) -> Vec<Span> {
        self.left_out.extend(self.left_out_since.take().map(|start| start..end));
        let marked_up = subtract(&[Cursor::default()..end], std::mem::take(&mut self.left_out));
        let mut body = subtract(&marked_up, self.convicted(text));
        if bytes(&body) == 0.0 {
            body = marked_up;
        }
        let (hidden, shown): (Vec<_>, Vec<_>) = self.mains.iter().partition(|main| main.is_hidden);
        let without = |spans: &[Span], mains: &[&Main]| {
            subtract(spans, mains.iter().map(|main| main.span.clone()).collect())
        };

        // A page that scripts reveal is hidden as a whole, and then nothing else is its content.
        let visible = without(&body, &hidden);
        let has_visible_h1 = self.counts.h1s > hidden.iter().map(|main| main.counts.h1s).sum();
        let has_visible_main = shown.iter().any(|main| main.counts.bytes > 0);
        if has_visible_h1 || has_visible_main || bytes(&visible) >= MIN_MAIN_SHARE * bytes(&body) {
            body = visible;
        }
        let inside = subtract(&body, without(&[Cursor::default()..end], &shown));
        let is_bounded = self.trusts_markup || bytes(&inside) >= MIN_MAIN_SHARE * bytes(&body);
        if !shown.is_empty() && is_bounded { inside } else { body }
    }

    /// The suspects that are left out.
    fn convicted(&self, text: &str) -> Vec<Span> {
        let is_small = |bytes| f64::from(bytes) < MAX_SUSPECT_SHARE * f64::from(self.counts.bytes);
        let knows_content = self.counts.h1s > 0 || !self.mains.is_empty();
        // On an index page, lists of links are the content. Only one above its heading is a menu.
        let lists =
            self.suspects.iter().filter(|(.., suspicion)| *suspicion == Suspicion::LinkList);
        let are_lists_small = is_small(lists.map(|(_, bytes, _)| bytes).sum());
        let is_line_end = |at: Cursor| {
            at.text == 0 || matches!(text.as_bytes().get(at.text as usize), None | Some(b'\n'))
        };
        let is_convicted = |(span, bytes, suspicion): &&Suspect| match suspicion {
            Suspicion::Likely => is_small(*bytes),
            Suspicion::Buttons => is_line_end(span.start) && is_line_end(span.end),
            Suspicion::Sure => is_small(*bytes) || knows_content,
            Suspicion::LinkList => are_lists_small || Some(span.end) <= self.first_heading,
        };
        self.suspects.iter().filter(is_convicted).map(|(span, ..)| span.clone()).collect()
    }
}

impl Container {
    /// What its label makes of a block with these counts. Inside `main` or an `article`, a label
    /// alone is not enough.
    fn suspicion(&self, counts: Counts, outer: Context) -> Option<Suspicion> {
        let is_named_after_heading = self.is_section && counts.headings > 0;
        let label = if is_named_after_heading { self.label } else { self.label.max(self.id_label) };
        let clicks = counts.links + counts.controls;
        let is_outside = !outer.in_main_or_article;
        let is_sure = match label {
            Label::None | Label::Contents => return None,
            Label::Notice | Label::Banner if is_outside && counts.controls > 0 => true,
            _ => counts.links > 0 && counts.has_link_share(0.9),
        };
        let is_likely = match label {
            Label::Widget => true,
            Label::Banner if is_outside && counts.headings == 0 => true,
            Label::Frame if is_outside => true,
            Label::Navigation | Label::Notice | Label::Banner if is_outside => clicks > 0,
            Label::Notice | Label::Banner if counts.controls > 0 => true,
            _ => counts.has_link_share(0.5) || (clicks >= 2 && counts.bytes <= SHORT_BLOCK_BYTES),
        };
        if is_sure { Some(Suspicion::Sure) } else { is_likely.then_some(Suspicion::Likely) }
    }
}

/// Whether an element is a `section`, or what DocBook and older Sphinx write for one.
fn is_section(element: &Element<'_>) -> bool {
    matches!(*element.name, elements!("section"))
        || element.get("class").is_some_and(|class| class.starts_with("sect"))
}
