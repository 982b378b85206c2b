//! A missing browser, and pages that misbehave.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{fs, thread};

use super::*;
use crate::support::server::links;

const BROWSERS: [&str; 5] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

/// A browser that notes the number and the user of each process that it starts as.
fn noting_browser(scratch: &Scratch) -> String {
    // It may run as another user.
    fs::set_permissions(scratch.dir(), fs::Permissions::from_mode(0o777)).unwrap();
    let folder = scratch.dir().display();
    let code = format!(
        "#!/bin/sh\necho $$ >> {folder}/pids\necho $(id -u) $(id -G) >> {folder}/users\n\
         exec chromium \"$@\"\n"
    );
    let path = scratch.write("browser", code);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path.display().to_string()
}

fn signal_latest_browser(pids: &std::path::Path, signal: &str) -> bool {
    let pids = fs::read_to_string(pids).unwrap();
    let kill = format!("kill -s {signal} {}", pids.lines().last().unwrap());
    Command::new("sh").args(["-c", &kill]).stderr(Stdio::null()).status().unwrap().success()
}

#[test]
fn a_missing_or_wrong_browser_is_one_error_and_leaves_no_file() {
    let scratch = Scratch::new();
    scratch.write("site/index.html", "a");
    let missing = scratch.error(&["crawl", "site", "--render", "--browser", "nowhere"]);
    assert!(
        missing.contains("nowhere") && missing.contains("apt-get install chromium"),
        "{missing}"
    );
    let wrong = scratch.error(&["crawl", "site", "--render", "--browser", "false"]);
    assert!(wrong.contains("did not start as Chromium"), "{wrong}");
    assert!(scratch.error(&["crawl", "site", "--wait-for", "main"]).contains("--render"));
    assert_eq!(scratch.files(), ["site"]);
}

/// Renders a folder with stand-ins for the usual browsers, and gives the result and the attempts.
/// Each stand-in fails, unless `google_chrome` is a command that starts a real browser.
fn with_stand_ins(google_chrome: &str, flags: &[&str]) -> (Output, Vec<String>) {
    let scratch = Scratch::new();
    fs::set_permissions(scratch.dir(), fs::Permissions::from_mode(0o777)).unwrap();
    let (folder, path) = (scratch.dir().display(), std::env::var("PATH").unwrap());
    for name in BROWSERS {
        let code = format!(
            "#!/bin/sh\nPATH='{path}'\n\
             case \"$*\" in *--no-sandbox*) echo {name} unsandboxed;; *) echo {name};; esac \
             >> {folder}/attempts\n{}\necho {name} is broken >&2\n",
            if name == "google-chrome" { google_chrome } else { "" }
        );
        fs::set_permissions(scratch.write(name, code), fs::Permissions::from_mode(0o755)).unwrap();
    }
    scratch.write("site/index.html", shell(&show("fine")));
    let mut command = scratch.command(&[&["crawl", "site", "--render"], flags].concat());
    command.env("PATH", format!("{folder}:{path}")).env_remove("CRAWLITE_BROWSER");
    let output = command.output().unwrap();
    let attempts = fs::read_to_string(scratch.dir().join("attempts")).unwrap();
    (output, attempts.lines().map(String::from).collect())
}

#[test]
#[cfg(target_os = "linux")]
fn the_error_names_each_browser_that_did_not_start() {
    let (output, attempts) = with_stand_ins("", &[]);
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    for name in BROWSERS {
        let cause = format!("/{name} did not start as Chromium or Chrome ({name} is broken)");
        assert!(error.contains(&cause), "{error}");
    }
    assert_eq!(attempts[..5], BROWSERS);
    // Only root makes this last attempt.
    assert!(attempts[5..].iter().all(|it| it == "chromium unsandboxed"), "{attempts:?}");
}

