//! Crawled text stays text, and other sites' pages get nothing out of the server.

use super::{HOSTILE_TITLE, Served, attributes, hostile_site, hostile_views};
use crate::support::Scratch;

#[test]
fn hostile_text_makes_no_element_and_no_link() {
    let scratch = hostile_site();
    let served = Served::new(&scratch);
    assert_eq!(served.get("/page?url=index.html").text("h1"), HOSTILE_TITLE);
    for path in hostile_views() {
        let page = served.get_with(&path, &[]);
        assert!(page.status < 500, "{path}: {}", page.body);
        assert_eq!(page.texts("script, img, [onerror], [style]"), [""; 0], "{path}");
        let mut hrefs = attributes(&page.body, "*", "href");
        hrefs.retain(|it| !it.starts_with(['/', '#']) || it.starts_with("//"));
        assert_eq!(hrefs, [""; 0], "{path}");
    }
}

#[test]
fn every_answer_has_the_policy() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    for path in ["/", "/missing", "/assets/icon.svg", "/reports/summary.csv", "/sql?q=x"] {
        let headers = served.get_with(path, &[]).headers;
        let policy = headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none';"), "{path}");
        assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("unsafe"));
        assert_eq!(headers["x-content-type-options"], "nosniff");
    }
}

#[test]
fn a_foreign_host_is_refused() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    for host in ["localhost:9", "LOCALHOST", "127.0.0.1", "[::1]:8080"] {
        assert_eq!(served.get_with("/", &[("host", host)]).status, 200, "{host}");
    }
    for host in ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "192.0.2.1"] {
        let answer = served.get_with("/reports/top-words.csv", &[("host", host)]);
        assert_eq!((answer.status, answer.body.contains("paris")), (403, false), "{host}");
    }
}

#[test]
fn sql_from_another_origin_is_shown_and_not_run() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    let (browser, document) = (("user-agent", "Mozilla/5.0"), ("sec-fetch-dest", "document"));
    let (own, lookalike) = (format!("{}/sql", served.url), format!("{}0/", served.url));
    for (header, runs) in [
        (("sec-fetch-site", "same-origin"), true),
        (("sec-fetch-site", "none"), true),
        (("referer", own.as_str()), true),
        (("sec-fetch-site", "cross-site"), false),
        (("sec-fetch-site", "same-site"), false),
        (("referer", lookalike.as_str()), false),
        (("accept", "text/html"), false),
    ] {
        let page = served.get_with("/sql?q=SELECT+6*7", &[browser, document, header]);
        assert_eq!(page.text("textarea"), "SELECT 6*7");
        assert_eq!(page.text("td"), if runs { "42" } else { "" }, "{header:?}");
        let file = served.get_with("/sql.csv?q=SELECT+6*7", &[browser, document, header]);
        assert_eq!(file.status, if runs { 200 } else { 403 }, "{header:?}");
    }
}

#[test]
fn another_origin_may_link_but_not_embed() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    for (destination, status) in
        [("document", 200), ("image", 403), ("iframe", 403), ("empty", 403)]
    {
        let headers = [("sec-fetch-site", "cross-site"), ("sec-fetch-dest", destination)];
        assert_eq!(served.get_with("/search?q=paris", &headers).status, status, "{destination}");
    }
}
