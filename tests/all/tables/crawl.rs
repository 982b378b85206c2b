//! Tables that come from the crawl's database, or go into it.

use std::fs;

use arrow_schema::DataType;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::support::{SAMPLE_SITE, Scratch};

fn crawled() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&["crawl", SAMPLE_SITE]);
    scratch
}

fn plain_database(scratch: &Scratch, keywords: &str) {
    let _ = fs::remove_file(scratch.dir().join("plain.db"));
    let script = format!(
        "CREATE TABLE hyperlinks (url, link); CREATE TABLE keywords (url, word, freq);
         INSERT INTO hyperlinks VALUES ('a', 'b'), ('a', 'b'), ('a', 'a'), ('c', 'b'), ('b', 'http://x/');
         INSERT INTO keywords VALUES {keywords}"
    );
    rusqlite::Connection::open(scratch.dir().join("plain.db"))
        .unwrap()
        .execute_batch(&script)
        .unwrap();
}

#[test]
fn an_input_may_be_a_table_or_a_query() {
    let scratch = crawled();
    assert_eq!(scratch.rows(&["table", "hyperlinks"]).len(), 8);
    assert_eq!(
        scratch.rows(&["table", "/* why */ with t(n) as (select 1.5) select * from t"]),
        ["1.5"]
    );
    assert_eq!(scratch.rows(&["join", "Hyperlinks", "Keywords", "--on", "Link=Url"]).len(), 22);
    assert!(scratch.error(&["table", "Keyword"]).contains("Keywords"));
    assert!(scratch.error(&["table", "gone.csv"]).contains("cannot read gone.csv"));
    assert!(Scratch::new().error(&["table", "Keywords"]).contains("no crawl in web.db"));
}

#[test]
fn only_a_word_of_the_crawl_matches_in_any_case() {
    let scratch = Scratch::new();
    scratch.write("site/index.html", "<p>école paris");
    scratch.write("t.csv", "Word\nÉCOLE\nParis\nQuito\n");
    scratch.write("u.csv", "Word\nparis\n");
    scratch.ok(&["crawl", "site"]);
    scratch.ok(&["import", "u.csv"]);
    for algo in ["hash", "sqlite"] {
        let semi = |right, on| {
            scratch.rows(&["join", "t.csv", right, "--on", on, "--kind", "semi", "--algo", algo])
        };
        assert_eq!(semi("Keywords", "word"), ["ÉCOLE", "Paris"]);
        assert_eq!(semi("SELECT Word AS w FROM Wordcounts", "word=w"), ["ÉCOLE", "Paris"]);
        assert_eq!(semi("u", "word"), [""; 0]);
    }
}

#[test]
fn an_imported_table_keeps_its_types_and_awkward_names() {
    let scratch = Scratch::new();
    scratch.write("May visits (2).csv", "zip;\"a\"\"); DROP\";n\n01234;1,5;7\n");
    scratch.ok(&["import", "May visits (2).csv"]);
    let query = r#"SELECT zip, "a""); DROP", typeof(n) FROM May_visits_2"#;
    assert_eq!(scratch.rows(&["sql", query]), ["01234|1.5|integer"]);
}

#[test]
fn an_import_replaces_only_the_users_own_table_and_only_when_told() {
    let scratch = crawled();
    scratch.write("t.csv", "a\n1\n");
    scratch.write("u.csv", "a\n2\n");
    scratch.ok(&["import", "t.csv"]);
    assert!(scratch.error(&["import", "u.csv", "t.csv"]).contains("--replace"));
    assert!(scratch.error(&["table", "u"]).contains("no such table"));
    for name in ["keywords", "_urls", ""] {
        assert!(scratch.error(&["import", "u.csv", "--as", name, "--replace"]).contains("--as"));
    }
    scratch.ok(&["import", "u.csv", "--as", "T", "--replace"]);
    assert_eq!(scratch.rows(&["table", "t"]), ["2"]);
}

