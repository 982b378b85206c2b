//! The user's CSS selectors: which text counts, and which values to extract.

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use hashbrown::HashSet;
use reqwest::header::{HeaderName, SET_COOKIE};
use scraper::{ElementRef, Html, Node, Selector};

use super::limits::{Budget, TooComplex};
use super::text::{self, Gap, Text};
use crate::Error;

/// Matching a selector against one element takes about this many of the budget's steps.
const STEPS_PER_MATCH: usize = 4;

/// The values of `--content`, `--ignore-text` and `--extract`, checked.
#[derive(Default)]
pub(crate) struct Selectors {
    content: Vec<Selector>,
    ignore: Vec<Selector>,
    fields: Vec<Field>,
    /// The name of each field that is a response header, and the header's.
    headers: Vec<(String, HeaderName)>,
    /// Whether one of them may search an element's siblings, as `h2 ~ p` does.
    searches_siblings: bool,
    /// Whether to leave out the structure of the main text. It is no selector, but like them it is
    /// the same for a whole run and says what to take from each page.
    pub(crate) skips_structure: bool,
}

/// An `--extract` rule for elements.
struct Field {
    name: String,
    selector: Selector,
    attribute: Option<String>,
}

/// The elements of one page that `--content` and `--ignore-text` match.
pub(super) struct Matches {
    pub(super) content: HashSet<NodeId>,
    pub(super) ignored: HashSet<NodeId>,
}

impl Selectors {
    pub(crate) fn new(
        content: &[String],
        ignore: &[String],
        extract: &[String],
    ) -> Result<Self, Error> {
        let all = |flag, list: &[String]| -> Result<Vec<_>, Error> {
            list.iter().map(|text| selector(flag, text)).collect()
        };
        let searches_siblings = |text: &String| text.replace("~=", "").contains('~');
        let mut selectors = Self {
            content: all("--content", content)?,
            ignore: all("--ignore-text", ignore)?,
            searches_siblings: content.iter().chain(ignore).chain(extract).any(searches_siblings),
            ..Self::default()
        };
        extract.iter().try_for_each(|rule| selectors.add_field(rule))?;
        Ok(selectors)
    }

    fn add_field(&mut self, rule: &str) -> Result<(), Error> {
        let is_name = |name: &str| !name.is_empty() && !name.contains(['[', ']', '"', '\'']);
        let Some((name, rest)) = rule.split_once('=').filter(|(name, _)| is_name(name.trim()))
        else {
            let remedy = "write NAME=SELECTOR, NAME=SELECTOR@ATTRIBUTE or NAME=header:HEADER, like 'price=.price'";
            return Err(Error::option("--extract", format!("'{rule}' has no name; {remedy}")));
        };
        let name = name.trim().to_owned();
        let (css, attribute) = match rest.rsplit_once('@') {
            Some((css, attribute)) if is_name(attribute) => {
                (css, Some(attribute.trim().to_lowercase()))
            }
            _ => (rest, None),
        };
        // `header:first-child` is a selector.
        match (selector("--extract", css), rest.trim().strip_prefix("header:")) {
            (Err(_), Some(header)) => self.headers.push((name, header_name(header.trim())?)),
            (selector, _) => self.fields.push(Field { name, selector: selector?, attribute }),
        }
        Ok(())
    }

    /// The names of the `--extract` rules that look at elements, and not at headers.
    pub(crate) fn element_fields(self) -> Vec<String> {
        self.fields.into_iter().map(|field| field.name).collect()
    }

    pub(super) fn need_tree(&self) -> bool {
        self.count() > 0
    }

    fn count(&self) -> usize {
        self.content.len() + self.ignore.len() + self.fields.len()
    }

    pub(super) fn headers(&self) -> impl Iterator<Item = (&String, &HeaderName)> {
        self.headers.iter().map(|(field, header)| (field, header))
    }

