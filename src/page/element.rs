//! An element as the reader is shown it, whether it comes from the tokenizer or from a tree.

use std::ops::Range;

use html5ever::LocalName;

/// A pattern that matches any of the named elements.
macro_rules! elements {
    ($($name:tt)+) => { $(html5ever::local_name!($name))|+ };
}
pub(super) use elements;

/// A start tag.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub(super) name: &'a LocalName,
    pub(super) attributes: Attributes<'a>,
    pub(super) offsets: Offsets,
    /// Whether it is SVG or MathML.
    pub(super) is_foreign: bool,
    /// Whether `--content` matches it.
    pub(super) is_content: bool,
    /// Whether `--ignore-text` matches it.
    pub(super) is_ignored: bool,
}

impl<'a> Element<'a> {
    /// An HTML element that no selector matches.
    pub(super) fn new(name: &'a LocalName, attributes: Attributes<'a>, offsets: Offsets) -> Self {
        Self { name, attributes, offsets, is_foreign: false, is_content: false, is_ignored: false }
    }

    #[inline(always)]
    pub(super) fn get(&self, attribute: &str) -> Option<&'a str> {
        self.attributes.get(attribute)
    }

    /// SVG has two names for this attribute.
    pub(super) fn href(&self) -> Option<&'a str> {
        self.get("href").or_else(|| self.get("xlink:href").filter(|_| self.is_foreign))
    }
}

/// Where a start tag stands, in bytes of the decoded source.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Offsets {
    /// Of its `<`.
    pub(super) tag: usize,
    /// Of its content, if it is a `style` element or has no `style` attribute. Otherwise of that
    /// attribute's value.
    pub(super) css: usize,
}

/// The bytes of an attribute's name and of its value.
pub(super) type AttributeSpans = (Range<usize>, Range<usize>);

/// A tag's attributes, as parts of one text.
#[derive(Default, Clone, Copy)]
pub(super) struct Attributes<'a> {
    pub(super) text: &'a str,
    pub(super) spans: &'a [AttributeSpans],
}

impl<'a> Attributes<'a> {
    /// Names and values as written, repeated names included.
    pub(super) fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.spans
            .iter()
            .map(move |(name, value)| (&self.text[name.clone()], &self.text[value.clone()]))
    }

    /// The value of the first attribute of this name. Inlined, it compares with a constant.
    #[inline(always)]
    pub(super) fn get(self, wanted: &str) -> Option<&'a str> {
        let is_wanted = |(name, _): &&AttributeSpans| {
            name.len() == wanted.len() && &self.text.as_bytes()[name.clone()] == wanted.as_bytes()
        };
        self.spans.iter().find(is_wanted).map(|(_, value)| &self.text[value.clone()])
    }
}
