//! Where credentials go, and where the crawler does not.

use super::{broken, crawl, skipped};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

#[test]
fn credentials_reach_their_own_host_and_nothing_else() {
    let other = Server::new(&[("/", "foreign")]);
    let server = Server::new(&[("/a", "a")]);
    server.set(
        "/",
        Reply::html(links(["/a", "/out", &other.url])).with("Set-Cookie", "session=sesame"),
    );
    server.set("/out", Reply::redirect(&other.at("/moved")));
    let source = server.url.replace("://", "://ann:open%20sesame@");
    let scratch = Scratch::new();
    let run = scratch.ok(&[
        "crawl",
        &source,
        "-H",
        "X-Token: sesame",
        "-H",
        "Cookie: given=sesame",
        "--check-external",
        "--user-agent",
        "bot",
    ]);

    let own = &server.asked("/a")[0];
    assert_eq!(own.header("authorization"), Some("Basic YW5uOm9wZW4gc2VzYW1l"));
    assert_eq!(
        (own.header("x-token"), own.header("cookie")),
        (Some("sesame"), Some("given=sesame; session=sesame"))
    );
    assert!(!other.asked("/moved").is_empty());
    for request in other.log() {
        assert_eq!(
            ["authorization", "x-token", "cookie", "user-agent"].map(|it| request.header(it)),
            [None, None, None, Some("bot")]
        );
    }
    let stored = std::fs::read(scratch.dir().join("web.db")).unwrap();
    assert!(!String::from_utf8_lossy(&stored).contains("sesame") && !run.stderr.contains("sesame"));
}

#[test]
fn a_start_that_moved_host_is_adopted_without_credentials() {
    let (other, server) = (Server::new(&[("/", &links(["/a"])), ("/a", "a")]), Server::new(&[]));
    server.set("/", Reply::redirect(&other.at("/")));
    let scratch = crawl(&server, "/", &["-H", "X-Token: sesame"]);
    assert_eq!(other.local(scratch.pages()), ["/", "/a"]);
    assert!(other.log().iter().all(|request| request.header("x-token").is_none()));
}

#[test]
fn errors_do_not_repeat_secrets() {
    let (scratch, server) = (Scratch::new(), Server::new(&[]));
    let source = server.url.replace("://", "://ann:sesame@");
    for args in [
        &["crawl", &source][..],
        &["crawl", &source, "-H", "sesame"],
        &["crawl", "http://ann:sesame@[bad"],
    ] {
        assert!(!scratch.error(args).contains("sesame"), "{args:?}");
    }
}

#[test]
fn private_addresses_are_refused_unless_a_source_is_on_one() {
    let private = Server::new(&[("*", "inside")]);
    let by_name = private.url.replace("127.0.0.1", "localhost");
    let by_number = private.url.replace("127.0.0.1", "2130706433");
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &links([&by_name, &by_number]))], &["--check-external"]);
    assert_eq!(
        skipped(&scratch),
        [format!("{}/ private", private.url), format!("{by_name}/ private")]
    );
    assert!(private.log().is_empty() && broken(&scratch).is_empty());

    scratch.crawl_folder(&[], &["--check-external", "--allow-private"]);
    assert_eq!(private.asked("/").len(), 2);
}

#[test]
fn a_password_in_a_scope_or_a_base_url_is_not_stored() {
    let server = Server::new(&[("/", "home")]);
    let secret = server.url.replace("://", "://user:hunter2@");
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &secret, "--scope", &secret, "--db", "http.db"]);
    scratch.crawl_folder(&[("index.html", "home")], &["--base-url", &secret]);
    for db in ["http.db", "web.db"] {
        let bytes = std::fs::read(scratch.dir().join(db)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"), "{db}");
    }
}

#[test]
fn a_header_without_its_quotes_is_not_echoed() {
    let (scratch, server) = (Scratch::new(), Server::new(&[("/", "home")]));
    for words in [
        &["Cookie:", "sid=sesame"][..],
        &["Authorization: Bearer", "sesame.example"],
        &["Authorization:", "Bearer", "sesame"],
        &["Cookie:", "sesame=http://h/"],
    ] {
        let error = scratch.error(&[&["crawl", &server.url, "-H"], words].concat());
        assert!(!error.contains("sesame") && error.contains("quote each header"), "{error}");
    }
}

#[test]
fn a_renewed_cookie_replaces_the_given_one() {
    let server = Server::new(&[("/a", "a")]);
    server.set("/", Reply::html(links(["/a"])).with("Set-Cookie", "sid=two; Path=/"));
    crawl(&server, "/", &["-H", "Cookie: sid=one; lang=en"]);
    assert_eq!(server.asked("/a")[0].header("cookie"), Some("sid=two; lang=en"));
}

