//! Crawling WARC archives.

mod damage;
mod fuzz;
mod replies;
mod revisits;
mod starts;

use std::io::Write;
use std::process::Command;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

/// A record about `target`, which is a whole address or a path on `http://h`.
fn record(kind: &str, target: &str, fields: &str, block: &[u8]) -> Vec<u8> {
    let host = if target.starts_with('/') { "http://h" } else { "" };
    let head = format!(
        "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {host}{target}\r\n{fields}\
         Content-Length: {}\r\n\r\n",
        block.len()
    );
    [head.as_bytes(), block, b"\r\n\r\n"].concat()
}

fn http(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status} X\r\nContent-Type: text/html\r\n{headers}\r\n");
    [head.as_bytes(), body.as_ref()].concat()
}

fn response(target: &str, status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    record("response", target, "", &http(status, headers, body))
}

fn page(target: &str, body: &str) -> Vec<u8> {
    response(target, 200, "", body)
}

fn dated(target: &str, date: &str, status: u16, body: &str) -> Vec<u8> {
    record("response", target, &format!("WARC-Date: {date}\r\n"), &http(status, "", body))
}

fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = zstd::bulk::Compressor::new(1).unwrap();
    packer.include_checksum(true).unwrap();
    packer.compress(bytes.as_ref()).unwrap()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn chunked(bytes: &[u8]) -> Vec<u8> {
    let chunk = |it: &[u8]| [format!("{:X};a=b\r\n", it.len()).as_bytes(), it, b"\r\n"].concat();
    bytes.chunks(11).flat_map(chunk).chain(*b"0\r\nTrailer: no\r\n\r\n").collect()
}

#[track_caller]
fn crawl(records: &[Vec<u8>], flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.warc", records.concat());
    scratch.ok(&[&["crawl", "a.warc"], flags].concat());
    scratch
}

#[track_caller]
fn local(scratch: &Scratch, query: &str) -> Vec<String> {
    scratch.sql(query).iter().map(|row| row.replace("http://h/", "/")).collect()
}

#[track_caller]
fn keywords(scratch: &Scratch) -> Vec<String> {
    local(scratch, "SELECT Url, Word FROM Keywords ORDER BY 1, 2")
}

fn small_site() -> Vec<Vec<u8>> {
    vec![
        record("warcinfo", "urn:x", "", b"software: none"),
        record("request", "/", "", b"GET / HTTP/1.1\r\n\r\n"),
        page("<http://h/>", &format!("home {}", links(["old", "gone", "absent#part"]))),
        response("/old", 301, "Location: /new\r\n", "moved"),
        page("/new", "fresh"),
        response("/gone", 404, "", "sorry"),
        page("/unlinked", "alone"),
    ]
}

#[test]
fn responses_become_pages_and_links_follow_captured_redirects() {
    let scratch = crawl(&small_site(), &[]);
    assert_eq!(keywords(&scratch), ["/|home", "/new|fresh", "/unlinked|alone"]);
    let hyperlinks = local(&scratch, "SELECT * FROM Hyperlinks ORDER BY 2");
    assert_eq!(hyperlinks, ["/|/absent", "/|/gone", "/|/new"]);
    let depths = local(&scratch, "SELECT Url, Depth FROM Pages ORDER BY 1");
    assert_eq!(depths, ["/|0", "/new|1", "/unlinked|"]);
}

#[test]
fn what_the_archive_lacks_is_unknown_and_never_requested() {
    let server = Server::new(&[("*", "live")]);
    let home = page(&server.at("/"), &links(["absent#part", "gone", "away"]));
    let away = response(&server.at("/away"), 302, "Location: /elsewhere\r\n", "");
    let gone = response(&server.at("/gone"), 404, "", "");
    let scratch = crawl(&[home, away, gone], &["--check-external"]);
    assert_eq!(server.local(scratch.rows(&["report", "broken-links"])), ["/|/gone|404||"]);
    assert!(scratch.rows(&["report", "broken-anchors"]).is_empty());
    assert!(server.log().is_empty());
}

