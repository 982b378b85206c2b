//! `export` to one page, or to a graph that other programs read.

use std::process::Command;

use serde_json::{Value, json};

use super::{HOSTILE_TITLE, attributes, exported, hostile_site, texts};
use crate::support::Scratch;

#[test]
fn the_page_has_the_findings_and_needs_nothing_else() {
    let html = exported(&hostile_site(), "site.HTML");
    assert_eq!(texts(&html, "h1"), [HOSTILE_TITLE]);
    assert_eq!(texts(&html, ".audit[open] strong"), ["Broken links", "Broken anchors"]);
    assert_eq!(texts(&html, "script, img, form, [src]"), [""; 0]);
    assert!(texts(&html, "style")[0].contains("prefers-color-scheme"));
    let mut hrefs = attributes(&html, "*", "href");
    hrefs.retain(|it| !it.starts_with('#') && !it.starts_with("data:image/svg+xml,"));
    assert_eq!(hrefs, [""; 0]);
}

#[test]
fn the_graphs_have_every_hyperlink_in_order() {
    let scratch = Scratch::sample();
    let links = scratch.sql("SELECT * FROM Hyperlinks ORDER BY 1, 2");
    for (name, pattern) in [
        ("site.dot", r#"(?m)^  "(.*)" -> "(.*)";$"#),
        ("site.graphml", r#"<edge source="(.*)" target="(.*)"/>"#),
    ] {
        let (file, pattern) = (exported(&scratch, name), regex::Regex::new(pattern).unwrap());
        let edges = pattern.captures_iter(&file).map(|it| format!("{}|{}", &it[1], &it[2]));
        assert_eq!(edges.collect::<Vec<_>>(), links);
    }
}

#[test]
fn a_failed_export_leaves_the_old_file() {
    let scratch = Scratch::sample();
    let old = exported(&scratch, "site.dot");
    assert!(scratch.error(&["export", "site.dot", "-f", "csv"]).contains("leave out --format"));
    assert!(scratch.error(&["export", "none/site.html"]).contains("check its folder"));
    scratch.sql("DROP TABLE _links");
    assert!(scratch.error(&["export", "site.dot"]).contains("cannot write site.dot"));
    assert_eq!(std::fs::read_to_string(scratch.dir().join("site.dot")).unwrap(), old);
    assert_eq!(scratch.files(), ["site.dot", "web.db"]);
}

/// One page, which links to addresses that are hard to write in DOT or XML.
fn awkward_site() -> Scratch {
    let scratch = Scratch::new();
    let page = "<title>a &lt;b&gt; \"c\" &amp; \u{1}\u{ffff}d</title><a href=gone.html></a>";
    scratch.crawl_folder(&[("index.html", page)], &[]);
    let long = "長".repeat(9000);
    for link in ["ab", "a\u{1}b", "a\u{fffe}b", "end\\", "q\" -> \"r", "&lt;\\N", &long] {
        let insert = "INSERT INTO Hyperlinks VALUES ('index.html', ?)";
        scratch.ok(&["sql", "--write", insert, link]);
    }
    scratch
}

/// The nodes of [`awkward_site`], in order.
fn awkward_names() -> Value {
    let long = "長".repeat(2048);
    json!(["&lt;\\N", "ab#1", "ab", "ab#3", "end\\", "gone.html", "index.html", "q\" -> \"r", long])
}

#[test]
fn what_xml_forbids_is_dropped_without_merging_nodes() {
    let file = exported(&awkward_site(), "site.graphml");
    assert!(!file.contains(['\u{1}', '\u{fffe}', '\u{ffff}']));
    assert_eq!(json!(attributes(&file, "node", "id")), awkward_names());
}

fn json_from(scratch: &Scratch, program: &str, args: &[&str]) -> Value {
    let output = Command::new(program).args(args).current_dir(scratch.dir()).output().unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaints.is_empty(), "{program}: {complaints}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_each_address_as_it_is() {
    let scratch = awkward_site();
    scratch.ok(&["export", "site.dot"]);
    let graph = json_from(&scratch, "dot", &["-Tjson", "site.dot"]);
    let nodes = graph["objects"].as_array().unwrap();
    let label = |node: &Value| node["_ldraw_"].as_array().unwrap().last().unwrap()["text"].clone();
    assert_eq!(nodes.iter().map(label).collect::<Value>(), awkward_names());
    assert_eq!(
        (&nodes[5]["kind"], &nodes[6]["title"]),
        (&json!("broken"), &json!("a <b> \"c\" & d"))
    );
    assert_eq!(graph["edges"].as_array().unwrap().len(), 8);
}

#[test]
#[ignore = "needs Python with networkx"]
fn networkx_reads_the_nodes_with_their_types() {
    let scratch = awkward_site();
    scratch.ok(&["export", "site.graphml"]);
    let script = "import json, networkx; g = networkx.read_graphml('site.graphml'); \
                  print(json.dumps([list(g), g.nodes['index.html'], g.out_degree('index.html')]))";
    let page = json!({
        "label": "index.html", "kind": "page", "title": "a <b> \"c\" & d",
        "status": 200, "depth": 0, "words": 4, "pagerank": 1.0,
    });
    assert_eq!(json_from(&scratch, "python3", &["-c", script]), json!([awkward_names(), page, 8]));
}

#[test]
fn a_name_that_asks_for_another_kind_of_file_makes_no_folder() {
    let scratch = Scratch::sample();
    for name in ["site.svg", "site.JSON", "site.gexf"] {
        assert!(scratch.error(&["export", name]).contains(".html, .dot or .graphml"));
    }
    scratch.ok(&["export", "example.com"]);
    assert!(scratch.dir().join("example.com/Pages").is_dir());
    assert!(!scratch.dir().join("site.svg").exists());
}
