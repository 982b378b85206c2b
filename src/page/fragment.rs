//! When the part of a link after `#` points at something.

use percent_encoding::percent_decode_str;

/// The name that a fragment asks for, or `None` if it is valid on every page.
pub(super) fn wanted(fragment: &str) -> Option<&str> {
    let name = fragment.split_once(":~:").map_or(fragment, |(name, _text_directive)| name);
    let always_valid =
        name.is_empty() || name.eq_ignore_ascii_case("top") || name.starts_with(['/', '!']);
    (!always_valid).then_some(name)
}

/// Whether a page has the anchor, as written or percent-decoded.
pub(crate) fn is_among(fragment: &str, anchors: &hashbrown::HashSet<&str>) -> bool {
    anchors.contains(fragment)
        || anchors.contains(&*percent_decode_str(fragment).decode_utf8_lossy())
}
