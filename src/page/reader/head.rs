//! What a page says about itself, in `html`, `base`, `meta` and `link` elements.

use crate::page::element::{Element, elements};
use crate::page::syntax::{self, Robots, lists};
use crate::page::text::tidy;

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
}

impl Head {
    pub(super) fn read(&mut self, element: &Element<'_>, in_noscript: bool) {
        match *element.name {
            elements!("html") if !element.is_foreign => {
                self.lang = element.get("lang").or(element.get("xml:lang")).and_then(tidy);
            }
            elements!("base") if self.base.is_none() => {
                self.base = element.get("href").map(str::to_owned);
            }
            elements!("link") if element.get("rel").is_some_and(|rel| lists(rel, "alternate")) => {
                if let Some((code, href)) = element.get("hreflang").zip(element.get("href")) {
                    self.hreflang_rows.push(self.meta.len());
                    self.meta.push((format!("hreflang:{}", code.trim()), href.to_owned()));
                }
            }
            elements!("meta") => self.read_meta(element, in_noscript),
            _ => {}
        }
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
