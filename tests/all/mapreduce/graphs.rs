//! Adjacency lists as the input of the graph jobs.

use super::{job, with};
use crate::support::Scratch;
use crate::support::server::links;

#[test]
fn live_links_in_every_text_format_is_the_graph_of_the_crawl() {
    let scratch = Scratch::new();
    let names = ["a, b.html", "c [1]_x.html", "@é;.html"];
    let all = links(names);
    let pages = [
        ("index.html", &*all),
        (names[0], &all),
        (names[1], &all),
        ("@é;.html", &all),
        ("end.html", ""),
    ];
    scratch.crawl_folder(&pages, &[]);
    let expected = job(&scratch, "reverse-links");
    assert_eq!(expected.len(), 3);
    for file in ["g.csv", "g.tsv", "g.txt", "g.md", "g.json", "g.jsonl"] {
        scratch.ok(&["report", "live-links", "-o", file]);
        assert_eq!(scratch.rows(&["mapreduce", "reverse-links", file]), expected, "{file}");
        assert_eq!(scratch.ok(&["mapreduce", "link-count", file]).stderr, "", "{file}");
    }
}

#[test]
fn adjacency_lists_as_people_write_them_are_one_graph() {
    for list in [
        "a: b c\nb: c\nc:\n",
        "a -> b, c\nb -> c\nc ->\n",
        "a b c\nb c\nc\n",
        "a,b,c\nb,c,\nc,,\n",
        "a\tb c\nb\tc\n",
        "a\tb,c\nb\tc\n",
        "Page,Links\na,b c\nb,c\nc,\n",
        "a: [b, c]\nb: ['c']\nc: []\n",
        "{\"url\": \"a\", \"links\": [\"b\", \"c\"]}\n{\"url\": \"b\", \"link\": \"c\"}\n",
        "source,target,weight\na,b,1\na,c,2\nb,c,\n",
    ] {
        let scratch = with(&[("g", list.as_bytes())]);
        let run = scratch.ok(&["mapreduce", "reverse-links", "g", "-f", "tsv"]);
        let rows = run.stdout.replace('"', "");
        assert_eq!((&*rows, &*run.stderr), ("Url\tIncoming\nb\t[a]\nc\t[a,b]\n", ""), "{list}");
    }
}

#[test]
fn what_may_be_a_weight_or_a_label_is_not_taken_for_a_target() {
    for edges in ["1 2 5\n2 3 7\n", "a.html,b.html,0.5\n", "a.html,b.html,Home\n"] {
        let message = with(&[("g", edges.as_bytes())]).error(&["mapreduce", "link-count", "g"]);
        assert!(message.contains("line 1 is not a link"), "{message}");
    }
    let scratch = with(&[("numbers", b"1 2 3\n2 3\n"), ("names", b"a.html\tmy page.html\n")]);
    assert_eq!(job(&scratch, "link-count numbers names"), ["3|2", "2|1", "my page.html|1"]);
}

#[test]
fn a_header_holds_to_the_end_of_its_file_and_no_further() {
    let long = format!("Page,Links\n{}", "home,news shop\n".repeat(20_000));
    let scratch = with(&[("a", long.as_bytes()), ("b", b"home,news shop\n")]);
    assert_eq!(job(&scratch, "link-count a b"), ["news|20000", "shop|20000", "news shop|1"]);
}
