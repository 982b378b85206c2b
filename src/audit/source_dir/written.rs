//! A link as its author wrote it, in whichever syntax.

use std::ops::Range;

use regex::Regex;

use crate::audit::Position;

/// An `href` or a `src` in HTML or JSX, with quotes and without.
pub(super) const ATTRIBUTES: [&str; 2] = [
    r#"\b(?:href|src|to)\s*=\s*["'](?<address>[^"'\n]+)["']"#,
    r#"\b(?:href|src)=(?<address>[^\s"'`<>{}]+)[\s>]"#,
];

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
pub(super) struct UnplacedLink {
    pub(super) offset: usize,
    pub(super) link: WrittenLink,
}

impl UnplacedLink {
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

/// The links in a piece of a document that begins at `start`.
pub(super) fn matches(
    patterns: &[Regex],
    piece: &str,
    start: usize,
) -> impl Iterator<Item = UnplacedLink> {
    patterns.iter().flat_map(move |pattern| pattern.captures_iter(piece)).filter_map(move |link| {
        let (address, text) = (link.name("address")?, link.name("text"));
        let span = Some(start + address.start()..start + address.end());
        let mut found = UnplacedLink::new(
            start + link.get_match().start(),
            address.as_str().to_owned(),
            span,
            text.is_some(),
        );
        found.link.text = text.map_or("", |text| text.as_str()).to_owned();
        Some(found)
    })
}
