//! Finds the addresses that CSS makes a browser load: `url()`, `image-set()` and `@import`.

use cssparser::{ParseError, Parser, Token};

use super::Kind;

/// Blocks inside more than this many others are passed over.
const MAX_NESTING: usize = 64;

/// One address in a piece of CSS.
pub(super) struct CssAddress {
    pub(super) href: String,
    pub(super) kind: Kind,
    /// The byte at which its `url(`, `image-set(` or `@import` begins.
    pub(super) offset: usize,
}

/// A quick test that spares most `style` attributes the tokenizer.
pub(super) fn may_have_addresses(css: &str) -> bool {
    let bytes = css.as_bytes();
    let ends_with = |end: usize, name: &[u8]| {
        end.checked_sub(name.len())
            .is_some_and(|start| bytes[start..end].eq_ignore_ascii_case(name))
    };
    memchr::memchr2_iter(b'(', b'@', bytes)
        .any(|at| bytes[at] == b'@' || ends_with(at, b"url") || ends_with(at, b"image-set"))
}

pub(super) fn addresses(css: &str) -> Vec<CssAddress> {
    let mut found = Vec::new();
    if may_have_addresses(css) {
        scan(&mut Parser::new(css), Within::Value, 0, &mut found);
    }
    found
}

/// What the tokens up to the next `;` or block are part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    /// A selector or an ordinary declaration.
    Value,
    /// `@import` at this offset, before its address.
    Import(usize),
    /// The arguments of `url(` or `image-set(` at this offset, where a string is an address.
    AddressFunction(usize),
    /// A custom property. A relative address there resolves where it is used, which is unknown.
    CustomProperty,
    /// The prelude of a rule such as `@namespace` or `@supports`, which loads nothing.
    Prelude,
}

fn scan(parser: &mut Parser<'_>, outer: Within, depth: usize, found: &mut Vec<CssAddress>) {
    let (mut within, mut is_first) = (outer, outer == Within::Value);
    loop {
        parser.skip_whitespace();
        let offset = parser.position().byte_index();
        let Ok(token) = parser.next().cloned() else { return };
        let mut inner = None;
        match (&token, within) {
            (Token::Semicolon, _) => within = outer,
            (Token::CurlyBracketBlock, _) => (within, inner) = (outer, Some(Within::Value)),
            (_, Within::Prelude) => {}
            (Token::AtKeyword(name), _) if name.eq_ignore_ascii_case("import") => {
                within = Within::Import(offset);
            }
            (Token::AtKeyword(_), _) => within = Within::Prelude,
            (Token::Ident(name), _) if is_first && name.starts_with("--") => {
                within = Within::CustomProperty;
            }
            (Token::UnquotedUrl(href), _) => add(href, offset, &mut within, found),
            (Token::QuotedString(href), Within::Import(at) | Within::AddressFunction(at)) => {
                add(href, at, &mut within, found);
            }
            (Token::Function(name), _) if name.eq_ignore_ascii_case("url") => {
                let href = parser.parse_nested_block(|arguments| {
                    Ok::<_, ParseError<()>>(arguments.expect_string_cloned()?)
                });
                href.iter().for_each(|href| add(href, offset, &mut within, found));
            }
            (_, Within::CustomProperty) => {}
            (Token::Function(name), _) if name.to_ascii_lowercase().ends_with("image-set") => {
                inner = Some(Within::AddressFunction(offset));
            }
            (Token::Function(_), _) => inner = Some(Within::Value),
            _ => {}
        }
        is_first = matches!(token, Token::Semicolon | Token::CurlyBracketBlock);
        if let Some(inner) = inner.filter(|_| depth < MAX_NESTING) {
            // A malformed block is skipped to its end, as in a browser.
            let _ = parser.parse_nested_block(|block| {
                scan(block, inner, depth + 1, found);
                Ok::<_, ParseError<()>>(())
            });
        }
    }
}

fn add(href: &str, offset: usize, within: &mut Within, found: &mut Vec<CssAddress>) {
    let is_absolute = href.starts_with('/') || href.contains("://");
    let kind = match *within {
        Within::Import(_) => {
            *within = Within::Prelude;
            Kind::ImportedStyle
        }
        Within::CustomProperty if !is_absolute => return,
        _ => Kind::Asset,
    };
    // `url(#gradient)` names an element of the page, and may be escaped inside a `data:` image.
    if !href.starts_with('#') && !href.starts_with("%23") {
        found.push(CssAddress { href: href.to_owned(), kind, offset });
    }
}
