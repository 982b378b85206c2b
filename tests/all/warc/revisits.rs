//! Revisit records whose own head does not say all that the crawl needs.

use super::{crawl, keywords, local, page, record};
use crate::support::Scratch;

const UNTYPED: &str = "HTTP/1.1 200 OK\r\n\r\n";
const CSS: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/css\r\n\r\n";

fn original(target: &str, head: &str, body: &str) -> Vec<u8> {
    let fields = format!("WARC-Record-ID: <urn:{target}>\r\n");
    record("response", target, &fields, format!("{head}{body}").as_bytes())
}

fn revisit(target: &str, head: &str) -> Vec<u8> {
    record("revisit", target, &format!("WARC-Refers-To: <urn:{target}>\r\n"), head.as_bytes())
}

fn stderr_of_crawl(records: &[Vec<u8>]) -> String {
    let scratch = Scratch::new();
    scratch.write("a.warc", records.concat());
    scratch.ok(&["crawl", "a.warc"]).stderr
}

#[test]
fn a_revisit_without_a_content_type_is_a_page_if_its_original_is() {
    let records = [
        page("/", "home"),
        original("/a.php", UNTYPED, "<html>script"),
        revisit("/a.php", UNTYPED),
    ];
    assert_eq!(keywords(&crawl(&records, &[])), ["/|home", "/a.php|script"]);
}

#[test]
fn a_revisit_without_a_content_type_is_no_page_if_its_original_is_binary() {
    let records = [
        page("/", "home"),
        original("/download", UNTYPED, "PK\x03\x04 binary"),
        record("revisit", "/copy", "WARC-Refers-To: <urn:/download>\r\n", UNTYPED.as_bytes()),
    ];
    let stderr = stderr_of_crawl(&records);
    assert!(!stderr.contains("warning"), "{stderr}");
    let scratch = crawl(&records, &[]);
    assert_eq!(keywords(&scratch), ["/|home"]);
    assert_eq!(local(&scratch, "SELECT Status FROM Resources WHERE Url LIKE '%/copy'"), ["200"]);
}

#[test]
fn a_missing_original_is_counted_if_its_payload_may_be_needed() {
    let image = "HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\n";
    for needy in [revisit("/a.css", CSS), revisit("/a.php", UNTYPED)] {
        let stderr = stderr_of_crawl(&[page("/", "home"), needy, revisit("/a.png", image)]);
        assert!(stderr.contains("addresses are left out (1); name that archive too"), "{stderr}");
    }
}

#[test]
fn a_stylesheet_revisit_without_its_original_does_not_replace_a_whole_capture() {
    let records = [
        page("/", "<link rel=stylesheet href=a.css>"),
        record("response", "/a.css", "", format!("{CSS}p {{ background: url(a.png) }}").as_bytes()),
        record("response", "/a.png", "", b"HTTP/1.1 404 Not Found\r\n\r\n"),
        revisit("/a.css", CSS),
    ];
    let broken = crawl(&records, &[]).rows(&["report", "broken-links"]).join("\n");
    assert!(broken.contains("http://h/a.png"), "{broken}");
}
