//! Stored crawls keep opening. `tests/formats` has one of each format, made by the first release
//! that wrote it, from the site and the log below, with the site at `/srv/site`. `1-edited` also
//! has a row added to `Hyperlinks` and to `Keywords`, a view `Titles` and a table `pagemeta`.
//! `2-refreshed` is of the site in [`format_2_gives_the_same_answers_before_and_after_it_is_migrated`].

use std::fs::File;
use std::io::Read;

use crawlite::Report;

use crate::support::Scratch;

const LOG: &str = "127.0.0.1 - - [01/Jan/2026:00:00:00 +0000] \"GET /gone.html HTTP/1.1\" 404 0\n";

fn write_site(scratch: &Scratch) {
    let ids: String = (0..100).map(|n| format!("<p id=part-{n}>")).collect();
    scratch.write("site/tea.html", format!("<title>Tea</title><h1>Grüner Tee</h1>{ids}"));
    scratch.write(
        "site/index.html",
        "<title>Home</title><a href=tea.html#prat-7>Green tea</a> <a href=gone.html>Coffee</a>",
    );
    scratch.write("access.log", LOG);
}

/// The commands that made each stored crawl.
fn crawl_afresh(scratch: &Scratch, db: &str) {
    scratch.ok(&["--db", db, "crawl", "site", "--extract", "heading=h1"]);
    scratch.ok(&["--db", db, "import", "access.log"]);
    scratch.ok(&["--db", db, "sql", "--write", "CREATE TABLE Notes AS SELECT 'mine' AS Note"]);
}

fn stored(name: impl std::fmt::Display) -> Scratch {
    let path = format!("{}/tests/formats/{name}.db.gz", env!("CARGO_MANIFEST_DIR"));
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    let scratch = Scratch::new();
    scratch.write("web.db", bytes);
    scratch
}

#[test]
fn format_1_answers_every_kind_of_question() {
    let scratch = stored(1);
    assert_eq!(scratch.sql("PRAGMA user_version"), ["1"]);
    assert_eq!(scratch.rows(&["search", "gruner"]), ["tea.html|1|Tea"]);
    assert_eq!(scratch.rows(&["report", "links-from", "index.html"]), ["gone.html", "tea.html"]);
    assert_eq!(scratch.rows(&["report", "missing-hits"]), ["gone.html|1"]);
    assert_eq!(scratch.rows(&["table", "Fields"]), ["tea.html|heading|Grüner Tee"]);
    assert!(scratch.exits(1, &["check"]).stdout.contains("likely fix: tea.html#part-7"));
    for report in Report::all().filter(|report| report.argument().is_none()) {
        scratch.ok(&["report", report.name()]);
    }
}

#[test]
fn older_formats_are_read_as_plain_text_with_a_word_on_how_to_get_more() {
    for (format, expected) in [(1, "Tea\n\nGrüner Tee\n"), (2, "Grüner Tee\n")] {
        let run = stored(format).ok(&["read", "tea.html"]);
        assert_eq!(run.stdout, expected);
        assert!(run.stderr.contains("refresh it with `crawlite crawl`"), "{}", run.stderr);
    }
}

#[test]
fn format_1_refreshes_with_its_options_and_keeps_logs_and_own_tables() {
    let scratch = refreshed(1);
    assert!(scratch.ok(&["report", "finding-changes"]).stderr.contains("not checked: canonical-"));
}

#[test]
fn format_2_refreshes_with_its_options_and_keeps_logs_and_own_tables() {
    assert_eq!(refreshed(2).ok(&["report", "finding-changes"]).stderr, "");
}

