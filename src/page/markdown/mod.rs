//! GitHub's Markdown as HTML for the one page reader, with the way back from each tag to its line.

pub(super) mod github;

use std::cell::RefCell;
use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeWithOffset, html};
use regex::Regex;

use self::github::HeadingAnchors;
use super::syntax::escape;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

/// Tags that GitHub shows as text or drops. A `<title>` in a sentence would swallow all the rest.
static INERT_TAG: LazyLock<Regex> = LazyLock::new(|| {
    let names = "base|iframe|link|meta|noembed|noframes|plaintext|script|style|textarea|title|xmp";
    Regex::new(&format!(r"(?i-u)</?(?:{names})(?:[\s/>]|$)")).expect("a valid pattern")
});

/// A document as HTML.
pub(super) struct Converted<'a> {
    pub(super) source: &'a str,
    pub(super) html: String,
    /// In the order of the HTML.
    pieces: Vec<Piece>,
    pub(super) anchors: HeadingAnchors,
}

/// Where a piece of the HTML begins, and where in the source it comes from.
struct Piece {
    html: usize,
    source: usize,
    /// Whether it was copied byte for byte, as HTML within Markdown is.
    is_copy: bool,
}

/// Something to write, with its offset in the source and whether it is a copy.
type Placed<'a> = (Event<'a>, usize, bool);

impl Converted<'_> {
    pub(super) fn source_offset(&self, in_html: usize) -> usize {
        let before = self.pieces.partition_point(|piece| piece.html <= in_html);
        self.pieces[..before]
            .last()
            .map_or(0, |piece| piece.source + if piece.is_copy { in_html - piece.html } else { 0 })
    }
}

pub(super) fn convert(source: &str) -> Converted<'_> {
    let (title, start) = front_matter(source).unwrap_or_default();
    let title = title.map(|it| format!("<title>{}</title>", escape(it))).unwrap_or_default();
    let events = Parser::new_ext(&source[start..], EXTENSIONS).into_offset_iter();
    let mut rewriter = Rewriter { source, ..Rewriter::default() };
    let placed = TextMergeWithOffset::new(events)
        .flat_map(|(event, at)| rewriter.rewrite(event, start + at.start..start + at.end));

    // The library takes one event, writes it and takes the next, so the length at each is its place.
    let (output, mut pieces) = (RefCell::new(title), Vec::new());
    let mut follows_copy = false;
    let events = placed.map(|(event, source, is_copy)| {
        if std::mem::replace(&mut follows_copy, is_copy)
            || is_copy
            || matches!(event, Event::InlineHtml(_))
        {
            pieces.push(Piece { html: output.borrow().len(), source, is_copy });
        }
        event
    });
    // Writing to a string cannot fail.
    let _ = html::write_html_fmt(SharedString(&output), events);
    Converted { source, html: output.into_inner(), pieces, anchors: rewriter.anchors }
}

struct SharedString<'a>(&'a RefCell<String>);

impl fmt::Write for SharedString<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().write_str(text)
    }
}

/// The `title` of the YAML between two `---` lines at the very start, and the offset after it.
fn front_matter(source: &str) -> Option<(Option<&str>, usize)> {
    let mut lines = source.split_inclusive('\n');
    let mut end = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let (mut title, mut has_key) = (None, false);
    for line in lines {
        end += line.len();
        if matches!(line.trim_end(), "---" | "...") {
            return has_key.then_some((title, end));
        }
        let key = line.split_once(':').map(|(key, _)| key);
        has_key |=
            key.is_some_and(|it| it.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)));
        title = title.or(line.strip_prefix("title:").map(|it| it.trim().trim_matches(['"', '\''])));
    }
    None
}

/// Adds what GitHub adds to CommonMark: anchors on headings, and links on bare addresses.
#[derive(Default)]
struct Rewriter<'a> {
    source: &'a str,
    anchors: HeadingAnchors,
    /// What has not been handed on yet. A heading waits here until its text is known.
    ready: Vec<Placed<'a>>,
    heading_text: Option<String>,
    open_images: usize,
    /// Inside a link or code, a bare address is only text.
    in_link_or_code: bool,
}

