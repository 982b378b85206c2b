//! Scope, redirects and the habits of real servers.

use std::sync::Arc;

use super::{broken, crawl, gzip, skipped};
use crate::support::port::ReservedPort;
use crate::support::server::{Reply, Server, links};
use crate::support::{SAMPLE_SITE, Scratch};

#[test]
fn the_sample_site_gives_the_same_tables_over_http() {
    let server = Server::new(&[]);
    server.on("*", |request| {
        std::fs::read(format!("{SAMPLE_SITE}{}", request.path))
            .map_or(Reply::status(404), Reply::html)
    });
    let (fetched, read) = (crawl(&server, "/one.html", &[]), Scratch::sample());
    for query in ["SELECT * FROM Keywords ORDER BY 1, 2", "SELECT * FROM Hyperlinks ORDER BY 1, 2"]
    {
        let rows: Vec<_> =
            fetched.sql(query).iter().map(|row| row.replace(&server.at("/"), "")).collect();
        assert_eq!(rows, read.sql(query));
    }
    assert_eq!((server.asked("/one.html").len(), server.asked("/four.html").len()), (1, 1));
}

#[test]
fn links_land_after_redirects() {
    let server = Server::new(&[
        ("/", &links(["/old", "/new/", "/home"])),
        ("/new/", &links(["a"])),
        ("/new/a", "a"),
    ]);
    server.set("/old", Reply::redirect("/new"));
    server.set("/new", Reply::redirect("new/#part"));
    server.set("/home", Reply::redirect("/"));
    let scratch = crawl(&server, "/", &[]);
    assert_eq!(
        server.local(scratch.sql("SELECT * FROM Ranks ORDER BY 1")),
        ["/new/|1", "/new/a|1"]
    );
    assert_eq!(
        server.local(scratch.rows(&["report", "redirects"])),
        ["/|/home|/|1", "/|/old|/new/|2"]
    );
    assert_eq!(server.local(scratch.rows(&["report", "links-to", "/old"])), ["/"]);
}

#[test]
fn paths_are_sent_as_written_and_tracking_parameters_are_not() {
    let server = Server::new(&[
        ("/", &links(["/a%2Fb", "/c//d", "/e?utm_source=x&k=1&sid=2", "/f"])),
        ("/f?gclid=1", "f"),
    ]);
    server.set("/f", Reply::redirect("/f?gclid=1"));
    let scratch = crawl(&server, "/", &["--strip-param", "sid"]);
    assert_eq!(server.local(broken(&scratch)), ["/a%2Fb", "/c//d", "/e?k=1"]);
    assert_eq!(scratch.words(), "f");
}

#[test]
fn outside_the_start_folder_addresses_are_only_checked() {
    let server = Server::new(&[
        ("/docs/", &links(["a", "/blog/", "/gone"])),
        ("/docs/a", "a"),
        ("/blog/", &links(["post"])),
    ]);
    server.set("/docs", Reply::redirect("/docs/"));
    let scratch = Scratch::new();
    let printed = scratch.ok(&["crawl", &server.at("/docs")]).stderr;
    assert_eq!(printed.lines().next().unwrap(), format!("Crawling {}", server.at("/docs/")));
    assert_eq!(server.local(scratch.pages()), ["/docs/", "/docs/a"]);
    assert_eq!(server.local(broken(&scratch)), ["/gone"]);
    assert_eq!(server.asked("/blog/")[0].method, "HEAD");
    assert!(server.asked("/blog/post").is_empty());

    scratch.ok(&["crawl", &server.at("/docs"), "--scope", "/blog"]);
    assert_eq!(server.local(scratch.pages()), ["/blog/", "/docs/"]);
}

#[test]
fn other_hosts_are_checked_on_request_once_each_and_never_indexed() {
    let other = Server::new(&[("/ok", "foreign")]);
    other.set("/bots", Reply::status(403));
    other
        .on("/get-only", |request| Reply::status(if request.method == "HEAD" { 405 } else { 200 }));
    let outward = links(["/ok", "/bots", "/get-only", "/gone"].map(|path| other.at(path)));
    let server = Server::new(&[("/", &(links(["/a", "/partner"]) + &outward)), ("/a", &outward)]);
    server.set("/partner", Reply::redirect(&other.at("/ok")));

    let scratch = crawl(&server, "/", &[]);
    assert!(other.log().is_empty() && broken(&scratch).is_empty());
    assert_eq!(
        scratch.rows(&["report", "external-hosts"]),
        [format!("{}|9|2", &other.url["http://".len()..])]
    );

    let scratch = crawl(&server, "/", &["--check-external"]);
    assert_eq!(other.local(broken(&scratch)), ["/gone", "/gone"]);
    assert_eq!((other.asked("/ok").len(), scratch.words().as_str()), (1, ""));
}

#[test]
fn a_host_that_is_down_makes_its_links_broken() {
    let closed = ReservedPort::new();
    let link = format!("http://{}/a", closed.address);
    let scratch = crawl(
        &Server::new(&[("/", &links([&link]))]),
        "/",
        &["--check-external", "--retries", "0"],
    );
    assert_eq!(
        (broken(&scratch), skipped(&scratch)),
        (vec![link.clone()], vec![format!("{link} connect")])
    );
}

