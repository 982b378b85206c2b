//! What goes wrong between a built folder and the published site.

use super::site;
use crate::support::Scratch;
use crate::support::server::{Server, links};

#[test]
fn links_that_work_only_on_the_authors_machine_are_suspect() {
    let suspect = [
        ("/", "outside --base-url, though its path exists inside|https://example.org/docs/"),
        (
            "/glaze.html",
            "outside --base-url, though its path exists inside|https://example.org/docs/glaze.html",
        ),
        (r"C:\Users\me\a.png", "a file on the author's machine|"),
        ("file:///notes.html", "a file on the author's machine|"),
        ("http://localhost:8000/", "a private host|"),
        ("http://192.168.0.7/a", "a private host|"),
        ("http://[::1]/", "a private host|"),
        ("htps://example.org/", "a misspelt scheme|https://example.org/"),
        ("http://https://example.org/", "a misspelt scheme|https://example.org/"),
        ("malto:a@example.org", "a misspelt scheme|mailto:a@example.org"),
        ("mailto:", "mailto: without an address|"),
    ];
    let fine = [
        "/blog/",
        "https://example.org/",
        "http://10.example.org/",
        "http://172.32.0.1/",
        "tel:+15550100",
        "ssh://host",
        "ftp://host",
        "slack://open",
        "mailto:a@example.org",
        "mailto:?subject=a&body=b",
    ];
    let scratch = Scratch::new();
    for (number, (href, _)) in suspect.iter().enumerate() {
        scratch.write(&format!("site/{number:02}.html"), links([href]));
    }
    scratch.crawl_folder(
        &[("index.html", &links(fine)), ("glaze.html", "a")],
        &["--base-url", "https://example.org/docs"],
    );
    let rows = scratch.rows(&["report", "suspect-links"]);
    let found: Vec<&str> = rows.iter().map(|row| row.splitn(3, '|').last().unwrap()).collect();
    assert_eq!(found, suspect.map(|it| it.1));
    assert!(scratch.ok(&["check"]).stderr.contains("Suspect: 11 link targets"));
    assert!(
        scratch
            .exits(1, &["check", "suspect-links"])
            .stdout
            .contains("from 03.html:1:1 -> file:///notes.html")
    );
}

#[test]
fn a_private_host_is_not_suspect_on_a_site_that_is_on_one() {
    let server = Server::new(&[("/", &links(["http://localhost:8000/"]))]);
    Scratch::new().ok(&["check", &server.url, "suspect-links"]);
}

#[test]
fn broken_links_that_a_flag_would_mend_name_it() {
    let hint = |hrefs: [&str; 2], head: &str| {
        let index = head.to_owned() + &links(hrefs);
        let scratch = site(&[("index.html", &index), ("a.html", "a"), ("b.html", "b")]);
        let said = scratch.exits(1, &["check", "site"]).stderr;
        said.lines().find_map(|line| Some(line.split_once("if so, add ")?.1.to_owned()))
    };
    assert_eq!(hint(["/a", "/b"], "").unwrap(), "--clean-urls");
    assert_eq!(hint(["/v/2/a.html", "/v/2/"], "").unwrap(), "--base-url https://example.org/v/2/");
    let canonical = "<link rel=canonical href=https://acme.example/docs/>";
    assert_eq!(hint(["/docs/a", "/docs/b"], canonical).unwrap(), "--clean-urls");
    assert_eq!(
        hint(["/docs/a", "/docs/b"], &canonical.replace("/docs/", "/docs")).unwrap(),
        "--base-url https://acme.example/docs/ --clean-urls"
    );
    assert_eq!(hint(["/a", "/c"], ""), None);
    let assets = links(["/v/a.html", "/v/b.html", "/v/"]);
    assert_eq!(
        hint(["/v/a", "/v/b"], &assets).unwrap(),
        "--base-url https://example.org/v/ --clean-urls"
    );
    assert_eq!(hint(["old/a.html", "old/b.html"], ""), None);
}

#[test]
fn the_hint_for_clean_urls_says_which_links_would_still_fail_on_github_pages() {
    let scratch = site(&[("index.html", &links(["/a", "/b/"])), ("a.html", "a"), ("b.html", "b")]);
    let said = scratch.exits(1, &["check", "site"]).stderr;
    assert!(said.contains("GitHub Pages gives a 404 for the 1 with a final slash"), "{said}");
}
