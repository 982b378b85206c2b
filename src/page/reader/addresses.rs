//! Which attributes of which elements hold an address, and what text each link has.

use std::cell::LazyCell;

use super::{Context, alt};
use crate::page::Kind;
use crate::page::element::{Element, elements};
use crate::page::fragment::Anchors;
use crate::page::limits::{Budget, TooComplex};
use crate::page::references::{Reference, References};
use crate::page::syntax::{self, lists};
use crate::page::text::{Gap, Line};

/// A link that wraps a whole article is known by its beginning.
const MAX_LINK_TEXT: usize = 200;

/// The `<link rel>` keywords that name something to load or visit. The first that is listed wins.
const RELATIONS: [(&str, Kind); 14] = [
    ("stylesheet", Kind::Style),
    ("canonical", Kind::Canonical),
    ("icon", Kind::Image),
    ("apple-touch-icon", Kind::Image),
    ("apple-touch-icon-precomposed", Kind::Image),
    ("mask-icon", Kind::Image),
    ("preload", Kind::Asset),
    ("modulepreload", Kind::Asset),
    ("prefetch", Kind::Asset),
    ("manifest", Kind::Asset),
    ("alternate", Kind::Alternate),
    ("next", Kind::Alternate),
    ("prev", Kind::Alternate),
    ("previous", Kind::Alternate),
];

/// The `<meta>` names whose content is the image that a shared link shows.
const IMAGE_PROPERTIES: &str =
    "og:image og:image:url og:image:secure_url twitter:image twitter:image:src";

/// Collects a page's references as its elements go by.
#[derive(Default)]
pub(super) struct Addresses {
    pub(super) references: References,
    /// The depth and the reference number of the `<a href>` whose text is being read.
    link: Option<(usize, usize)>,
    link_text: Line<MAX_LINK_TEXT>,
    /// What stands in for the text of a link that has none.
    link_label: Line<MAX_LINK_TEXT>,
    /// The `#name` and the offset of each SVG element that shows another element of the page.
    symbols: Vec<(String, usize)>,
}

impl Addresses {
    /// Returns the number of the element's own reference, if it is a link or an image.
    pub(super) fn open(
        &mut self,
        element: &Element<'_>,
        context: Context,
        depth: usize,
        source: &str,
        budget: &Budget,
    ) -> Result<Option<usize>, TooComplex> {
        if let Some(style) =
            element.get("style").filter(|_| !matches!(*element.name, elements!("style")))
        {
            self.references.add_css(style, source, element.offsets.css, budget)?;
        }
        let mut tag = Tag { element, references: &mut self.references, budget };
        match *element.name {
            elements!("a" "area") => return self.open_link(element, depth, budget),
            elements!("img") => return self.image(element, context, budget),
            elements!("input") if element.get("type").is_some_and(|it| lists(it, "image")) => {
                self.image(element, context, budget)?;
            }
            elements!("frame" "iframe") => tag.attribute("src", Kind::Frame)?,
            elements!("script") if element.is_foreign => tag.add(element.href(), Kind::Script)?,
            elements!("script") if element.get("type").is_some_and(is_template_type) => {
                tag.attribute("src", Kind::Asset)?;
            }
            elements!("script") => tag.attribute("src", Kind::Script)?,
            elements!("object") => return tag.embedded("data"),
            elements!("embed") => return tag.embedded("src"),
            elements!("audio" "track" "video") => {
                tag.attribute("src", Kind::Media)?;
                tag.attribute("poster", Kind::Image)?;
            }
            elements!("source") => {
                tag.attribute("src", Kind::Media)?;
                tag.other_images()?;
            }
            elements!("body" "table" "td" "th" "tr") => tag.attribute("background", Kind::Image)?,
            elements!("feImage" "feimage" "image" "use") => match element.href() {
                Some(href) if href.starts_with('#') => {
                    self.symbols.push((href.to_owned(), element.offsets.tag));
                }
                href => tag.add(href, Kind::Image)?,
            },
            elements!("link") => tag.relation(context.in_head)?,
            elements!("meta") => tag.meta()?,
            _ => {}
        }
        Ok(None)
    }

    pub(super) fn text(&mut self, text: &str) {
        if self.link.is_some() {
            self.link_text.push(text);
        }
    }

    pub(super) fn gap(&mut self, gap: Gap) {
        self.link_text.gap(gap);
    }

    pub(super) fn close(&mut self, depth: usize) {
        if self.link.is_some_and(|(link_depth, _)| link_depth == depth) {
            self.close_link();
        }
    }

    /// Makes a link to the page itself of each `<use href="#name">` that finds none of its `anchors`.
    /// If none finds any, a script may well add the icons.
    pub(super) fn add_missing_symbols(
        &mut self,
        anchors: &str,
        has_script: bool,
        budget: &Budget,
    ) -> Result<(), TooComplex> {
        let anchors = LazyCell::new(|| Anchors::new(anchors, None));
        let (found, missing): (Vec<_>, Vec<_>) =
            self.symbols.iter().partition(|(href, _)| anchors.has(&href[1..]));
        for (href, offset) in missing.into_iter().filter(|_| !has_script || !found.is_empty()) {
            let mut reference = Reference::new(Kind::Link, Some(*offset));
            reference.ignores_base = true;
            self.references.add(href, reference, budget)?;
        }
        Ok(())
    }