/// Refreshes a stored crawl, and holds it equal to a fresh one.
fn refreshed(format: u8) -> Scratch {
    let scratch = stored(format);
    write_site(&scratch);
    scratch.write("site/new.html", "<h1>Cocoa</h1>");
    let site = scratch.dir().join("site").canonicalize().unwrap();
    let moved =
        "UPDATE _crawls SET sources = replace(sources, ?1, ?2), starts = replace(starts, ?1, ?2)";
    let connection = rusqlite::Connection::open(scratch.dir().join("web.db")).unwrap();
    connection.execute(moved, ["/srv/site", site.to_str().unwrap()]).unwrap();
    drop(connection);
    scratch.ok(&["crawl"]);
    scratch.ok(&["import", "access.log"]);
    crawl_afresh(&scratch, "fresh.db");
    assert_eq!(scratch.snapshot("web.db"), scratch.snapshot("fresh.db"));
    assert_eq!(scratch.rows(&["report", "changes"]), ["new.html|added"]);
    assert!(scratch.rows(&["report", "finding-changes"]).contains(&"orphans|new.html|new".into()));
    assert_eq!(scratch.sql("SELECT Note, Hits FROM Notes, Hits"), ["mine|1"]);

    // A released migration is never edited, so the old file has arrived at today's schema.
    let schema = "SELECT name, sql FROM sqlite_schema ORDER BY name";
    assert_eq!(scratch.sql(schema), scratch.sql_in("fresh.db", schema));
    scratch
}

#[test]
fn format_1_is_compared_with_a_new_crawl() {
    let scratch = stored(1);
    write_site(&scratch);
    crawl_afresh(&scratch, "fresh.db");
    let stderr = scratch.ok(&["diff", "web.db", "--db", "fresh.db"]).stderr;
    assert!(stderr.contains("Not checked: in web.db, an older crawlite"), "{stderr}");
}

#[test]
fn format_1_is_exported_as_a_workbook_and_a_sitemap() {
    let scratch = stored(1);
    scratch.ok(&["export", "site.xlsx"]);
    let summary = scratch.rows(&["table", "site.xlsx"]).join("\n");
    assert!(
        summary.contains("heading-problems||notice|Not checked: an older crawlite"),
        "{summary}"
    );
    scratch
        .sql("UPDATE _crawls SET options = json_set(options, '$.base_url', 'https://example.org')");
    let stderr = scratch.ok(&["export", "sitemap.xml"]).stderr;
    assert!(stderr.contains("crawl again") && stderr.contains("Wrote 2 pages"), "{stderr}");
}

#[test]
fn the_hits_of_format_1_have_no_day_or_robot_until_they_are_imported_again() {
    let scratch = stored(1);
    scratch.write("access.log", LOG.replace(" 0\n", " 0 \"-\" \"bingbot/2.0\"\n"));
    let daily = || scratch.rows(&["table", "DailyHits"]);
    for is_migrated in [false, true] {
        if is_migrated {
            assert!(scratch.ok(&["import", "access.log"]).stderr.contains("1 imported before"));
        }
        assert_eq!(daily(), ["gone.html|404|||1"]);
        assert!(scratch.ok(&["report", "robot-hits"]).stderr.contains("not checked: 1 of 1 hit,"));
    }
    scratch.ok(&["import", "access.log", "--replace"]);
    assert_eq!(daily(), ["gone.html|404|2026-01-01|bingbot|1"]);
}

#[test]
fn a_users_own_daily_hits_stay_and_the_report_reads_ours() {
    let scratch = stored(1);
    scratch.sql("CREATE TABLE DailyHits AS SELECT 'mine' AS Note");
    scratch.sql("CREATE VIEW Gone AS SELECT Url FROM Hits WHERE Status = 404");
    scratch.write("new.log", LOG.replace(" 404 0\n", " 200 0 \"-\" \"bingbot/2.0\"\n"));
    assert_eq!(scratch.rows(&["report", "robot-hits"]), [""; 0]);
    scratch.ok(&["import", "new.log"]);
    assert_eq!(scratch.rows(&["report", "robot-hits"]), ["bingbot|1|1"]);
    assert_eq!(scratch.sql("SELECT * FROM DailyHits, Gone"), ["mine|gone.html"]);
}

