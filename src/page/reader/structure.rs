//! Puts [marks](crate::page::content) on a page's text as its elements go by.

use std::ops::Range;

use super::Context;
use crate::page::content::{CodeBlock, Container, Joint, MAX_DEPTH, Mark, Marks, Numbering, Style};
use crate::page::element::{Element, elements};
use crate::page::text::{Gap, Text};

/// How highlighters and site generators begin the class that names a code block's language.
const LANGUAGE_PREFIXES: [&str; 4] = ["language-", "lang-", "highlight-source-", "highlight-"];
const NO_LANGUAGE: [&str; 5] = ["default", "none", "plaintext", "rouge", "text"];
/// The classes of a `div` that make it a [`Container::Callout`].
const CALLOUT_CLASSES: [&str; 10] = [
    "admonition",
    "alert",
    "callout",
    "caution",
    "danger",
    "important",
    "markdown-alert",
    "note",
    "tip",
    "warning",
];

/// What a reader sees at either end of an element. The page's text parts words more readily.
pub(super) fn joint_around(element: &Element<'_>, gap: Gap, context: Context) -> Joint {
    match (gap, element.name) {
        (Gap::None, _) | (_, &(elements!("a" "acronym" "q" "sup"))) => Joint::Nothing,
        (Gap::Word | Gap::Space, _) => Joint::Space,
        (_, &elements!("br")) => Joint::LineBreak,
        (_, &(elements!("div" "li" "p"))) if !element.is_foreign => Joint::NewParagraph,
        // This is a formula, a drawing or a custom element.
        _ if context.in_phrase || element.is_foreign => Joint::Space,
        _ => Joint::NewParagraph,
    }
}

#[derive(Default)]
pub(super) struct Structure {
    pub(super) marks: Marks,
    /// The depth of each open element that has a mark.
    open: Vec<usize>,
    /// For each anchor of an open element: that element's depth, the anchor's number, and the position
    /// of its mark.
    anchored: Vec<(usize, u32, usize)>,
    /// The position of the latest heading's or term's mark, and that element's depth.
    last_heading: Option<(usize, usize)>,
    /// What stands between the last text or image and the next.
    joint: Joint,
    /// Whether a mark that is drawn, such as an image, has come since the last text.
    follows_drawn: bool,
    /// Whether the next row is the first of its group.
    begins_row_group: bool,
    /// The position in `marks` of the code block that is being read.
    code_block: Option<usize>,
    /// The language that an open `div` names, and that element's depth.
    language: Option<(String, usize)>,
}

impl Structure {
    /// `reference` is the number of the element's own reference, if it is a link or an image.
    pub(super) fn open(
        &mut self,
        element: &Element<'_>,
        reference: Option<usize>,
        depth: usize,
        offset: usize,
    ) {
        if let Some(code) = self.open_code_block() {
            if code.language.is_empty() && matches!(*element.name, elements!("code")) {
                code.language = language_of(element).unwrap_or_default();
            } else if matches!(*element.name, elements!("br")) {
                code.text.push('\n');
            }
            return;
        }
        let number = reference.map(|number| number as u32);
        let mark = match *element.name {
            elements!("pre" "listing" "xmp") => {
                let outer = || Some(self.language.as_ref()?.0.clone());
                let language = language_of(element).or_else(outer).unwrap_or_default();
                self.code_block = Some(self.marks.len());
                Some(Mark::CodeBlock(Box::new(CodeBlock { language, text: String::new() })))
            }
            elements!("div") => {
                if let Some(language) = language_of(element) {
                    self.language = Some((language, depth));
                }
                let is_marked = self.open.len() < MAX_DEPTH && is_callout(element);
                is_marked.then_some(Mark::Block(Container::Callout))
            }
            elements!("tbody" "tfoot" "thead") => return self.begins_row_group = true,
            elements!("embed" "img" "object") => {
                return number.into_iter().for_each(|it| self.add_drawn(offset, Mark::Image(it)));
            }
            elements!("input") if is_task_box(element) => {
                return self.add_drawn(offset, Mark::TaskBox(element.get("checked").is_some()));
            }
            elements!("hr") => return self.add(offset, Mark::Rule),
            _ if self.open.len() >= MAX_DEPTH => None,
            elements!("a") => number.map(Mark::Link),
            elements!("q") => {
                self.add_drawn(offset, Mark::Quotation);
                return self.open.push(depth);
            }
            elements!("tr") => {
                let begins_group = std::mem::take(&mut self.begins_row_group);
                Some(Mark::Block(Container::Row { begins_group }))
            }
            _ => style_of(element)
                .map(Mark::Style)
                .or_else(|| container_of(element).map(Mark::Block)),
        };
        if let Some(mark) = mark {
            if matches!(mark, Mark::Block(Container::Heading(_) | Container::Term)) {
                self.last_heading = Some((self.marks.len(), depth));
            }
            self.add(offset, mark);
            self.open.push(depth);
        }
    }

    /// `depth` is that of the element that has the anchor.
    pub(super) fn anchor(&mut self, number: u32, depth: usize, offset: usize) {
        self.anchored.push((depth, number, self.marks.len()));
        self.add(offset, Mark::Anchor(number));
    }

