//! Says what a result leaves open, so that nobody takes "nothing found" for more than it is.

use maud::{Markup, Render, html};

use super::in_words;
use crate::audit::Gap;
use crate::counts::counted;
use crate::web::html::sentence;

/// More audits than this that could not run are counted instead of named.
const NAMED_AUDITS: usize = 4;

/// What some audits could not judge, and how to have it judged.
pub(in crate::web) struct Unchecked(pub(in crate::web) Vec<Gap>);

impl Unchecked {
    pub(in crate::web) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same, out of the way of findings that matter more.
    pub(in crate::web) fn folded(&self) -> Markup {
        html! { @if !self.is_empty() {
            details.unchecked { summary { "Not checked" } (self.list()) }
        } }
    }

    fn list(&self) -> Markup {
        html! { ul { @for Gap { text, unrun, .. } in &self.0 {
            li {
                (sentence(text))
                @match unrun.len() {
                    0 => {},
                    1..=NAMED_AUDITS => { " Not run: " (in_words(&unrun.join(", "))) "." },
                    count => { " Not run: " (counted(count, "audit")) "." },
                }
            }
        } } }
    }
}

impl Render for Unchecked {
    fn render(&self) -> Markup {
        html! { @if !self.is_empty() { div.unchecked { h3 { "Not checked" } (self.list()) } } }
    }
}
