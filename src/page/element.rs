//! An element as the reader is shown it, whether it comes from the tokenizer or from a tree.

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

    #[inline]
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

/// A tag's attributes, as one text of names and values and the bytes at which each ends.
#[derive(Default, Clone, Copy)]
pub(super) struct Attributes<'a> {
    pub(super) text: &'a str,
    pub(super) ends: &'a [(usize, usize)],
}

impl<'a> Attributes<'a> {
    /// Names and values as written, repeated names included.
    pub(super) fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let mut start = 0;
        self.ends.iter().map(move |&(name_end, end)| {
            let name = &self.text[std::mem::replace(&mut start, end)..name_end];
            (name, &self.text[name_end..end])
        })
    }

    /// The value of the first attribute of this name.
    #[inline]
    pub(super) fn get(self, name: &str) -> Option<&'a str> {
        let mut start = 0;
        for &(name_end, end) in self.ends {
            if &self.text.as_bytes()[start..name_end] == name.as_bytes() {
                return Some(&self.text[name_end..end]);
            }
            start = end;
        }
        None
    }
}
