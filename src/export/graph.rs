//! The whole link graph as a file: DOT for Graphviz, GraphML for Gephi and networkx.
//! Every row of `Hyperlinks` is an edge, and every page or link target a node named by its `Url`.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use hashbrown::{HashMap, HashSet};
use quick_xml::escape::escape;
use rusqlite::Connection;

use super::Exported;
use super::inert::valid_in_xml;
use crate::counts::counted;
use crate::sort::IndirectSort;
use crate::{Database, Error, whole_file};

/// Graphviz cannot read a string of more than 16 kB, which this many characters stay under.
const MAX_CHARS: usize = 2048;

const NODES: &str = "
    SELECT Url, 'page', Title, (SELECT Status FROM Resources WHERE Url = Pages.Url),
           Depth, Words, PageRank
    FROM Pages
    UNION ALL
    SELECT Url, iif((SELECT Broken FROM Resources WHERE Url = Ranks.Url), 'broken', 'other'), NULL,
           (SELECT Status FROM Resources WHERE Url = Ranks.Url), NULL, NULL, NULL
    FROM Ranks WHERE NOT EXISTS (SELECT 1 FROM Pages WHERE Url = Ranks.Url)
    ORDER BY 1";

/// The nodes' attributes with their GraphML types, in the order of [`Node::values`].
const ATTRIBUTES: [(&str, &str); 6] = [
    ("kind", "string"),
    ("title", "string"),
    ("status", "int"),
    ("depth", "int"),
    ("words", "long"),
    ("pagerank", "double"),
];

struct Node {
    url: String,
    /// The `Url` as far as a file can hold it.
    name: String,
    values: [Option<String>; 6],
}

impl Node {
    fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        let named = ATTRIBUTES.iter().zip(&self.values);
        named.filter_map(|((name, _), value)| Some((*name, value.as_deref()?)))
    }
}

/// Writes the graph, and returns its numbers of nodes and edges.
type WriteGraph = fn(&Connection, &mut dyn Write) -> Result<(usize, usize)>;

impl Database {
    /// Writes the link graph for Graphviz.
    pub fn export_dot(&self, path: impl AsRef<Path>) -> Result<Exported, Error> {
        self.export_graph(path.as_ref(), write_dot)
    }

    /// Writes the link graph for Gephi and networkx.
    pub fn export_graphml(&self, path: impl AsRef<Path>) -> Result<Exported, Error> {
        self.export_graph(path.as_ref(), write_graphml)
    }

    fn export_graph(&self, path: &Path, write: WriteGraph) -> Result<Exported, Error> {
        let snapshot = self.snapshot()?;
        let (nodes, edges) = whole_file::write(path, self.path(), |file| {
            let mut out = BufWriter::new(file);
            let size =
                write(&snapshot, &mut out).and_then(|size| Ok(out.flush().map(|()| size)?));
            size.map_err(|error| Error::write(path, error))
        })?;
        Ok(Exported::new(
            format!("{} and {}", counted(nodes, "node"), counted(edges, "edge")),
            Vec::new(),
        ))
    }
}

fn write_dot(connection: &Connection, out: &mut dyn Write) -> Result<(usize, usize)> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
    let nodes = nodes(connection)?;
    writeln!(out, "digraph site {{")?;
    writeln!(out, "  graph [rankdir=LR, overlap=false];")?;
    writeln!(out, "  node [shape=box, style=rounded, fontname=Helvetica];")?;
    for node in &nodes {
        // In a label, Graphviz would read `&lt;` as the character that it stands for.
        let label = quoted(&node.name.replace('&', "&amp;"));
        write!(out, "  {} [label={label}", quoted(&node.name))?;
        for (name, value) in node.attributes() {
            write!(out, ", {name}={}", quoted(value))?;
        }
        let look = match node.values[0].as_deref() {
            Some("broken") => ", color=red, fontcolor=red",
            Some("other") => ", color=gray60, fontcolor=gray40",
            _ => "",
        };
        writeln!(out, "{look}];")?;
    }
    let edges = each_edge(connection, &nodes, quoted, |a, b| writeln!(out, "  {a} -> {b};"))?;
    writeln!(out, "}}")?;
    Ok((nodes.len(), edges))
}

fn write_graphml(connection: &Connection, out: &mut dyn Write) -> Result<(usize, usize)> {
    let xml = |text: &str| escape(text).into_owned();
    let nodes = nodes(connection)?;
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (name, kind) in [("label", "string")].iter().chain(&ATTRIBUTES) {
        writeln!(out, r#"  <key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>"#)?;
    }
    writeln!(out, r#"  <graph id="site" edgedefault="directed">"#)?;
    for node in &nodes {
        write!(out, r#"    <node id="{}">"#, xml(&node.name))?;
        for (name, value) in [("label", node.name.as_str())].into_iter().chain(node.attributes()) {
            write!(out, r#"<data key="{name}">{}</data>"#, xml(value))?;
        }
        writeln!(out, "</node>")?;
    }
    let edge = |a: &str, b: &str| writeln!(out, r#"    <edge source="{a}" target="{b}"/>"#);
    let edges = each_edge(connection, &nodes, xml, edge)?;
    writeln!(out, "  </graph>\n</graphml>")?;
    Ok((nodes.len(), edges))
}

fn nodes(connection: &Connection) -> rusqlite::Result<Vec<Node>> {
    let read = |row: &rusqlite::Row<'_>| {
        let whole = |at: usize| row.get(at).map(|it: Option<i64>| it.map(|it| it.to_string()));
        let title = row.get::<_, Option<String>>(2)?.as_deref().map(writable);
        let pagerank = row.get::<_, Option<f64>>(6)?.map(|it| it.to_string());
        let values = [row.get(1)?, title, whole(3)?, whole(4)?, whole(5)?, pagerank];
        Ok(Node { url: row.get(0)?, name: row.get(0)?, values })
    };
    let mut nodes: Vec<Node> =
        connection.prepare(NODES)?.query_map([], read)?.collect::<Result<_, _>>()?;

    // Addresses that differ only in what cannot be written must not become one node.
    let mut taken: HashSet<String> = nodes.iter().map(|node| node.name.clone()).collect();
    for (position, node) in nodes.iter_mut().enumerate() {
        let mut name = writable(&node.name);
        if name != node.name {
            while !taken.insert(name.clone()) {
                name = format!("{name}#{position}");
            }
            node.name = name;
        }
    }
    Ok(nodes)
}

/// As much of a text as both formats can hold.
fn writable(text: &str) -> String {
    valid_in_xml(text).chars().take(MAX_CHARS).collect()
}

/// Gives `write` the escaped names of each edge's ends, in order, and returns how many there are.
fn each_edge(
    connection: &Connection,
    nodes: &[Node],
    escape: impl Fn(&str) -> String,
    mut write: impl FnMut(&str, &str) -> std::io::Result<()>,
) -> Result<usize> {
    let names: HashMap<&str, String> =
        nodes.iter().map(|it| (&*it.url, escape(&it.name))).collect();
    let mut links = connection.prepare("SELECT Link FROM Hyperlinks WHERE Url = ?")?;
    let mut count = 0;
    for node in nodes {
        let targets: Vec<String> =
            links.query_map([&node.url], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let mut targets: Vec<&String> =
            targets.iter().filter_map(|url| names.get(&**url)).collect();
        targets.indirect_sort_by(Ord::cmp);
        count += targets.len();
        targets.into_iter().try_for_each(|target| write(&names[&*node.url], target))?;
    }
    Ok(count)
}