#[test]
fn a_typed_browser_is_the_only_one_tried() {
    let (output, attempts) = with_stand_ins("", &["--browser", "chrome"]);
    assert_eq!((output.status.code(), &*attempts[0]), (Some(2), "chrome"));
    assert!(attempts.iter().all(|it| it.split(' ').next() == Some("chrome")), "{attempts:?}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_next_browser_is_tried_and_is_asked_for_its_sandbox() {
    // The stand-in drops the sandbox itself, so that the test also runs in a container.
    let (output, attempts) = with_stand_ins("exec chromium --no-sandbox \"$@\"", &[]);
    assert!(output.status.success(), "{output:?}");
    assert_eq!(attempts, BROWSERS[..3]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_loops_asks_polls_or_fills_memory_costs_that_page_at_most() {
    let pages = [
        ("/loops", "for (;;);".to_owned()),
        ("/nags", "for (;;) alert('again')".to_owned()),
        ("/asks", format!("confirm('Sure?'); {}", show("asked"))),
        (
            "/polls",
            format!("setInterval(() => fetch('/news?' + Date.now()), 100); {}", show("polled")),
        ),
        ("/grows", "for (const all = [];;) all.push(new Array(1e6).fill(all))".to_owned()),
        ("/clings", format!("onpagehide = () => {{ for (;;); }}; {}", show("clung"))),
        ("/huge", "app.textContent = 'a'.repeat(200000)".to_owned()),
        ("/fine", show("fine")),
    ];
    let server = Server::new(&[("/", &links(pages.iter().map(|it| it.0))), ("*", "")]);
    pages.iter().for_each(|(path, code)| server.set(path, Reply::html(shell(code))));
    let scratch = render(&server, &["--timeout", "10", "--max-body", "100KB", "--no-sitemaps"]);
    assert_eq!(scratch.words(), "asked clung fine polled");
    let skipped =
        scratch.sql("SELECT Url, ErrorKind FROM Resources WHERE ErrorKind NOT NULL ORDER BY 1");
    assert_eq!(
        server.local(skipped),
        ["/grows|render", "/huge|too-large", "/loops|render", "/nags|render"]
    );
    let notes = server.local(scratch.rows(&["report", "script-errors"]));
    assert_eq!(notes[0], "/asks|a dialog was dismissed: Sure?");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_brings_the_browser_down_is_the_only_one_lost() {
    let scratch = Scratch::new();
    let server =
        Server::new(&[("/", &links(["/1", "/fatal", "/2", "/3"])), ("*", &shell(&show("fine")))]);
    server.set("/fatal", Reply::html(shell("fetch('/crash', {headers: {once: Math.random()}})")));
    let pids = scratch.dir().join("pids");
    server.on("/crash", move |_| {
        signal_latest_browser(&pids, "KILL");
        Reply::status(204)
    });
    let browser = noting_browser(&scratch);
    scratch.ok(&["crawl", &server.at("/"), "--render", "--browser", &browser, "--no-sitemaps"]);
    assert_eq!(server.local(scratch.pages()), ["/", "/1", "/2", "/3"]);
    assert_eq!(
        server.local(scratch.rows(&["report", "skipped"])),
        ["/fatal|render|the browser crashed"]
    );
    assert!(!scratch.sql("SELECT * FROM Crawls")[0].contains(&browser));
}

#[test]
#[ignore = "needs Chromium"]
fn the_browser_and_its_profile_are_gone_after_an_exit_and_after_a_kill() {
    let (scratch, temporary) = (Scratch::new(), Scratch::new());
    let server = Server::new(&[("/", &shell(&show("fine")))]);
    let browser = noting_browser(&scratch);
    let mut command =
        scratch.command(&["crawl", &server.at("/"), "-q", "--render", "--browser", &browser]);
    command.env("TMPDIR", temporary.dir());
    let pids = scratch.dir().join("pids");
    assert!(command.status().unwrap().success());
    assert!(temporary.files().is_empty() && !signal_latest_browser(&pids, "0"));

    let (sender, is_loading) = mpsc::channel();
    let sender = Mutex::new(sender);
    server.set("/", Reply::html(shell("fetch('/slow')")));
    server.on("/slow", move |_| {
        sender.lock().unwrap().send(()).ok();
        Reply::html("").hanging()
    });
    let mut crawl = command.spawn().unwrap();
    is_loading.recv().unwrap();
    // A stopped browser cannot notice that its pipe has closed.
    assert!(temporary.files().len() == 1 && signal_latest_browser(&pids, "STOP"));
    crawl.kill().unwrap();
    crawl.wait().unwrap();
    let is_gone = |_| {
        thread::sleep(Duration::from_millis(100));
        let pid = fs::read_to_string(&pids).unwrap().lines().last().unwrap().to_owned();
        // Where nothing reaps orphans, a dead process stays listed as a zombie.
        let state = Command::new("ps").args(["-o", "stat=", "-p", &pid]).output().unwrap().stdout;
        temporary.files().is_empty() && state.trim_ascii().first().is_none_or(|it| *it == b'Z')
    };
    assert!((0..600).any(is_gone));
}

#[test]
#[ignore = "needs Chromium"]
fn the_browser_never_runs_as_root() {
    let scratch = Scratch::new();
    let browser = noting_browser(&scratch);
    scratch.crawl_folder(
        &[("index.html", &shell(&show("fine")))],
        &["--render", "--browser", &browser],
    );
    assert_eq!(scratch.words(), "fine");
    let users = fs::read_to_string(scratch.dir().join("users")).unwrap();
    assert!(
        users.lines().count() > 0 && users.lines().all(|ids| !ids.starts_with("0 ")),
        "{users}"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn an_api_that_fails_on_any_host_keeps_the_stored_page_and_a_dead_tracker_does_not() {
    let (server, other) =
        (Server::new(&[("/", &links(["/far", "/near", "/tracked"]))]), Server::new(&[]));
    let data =
        |text: &str| Reply::file("text/plain", text).with("Access-Control-Allow-Origin", "*");
    let page = |api: &str| {
        Reply::html(shell(&format!(
            "fetch('{api}').then(it => it.ok ? it.text() : 'wrong', () => 'wrong')
             .then(text => app.innerHTML = text + '<input>')"
        )))
    };
    let tracked = |text| {
        Reply::html(shell(&format!(
            "fetch('{}/' + Date.now()); {}",
            other.at("/track"),
            show(text)
        )))
    };
    server.set("/near", page("/api"));
    server.set("/far", page(&other.at("/api")));
    server.set("/tracked", tracked("old"));
    server.set("/api", data("near"));
    other.set("/api", data("far"));
    other.set("/robots.txt", Reply::status(404));
    other.set("*", Reply::status(500));
    let scratch = render(&server, &["--retries", "0"]);
    assert_eq!(scratch.words(), "far near old");

    [&server, &other].into_iter().for_each(|host| host.set("/api", Reply::status(502)));
    server.set("/tracked", tracked("new"));
    // An outage may outlast a refresh, and other options have every page read again.
    for flags in [&["crawl"][..], &["crawl", "--max-body", "1MB"]] {
        assert!(scratch.ok(flags).stderr.contains("Skipped: 2 render"));
        assert_eq!(scratch.words(), "far near new");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_pages_cookie_goes_with_its_own_requests_only() {
    let server = Server::new(&[("/next", "next")]);
    let page = shell("fetch('/api').then(() => app.innerHTML = '<a href=/next>on</a><input>')");
    server.set("/", Reply::html(page).with("Set-Cookie", "visit=1"));
    server.set("/api", Reply::file("text/plain", ""));
    render(&server, &[]);
    let cookie = |path| server.asked(path)[0].header("cookie").map(str::to_owned);
    assert_eq!([cookie("/api"), cookie("/next")], [Some("visit=1".to_owned()), None]);
}

#[test]
#[ignore = "needs Chromium"]
fn scripts_get_no_hidden_file_and_nothing_outside_the_folder() {
    let scratch = Scratch::new();
    let paths =
        ["/open.txt", "/.git/config", "/%2Eenv", "/rewritten", "/outside.txt", "/alias.txt"];
    let page = shell(&format!(
        "Promise.all({paths:?}.map(path => fetch(path).then(it => it.text(), () => '')))
         .then(texts => app.innerHTML = texts.join(' ') + '<input>')"
    ));
    let link = |target, name| std::os::unix::fs::symlink(target, scratch.dir().join(name)).unwrap();
    for name in ["secret", "site/.git/config", "site/.env"] {
        scratch.write(name, "sesame");
    }
    link("../secret", "site/outside.txt");
    link(".env", "site/alias.txt");
    let files =
        [("index.html", &*page), ("open.txt", "open"), ("_redirects", "/rewritten /.env 200")];
    scratch.crawl_folder(&files, &["--render"]);
    assert_eq!(scratch.words(), "open");
}

#[test]
#[ignore = "needs Chromium"]
fn a_refresh_that_forgets_render_is_refused_and_one_that_declines_it_is_not() {
    let server = Server::new(&[("/", &shell(&show(&links(0..10)))), ("*", &shell(&show("fine")))]);
    let scratch = render(&server, &["--no-sitemaps"]);
    assert!(scratch.error(&["crawl", &server.url]).contains("repeat --render"));
    assert_eq!(scratch.pages().len(), 11);
    scratch.ok(&["crawl", "--no-render"]);
    assert_eq!(scratch.pages().len(), 1);
}
