//! Finds the links of a Markdown source.
//!
//! CommonMark does not look into HTML blocks or indented ones. Many generators do, since the body of
//! an admonition or a tab is written so. Those blocks are therefore parsed too, as layers of the
//! document that share its reference definitions.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};

use super::links::{ATTRIBUTE, Found, matches};
use super::{comments, pattern};

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES);

/// A document, or some of its blocks with blank lines for the rest. Links keep their offsets.
struct Layer {
    text: String,
    may_be_code: bool,
}

impl Layer {
    /// Adds a block in a form in which the parser looks into it.
    fn push(&mut self, start: usize, block: &str) {
        static INDENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\A|\r?\n)[ \t>]+"));
        static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^<(/?[\w-]+[\s/>]|[!?])"));
        // A line's indentation goes to the end of the line before.
        let flush =
            INDENT.replace_all(block, |it: &Captures<'_>| " ".repeat(it[0].len() - 1) + "\n");
        self.text.push_str(&"\n".repeat(start - self.text.len()));
        self.text.push_str(&TAG.replace_all(&flush, ".$1"));
    }
}

pub(super) fn links(document: &str) -> Vec<Found> {
    static ATTRIBUTES: LazyLock<[Regex; 1]> = LazyLock::new(|| [pattern(ATTRIBUTE)]);
    let mut layers = [(document, false), ("", false), ("", true)]
        .map(|(text, may_be_code)| Layer { text: text.to_owned(), may_be_code });
    let [_, html_blocks, indented_blocks] = &mut layers;
    let mut found = Vec::new();
    for (event, range) in Parser::new_ext(document, OPTIONS).into_offset_iter() {
        let raw = || comments::without_html(&document[range.clone()]);
        let layer = match event {
            Event::Start(Tag::HtmlBlock) => &mut *html_blocks,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => &mut *indented_blocks,
            Event::InlineHtml(_) => {
                found.extend(matches(&*ATTRIBUTES, &raw(), range.start));
                continue;
            }
            _ => continue,
        };
        let block = comments::without_code(&raw()).into_owned();
        layer.push(range.start, &block);
        for mut attribute in matches(&*ATTRIBUTES, &block, range.start) {
            attribute.link.may_be_code = layer.may_be_code;
            found.push(attribute);
        }
    }
    let parsed = layers.each_ref().map(|layer| (layer, Parser::new_ext(&layer.text, OPTIONS)));
    found.extend(parsed.iter().flat_map(|own| links_of_layer(own, &parsed)));
    found
}

type Parsed<'a> = (&'a Layer, Parser<'a>);

fn links_of_layer<'a>(own: &'a Parsed<'a>, all: &'a [Parsed<'a>]) -> Vec<Found> {
    let definition_of = |label: &str| {
        std::iter::once(own).chain(all).find_map(|(layer, parser)| {
            let definition = parser.reference_definitions().get(label)?;
            Some((definition.dest.to_string(), definition.span.clone(), *layer))
        })
    };
    let defined_elsewhere =
        |link: BrokenLink<'_>| Some((definition_of(&link.reference)?.0.into(), "".into()));
    let Layer { text, may_be_code } = own.0;
    let events = Parser::new_with_broken_link_callback(text, OPTIONS, Some(defined_elsewhere));
    let (mut found, mut open) = (Vec::new(), Vec::<Found>::new());
    // Where the last event has ended, or begun if it is a start. At a link's end, its text ends there.
    let mut reached = 0;
    for (event, range) in events.into_offset_iter() {
        let text_end = reached;
        reached = if matches!(event, Event::Start(_)) { range.start } else { range.end };
        match event {
            Event::Start(
                Tag::Link { dest_url, id, link_type, .. }
                | Tag::Image { dest_url, id, link_type, .. },
            ) => {
                let mut new = Found::new(range.start, dest_url.into_string(), None, true);
                new.link.may_be_code = *may_be_code;
                if let Some((address, span, layer)) = definition_of(&id) {
                    new.offset = span.start;
                    new.link.span = destination(&layer.text, span, "]:", &address);
                    new.link.may_be_code |= layer.may_be_code;
                } else if link_type == LinkType::Autolink {
                    new.link.span = Some(range.start + 1..range.end - 1);
                }
                open.push(new);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some(Found { offset, link }) = open.last_mut()
                    && *offset == link.start
                    && link.span.is_none()
                {
                    link.span = destination(text, text_end..range.end, "](", &link.address);
                }
                found.extend(open.pop());
            }
            Event::Text(text) | Event::Code(text) => {
                open.iter_mut().take(2).for_each(|open| open.link.text.push_str(&text));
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    const PIECES: &str = "(\n|\n\n|\r\n|    |\t|> |- |é|`|```|<div>|<!--|-->|\\[\\^1\\]: |\\[r\\]|\\[r\\]: a\\.md\n\
                          |\\[x\\]\\(a\\.md\\)|<a href='a\\.md'>){0,24}";

    proptest! {
        #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        /// `fix` overwrites these bytes.
        #[test]
        fn a_span_is_the_address_in_whichever_layer_it_was_found(document in PIECES) {
            for link in crate::audit::links_in_markdown(&document) {
                if let Some(span) = link.span {
                    prop_assert_eq!(&document[span], link.address);
                }
            }
        }
    }
}
