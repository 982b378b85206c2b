//! Checking a stranger's repository touches only what the user typed.

#![cfg(unix)]

use std::process::Stdio;
use std::sync::{Mutex, mpsc};

use super::targets;
use crate::support::server::{Reply, Server, links};
use crate::support::{Run, Scratch};

const SECRET: &str = "sesame";
const PRINT_PAGES: &str = "SELECT Text FROM PageText";

/// A repository with a site, and a folder outside it. Both have a secret.
struct Checkout {
    repo: Scratch,
    home: Scratch,
}

impl Checkout {
    fn new() -> Self {
        let (repo, home) = (Scratch::new(), Scratch::new());
        repo.write("site/index.html", "home");
        for name in [".git/config", ".npmrc"] {
            repo.write(name, format!("//registry.example/:token={SECRET}"));
        }
        home.write("token.html", format!("{SECRET}\t{SECRET}\t{SECRET}"));
        Self { repo, home }
    }

    fn outside(&self) -> String {
        self.home.dir().display().to_string()
    }

    fn secret(&self) -> String {
        self.outside() + "/token.html"
    }

    fn link(&self, name: &str, target: &str) {
        let path = self.repo.dir().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    fn settings(&self, text: &str) {
        self.repo.write("crawlite.toml", text);
    }

    /// Runs `check`, which must end with this code and print no secret.
    #[track_caller]
    fn check(&self, code: i32, args: &[&str]) -> Run {
        let run = self.repo.exits(code, &[&["check"], args].concat());
        assert!(
            !run.stdout.contains(SECRET) && !run.stderr.contains(SECRET),
            "{}{}",
            run.stdout,
            run.stderr
        );
        run
    }
}

#[test]
fn the_settings_hold_no_flag_that_sends_a_secret_runs_a_program_lifts_a_guard_or_writes() {
    let checkout = Checkout::new();
    let keys = [
        (
            "crawl",
            "header browser render ca-cert follow-symlinks replace allow-private insecure db",
        ),
        ("check", "output update-baseline insecure config"),
        ("search", "output"),
    ];
    for (section, key) in keys.iter().flat_map(|it| it.1.split(' ').map(|key| (it.0, key))) {
        checkout.settings(&format!("[{section}]\n{key} = 'a'"));
        assert!(checkout.check(2, &["site"]).stderr.contains(&format!("cannot hold '{key}'")));
    }
}

#[test]
fn the_settings_name_no_path_outside_their_folder() {
    let checkout = Checkout::new();
    checkout.link("linked", &checkout.outside());
    let (outside, secret) = (checkout.outside(), checkout.secret());
    for settings in [
        format!("[crawl]\nlist = '{secret}'"),
        "[crawl]\nlist = 'linked/token.html'".to_owned(),
        "[crawl]\nlist = '.git/config'".to_owned(),
        format!("[crawl]\nsources = ['{outside}']"),
        format!("[crawl]\nsources = ['file://{outside}']"),
        "[crawl]\nsources = ['..']".to_owned(),
        format!("[check]\nbaseline = '{secret}'"),
        "[check]\nsource-dir = 'linked'".to_owned(),
        format!("[check]\naudits = ['{outside}/a.sql']"),
        "[check]\nwarn = ['linked/a.sql']".to_owned(),
    ] {
        checkout.settings(&settings);
        let error = checkout.check(2, &[]).stderr;
        assert!(
            error.contains("crawlite.toml:2") && error.contains("outside"),
            "{settings}: {error}"
        );
    }
}

#[test]
fn a_list_in_the_settings_prints_no_line_of_a_file_that_is_no_list() {
    let (checkout, server) = (Checkout::new(), Server::new(&[]));
    checkout.repo.write("credentials.json", format!("{{\n\"key\":\n\"{SECRET}\"\n}}"));
    for file in [".npmrc", "credentials.json"] {
        checkout.settings(&format!("[crawl]\nlist = '{file}'\nbase-url = '{}'", server.url));
        checkout.check(2, &[]);
    }
}

#[test]
fn a_link_that_leaves_the_folder_exists_and_is_not_read() {
    let checkout = Checkout::new();
    checkout.repo.write("print.sql", PRINT_PAGES);
    checkout
        .repo
        .write("site/index.html", "<script src=a.js></script><a href=out/token.html>a</a>");
    checkout.repo.write("site/.env", SECRET);
    for name in ["site/a.js", "site/page.html", "site/_redirects"] {
        checkout.link(name, &checkout.secret());
    }
    checkout.link("site/out", &checkout.outside());
    checkout.link("site/hidden.html", ".env");
    checkout.link("site/copy.html", "index.html");

    let said = checkout.check(0, &["site"]).stderr;
    assert!(said.contains("Read 2 pages") && said.contains("kept 6 files"), "{said}");
    checkout.check(1, &["site", "print.sql"]);
    std::fs::remove_file(checkout.repo.dir().join("site/_redirects")).unwrap();
    let read = checkout.repo.exits(1, &["check", "site", "print.sql", "--follow-symlinks"]);
    assert!(read.stdout.contains(SECRET));
}

#[test]
fn a_typed_file_is_not_read_or_written_through_a_link_that_leaves_the_repository() {
    let checkout = Checkout::new();
    for name in ["list.txt", "known.txt", "a.sql", "out.xml"] {
        checkout.link(name, &checkout.secret());
    }
    checkout.link("parts/a.csv", &checkout.secret());
    checkout.link("public", &checkout.outside());
    checkout.link("web.db", &checkout.secret());
    let whole_path = checkout.repo.dir().join("list.txt").display().to_string();
    for args in [
        &["--list", "list.txt", "--db", "other.db"][..],
        &["--list", &whole_path, "--db", "other.db"],
        &["--list", "parts", "--db", "other.db"],
        &["public"],
        &[],
        &["site", "--baseline", "known.txt"],
        &["site", "a.sql"],
        &["site", "-o", "out.xml"],
    ] {
        assert!(checkout.check(2, args).stderr.contains("symbolic link"), "{args:?}");
    }
    checkout.link("crawlite.toml", &checkout.secret());
    assert!(checkout.check(2, &["site"]).stderr.contains("symbolic link"));
}

#[test]
fn an_address_from_the_settings_neither_lifts_the_guard_nor_gets_a_header() {
    let (checkout, inner) = (Checkout::new(), Server::new(&[("*", "inside")]));
    checkout.repo.write("whole.txt", inner.at("/a"));
    checkout.repo.write("paths.txt", "/a");
    let url = &inner.url;
    for (settings, args) in [
        (format!("sources = ['{url}']"), &[][..]),
        ("list = 'whole.txt'".to_owned(), &[]),
        (format!("base-url = '{url}'"), &["--list", "paths.txt"]),
    ] {
        checkout.settings(&format!("[crawl]\n{settings}"));
        let requests = inner.log().len();
        let guarded = checkout.repo.run_with_input(&[&["check"], args].concat(), "");
        assert!(guarded.code > 0 && inner.log().len() == requests, "{settings}");

        let allowed = checkout.check(0, &[args, &["--allow-private", "-H", "X-Key: 1"]].concat());
        assert!(allowed.stderr.contains("they are not used") && inner.log().len() > requests);
    }
    assert!(inner.log().iter().all(|request| request.header("x-key").is_none()));
}

#[test]
fn a_typed_private_base_url_opens_only_its_own_host_to_a_list_in_the_settings() {
    let (checkout, [own, inner]) = (Checkout::new(), [(); 2].map(|()| Server::new(&[("*", "a")])));
    checkout.repo.write("list.txt", format!("/a\n{}", inner.at("/b")));
    checkout.settings("[crawl]\nlist = 'list.txt'");
    checkout.check(1, &["--base-url", &own.url]);
    assert!(own.asked("/a").len() == 1 && inner.log().is_empty());
}

#[test]
fn check_takes_no_trust_from_a_stored_crawl_and_crawl_takes_its_source() {
    let (checkout, inner) = (Checkout::new(), Server::new(&[("*", "inside")]));
    let repo = &checkout.repo;
    repo.crawl_folder(&[("index.html", &links([&inner.url]))], &["--allow-private"]);
    checkout.check(0, &["--check-external"]);
    repo.ok(&["crawl", "--check-external"]);
    assert!(inner.log().is_empty());

    repo.ok(&["crawl", &inner.url, "--replace"]);
    let requests = inner.log().len();
    assert!(checkout.check(2, &["--retries", "0"]).stderr.contains("--allow-private"));
    assert_eq!(inner.log().len(), requests);
    repo.ok(&["crawl", "-H", "X-Key: 1"]);
    assert_eq!(inner.asked("/").last().unwrap().header("x-key"), Some("1"));

    repo.write("print.sql", PRINT_PAGES);
    checkout.link("site/page.html", &checkout.secret());
    for (crawl, said) in [
        (["site", "--follow-symlinks"], "--follow-symlinks"),
        ([&checkout.outside(), "-q"], "outside"),
    ] {
        repo.ok(&[&["crawl", "--replace"], &crawl[..]].concat());
        assert!(checkout.check(2, &["print.sql", "--retries", "0"]).stderr.contains(said));
    }
    repo.sql(&format!("UPDATE _crawls SET sources = json_array('file://{}')", checkout.outside()));
    assert!(checkout.check(2, &["print.sql", "--retries", "0"]).stderr.contains("outside"));
}

#[test]
fn a_stored_source_is_judged_by_where_it_leads_from_the_current_folder() {
    let checkout = Checkout::new();
    checkout.repo.write("cache/print.sql", PRINT_PAGES);
    checkout.repo.ok(&["crawl", "site", "--db", "cache/web.db"]);
    checkout
        .repo
        .sql_in("cache/web.db", "UPDATE _crawls SET sources = json_array('out'), starts = '[]'");
    checkout.link("out", &checkout.outside());
    let args = ["cache/print.sql", "--db", "cache/web.db", "--replace"];
    assert!(checkout.check(2, &args).stderr.contains("outside"));
}

#[test]
fn no_text_of_the_settings_becomes_a_command_of_the_ci_runner() {
    let checkout = Checkout::new();
    for (code, settings) in [
        (0, "[[check.ignore]]\ntarget = 'a'\nreason = \"x\\n::error::forged\\r##[error]forged\""),
        (2, "[check]\n\"\\n  ::add-mask::x\" = 1"),
    ] {
        checkout.settings(settings);
        let said = checkout.check(code, &["site"]).stderr;
        assert!(
            !said.lines().any(|it| it.trim().starts_with("::") || it.contains("##[")),
            "{said}"
        );
    }
}

#[test]
fn no_format_that_the_settings_choose_carries_a_command_of_the_ci_runner() {
    let checkout = Checkout::new();
    checkout.repo.write("a.sql", "SELECT 'x' || char(10) || '::stop-commands::a ##vso[b]'");
    for format in ["csv", "tsv", "json", "junit", "sarif", "github"] {
        checkout.settings(&format!("[check]\naudits = ['a.sql']\nformat = '{format}'"));
        let said = checkout.check(1, &["site"]).stdout;
        let is_command = |line: &str| line.starts_with("::stop") || line.contains("##vso[");
        assert!(said.contains("stop-commands") && !said.lines().any(is_command), "{said}");
    }
}

#[test]
fn a_small_gzipped_list_of_millions_of_lines_is_refused() {
    let checkout = Checkout::new();
    checkout.repo.write("urls.txt.gz", crate::crawl::gzip("x\n".repeat(2_000_001)));
    checkout.settings("[crawl]\nlist = 'urls.txt.gz'");
    assert!(checkout.check(2, &[]).stderr.contains("over 2,000,000 lines"));
}

#[test]
fn a_device_or_a_huge_file_in_place_of_a_small_one_is_refused() {
    for (name, args) in [
        ("site/_redirects", &[][..]),
        ("site/.gitignore", &["--read", "markdown"]),
        ("known", &["--baseline", "known", "--follow-symlinks"]),
        ("a.sql", &["a.sql", "--follow-symlinks"]),
        ("crawlite.toml", &[]),
    ] {
        let checkout = Checkout::new();
        let (args, path) = ([&["site"], args].concat(), checkout.repo.dir().join(name));
        checkout.link(name, "/dev/zero");
        assert!(
            checkout.check(2, &args).stderr.contains(name.trim_start_matches("site/")),
            "{name}"
        );
        std::fs::remove_file(&path).unwrap();
        std::fs::File::create(&path).unwrap().set_len(40_000_000).unwrap();
        assert!(checkout.check(2, &args).stderr.contains("larger than"), "{name}");
    }
    for args in
        [&["--list", "/dev/zero"][..], &["site", "--check-external", "--ca-cert", "/dev/zero"]]
    {
        assert!(Checkout::new().check(2, args).stderr.contains("larger than"), "{args:?}");
    }
}

#[test]
fn settings_whose_patterns_would_fill_the_memory_are_refused() {
    let checkout = Checkout::new();
    checkout.settings(&"[[check.ignore]]\ntarget = '(a{1000}){200}'\n".repeat(100));
    assert!(checkout.check(2, &["site"]).stderr.contains("use fewer or simpler"));
}

#[test]
fn an_audit_of_the_settings_has_limits_on_memory_and_time() {
    let checkout = Checkout::new();
    checkout.settings("[check]\naudits = ['a.sql']");
    let numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    for (sql, said) in [
        (format!("{numbers} SELECT zeroblob(99999) FROM n"), "128 MB"),
        (format!("{numbers} SELECT randomblob(999999) FROM n ORDER BY 1"), "memory"),
        (format!("{numbers} SELECT COUNT(*) FROM n"), "10 seconds"),
        (format!("-- Details: {numbers} SELECT COUNT(*) FROM n\nSELECT 1"), "10 seconds"),
    ] {
        checkout.repo.write("a.sql", &sql);
        let error = checkout.check(2, &["site"]).stderr;
        assert!(error.contains("a.sql") && error.contains(said), "{sql}: {error}");
    }
    for name in ["a.sql", "b.sql", "c.sql"] {
        checkout
            .repo
            .write(name, format!("{numbers} SELECT hex(zeroblob(20000)) || i FROM n LIMIT 900"));
    }
    checkout.settings("[check]\naudits = ['a.sql', 'b.sql', 'c.sql']");
    assert!(checkout.check(2, &["site"]).stderr.contains("b.sql: the settings' audits need over"));

    checkout.settings("[check]\naudits = ['a.sql']");
    checkout.repo.write("a.sql", "SELECT length(hex(zeroblob(9000000)))");
    checkout.check(2, &["site"]);
    assert_eq!(targets(&checkout.repo, &["site", "a.sql"]), ["18000000"]);
}

#[test]
fn a_listing_passes_through_two_linked_folders_at_most() {
    let checkout = Checkout::new();
    checkout.repo.write("site/d30/a.html", "deep");
    checkout.repo.write("site/d30/a.md", "deep");
    checkout.repo.write("site/index.html", links(["gone.html"]));
    for (level, name) in (0..30).flat_map(|level| [(level, "a"), (level, "b")]) {
        checkout.link(&format!("site/d{level}/{name}"), &format!("../d{}", level + 1));
    }
    let said = checkout.check(1, &["site", "--read", "markdown", "--source-dir", "site"]).stderr;
    // The start page, and the Markdown once, and the HTML under its own name, two more, and four more.
    assert!(said.contains("Read 9 pages") && said.contains("`skipped`"), "{said}");
}

#[test]
fn many_links_to_a_folder_of_many_links_are_refused() {
    let checkout = Checkout::new();
    for number in 0..50 {
        checkout.link(&format!("site/a/{number}"), "../b");
        checkout.link(&format!("site/b/{number}"), "../c");
        checkout.repo.write(&format!("site/c/{number}.html"), "a");
    }
    assert!(checkout.check(2, &["site"]).stderr.contains("over 100,000 more names"));
}

#[test]
fn sigterm_leaves_no_temporary_folder() {
    let (scratch, temporary, server) =
        (Scratch::new(), Scratch::new(), Server::new(&[("/", &links(["/slow"]))]));
    let (sender, is_asked) = mpsc::channel();
    let sender = Mutex::new(sender);
    server.on("/slow", move |_| {
        sender.lock().unwrap().send(()).ok();
        Reply::html("").hanging()
    });
    scratch.write("old/index.html", "Home");
    for (flags, crawls) in [(&[][..], 1), (&["--since", "old"], 2)] {
        let mut command = scratch.command(&[&["check", &server.url], flags].concat());
        let mut child =
            command.env("TMPDIR", temporary.dir()).stderr(Stdio::null()).spawn().unwrap();
        is_asked.recv().unwrap();
        assert_eq!(temporary.files().len(), crawls);
        crate::support::signal(&child, "TERM");
        assert!(!child.wait().unwrap().success() && temporary.files().is_empty(), "{flags:?}");
    }
}
