//! Tables as analytics tools and search consoles export them.

use rust_xlsxwriter::Workbook;

use super::formats::zipped;
use crate::support::Scratch;
use crate::support::server::Server;

const ANALYTICS: &str =
    "# ---\n# Free form 1\n# ---\n\nPage,Sessions\n,1500,Grand total\n/,700\n/a,800\n";

/// The paths that `crawl --list` reads for this file, and its stderr.
fn listed(scratch: &Scratch, file: &str) -> (Vec<String>, String) {
    let server = Server::new(&[("*", "<p>here")]);
    let run = scratch.ok(&["crawl", "--list", file, "--base-url", &server.at("/"), "--replace"]);
    (server.local(scratch.pages()), run.stderr)
}

#[test]
fn an_analytics_exports_grand_total_is_no_row() {
    let (scratch, mut book) = (Scratch::new(), Workbook::new());
    scratch.write("export.csv", ANALYTICS);
    scratch.write("saved.csv", ANALYTICS.replace("Sessions", "Sessions,").replace("0\n", "0,\n"));
    let rows = ANALYTICS.lines().map(|line| line.split(','));
    book.add_worksheet().write_row_matrix(0, 0, rows).unwrap();
    book.save(scratch.dir().join("saved.xlsx")).unwrap();
    for file in ["export.csv", "saved.csv", "saved.xlsx"] {
        let run = scratch.ok(&["table", file, "-f", "csv"]);
        assert_eq!(run.stdout.lines().collect::<Vec<_>>(), ["Page,Sessions", "/,700", "/a,800"]);
        assert!(run.stderr.contains("6 is the export's grand total"), "{file}: {}", run.stderr);
    }
    let (pages, notes) = listed(&scratch, "export.csv");
    assert_eq!(pages, ["/", "/a"]);
    assert!(notes.contains("grand total") && !notes.contains("warning"), "{notes}");
}

#[test]
fn a_grand_total_in_a_named_column_is_data() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "Page,Title\n/sum,Grand total\n");
    assert_eq!(scratch.rows(&["table", "t.csv"]), ["/sum|Grand total"]);
}

fn search_console() -> Scratch {
    let scratch = Scratch::new();
    let files = [
        ("__MACOSX/._Queries.csv", "\0\u{5}"),
        ("Chart.csv", ""),
        ("Queries.csv", "Top queries,Clicks\nparis,9\n/etc/hosts,1\n"),
        ("web/Pages.csv", "Top pages,Clicks\n/a,7\n/b,3\n"),
        ("Filters.csv", "Filter,Value\nDate,May,June\n"),
    ];
    scratch.write("console.zip", zipped(&files));
    scratch
}

#[test]
fn the_files_of_a_zip_are_chosen_like_sheets() {
    let scratch = search_console();
    assert_eq!(scratch.rows(&["table", "console.zip"]), ["paris|9", "/etc/hosts|1"]);
    let notes = scratch.ok(&["table", "console.zip"]).stderr;
    assert!(notes.contains("\"Queries.csv\" is read; --sheet chooses"), "{notes}");
    for sheet in ["pages", "Pages.csv", "web/Pages.csv", "3"] {
        assert_eq!(scratch.rows(&["table", "console.zip", "--sheet", sheet]), ["/a|7", "/b|3"]);
    }
    for (sheet, message) in [("Dates", "\"web/Pages.csv\""), ("Filters", "in Filters.csv, line 2")]
    {
        let error = scratch.error(&["table", "console.zip", "--sheet", sheet]);
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_zip_is_imported_joined_and_crawled_as_a_list() {
    let scratch = search_console();
    scratch.write("owners.csv", "Top pages,Owner\n/b,Al\n");
    let join = ["join", "console.zip", "owners.csv", "--on", "Top pages", "--sheet", "Pages"];
    assert_eq!(scratch.rows(&join), ["/b|3|Al"]);
    assert_eq!(listed(&scratch, "console.zip").0, ["/a", "/b"]);
    scratch.ok(&["import", "console.zip", "--sheet", "Pages"]);
    assert_eq!(scratch.sql("SELECT SUM(Clicks) FROM console"), ["10"]);
}

#[test]
fn a_zip_that_is_too_large_damaged_or_without_tables_is_refused() {
    let scratch = Scratch::new();
    let sound = zipped(&[("a.csv", "a\n1\n")]);
    let directory = sound.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    // Overwrites a field of the file's entry in the archive's directory.
    let with_field = |offset: usize, value: u32| {
        let mut bytes = sound.clone();
        bytes[directory + offset..][..4].copy_from_slice(&value.to_le_bytes());
        bytes
    };
    let (checksum, size) = (16, 24);
    for (bytes, message) in [
        (with_field(size, 2_000_000_000), "more than the limit"),
        (with_field(checksum, 0), "\"a.csv\" cannot be read"),
        (zipped(&[("a.png", "")]), "no CSV or JSON file"),
    ] {
        scratch.write("t.zip", bytes);
        let error = scratch.error(&["table", "t.zip"]);
        assert!(error.contains(message), "{error}");
    }
    for (bytes, message) in [
        (with_field(size, 300_000_000), "over 256 MB"),
        (zipped(&[("a.csv", &"\n".repeat(2_000_001))]), "over 2,000,000 lines"),
    ] {
        scratch.write("t.zip", bytes);
        let error = scratch.error(&["crawl", "--list", "t.zip"]);
        assert!(error.contains(message), "{error}");
    }
}
