//! Tables as analytics tools and search consoles export them.

use rust_xlsxwriter::Workbook;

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