#[test]
fn cookies_do_not_pile_up_past_what_servers_accept() {
    let server = Server::new(&[("/", &links(0..100))]);
    server.on("*", |request| match request.header("cookie") {
        Some(cookies) if cookies.len() > 8192 => Reply::status(400),
        _ => Reply::html("a").with("Set-Cookie", &format!("{:n>150}=1", &request.path[1..])),
    });
    assert_eq!(crawl(&server, "/", &["-H", "X-Token: 1"]).pages().len(), 101);
}

#[test]
fn sign_out_links_are_left_alone_only_with_a_login() {
    for (user, flags, is_skipped) in [
        ("", &["-H", "Cookie: sid=1"][..], true),
        ("ann:sesame@", &[], true),
        ("", &["-H", "Accept-Language: de"], false),
        ("", &[], false),
    ] {
        let server = Server::new(&[("/app/", &links(["/logout", "leave"])), ("*", "bye")]);
        server.set("/app/leave", Reply::redirect("?action=signout"));
        let (scratch, source) =
            (Scratch::new(), server.at("/app/").replace("//", &format!("//{user}")));
        scratch.ok(&[&["crawl", &source], flags].concat());
        let paths = ["/app/leave?action=signout", "/logout"];
        let expected = paths.iter().filter(|_| is_skipped).map(|path| format!("{path} sign-out"));
        assert_eq!(server.local(skipped(&scratch)), Vec::from_iter(expected));
        assert!(paths.iter().all(|path| server.asked(path).is_empty() == is_skipped));
        assert!(broken(&scratch).is_empty());
    }
}

#[test]
fn without_a_login_only_the_cookies_of_a_redirect_are_sent_on() {
    let server = Server::new(&[("/a", "a")]);
    server.set("/", Reply::redirect("/home").with("Set-Cookie", "gate=1"));
    server.set("/home", Reply::html(links(["/a"])).with("Set-Cookie", "trail=home"));
    crawl(&server, "/", &[]);
    assert_eq!(server.asked("/a")[0].header("cookie"), Some("gate=1"));
}

#[test]
fn a_password_that_a_page_repeats_is_masked_everywhere() {
    let server = Server::new(&[("/a", "a")]);
    let own = server.url.replace("://", "://ann:sesame@");
    let page = format!(
        "<title>{own}</title><meta property=og:url content={own}><link rel=stylesheet href=/s.css>\
         <h1>{own}</h1><a href=/a>a</a><a href={own}/a#gone>{own}/a</a><a href={own}/gone>b</a>\
         <a href=https://bob:hunter2@example.org/>https://bob:hunter2@example.org/</a>\
         <a href=ftp://eve:letmein@example.org/>c</a><a href=http://joe:swordfish@[bad>d</a>\
         <a href=http://joe:swordfisk@[bad>e</a><a href=/a?from={own}>f</a><a href=/a#{own}>g</a>\
         <code>postgres://user:password@host</code>"
    );
    server.set("/", Reply::html(page));
    server
        .set("/s.css", Reply::file("text/css", format!("p {{ background: url({own}/gone.png) }}")));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &own, "--extract", "links=a@href"]);
    let said = scratch.exits(1, &["check", "all"]).stdout;
    assert!(said.contains("-> http://ann:******@127.0.0.1"), "{said}");
    let stored = std::fs::read(scratch.dir().join("web.db")).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    for secret in ["sesame", "hunter2", "letmein", "swordfish"] {
        assert!(!stored.contains(secret) && !said.contains(secret), "{secret}");
    }
    // An example that is no link is the page's own text.
    assert!(stored.contains("user:password@host"));
}

#[test]
fn an_image_that_redirects_to_another_host_starts_no_session() {
    let server = Server::new(&[("/", "<img src=/media><a href=/a></a>"), ("/b", "b")]);
    let (sender, was_asked) = std::sync::mpsc::channel();
    server.on("/media", move |_| {
        sender.send(()).ok();
        Reply::redirect("https://cdn.example/a.png").with("Set-Cookie", "session=1")
    });
    let was_asked = std::sync::Mutex::new(was_asked);
    server.on("/a", move |_| {
        was_asked.lock().unwrap().recv().ok();
        Reply::html(links(["/a2"]))
    });
    server.set("/a2", Reply::html(links(["/b"])));
    crawl(&server, "/", &[]);
    assert_eq!(server.asked("/b")[0].header("cookie"), None);
}
