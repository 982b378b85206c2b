//! What is stored of a rendered page.

use super::*;

#[test]
#[ignore = "needs Chromium"]
fn every_page_of_a_tab_is_visible_and_gets_its_animation_frames() {
    let code = "new IntersectionObserver(() => requestAnimationFrame(() => {
        app.innerHTML = `${document.visibilityState} ${innerWidth} <a href=/next></a>`;
    })).observe(app)";
    let server = Server::new(&[("/", &shell(code)), ("/next", &shell(code))]);
    let counts = render(&server, &[]).sql("SELECT Word, Pages FROM Wordcounts ORDER BY 1");
    assert_eq!(counts, ["1280|2", "visible|2"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_is_too_busy_to_change_has_not_settled() {
    let code = format!(
        "{} const {{ port1, port2 }} = new MessageChannel(); let steps = 0;
         port1.onmessage = () => {{
             if (++steps > 3) {{ {} return }}
             for (const end = Date.now() + 800; Date.now() < end; );
             port2.postMessage(0);
         }};
         onload = () => port2.postMessage(0);",
        show("loading"),
        show("done")
    );
    assert_eq!(render(&Server::new(&[("/", &shell(&code))]), &[]).words(), "done");
}
use crate::support::server::links;

#[test]
#[ignore = "needs Chromium"]
fn text_and_links_come_from_requests_timers_modules_workers_and_shadow_roots() {
    let page = r#"<!doctype html><html lang=de><div id=a></div><div id=b></div><div id=c></div>
        <div id=d></div><div id=e></div><noscript>enable scripts</noscript><img src=gone.png onerror=this.remove()>
        <script type=module src=main.js></script>"#;
    let main = r#"fetch('data.json').then(it => it.json()).then(it => a.innerHTML = it);
        setTimeout(() => b.textContent = 'später', 700);
        import('./chunk.js');
        new Worker('worker.js').onmessage = event => d.textContent = event.data;
        e.attachShadow({mode: 'open'}).innerHTML = '<a href=next.html>shadow</a>';"#;
    let scratch = Scratch::new();
    let files = [
        ("index.html", page),
        ("main.js", main),
        ("data.json", r#""<a href=gone.html>fetched</a>""#),
        ("chunk.js", "c.textContent = 'imported'"),
        ("worker.js", "fetch('word.txt').then(it => it.text()).then(postMessage)"),
        ("word.txt", "worked"),
        ("next.html", "<p>grüße"),
    ];
    scratch.crawl_folder(&files, &["--render"]);
    assert_eq!(scratch.words(), "fetched grüße imported shadow später worked");
    assert_eq!(broken(&scratch), ["index.html gone.html", "index.html gone.png"]);
    assert_eq!(scratch.sql("SELECT DISTINCT Line, Col FROM LinkDetails"), ["|"]);
    assert_eq!(scratch.sql("SELECT Lang FROM Pages WHERE Url = 'index.html'"), ["de"]);
}

#[test]
#[ignore = "needs Chromium"]
fn failed_requests_are_broken_links_and_uncaught_errors_are_listed() {
    let other = Server::new(&[]);
    let code = format!(
        "{} fetch('/lost.json'); Promise.reject(new Error('no luck')); nothing()",
        show("fine")
    );
    let page = format!("{}<script src={}></script>", shell(&code), other.at("/cdn.js"));
    let server = Server::new(&[("/", &page)]);
    let scratch = render(&server, &[]);
    let mut found = other.local(server.local(broken(&scratch)));
    found.sort();
    assert_eq!(found, ["/ /cdn.js", "/ /lost.json"]);
    assert_eq!(
        server.local(scratch.rows(&["report", "script-errors"])),
        ["/|Error: no luck", "/|ReferenceError: nothing is not defined"]
    );
    assert!(scratch.exits(1, &["check"]).stderr.contains("may have left 1 page unfinished"));
}

#[test]
#[ignore = "needs Chromium"]
fn routes_in_the_fragment_are_pages_with_anchors_of_their_own() {
    let home =
        links(["#/", "#/tea?id=green", "#/tea?id=blue", "#!/old", "http://other.invalid/#/x"]);
    let code = format!(
        "if (location.hash == '#/tea') {{ {} }} else if (location.hash) {{ {} }} else {{ {} }}",
        show("<h1 id=green>oolong</h1><a href=#green></a>"),
        show("hashbang"),
        show(&home)
    );
    let server = Server::new(&[("/", &shell(&code))]);
    let scratch = render(&server, &[]);
    assert_eq!(server.local(scratch.pages()), ["/", "/#!/old", "/#/tea"]);
    assert_eq!(server.asked("/").len(), 1);
    assert_eq!(
        server.local(scratch.sql("SELECT Url, Word FROM Keywords ORDER BY 1")),
        ["/#!/old|hashbang", "/#/tea|oolong"]
    );
    assert_eq!(server.local(scratch.rows(&["report", "broken-anchors"])), ["/|/#/tea|blue"]);
    assert_eq!(
        scratch.sql("SELECT Link FROM Hyperlinks WHERE Link LIKE '%other%'"),
        ["http://other.invalid/"]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_folders_pages_are_loaded_at_the_addresses_that_visitors_use() {
    let page = shell("app.innerHTML = '<input>at' + location.pathname.replaceAll(/\\W/g, '_')");
    let scratch = Scratch::new();
    let files = [("index.html", &*page), ("a/index.html", &page), ("b.html", &page)];
    scratch.crawl_folder(&files, &["--render", "--clean-urls"]);
    assert_eq!(scratch.words(), "at_ at_a_ at_b");
}

#[test]
#[ignore = "needs Chromium"]
fn no_page_sees_what_an_earlier_one_stored() {
    let code = "const seen = localStorage.a || sessionStorage.a || document.cookie || name;
        localStorage.a = sessionStorage.a = name = 'x'; document.cookie = 'a=1';
        app.innerHTML = '<a href=/1></a><a href=/2></a>' + (seen ? 'stale' : 'fresh')";
    let scratch = render(&Server::new(&[("*", &shell(code))]), &["-c", "1", "--no-sitemaps"]);
    assert_eq!((scratch.pages().len(), scratch.words()), (3, "fresh".to_owned()));
}

#[test]
#[ignore = "needs Chromium"]
fn a_shared_script_and_style_are_requested_once_in_a_run() {
    let page = "<div id=app></div><link rel=stylesheet href=/a.css><script src=/lib.js></script>";
    let server = Server::new(&[("/", page), ("/1", page), ("/2", page), ("/3", page)]);
    server.set("/lib.js", script(&show(&links(["/1", "/2", "/3"]))));
    server.set("/a.css", Reply::file("text/css", "p { background: url(gone.png) }"));
    let scratch = render(&server, &[]);
    assert_eq!(scratch.pages().len(), 4);
    assert_eq!((server.asked("/lib.js").len(), server.asked("/a.css").len()), (1, 1));
    assert_eq!(server.local(broken(&scratch)), ["/a.css /gone.png"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_refresh_renders_again_although_the_document_has_not_changed() {
    let server = Server::new(&[]);
    let page = shell("fetch('/data').then(it => it.text()).then(it => app.innerHTML = it)");
    server.on("/", move |request| match request.header("if-none-match") {
        Some(_) => Reply::status(304),
        None => Reply::html(&page).with("ETag", "\"1\""),
    });
    server.set("/data", Reply::file("text/plain", "<input>before"));
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.at("/")]);
    scratch.ok(&["crawl", "--render"]);
    assert_eq!(scratch.words(), "before");
    assert!(scratch.ok(&["crawl"]).stderr.contains("No page has changed"));

    server.set("/data", Reply::file("text/plain", "<a href=/gone>after</a>"));
    scratch.ok(&["crawl"]);
    scratch.ok(&["crawl", &server.at("/"), "--render", "--db", "fresh.db"]);
    assert_eq!(scratch.words(), "after");
    assert_eq!(scratch.snapshot("web.db"), scratch.snapshot("fresh.db"));
}

#[test]
#[ignore = "needs Chromium"]
fn wait_for_outlasts_a_quiet_network_and_a_page_without_a_match_is_skipped() {
    let late =
        format!("setTimeout(() => {{ {} }}, 2500)", show("<a class=done href=/never>late</a>"));
    let server = Server::new(&[("/", &shell(&late)), ("/never", "<p>plain")]);
    let scratch = render(&server, &["--wait-for", ".done", "--timeout", "8"]);
    assert_eq!(scratch.words(), "late");
    assert_eq!(
        server.local(scratch.rows(&["report", "skipped"])),
        ["/never|render|nothing matched --wait-for within 8 s"]
    );
    assert!(scratch.error(&["crawl", "--wait-for", "p >"]).contains("not a CSS selector"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_refresh_keeps_the_pages_that_a_failing_script_would_have_lost() {
    let page = "<div id=app></div><script src=/app.js></script>";
    let server = Server::new(&[("/", &links(["/app"])), ("/app", page), ("/behind", "<p>behind")]);
    server.set("/app.js", script(&show("<a href=/behind>built</a>")));
    let scratch = render(&server, &["--retries", "0"]);
    server.set("/app.js", Reply::status(500));
    scratch.ok(&["crawl"]);
    assert_eq!(scratch.words(), "behind built");
    assert!(scratch.rows(&["report", "skipped"])[0].contains("/app.js, which is failing"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_resumed_crawl_ends_as_a_fresh_one_does() {
    let other = Server::new(&[]);
    let code = format!("fetch('{}'); {}", other.at("/lost.json"), show(&links(["/1", "/2"])));
    let server = Server::new(&[("/", &shell(&code)), ("/1", "<p>one"), ("/2", "<p>two")]);
    let scratch = render(&server, &["--max-pages", "2"]);
    scratch.ok(&["crawl", "--max-pages", "9"]);
    assert_eq!(server.asked("/1").len(), 1);
    scratch.ok(&["crawl", &server.at("/"), "--render", "--db", "fresh.db"]);
    assert_eq!(scratch.snapshot("web.db"), scratch.snapshot("fresh.db"));
    assert_eq!(other.local(server.local(broken(&scratch))), ["/ /lost.json"]);
}

#[test]
#[ignore = "needs Chromium"]
fn files_that_docsify_only_looks_for_are_no_broken_links() {
    let files = "['_404.md', 'a/_sidebar.md', '_sidebar.md', '_navbar.md']";
    let page = shell(&format!("{files}.forEach(it => fetch(it)); {}", show("fine")));
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &page), ("_sidebar.md", "")], &["--render"]);
    assert_eq!(broken(&scratch), ["index.html _navbar.md"]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_address_that_a_200_rule_serves_is_a_page_of_its_own() {
    let code = format!("{} app.append(location.pathname)", show("<a href=/app/prices></a>"));
    let scratch = Scratch::new();
    let files = [("index.html", &*shell(&code)), ("_redirects", "/app/* /index.html 200")];
    scratch.crawl_folder(&files, &["--render"]);
    assert_eq!(scratch.pages(), ["app/prices", "index.html"]);
    assert_eq!(scratch.sql("SELECT Url FROM Keywords WHERE Word = 'prices'"), ["app/prices"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_listed_route_is_a_page_of_its_own_and_can_be_where_a_redirect_leads() {
    let server =
        Server::new(&[("/", &shell("app.innerHTML = location.hash.slice(2) + '<input>'"))]);
    server.set("/old", Reply::redirect("/#/guide"));
    server.set("/astray", Reply::redirect("/#/other"));
    let scratch = Scratch::new();
    let lines =
        ["/#/news,/#/news", "/old,/#/guide", "/astray,/#/guide"].map(|line| server.at(line));
    scratch.write("old.csv", lines.join("\n"));
    scratch.ok(&["crawl", "--list", "old.csv", "--render"]);
    assert_eq!(scratch.words(), "guide news other");
    let rows = scratch.rows(&["report", "listed"]);
    let problems: Vec<_> = rows.iter().filter_map(|row| row.rsplit('|').next()).collect();
    assert_eq!(problems, ["", "temporary redirect", "wrong target"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_folders_catch_all_is_probed_for_its_error_page() {
    let app = shell(
        "app.innerHTML = { '/': '<a href=/good>a</a> <a href=/typo>b</a>', '/good': 'Good<input>' }
             [location.pathname] ?? 'Nothing is here, so try the search<input>'",
    );
    let scratch = Scratch::new();
    scratch
        .crawl_folder(&[("index.html", &app), ("_redirects", "/* /index.html 200")], &["--render"]);
    assert!(scratch.ok(&["check", "soft-404s"]).stderr.contains("add --probe-404"));
    scratch.ok(&["crawl", "--probe-404"]);
    assert_eq!(scratch.rows(&["report", "soft-404s"]), ["typo"]);
}
