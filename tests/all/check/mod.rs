//! `check` as the one step of a CI job.

mod every_link;
mod exceptions;
mod formats;
mod hosts;
mod other_hosts;
mod publishing;
mod redirects_file;
mod settings;
mod source_dir;
mod strangers;

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

const INDEX: &str = "<nav><a href=guide.html>Guide</a></nav>\n\
                     <a href=./guide.html#instal>how to set up</a>\n\
                     <a href=old/>the old notes</a>";

/// A folder `site` with these files.
fn site(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    files.iter().for_each(|(name, content)| drop(scratch.write(&format!("site/{name}"), content)));
    scratch
}

/// One broken anchor on line 2, and one broken link on line 3.
fn faulty_site() -> Scratch {
    site(&[("index.html", INDEX), ("guide.html", "<h2 id=install>Install</h2>")])
}

/// The targets of a `check`'s findings.
#[track_caller]
pub(crate) fn targets(scratch: &Scratch, args: &[&str]) -> Vec<String> {
    let run = scratch.run_with_input(&[&["check"], args, &["-f", "jsonl"]].concat(), "");
    assert!(run.code < 2, "{args:?}: {}", run.stderr);
    let target = |line| {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        row["Target"].as_str().unwrap().to_owned()
    };
    run.stdout.lines().map(target).collect()
}

#[test]
fn one_step_names_the_very_link_and_leaves_no_file() {
    let scratch = faulty_site();
    let temporary = Scratch::new();
    let output =
        scratch.command(&["check", "site"]).env("TMPDIR", temporary.dir()).output().unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        shown.contains("from index.html:2:1 \"how to set up\" -> ./guide.html#instal"),
        "{shown}"
    );
    assert!(shown.contains("from index.html:3:1 \"the old notes\" -> old/"), "{shown}");
    assert_eq!((scratch.files(), temporary.files()), (vec!["site".to_owned()], vec![]));
}

#[test]
fn one_step_finds_what_a_stored_crawl_does_whatever_the_audits_read() {
    let long = format!("<title>T</title><h1>H</h1><p>{}<h3 id=end>End</h3>", "word ".repeat(400));
    let index =
        format!("{long}<a href=a.html#end>a</a> <a href=b.html#no>b</a> <a href=gone>c</a>");
    let scratch = site(&[("index.html", &index), ("a.html", &long), ("b.html", &long)]);
    scratch.write("word.sql", "SELECT Url FROM Keywords WHERE Word = 'word'");
    scratch.write("text.sql", "SELECT Url FROM PageText WHERE Text LIKE '%End%'");
    scratch.ok(&["crawl", "site"]);
    for audits in [&[][..], &["all"], &["word.sql"], &["text.sql"]] {
        let stored = scratch.exits(1, &[&["check"], audits].concat());
        let one_step = scratch.exits(1, &[&["check", "site"], audits].concat());
        assert_eq!(one_step.stdout, stored.stdout);
    }
}

#[test]
fn one_step_follows_sound_links_again_when_a_limit_makes_it_start_over() {
    let page = |n: usize| {
        let to = |m: usize| format!("<a href={m}.html>on</a>");
        (format!("{n}.html"), (0..=n + 3).map(to).chain([to(100 + n)]).collect::<String>())
    };
    let pages: Vec<_> = (0..40).map(page).chain([("index.html".into(), page(0).1)]).collect();
    let scratch = site(&pages.iter().map(|(name, html)| (&**name, &**html)).collect::<Vec<_>>());
    for limit in [["--max-pages", "25"], ["--depth", "5"]] {
        scratch.ok(&[&["crawl", "site"][..], &limit].concat());
        let one_step = scratch.exits(1, &[&["check", "site"][..], &limit].concat());
        assert_eq!(one_step.stdout, scratch.exits(1, &["check"]).stdout);
    }
}

#[test]
fn a_named_database_keeps_the_crawl_and_the_usual_one_is_left_alone() {
    let scratch = faulty_site();
    scratch.exits(1, &["check", "site", "--db", "kept.db"]);
    assert_eq!(scratch.sql_in("kept.db", "SELECT COUNT(*) FROM Pages"), ["2"]);
    scratch.command(&["check", "site"]).env("CRAWLITE_DB", "named.db").output().unwrap();
    assert_eq!(targets(&scratch, &["--db", "named.db"]).len(), 2);

    scratch.ok(&["crawl", "site"]);
    let stored = scratch.snapshot("web.db");
    scratch.write("site/old/index.html", "back again");
    assert_eq!(targets(&scratch, &[]).len(), 2);
    assert_eq!(targets(&scratch, &["site"]).len(), 1);
    // A crawl's flag cannot apply to a stored crawl, so its sources are read again.
    assert_eq!(targets(&scratch, &["--clean-urls"]).len(), 1);
    assert_eq!(scratch.snapshot("web.db"), stored);
}

