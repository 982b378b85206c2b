//! Reads the plainest tokens without the standard's state machine: text that needs no decoding, and
//! tags in lower case with their values in double quotes. Generated pages have little else.

use std::ops::Range;

use memchr::{memchr, memchr3};

use crate::page::element::AttributeSpans;

/// A plain tag. The spans of its attributes are left in a vector.
pub(super) struct PlainTag {
    pub(super) name: Range<usize>,
    pub(super) is_end_tag: bool,
    pub(super) is_self_closing: bool,
    /// The byte after its `>`.
    pub(super) end: usize,
}

/// Where the text from `start` ends, if it is plain and a `<` follows. The source must have no NUL.
#[inline]
pub(super) fn text_end(source: &[u8], start: usize) -> Option<usize> {
    // Between most tags there is nothing, or one line end.
    let length = match source.get(start..)? {
        [b'<', ..] => 0,
        [b'\n', b'<', ..] => 1,
        rest => memchr3(b'<', b'&', b'\r', rest).filter(|&at| rest[at] == b'<')?,
    };
    Some(start + length)
}

/// The tag whose `<` is at `start`, if it is plain.
#[inline]
pub(super) fn tag(
    source: &[u8],
    start: usize,
    attributes: &mut Vec<AttributeSpans>,
) -> Option<PlainTag> {
    let is_end_tag = source.get(start + 1) == Some(&b'/');
    let name = name_at(source, start + 1 + usize::from(is_end_tag))?;
    let mut at = name.end;
    attributes.clear();
    loop {
        let (is_self_closing, end) = match source[at..] {
            [b'>', ..] => (false, at + 1),
            [b'/', b'>', ..] => (true, at + 2),
            [b' ' | b'\n', b' ' | b'\n' | b'/' | b'>', ..] => {
                at += 1;
                continue;
            }
            [b' ' | b'\n', ..] => {
                let name = name_at(source, at + 1)?;
                let rest = source[name.end..].strip_prefix(b"=\"")?;
                let length = memchr3(b'"', b'&', b'\r', rest).filter(|&at| rest[at] == b'"')?;
                let value = name.end + 2..name.end + 2 + length;
                at = value.end + 1;
                attributes.push((name, value));
                continue;
            }
            _ => return None,
        };
        return Some(PlainTag { name, is_end_tag, is_self_closing, end });
    }
}

/// The name of a tag or an attribute, as far as it is in lower case.
#[inline]
fn name_at(source: &[u8], start: usize) -> Option<Range<usize>> {
    let rest =
        source.get(start..).filter(|rest| rest.first().is_some_and(u8::is_ascii_lowercase))?;
    let length = rest.iter().position(|byte| !matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))?;
    Some(start..start + length)
}

/// Whether the functions here can be used on a source. Only the state machine replaces a NUL.
pub(super) fn can_read(source: &[u8]) -> bool {
    memchr(0, source).is_none()
}
