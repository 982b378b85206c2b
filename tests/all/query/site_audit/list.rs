//! `crawl --list` and the audit `listed`.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

fn moved(to: &str) -> Reply {
    Reply::status(301).with("Location", to)
}

fn listed(scratch: &Scratch, server: &Server) -> Vec<String> {
    server.local(scratch.rows(&["report", "listed"]))
}

#[test]
fn each_address_is_judged_in_the_files_order_and_no_link_is_followed() {
    let page =
        links(["/unasked", "/good"]) + "<img src=/unasked><link rel=stylesheet href=/unasked>";
    let server =
        Server::new(&[("/caf%c3%a9", &page), ("/hidden", "<meta name=robots content=noindex>")]);
    let other = Server::new(&[("/", "Elsewhere")]);
    for (path, to) in [
        ("/good", "/caf%c3%a9"),
        ("/chain", "/good"),
        ("/loop", "/loop"),
        ("/dead", "/gone"),
        ("/away", &other.url),
    ] {
        server.set(path, moved(to));
    }
    server.set("/temporary", Reply::redirect("/hidden"));
    server.set("/a.pdf", Reply::file("application/pdf", "%PDF"));
    server.set("/robots.txt", Reply::file("text/plain", "User-agent: *\nDisallow: /private"));
    let lines =
        "/good,/café /away,/café /chain /temporary /hidden /dead /loop /a.pdf /private /good";
    let scratch = Scratch::new();
    scratch.write("old.csv", lines.split(' ').map(|it| server.at(it) + "\n").collect::<String>());
    assert!(
        scratch.ok(&["crawl", "--list", "old.csv"]).stderr.contains("10 URLs, 7 with a problem")
    );
    assert_eq!(
        other.local(listed(&scratch, &server)),
        [
            "/good|301|1|/caf%c3%a9|200|1|/caf%C3%A9|",
            "/away|301|1|/|200|1|/caf%C3%A9|wrong target",
            "/chain|301|2|/caf%c3%a9|200|1||chain",
            "/temporary|302|1|/hidden|200|0||temporary redirect",
            "/hidden|200|0|/hidden|200|0||not indexable",
            "/dead|301|1|/gone|404|||broken",
            "/loop|301|0|/loop|301|||broken",
            "/a.pdf|200|0|/a.pdf|200|||",
            "/private||0|/private||||not checked",
            "/good|301|1|/caf%c3%a9|200|1||",
        ]
    );
    assert_eq!(["/unasked", "/sitemap.xml", "/good"].map(|it| server.asked(it).len()), [0, 0, 1]);

    let run = scratch.exits(1, &["check"]);
    assert!(run.stderr.starts_with("7 findings: 7 listed"), "{}", run.stderr);
    assert!(run.stdout.contains(&format!("broken: 404 Not Found at {}", server.at("/gone"))));
    assert!(scratch.error(&["check", "orphans"]).contains("only the listed addresses"));
}

