//! A page cannot go round the crawl's rules. Every server here is the test's own, on loopback.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::time::Duration;

use super::*;
use crate::support::server::links;

#[test]
#[ignore = "needs Chromium"]
fn nothing_that_a_page_does_reaches_a_private_address() {
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (host, udp_host) = (tcp.local_addr().unwrap(), udp.local_addr().unwrap());
    let url = format!("http://{host}");
    let from_worker =
        format!("fetch('{url}/w'); new WebSocket('ws://{host}/'); importScripts('{url}/i.js')");
    let attempts = [
        format!("fetch('{url}/fetch')"),
        format!("fetch('{url}/keep', {{keepalive: true, mode: 'no-cors'}})"),
        format!("import('{url}/module.js')"),
        format!("new WebSocket('ws://{host}/')"),
        format!("new WebTransport('https://{udp_host}/')"),
        format!("new EventSource('{url}/events')"),
        format!("navigator.sendBeacon('{url}/beacon')"),
        format!("onpagehide = () => navigator.sendBeacon('{url}/bye')"),
        "new Worker('worker.js')".to_owned(),
        "new SharedWorker('worker.js')".to_owned(),
        format!("new SharedWorker(URL.createObjectURL(new Blob([{from_worker:?}])))"),
        "ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, 'worker.js')"
            .to_owned(),
        format!("open('{url}/popup')"),
        format!(
            "Object.assign(document.createElement('a'), {{href: '{url}/file', download: 'f'}}).click()"
        ),
        format!("location = '{url}/away'"),
        format!(
            "const rtc = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{udp_host}'}},
                 {{urls: 'turn:{host}?transport=tcp', username: 'a', credential: 'b'}}]}});
             rtc.createDataChannel('a'); rtc.setLocalDescription()"
        ),
    ];
    let markup = format!(
        r#"<iframe src={url}/frame></iframe><object data={url}/object></object><img src={url}/a.png>
        <iframe sandbox=allow-scripts srcdoc="<script>fetch('{url}/inner')</script>"></iframe>
        <video autoplay src={url}/a.mp4></video><link rel=preconnect href={url}>
        <link rel=prefetch href={url}/next><link rel=stylesheet href={url}/a.css>
        <script type=speculationrules>{{"prefetch": [{{"urls": ["{url}/ahead"]}}]}}</script>"#
    );
    let scratch = Scratch::new();
    for (number, attempt) in attempts.iter().enumerate() {
        let code = format!("{} setTimeout(() => {{}}, 1000); {attempt}", show("ran"));
        scratch.write(&format!("site/{number}.html"), shell(&code));
    }
    scratch.crawl_folder(&[("index.html", &markup), ("worker.js", &from_worker)], &["--render"]);

    assert_eq!(
        scratch.sql("SELECT Freq FROM Wordcounts WHERE Word = 'ran'"),
        [attempts.len().to_string()]
    );
    assert!(scratch.rows(&["report", "skipped"]).iter().any(|it| it.contains("/fetch|private|")));
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(udp.recv(&mut [0; 2048]).unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
#[ignore = "needs Chromium"]
fn frames_popups_and_script_navigation_obey_robots_txt_and_nothing_is_submitted() {
    let actions = [
        ("/frame", "app.innerHTML = '<iframe src=/no/frame></iframe>'"),
        ("/popup", "open('/popup-target')"),
        ("/leaves", "location.replace('/no/away')"),
        ("/moves", "location = '/new'"),
        ("/form", "app.innerHTML = '<form id=f action=/sent><input name=a></form>'; f.submit()"),
        ("/post", "fetch('/posted', {method: 'POST', body: 'a'}); navigator.sendBeacon('/beacon')"),
        (
            "/file",
            "Object.assign(document.createElement('a'), {href: '/saved', download: 'f'}).click()",
        ),
        ("/reload", "location.reload()"),
        ("/skip", "fetch('/excluded')"),
    ];
    let server = Server::new(&[("/", &links(actions.map(|it| it.0))), ("/new", "<p>arrived")]);
    server.set("/robots.txt", Reply::file("text/plain", "User-agent: *\nDisallow: /no/"));
    actions.iter().for_each(|(path, code)| server.set(path, Reply::html(shell(code))));
    let scratch = render(&server, &["--exclude", "excluded"]);

    let mut expected = [&["/", "/new"][..], &actions.map(|it| it.0)].concat();
    expected.sort_unstable();
    assert_eq!(asked(&server), expected);
    assert_eq!(server.local(scratch.pages()), expected);
    let refused =
        scratch.sql("SELECT Url, ErrorKind FROM Resources WHERE ErrorKind NOT NULL ORDER BY 1");
    assert_eq!(
        server.local(refused),
        ["/excluded|excluded", "/no/away|robots", "/no/frame|robots"]
    );
    let forwards =
        scratch.sql("SELECT Url, Link FROM LinkDetails WHERE Kind = 'refresh' ORDER BY 1");
    assert_eq!(server.local(forwards), ["/leaves|/no/away", "/moves|/new"]);
}

#[test]
#[ignore = "needs Chromium"]
fn credentials_and_cookies_stay_with_their_host_across_a_redirect() {
    let other = Server::new(&[]);
    other.set("/lib.js", script(&show("loaded")));
    let server = Server::new(&[]);
    server.set(
        "/",
        Reply::html("<div id=app></div><script src=/own.js></script>").with("Set-Cookie", "id=7"),
    );
    server.set("/own.js", Reply::redirect(&other.at("/lib.js")));
    let scratch = render(&server, &["-H", "X-Token: secret"]);
    assert_eq!(scratch.words(), "loaded");
    let secrets = |it: &crate::support::server::Request| {
        [it.header("x-token"), it.header("cookie")].map(Option::unwrap_or_default).join("|")
    };
    assert_eq!(server.asked("/own.js").iter().map(secrets).collect::<Vec<_>>(), ["secret|id=7"]);
    assert_eq!(other.log().iter().map(secrets).collect::<Vec<_>>(), ["|"]);
    assert!(other.log()[0].header("user-agent").unwrap().starts_with("crawlite/"));
}

#[test]
#[ignore = "needs Chromium"]
fn a_pages_requests_keep_to_the_rate_and_their_wait_is_not_the_pages_time() {
    let code = format!(
        "Promise.all([...'abcdefgh'].map(it => fetch('/' + it))).then(() => {{ {} }})",
        show("all")
    );
    let server = Server::new(&[("/", &shell(&code)), ("*", "data")]);
    let scratch = render(&server, &["--rate", "1", "--timeout", "5", "--no-sitemaps"]);
    assert_eq!(scratch.words(), "all");
    // The eight requests start after the page has arrived, and have seven gaps between them.
    let last = server.log().iter().map(|request| request.at).max().unwrap();
    assert!(last - server.asked("/")[0].at >= Duration::from_secs(7));
}

#[test]
#[ignore = "needs Chromium"]
fn a_graphql_query_is_sent_and_a_mutation_is_not() {
    let api = Server::new(&[]);
    let allowed = |reply: Reply| {
        reply.with("Access-Control-Allow-Origin", "*").with("Access-Control-Allow-Headers", "*")
    };
    api.set("/read", allowed(Reply::file("text/plain", "<input>answered")));
    let code = format!(
        "const post = (url, query) => fetch(url, {{method: 'POST', body: JSON.stringify({{query}}),
             headers: {{'Content-Type': 'application/json'}}}});
         post('{}', '{{ posts }}').then(it => it.text()).then(it => app.innerHTML = it);
         post('/write', 'mutation {{ drop }}').catch(() => {{}})",
        api.at("/read")
    );
    let server = Server::new(&[("/", &shell(&code))]);
    let scratch = render(&server, &[]);
    assert_eq!((scratch.words(), asked(&server)), ("answered".to_owned(), vec!["/".to_owned()]));
    let sent = api.asked("/read").pop().unwrap();
    assert_eq!((&*sent.method, sent.header("content-length")), ("POST", Some("21")));
    assert_eq!(
        server.local(scratch.rows(&["report", "script-errors"])),
        ["/|a POST to /write was not sent, since it could change data"]
    );
}