#[test]
fn a_plain_database_becomes_a_crawl() {
    let scratch = Scratch::new();
    plain_database(&scratch, "('a', 'École', 5), ('b', 'ÉCOLE', '1'), ('b', 'école', 1.0)");
    scratch.ok(&["import", "plain.db"]);
    let rows = |query| scratch.rows(&["sql", query]);
    assert_eq!(rows("SELECT * FROM Keywords ORDER BY 1"), ["a|école|5", "b|école|2"]);
    assert_eq!(rows("SELECT * FROM Wordcounts"), ["école|7|2"]);
    assert_eq!(rows("SELECT * FROM Ranks ORDER BY 1"), ["b|2", "http://x/|1"]);
    assert_eq!(
        rows("SELECT Url, Words FROM Pages ORDER BY PageRank DESC, 1"),
        ["b|2", "a|5", "c|0"]
    );
    assert_eq!(rows("SELECT round(SUM(PageRank), 6) FROM Pages"), ["1.0"]);
    assert!(scratch.error(&["import", "plain.db"]).contains("--replace"));
    assert!(scratch.error(&["import", "web.db", "--replace"]).contains("into itself"));
}

#[test]
fn a_failed_import_changes_nothing() {
    let scratch = crawled();
    plain_database(&scratch, "('a', 'x', 1), ('a', 'y', 'many')");
    assert!(scratch.error(&["import", "plain.db", "--replace"]).contains("row 2 of Keywords"));
    assert_eq!(scratch.rows(&["table", "Keywords"]).len(), 13);
    scratch.write("bad.csv", "a,b\n1\n");
    for file in ["plain.db", "bad.csv"] {
        scratch.error(&["import", file, "--db", "new.db"]);
        assert!(!scratch.dir().join("new.db").exists());
    }
}

#[test]
fn crawls_export_side_by_side_with_one_schema() {
    let scratch = crawled();
    scratch.write("site/a.html", "<p>no start page, so no depth");
    scratch.ok(&["crawl", "site", "--db", "other.db"]);
    for db in ["web.db", "other.db", "web.db"] {
        scratch.ok(&["crawl", "--db", db]);
        assert_eq!(scratch.ok(&["export", "out", "--db", db]).stdout.lines().count(), 2 + 15);
    }
    let parts = |table| {
        fs::read_dir(scratch.dir().join("out").join(table)).unwrap().map(|it| it.unwrap().path())
    };
    assert_eq!(parts("Pages").count(), 2);
    for (table, column, expected) in [
        ("Pages", "Depth", DataType::Int64),
        ("Pages", "PageRank", DataType::Float64),
        ("Ranks", "Rank", DataType::Int64),
        ("Hits", "Hits", DataType::Int64),
    ] {
        for part in parts(table) {
            let reader =
                ParquetRecordBatchReaderBuilder::try_new(fs::File::open(part).unwrap()).unwrap();
            assert_eq!(reader.schema().field_with_name(column).unwrap().data_type(), &expected);
        }
    }
}

#[test]
fn an_export_replaces_the_part_of_the_same_database_and_sources_and_no_other() {
    let scratch = Scratch::new();
    scratch.write("site/a.html", "<p>tea");
    let parts_after = |args: &[&str], db: &str| {
        scratch.ok(&[&["--db", db, "crawl"], args].concat());
        // Two machines start in the same second, and a fresh start comes later.
        let time = if args.contains(&"--replace") { "later" } else { "now" };
        scratch.ok(&["--db", db, "sql", "--write", "UPDATE _crawls SET started_at = ?", time]);
        scratch.ok(&["--db", db, "export", "out"]);
        fs::read_dir(scratch.dir().join("out/Pages")).unwrap().count()
    };
    assert_eq!(parts_after(&[SAMPLE_SITE, "--include", "one"], "a.db"), 1);
    assert_eq!(parts_after(&[SAMPLE_SITE, "--include", "two"], "b.db"), 2);
    assert_eq!(parts_after(&[SAMPLE_SITE, "--replace"], "b.db"), 2);
    assert_eq!(parts_after(&["site", "--replace"], "b.db"), 3);
    scratch.write("site/b.html", "<p>coffee");
    assert_eq!(parts_after(&["site/a.html", "site/b.html"], "c.db"), 4);
    assert_eq!(parts_after(&["site/b.html", "site/a.html", "--replace"], "c.db"), 4);
}

#[test]
fn every_export_format_holds_the_tables_rows() {
    let scratch = crawled();
    for format in ["parquet", "feather", "csv"] {
        let listing = scratch.ok(&["export", format, "--format", format]).stdout;
        let file = listing.split_whitespace().find(|word| word.contains("Keywords")).unwrap();
        assert_eq!(scratch.rows(&["table", file]), scratch.rows(&["table", "Keywords"]));
    }
    assert!(scratch.error(&["export", "all.csv"]).contains("need a folder"));
}
