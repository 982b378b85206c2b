//! The database file is also the user's: other programs read it, add to it, crash in it or damage it.

use std::fs;

use crawlite::CrawlOptions;
use rusqlite::Connection;

use crate::support::Scratch;
use crate::support::server::links;

fn crawled() -> Scratch {
    let scratch = Scratch::new();
    let index = format!("home {}", links(["a.html#x", "gone.html"]));
    scratch.crawl_folder(&[("index.html", &index), ("a.html", "alpha")], &[]);
    scratch
}

fn connect(scratch: &Scratch) -> Connection {
    Connection::open(scratch.dir().join("web.db")).unwrap()
}

#[test]
fn what_a_crashed_client_left_half_written_is_undone_by_any_command() {
    let (scratch, crashed) = (crawled(), Scratch::new());
    let client = connect(&scratch);
    // A transaction larger than the cache spills into the file, so a copy is what a crash leaves.
    let spill = "PRAGMA cache_size = 1; BEGIN; DELETE FROM Keywords;
                 CREATE TABLE Big AS SELECT randomblob(500000)";
    client.execute_batch(spill).unwrap();
    let site = scratch.dir().join("site");
    for command in [&["search", "alpha"][..], &["crawl", site.to_str().unwrap()]] {
        for name in ["web.db", "web.db-journal"] {
            fs::copy(scratch.dir().join(name), crashed.dir().join(name)).unwrap();
        }
        crashed.ok(command);
        assert_eq!(crashed.files(), ["web.db"]);
        assert_eq!(crashed.words(), "alpha home");
    }
}

#[test]
fn a_paused_reader_is_named_as_one() {
    let scratch = crawled();
    let reader = connect(&scratch);
    reader.execute_batch("BEGIN; SELECT * FROM Pages").unwrap();
    assert!(scratch.error(&["crawl"]).contains("another program is reading"));
    drop(reader);
    scratch.ok(&["crawl"]);
}

#[test]
fn a_file_that_an_idle_reader_kept_in_wal_mode_opens_where_no_log_can_be_made() {
    let scratch = crawled();
    let reader = connect(&scratch);
    reader.execute_batch("PRAGMA journal_mode = WAL; SELECT * FROM Pages").unwrap();
    assert!(scratch.ok(&["crawl"]).stderr.contains("stays in WAL mode"));
    drop(reader);
    // This stands in for a read-only folder, which does not bind root.
    #[cfg(unix)]
    std::os::unix::fs::symlink("missing/log", scratch.dir().join("web.db-wal")).unwrap();
    assert!(scratch.ok(&["search", "alpha"]).stdout.contains("a.html"));
}

#[test]
fn a_refresh_that_shrinks_the_crawl_keeps_the_rowids_of_the_users_table() {
    let scratch = crawled();
    let big: String = (0..30_000).map(|n| format!("word{n} ")).collect();
    scratch.crawl_folder(&[("big.html", &big)], &[]);
    let notes = "CREATE TABLE _Notes (Note); INSERT INTO _Notes (rowid, Note) VALUES (7, 'mine')";
    connect(&scratch).execute_batch(notes).unwrap();
    fs::remove_file(scratch.dir().join("site/big.html")).unwrap();
    scratch.ok(&["crawl"]);
    assert_eq!(scratch.sql("SELECT rowid, Note FROM _Notes"), ["7|mine"]);
}

#[test]
fn another_programs_collation_and_latin_1_edits_do_not_stop_a_refresh() {
    let scratch = crawled();
    let client = connect(&scratch);
    client.create_collation("backwards", |a, b| b.cmp(a)).unwrap();
    let edits =
        "CREATE TABLE Notes (Note TEXT COLLATE backwards); CREATE INDEX ByNote ON Notes (Note);
                 INSERT INTO Notes VALUES ('a'), ('b');
                 INSERT INTO Keywords VALUES ('a.html', CAST(x'636166e9' AS TEXT), 1);
                 INSERT INTO Hyperlinks VALUES ('a.html', CAST(x'636166e9' AS TEXT))";
    client.execute_batch(edits).unwrap();
    scratch.crawl_folder(&[("b.html", "beta")], &[]);
    scratch.ok(&["crawl", "site", "--db", "fresh.db"]);
    assert_eq!(scratch.snapshot("web.db"), scratch.snapshot("fresh.db"));
    let first = client.query_row("SELECT MIN(Note) FROM Notes", [], |row| row.get(0));
    assert_eq!(first.ok(), Some("b".to_owned()));
}

#[test]
fn a_damaged_row_is_an_error_or_is_mended_and_never_a_panic() {
    let scratch = crawled();
    let (db, site) = (scratch.dir().join("web.db"), scratch.dir().join("site"));
    let whole = fs::read(&db).unwrap();
    // A small table is one page, whose rows are at its end.
    let ends = scratch.sql(
        "SELECT rootpage * page_size FROM sqlite_schema, pragma_page_size
         WHERE name IN ('_urls', '_links', '_words', '_keywords', '_resources')",
    );
    let mut refusals = 0;
    for end in ends.iter().map(|end| end.parse::<usize>().unwrap()) {
        for at in end - 24..end {
            let mut bytes = whole.clone();
            bytes[at] = 0x7f;
            fs::write(&db, bytes).unwrap();
            let result = crawlite::crawl(&db, &[site.to_str().unwrap()], &CrawlOptions::default());
            refusals += usize::from(result.is_err_and(|it| it.to_string().contains("restore it")));
        }
    }
    assert!(refusals > 0);
}
