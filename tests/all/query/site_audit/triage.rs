//! What the text of a check shows first, what it leaves out, and what it says to act on.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

/// The lines below an audit's name, without its advice.
fn section(text: &str, audit: &str) -> Vec<String> {
    let lines = text.lines().skip_while(|line| !line.starts_with(&format!("{audit} ("))).skip(1);
    let lines = lines.take_while(|line| !line.is_empty() && !line.starts_with("  Why:"));
    lines.map(|line| line.trim().to_owned()).collect()
}

fn check(scratch: &Scratch, audit: &str) -> String {
    scratch.exits(1, &["check", audit]).stdout
}

#[test]
fn a_page_is_shown_once_for_one_cause_and_keeps_its_rows() {
    let scratch = Scratch::new();
    let copy = "<title>Tea</title>Green tea is brewed at eighty degrees";
    let alone = links(["behind.html"]);
    let index = links(["a.html", "bb.html"]);
    let files = [
        ("index.html", &*index),
        ("a.html", copy),
        ("bb.html", copy),
        ("alone.html", &alone),
        ("behind.html", "B"),
    ];
    scratch.crawl_folder(&files, &[]);
    let all = check(&scratch, "all");
    assert_eq!(
        section(&all, "unreachable"),
        [
            "behind.html: no clicks lead to it from a start page",
            "Not shown: 1 with the same cause as in orphans; checking unreachable alone lists them"
        ]
    );
    assert!(
        section(&all, "near-duplicates")[0]
            .starts_with("Not shown: 1 with the same cause as in duplicates")
    );
    assert!(!all.contains("title is repeated") && all.contains("title is missing"));

    assert_eq!(section(&check(&scratch, "unreachable"), "unreachable").len(), 2);
    assert!(
        scratch.exits(1, &["check", "all", "-f", "csv"]).stdout.contains("unreachable,alone.html")
    );
    // A cause that is ignored hides nothing.
    scratch.write("crawlite.toml", "[[check.ignore]]\naudit = 'orphans'");
    assert!(!section(&check(&scratch, "all"), "unreachable").concat().contains("Not shown"));
}

#[test]
fn a_sitemaps_faulty_entries_come_first_and_archive_pages_last() {
    let scratch = Scratch::new();
    let entries =
        ["", "z-gone.html"].map(|path| format!("<url><loc>https://example.org/{path}</loc></url>"));
    let sitemap = format!("<urlset>{}</urlset>", entries.concat());
    let files = [
        ("index.html", "Home"),
        ("2025/index.html", "Year"),
        ("post.html", "Post"),
        ("sitemap.xml", &sitemap),
    ];
    scratch.crawl_folder(&files, &["--base-url", "https://example.org/"]);
    let targets = |audit| {
        let lines = section(&check(&scratch, audit), "sitemap-problems");
        Vec::from_iter(lines.iter().map(|line| line.split(':').next().unwrap().to_owned()))
    };
    assert_eq!(targets("sitemap-problems"), ["z-gone.html", "post.html", "2025/index.html"]);
    assert_eq!(targets("all"), ["z-gone.html", "post.html", "Not shown"]);
}

#[test]
fn the_limit_is_spent_on_the_most_linked_target() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &links(["a", "z"])), ("b.html", &links(["z"]))], &[]);
    let text = scratch.exits(1, &["check", "-n", "1"]).stdout;
    assert!(text.contains("  z: 404") && !text.contains("  a: 404"), "{text}");
}

#[test]
fn a_title_says_where_it_is_repeated_and_how_long_it_is() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c", "d", "index"] {
        scratch.write(&format!("site/{name}.html"), format!("<title>Tea</title>{name}"));
    }
    let long = "x".repeat(61);
    scratch.crawl_folder(&[("long.html", &format!("<title>{long}</title>"))], &[]);
    let lines = section(&check(&scratch, "title-problems"), "title-problems");
    assert_eq!(
        lines[..2],
        [
            "a.html: its title is repeated",
            "\"Tea\" is also on b.html, c.html, d.html and 1 more page"
        ]
    );
    assert_eq!(
        lines[10..],
        ["long.html: its title is too long".to_owned(), format!("61 characters: \"{long}\"")]
    );
}

#[test]
fn a_redirect_says_whether_it_is_temporary_or_a_chain() {
    let stub = "<meta http-equiv=refresh content='0;url=/end'>";
    let server = Server::new(&[("/", &links(["/1", "/2", "/3"])), ("/3", stub), ("/end", "End")]);
    server.set("/1", Reply::status(301).with("Location", "/end"));
    server.set("/2", Reply::redirect("/1"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url]);
    let lines = section(&check(&scratch, "redirects"), "redirects");
    let explanations = Vec::from_iter(lines.iter().skip(1).step_by(4));
    assert_eq!(
        explanations,
        [
            "permanent: 301",
            "temporary, a chain of 2: 302, then 301",
            "permanent: a page that forwards"
        ]
    );
}

#[test]
fn a_missing_start_page_is_said_only_where_depth_is_asked_for() {
    let scratch = Scratch::new();
    assert!(!scratch.ok(&["crawl", crate::support::SAMPLE_SITE]).stderr.contains("start page"));
    assert!(scratch.ok(&["report", "deep-pages"]).stderr.contains("no start page"));
}
