//! Reads one JSX tag, and says what it is in HTML.

use crate::page::markdown::INERT_TAGS;

/// A start or end tag. A fragment, `<>`, has an empty name.
pub(super) struct Tag<'a> {
    pub(super) name: &'a str,
    /// Those whose value is a string. What an expression gives is unknown.
    attributes: Vec<(&'a str, &'a str)>,
    pub(super) is_end: bool,
    pub(super) is_self_closing: bool,
    /// Its bytes in the source.
    pub(super) length: usize,
}

/// Whether a `<` here is meant as a tag, unlike the one in `a < b`.
pub(super) fn begins_tag(text: &str) -> bool {
    let is_tag =
        |rest: &str| rest.starts_with(|sign: char| sign.is_alphabetic() || "/>".contains(sign));
    text.strip_prefix('<').is_some_and(is_tag)
}

impl<'a> Tag<'a> {
    /// `None` if it is malformed. `braces_length` measures an expression.
    pub(super) fn parse(
        text: &'a str,
        braces_length: &mut dyn FnMut(&str) -> Option<usize>,
    ) -> Option<Self> {
        let is_end = text.starts_with("</");
        let (name, mut rest) = split_name(&text[1 + usize::from(is_end)..]);
        let mut attributes = Vec::new();
        loop {
            rest = rest.trim_start();
            if let Some(after) = rest.strip_prefix("/>").or(rest.strip_prefix('>')) {
                let (is_self_closing, length) = (rest.starts_with('/'), text.len() - after.len());
                return Some(Self { name, attributes, is_end, is_self_closing, length });
            }
            let (key, after_key) = split_name(rest);
            let value = after_key.trim_start().strip_prefix('=').map(str::trim_start);
            rest = value.unwrap_or(after_key);
            match rest.chars().next()? {
                '{' => rest = &rest[braces_length(rest)?..],
                quote @ ('"' | '\'') if value.is_some() => {
                    let (string, after) = rest[1..].split_once(quote)?;
                    attributes.push((key, string));
                    rest = after;
                }
                _ if key.is_empty() || value.is_some() => return None,
                _ => {}
            }
        }
    }

    /// The tag as one line of HTML. A component becomes an `a`, which is a link if it has an `href`,
    /// or an address in `to` or `src`. Only `Link` keeps its content inside, since other components
    /// may hold whole blocks.
    pub(super) fn as_html(&self) -> String {
        let is_element = self.name.starts_with(|sign: char| sign.is_ascii_lowercase())
            && self.name.chars().all(|sign| sign.is_ascii_alphanumeric())
            && !INERT_TAGS.split('|').any(|inert| inert == self.name);
        let element = match self.name {
            name if is_element => name,
            "Image" | "Img" => "img",
            _ => "a",
        };
        let has_content = !self.is_self_closing && (is_element || self.name == "Link");
        if self.is_end {
            return if has_content { format!("</{element}>") } else { String::new() };
        }
        let mut html = format!("<{element}");
        for &(key, value) in &self.attributes {
            let key = match key {
                "to" | "src" if element == "a" && (self.name == "Link" || is_address(value)) => {
                    "href"
                }
                // A component's `name` is no anchor.
                "name" if !is_element => continue,
                "alt" | "href" | "id" | "name" | "poster" | "src" | "srcSet" => key,
                _ => continue,
            };
            let value = value.replace('"', "&quot;").replace(['\n', '\r'], " ");
            html += &format!(" {key}=\"{value}\"");
        }
        let is_void = matches!(element, "br" | "hr" | "img");
        html + ">" + &if has_content || is_void { String::new() } else { format!("</{element}>") }
    }
}

fn is_address(value: &str) -> bool {
    ["/", "./", "../", "#", "http://", "https://"].iter().any(|start| value.starts_with(start))
}

fn split_name(text: &str) -> (&str, &str) {
    let in_name = |sign: char| sign.is_alphanumeric() || "_$-.:".contains(sign);
    text.split_at(text.find(|sign| !in_name(sign)).unwrap_or(text.len()))
}
