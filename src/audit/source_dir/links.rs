//! Finds the links that an author wrote in Markdown, MDX or reStructuredText.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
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

pub(super) struct WrittenLink {
    pub(super) address: String,
    pub(super) text: String,
    /// Where to edit the address. For a reference link, that is its definition.
    pub(super) position: Position,
}

/// A link whose place is still a byte offset.
struct Found {
    offset: usize,
    address: String,
    text: String,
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
    let placed = |Found { offset, address, text }| {
        for character in document[reached..offset].chars() {
            (line, col) = if character == '\n' { (line + 1, 1) } else { (line, col + 1) };
        }
        reached = offset;
        WrittenLink { address, text, position: Position { line, col: Some(col) } }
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
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::Link { dest_url, id, .. } | Tag::Image { dest_url, id, .. }) => {
                let definition = events.reference_definitions().get(&id);
                let offset = definition.map_or(range.start, |it| it.span.start);
                open.push(Found { offset, address: dest_url.into_string(), text: String::new() });
            }
            Event::End(TagEnd::Link | TagEnd::Image) => found.extend(open.pop()),
            Event::Text(text) | Event::Code(text) => {
                open.iter_mut().take(2).for_each(|link| link.text.push_str(&text));
            }
            Event::InlineHtml(_) => found.extend(matches(&HTML, &raw(&range), range.start)),
            // Generators read Markdown inside these, though CommonMark does not.
            Event::Start(
                Tag::HtmlBlock | Tag::CodeBlock(pulldown_cmark::CodeBlockKind::Indented),
            ) => {
                found.extend(matches(&INDENTED, &raw(&range), range.start));
            }
            _ => {}
        }
    }
    found
}

/// The links in a piece of a document that begins at `start`.
fn matches(patterns: &[Regex], piece: &str, start: usize) -> impl Iterator<Item = Found> {
    patterns.iter().flat_map(move |pattern| pattern.captures_iter(piece)).map(move |link| {
        let part = |name| link.name(name).map_or(String::new(), |it| it.as_str().to_owned());
        Found {
            offset: start + link.get_match().start(),
            address: part("address"),
            text: part("text"),
        }
    })
}