#[test]
fn every_way_of_packing_an_archive_gives_the_same_crawl() {
    let (records, scratch) = (small_site(), Scratch::new());
    let expected = crawl(&records, &[]).snapshot("web.db");
    for (name, bytes) in [
        ("each.warc.gz", records.iter().flat_map(gzip).collect()),
        ("whole.WARC.GZ", gzip(records.concat())),
        ("each.warc.zst", records.iter().flat_map(zstd).collect()),
        ("whole.warc.zst", zstd(records.concat())),
        ("unpacked.warc.gz", records.concat()),
        ("packed.warc", gzip(records.concat())),
    ] {
        scratch.write(name, bytes);
        assert!(!scratch.ok(&["crawl", name, "--replace"]).stderr.contains("warning"), "{name}");
        assert_eq!(scratch.snapshot("web.db"), expected, "{name}");
    }
    scratch.write("1.warc", records[..4].concat());
    scratch.write("2.warc.gz", gzip(records[4..].concat()));
    scratch.ok(&["crawl", "2.warc.gz", "1.warc", "--replace"]);
    assert_eq!(scratch.snapshot("web.db"), expected);
}

#[test]
fn bodies_are_unpacked_unless_the_archiver_already_did() {
    let text = b"<p>caf\xc3\xa9 beans".as_slice();
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    let mut raw = DeflateEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(text).and(raw.write_all(text)).unwrap();
    // One stored block, and the empty last one.
    let brotli =
        [&((text.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes()[..3], text, &[3]].concat();
    let utf16 = "\u{feff}café beans".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases = [
        ("Transfer-Encoding: chunked", chunked(text)),
        ("Content-Encoding: gzip", gzip(text)),
        ("content-encoding: GZIP\r\nTransfer-Encoding: chunked", chunked(&gzip(text))),
        ("Content-Encoding: deflate", zlib.finish().unwrap()),
        ("Content-Encoding: deflate", raw.finish().unwrap()),
        ("Content-Encoding: br", brotli),
        ("Content-Encoding: zstd", zstd::encode_all(text, 1).unwrap()),
        ("Content-Encoding: zstd, gzip", gzip(zstd::encode_all(text, 1).unwrap())),
        ("Content-Encoding: gzip", utf16),
    ];
    let decoded = cases.clone().map(|(headers, _)| (headers, text.to_vec()));
    for (headers, body) in cases.into_iter().chain(decoded) {
        let scratch = crawl(&[response("/", 200, &format!("{headers}\r\n"), &body)], &[]);
        assert_eq!(scratch.words(), "beans café", "{headers}: {body:?}");
    }
}

#[test]
fn the_latest_capture_wins_unless_it_failed_for_now_or_was_cut_off() {
    let cut = "WARC-Date: 2022-01-01T00:00:00Z\r\nWARC-Truncated: time\r\n";
    let scratch = crawl(
        &[
            dated("/", "2021-01-01T00:00:00.5Z", 200, "latest"),
            dated("/", "2021-01-01T00:00:00Z", 200, "older"),
            dated("/tie", "2021-01-01T00:00:00Z", 200, "first"),
            dated("/tie", "2021-01-01T00:00:00Z", 200, "second"),
            dated("/removed", "2021-01-01T00:00:00Z", 200, "once"),
            dated("/removed", "2022-01-01T00:00:00Z", 404, ""),
            dated("/down", "2021-01-01T00:00:00Z", 200, "kept"),
            dated("/down", "2022-01-01T00:00:00Z", 503, ""),
            record("response", "/down", cut, &http(200, "", "ke")),
        ],
        &[],
    );
    assert_eq!(keywords(&scratch), ["/|latest", "/down|kept", "/tie|second"]);
}

#[test]
fn a_revisit_takes_its_body_from_the_original_in_any_archive() {
    let (scratch, head) = (Scratch::new(), http(200, "", ""));
    let known_by = "WARC-Record-ID: <urn:1>\r\nWARC-Date: 2020-01-01T00:00:00Z\r\n\
                    WARC-Payload-Digest: sha1:A\r\n";
    let by_date = "WARC-Refers-To-Target-URI: http://h/\r\n\
                   WARC-Refers-To-Date: 2020-01-01T00:00:00Z\r\n";
    scratch.write("old.warc", record("response", "/", known_by, &http(200, "", "same")));
    let revisits = [
        page("/other", "other"),
        record("revisit", "/id", "WARC-Refers-To: <urn:1>\r\n", b""),
        record("revisit", "/digest", "WARC-Payload-Digest: sha1:A\r\n", &head),
        record("revisit", "/date", by_date, &head),
    ];
    scratch.write("new.warc", revisits.concat());

    let warning = scratch.ok(&["crawl", "new.warc"]).stderr;
    assert!(warning.contains("addresses are left out (3); name that archive too"), "{warning}");
    scratch.ok(&["crawl", "new.warc", "old.warc", "--replace"]);
    let expected = ["/|same", "/date|same", "/digest|same", "/id|same", "/other|other"];
    assert_eq!(keywords(&scratch), expected);
}

#[test]
fn answers_to_other_requests_do_not_replace_a_page() {
    let post = b"POST / HTTP/1.1\r\n\r\n";
    let scratch = crawl(
        &[
            page("/", "form"),
            record("request", "/", "WARC-Record-ID: <urn:1>\r\n", post),
            record("response", "/", "WARC-Concurrent-To: <urn:1>\r\n", &http(200, "", "thanks")),
            record("response", "/", "WARC-Record-ID: <urn:2>\r\n", &http(200, "", "again")),
            record("request", "/", "WARC-Concurrent-To: <urn:2>\r\n", post),
            response("/", 200, "Content-Length: 4\r\n", ""),
            response("/", 206, "", "fo"),
            response("/", 304, "", ""),
            record("response", "dns:h", "", b"h. 60 IN A 127.0.0.1"),
            record("resource", "/drawn", "Content-Type: text/html\r\n", b"rendered"),
        ],
        &[],
    );
    assert_eq!(keywords(&scratch), ["/|form", "/drawn|rendered"]);
}

#[test]
fn filters_and_limits_apply_as_on_a_live_site() {
    for (flags, words) in [
        (["--exclude", "new"], "alone home"),
        (["--depth", "1"], "fresh home"),
        (["--max-pages", "1"], "home"),
        (["--scope", "/un"], "alone"),
    ] {
        assert_eq!(crawl(&small_site(), &flags).words(), words, "{flags:?}");
    }
}

#[test]
fn a_captured_sitemap_marks_its_pages() {
    let xml = b"HTTP/1.1 200 OK\r\nContent-Type: text/xml\r\n\r\n<urlset>\
                <url><loc>http://h/b</loc></url><url><loc>http://h/absent</loc></url></urlset>";
    let sitemap = record("response", "/sitemap.xml", "", xml);
    let scratch = crawl(&[page("/", ""), page("/b", ""), sitemap], &[]);
    assert_eq!(local(&scratch, "SELECT Url, InSitemap FROM Pages ORDER BY 1"), ["/|0", "/b|1"]);
}

#[test]
fn running_again_after_the_archive_grew_equals_a_fresh_crawl() {
    let mut records = small_site();
    let scratch = crawl(&records, &[]);
    assert!(scratch.ok(&["crawl"]).stderr.contains("No page has changed"));

    records.extend([
        page("/new", "newer"),
        page("/absent", ""),
        response("/unlinked", 410, "", ""),
    ]);
    scratch.write("a.warc", records.concat());
    scratch.ok(&["crawl"]);
    let changes = ["http://h/absent|added", "http://h/new|changed", "http://h/unlinked|removed"];
    assert_eq!(scratch.rows(&["report", "changes"]), changes);
    assert_eq!(scratch.snapshot("web.db"), crawl(&records, &[]).snapshot("web.db"));
}

#[test]
#[ignore = "needs wget"]
fn what_wget_archives_gives_the_same_words_and_links_as_the_live_site() {
    let home = links(["a.html", "old", "gone", "my page.html?q=é", "latin", "packed", "a.html#x"]);
    let server = Server::new(&[
        ("/", &format!("<meta charset=utf-8><title>Home</title>{home}")),
        ("/a.html", "Alpha alpha <img src=dot.png> <a href=/>home</a> <a href=old>moved</a>"),
        ("/my%20page.html?q=%C3%A9", "spaced"),
        ("/new/", "landing <a href=../a.html>back</a>"),
    ]);
    server.set("/old", Reply::redirect("/new/"));
    server.set("/dot.png", Reply::file("image/png", [0x89, 0, 1]));
    server.set("/latin", Reply::file("text/html; charset=iso-8859-7", b"\xe1\xe2"));
    server.set("/packed", Reply::html(gzip("squeezed")).with("Content-Encoding", "gzip"));

    let scratch = Scratch::new();
    let flags = ["-q", "--no-config", "--no-proxy", "-r", "-l", "inf", "--warc-file=site"];
    let wget =
        Command::new("wget").args(flags).arg(&server.url).current_dir(scratch.dir()).status();
    assert_eq!(wget.unwrap().code(), Some(8), "wget reports the missing page");
    scratch.ok(&["crawl", "site.warc.gz"]);
    scratch.ok(&["crawl", &server.url, "--db", "live.db"]);

    assert_eq!(scratch.words(), "alpha back home landing moved spaced squeezed αβ");
    for table in ["Keywords", "Hyperlinks"] {
        let query = format!("SELECT * FROM {table} ORDER BY 1, 2");
        assert_eq!(scratch.sql(&query), scratch.sql_in("live.db", &query));
    }
}
