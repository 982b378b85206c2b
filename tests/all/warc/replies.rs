//! Which of an address's replies is its page.

use super::{crawl, keywords, local, page, record, response};

fn typed(target: &str, status: u16, content_type: &str, body: &str) -> Vec<u8> {
    let header = if content_type.is_empty() { "X-None" } else { "Content-Type" };
    let message = format!("HTTP/1.1 {status} X\r\n{header}: {content_type}\r\n\r\n{body}");
    record("response", target, "", message.as_bytes())
}

#[test]
fn data_that_a_script_fetched_later_does_not_replace_the_page() {
    let records = [
        page("/", "home"),
        typed("/", 200, "application/json", "{}"),
        page("/app", "app"),
        typed("/app", 200, "text/x-component", "0:[]"),
        typed("/app", 401, "application/problem+json", "{}"),
        response("/api", 404, "", "sorry"),
        typed("/api", 200, "application/json", "{}"),
        page("/paper", "old"),
        typed("/paper", 200, "application/pdf", "%PDF"),
    ];
    let scratch = crawl(&records, &[]);
    assert_eq!(keywords(&scratch), ["/|home", "/app|app"]);
    assert_eq!(local(&scratch, "SELECT Status FROM Resources WHERE Url LIKE '%/api'"), ["200"]);
}

#[test]
fn without_a_content_type_the_first_bytes_tell_what_is_a_page() {
    let records = [
        typed("/a.php", 200, "", "<html>script"),
        typed("/download", 200, "", "PK\x03\x04 binary"),
        typed("/b.js", 200, "", "code()"),
    ];
    assert_eq!(keywords(&crawl(&records, &[])), ["/a.php|script"]);
}
