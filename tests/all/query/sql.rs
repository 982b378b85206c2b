//! The `sql` command and its guard.

use crate::support::Scratch;

#[test]
fn plain_numbers_bind_as_numbers_and_all_else_as_text() {
    let types = Scratch::sample().rows(&[
        "sql",
        "SELECT typeof(?), typeof(?), typeof(?), typeof(?), ?",
        "-2",
        "1.5",
        "007",
        "1e5",
        "x'; --",
    ]);
    assert_eq!(types, ["integer|real|text|text|x'; --"]);
}

#[test]
fn nothing_is_written_without_write() {
    let scratch = Scratch::sample();
    let before = std::fs::read(scratch.dir().join("web.db")).unwrap();
    for query in [
        "DELETE FROM Keywords",
        "CREATE TABLE t (x)",
        "ATTACH 'other.db' AS other",
        "ATTACH 'other' || '.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA journal_mode = WAL",
        "SELECT 1; DROP VIEW Pages",
    ] {
        assert!(scratch.error(&["sql", query]).contains("--write"), "{query}");
    }
    scratch.error(&["sql", "SELECT load_extension('x')"]);
    assert_eq!(
        (scratch.files(), std::fs::read(scratch.dir().join("web.db")).unwrap()),
        (vec!["web.db".into()], before)
    );
}

#[test]
fn write_creates_the_database_only_if_something_is_written() {
    let scratch = Scratch::new();
    scratch.error(&["sql", "--write", "CREATE TABEL Notes (Text)"]);
    assert!(scratch.files().is_empty());
    scratch.ok(&[
        "sql",
        "--write",
        "BEGIN; CREATE TABLE Notes (Text); INSERT INTO Notes VALUES (?); COMMIT",
        "hello",
    ]);
    assert_eq!(
        (scratch.sql("SELECT * FROM Notes"), scratch.files()),
        (vec!["hello".into()], vec!["web.db".into()])
    );
}

#[test]
fn a_script_comes_from_standard_input() {
    let script =
        "\u{feff}-- two questions\r\nSELECT COUNT(*) AS n\r\nFROM Pages;\r\nSELECT ';' AS s;\r\n";
    let run = Scratch::sample().run_with_input(&["sql", "-f", "jsonl"], script);
    assert_eq!(run.stdout.replace(' ', ""), "{\"n\":5}\n{\"s\":\";\"}\n");
}

#[test]
fn bad_sql_gets_one_line_with_a_remedy() {
    let scratch = Scratch::sample();
    for (args, expected) in [
        (&["SELECT * FROM Keyword"][..], "did you mean Keywords?"),
        (&["SELECT * FROM x"], "the tables are Hyperlinks, Keywords"),
        (&["SELECT Frq FROM Keywords"], "did you mean Freq?"),
        (&["SELEC 1"], "syntax error"),
        (&["SELECT ?"], "one for each ?"),
        (&["SELECT 1", "extra"], "one for each ?"),
    ] {
        let run = scratch.exits(2, &[&["sql"], args].concat());
        assert!(
            run.stderr.contains(expected)
                && run.stderr.lines().count() == 1
                && run.stdout.is_empty(),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn math_and_regular_expressions_work() {
    let query = "SELECT sqrt(16), ln(0), pow(2, 3), url_host('https://h:8/a'), COUNT(*) FROM Pages WHERE Url REGEXP '^t'";
    assert_eq!(Scratch::sample().rows(&["sql", query]), ["4.0||8.0|h:8|2"]);
}

#[test]
fn a_regular_expression_matches_a_number_by_its_digits_and_null_not_at_all() {
    let query = "SELECT 404 REGEXP '^4', 200 REGEXP '^4', 2.0 REGEXP '^2\\.0$', 404 REGEXP 40, \
                 NULL REGEXP '', 'a' REGEXP NULL";
    assert_eq!(Scratch::sample().rows(&["sql", query]), ["1|0|1|1||"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_an_endless_query() {
    use std::io::Read;
    let scratch = Scratch::sample();
    let script = "SELECT 'started'; WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT COUNT(*) FROM n";
    let mut child = scratch
        .command(&["sql", "-q", script])
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    crate::support::interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn the_exit_code_tells_whether_a_write_was_made() {
    let scratch = Scratch::sample();
    scratch.ok(&["sql", "--write", "CREATE TABLE t (x)"]);
    let unfinished = scratch.error(&["sql", "--write", "BEGIN; INSERT INTO t VALUES (1);"]);
    assert!(unfinished.contains("COMMIT"), "{unfinished}");
    scratch.error(&["sql", "--write", "INSERT INTO t VALUES ('a;b' || ?)", "1", "2"]);
    assert_eq!(scratch.sql("SELECT COUNT(*) FROM t"), ["0"]);
}

#[test]
fn sql_may_begin_with_a_comment_but_a_misspelt_flag_is_an_error() {
    let scratch = Scratch::sample();
    assert_eq!(scratch.rows(&["sql", "-- one\nSELECT 1"]), ["1"]);
    assert_eq!(
        scratch.run_with_input(&["sql", "-f", "csv"], "-- one\rSELECT 1 AS n").stdout,
        "n\n1\n"
    );
    scratch.error(&["sql", "--wrte"]);
}

#[test]
fn sql_pasted_from_a_web_page_is_told_what_is_wrong_with_it() {
    let scratch = Scratch::sample();
    for query in ["SELECT\u{a0}1", "SELECT * FROM Keywords WHERE Word = ‘paris’"] {
        assert!(scratch.error(&["sql", query]).contains("curly quotes"), "{query}");
    }
}

#[test]
fn the_shells_commands_work_between_statements() {
    let scratch = Scratch::sample();
    let tables = "CREATE TABLE Gone (a); CREATE VIEW Stale AS SELECT a FROM Gone; DROP TABLE Gone;
        CREATE TABLE \"My notes\" (Url TEXT NOT NULL)";
    scratch.ok(&["sql", "--write", tables]);
    let listed = scratch.rows(&["sql", ".tables"]);
    assert!(listed.contains(&"Hyperlinks|Url, Link".into()), "{listed:?}");
    assert!(listed.contains(&"My notes|Url".into()) && !listed.concat().contains("_urls"));

    let script = "-- first\n.schema my%\nSELECT ';\n.tables\n' = 1 AS\nexit\n;\n.schema hyperLINKS;\nEXIT\nSELECT 2;";
    let run = scratch.run_with_input(&["sql", "-f", "csv"], script);
    let expected = "CREATE TABLE \"My notes\" (Url TEXT NOT NULL);\nexit\n0\n\
        CREATE VIEW Hyperlinks (Url TEXT, Link TEXT);\n";
    assert_eq!((run.code, &*run.stdout), (0, expected), "{}", run.stderr);
    assert!(scratch.error(&["sql", ".schema Nope"]).contains(".tables lists them"));
    assert!(scratch.error(&["sql", ".mode csv"]).contains("no command .mode"));
}
