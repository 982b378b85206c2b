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

#[test]
fn hits_follow_a_page_that_was_added_after_their_import() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "")], &["--clean-urls"]);
    visit(&scratch, &["/guide", "/guide/", "/50%25/", "/never"]);
    scratch.crawl_folder(&[("guide/index.html", ""), ("50%.html", "")], &["--clean-urls"]);
    assert_eq!(hits(&scratch), ["50%.html|200|1", "guide/index.html|200|2", "never|200|1"]);

    let (scratch, server) = (Scratch::new(), Server::new(&[("*", "")]));
    scratch.ok(&["crawl", &server.url]);
    visit(&scratch, &["/%7Eann"]);
    server.set("/", crate::support::server::Reply::html(links(["/~ann"])));
    scratch.ok(&["crawl"]);
    assert_eq!(server.local(hits(&scratch)), ["/~ann|200|1"]);
}

#[test]
fn a_secret_in_a_logged_query_is_not_stored_unless_it_names_a_page() {
    let (scratch, server) =
        (Scratch::new(), Server::new(&[("/", &links(["/a?key=1"])), ("*", "")]));
    scratch.ok(&["crawl", &server.url]);
    visit(&scratch, &["/a?key=1", "/a?key=sesame", "/in?user=ann&password=sesame"]);
    assert_eq!(
        server.local(hits(&scratch)),
        ["/a?key=***|200|1", "/a?key=1|200|1", "/in?user=ann&password=***|200|1"]
    );
    let stored = std::fs::read(scratch.dir().join("web.db")).unwrap();
    assert!(!String::from_utf8_lossy(&stored).contains("sesame"));
}
