//! The links into and out of a page, with the texts they are written with.

use maud::{Markup, html};

use crate::Error;
use crate::counts::grouped;
use crate::store::UrlId;
use crate::web::html::paging::Paging;
use crate::web::html::{Links, shortened, text};
use crate::web::visit::Visit;

const LINKS_PER_PAGE: usize = 15;
const TEXTS_PER_LINK: usize = 3;

/// One direction. `links` selects each link's `other` end, its `texts` and `nofollow`.
struct List {
    /// The paging parameter, and the section's id.
    name: &'static str,
    heading: &'static str,
    if_empty: &'static str,
    links: &'static str,
}

pub(super) fn incoming(visit: &Visit<'_>, id: UrlId, is_page: bool) -> Result<Markup, Error> {
    let links = if is_page {
        "SELECT page AS other, texts, nofollow FROM _links WHERE target = ?1 AND counted = 1"
    } else {
        // An image or an unparsable address is referred to in ways that Hyperlinks leaves out.
        "SELECT page AS other, MAX(texts) AS texts, nofollow FROM _links
         WHERE target = ?1 OR (target IS NULL AND link = ?1) GROUP BY page"
    };
    List { name: "in", heading: "Links in", if_empty: "No page links here.", links }.show(visit, id)
}

pub(super) fn outgoing(visit: &Visit<'_>, id: UrlId) -> Result<Markup, Error> {
    let links = "SELECT target AS other, texts, nofollow FROM _links WHERE page = ?1 AND counted";
    List { name: "out", heading: "Links out", if_empty: "This page links nowhere.", links }
        .show(visit, id)
}

impl List {
    fn show(&self, visit: &Visit<'_>, id: UrlId) -> Result<Markup, Error> {
        let paging = Paging::of(visit, self.name, LINKS_PER_PAGE);
        let (links, skipped) = (self.links, paging.range().start);
        let count = format!("SELECT COUNT(*) FROM ({links})");
        let list = format!(
            "SELECT url, texts, nofollow, coalesce(broken, 0) FROM ({links})
             JOIN _urls AS u ON u.id = other
             LEFT JOIN _resources USING (id) LEFT JOIN _pages AS p USING (id)
             ORDER BY broken IS 1 DESC, p.id IS NULL, url LIMIT {LINKS_PER_PAGE} OFFSET {skipped}"
        );
        let (total, rows) = visit.database.read(|connection| {
            let total: u32 = connection.query_row(&count, [id], |row| row.get(0))?;
            let mut list = connection.prepare(&list)?;
            let rows = list.query_map([id], |row| row.try_into())?;
            Ok((total, rows.collect::<Result<Vec<(String, String, bool, bool)>, _>>()?))
        })?;
        Ok(html! {
            section.card id=(self.name) {
                h2 { (self.heading) " " span.count { (grouped(total)) } }
                @if total == 0 { p.muted { (self.if_empty) } }
                ul.links { @for (url, texts, is_nofollow, is_broken) in &rows {
                    li {
                        span {
                            (Links::Served.address(url))
                            @if *is_broken { " " span.count.bad { "broken" } }
                            @if *is_nofollow { " " span.count { "nofollow" } }
                        }
                        (quoted(texts))
                    }
                } }
                (paging.links(visit, total as usize, &format!("#{}", self.name)))
            }
        })
    }
}

fn quoted(texts: &str) -> Markup {
    let texts: Vec<&str> = texts.lines().filter(|it| !it.is_empty()).collect();
    html! {
        span.muted {
            @for it in texts.iter().take(TEXTS_PER_LINK) { q dir="auto" { (text(&shortened(it, 80))) } " " }
            @if texts.len() > TEXTS_PER_LINK { "and " (texts.len() - TEXTS_PER_LINK) " more" }
        }
    }
}
