//! The overview's word cloud, in which each word leads to all the pages that have it.

use maud::{Markup, html};
use rusqlite::Connection;

use crate::Rank;
use crate::counts::counted;
use crate::web::html::Links;

/// The card of the site's commonest words. The style sheet wraps them into rows.
pub(super) struct Cloud(crate::cloud::Cloud);

impl Cloud {
    pub(super) fn of(connection: &Connection) -> rusqlite::Result<Self> {
        crate::cloud::Cloud::of_crawl(connection).map(Self)
    }

    pub(super) fn render(&self, links: Links) -> Markup {
        let words = self.0.layout();
        html! {
            section.card.grow {
                h2 { "Common words" }
                @if words.is_empty() { p.muted { "The pages have no words but stop words." } }
                ul.cloud { @for (word, size) in words {
                    li class={ "s" (size) } {
                        a href=[links.view("/search", &[("q", &word.text), ("rank", Rank::Freq.name())])] title={
                            (counted(word.freq, "time")) " on " (counted(word.pages, "page"))
                        } { (word.text) }
                    }
                } }
            }
        }
    }
}
