//! Points a served file's addresses that begin with `/` at the folder's root, which is not the
//! server's. This is for looks and navigation only: safety rests on the sandbox.

use std::convert::Infallible;
use std::sync::LazyLock;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use regex::bytes::Regex;

// In each, the group is the slash that begins an address. Two slashes would begin a host.
static ONE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(/)(?:[^/]|$)"));
static LIST: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|,)\s*(/)[^/]"));
static CSS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:url\(|@import)\s*["']?(/)[^/*]"#));

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i-u){source}")).expect("a valid pattern")
}

/// `root` begins and ends with a slash.
pub(super) fn in_html(html: &[u8], root: &str) -> Vec<u8> {
    let mut found = Vec::new();
    // How addresses are written in the attribute, and in the element, that was opened last.
    let (mut in_value, mut in_text): (Option<&Regex>, Option<&Regex>) = (None, None);
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| {
        let mut search = |syntax: Option<&Regex>| {
            if let Some((syntax, part)) = syntax.zip(html.get(span.start..span.end)) {
                found.extend(slashes(syntax, part).map(|at| span.start + at));
            }
        };
        match event {
            CallbackEvent::OpenStartTag { name } => in_text = (name == b"style").then_some(&*CSS),
            CallbackEvent::EndTag { .. } => in_text = None,
            CallbackEvent::AttributeName { name } => in_value = syntax_of(name),
            CallbackEvent::AttributeValue { .. } => search(in_value),
            CallbackEvent::String { .. } => search(in_text),
            _ => {}
        }
        None::<Infallible>
    });
    emitter.naively_switch_states(true);
    let Ok(()) = Tokenizer::new_with_emitter(html, emitter).finish();
    replace(html, found, root)
}

pub(super) fn in_css(css: &[u8], root: &str) -> Vec<u8> {
    replace(css, slashes(&CSS, css).collect(), root)
}

fn syntax_of(attribute: &[u8]) -> Option<&'static Regex> {
    match attribute {
        b"href" | b"src" | b"poster" | b"xlink:href" => Some(&ONE),
        b"srcset" | b"imagesrcset" => Some(&LIST),
        b"style" => Some(&CSS),
        _ => None,
    }
}

fn slashes<'a>(syntax: &'a Regex, text: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    syntax.captures_iter(text).filter_map(|it| it.get(1)).map(|slash| slash.start())
}

/// The text with `root` in place of the slash at each position.
fn replace(text: &[u8], mut slashes: Vec<usize>, root: &str) -> Vec<u8> {
    slashes.sort_unstable();
    slashes.dedup();
    let (mut result, mut done) = (Vec::with_capacity(text.len()), 0);
    for at in slashes {
        result.extend_from_slice(&text[done..at]);
        result.extend_from_slice(root.as_bytes());
        done = at + 1;
    }
    result.extend_from_slice(&text[done..]);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_from_the_root_are_moved() {
        let page = "<style>@import '@a.css'; p { background: URL( @b.png) }</style>\r\n\
                    <a HREF=@ title='/x'>href=\"/x\" url(/x)</a> <a href=\"//host/\">é</a>\
                    <img src='@c.png?a&amp;b' srcset='@d.png 1x, e/f.png 2x, @g.png 3x'>\
                    <p style='background: url(\"@h.png\")'><script>'<a href=/x>'</script>";
        let with = |root| page.replace('@', root).replace(&format!("{root}import"), "@import");
        assert_eq!(String::from_utf8(in_html(with("/").as_bytes(), "/r/")).unwrap(), with("/r/"));
    }
}
