//! Picks what the overview's link graph shows: the leading pages, their names, and their links.

use rusqlite::Connection;

use crate::sort::IndirectSort;
use crate::web::html::{readable, text};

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
    pub(super) url: String,
    /// The title without the site's name.
    pub(super) title: String,
    /// The address without the folder that all share.
    pub(super) path: String,
    pub(super) pagerank: f64,
}

impl Graph {
    pub(super) fn of(connection: &Connection) -> rusqlite::Result<Self> {
        // Until a crawl ends there are no ranks, and the shortest addresses stand in.
        let query = "SELECT Url, coalesce(Title, ''), coalesce(PageRank, 0) FROM Pages
                     ORDER BY PageRank DESC, iif(PageRank IS NULL, length(Url), 0), Url LIMIT ?";
        let node = |(url, title, pagerank): (String, String, _)| Node {
            path: readable(&url),
            url,
            title: text(&title),
            pagerank,
        };
        let mut nodes: Vec<Node> = connection
            .prepare(query)?
            .query_map([NODES], |row| row.try_into().map(node))?
            .collect::<Result<_, _>>()?;
        // Pages of one folder stand together, so that their links are short.
        nodes.indirect_sort_by(|a, b| {
            (a.url.contains('/'), &a.url).cmp(&(b.url.contains('/'), &b.url))
        });
        drop_site_name(&mut nodes);
        drop_shared_folder(&mut nodes);

        let mut targets = connection.prepare("SELECT Link FROM Hyperlinks WHERE Url = ?")?;
        let mut edges = Vec::new();
        for (from, node) in nodes.iter().enumerate() {
            for target in targets.query_map([&node.url], |row| row.get::<_, String>(0))? {
                let target = target?;
                let to = nodes.iter().position(|it| it.url == target).filter(|&to| to != from);
                edges.extend(to.map(|to| (from, to)));
            }
        }
        edges.indirect_sort_by(Ord::cmp);
        Ok(Self { nodes, edges })
    }

    /// Whether most of a large graph links to this node, as a menu or a footer makes it.
    pub(super) fn is_hub(&self, node: usize) -> bool {
        let incoming = self.edges.iter().filter(|&&(_, to)| to == node).count();
        self.nodes.len() > 8 && 3 * incoming > 2 * self.nodes.len()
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