#[test]
fn depth_is_the_fewest_clicks_whatever_answers_first() {
    let chain = [
        ("/", links(["/slow", "/a"])),
        ("/a", links(["/b"])),
        ("/b", links(["/c"])),
        ("/c", links(["/d"]) + "<img src=/c.png>"),
        ("/d", links(["/e"])),
    ];
    let server =
        Arc::new(Server::new(&chain.each_ref().map(|(path, body)| (*path, body.as_str()))));
    let watched = server.clone();
    server.on("/slow", move |_| {
        // The request for its image shows that `/c` has been read at the end of the longer path.
        watched.wait_for("/c.png", 1);
        Reply::html(links(["/c"]))
    });
    let scratch = crawl(&server, "/", &["--depth", "3"]);
    let depths = server.local(scratch.sql("SELECT Url, Depth FROM Pages ORDER BY 1"));
    assert_eq!(depths, ["/|0", "/a|1", "/b|2", "/c|2", "/d|3", "/slow|1"]);
    assert_eq!(
        (server.local(skipped(&scratch)), server.asked("/c").len()),
        (vec!["/e depth".into()], 1)
    );
}

#[test]
fn an_asset_is_checked_and_becomes_a_page_only_if_linked() {
    let server = Arc::new(Server::new(&[
        ("/", "<img src=/x><img src=/y><img src=/gone.png><a href=/a></a>"),
        ("/x", "x"),
        ("/y", "y"),
    ]));
    let watched = server.clone();
    server.on("/a", move |_| {
        // The link is found only after `/y` has been requested as an image.
        watched.wait_for("/y", 1);
        Reply::html(links(["/y"]))
    });
    let scratch = crawl(&server, "/", &[]);
    assert_eq!(
        (scratch.words(), server.local(broken(&scratch))),
        ("y".into(), vec!["/gone.png".into(), "/y".into()])
    );
}

#[test]
fn bodies_are_unpacked_and_decoded_and_other_types_are_not_read() {
    // "badger" as one uncompressed brotli block.
    let brotli = [&[0x50, 0x00, 0x10][..], b"badger", &[0x03]].concat();
    let server = Server::new(&[(
        "/",
        &links(["/gzip", "/br", "/zstd", "/latin", "/radio", "/twice", "/lzw"]),
    )]);
    server.set("/gzip", Reply::html(gzip("otter")).with("Content-Encoding", "gzip"));
    server.set("/br", Reply::html(brotli).with("Content-Encoding", "br"));
    server.set(
        "/zstd",
        Reply::html(zstd::encode_all(&b"vole"[..], 1).unwrap()).with("Content-Encoding", "zstd"),
    );
    server.set(
        "/latin",
        Reply::file("TEXT/HTML; charset=ISO-8859-1", b"<meta charset=utf-8>caf\xe9")
            .with("X-Robots-Tag", "noindex"),
    );
    server.set("/radio", Reply::file("audio/mpeg", "noise").hanging());
    server.set("/twice", Reply::html(gzip(gzip("wren"))).with("Content-Encoding", "gzip, gzip"));
    server.set("/lzw", Reply::html([0x1f, 0x9d, 0x90]).with("Content-Encoding", "compress"));
    let scratch = crawl(&server, "/", &[]);
    assert_eq!(scratch.words(), "badger café otter vole wren");
    assert_eq!(server.local(skipped(&scratch)), ["/lzw encoding"]);
    assert_eq!(server.local(scratch.sql("SELECT Url FROM Pages WHERE Noindex")), ["/latin"]);
}

#[test]
fn a_redirect_loop_is_broken_and_a_long_chain_is_refused() {
    let server = Server::new(&[
        ("/", &links(["/a", "/10", "/111", "/nowhere"])),
        ("/0", "ten"),
        ("/100", "eleven"),
    ]);
    server.set("/a", Reply::redirect("/b"));
    server.set("/b", Reply::redirect("/a").with("Set-Cookie", "always=1"));
    server.set("/nowhere", Reply::status(301));
    for n in (1..=10).chain(101..=111) {
        server.set(&format!("/{n}"), Reply::redirect(&format!("/{}", n - 1)));
    }
    let scratch = crawl(&server, "/", &[]);
    assert_eq!(
        (scratch.words(), server.local(broken(&scratch))),
        ("ten".into(), vec!["/a".into(), "/nowhere".into()])
    );
    assert!(server.local(skipped(&scratch)).contains(&"/111 redirects".to_owned()));
}

#[test]
fn a_redirect_that_sets_a_cookie_is_followed_back() {
    let server = Server::new(&[("/", &links(["/inside"]))]);
    server.on("/inside", |request| {
        request.header("cookie").map_or(Reply::redirect("/consent"), |_| Reply::html("welcome"))
    });
    server.set("/consent", Reply::redirect("/inside").with("Set-Cookie", "ok=1"));
    for start in ["/", "/inside"] {
        let scratch = crawl(&server, start, &[]);
        assert_eq!((scratch.words().as_str(), broken(&scratch).len()), ("welcome", 0), "{start}");
    }
}

#[test]
fn a_source_that_fails_among_others_is_named_and_stays_listed() {
    let server = Server::new(&[("/docs/", "docs")]);
    let scratch = Scratch::new();
    let run = scratch.ok(&["crawl", &server.at("/docs/"), &server.at("/blgo/")]);
    assert!(run.stderr.contains("/blgo/ answers with status 404"), "{}", run.stderr);
    let skipped = server.local(scratch.rows(&["report", "skipped"]));
    assert_eq!(skipped, ["/blgo/|source|this source answers with status 404"]);
}
