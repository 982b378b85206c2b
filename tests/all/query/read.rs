//! `read`. What the Markdown looks like is tested beside the code that writes it.

use crate::support::Scratch;

#[test]
fn a_page_is_read_from_the_file_alone_and_its_links_are_addresses_to_read() {
    let scratch = Scratch::new();
    let pages = [
        ("index.html", "<h1>Home</h1><a href='c%23/tea pot.html'>Pot</a>"),
        ("c#/tea pot.html", "Clay"),
    ];
    scratch.crawl_folder(&pages, &[]);
    std::fs::remove_dir_all(scratch.dir().join("site")).unwrap();
    assert_eq!(
        scratch.ok(&["read", "index.html"]).stdout,
        "# Home\n\n[Pot](c%23/tea%20pot.html)\n"
    );
    assert_eq!(scratch.ok(&["read", "c%23/tea%20pot.html#top"]).stdout, "Clay\n");
}

#[test]
fn a_page_that_only_forwards_is_followed_but_not_round_a_circle() {
    let scratch = Scratch::new();
    let [a, b, c, d] = ["b", "index", "d", "c"]
        .map(|to| format!("<meta http-equiv=refresh content='0;url={to}.html'>Moved"));
    let pages =
        [("index.html", "Tea"), ("a.html", &a), ("b.html", &b), ("c.html", &c), ("d.html", &d)];
    scratch.crawl_folder(&pages, &[]);
    let followed = scratch.ok(&["read", "a.html"]);
    assert_eq!(followed.stdout, "Tea\n");
    assert_eq!(followed.stderr, "a.html forwards to index.html, which is shown.\n");
    assert_eq!(scratch.ok(&["read", "c.html"]).stdout, "Moved\n");
}

#[test]
fn a_page_that_forwards_is_shown_itself_if_it_has_something_to_read() {
    let scratch = Scratch::new();
    let text = ["word"; 51].join(" ");
    let page = format!("<meta http-equiv=refresh content='0;url=index.html'>{text}");
    scratch.crawl_folder(&[("index.html", "Tea"), ("a.html", &page)], &[]);
    assert_eq!(scratch.ok(&["read", "a.html"]).stdout, text + "\n");
}

#[test]
fn an_address_without_text_is_an_error() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "<a href=gone.html>Gone</a>")], &[]);
    assert!(scratch.error(&["read", "indx.html"]).contains("did you mean index.html?"));
    assert!(scratch.error(&["read", "gone.html"]).contains("no text of gone.html: 404 Not Found"));
}

#[test]
fn a_refresh_replaces_the_structure_even_if_the_words_are_the_same() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "<pre>a b</pre>")], &[]);
    scratch.crawl_folder(&[("index.html", "<pre>a\n  b</pre>")], &[]);
    assert_eq!(scratch.ok(&["read", "index.html"]).stdout, "```\na\n  b\n```\n");
}

#[test]
fn a_password_is_masked_in_code_and_in_every_link() {
    let scratch = Scratch::new();
    let address = "https://ann:hunter2@host.test/";
    let page = format!(
        "<a href=https://host.test/>1</a><a href={address}>{address}</a><pre>get  {address}</pre>"
    );
    scratch.crawl_folder(&[("index.html", &page)], &[]);
    let shown = scratch.ok(&["read", "index.html"]).stdout;
    assert!(
        shown.contains("get  https://ann:*******@host.test/") && !shown.contains("hunter2"),
        "{shown}"
    );
}