impl<'a> Rewriter<'a> {
    fn rewrite(&mut self, event: Event<'a>, at: Range<usize>) -> Vec<Placed<'a>> {
        match &event {
            Event::Start(Tag::Heading { .. }) => self.heading_text = Some(String::new()),
            Event::End(TagEnd::Heading(_)) => self.name_heading(),
            Event::Start(Tag::Image { .. }) => self.open_images += 1,
            Event::End(TagEnd::Image) => self.open_images -= 1,
            Event::Start(Tag::Link { .. } | Tag::CodeBlock(_)) => self.in_link_or_code = true,
            Event::End(TagEnd::Link | TagEnd::CodeBlock | TagEnd::Paragraph) => {
                self.in_link_or_code = false;
            }
            Event::InlineHtml(tag) => match tag.split([' ', '\n', '>']).next() {
                Some("<a" | "<code") => self.in_link_or_code = true,
                Some("</a" | "</code") => self.in_link_or_code = false,
                _ => {}
            },
            Event::Text(text) | Event::Code(text) if self.open_images == 0 => {
                self.heading_text.iter_mut().for_each(|heading| heading.push_str(text));
            }
            _ => {}
        }
        match event {
            // The library would percent-encode addresses, which findings show as written.
            Event::Start(Tag::Image { dest_url, .. }) if self.open_images == 1 => {
                self.markup(format!("<img src=\"{}\" alt=\"", escape(&dest_url)), at.start);
            }
            Event::End(TagEnd::Image) if self.open_images == 0 => {
                self.markup("\">".to_owned(), at.start);
            }
            Event::Text(text) | Event::Code(text) if self.open_images > 0 => {
                self.markup(escape(&text), at.start);
            }
            _ if self.open_images > 0 => {}
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                self.open_link(&format!("{scheme}{dest_url}"), at.start);
            }
            Event::Text(text) if !self.in_link_or_code => self.link_bare_addresses(&text, at),
            Event::Html(markup) | Event::InlineHtml(markup) => self.copy_html(&markup, at.start),
            _ => self.ready.push((event, at.start, false)),
        }
        if self.heading_text.is_some() { Vec::new() } else { std::mem::take(&mut self.ready) }
    }

    fn name_heading(&mut self) {
        let anchor = self.anchors.next(&self.heading_text.take().unwrap_or_default());
        if let Some((Event::Start(Tag::Heading { id, .. }), ..)) = self.ready.first_mut() {
            *id = Some(anchor.into());
        }
    }

    fn open_link(&mut self, address: &str, offset: usize) {
        self.markup(format!("<a href=\"{}\">", escape(address)), offset);
    }

    fn markup(&mut self, markup: String, offset: usize) {
        self.ready.push((Event::InlineHtml(markup.into()), offset, false));
    }

    fn text(&mut self, text: &str, offset: usize) {
        self.ready.push((Event::Text(text.to_owned().into()), offset, false));
    }

    fn link_bare_addresses(&mut self, text: &str, at: Range<usize>) {
        let (mut done, mut offset) = (0, at.start);
        for found in github::bare_addresses(text) {
            let address = &text[found.clone()];
            // Escapes make the text differ from its source, but hardly ever in an address's start.
            let start = address.get(..4).unwrap_or(address);
            offset += self.source.get(offset..at.end).and_then(|it| it.find(start)).unwrap_or(0);
            self.text(&text[done..found.start], offset);
            let scheme = if address.starts_with("www.") { "http://" } else { "" };
            self.open_link(&format!("{scheme}{address}"), offset);
            self.text(address, offset);
            self.ready.push((Event::End(TagEnd::Link), offset, false));
            (done, offset) = (found.end, offset + address.len());
        }
        self.text(&text[done..], at.start);
    }

    fn copy_html(&mut self, markup: &str, offset: usize) {
        let mut done = 0;
        for tag in INERT_TAG.find_iter(markup) {
            let before = markup[done..tag.start()].to_owned();
            self.ready.push((Event::Html(before.into()), offset + done, true));
            self.text("<", offset + tag.start());
            done = tag.start() + 1;
        }
        self.ready.push((Event::Html(markup[done..].to_owned().into()), offset + done, true));
    }
}
