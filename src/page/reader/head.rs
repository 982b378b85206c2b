//! What a page says about itself, in `html`, `base`, `meta` and `link` elements and in JSON-LD.

use serde::de::IgnoredAny;

use super::Context;
use crate::page::element::{Element, elements};
use crate::page::flaw::{Flaw, FlawKind};
use crate::page::syntax::{self, Robots, lists};
use crate::page::text::tidy;
use crate::site::urls;

/// A page's metadata, with its addresses still as written.
#[derive(Default)]
pub(in crate::page) struct Head {
    pub(in crate::page) title: Option<String>,
    pub(in crate::page) description: Option<String>,
    pub(in crate::page) lang: Option<String>,
    pub(in crate::page) base: Option<String>,
    pub(in crate::page) robots: Robots,
    /// The seconds before a refresh that a browser with scripts would follow.
    pub(in crate::page) refresh_delay: Option<u32>,
    /// The rows of `PageMeta`, as names and values.
    pub(in crate::page) meta: Vec<(String, String)>,
    /// Which of those rows have an address to resolve.
    pub(in crate::page) hreflang_rows: Vec<usize>,
    /// The whole page's flaws. For Markdown, the converter's replace those found here.
    pub(in crate::page) flaws: Vec<Flaw<usize>>,
}

impl Head {
    pub(super) fn read(&mut self, element: &Element<'_>, context: Context) {
        match *element.name {
            elements!("html") if !element.is_foreign => {
                self.lang = element.get("lang").or(element.get("xml:lang")).and_then(tidy);
            }
            elements!("base") if self.base.is_none() => {
                self.base = element.get("href").map(str::to_owned);
            }
            elements!("link") => self.read_link(element, context.in_head),
            elements!("meta") => self.read_meta(element, context.in_noscript),
            _ => {}
        }
    }

    fn read_link(&mut self, link: &Element<'_>, in_head: bool) {
        let Some((rel, href)) = link.get("rel").zip(link.get("href")) else { return };
        let offset = Some(link.offsets.tag);
        let misplaced = |kind| (!in_head).then(|| Flaw::new(kind, href, offset));
        if lists(rel, "canonical") {
            self.flaws.extend(misplaced(FlawKind::CanonicalOutsideHead));
        }
        // A feed may give its language too.
        let is_page = link.get("type").is_none_or(|kind| kind.contains("html"));
        if let Some(code) = link.get("hreflang").filter(|_| is_page && lists(rel, "alternate")) {
            self.flaws.extend(misplaced(FlawKind::HreflangOutsideHead));
            self.add_translation(code, href, offset);
        }
    }

    pub(in crate::page) fn add_translation(
        &mut self,
        code: &str,
        href: &str,
        offset: Option<usize>,
    ) {
        if urls::web(href).is_none() {
            self.flaws.push(Flaw::new(FlawKind::RelativeHreflang, href, offset));
        }
        self.hreflang_rows.push(self.meta.len());
        self.meta.push((format!("hreflang:{}", code.trim()), href.to_owned()));
    }

    /// Adds a block of JSON-LD, which is written in `source` from byte `start` on.
    pub(super) fn add_json_ld(&mut self, block: &str, source: &str, start: usize) {
        if let Err(error) = serde_json::from_str::<IgnoredAny>(block) {
            // By lines, since the source's CR LF is one byte of the block.
            let written = source.get(start..).unwrap_or_default();
            let lines = written.split_inclusive('\n').take(error.line().saturating_sub(1));
            let offset =
                start + lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let (beginning, offset) = (block.trim_ascii(), source.floor_char_boundary(offset));
            self.flaws.push(Flaw::new(FlawKind::MalformedJsonLd, beginning, Some(offset)));
        }
        self.meta.push(("json-ld".to_owned(), block.to_owned()));
    }

    fn read_meta(&mut self, meta: &Element<'_>, in_noscript: bool) {
        let Some(content) = meta.get("content") else { return };
        let key = |attribute| meta.get(attribute).map(|it| it.trim().to_lowercase());
        let name = key("name");
        match name.as_deref() {
            Some("description") if self.description.is_none() => self.description = tidy(content),
            Some(robot @ (Robots::ALL | "crawlite" | "googlebot")) => {
                self.robots.add(robot, content)
            }
            _ => {}
        }
        if !in_noscript && key("http-equiv").as_deref() == Some("refresh") {
            self.refresh_delay = self.refresh_delay.or(syntax::refresh(content).map(|it| it.0));
        }
        let property = key("property").filter(|property| Some(property) != name.as_ref());
        let keys = [name, property].into_iter().flatten().filter(|key| !key.is_empty());
        self.meta.extend(keys.map(|key| (key, content.to_owned())));
    }
}