    /// Also takes the work of [`Self::fields`] from the budget, before any of it is done.
    pub(super) fn matches(&self, html: &Html, budget: &Budget) -> Result<Matches, TooComplex> {
        if self.need_tree() {
            budget.work(
                self.elements_searched(html).saturating_mul(self.count() * STEPS_PER_MATCH),
            )?;
        }
        let matching = |selectors: &[Selector]| {
            let all = selectors.iter().flat_map(|selector| select(html, selector));
            all.map(|element| element.id()).collect::<HashSet<_>>()
        };
        let mut content = matching(&self.content);
        content.retain(|&id| {
            let mut ancestors = html.tree.get(id).into_iter().flat_map(|node| node.ancestors());
            !ancestors.any(|it| it.value().as_element().is_some_and(is_inert_template))
        });
        Ok(Matches { content, ignored: matching(&self.ignore) })
    }

    /// How many elements one selector may look at in all: each element's ancestors or descendants,
    /// and perhaps its siblings.
    fn elements_searched(&self, html: &Html) -> usize {
        // For each open element, how many children it has had.
        let mut children = vec![0];
        let mut searched = 0_usize;
        for edge in html.tree.root().traverse() {
            match edge {
                Edge::Open(node) if node.value().is_element() => {
                    let siblings =
                        children.last_mut().map_or(0, |count| std::mem::replace(count, *count + 1));
                    children.push(0);
                    let sideways = if self.searches_siblings { siblings } else { 0 };
                    searched = searched.saturating_add(children.len() + sideways);
                }
                Edge::Close(node) if node.value().is_element() => drop(children.pop()),
                _ => {}
            }
        }
        searched
    }

    /// The name and value of each `--extract` match.
    pub(super) fn fields(
        &self,
        html: &Html,
        budget: &Budget,
    ) -> Result<Vec<(String, String)>, TooComplex> {
        let mut values = Vec::new();
        for field in &self.fields {
            for element in select(html, &field.selector) {
                let value = match &field.attribute {
                    Some(name) => element.attr(name).map(str::to_owned),
                    None => Some(text_of(element, budget)?),
                };
                if let Some(value) = value {
                    budget.extract(field.name.len() + value.len())?;
                    values.push((field.name.clone(), value));
                }
            }
        }
        Ok(values)
    }
}

/// The matches in document order, the root included. One search keeps what it learns of siblings.
fn select<'a>(html: &'a Html, selector: &'a Selector) -> impl Iterator<Item = ElementRef<'a>> {
    let root = html.root_element();
    selector.matches(&root).then_some(root).into_iter().chain(root.select(selector))
}

fn is_inert_template(element: &scraper::node::Element) -> bool {
    element.name() == "template" && element.attr("shadowrootmode").is_none()
}

/// The text inside an element, on one line. A selected `<script>` gives its source.
fn text_of(element: ElementRef<'_>, budget: &Budget) -> Result<String, TooComplex> {
    let mut text = Text::default();
    let mut hidden = 0;
    for edge in element.traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let opens = matches!(edge, Edge::Open(_));
        match node.value() {
            Node::Text(piece) if opens && hidden == 0 => {
                budget.work(piece.len())?;
                text.push(piece);
            }
            Node::Element(inner) if node.id() != element.id() => {
                text.gap(Gap::around(&inner.name.local).min(Gap::Space));
                if text::is_hidden(&inner.name.local) {
                    hidden += if opens { 1 } else { -1 };
                }
            }
            _ => {}
        }
    }
    Ok(text.finish())
}

fn selector(flag: &'static str, text: &str) -> Result<Selector, Error> {
    Selector::parse(text).map_err(|_| {
        Error::option(
            flag,
            format!("'{text}' is not a CSS selector; write one like 'main' or '.post h1'"),
        )
    })
}

fn header_name(text: &str) -> Result<HeaderName, Error> {
    let problem = match text.parse::<HeaderName>() {
        Ok(name) if name != SET_COOKIE => return Ok(name),
        Ok(_) => "Set-Cookie is never stored, since it holds logins".to_owned(),
        Err(_) => format!(
            "'{text}' is not the name of a header; write one like 'cache=header:Cache-Control'"
        ),
    };
    Err(Error::option("--extract", problem))
}
