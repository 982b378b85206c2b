//! Builds scraper's tree the way a browser without scripts would, within the limits.

use std::cell::Cell;

use ego_tree::NodeId;
use hashbrown::HashSet;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts, TreeSink};
use html5ever::{Attribute, LocalName, QualName, ns};
use html5gum::State;
use scraper::{Html, HtmlTreeSink};

use crate::page::element::{Offsets, elements};
use crate::page::limits::{Budget, MAX_NESTING, MAX_NODES, TooComplex};
use crate::page::reader::Stop;
use crate::page::tokens::{self, StartTag, TokenHandler};

/// The attribute that carries a tag's [`Offsets`] through the tree builder. No markup can spell it.
const OFFSETS: &str = " at";
/// Tags between one count of the open elements and the next.
const TAGS_PER_COUNT: usize = 64;
/// Comparing two attributes takes about this many of the budget's steps.
const STEPS_PER_ATTRIBUTE: usize = 20;

pub(super) fn build(source: &str, is_xhtml: bool, budget: &Budget) -> Result<Html, Stop> {
    let mut html = Html::new_document();
    // Growing the tree copies it, so start near the usual density of nodes.
    html.tree = ego_tree::Tree::with_capacity(scraper::Node::Document, source.len() / 24 + 16);
    // With scripting on, `<noscript>` would be raw text.
    let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
    let mut builder = Builder {
        tree: TreeBuilder::new(HtmlTreeSink::new(html), options),
        source,
        is_xhtml,
        budget,
        cdata_holder: None,
        size: Size::default(),
    };
    tokens::tokenize(source, &mut builder)?;
    builder.send(Token::EOFToken)?;
    builder.tree.end();
    Ok(builder.tree.sink.finish())
}

/// The offsets that [`build`] noted in this attribute, if it is the one for that.
pub(super) fn offsets_in(name: &QualName, value: &str) -> Option<Offsets> {
    let (tag, css) = Some(value).filter(|_| &*name.local == OFFSETS)?.split_once(' ')?;
    Some(Offsets { tag: tag.parse().ok()?, css: css.parse().ok()? })
}

/// Stands between the tokenizer and the tree builder, because one token can make thousands of
/// nodes: the builder reopens every unclosed formatting element in each new block.
struct Builder<'a> {
    tree: TreeBuilder<NodeId, HtmlTreeSink>,
    source: &'a str,
    is_xhtml: bool,
    budget: &'a Budget,
    /// In XHTML, the open `script`, `style` or `title` whose text is in CDATA sections.
    cdata_holder: Option<LocalName>,
    size: Size,
}

/// What the tree's memory and the builder's work are judged by.
#[derive(Default)]
struct Size {
    nodes: usize,
    /// Attributes take memory too, and reopened elements copy theirs.
    attributes: usize,
    tags: usize,
    /// The elements that the builder held at the last count. Each tag may search them all.
    held: usize,
    /// The most attributes of a formatting element, which the builder compares with each new one's.
    widest_formatting: usize,
    /// The attributes of all `html` and `body` tags, which the builder merges.
    merged_attributes: usize,
}

impl Builder<'_> {
    /// Returns the state that the tree builder wants the tokenizer in.
    fn send(&mut self, token: Token) -> Result<Option<State>, TooComplex> {
        let state = match self.tree.process_token(token, 1) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        };
        self.check_memory()?;
        Ok(state)
    }

    fn send_tag(&mut self, tag: Tag) -> Result<Option<State>, TooComplex> {
        self.count_work(&tag)?;
        self.send(Token::TagToken(tag))
    }

    fn check_memory(&mut self) -> Result<(), TooComplex> {
        let html = self.tree.sink.0.borrow();
        let all = html.tree.values();
        let new = all.len() - std::mem::replace(&mut self.size.nodes, all.len());
        let elements = all.rev().take(new).filter_map(scraper::Node::as_element);
        self.size.attributes += elements.map(|it| it.attrs.len()).sum::<usize>();
        let weight = self.size.nodes + self.size.attributes / 3;
        // More nodes than real markup of this length has.
        if weight > 20_000 + self.source.len() / 8 {
            self.budget.become_oversized();
        }
        if weight > MAX_NODES { Err(TooComplex::Nodes) } else { Ok(()) }
    }

    fn count_work(&mut self, tag: &Tag) -> Result<(), TooComplex> {
        struct Counter(Cell<usize>);
        impl Tracer for Counter {
            type Handle = NodeId;
            fn trace_handle(&self, _: &NodeId) {
                self.0.update(|count| count + 1);
            }
        }
        let size = &mut self.size;
        size.tags += 1;
        if size.tags.is_multiple_of(TAGS_PER_COUNT) {
            let counter = Counter(Cell::new(0));
            self.tree.trace_handles(&counter);
            size.held = counter.0.get();
            // The builder holds an open element at most twice. The reader applies the exact limit.
            if size.held > 2 * MAX_NESTING + 8 {
                return Err(TooComplex::Nesting);
            }
        }
        let attributes = tag.attrs.len();
        let compared = match tag.name {
            _ if tag.kind == TagKind::EndTag => 0,
            elements!("b" "big" "code" "em" "font" "i" "nobr" "s" "small" "strike" "strong" "tt"
                "u") => {
                size.widest_formatting = size.widest_formatting.max(attributes);
                size.widest_formatting * size.held.max(TAGS_PER_COUNT) * STEPS_PER_ATTRIBUTE
            }
            elements!("html" "body") => {
                size.merged_attributes += attributes;
                size.merged_attributes * attributes
            }
            _ => 0,
        };
        self.budget.work(size.held + compared)
    }

    /// The first attribute of each name, and the offsets of a tag that may hold an address.
    fn attributes(&self, tag: &StartTag<'_>) -> Vec<Attribute> {
        let attribute = |name: &str, value: &str| Attribute {
            name: QualName::new(None, ns!(), name.into()),
            value: value.into(),
        };
        let mut seen = HashSet::new();
        let is_alone = tag.attributes.spans.len() == 1;
        let kept = tag.attributes.iter().filter(|&(name, _)| is_alone || seen.insert(name));
        let mut attributes: Vec<_> = kept.map(|(name, value)| attribute(name, value)).collect();
        // Equal formatting elements must stay equal, since the builder reopens only three of them.
        let has_address = match tag.name {
            elements!("a" "area" "audio" "embed" "frame" "iframe" "image" "img" "input" "link" "meta"
                "noscript" "object" "script" "source" "style" "track" "use" "video") => true,
            _ => tag.attributes.get("style").is_some_and(crate::page::css::may_have_addresses),
        };
        if has_address {
            let Offsets { tag, css } = tag.offsets;
            attributes.push(attribute(OFFSETS, &format!("{tag} {css}")));
        }
        attributes
    }

    /// Whether XHTML's `<script/>` and the like need an end tag. It would repeat `<br>`, and close
    /// the parent of an SVG element.
    fn needs_end_tag(&self, tag: &StartTag<'_>) -> bool {
        self.is_xhtml
            && tag.is_self_closing
            && !matches!(tag.name, elements!("br"))
            && !self.tree.adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn is_followed_by_cdata(&self, tag: &StartTag<'_>) -> bool {
        let rest = self.source.get(tag.end..).unwrap_or_default();
        rest.find('<').is_some_and(|at| rest[at..].starts_with("<![CDATA["))
    }
}

