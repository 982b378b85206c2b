//! What the elements round a piece of a page make of it: text or not, content or boilerplate.

use html5ever::local_name;

use super::alt;
use crate::page::element::{Element, elements};
use crate::page::syntax::lists;
use crate::page::text;

/// What an element's ancestors and the element itself make of its content.
#[derive(Default, Clone, Copy)]
pub(super) struct Context {
    /// A reader never sees it, as in a `script`.
    pub(super) is_hidden: bool,
    /// It is outside every match of `--content`.
    pub(super) is_outside_content: bool,
    /// It is inside a match of `--ignore-text`.
    pub(super) is_ignored: bool,
    /// It is inside `main`, or a match of `--content`.
    pub(super) in_main: bool,
    /// It is inside one of those, or an `article`.
    pub(super) in_main_or_article: bool,
    /// It is a menu, the site's header, footer or sidebar, a title, a list box or a ruby reading.
    pub(super) is_boilerplate: bool,
    /// Assistive technology passes it over, though scripts or styles may yet show it.
    pub(super) is_inaccessible: bool,
    /// It is inside `head`, as a browser with scripts has that.
    pub(super) in_head: bool,
    pub(super) in_noscript: bool,
    pub(super) in_code: bool,
    in_pre: bool,
    /// It is in a list item, a cell or the like, with no `div` or `form` in between.
    pub(super) in_entry: bool,
    pub(super) in_link: bool,
    /// It is inside a paragraph or a heading.
    pub(super) in_phrase: bool,
}

impl Context {
    /// Whether the text here is part of the page's text.
    pub(super) fn counts(self) -> bool {
        !(self.is_hidden || self.is_outside_content || self.is_ignored)
    }

    /// Whether the markup allows what is here to be main text.
    pub(super) fn may_be_main_text(self) -> bool {
        self.counts() && !self.is_boilerplate && !self.in_head
    }

    /// The context inside an element that stands in this one. `has_content` is whether `--content`
    /// says what the main text is.
    #[inline]
    pub(super) fn inside(self, element: &Element<'_>, has_content: bool) -> Self {
        let mut context = self;
        let role = element.get("role");
        let has_role = |wanted| role.is_some_and(|role| lists(role, wanted));
        match *element.name {
            elements!("datalist" "nav" "rp" "rt" "select" "title") => context.is_boilerplate = true,
            elements!("aside" "footer" "header") => {
                context.is_boilerplate |= !context.in_main_or_article;
            }
            // It copies the code, and is no part of it.
            elements!("button") => context.is_boilerplate |= context.in_pre,
            elements!("article") => context.in_main_or_article = true,
            elements!("head") => context.in_head = true,
            elements!("noscript") => context.in_noscript = true,
            elements!("code" "kbd" "samp" "tt") => context.in_code = true,
            elements!("pre") => (context.in_code, context.in_pre) = (true, true),
            elements!("dd" "dt" "figure" "li" "summary" "td" "th") => context.in_entry = true,
            elements!("div" "form") => context.in_entry = false,
            elements!("a") => context.in_link = element.href().is_some(),
            elements!("h1" "h2" "h3" "h4" "h5" "h6" "p") => context.in_phrase = true,
            elements!("template") => {
                let is_shadow_root = |mode| lists("open closed", mode);
                context.is_hidden = !element.get("shadowrootmode").is_some_and(is_shadow_root);
            }
            _ => context.is_hidden = text::is_hidden(element.name),
        }
        context.is_boilerplate |= role.is_some()
            && (has_role("navigation")
                || (!context.in_main_or_article
                    && ["banner", "complementary", "contentinfo"].into_iter().any(has_role)));
        context.is_inaccessible |= alt::is_inaccessible(element);
        let is_main = *element.name == local_name!("main") || has_role("main");
        context.in_main_or_article |= is_main || element.is_content;
        let begins_main = if has_content { element.is_content } else { is_main };
        if begins_main && !context.in_main {
            // Even an unclosed `nav` or `header` around it does not make it boilerplate.
            (context.in_main, context.is_boilerplate) = (true, false);
        }
        context.is_outside_content &= !element.is_content;
        context.is_ignored |= element.is_ignored;
        context
    }
}
