//! The web's order for choosing an encoding: byte-order mark, header, the document's own
//! declaration, then a guess.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};

use super::element::Element;

/// A declaration at the start of an XML document or a stylesheet is within this many bytes.
const DECLARATION_BYTES: usize = 1024;

/// The encoding that is fixed whatever `<meta>` says.
pub(super) fn certain(bytes: &[u8], content_type: &str, is_xml: bool) -> Option<&'static Encoding> {
    let from_header = || Encoding::for_label(value_after(content_type, "charset")?.as_bytes());
    let from_xml = || {
        let declaration = start_of(bytes.strip_prefix(b"<?xml")?);
        from_label(value_after(declaration.split_once("?>")?.0, "encoding")?)
    };
    let fixed = Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or_else(from_header);
    if !is_xml {
        return fixed;
    }
    fixed.or_else(from_xml).or_else(|| str::from_utf8(bytes).is_ok().then_some(UTF_8))
}

/// The text and its encoding. Without a certain one, that is UTF-8 if valid, or else windows-1252.
pub(super) fn decode<'a>(
    bytes: &'a [u8],
    certain: Option<&'static Encoding>,
) -> (Cow<'a, str>, &'static Encoding) {
    if certain.is_none()
        && let Some(text) = UTF_8.decode_without_bom_handling_and_without_replacement(bytes)
    {
        return (text, UTF_8);
    }
    let encoding = certain.unwrap_or(WINDOWS_1252);
    (encoding.decode_with_bom_removal(bytes).0, encoding)
}

pub(super) fn of_stylesheet(bytes: &[u8], content_type: &str) -> &'static Encoding {
    let from_rule = || from_label(start_of(bytes.strip_prefix(b"@charset \"")?).split_once('"')?.0);
    certain(bytes, content_type, false).or_else(from_rule).unwrap_or(UTF_8)
}

/// The encoding that a `<meta>` element declares.
pub(super) fn of_meta(meta: &Element<'_>) -> Option<&'static Encoding> {
    let from_pragma = || {
        meta.get("http-equiv").filter(|it| it.eq_ignore_ascii_case("content-type"))?;
        value_after(meta.get("content")?, "charset")
    };
    from_label(meta.get("charset").or_else(from_pragma)?)
}

fn from_label(label: &str) -> Option<&'static Encoding> {
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())?.output_encoding();
    Some(if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding })
}

fn start_of(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)])
}

/// The value in `name=value`, with or without quotes and spaces.
fn value_after<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let lower = text.to_ascii_lowercase();
    let mut rests = lower.match_indices(name).map(|(at, _)| text[at + name.len()..].trim_ascii());
    let value = rests.find_map(|rest| rest.strip_prefix('='))?;
    value.trim_start_matches([' ', '"', '\'']).split([' ', '"', '\'', ';', ',']).next()
}