/// Everything that format 1 held for its user, the edits and their own objects included.
const FORMAT_1_ROWS: [&str; 9] = [
    "SELECT * FROM Hyperlinks ORDER BY 1, 2",
    "SELECT * FROM Keywords ORDER BY 1, 2",
    "SELECT * FROM Ranks ORDER BY 1",
    "SELECT Url, Title, Depth, Words FROM Pages ORDER BY 1",
    "SELECT Url, Link, Kind, Text FROM LinkDetails ORDER BY 1, 2",
    "SELECT * FROM Hits",
    "SELECT * FROM Notes",
    "SELECT * FROM Titles ORDER BY 1",
    "SELECT name FROM pragma_table_info('PageMeta')",
];

#[test]
fn reading_format_1_changes_no_byte_and_gives_null_for_what_it_lacks() {
    let scratch = stored("1-edited");
    let bytes = || std::fs::read(scratch.dir().join("web.db")).unwrap();
    let before = bytes();
    let ask = |query| scratch.rows(&["sql", query]);
    assert_eq!(ask("SELECT COUNT(*), COUNT(Line), COUNT(Href) FROM LinkDetails"), ["3|0|0"]);
    assert_eq!(ask("SELECT COUNT(*), COUNT(Indexable) FROM Pages"), ["2|0"]);
    assert_eq!(ask("SELECT COUNT(*) FROM PageSections"), ["0"]);
    assert_eq!(scratch.rows(&["search", "oolong"]), ["tea.html|3|Tea"]);
    scratch.exits(1, &["check"]);
    scratch.ok(&["export", "site.html"]);
    assert!(before == bytes());
}

#[test]
fn the_first_write_migrates_and_keeps_edits_hits_and_own_objects() {
    for command in [&["import", "more.csv"][..], &["sql", "--write", "CREATE TABLE more (n)"]] {
        let scratch = stored("1-edited");
        scratch.write("more.csv", "n\n1\n");
        let before = FORMAT_1_ROWS.map(|query| scratch.sql(query));
        assert!(before[1].contains(&"tea.html|oolong|3".to_owned()));
        assert!(scratch.ok(command).stderr.contains("PageMeta stays as it is"), "{command:?}");
        assert_eq!(scratch.sql("PRAGMA user_version"), ["3"]);
        assert_eq!(FORMAT_1_ROWS.map(|query| scratch.sql(query)), before);
    }
}

