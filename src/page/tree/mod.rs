//! Feeds the reader from a whole tree, which selectors need, and in which a browser's repairs of
//! the markup have been made.

mod builder;

use ego_tree::iter::Edge;
use html5ever::ns;
use scraper::{Html, Node};

use super::element::{Attributes, Element, Offsets};
use super::limits::Budget;
use super::reader::{Reader, Stop, Unresolved};
use super::selectors::{Matches, Selectors};

pub(super) fn read<'a>(
    source: &str,
    is_xhtml: bool,
    selectors: &Selectors,
    budget: &Budget,
    new_reader: impl Fn() -> Reader<'a>,
) -> Result<Unresolved, Stop> {
    let html = builder::build(source, is_xhtml, budget)?;
    let matches = selectors.matches(&html, budget)?;
    let mut reader = new_reader();
    // A page with no match for `--content` counts whole.
    if !matches.content.is_empty() {
        reader.count_only_content();
    }
    feed(&html, &matches, &mut reader, budget)?;
    let mut reading = reader.finish()?;
    reading.page.fields = selectors.fields(&html, budget)?;
    Ok(reading)
}

fn feed(
    html: &Html,
    matches: &Matches,
    reader: &mut Reader<'_>,
    budget: &Budget,
) -> Result<(), Stop> {
    let (mut text, mut spans) = (String::new(), Vec::new());
    for edge in html.tree.root().traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        match (edge, node.value()) {
            (Edge::Open(_), Node::Text(text)) => reader.text(text),
            (Edge::Open(_), Node::Element(element)) => {
                text.clear();
                spans.clear();
                let mut offsets = Offsets::default();
                for (name, value) in &element.attrs {
                    if let Some(noted) = builder::offsets_in(name, value) {
                        offsets = noted;
                        continue;
                    }
                    let start = text.len();
                    if let Some(prefix) = &name.prefix {
                        text.extend([prefix, ":"]);
                    }
                    text.extend([&*name.local, value]);
                    let name_end = text.len() - value.len();
                    spans.push((start..name_end, name_end..text.len()));
                }
                // A reopened element shares its attributes, however long they are.
                budget.work(text.len())?;
                reader.open(&Element {
                    name: &element.name.local,
                    attributes: Attributes::new(&text, &spans),
                    offsets,
                    is_foreign: element.name.ns != ns!(html),
                    is_content: matches.content.contains(&node.id()),
                    is_ignored: matches.ignored.contains(&node.id()),
                })?;
            }
            (Edge::Close(_), Node::Element(_)) => reader.close()?,
            _ => {}
        }
    }
    Ok(())
}