fn token(kind: TagKind, name: LocalName, attrs: Vec<Attribute>, self_closing: bool) -> Tag {
    Tag { kind, name, self_closing, attrs, had_duplicate_attributes: false }
}

impl TokenHandler for Builder<'_> {
    fn start_tag(&mut self, tag: &StartTag<'_>) -> Result<Option<State>, Stop> {
        if self.cdata_holder.is_some() {
            return Ok(None);
        }
        let (needs_end_tag, attributes) = (self.needs_end_tag(tag), self.attributes(tag));
        let name = tag.name.clone();
        let state =
            self.send_tag(token(TagKind::StartTag, name, attributes, tag.is_self_closing))?;
        if needs_end_tag {
            self.end_tag(tag.name.clone())?;
        } else if self.is_xhtml && state.is_some() && self.is_followed_by_cdata(tag) {
            self.cdata_holder = Some(tag.name.clone());
        } else {
            return Ok(state);
        }
        Ok(None)
    }

    fn end_tag(&mut self, name: LocalName) -> Result<(), Stop> {
        self.cdata_holder.take_if(|holder| *holder == name);
        if self.cdata_holder.is_none() {
            self.send_tag(token(TagKind::EndTag, name, Vec::new(), false))?;
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<(), Stop> {
        // To the tree builder, a NUL is a token of its own.
        for (nuls_before, run) in text.split('\0').enumerate() {
            if nuls_before > 0 && self.cdata_holder.is_none() {
                self.send(Token::NullCharacterToken)?;
            }
            self.send(Token::CharacterTokens(run.into()))?;
        }
        Ok(())
    }

    fn comment(&mut self) -> Result<(), Stop> {
        if self.cdata_holder.is_none() {
            self.send(Token::CommentToken(StrTendril::new()))?;
        }
        Ok(())
    }

    fn doctype(&mut self, doctype: Doctype) -> Result<(), Stop> {
        self.send(Token::DoctypeToken(doctype))?;
        Ok(())
    }

    fn allows_cdata(&self) -> bool {
        self.is_xhtml || self.tree.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use scraper::Node;

    use super::*;
    use crate::page::limits::MAX_STEPS;

    const SOUP: &str = "(</?(a|b|P|div|table|td|title|script|style|textarea|pre|svg|math|template|select|plaintext)|\
        >|/>| (id|ID|class|href)=?|['\"<&/= \n\r\0-]|é|x|&(amp|not|#x41|#0);?|<!--|-->|<!\\[CDATA\\[|\\]\\]>|\
        <!DOCTYPE html( PUBLIC '-//W3C//DTD HTML 4.01 Transitional//')?>){0,40}";

    fn markup(mut html: Html) -> String {
        for node in html.tree.values_mut() {
            match node {
                Node::Comment(comment) => comment.comment.clear(),
                Node::Element(element) => element.attrs.retain(|it| &*it.0.local != OFFSETS),
                _ => {}
            }
        }
        format!("{:?} {}", html.quirks_mode, html.html())
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_tag_soup_gives_the_tree_that_scraper_builds_alone(soup in SOUP) {
            let built = build(&soup, false, &Budget::new(MAX_STEPS)).unwrap();
            prop_assert_eq!(markup(built), markup(Html::parse_document(&soup)));
            prop_assert!(build(&soup, true, &Budget::new(MAX_STEPS)).is_ok());
        }
    }
}
