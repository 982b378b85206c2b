//! Replies that break the rules, and that browsers read all the same.

use super::{broken, crawl, gzip, skipped};
use crate::support::server::{Reply, Server, links};

#[test]
fn a_status_check_asks_for_what_a_page_request_does() {
    let other = Server::new(&[("/package", "a")]);
    let server = Server::new(&[("/", &links([other.at("/package")]))]);
    crawl(&server, "/", &["--check-external"]);
    let (page, check) = (&server.asked("/")[0], &other.asked("/package")[0]);
    assert!(page.header("accept").unwrap().starts_with("text/html"));
    assert_eq!(check.header("accept"), page.header("accept"));
}

#[test]
fn folded_malformed_numerous_and_large_headers_lose_no_page() {
    let server = Server::new(&[("/", &links(0..5))]);
    let numerous = (0..1000).fold(Reply::html("numerous"), |it, n| it.with(&format!("X-{n}"), "a"));
    let replies = [
        Reply::html("folded").with("X-Policy", "one;\r\n two"),
        Reply::html("malformed").with("Cache Control", "none\r\nno colon here"),
        Reply::status(200).with("Content-Type ", "text/plain"),
        Reply::html("large").with("Content-Security-Policy", &"x".repeat(250_000)),
        numerous,
    ];
    for (number, reply) in replies.into_iter().enumerate() {
        server.set(&format!("/{number}"), reply);
    }
    let scratch = crawl(&server, "/", &["--retries", "0"]);
    assert_eq!(scratch.words(), "folded large malformed numerous");
    assert!(skipped(&scratch).is_empty());
    assert_eq!(
        scratch.sql("SELECT ContentType FROM Resources WHERE Url LIKE '%/2'"),
        ["text/plain"]
    );
}

#[test]
fn a_body_is_unpacked_however_it_is_labelled_unless_it_is_damaged() {
    let server = Server::new(&[("/", &links(["/raw", "/old", "/tail", "/plain", "/cut"]))]);
    let raw_deflate = gzip("stoat")[10..].to_vec();
    let long = gzip((0..1000).map(|n| format!("{n} ")).collect::<String>());
    for (path, encoding, body) in [
        ("/raw", "deflate", raw_deflate),
        ("/old", "X-GZIP", gzip("otter")),
        ("/tail", "gzip", [gzip("vole"), b"\n<!-- cached -->".to_vec()].concat()),
        ("/plain", "gzip", b"<p>mink".to_vec()),
        ("/cut", "gzip", long[..long.len() / 2].to_vec()),
    ] {
        server.set(path, Reply::html(body).with("Content-Encoding", encoding));
    }
    let scratch = crawl(&server, "/", &["--retries", "0"]);
    assert_eq!(scratch.words(), "mink otter stoat vole");
    assert_eq!(server.local(skipped(&scratch)), ["/cut network"]);
}

#[test]
fn a_location_that_is_not_utf_8_is_followed_byte_for_byte() {
    let server = Server::new(&[("/", &links(["/old"])), ("/caf%E9", "latin")]);
    let head = b"HTTP/1.1 301 X\r\nLocation: /caf\xe9\r\nContent-Length: 0\r\n\r\n";
    server.set("/old", Reply::raw(head));
    assert_eq!(crawl(&server, "/", &[]).words(), "latin");
}

#[test]
fn a_connection_that_the_server_closes_when_it_is_used_again_loses_no_page() {
    let server = Server::new(&[]);
    server.on("*", |request| match request.path.as_str() {
        _ if request.is_on_used_connection => Reply::raw(""),
        "/" => Reply::html(links(0..40)),
        _ => Reply::html("page"),
    });
    let scratch = crawl(&server, "/", &["--retries", "0"]);
    assert_eq!((scratch.pages().len(), skipped(&scratch)), (41, Vec::new()));
}

#[test]
fn without_a_content_type_the_first_bytes_tell_what_is_a_page() {
    let server =
        Server::new(&[("/", &links(["/a.php", "/b.cgi", "/bare", "/download", "/c.txt"]))]);
    let untyped = |headers: &str, body: &[u8]| {
        Reply::raw([format!("HTTP/1.0 200 OK\r\n{headers}\r\n").as_bytes(), body].concat())
    };
    server.set("/a.php", untyped("", b"\n<!DOCTYPE html><p>script"));
    server.set("/b.cgi", untyped("Content-Encoding: gzip\r\n", &gzip("<HTML>packed")));
    server.set("/bare", untyped("", b"bare"));
    server.set("/download", untyped("", b"PK\x03\x04\0\0 binary"));
    server.set("/c.txt", untyped("", b"text"));
    let scratch = crawl(&server, "/", &[]);
    assert_eq!((scratch.words().as_str(), skipped(&scratch).len()), ("bare packed script", 0));
}

#[test]
fn a_repeated_or_garbled_content_type_is_read_as_a_browser_reads_it() {
    let server = Server::new(&[("/", &links(["/last", "/charset", "/space", "/word"]))]);
    server.set("/last", Reply::file("text/plain", "last").with("Content-Type", "text/html"));
    let russian = Reply::file("text/html; charset=koi8-r", b"\xc4\xc1");
    server.set("/charset", russian.with("Content-Type", "text/html"));
    server.set("/space", Reply::file("text/html charset=utf-8", "space"));
    server.set("/word", Reply::file("html", "<p>word"));
    assert_eq!(crawl(&server, "/", &[]).words(), "last space word да");
}

#[test]
fn cloudflares_masked_mail_addresses_are_not_links() {
    let server = Server::new(&[("/", &links(["/cdn-cgi/l/email-protection#5a3b1a", "/gone"]))]);
    assert_eq!(server.local(broken(&crawl(&server, "/", &[]))), ["/gone"]);
}

#[test]
fn an_escaped_tilde_is_in_scope() {
    let server = Server::new(&[("/~ann/", &links(["/%7Eann/a"])), ("/%7Eann/a", "inside")]);
    assert_eq!(crawl(&server, "/~ann/", &[]).words(), "inside");
}
