//! Finds the links that an author wrote in Markdown, MDX or reStructuredText.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::{comments, pattern};
use crate::audit::Position;

/// An `href` or a `src` in HTML or JSX.
const ATTRIBUTE: &str = r#"\b(?:href|src|to)\s*=\s*["'](?<address>[^"'\n]+)["']"#;
/// A link that Markdown takes for code, since it is indented: the body of an admonition or a tab.
const INDENTED_LINK: &str = r"\[(?<text>[^\[\]]*)\]\((?<address>[^()\s]+)";
/// An inline link or role, a target, an image, and a bare address.
const RST_LINKS: [&str; 4] = [
    r"`(?<text>[^`<>]*)<(?<address>[^`<>\s]+)>`",
    r"(?m)^[ \t]*(?:\.\. _[^:\n]+:|__|:target:)[ \t]+(?<address>\S+)",
    r"(?:image|figure)::[ \t]+(?<address>\S+)",
    r"(?<text>(?<address>\bhttps?://[^\s<>`]*[^\s<>`.,;:)]))",
];

#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Markdown,
    ReStructuredText,
}

impl Syntax {
    pub(super) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" => Some(Self::Markdown),
            "rst" => Some(Self::ReStructuredText),
            _ => None,
        }
    }
}

pub(crate) struct WrittenLink {
    pub(crate) address: String,
    pub(super) text: String,
    /// Where to edit the address. For a reference link, that is its definition.
    pub(crate) position: Position,
    /// The byte at which the link itself begins.
    pub(crate) start: usize,
    /// The bytes that spell the address, if they are plain to see.
    pub(crate) span: Option<Range<usize>>,
    /// False for an attribute of HTML, which generators leave as it is.
    pub(crate) is_markdown: bool,
    /// Whether it is indented so far that only some generators take it for a link.
    pub(super) may_be_code: bool,
}

/// A link whose position is still a byte offset.
struct Found {
    offset: usize,
    link: WrittenLink,
}

impl Found {
    fn new(start: usize, address: String, span: Option<Range<usize>>, is_markdown: bool) -> Self {
        let (text, position) = (String::new(), Position { line: 0, col: None });
        Self {
            offset: start,
            link: WrittenLink {
                address,
                text,
                position,
                start,
                span,
                is_markdown,
                may_be_code: false,
            },
        }
    }
}

pub(crate) fn links_in_markdown(document: &str) -> Vec<WrittenLink> {
    find(document, Syntax::Markdown)
}

/// The links of a document, in its order, without those that are commented out.
pub(super) fn find(document: &str, syntax: Syntax) -> Vec<WrittenLink> {
    static RST: LazyLock<Vec<Regex>> =
        LazyLock::new(|| RST_LINKS.into_iter().chain([ATTRIBUTE]).map(pattern).collect());
    let mut found = match syntax {
        Syntax::Markdown => in_markdown(&comments::without_mdx(document)),
        Syntax::ReStructuredText => matches(&RST, &comments::without_rst(document), 0).collect(),
    };
    found.sort_by_key(|link| link.offset);
    let (mut reached, mut line, mut col) = (0, 1, 1);
    let placed = |Found { offset, link }| {
        for character in document[reached..offset].chars() {
            (line, col) = if character == '\n' { (line + 1, 1) } else { (line, col + 1) };
        }
        reached = offset;
        WrittenLink { position: Position { line, col: Some(col) }, ..link }
    };
    found.into_iter().map(placed).collect()
}

fn in_markdown(document: &str) -> Vec<Found> {
    static HTML: LazyLock<Vec<Regex>> = LazyLock::new(|| vec![pattern(ATTRIBUTE)]);
    static INDENTED: LazyLock<Vec<Regex>> =
        LazyLock::new(|| [INDENTED_LINK, ATTRIBUTE].map(pattern).into());
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    let mut events = Parser::new_ext(document, options).into_offset_iter();
    let (mut found, mut open) = (Vec::new(), Vec::<Found>::new());
    let raw = |range: &Range<usize>| comments::without_html(&document[range.clone()]);
    // Where the last event has ended, or begun if it is a start. At a link's end, its text ends there.
    let mut reached = 0;
    while let Some((event, range)) = events.next() {
        let text_end = reached;
        reached = if matches!(event, Event::Start(_)) { range.start } else { range.end };
        match event {
            Event::Start(
                Tag::Link { dest_url, id, link_type, .. }
                | Tag::Image { dest_url, id, link_type, .. },
            ) => {
                let definition = events.reference_definitions().get(&id).map(|it| it.span.clone());
                let span = match (&definition, link_type) {
                    (Some(definition), _) => {
                        destination(document, definition.clone(), "]:", &dest_url)
                    }
                    (None, LinkType::Autolink) => Some(range.start + 1..range.end - 1),
                    (None, _) => None,
                };
                let link = Found::new(range.start, dest_url.into_string(), span, true);
                open.push(Found { offset: definition.map_or(range.start, |it| it.start), ..link });
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some(Found { offset, link }) = open.last_mut()
                    && *offset == link.start
                    && link.span.is_none()
                {
                    link.span = destination(document, text_end..range.end, "](", &link.address);
                }
                found.extend(open.pop());
            }
            Event::Text(text) | Event::Code(text) => {
                open.iter_mut().take(2).for_each(|open| open.link.text.push_str(&text));
            }
            Event::InlineHtml(_) => found.extend(matches(&HTML, &raw(&range), range.start)),
            // Generators read Markdown inside these, though CommonMark does not.
            Event::Start(tag @ (Tag::HtmlBlock | Tag::CodeBlock(CodeBlockKind::Indented))) => {
                let block = raw(&range);
                let (block, may_be_code) = (comments::without_code(&block), tag != Tag::HtmlBlock);
                let marked =
                    |it: Found| Found { link: WrittenLink { may_be_code, ..it.link }, ..it };
                found.extend(matches(&INDENTED, &block, range.start).map(marked));
            }
            _ => {}
        }
    }
    found
}

/// The bytes of a link's destination, which follows the first `opening` within a stretch.
fn destination(
    document: &str,
    within: Range<usize>,
    opening: &str,
    address: &str,
) -> Option<Range<usize>> {
    // It stands in angle brackets, or else has no space, and parentheses only in pairs.
    static DESTINATION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^\s*(?:<((?:[^<>\\\n]|\\.)*)>|((?:[^\s()\\]|\\\S|\([^\s()]*\))+))")
    });
    let start = within.start + document.get(within.clone())?.find(opening)? + opening.len();
    let found =
        DESTINATION.captures(&document[start..within.end])?.iter().skip(1).flatten().next()?;
    let without_escapes = |text: &str| text.replace("&amp;", "&").replace('\\', "");
    (without_escapes(found.as_str()) == without_escapes(address))
        .then(|| start + found.start()..start + found.end())
}

/// The links in a piece of a document that begins at `start`.
fn matches(patterns: &[Regex], piece: &str, start: usize) -> impl Iterator<Item = Found> {
    patterns.iter().flat_map(move |pattern| pattern.captures_iter(piece)).filter_map(move |link| {
        let (address, text) = (link.name("address")?, link.name("text"));
        let span = Some(start + address.start()..start + address.end());
        let mut found = Found::new(
            start + link.get_match().start(),
            address.as_str().to_owned(),
            span,
            text.is_some(),
        );
        found.link.text = text.map_or("", |text| text.as_str()).to_owned();
        Some(found)
    })
}
