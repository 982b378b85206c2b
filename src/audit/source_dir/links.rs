//! Finds the links that an author wrote in Markdown, MDX or reStructuredText.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{comments, markdown, pattern};
use crate::audit::Position;

/// An `href` or a `src` in HTML or JSX, with quotes and without.
pub(super) const ATTRIBUTES: [&str; 2] = [
    r#"\b(?:href|src|to)\s*=\s*["'](?<address>[^"'\n]+)["']"#,
    r#"\b(?:href|src)=(?<address>[^\s"'`<>{}]+)[\s>]"#,
];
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
    /// Whether its address stands where only some generators read links, such as in an indented block.
    pub(crate) may_be_code: bool,
}

/// A link whose position is still a byte offset.
pub(super) struct Found {
    pub(super) offset: usize,
    pub(super) link: WrittenLink,
}

impl Found {
    pub(super) fn new(
        start: usize,
        address: String,
        span: Option<Range<usize>>,
        is_markdown: bool,
    ) -> Self {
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
        LazyLock::new(|| RST_LINKS.into_iter().chain(ATTRIBUTES).map(pattern).collect());
    let mut found = match syntax {
        Syntax::Markdown => markdown::links(&comments::without_mdx(document)),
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

/// The links in a piece of a document that begins at `start`.
pub(super) fn matches(
    patterns: &[Regex],
    piece: &str,
    start: usize,
) -> impl Iterator<Item = Found> {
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
