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
    text: &'a str,
    pub(super) spans: &'a [AttributeSpans],
    /// The [`name_bit`] of each name. The reader asks every element for many attributes that it lacks.
    name_bits: u64,
}

/// Names with different bits are different.
#[inline(always)]
fn name_bit(name: &[u8]) -> u64 {
    let first = name.first().copied().unwrap_or_default();
    1 << ((usize::from(first) + 11 * name.len()) % 64)
}

impl<'a> Attributes<'a> {
    #[inline]
    pub(super) fn new(text: &'a str, spans: &'a [AttributeSpans]) -> Self {
        let mut name_bits = 0;
        for (name, _) in spans {
            name_bits |= name_bit(&text.as_bytes()[name.clone()]);
        }
        Self { text, spans, name_bits }
    }

    /// Names and values as written, repeated names included.
    pub(super) fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.spans
            .iter()
            .map(move |(name, value)| (&self.text[name.clone()], &self.text[value.clone()]))
    }

    /// The value of the first attribute of this name. Inlined, it compares with a constant.
    #[inline(always)]
    pub(super) fn get(self, wanted: &str) -> Option<&'a str> {
        if self.name_bits & name_bit(wanted.as_bytes()) == 0 {
            return None;
        }
        for (name, value) in self.spans {
            if name.len() == wanted.len()
                && &self.text.as_bytes()[name.clone()] == wanted.as_bytes()
            {
                return Some(&self.text[value.clone()]);
            }
        }
        None
    }
}