#[test]
fn a_list_as_people_save_it_gives_the_same_rows() {
    let server = Server::new(&[("*", "A page")]);
    let (a, b) = (server.at("/a,1"), server.at("/b"));
    let utf16 = format!("\u{feff}Old\tNew\r\n{a}\t\r\n{b}\t\r\n");
    let files = [
        ("plain.txt", format!("\u{feff}# Old addresses\r\n\r\n  {a}  \r\n{b}#top").into_bytes()),
        ("one.csv", format!("Address\n\"{a}\"\n{b} # a note\n").into()),
        ("clicks.csv", format!("sep=;\nRank;Top pages;Clicks\n1;{a};3\n;;\n2;{b};4\n").into()),
        ("excel.txt", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("rows.json", format!(r#"[{{"url": "{a}"}}, {{"url": "{b}"}}]"#).into()),
        ("paths.txt", b"/a,1\n/b\n".into()),
    ];
    let expected = ["/a,1|200|0|/a,1|200|1||", "/b|200|0|/b|200|1||"];
    let scratch = Scratch::new();
    files.iter().for_each(|(name, bytes)| drop(scratch.write(name, bytes)));
    scratch.ok(&["table", "rows.json", "-o", "book.xlsx"]);
    for name in files.iter().map(|it| it.0).chain(["book.xlsx"]) {
        let run = scratch.ok(&["crawl", "--list", name, "--replace", "--base-url", &server.url]);
        assert!(!run.stderr.contains("warning"), "{name}: {}", run.stderr);
        assert_eq!(listed(&scratch, &server), expected, "{name}");
    }
    let piped =
        scratch.run_with_input(&["crawl", "--list", "-", "--replace"], &format!("{a}\n{b}"));
    assert_eq!(piped.code, 0);
    scratch.ok(&["crawl"]);
    assert_eq!(listed(&scratch, &server), expected);
}

#[test]
fn the_lines_that_cannot_be_used_are_named_and_a_pass_says_so() {
    let server = Server::new(&[("*", "A page")]);
    let a = server.at("/a");
    let scratch = Scratch::new();
    scratch.write("old.csv", format!("Old,New\n\n/path\n{a},/a\nsee above\nhttp://\n{a},TBD\n"));
    let stderr = scratch.ok(&["crawl", "--list", "old.csv"]).stderr;
    for fault in [
        "line 3 is left out: '/path' is only a path; add --base-url",
        "line 5 is left out: 'see above'",
        "line 6 is left out: 'http://' is not a valid",
        "line 7 is not checked for where it lands: 'TBD'",
    ] {
        assert!(stderr.contains(fault), "{fault}: {stderr}");
    }
    assert!(scratch.ok(&["check", "listed"]).stderr.contains("Not checked: 4 lines of the list"));

    scratch.write("junk.txt", "tea\n");
    let error = scratch.error(&["crawl", "--list", "junk.txt", "--replace"]);
    assert!(error.contains("no address to request") && error.contains("line 1"), "{error}");
    assert!(scratch.error(&["crawl", "--list", "absent.txt"]).contains("cannot read absent.txt"));
    assert!(scratch.error(&["crawl", &a, "--list", "old.csv"]).contains("not both"));
    assert_eq!(listed(&scratch, &server).len(), 2);
    assert!(Scratch::sample().error(&["check", "listed"]).contains("crawl --list"));
}

#[test]
fn a_refresh_reads_the_file_again_and_may_find_every_address_broken() {
    let server = Server::new(&[("*", "A page")]);
    let scratch = Scratch::new();
    let write = |count| {
        let lines = (0..count).map(|number| server.at(&format!("/{number}\n")));
        scratch.write("old.txt", lines.collect::<String>())
    };
    write(30);
    scratch.ok(&["check", "--list", "old.txt", "--db", "web.db"]);
    write(31);
    server.set("*", Reply::status(404));
    scratch.ok(&["crawl"]);
    let rows = listed(&scratch, &server);
    assert!(rows.len() == 31 && rows.iter().all(|row| row.ends_with("|404|||broken")), "{rows:?}");
    let changes = scratch.rows(&["report", "finding-changes"]);
    assert_eq!(changes.iter().filter(|row| row.starts_with("listed|")).count(), 31);
}

#[test]
fn only_a_typed_base_url_gets_the_headers_and_a_password_stays_with_its_line() {
    let [first, own] = [(); 2].map(|()| Server::new(&[("/", "A page")]));
    let scratch = Scratch::new();
    let with_password = first.url.replace("//", "//ann:secret@");
    scratch.write("old.txt", format!("{with_password}\n{}\n", own.url));
    let got = |name| [&first, &own].map(|it| it.log().iter().any(|it| it.header(name).is_some()));
    let crawl = ["crawl", "--list", "old.txt", "-H", "X-Key: 1"];

    let stderr = scratch.ok(&crawl).stderr;
    assert!(stderr.contains("add --base-url") && !stderr.contains("secret"), "{stderr}");
    scratch.write("crawlite.toml", format!("[crawl]\nbase-url = '{}'", first.url));
    scratch.ok(&[&crawl[..], &["--allow-private"]].concat());
    assert_eq!(got("x-key"), [false, false]);

    scratch.ok(&[&crawl[..], &["--base-url", &own.url]].concat());
    assert_eq!((got("x-key"), got("authorization")), ([false, true], [true, false]));
    let bytes = std::fs::read(scratch.dir().join("web.db")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("secret"));
}

#[test]
fn a_page_that_only_forwards_is_a_redirect_and_a_temporary_one_if_it_waits() {
    let stub = |delay, to| format!("<meta http-equiv=refresh content='{delay}; url={to}'>");
    let server = Server::new(&[
        ("/now", &stub(0, "/new#part")),
        ("/later", &stub(3, "/new")),
        ("/ping", &stub(0, "/pong")),
        ("/pong", &stub(0, "/ping")),
        ("/new", "<p id=part>"),
    ]);
    let scratch = Scratch::new();
    scratch.write("old.csv", "/now,/new#part\n/later,/new\n/ping,/new");
    scratch.ok(&["crawl", "--list", "old.csv", "--base-url", &server.url]);
    let rows = listed(&scratch, &server);
    assert_eq!(
        rows[..2],
        ["/now|200|1|/new|200|1|/new#part|", "/later|200|1|/new|200|1|/new|temporary redirect"]
    );
    assert!(rows[2].ends_with("|broken"), "{rows:?}");
}

#[test]
fn a_410_may_be_what_is_expected() {
    let server = Server::new(&[("/here", "a")]);
    server.set("/gone", Reply::status(410));
    let scratch = Scratch::new();
    for (list, problems) in [
        ("/gone,410\n/here,410\n/lost,410", ",not gone,broken"),
        ("Old,New\n/gone,410 Gone\n/here,/here", ","),
        ("Old,Code,New\n/gone,410,\n/here,301,/here", ","),
        ("Page,Clicks\n/gone,410\n/here,410", "broken,"),
    ] {
        scratch.write("old.csv", list);
        scratch.ok(&["crawl", "--list", "old.csv", "--base-url", &server.url]);
        let rows = listed(&scratch, &server);
        let found: Vec<&str> = rows.iter().filter_map(|row| row.rsplit('|').next()).collect();
        assert_eq!(found.join(","), problems, "{list}");
    }
}
