//! GitHub's Markdown and MDX as HTML for the one page reader, with the way back from each tag to
//! its line.

mod autolink;
pub(super) mod github;
mod mdx;
mod offsets;

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd, html};
use regex::Regex;

use self::autolink::Autolinks;
use self::github::Slugs;
use self::offsets::OffsetMap;
use super::flaw::{Flaw, FlawKind};
use super::syntax::escape;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

/// Tags that GitHub shows as text or drops. A `<title>` in a sentence would swallow all the rest.
const INERT_TAGS: &str =
    "base|iframe|link|meta|noembed|noframes|plaintext|script|style|textarea|title|xmp";
static INERT_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?i-u)</?(?:{INERT_TAGS})(?:[\s/>]|$)")).expect("a valid pattern")
});

/// A document as HTML.
pub(super) struct Converted<'a> {
    pub(super) source: &'a str,
    pub(super) html: String,
    /// With their offsets in the source.
    pub(super) flaws: Vec<Flaw<usize>>,
    is_mdx: bool,
    html_to_markdown: OffsetMap,
    /// The Markdown that was parsed lacks the front matter, and MDX was rewritten.
    markdown_to_source: OffsetMap,
}

/// Something to write, with its offset in the Markdown and whether it is a copy of that.
type Placed<'a> = (Event<'a>, usize, bool);

impl Converted<'_> {
    pub(super) fn source_offset(&self, in_html: usize) -> usize {
        self.markdown_to_source.source_of(self.html_to_markdown.source_of(in_html))
    }

    /// What gives its headings their anchors.
    pub(super) fn slugs(&self) -> Slugs {
        Slugs::new(self.is_mdx)
    }
}

pub(super) fn convert(source: &str, is_mdx: bool) -> Converted<'_> {
    let (title, start) = front_matter(source).unwrap_or_default();
    let title = title.map(|it| format!("<title>{}</title>", escape(it))).unwrap_or_default();
    let (markdown, extensions, markdown_to_source, mdx_flaw) = if is_mdx {
        let mdx::Rewritten { markdown, offsets, flaw } = mdx::rewrite(source, start);
        (Cow::from(markdown), EXTENSIONS | Options::ENABLE_HEADING_ATTRIBUTES, offsets, flaw)
    } else {
        (Cow::from(&source[start..]), EXTENSIONS, OffsetMap::of_copy_from(start), None)
    };
    let markdown = markdown.as_ref();
    let mut flaws = Vec::new();
    let note_undefined = |link: BrokenLink<'_>| {
        flaws.extend(undefined_reference(markdown, &link));
        None
    };
    let parser = Parser::new_with_broken_link_callback(markdown, extensions, Some(note_undefined));
    let mut rewriter = Rewriter { source: markdown, ..Rewriter::default() };
    let placed = parser.into_offset_iter().flat_map(|(event, at)| rewriter.rewrite(event, at));
    let (html, html_to_markdown) = write_html(title, placed);

    flaws.append(&mut rewriter.flaws);
    for flaw in &mut flaws {
        flaw.place = flaw.place.map(|offset| markdown_to_source.source_of(offset));
    }
    flaws.extend(mdx_flaw);
    Converted { source, html, flaws, is_mdx, html_to_markdown, markdown_to_source }
}

/// A `[text][label]` that shows as written, unless it is more likely an index as in `grid[row][col]`,
/// or a row of citations. A lone `[word]` is mostly meant as text.
fn undefined_reference(markdown: &str, link: &BrokenLink<'_>) -> Option<Flaw<usize>> {
    let written = match link.link_type {
        LinkType::Reference => markdown.get(link.span.clone())?.to_owned(),
        LinkType::Collapsed => format!("[{}][]", link.reference),
        _ => return None,
    };
    let is_index = markdown[..link.span.start]
        .ends_with(|sign: char| sign.is_ascii_alphanumeric() || "_)]".contains(sign));
    let (text, _label) = written.rsplit_once('[')?;
    let is_meant = !is_index && text.contains(char::is_alphabetic) && !written.contains("[^");
    let written = written.split_whitespace().collect::<Vec<_>>().join(" ");
    is_meant.then(|| Flaw::new(FlawKind::UndefinedReference, &written, Some(link.span.start)))
}

