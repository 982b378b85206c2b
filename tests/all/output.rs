//! The output flags and formats that every command shares.

use std::fs;
use std::process::Stdio;

use crate::support::Scratch;

fn with(csv: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("t.csv", csv);
    scratch
}

fn print(csv: &str, flags: &[&str]) -> String {
    with(csv).ok(&[&["table", "t.csv"], flags].concat()).stdout
}

fn query(sql: &str, format: &str) -> String {
    Scratch::sample().ok(&["table", sql, "-f", format]).stdout
}

#[test]
fn each_format_spells_the_same_rows() {
    let csv = "name,n\n\"a, b\",10\nc,\n";
    for (format, expected) in [
        ("table", "name   n\n----  --\na, b  10\nc\n"),
        ("csv", csv),
        ("tsv", "name\tn\na, b\t10\nc\t\n"),
        ("json", "[\n{\"name\":\"a, b\",\"n\":10},\n{\"name\":\"c\",\"n\":null}\n]\n"),
        ("jsonl", "{\"name\":\"a, b\",\"n\":10}\n{\"name\":\"c\",\"n\":null}\n"),
        ("markdown", "| name | n |\n| --- | ---: |\n| a, b | 10 |\n| c |  |\n"),
    ] {
        assert_eq!(print(csv, &["-f", format]), expected);
    }
}

#[test]
fn no_rows_are_still_valid_output() {
    for (format, expected) in [("table", ""), ("csv", "a\n"), ("json", "[]\n"), ("jsonl", "")] {
        assert_eq!(print("a\n", &["-f", format]), expected);
        assert_eq!(print("a\n1\n", &["-f", format, "-n", "0"]), expected);
    }
}

#[test]
fn limit_keeps_the_first_rows() {
    assert_eq!(print("name\na\nb\nc\n", &["-n", "2"]), "name\n----\na\nb\n");
}

#[test]
fn a_pipe_gets_every_row_and_whole_cells() {
    let long = "word ".repeat(200) + "end";
    let text = print(&format!("a\n{}{long}\n", "x\n".repeat(1500)), &[]);
    assert_eq!((text.lines().count(), text.lines().last()), (1503, Some(&*long)));
}

#[test]
fn reals_are_readable_and_line_up() {
    let reals = "VALUES (1.0 / 3), (2e-5 / 3), (51.507351), (12345678.9 / 7), (2.0)";
    let text = query(&format!("SELECT column1 AS x FROM ({reals})"), "table");
    let expected =
        ["      0.333333", "      0.00000666667", "     51.507351", "1763668.41", "      2.0"];
    assert_eq!(text.lines().skip(2).collect::<Vec<_>>(), expected);
}

#[test]
fn json_has_unique_names_and_only_what_json_can_hold() {
    let json = query("SELECT -1e999 AS a, 1e999 AS a, x'00ff' AS a_2", "jsonl");
    assert_eq!(json, "{\"a\":null,\"a_3\":null,\"a_2\":\"00ff\"}\n");
}

#[test]
fn text_cannot_command_a_terminal_or_become_markup() {
    assert_eq!(print("a\n\"x\x1b[2J\ny\u{202e}\u{9b}\"\n", &[]), "a\n------\nx[2J y\n");
    let markdown = print("a,b\n\"<b>|[x](y)\n_pg_dump\",z\n", &["-f", "markdown"]);
    assert!(markdown.ends_with("| &lt;b&gt;\\|\\[x\\](y)<br>\\_pg_dump | z |\n"), "{markdown}");
}

#[test]
fn formulas_are_guarded_and_counted_unless_raw() {
    let csv = "=h,n\n=1+1,-1\n@x,2\n-2+A1,3\n+cmd,4\n-5,5\n";
    let run = with(csv).ok(&["table", "t.csv", "-f", "csv"]);
    assert_eq!(run.stdout, "'=h,n\n'=1+1,-1\n'@x,2\n'-2+A1,3\n'+cmd,4\n-5,5\n");
    assert!(run.stderr.contains("5 cells"), "{}", run.stderr);
    assert_eq!(print(csv, &["-f", "csv", "--raw"]), csv);
}

#[test]
fn a_files_extension_picks_its_format() {
    let scratch = with("a\n1\n");
    assert_eq!(scratch.ok(&["table", "t.csv", "-o", "out.JSONL"]).stdout, "");
    assert_eq!(fs::read_to_string(scratch.dir().join("out.JSONL")).unwrap(), "{\"a\":1}\n");
    assert!(scratch.error(&["table", "t.csv", "-o", "out.ods"]).contains("--format"));
}

#[test]
fn a_workbook_holds_text_as_text_and_loses_no_digit() {
    use calamine::{Data, Reader};
    let scratch = Scratch::sample();
    let query = "SELECT '=1+1' AS a, '007' AS b, 2.5 AS c, NULL AS d, 1234567890123456789 AS e";
    scratch.ok(&["sql", query, "-o", "out.xlsx"]);
    let mut book = calamine::open_workbook_auto(scratch.dir().join("out.xlsx")).unwrap();
    let text = |text: &str| Data::String(text.into());
    let row = [text("=1+1"), text("007"), 2.5.into(), Data::Empty, text("1234567890123456789")];
    assert_eq!(book.worksheet_range("Rows").unwrap()[1], row);
    assert!(book.worksheet_formula("Rows").unwrap().is_empty());
}

#[test]
fn a_failed_command_leaves_the_old_file_and_nothing_else() {
    let scratch = with("a\n1\n");
    let old = scratch.write("out.csv", "old");
    scratch.error(&["join", "t.csv", "t.csv", "--on", "missing", "-o", "out.csv"]);
    assert_eq!(fs::read_to_string(old).unwrap(), "old");
    assert_eq!(fs::read_dir(scratch.dir()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_old_file_and_nothing_else() {
    let scratch = Scratch::sample();
    let old = scratch.write("out.csv", "old");
    let endless = "WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT i FROM n";
    for args in [&["table", endless][..], &["sql", endless], &["mapreduce", "word-count", "-"]] {
        let mut command = scratch.command(&[args, &["-q", "-o", "out.csv"]].concat());
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let _open = child.stdin.take();
        while !scratch.files()[0].starts_with(".crawlite-") {
            assert!(child.try_wait().unwrap().is_none(), "{args:?}");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        crate::support::interrupt(&child);
        assert_eq!(child.wait().unwrap().code(), Some(130), "{args:?}");
        assert_eq!(scratch.files(), ["out.csv", "web.db"], "{args:?}");
        assert_eq!(fs::read_to_string(&old).unwrap(), "old");
    }
}

#[test]
fn a_database_is_never_overwritten() {
    let scratch = with("a\n1\n");
    scratch.write("other.sqlite", "SQLite format 3\0");
    for target in ["./web.db", "web.db-wal", "other.sqlite"] {
        let message = scratch.error(&["table", "t.csv", "-f", "csv", "-o", target]);
        assert!(message.contains("is a database"), "{message}");
    }
}

#[test]
fn a_closed_pipe_is_success() {
    let scratch = with(&format!("a\n{}", "some text\n".repeat(20_000)));
    for format in ["table", "csv", "json", "markdown"] {
        let mut command = scratch.command(&["table", "t.csv", "-f", format]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{format}: {output:?}");
    }
}
