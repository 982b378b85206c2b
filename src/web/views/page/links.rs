//! The links into and out of an address, as the pages write them.

use hashbrown::HashSet;
use maud::{Markup, html};
use rusqlite::{Connection, Params, Row};

use crate::counts::grouped;
use crate::store::{Mentions, Wanted, addresses};
use crate::web::html::{Links, Written, shortened, text};
use crate::web::visit::Visit;
use crate::{Database, Error};

pub(super) const LINKS_PER_PAGE: usize = 100;
const TEXTS_PER_LINK: usize = 3;
const TEXT_WIDTH: usize = 80;

/// The rows of `LinkDetails` that `Hyperlinks` is made of.
const IS_HYPERLINK: &str = "Kind IN ('link', 'frame', 'refresh') AND Target <> Url";
/// The links that name the address `?1` or land on it. Only `Target` has an index, so they are
/// looked for among the links to `?3`, where its redirects end.
const INTO: &str = "
    SELECT *, Url AS Other, 0 AS IsBroken FROM (
        SELECT * FROM LinkDetails WHERE Target = ?3 AND ?1 IN (Link, Target)
        UNION ALL
        SELECT * FROM LinkDetails WHERE Target IS NULL AND Link = ?1
    )";
const OUT_OF: &str = "
    SELECT *, coalesce(Target, Link) AS Other,
           Target IS NULL OR EXISTS (SELECT 1 FROM Resources WHERE Url = Target AND Broken) AS IsBroken
    FROM LinkDetails";

/// The links in one direction.
pub(super) struct List {
    /// The paging parameter, and the section's id.
    name: &'static str,
    heading: &'static str,
    if_empty: &'static str,
    /// The address whose view this is.
    url: String,
    /// Those with the same other end are neighbours.
    links: Vec<Link>,
}

/// A row of `LinkDetails`.
struct Link {
    page: String,
    /// The end that is not the address in view.
    other: String,
    /// What the page names, before redirects.
    link: String,
    kind: String,
    text: String,
    /// `None` if it was stored in an older format, or added by hand.
    count: Option<u32>,
    written: Written,
    is_nofollow: bool,
    is_broken: bool,
}

impl List {
    /// For a page these are its hyperlinks. Any other address may also be an image, or unparsable.
    pub(super) fn incoming(database: &Database, url: &str, is_page: bool) -> Result<Self, Error> {
        let query = format!("{INTO} WHERE ?2 OR {IS_HYPERLINK} ORDER BY Other, Link, Kind");
        let destination = database.read(|connection| addresses::destination(connection, url))?;
        let landing = destination.and_then(|it| it.redirect);
        let links = read(database, &query, (url, !is_page, landing.as_deref().unwrap_or(url)))?;
        let (url, if_empty) = (url.to_owned(), "No page links here.");
        Ok(Self { name: "in", heading: "Links in", if_empty, url, links })
    }

    /// For a page these are its hyperlinks, and for a stylesheet what it loads.
    pub(super) fn outgoing(database: &Database, url: &str, is_page: bool) -> Result<Self, Error> {
        let query = format!(
            "{OUT_OF} WHERE Url = ?1 AND (?2 OR {IS_HYPERLINK})
             ORDER BY IsBroken DESC, NOT EXISTS (SELECT 1 FROM Pages WHERE Url = Target), Other, Link, Kind"
        );
        let links = read(database, &query, (url, !is_page))?;
        let (url, if_empty) = (url.to_owned(), "This page links nowhere.");
        Ok(Self { name: "out", heading: "Links out", if_empty, url, links })
    }

    /// How many different addresses are at the other end.
    pub(super) fn len(&self) -> usize {
        self.by_other_end().count()
    }

    fn by_other_end(&self) -> impl Iterator<Item = &[Link]> {
        self.links.chunk_by(|a, b| a.other == b.other)
    }

    pub(super) fn card(&self, visit: &Visit<'_>) -> Result<Markup, Error> {
        let (paging, total) = (visit.paging(self.name, LINKS_PER_PAGE), self.len());
        let items: Vec<Markup> = visit.database.read(|connection| {
            let mut mentions = Mentions::default();
            paging
                .shown(self.by_other_end())
                .map(|links| self.item(connection, &mut mentions, links))
                .collect()
        })?;
        Ok(html! {
            section.card id=(self.name) {
                h2 { (self.heading) " " span.count { (grouped(total)) } }
                @if total == 0 { p.muted { (self.if_empty) } }
                ul.links { @for item in items { (item) } }
                (paging.links(total, &format!("#{}", self.name)))
            }
        })
    }

    /// All the links between this address and one other.
    fn item(
        &self,
        connection: &Connection,
        mentions: &mut Mentions,
        links: &[Link],
    ) -> rusqlite::Result<Markup> {
        // One link that may be followed is enough for a robot. An image says nothing either way.
        let mut followable = links.iter().filter(|it| it.kind == "link" || it.kind == "frame");
        let is_nofollow =
            links.iter().any(|it| it.is_nofollow) && followable.all(|it| it.is_nofollow);
        Ok(html! {
            li {
                span {
                    (Links::Served.address(&links[0].other))
                    @if links[0].is_broken { " " span.count.bad { "broken" } }
                    @if is_nofollow { " " span.count { "nofollow" } }
                }
                span.muted { @for link in links {
                    span.written {
                        @if link.kind != "link" { span.count { (link.kind) } " " }
                        (link.texts(connection, mentions)?)
                        @if link.link != self.url && link.link != link.other { " via " (Links::Served.address(&link.link)) }
                        (link.written)
                    }
                } }
            }
        })
    }
}

impl Link {
    fn texts(&self, connection: &Connection, mentions: &mut Mentions) -> rusqlite::Result<Markup> {
        let texts: Vec<String> = match self.kind.as_str() {
            "link" if self.count != Some(1) => {
                let row = [&*self.page, &self.link, &self.kind];
                let all = mentions.of_link(connection, row, Wanted::All)?;
                let (texts, mut seen) = (all.into_iter().map(|it| it.text), HashSet::new());
                texts.filter(|text| !text.is_empty() && seen.insert(text.clone())).collect()
            }
            _ => self.text.lines().map(str::to_owned).collect(),
        };
        Ok(html! {
            @for it in texts.iter().take(TEXTS_PER_LINK) { q dir="auto" { (text(&shortened(it, TEXT_WIDTH))) } " " }
            @if texts.len() > TEXTS_PER_LINK { "and " (grouped(texts.len() - TEXTS_PER_LINK)) " more" }
        })
    }
}

fn read(database: &Database, query: &str, parameters: impl Params) -> Result<Vec<Link>, Error> {
    let link = |row: &Row<'_>| {
        Ok(Link {
            page: row.get("Url")?,
            other: row.get("Other")?,
            link: row.get("Link")?,
            kind: row.get("Kind")?,
            text: row.get("Text")?,
            count: row.get("Count")?,
            written: Written::from_row(row)?,
            is_nofollow: row.get("Nofollow")?,
            is_broken: row.get("IsBroken")?,
        })
    };
    database.read(|connection| connection.prepare(query)?.query_map(parameters, link)?.collect())
}