/// Writes the events after `start`.
fn write_html<'a>(start: String, placed: impl Iterator<Item = Placed<'a>>) -> (String, OffsetMap) {
    // The library takes one event, writes it and takes the next, so the length at each is its place.
    let (output, mut offsets) = (RefCell::new(start), OffsetMap::default());
    let mut follows_copy = false;
    let events = placed.map(|(event, source, is_copy)| {
        if std::mem::replace(&mut follows_copy, is_copy)
            || is_copy
            || matches!(event, Event::InlineHtml(_))
        {
            offsets.add(output.borrow().len(), source, is_copy);
        }
        event
    });
    // Writing to a string cannot fail.
    let _ = html::write_html_fmt(SharedString(&output), events);
    (output.into_inner(), offsets)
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

/// Links bare addresses as GitHub does, and keeps each address as it is written.
#[derive(Default)]
struct Rewriter<'a> {
    source: &'a str,
    /// What the current event has become.
    ready: Vec<Placed<'a>>,
    flaws: Vec<Flaw<usize>>,
    open_images: usize,
    /// Inside a link or code, a bare address is only text.
    in_link_or_code: bool,
    autolinks: Autolinks,
    /// Where the latest bare address ends. The parser may have taken its signs for markup.
    address_end: usize,
    /// Where the open table cell ends, which a bare address does too.
    cell_end: Option<usize>,
}

impl<'a> Rewriter<'a> {
    fn rewrite(&mut self, event: Event<'a>, at: Range<usize>) -> Vec<Placed<'a>> {
        if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = &event
            && dest_url.is_empty()
        {
            self.flaws.push(Flaw::new(
                FlawKind::EmptyLink,
                &self.source[at.clone()],
                Some(at.start),
            ));
        }
        match &event {
            Event::Start(Tag::Image { .. }) => self.open_images += 1,
            Event::End(TagEnd::Image) => self.open_images -= 1,
            Event::Start(Tag::Link { .. } | Tag::CodeBlock(_)) => self.in_link_or_code = true,
            Event::End(TagEnd::Link | TagEnd::CodeBlock) => self.in_link_or_code = false,
            Event::Start(
                tag @ (Tag::Paragraph | Tag::Heading { .. } | Tag::Item | Tag::TableCell),
            ) => {
                (self.in_link_or_code, self.autolinks) = Default::default();
                self.cell_end = (*tag == Tag::TableCell).then_some(at.end);
            }
            Event::InlineHtml(tag) => match tag.split([' ', '\n', '>']).next() {
                Some("<a" | "<code") => self.in_link_or_code = true,
                Some("</a" | "</code") => self.in_link_or_code = false,
                _ => {}
            },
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
        std::mem::take(&mut self.ready)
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
        let source = &self.source[..self.cell_end.unwrap_or(self.source.len())];
        if source.get(at.clone()) != Some(text) {
            // It is a character reference.
            return self.text(if at.start < self.address_end { "" } else { text }, at.start);
        }
        let mut done = self.address_end.max(at.start);
        while let Some(found) = self.autolinks.find(source, done..at.end) {
            let address = &source[found.clone()];
            self.text(&source[done..found.start], done);
            let scheme = if address.starts_with("www.") { "http://" } else { "" };
            self.open_link(&format!("{scheme}{address}"), found.start);
            self.text(address, found.start);
            self.ready.push((Event::End(TagEnd::Link), found.start, false));
            (done, self.address_end) = (found.end, found.end);
        }
        self.text(source.get(done..at.end).unwrap_or_default(), done);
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
