//! Whatever a page needs is either loaded or reported.

use super::*;
use crate::support::server::links;

/// A page whose module script can call `say` to fill it.
fn module(code: &str) -> String {
    let say = "const say = text => app.innerHTML = text + '<input>';";
    format!("<!doctype html><div id=app></div><script type=module>{say} {code}</script>")
}

#[test]
#[ignore = "needs Chromium"]
fn modules_of_every_type_workers_and_wasm_are_loaded() {
    let import = "import data from './d.json' with {type: 'json'};";
    let pages = [
        ("index.html", format!("{import} say(data.word)")),
        (
            "css.html",
            "import sheet from './s.css' with {type: 'css'}; say(sheet.rules[0].selectorText)"
                .into(),
        ),
        (
            "wasm.html",
            "await WebAssembly.instantiateStreaming(fetch('m.wasm')); say('wasm')".into(),
        ),
        (
            "worker.html",
            "new Worker('w.js', {type: 'module'}).onmessage = it => say(it.data)".into(),
        ),
    ]
    .map(|(name, code)| (name, module(&code)));
    let worker = format!("{import} postMessage(data.other)");
    let mut files = vec![
        ("d.json", r#"{"word": "json", "other": "worker"}"#),
        ("s.css", "css { color: red }"),
        ("m.wasm", "\0asm\u{1}\0\0\0"),
        ("w.js", &worker),
    ];
    files.extend(pages.iter().map(|(name, page)| (*name, &**page)));
    let scratch = Scratch::new();
    scratch.crawl_folder(&files, &["--render"]);
    assert_eq!(scratch.words(), "css json wasm worker");
    assert_eq!(scratch.rows(&["report", "script-errors"]), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_missing_json_module_fails_the_check() {
    let scratch = Scratch::new();
    scratch.write("site/index.html", module("import data from './d.json' with {type: 'json'}"));
    let run = scratch.exits(1, &["check", "site", "--render"]);
    assert!(run.stdout.contains("d.json"), "{}", run.stdout);
}

#[test]
#[ignore = "needs Chromium"]
fn what_a_page_may_need_and_does_not_get_is_reported() {
    let other = Server::new(&[("*", "")]);
    let api = other.at("");
    let post = |path, mode| {
        format!("fetch('{api}{path}', {{method: 'POST', mode: '{mode}'}}).catch(() => {{}});")
    };
    let harmless =
        "navigator.sendBeacon('/seen'); new FontFace('a', 'url(/a.woff)').load().catch(() => {});
                    new Audio('/a.mp3'); navigator.serviceWorker.register('/w.js');";
    let cases = [
        ("/api", post("/search", "cors"), "a POST to 127.0.0.1:"),
        ("/cors", format!("fetch('{api}/d?at=1').catch(() => {{}})"), "/d' from origin"),
        ("/events", "new EventSource('/live')".into(), "an event stream to /live was not"),
        ("/quiet", post("/hit", "no-cors") + &post("/tracker", "cors") + harmless, ""),
        ("/shared", "new SharedWorker('/w.js')".into(), "shared worker"),
        ("/socket", "new WebSocket(`ws://${location.host}/live`)".into(), "a socket to /live"),
        ("/type", "import './notes'".into(), "MIME type"),
        ("/waits", "await navigator.serviceWorker.ready".into(), "still empty"),
    ];
    let server = Server::new(&[("/", &links(cases.iter().map(|it| it.0))), ("/notes", "")]);
    server.set("/w.js", script(""));
    for (path, code, _) in &cases {
        server.set(path, Reply::html(module(&format!("{code}; say('done')"))));
    }
    let scratch = render(&server, &["--exclude", "tracker"]);
    let rows = server.local(scratch.rows(&["report", "script-errors"]));
    let expected: Vec<_> = cases.iter().filter(|(.., message)| !message.is_empty()).collect();
    assert_eq!(rows.len(), expected.len(), "{rows:#?}");
    for (row, (path, _, message)) in rows.iter().zip(expected) {
        assert!(row.starts_with(path) && row.contains(message), "{rows:#?}");
    }
    assert!(server.asked("/live").is_empty());
}
