//! Builds scraper's tree the way a browser without scripts would, within the limits.

use std::cell::Cell;

use ego_tree::NodeId;
use encoding_rs::Encoding;
use html5ever::local_name;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts, TreeSink};
use scraper::{Html, HtmlTreeSink};

use super::limits::{Budget, MAX_NESTING, MAX_NODES, Refusal};
use super::tokens::{self, Pause};
use super::{Document, Format, encoding};

pub(super) fn build(
    document: &Document<'_>,
    keeps_styling: bool,
    budget: &Budget,
) -> Result<(Html, &'static Encoding), Refusal> {
    let mut certain = encoding::certain(document.bytes, document.content_type);
    let xhtml = Format::of_content_type(document.content_type) == Some(Format::Xhtml);
    'restart: loop {
        let encoding = certain.unwrap_or_else(|| encoding::guess(document.bytes));
        let (text, _) = encoding.decode_with_bom_removal(document.bytes);
        let builder = Builder::new(xhtml, text.len(), budget);
        for pause in tokens::feed(&text, &builder, keeps_styling) {
            if let (Pause::Encoding(label), None) = (pause, certain) {
                certain = encoding::from_meta(&label);
                if certain.is_some_and(|declared| declared != encoding) {
                    continue 'restart;
                }
            }
            builder.check()?;
            budget.check_time()?;
        }
        builder.check()?;
        return Ok((builder.tree.sink.finish(), encoding));
    }
}

/// Stands between the tokenizer and the tree builder, because one token can make thousands of
/// nodes: the builder reopens every unclosed formatting element in each new block.
struct Builder<'a> {
    tree: TreeBuilder<NodeId, HtmlTreeSink>,
    xhtml: bool,
    budget: &'a Budget,
    /// More nodes than real markup of this length has.
    usual_nodes: usize,
    nodes: Cell<usize>,
    /// Attributes take memory too, and reopened elements copy theirs.
    attributes: Cell<usize>,
}

impl<'a> Builder<'a> {
    fn new(xhtml: bool, bytes: usize, budget: &'a Budget) -> Self {
        let mut html = Html::new_document();
        // Growing the tree copies it, so start near the usual density of nodes.
        html.tree = ego_tree::Tree::with_capacity(scraper::Node::Document, bytes / 24 + 16);
        // With scripting on, `<noscript>` would be raw text.
        let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
        let tree = TreeBuilder::new(HtmlTreeSink::new(html), options);
        let usual_nodes = 20_000 + bytes / 8;
        Self { tree, xhtml, budget, usual_nodes, nodes: Cell::new(0), attributes: Cell::new(0) }
    }

    fn size(&self) -> usize {
        self.nodes.get() + self.attributes.get() / 3
    }

    fn is_full(&self) -> bool {
        self.size() > MAX_NODES
    }

    fn count_new_nodes(&self) {
        let html = self.tree.sink.0.borrow();
        let all = html.tree.values();
        let new = all.len() - self.nodes.replace(all.len());
        let elements = all.rev().take(new).filter_map(scraper::Node::as_element);
        self.attributes.update(|count| count + elements.map(|it| it.attrs.len()).sum::<usize>());
    }

    fn check(&self) -> Result<(), Refusal> {
        struct Count(Cell<usize>);
        impl Tracer for Count {
            type Handle = NodeId;
            fn trace_handle(&self, _: &NodeId) {
                self.0.update(|count| count + 1);
            }
        }
        let held = Count(Cell::new(0));
        self.tree.trace_handles(&held);
        // The builder holds an open element at most twice. The walk applies the exact limit.
        if held.0.get() > 2 * MAX_NESTING + 8 {
            Err(Refusal::Nesting)
        } else if self.is_full() {
            Err(Refusal::Nodes)
        } else {
            Ok(())
        }
    }
}

impl TokenSink for Builder<'_> {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if self.is_full() {
            return TokenSinkResult::Continue;
        }
        let result = match token {
            // In XHTML `<script/>` is whole; to an HTML parser it would swallow the page.
            Token::TagToken(tag)
                if self.xhtml && tag.self_closing && !closes_itself(self, &tag) =>
            {
                let end = Tag { kind: TagKind::EndTag, attrs: Vec::new(), ..tag.clone() };
                let _ = self.tree.process_token(Token::TagToken(tag), line);
                let _ = self.tree.process_token(Token::TagToken(end), line);
                TokenSinkResult::Continue
            }
            token => self.tree.process_token(token, line),
        };
        self.count_new_nodes();
        if self.size() > self.usual_nodes {
            self.budget.become_oversized();
        }
        result
    }

    fn end(&self) {
        self.tree.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.tree.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// Whether a self-closing tag is better left alone: an end tag would repeat `<br>`, close the
/// parent of an SVG element, or hide what `<meta>` says of the encoding.
fn closes_itself(builder: &Builder<'_>, tag: &Tag) -> bool {
    matches!(tag.name, local_name!("br") | local_name!("meta"))
        || builder.adjusted_current_node_present_but_not_in_html_namespace()
}
