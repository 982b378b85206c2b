//! A logged path becomes the crawl's own `Url`.

use super::{hits, import, line};
use crate::support::Scratch;
use crate::support::server::{Server, links};

const SITE: [(&str, &str); 4] =
    [("index.html", ""), ("about.html", ""), ("guide/index.html", ""), ("guide/café x.html", "")];

fn visit(scratch: &Scratch, targets: &[&str]) -> String {
    import(scratch, "access.log", targets.iter().map(|it| line(it, 200)).collect::<String>())
}

#[test]
fn paths_name_the_files_of_a_folder_whichever_comes_first() {
    for is_crawled_first in [true, false] {
        let scratch = Scratch::new();
        if is_crawled_first {
            scratch.crawl_folder(&SITE, &[]);
        }
        let encoded = ["/guide/caf%C3%A9%20x.html", r"/guide/caf\xc3\xa9 x.html"];
        let plain = ["/", "/index.html?a=1", "/../", "/guide", "//guide/", "/about", "/new/"];
        visit(&scratch, &[&encoded[..], &plain].concat());
        scratch.crawl_folder(&SITE, &[]);
        assert_eq!(
            hits(&scratch),
            [
                "about|200|1",
                "guide/café x.html|200|2",
                "guide/index.html|200|2",
                "index.html|200|3",
                "new/index.html|200|1",
            ]
        );
    }
}

#[test]
fn a_published_folder_keeps_its_prefix_and_clean_urls() {
    let scratch = Scratch::new();
    let targets = ["/docs", "/docs/about", "/docsx/about.html"];
    scratch.crawl_folder(&SITE, &[]);
    assert!(visit(&scratch, &targets).contains("--base-url"));
    scratch.crawl_folder(&SITE, &["--base-url", "https://example.org/docs/", "--clean-urls"]);
    scratch.ok(&["import", "access.log", "--replace"]);
    assert_eq!(
        hits(&scratch),
        ["about.html|200|1", "https://example.org/docsx/about.html|200|1", "index.html|200|1"]
    );
}

#[test]
fn paths_name_the_addresses_of_an_http_crawl() {
    let index = links(["%7Ejo.html", "list?page=2", "é.html"]);
    let server = Server::new(&[("/docs/", &index), ("*", "page")]);
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.at("/docs/"), "--ignore-robots", "--no-sitemaps"]);
    visit(
        &scratch,
        &[
            "/docs/?utm_source=mail",
            "/docs/~jo.html",
            "/docs/%c3%a9.html",
            "/docs/list?page=2&gclid=1",
            "/docs/list?page=3",
            "//elsewhere/x",
        ],
    );
    assert_eq!(
        server
            .local(scratch.sql("SELECT Url, Url IN (SELECT Url FROM Pages) FROM Hits ORDER BY 1")),
        [
            "//elsewhere/x|0",
            "/docs/|1",
            "/docs/%7Ejo.html|1",
            "/docs/%C3%A9.html|1",
            "/docs/list?page=2|1",
            "/docs/list?page=3|0",
        ]
    );
}