#[test]
fn the_likely_fix_of_an_unresolved_index_md_is_not_the_page_that_links_to_it() {
    let scratch = site(&[
        ("index.html", &links(["kiln/", "oven/index.md"])),
        ("kiln/index.html", &links(["index.md"])),
        ("oven/index.html", "Oven"),
    ]);
    let shown = scratch.exits(1, &["check", "site"]).stdout;
    assert!(shown.contains("kiln/index.md") && !shown.contains("likely fix: kiln"), "{shown}");
    assert!(shown.contains("likely fix: oven/index.html"), "{shown}");
}

#[test]
fn exclude_keeps_addresses_from_being_requested_as_in_a_crawl() {
    let scratch = faulty_site();
    let unread = scratch.ok(&["check", "site", "--exclude", "old|guide"]).stderr;
    assert!(unread.contains("left out 2 link targets"), "{unread}");
}

#[test]
fn an_argument_that_is_neither_source_nor_audit_gets_the_nearest_audit() {
    let scratch = faulty_site();
    assert!(scratch.error(&["check", "site", "orphns"]).contains("did you mean orphans?"));
    assert!(scratch.error(&["check"]).contains("crawlite check public"));
    assert!(!scratch.error(&["check", "site", "-H", "Token:", "hunter2"]).contains("hunter2"));
}

#[test]
fn all_runs_what_the_crawl_has_evidence_for_and_names_the_rest() {
    let scratch = site(&[("a.html", "no start page")]);
    let run = scratch.exits(1, &["check", "site", "all"]);
    assert!(run.stdout.contains("orphans") && run.stdout.contains("title-problems"));
    assert!(
        run.stderr.contains("Not checked: unreachable, deep-pages: there is no start page"),
        "{}",
        run.stderr
    );
    assert!(scratch.error(&["check", "site", "all", "unreachable"]).contains("no start page"));
}

#[test]
fn each_row_of_a_users_audit_is_a_finding() {
    let scratch = faulty_site();
    scratch
        .write("plain.sql", "\u{feff}SELECT Url, Word FROM Keywords WHERE Word = 'install';\r\n");
    let shown = scratch.exits(1, &["check", "site", "plain.sql"]).stdout;
    assert!(shown.contains("guide.html: Word = install"), "{shown}");

    let headed = "-- Audit: is in the archive\n-- Severity: notice\n-- Target: {Link}\n-- From: {Url}\n\
                  SELECT * FROM LinkDetails WHERE Link LIKE 'old/%'";
    scratch.write("headed.sql", headed);
    let shown = scratch.exits(1, &["check", "site", "headed.sql"]).stdout;
    assert!(
        shown.contains("(notice)\n  old/index.html: is in the archive\n      from index.html:3:1"),
        "{shown}"
    );
}

#[test]
fn a_mistake_in_a_users_audit_gets_its_line_and_nothing_is_written() {
    let scratch = faulty_site();
    for (sql, said) in [
        (
            "-- Old names\nSELECT Url\nFROM Pages WHERE Titel IS NULL",
            "mine.sql:3: SQL: no such column",
        ),
        (
            "-- Old names\n-- Severity: eror\nSELECT 1",
            "mine.sql:2: Severity cannot be 'eror'; did you mean error?",
        ),
        ("\nDELETE FROM Keywords", "mine.sql:2: this statement does more than read"),
        ("-- nothing", "mine.sql:1: there is no SQL statement"),
    ] {
        scratch.write("mine.sql", sql);
        let error = scratch.error(&["check", "site", "mine.sql"]);
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn one_of_several_start_addresses_that_fails_is_a_broken_link() {
    let server = Server::new(&[("/a", &links(["/a"]))]);
    server.set("/moved", Reply::redirect("/nowhere"));
    server.set("/paper", Reply::file("application/pdf", ""));
    let starts = ["/a", "/lost", "/moved", "/paper"].map(|path| server.at(path));
    let starts = starts.each_ref().map(String::as_str);
    let scratch = Scratch::new();
    assert_eq!(server.local(targets(&scratch, &starts)), ["/lost", "/moved"]);
    assert!(
        scratch.ok(&[&["crawl"], &starts[..]].concat()).stderr.contains("Broken: 2 link targets")
    );
    assert!(scratch.exits(1, &["check"]).stdout.contains("/lost: 404 Not Found (a start address)"));
}