/// A limit on file size stops the migration at a chosen write: its signal kills the process there,
/// or, if that is ignored, the write fails as on a full disk.
#[cfg(unix)]
#[test]
fn a_migration_that_is_killed_or_meets_a_full_disk_leaves_a_whole_file() {
    const SCHEMA: &str = "SELECT name, sql FROM sqlite_schema WHERE name <> 'more' ORDER BY name";
    let old = stored("1-edited");
    let (rows, old_schema) = (FORMAT_1_ROWS.map(|query| old.sql(query)), old.sql(SCHEMA));
    for (trap, exit_code) in [("", None), ("trap '' XFSZ;", Some(2))] {
        let mut undone = 0;
        for blocks in (1..).step_by(70) {
            let scratch = stored("1-edited");
            scratch.write("more.csv", "n\n1\n");
            let script = format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$@\"");
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_crawlite")]);
            shell.args(["import", "more.csv", "--db", "web.db"]).current_dir(scratch.dir());
            let status = shell.output().unwrap().status;
            assert!(status.success() || status.code() == exit_code, "{blocks}: {status}");

            assert_eq!(scratch.rows(&["search", "oolong"]), ["tea.html|3|Tea"], "{blocks}");
            assert_eq!(scratch.sql("PRAGMA integrity_check"), ["ok"]);
            assert_eq!(FORMAT_1_ROWS.map(|query| scratch.sql(query)), rows);
            if scratch.sql("PRAGMA user_version") == ["3"] {
                assert_eq!(scratch.sql("SELECT n FROM more"), ["1"]);
                break;
            }
            assert!(!status.success() && scratch.sql(SCHEMA) == old_schema, "{blocks}");
            scratch.ok(&["import", "more.csv"]);
            assert_eq!(FORMAT_1_ROWS.map(|query| scratch.sql(query)), rows);
            undone += 1;
        }
        assert!(undone > 1, "the limit never fell inside the migration");
    }
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn a_stock_sqlite3_reads_and_edits_a_migrated_file() {
    let scratch = stored("1-edited");
    let shell = |query: &str| {
        let mut command = std::process::Command::new("sqlite3");
        let output = command.current_dir(scratch.dir()).args(["web.db", query]).output().unwrap();
        assert!(output.status.success(), "{query}: {}", String::from_utf8_lossy(&output.stderr));
        // Some internal views hold compressed lists.
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    let before = FORMAT_1_ROWS.map(shell);
    scratch.ok(&["sql", "--write", "CREATE TABLE more (n)"]);
    assert_eq!(FORMAT_1_ROWS.map(shell), before);
    assert_eq!(shell("PRAGMA integrity_check"), "ok\n");
    for view in shell("SELECT name FROM sqlite_schema WHERE type = 'view'").lines() {
        shell(&format!("SELECT * FROM {view}"));
    }
    shell("INSERT INTO Keywords VALUES ('new.html', 'Oolong', 2); DELETE FROM Hyperlinks");
    assert_eq!(shell("SELECT * FROM Wordcounts WHERE Word = 'oolong'"), "oolong|5|2\n");
    assert_eq!(shell("SELECT COUNT(*) FROM Ranks"), "0\n");
}

/// `2-refreshed` was crawled with `--read markdown --clean-urls`, and refreshed after a link to
/// `mended.html` was taken out. Its `index.html` links to `Tea.html` for `tea.html`, to
/// `notes.md#L3` and `notes.md#nope`, and to `app/x`, which a catch-all rule of `_redirects` serves.
/// It has a table `PageHistory` of its user's.
#[test]
fn format_2_gives_the_same_answers_before_and_after_it_is_migrated() {
    let scratch = stored("2-refreshed");
    let bytes = || std::fs::read(scratch.dir().join("web.db")).unwrap();
    let answers = || {
        let mut said = Vec::new();
        let reports = Report::all().filter(|report| report.argument().is_none());
        let reports: Vec<String> = reports.map(|report| report.name().to_owned()).collect();
        let commands = reports.iter().map(|name| vec!["report", name]);
        for command in
            commands.chain([vec!["check", "all", "-f", "github"], vec!["table", "PageHistory"]])
        {
            let run = scratch.run_with_input(&command, "");
            assert!(run.code < 2, "{command:?}: {}", run.stderr);
            said.extend([run.stdout, run.stderr]);
        }
        said.concat()
    };
    let (untouched, before) = (bytes(), answers());
    assert!(untouched == bytes());
    for expected in [
        "likely fix: tea.html",
        "notes.md#nope",
        "one answer for any path",
        "mended.html  fixed",
        "/srv/site/index.html",
        "mine",
    ] {
        assert!(before.contains(expected), "{expected}: {before}");
    }
    scratch.ok(&["sql", "--write", "CREATE TABLE more (n)"]);
    assert_eq!(scratch.sql("PRAGMA user_version"), ["3"]);
    assert_eq!(answers(), before);
    assert_eq!(
        scratch
            .sql("SELECT url, viewer FROM _anchors JOIN _urls ON id = page WHERE viewer NOT NULL"),
        ["notes.md|github"]
    );
}

/// DuckDB's `ATTACH` gives up on the whole file if it cannot parse one view.
#[test]
#[ignore = "needs Python's duckdb"]
fn duckdb_parses_every_view() {
    let scratch = Scratch::sample();
    let views = scratch.sql("SELECT sql FROM sqlite_schema WHERE type = 'view'");
    assert!(views.len() > 14);
    let mut python = std::process::Command::new("python3");
    python.args([
        "-c",
        "import duckdb, sys\nfor view in sys.argv[1:]: duckdb.extract_statements(view)",
    ]);
    let output = python.args(views).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
