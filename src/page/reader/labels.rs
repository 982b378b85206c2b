//! What an element's class, id or role says that it is, where the markup does not.

use std::cell::Cell;

use xxhash_rust::xxh3::xxh3_64;

use crate::page::element::{Element, elements};
use crate::page::syntax::lists;

/// No word in [`Label::of_word`] is longer.
const MAX_WORD_BYTES: usize = 11;

/// A class that begins with one of these says what its element has, as in `has-sidebar`, or what
/// it is about, as in WordPress's `tag-cookies`.
const DESCRIBING_PREFIXES: [&str; 6] = ["category-", "has-", "is-", "no-", "tag-", "with-"];

thread_local! {
    /// The labels of the class attributes that were met last, by their hash. A site has few.
    static RECENT: [Cell<(u64, Label)>; 256] = const { [const { Cell::new((0, Label::None)) }; 256] };
}

/// What a block is called. Where it has several labels, the last of them in this list counts.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    #[default]
    None,
    /// A table of contents, which is no menu though it is all links.
    Contents,
    /// A list of links, if it is mostly links. A restaurant has a menu too.
    Links,
    /// A notice or a pop-up, if it asks for a click. A bakery has cookies too.
    Notice,
    /// A bar for navigation, if it has a link.
    Navigation,
    /// A part of the frame that a site puts round every page, such as its footer.
    Frame,
    /// A cookie notice that says so.
    Banner,
    /// A dialog or a search box, by its role.
    Widget,
}

impl Label {
    /// The label of an element's role and classes.
    pub(super) fn of(element: &Element<'_>) -> Self {
        let is_widget = |role| ["alertdialog", "dialog", "search"].iter().any(|it| lists(role, it));
        if matches!(*element.name, elements!("dialog" "search"))
            || element.get("role").is_some_and(is_widget)
        {
            return Self::Widget;
        }
        let Some(classes) = element.get("class") else { return Self::None };
        let hash = xxh3_64(classes.as_bytes());
        RECENT.with(|recent| {
            let slot = &recent[hash as usize % recent.len()];
            if slot.get().0 != hash {
                let label = classes.split_ascii_whitespace().map(Self::of_name).max();
                slot.set((hash, label.unwrap_or_default()));
            }
            slot.get().1
        })
    }

    /// The label of one class or id, whose words may be joined in any of the usual ways.
    pub(super) fn of_name(name: &str) -> Self {
        let (mut label, mut word, mut length) = (Self::None, [0; MAX_WORD_BYTES], 0);
        let (mut follows_lower, mut has_cookie, mut has_banner) = (false, false, false);
        for byte in name.bytes().chain([b' ']) {
            if !byte.is_ascii_alphabetic() || (follows_lower && byte.is_ascii_uppercase()) {
                let word = word.get(..length).unwrap_or_default();
                label = label.max(Self::of_word(word));
                has_cookie |= word.starts_with(b"cookie");
                has_banner |= is_banner_word(word);
                length = 0;
            }
            if byte.is_ascii_alphabetic() {
                word[length.min(MAX_WORD_BYTES - 1)] = byte.to_ascii_lowercase();
                length += 1;
            }
            follows_lower = byte.is_ascii_lowercase();
        }
        // Tailwind's `md:sidebar` and `top-[--nav-height]` are styles.
        let describes = || {
            name.contains([':', '[']) || DESCRIBING_PREFIXES.iter().any(|it| name.starts_with(it))
        };
        match label {
            Self::None => label,
            _ if describes() || name.contains("layout") => Self::None,
            Self::Notice if has_cookie && has_banner => Self::Banner,
            _ => label,
        }
    }

    fn of_word(word: &[u8]) -> Self {
        match word {
            b"footer" | b"masthead" | b"sidebar" | b"topbar" => Self::Frame,
            b"breadcrumb" | b"breadcrumbs" | b"menubar" | b"nav" | b"navbar" | b"navfooter"
            | b"navheader" | b"navigation" | b"sidenav" | b"subnav" | b"topnav" => Self::Navigation,
            b"consent" | b"cookie" | b"cookies" | b"gdpr" | b"modal" | b"newsletter" | b"popup" => {
                Self::Notice
            }
            b"mainmenu" | b"megamenu" | b"menu" | b"pager" | b"pagination" | b"related"
            | b"share" | b"sharing" | b"skip" | b"social" | b"submenu" | b"toolbar" => Self::Links,
            b"toc" => Self::Contents,
            _ => Self::None,
        }
    }
}

/// With such a word, a name that has `cookie` is that of a cookie notice.
fn is_banner_word(word: &[u8]) -> bool {
    matches!(word, b"banner" | b"bar" | b"consent" | b"notice" | b"popup" | b"warning")
}
