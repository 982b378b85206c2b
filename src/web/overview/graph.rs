//! Picks what the overview's link graph shows: the leading pages, their names, and their links.

use maud::{Markup, html};
use rusqlite::Connection;

use super::drawing::{self, Layout};
use crate::counts::grouped;
use crate::store::UrlId;
use crate::web::html::{Links, text};

/// As many as can each have a label that is read without zooming.
const NODES: u32 = 20;
/// What stands between a page's own title and the site's name.
const SEPARATORS: [&str; 7] = [" — ", " – ", " - ", " | ", " · ", " :: ", " ("];

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    /// From and to, as positions in `nodes`.
    pub(super) edges: Vec<(usize, usize)>,
}

pub(super) struct Node {
    id: UrlId,
    pub(super) url: String,
    /// The title without the site's name.
    pub(super) title: String,
    /// The address without the folder that all share.
    pub(super) path: String,
    pub(super) pagerank: f64,
}

impl Graph {
    pub(super) fn of(connection: &Connection) -> rusqlite::Result<Self> {
        // Until a crawl ends there are no ranks, and the pages found first stand in.
        let query = "SELECT id, url, coalesce(title, ''), coalesce(pagerank, 0)
                     FROM _pages JOIN _urls USING (id)
                     ORDER BY pagerank DESC, iif(pagerank IS NULL, id, url) LIMIT ?";
        let node = |(id, url, title, pagerank): (_, String, String, _)| Node {
            id,
            path: text(&url),
            url,
            title: text(&title),
            pagerank,
        };
        let mut nodes: Vec<Node> = connection
            .prepare(query)?
            .query_map([NODES], |row| row.try_into().map(node))?
            .collect::<Result<_, _>>()?;
        // Pages of one folder stand together, so that their links are short.
        nodes.sort_by(|a, b| (a.url.contains('/'), &a.url).cmp(&(b.url.contains('/'), &b.url)));
        drop_site_name(&mut nodes);
        drop_shared_folder(&mut nodes);

        let mut targets =
            connection.prepare("SELECT target FROM _links WHERE page = ? AND counted")?;
        let mut edges = Vec::new();
        for (from, node) in nodes.iter().enumerate() {
            for target in targets.query_map([node.id], |row| row.get::<_, UrlId>(0))? {
                let target = target?;
                let to = nodes.iter().position(|it| it.id == target).filter(|&to| to != from);
                edges.extend(to.map(|to| (from, to)));
            }
        }
        edges.sort_unstable();
        Ok(Self { nodes, edges })
    }

    /// Whether most of a large graph links to this node, as a menu or a footer makes it.
    pub(super) fn is_hub(&self, node: usize) -> bool {
        let incoming = self.edges.iter().filter(|&&(_, to)| to == node).count();
        self.nodes.len() > 8 && 3 * incoming > 2 * self.nodes.len()
    }

    pub(super) fn render(&self, pages: i64, links: Links) -> Markup {
        if pages == 1 {
            return html! {
                section.card.grow { h2 { "Link graph" } p.muted { "One page makes no graph." } }
            };
        }
        let is_ranked = self.nodes.iter().any(|node| node.pagerank > 0.0);
        html! {
            section.card.grow.graph {
                header {
                    h2 { "Link graph" }
                    p.legend { span.out { "links out" } " " span.in { "links in" } }
                }
                (drawing::draw(self, Layout::Ring, links))
                (drawing::draw(self, Layout::Column, links))
                p.caption {
                    @if pages > self.nodes.len() as i64 {
                        "The " (self.nodes.len()) @if is_ranked { " leading" } @else { " first" }
                        " pages of " (grouped(pages)) ". "
                    }
                    @if is_ranked { "A larger dot is a higher PageRank. " }
                    @if (0..self.nodes.len()).any(|node| self.is_hub(node)) {
                        "Nearly all link to the hollow ones, so those links are faint. "
                    }
                    @if self.edges.is_empty() {
                        "None of these links to another."
                    } @else {
                        span.pointer { "Point at a page to see its links." }
                    }
                }
            }
        }
    }
}

/// Drops an ending that most titles share.
fn drop_site_name(nodes: &mut [Node]) {
    let endings = nodes.iter().flat_map(|node| {
        let starts = SEPARATORS.iter().flat_map(|it| node.title.match_indices(it));
        starts.map(|(at, _)| &node.title[at..])
    });
    let is_shared = |ending: &&str| {
        let count = nodes.iter().filter(|node| node.title.ends_with(ending)).count();
        count > 1 && 2 * count >= nodes.len()
    };
    if let Some(ending) = endings.filter(is_shared).max_by_key(|it| it.len()).map(str::to_owned) {
        for node in nodes {
            node.title.truncate(node.title.strip_suffix(&ending).unwrap_or(&node.title).len());
        }
    }
}

fn drop_shared_folder(nodes: &mut [Node]) {
    let Some(first) = nodes.first().map(|node| &node.path) else { return };
    let is_shared = |&at: &usize| nodes.iter().all(|node| node.path.starts_with(&first[..=at]));
    let Some(slash) = first.rmatch_indices('/').map(|(at, _)| at).find(is_shared) else { return };
    for node in nodes {
        node.path.drain(..slash);
    }
}
