//! One pass over the tree that collects text, references, anchors and metadata.

use ego_tree::iter::Edge;
use html5ever::{local_name as name, ns};
use scraper::node::Element;
use scraper::{ElementRef, Html, Node, Selector};

use super::attributes::{self, get, lists};
use super::limits::{Budget, MAX_NESTING, Refusal};
use super::links::{Kind, Reference};
use super::text::{self, Gap, Text, tidy};
use super::{Page, Selectors};

/// A link that wraps a whole article is known by its beginning.
const MAX_LINK_TEXT: usize = 200;

/// What the walk finds, before addresses are resolved.
#[derive(Default)]
pub(super) struct Found<'a> {
    pub(super) page: Page,
    pub(super) base: Option<&'a str>,
    pub(super) references: Vec<Reference<'a>>,
    pub(super) anchors: Vec<&'a str>,
}

pub(super) fn walk<'a>(
    html: &'a Html,
    selectors: &Selectors,
    budget: &Budget,
) -> Result<Found<'a>, Refusal> {
    let walk = Walk::run(html, &selectors.content, &selectors.ignore, budget)?;
    // A page with no match for `--content` counts whole.
    let lacks_content = !selectors.content.is_empty() && !walk.content_matched;
    let walk = if lacks_content { Walk::run(html, &[], &selectors.ignore, budget)? } else { walk };
    let mut found = walk.found;
    found.page.text = walk.text.finish();
    if walk.nofollow {
        found.references.iter_mut().for_each(|reference| reference.nofollow = true);
    }
    Ok(found)
}

/// The depth of the outermost open element of some sort.
#[derive(Default)]
struct Inside(Option<usize>);

impl Inside {
    fn enter(&mut self, depth: usize) {
        self.0.get_or_insert(depth);
    }

    fn leave(&mut self, depth: usize) -> bool {
        self.0.take_if(|entered| *entered == depth).is_some()
    }

    fn yes(&self) -> bool {
        self.0.is_some()
    }
}

/// An `<a href>` whose text is still being read.
struct OpenLink<'a> {
    depth: usize,
    reference: usize,
    text: Text,
    /// What stands in for the text of a link that has none.
    label: Option<&'a str>,
}

#[derive(Default)]
struct Walk<'a> {
    found: Found<'a>,
    text: Text,
    depth: usize,
    hidden: Inside,
    ignored: Inside,
    content: Inside,
    content_matched: bool,
    link: Option<OpenLink<'a>>,
    nofollow: bool,
}

impl<'a> Walk<'a> {
    fn run(
        html: &'a Html,
        content: &[Selector],
        ignore: &[Selector],
        budget: &Budget,
    ) -> Result<Self, Refusal> {
        let mut walk = Self::default();
        if content.is_empty() {
            walk.content.enter(0);
        }
        for edge in html.tree.root().traverse() {
            match edge {
                Edge::Open(node) => match node.value() {
                    Node::Text(text) => walk.read(text),
                    Node::Element(_) => {
                        walk.depth += 1;
                        if walk.depth > MAX_NESTING {
                            return Err(Refusal::Nesting);
                        }
                        let Some(element) = ElementRef::wrap(node) else { continue };
                        if !content.is_empty() || !ignore.is_empty() {
                            budget.check_time()?;
                            walk.select(element, content, ignore);
                        }
                        walk.open(element);
                    }
                    _ => {}
                },
                Edge::Close(node) => {
                    if let Node::Element(element) = node.value() {
                        walk.close(element);
                        walk.depth -= 1;
                    }
                }
            }
        }
        Ok(walk)
    }

    fn read(&mut self, text: &str) {
        if self.hidden.yes() {
            return;
        }
        if self.content.yes() && !self.ignored.yes() {
            self.text.push(text);
        }
        if let Some(link) = self.link.as_mut().filter(|link| link.text.len() < MAX_LINK_TEXT) {
            link.text.push(text);
        }
    }

    fn gap(&mut self, element: &Element) {
        let gap = Gap::around(&element.name.local);
        self.text.gap(gap);
        if let Some(link) = &mut self.link {
            link.text.gap(gap.min(Gap::Space));
        }
    }

    fn select(&mut self, element: ElementRef<'a>, content: &[Selector], ignore: &[Selector]) {
        let any = |selectors: &[Selector]| selectors.iter().any(|it| it.matches(&element));
        if !self.hidden.yes() && !self.content.yes() && any(content) {
            self.content.enter(self.depth);
            self.content_matched = true;
        }
        if !self.ignored.yes() && any(ignore) {
            self.ignored.enter(self.depth);
        }
    }

