//! Finds the links of a Markdown source.
//!
//! CommonMark does not look into HTML blocks or indented ones. Many generators do, since the body of
//! an admonition or a tab is written so. Those blocks are therefore parsed too, as a second layer
//! of the document. The two layers share their reference definitions.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{
    BrokenLink, CodeBlockKind, Event, LinkType, OffsetIter, Options, Parser, Tag, TagEnd,
};
use regex::{Captures, Regex};

use super::written::{ATTRIBUTES, UnplacedLink, matches};
use super::{comments, pattern};

/// Tables are read as paragraphs, since generators differ on a `|` in code.
const OPTIONS: Options = Options::ENABLE_FOOTNOTES;

/// A document, or some of its blocks with blank lines for the rest. Links keep their offsets.
struct Layer<'a> {
    text: &'a str,
    may_be_code: bool,
    /// It knows the layer's reference definitions.
    parser: OffsetIter<'a>,
}

impl<'a> Layer<'a> {
    fn new(text: &'a str, may_be_code: bool) -> Self {
        Self { text, may_be_code, parser: Parser::new_ext(text, OPTIONS).into_offset_iter() }
    }
}

pub(super) fn links(document: &str) -> Vec<UnplacedLink> {
    let document = comments::without_fences(document);
    let mut whole = Layer::new(&document, false);
    let (blocks, mut found) = blocks_and_attributes(&mut whole);
    let layers = [whole, Layer::new(&blocks, true)];
    found.extend(layers.iter().flat_map(|layer| links_of(layer, &layers)));
    found
}

/// The text of the second layer, and the links in HTML attributes.
fn blocks_and_attributes(whole: &mut Layer<'_>) -> (String, Vec<UnplacedLink>) {
    static IN_TAG: LazyLock<[Regex; 2]> = LazyLock::new(|| ATTRIBUTES.map(pattern));
    // Python-Markdown needs no blank line between a paragraph and the definitions below it.
    static DEFINITIONS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:\n\[[^\[\]\n]+\]:.*)+\s*\z"));
    let (mut blocks, mut attributes) = (String::new(), Vec::new());
    let mut add_block = |start: usize, block: &str| {
        blocks.push_str(&"\n".repeat(start - blocks.len()));
        blocks.push_str(&as_paragraphs(block));
    };
    for (event, range) in &mut whole.parser {
        let (start, source) = (range.start, &whole.text[range]);
        match event {
            Event::InlineHtml(_) => {
                attributes.extend(matches(&*IN_TAG, &comments::without_html(source), start));
            }
            Event::Start(tag @ (Tag::HtmlBlock | Tag::CodeBlock(CodeBlockKind::Indented))) => {
                let block = comments::without_html(source);
                add_block(start, &block);
                for mut found in matches(&*IN_TAG, &comments::without_code_spans(&block), start) {
                    found.link.may_be_code = tag != Tag::HtmlBlock;
                    attributes.push(found);
                }
            }
            Event::Start(Tag::Paragraph) => {
                if let Some(definitions) = DEFINITIONS.find(source) {
                    add_block(start + definitions.start(), definitions.as_str());
                }
            }
            _ => {}
        }
    }
    (blocks, attributes)
}

/// A block in a form in which the parser looks into it: no line is indented or begins with a tag.
fn as_paragraphs(block: &str) -> String {
    static INDENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\A|\r?\n)[ \t>]+"));
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^<(/?[\w-]+[\s/>]|[!?])"));
    // A line's indentation goes to the end of the line before.
    let flush = INDENT.replace_all(block, |it: &Captures<'_>| " ".repeat(it[0].len() - 1) + "\n");
    TAG.replace_all(&flush, ".$1").into_owned()
}

fn links_of<'a>(
    &Layer { text, may_be_code, .. }: &Layer<'_>,
    all: &'a [Layer<'a>],
) -> Vec<UnplacedLink> {
    // The first definition of a label. If an address is given, the definition must have it.
    let definition_of = |label: &str, address: Option<&str>| {
        all.iter().find_map(|layer| {
            let found = layer.parser.reference_definitions().get(label)?;
            let is_meant = address.is_none_or(|address| address == &*found.dest);
            is_meant.then(|| (found.dest.to_string(), found.span.clone(), layer))
        })
    };
    let defined_elsewhere =
        |link: BrokenLink<'_>| Some((definition_of(&link.reference, None)?.0.into(), "".into()));
    let events = Parser::new_with_broken_link_callback(text, OPTIONS, Some(defined_elsewhere));
    let (mut found, mut open) = (Vec::new(), Vec::<UnplacedLink>::new());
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
                let mut new = UnplacedLink::new(range.start, dest_url.into_string(), None, true);
                new.link.may_be_code = may_be_code;
                if let Some((address, span, layer)) = definition_of(&id, Some(&new.link.address)) {
                    new.offset = span.start;
                    new.link.span = destination(layer.text, span, "]:", &address);
                    new.link.may_be_code = layer.may_be_code;
                } else if link_type == LinkType::Autolink {
                    new.link.span = Some(range.start + 1..range.end - 1);
                }
                open.push(new);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some(UnplacedLink { offset, link }) = open.last_mut()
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