    pub(super) fn close(&mut self, depth: usize, offset: usize) {
        self.language.take_if(|(_, at)| *at == depth);
        if self.open.pop_if(|at| *at == depth).is_some() {
            if let Some(code) = self.open_code_block() {
                code.text = code.text.trim_matches('\n').to_owned();
            }
            self.code_block = None;
            self.add(offset, Mark::End);
        }
        while let Some((_, number, start)) = self.anchored.pop_if(|(at, ..)| *at >= depth) {
            if self.last_heading.is_some_and(|(mark, at)| mark > start && at > depth) {
                self.add(offset, Mark::WrapperEnd(number));
            }
        }
    }

    #[inline]
    pub(super) fn join(&mut self, joint: Joint) {
        self.joint = self.joint.max(joint);
        // Some highlighters make a block of each line.
        if joint == Joint::NewParagraph
            && let Some(code) = self.open_code_block()
            && !code.text.ends_with('\n')
        {
            code.text.push('\n');
        }
    }

    /// `added` are the bytes of `text` that the piece became, and `before` was that text's length.
    pub(super) fn text(&mut self, piece: &str, text: &Text, before: usize, added: &Range<usize>) {
        if let Some(code) = self.open_code_block() {
            return code.text.push_str(piece);
        }
        if piece.starts_with(char::is_whitespace) {
            self.join(Joint::Space);
        }
        if added.is_empty() {
            return;
        }
        let written = match text.as_str().as_bytes()[before] {
            b'\n' => Joint::NewParagraph,
            b' ' => Joint::Space,
            _ => Joint::Nothing,
        };
        // Where the text has nothing between two pieces, only a drawn mark can have parted them.
        if std::mem::take(&mut self.follows_drawn) || self.joint < written {
            self.add(before, Mark::Joint(self.joint));
        }
        self.joint =
            if piece.ends_with(char::is_whitespace) { Joint::Space } else { Joint::Nothing };
    }

    /// Adds a mark that takes room in the line, and so has a joint on either side.
    fn add_drawn(&mut self, offset: usize, mark: Mark) {
        let joint = std::mem::take(&mut self.joint);
        self.add(offset, Mark::Joint(joint));
        self.add(offset, mark);
        self.follows_drawn = true;
    }

    fn add(&mut self, offset: usize, mark: Mark) {
        self.marks.push((offset as u32, mark));
    }

    #[inline]
    fn open_code_block(&mut self) -> Option<&mut CodeBlock> {
        match &mut self.marks[self.code_block?].1 {
            Mark::CodeBlock(code) => Some(code),
            _ => None,
        }
    }
}

/// Themes also use checkboxes as hidden switches, and those are not `disabled`.
fn is_task_box(input: &Element<'_>) -> bool {
    input.get("disabled").is_some()
        && input.get("hidden").is_none()
        && input.get("type").is_some_and(|kind| kind.eq_ignore_ascii_case("checkbox"))
}

fn is_callout(div: &Element<'_>) -> bool {
    let mut classes = div.get("class").unwrap_or_default().split_ascii_whitespace();
    classes.any(|class| CALLOUT_CLASSES.contains(&class))
}

fn style_of(element: &Element<'_>) -> Option<Style> {
    Some(match *element.name {
        elements!("code" "kbd" "samp" "tt") => Style::Code,
        elements!("b" "strong" "summary") => Style::Strong,
        elements!("cite" "dfn" "em" "i" "var") => Style::Emphasis,
        elements!("del" "s" "strike") => Style::Deleted,
        elements!("sup") => Style::Superscript,
        elements!("sub") => Style::Subscript,
        _ => return None,
    })
}

fn container_of(element: &Element<'_>) -> Option<Container> {
    // A browser reads the digits that a value begins with.
    let number = |name| {
        let value = element.get(name)?.trim_start().trim_start_matches('+');
        value.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u16>().ok()
    };
    Some(match *element.name {
        elements!("h1" "h2" "h3" "h4" "h5" "h6") => {
            Container::Heading(element.name.as_bytes()[1] - b'0')
        }
        elements!("blockquote") => Container::Quote,
        elements!("dt") => Container::Term,
        elements!("dd") => Container::Description,
        elements!("ul" "menu") => Container::List(None),
        elements!("ol") => Container::List(Some(Numbering {
            start: number("start"),
            is_reversed: element.get("reversed").is_some(),
        })),
        elements!("li") => Container::Item(number("value")),
        elements!("table") => Container::Table,
        elements!("td" "th") => Container::Cell {
            is_header: matches!(*element.name, elements!("th")),
            columns: number("colspan").unwrap_or(1).max(1),
            // 0 stands for all the rows that follow.
            rows: number("rowspan").map_or(1, |rows| if rows == 0 { u16::MAX } else { rows }),
        },
        _ => return None,
    })
}

fn language_of(element: &Element<'_>) -> Option<String> {
    let in_class = || {
        // Every `div` is asked, and the first letter rules out most of their classes.
        let classes = element.get("class")?.split_ascii_whitespace();
        classes
            .filter(|class| matches!(class.as_bytes(), [b'h' | b'l', ..]))
            .find_map(|class| LANGUAGE_PREFIXES.iter().find_map(|it| class.strip_prefix(it)))
    };
    let name = element.get("data-language").or_else(in_class)?;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "+#-_.".contains(c);
    let is_name = name.len() <= 32 && name.chars().all(is_plain) && !NO_LANGUAGE.contains(&name);
    is_name.then(|| name.to_owned())
}