    fn open_link(
        &mut self,
        element: &Element<'_>,
        depth: usize,
        budget: &Budget,
    ) -> Result<Option<usize>, TooComplex> {
        let Some(href) = element.href() else { return Ok(None) };
        self.close_link();
        let mut reference = Reference::new(Kind::Link, Some(element.offsets.tag));
        reference.nofollow = element.get("rel").is_some_and(|rel| lists(rel, "nofollow"));
        self.link = self.references.add(href, reference, budget)?.map(|number| (depth, number));
        self.link_text.set("");
        let label = ["alt", "aria-label", "title"].into_iter().find_map(|it| element.get(it));
        self.link_label.set(label.unwrap_or_default());
        Ok(self.link.map(|(_, number)| number))
    }

    fn close_link(&mut self) {
        if let Some((_, number)) = self.link.take() {
            let text = Some(self.link_text.as_str()).filter(|text| !text.is_empty());
            self.references.set_text(number, text.unwrap_or(self.link_label.as_str()));
        }
    }

    fn image(
        &mut self,
        element: &Element<'_>,
        context: Context,
        budget: &Budget,
    ) -> Result<Option<usize>, TooComplex> {
        let alt = element.get("alt");
        let lacks_alt = !context.is_inaccessible && alt::is_lacking(element);
        let mut text = Line::<MAX_LINK_TEXT>::default();
        text.set(alt.unwrap_or_default());
        if self.link.is_some() && alt.is_some_and(|alt| !alt.is_empty()) {
            self.link_label.set(text.as_str());
        }
        // The first of its addresses stands for the image.
        let first = self.references.len();
        let mut tag = Tag { element, references: &mut self.references, budget };
        tag.attribute("src", Kind::Image)?;
        tag.other_images()?;
        let Some(reference) = self.references.get_mut(first) else { return Ok(None) };
        reference.lacks_alt = lacks_alt;
        self.references.set_text(first, text.as_str());
        Ok(Some(first))
    }
}

/// Whether a script's `type` says that it is markup for a library to load, such as `text/x-template`.
fn is_template_type(kind: &str) -> bool {
    ["html", "template", "tmpl"].iter().any(|word| kind.contains(word))
}

/// One start tag whose addresses are being added.
struct Tag<'a> {
    element: &'a Element<'a>,
    references: &'a mut References,
    budget: &'a Budget,
}

impl Tag<'_> {
    fn add(&mut self, href: Option<&str>, kind: Kind) -> Result<(), TooComplex> {
        let reference = Reference::new(kind, Some(self.element.offsets.tag));
        self.references.add(href.unwrap_or_default(), reference, self.budget).map(drop)
    }

    fn attribute(&mut self, name: &str, kind: Kind) -> Result<(), TooComplex> {
        self.add(self.element.get(name), kind)
    }

    /// Returns the reference's number if it shows an image, as DocBook's and Sphinx's figures do.
    fn embedded(&mut self, attribute: &str) -> Result<Option<usize>, TooComplex> {
        let number = self.references.len();
        self.attribute(attribute, Kind::Media)?;
        let is_image = self.element.get("type").is_some_and(|kind| kind.starts_with("image/"))
            || self.element.get(attribute).is_some_and(|address| address.ends_with(".svg"));
        Ok((is_image && self.references.len() > number).then_some(number))
    }

    /// The sizes of a responsive image, and what a lazy loader would load.
    fn other_images(&mut self) -> Result<(), TooComplex> {
        // Braces mark a pattern that a script fills in.
        let lazy = |name| self.element.get(name).filter(|value| !value.contains('{'));
        let sets =
            [self.element.get("srcset"), lazy("data-srcset"), self.element.get("imagesrcset")];
        let sized = sets.into_iter().flatten().flat_map(syntax::srcset);
        sized.chain(lazy("data-src")).try_for_each(|href| self.add(Some(href), Kind::Image))
    }

    fn relation(&mut self, in_head: bool) -> Result<(), TooComplex> {
        let rel = self.element.get("rel").unwrap_or_default();
        let Some(&(_, mut kind)) = RELATIONS.iter().find(|(keyword, _)| lists(rel, keyword)) else {
            return Ok(());
        };
        // Search engines ignore it there, since a visitor's comment could add one.
        if kind == Kind::Canonical && !in_head {
            return Ok(());
        }
        if kind == Kind::Asset && self.element.get("as").is_some_and(|it| lists(it, "style")) {
            kind = Kind::ImportedStyle;
        }
        self.attribute("href", kind)?;
        self.other_images()
    }

    fn meta(&mut self) -> Result<(), TooComplex> {
        let content = self.element.get("content");
        let is_image = |name| self.element.get(name).is_some_and(|it| lists(IMAGE_PROPERTIES, it));
        if self.element.get("http-equiv").is_some_and(|it| lists(it, "refresh")) {
            self.add(content.and_then(syntax::refresh).map(|(_, target)| target), Kind::Refresh)
        } else if is_image("property") || is_image("name") {
            let mut reference = Reference::new(Kind::Image, Some(self.element.offsets.tag));
            reference.is_for_sharing = true;
            self.references.add(content.unwrap_or_default(), reference, self.budget).map(drop)
        } else {
            Ok(())
        }
    }
}
