//! Which images need an `alt` attribute, by ARIA's rules for what a screen reader announces.

use crate::page::element::Element;
use crate::page::syntax::lists;

/// Whether an element hides itself and its content from assistive technology.
#[inline]
pub(super) fn is_inaccessible(element: &Element<'_>) -> bool {
    let hides = |(property, value): (&str, &str)| {
        [("display", "none"), ("visibility", "hidden")].iter().any(|(hiding, by)| {
            property.eq_ignore_ascii_case(hiding) && value.eq_ignore_ascii_case(by)
        })
    };
    // Both properties have a y, and the styles of a drawing seldom do.
    let may_hide = |style: &str| memchr::memchr2(b'y', b'Y', style.as_bytes()).is_some();
    element.get("hidden").is_some()
        || element.get("aria-hidden").is_some_and(|value| lists(value, "true"))
        || element
            .get("style")
            .is_some_and(|style| may_hide(style) && declarations(style).any(hides))
}

/// Whether an image has no name, though it is neither a decoration nor a tracking pixel.
pub(super) fn is_lacking(image: &Element<'_>) -> bool {
    let is_filled = |name| image.get(name).is_some_and(|value| !value.trim().is_empty());
    let is_decoration = |role| lists(role, "presentation") || lists(role, "none");
    let is_tiny = |side: &str| {
        let styled =
            declarations(image.get("style").unwrap_or_default()).find(|pair| pair.0 == side);
        let length = styled.map(|pair| pair.1).or(image.get(side));
        length.is_some_and(|length| matches!(length.trim().trim_end_matches("px"), "0" | "1"))
    };
    image.get("alt").is_none()
        && !["aria-label", "aria-labelledby", "title"].into_iter().any(is_filled)
        && !image.get("role").is_some_and(is_decoration)
        && !["width", "height"].into_iter().all(is_tiny)
}

/// The properties and values of a `style` attribute.
fn declarations(style: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = style.split(';').filter_map(|declaration| declaration.split_once(':'));
    pairs.map(|(property, value)| (property.trim(), value.trim_end_matches("!important").trim()))
}
