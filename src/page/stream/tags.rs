//! The groups of elements that the HTML standard's tree construction rules treat alike.

use html5ever::LocalName;
use html5gum::State;

use crate::page::element::elements;

/// Elements without content or an end tag.
pub(super) fn is_void(name: &LocalName) -> bool {
    matches!(
        *name,
        elements!("area" "base" "basefont" "bgsound" "br" "col" "embed" "hr" "img"
        "input" "keygen" "link" "meta" "param" "source" "track" "wbr")
    )
}

/// How to tokenize an element whose content is not markup.
pub(super) fn raw_text(name: &LocalName) -> Option<State> {
    match *name {
        elements!("title" "textarea") => Some(State::RcData),
        elements!("style" "iframe" "noembed" "noframes") => Some(State::RawText),
        elements!("script") => Some(State::ScriptData),
        _ => None,
    }
}

pub(super) fn belongs_in_head(name: &LocalName) -> bool {
    matches!(
        *name,
        elements!("base" "basefont" "bgsound" "link" "meta" "noframes" "script" "style"
        "title")
    )
}

/// Blocks that end an open `p`, and whose end tag closes whatever is open inside them.
pub(super) fn is_block(name: &LocalName) -> bool {
    matches!(
        *name,
        elements!("address" "article" "aside" "blockquote" "center" "details" "dialog"
        "dir" "div" "dl" "fieldset" "figcaption" "figure" "footer" "header" "hgroup" "listing"
        "main" "menu" "nav" "ol" "pre" "search" "section" "summary" "ul")
    )
}

pub(super) fn is_heading(name: &LocalName) -> bool {
    matches!(*name, elements!("h1" "h2" "h3" "h4" "h5" "h6"))
}

/// Elements that a browser opens again if something else closes them.
pub(super) fn is_formatting(name: &LocalName) -> bool {
    matches!(
        *name,
        elements!("a" "b" "big" "code" "em" "font" "i" "nobr" "s" "small" "strike"
        "strong" "tt" "u")
    )
}

pub(super) fn is_table_part(name: &LocalName) -> bool {
    matches!(*name, elements!("caption" "col" "colgroup" "tbody" "td" "tfoot" "th" "thead" "tr"))
}

/// The parts of a table that hold only other parts.
pub(super) fn is_table_frame(name: &LocalName) -> bool {
    matches!(*name, elements!("table" "colgroup" "tbody" "tfoot" "thead" "tr"))
}

/// Elements that a tag inside them cannot close.
pub(super) fn bounds_scope(name: &LocalName) -> bool {
    matches!(
        *name,
        elements!("applet" "caption" "html" "marquee" "object" "select" "table" "td" "th")
    )
}

/// Elements that the end tag of an inline element cannot close. Those without markup inside are
/// left out, since they are never open at that point.
pub(super) fn is_special(name: &LocalName) -> bool {
    (is_block(name) && !matches!(*name, elements!("dialog" "search")))
        || is_heading(name)
        || bounds_scope(name)
        || is_table_part(name)
        || matches!(*name, elements!("body" "button" "dd" "dt" "form" "li" "noscript" "p"))
}

/// HTML elements whose start tag ends an open `svg`.
pub(super) fn leaves_svg(name: &LocalName) -> bool {
    is_heading(name)
        || matches!(
            *name,
            elements!("b" "big" "blockquote" "body" "br" "center" "code" "dd" "div"
            "dl" "dt" "em" "embed" "font" "head" "hr" "i" "img" "li" "listing" "menu" "meta" "nobr"
            "ol" "p" "pre" "ruby" "s" "small" "span" "strike" "strong" "sub" "sup" "table" "tt" "u"
            "ul" "var")
        )
}