    fn open(&mut self, node: ElementRef<'a>) {
        let element = node.value();
        self.gap(element);
        if self.hidden.yes() {
            return;
        }
        if text::is_hidden(&element.name.local) {
            self.hidden.enter(self.depth);
        }
        self.anchor(get(element, name!("id")));
        let page = &mut self.found.page;
        match element.name.local {
            name!("a") | name!("area") => self.open_link(element),
            name!("html") => page.lang = get(element, name!("lang")).and_then(tidy),
            name!("title") if page.title.is_none() && element.name.ns == ns!(html) => {
                page.title = tidy(&node.text().collect::<String>());
                self.content.enter(self.depth);
            }
            name!("base") => self.found.base = self.found.base.or(get(element, name!("href"))),
            name!("meta") => self.meta(element),
            name!("link") => self.relation(element),
            name!("frame") | name!("iframe") => self.refer(get(element, name!("src")), Kind::Frame),
            name!("script") => self.refer(get(element, name!("src")), Kind::Script),
            name!("img") => self.image(element),
            name!("image") => self.refer(get(element, name!("href")), Kind::Image),
            name!("input") if get(element, name!("type")).is_some_and(|it| lists(it, "image")) => {
                self.image(element);
            }
            name!("object") => self.refer(get(element, name!("data")), Kind::Media),
            name!("video") | name!("audio") | name!("source") | name!("track") | name!("embed") => {
                self.refer(get(element, name!("src")), Kind::Media);
                self.refer(get(element, name!("poster")), Kind::Image);
                self.srcset(element);
            }
            _ => {}
        }
    }

    fn close(&mut self, element: &Element) {
        self.gap(element);
        self.hidden.leave(self.depth);
        if self.ignored.leave(self.depth) {
            self.text.gap(Gap::Word);
        }
        if self.content.leave(self.depth) {
            self.text.gap(Gap::Line);
        }
        if self.link.as_ref().is_some_and(|link| link.depth == self.depth) {
            self.close_link();
        }
    }

    fn anchor(&mut self, name: Option<&'a str>) {
        self.found.anchors.extend(name.filter(|name| !name.is_empty() && name.len() <= 2048));
    }

    fn open_link(&mut self, element: &'a Element) {
        if element.name.local == name!("a") {
            self.anchor(get(element, name!("name")));
        }
        let Some(href) = get(element, name!("href")) else { return };
        self.close_link();
        let labels = [name!("alt"), name!("aria-label"), name!("title")];
        self.link = Some(OpenLink {
            depth: self.depth,
            reference: self.found.references.len(),
            text: Text::default(),
            label: labels.into_iter().find_map(|label| get(element, label)),
        });
        let nofollow = get(element, name!("rel")).is_some_and(|rel| lists(rel, "nofollow"));
        self.found.references.push(Reference {
            href,
            kind: Kind::Link,
            text: String::new(),
            nofollow,
        });
    }

    fn close_link(&mut self) {
        let Some(link) = self.link.take() else { return };
        let mut text = link.text.finish();
        if text.is_empty() {
            text = link_text(link.label);
        }
        text.truncate(text.floor_char_boundary(MAX_LINK_TEXT));
        self.found.references[link.reference].text = text;
    }

    fn refer(&mut self, href: Option<&'a str>, kind: Kind) {
        self.refer_with_text(href, kind, String::new());
    }

    fn refer_with_text(&mut self, href: Option<&'a str>, kind: Kind, text: String) {
        // An inline image can be megabytes long, and is no link.
        if let Some(href) =
            href.filter(|it| !it.trim_ascii().is_empty() && !it.starts_with("data:"))
        {
            self.found.references.push(Reference { href, kind, text, nofollow: false });
        }
    }

    fn image(&mut self, element: &'a Element) {
        let alt = get(element, name!("alt")).filter(|alt| !alt.is_empty());
        if let Some(link) = &mut self.link {
            link.label = alt.or(link.label);
        }
        self.refer_with_text(get(element, name!("src")), Kind::Image, link_text(alt));
        self.srcset(element);
    }

    fn srcset(&mut self, element: &'a Element) {
        for href in attributes::srcset(get(element, name!("srcset")).unwrap_or_default()) {
            self.refer(Some(href), Kind::Image);
        }
    }

    fn relation(&mut self, element: &'a Element) {
        const RELATIONS: [(&str, Kind); 6] = [
            ("stylesheet", Kind::Style),
            ("canonical", Kind::Canonical),
            ("icon", Kind::Image),
            ("apple-touch-icon", Kind::Image),
            ("apple-touch-icon-precomposed", Kind::Image),
            ("mask-icon", Kind::Image),
        ];
        let rel = get(element, name!("rel")).unwrap_or_default();
        if let Some(&(_, kind)) = RELATIONS.iter().find(|(keyword, _)| lists(rel, keyword)) {
            self.refer(get(element, name!("href")), kind);
        }
    }

    fn meta(&mut self, element: &'a Element) {
        let Some(content) = get(element, name!("content")) else { return };
        let says =
            |attribute, keyword| get(element, attribute).is_some_and(|it| lists(it, keyword));
        let page = &mut self.found.page;
        if says(name!("name"), "description") && page.description.is_none() {
            page.description = tidy(content);
        } else if says(name!("name"), "robots") || says(name!("name"), "crawlite") {
            page.noindex |= lists(content, "noindex") || lists(content, "none");
            self.nofollow |= lists(content, "nofollow") || lists(content, "none");
        } else if says(name!("http-equiv"), "refresh") {
            let target = attributes::refresh_target(content);
            page.forwards |= target.is_some();
            self.refer(target, Kind::Refresh);
        }
    }
}

fn link_text(label: Option<&str>) -> String {
    label.and_then(|it| tidy(&it[..it.floor_char_boundary(MAX_LINK_TEXT)])).unwrap_or_default()
}
