//! The user's CSS selectors: which text counts, and which values to extract.

use ego_tree::iter::Edge;
use scraper::{ElementRef, Html, Node, Selector};

use super::limits::{Budget, Refusal};
use super::text::{self, Gap, Text};
use crate::Error;

#[derive(Default)]
pub(crate) struct Selectors {
    pub(super) content: Vec<Selector>,
    pub(super) ignore: Vec<Selector>,
    fields: Vec<Field>,
}

struct Field {
    name: String,
    selector: Selector,
    attribute: Option<String>,
}

impl Selectors {
    pub(super) fn is_empty(&self) -> bool {
        self.content.is_empty() && self.ignore.is_empty() && self.fields.is_empty()
    }

    pub(crate) fn new(
        content: &[String],
        ignore: &[String],
        extract: &[String],
    ) -> Result<Self, Error> {
        let all = |flag, list: &[String]| -> Result<Vec<_>, Error> {
            list.iter().map(|text| selector(flag, text)).collect()
        };
        Ok(Self {
            content: all("--content", content)?,
            ignore: all("--ignore-text", ignore)?,
            fields: extract.iter().map(|text| field(text)).collect::<Result<_, _>>()?,
        })
    }

    /// The name and value of each `--extract` match.
    pub(super) fn fields(
        &self,
        html: &Html,
        budget: &Budget,
    ) -> Result<Vec<(String, String)>, Refusal> {
        let mut values = Vec::new();
        for field in &self.fields {
            for element in html.root_element().descendent_elements() {
                budget.check_time()?;
                if !field.selector.matches(&element) {
                    continue;
                }
                let value = match &field.attribute {
                    Some(name) => element.attr(name).map(str::to_owned),
                    None => Some(text_of(element)),
                };
                if let Some(value) = value {
                    budget.spend(field.name.len() + value.len())?;
                    values.push((field.name.clone(), value));
                }
            }
        }
        Ok(values)
    }
}

/// The text inside an element, on one line. A selected `<script>` gives its source.
fn text_of(element: ElementRef<'_>) -> String {
    let mut text = Text::default();
    let mut hidden = 0;
    for edge in element.traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let opens = matches!(edge, Edge::Open(_));
        match node.value() {
            Node::Text(piece) if opens && hidden == 0 => text.push(piece),
            Node::Element(inner) if node.id() != element.id() => {
                text.gap(Gap::around(&inner.name.local).min(Gap::Space));
                if text::is_hidden(&inner.name.local) {
                    hidden += if opens { 1 } else { -1 };
                }
            }
            _ => {}
        }
    }
    text.finish()
}

fn selector(flag: &'static str, text: &str) -> Result<Selector, Error> {
    Selector::parse(text).map_err(|_| {
        Error::option(
            flag,
            format!("'{text}' is not a CSS selector; write one like 'main' or '.post h1'"),
        )
    })
}

fn field(text: &str) -> Result<Field, Error> {
    let is_name = |name: &str| !name.is_empty() && !name.contains(['[', ']', '"', '\'']);
    let Some((name, rest)) = text.split_once('=').filter(|(name, _)| is_name(name.trim())) else {
        let remedy = "write NAME=SELECTOR or NAME=SELECTOR@ATTRIBUTE, like 'price=.price'";
        return Err(Error::option("--extract", format!("'{text}' has no name; {remedy}")));
    };
    let (css, attribute) = match rest.rsplit_once('@') {
        Some((css, attribute)) if is_name(attribute) => {
            (css, Some(attribute.trim().to_lowercase()))
        }
        _ => (rest, None),
    };
    Ok(Field { name: name.trim().to_owned(), selector: selector("--extract", css)?, attribute })
}
