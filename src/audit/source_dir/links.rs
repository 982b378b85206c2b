//! Finds the links that an author wrote in Markdown, MDX or reStructuredText.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::written::{ATTRIBUTES, UnplacedLink, WrittenLink, matches};
use super::{comments, markdown, pattern};
use crate::audit::Position;
use crate::sort::IndirectSort;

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
    found.indirect_sort_by_key(|link| link.offset);
    let (mut reached, mut line, mut col) = (0, 1, 1);
    let placed = |UnplacedLink { offset, link }| {
        for character in document[reached..offset].chars() {
            (line, col) = if character == '\n' { (line + 1, 1) } else { (line, col + 1) };
        }
        reached = offset;
        WrittenLink { position: Position { line, col: Some(col) }, ..link }
    };
    found.into_iter().map(placed).collect()
}
