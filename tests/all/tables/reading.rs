//! Text tables as people save them.

use crawlite::table::{Error, ReadOptions, Table};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Run, Scratch};

pub(super) fn read(content: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    let scratch = Scratch::new();
    scratch.write("t.csv", content);
    scratch.run_with_input(&[&["table", "t.csv", "-f", "jsonl"], flags].concat(), "")
}

/// The values of a column with these cells, as JSON.
fn column(cells: &[&str]) -> String {
    let rows: String = cells.iter().map(|cell| format!("x;{cell}\n")).collect();
    let lines = read(format!("k;v\n{rows}"), &[]).stdout;
    let values = lines.lines().map(|line| &line["{\"k\":\"x\",\"v\":".len()..line.len() - 1]);
    values.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_dialect_gives_the_rows_of_a_clean_file() {
    let clean = "{\"city\":\"Quito, EC\",\"n\":1.5}\n{\"city\":\"Lima\",\"n\":null}\n";
    for content in [
        "city,n\n\"Quito, EC\",1.5\nLima,",
        "\u{feff}city;n\r\nQuito, EC;1,5\r\n;\r\nLima;\r\n;\r\n",
        "city\tn\rQuito, EC\t1.5\rLima\t\\N\r",
        "city|n|\nQuito, EC|15e-1|\n   \nLima||\n",
        "\"city\",\"n\"\n\"Quito, EC\",\"1.5\"\n\"Lima\",\"\"\n",
        "city , n \n \"Quito, EC\" , 1.5\n Lima , \n",
        "city,n\n\"Quito, EC\",1.5,\nLima,,\n",
        "city;n;;\nQuito, EC;1,5\nLima;\n",
        "Cities\n\ncity\tn\nQuito, EC\t1.5\t\t\nLima\t\t \n",
        "sep=:\ncity:n\nQuito, EC:1.5\nLima:\n",
        "Cities\ncity,n\n\"Quito, EC\",1.5\nLima,\n",
        "\nCities of the Andes,\n,\ncity,n\n\"Quito, EC\",1.5\nLima,\n",
        "# Export\n# May; all\n\ncity,n\n\"Quito, EC\",1.5\nLima,\n",
    ] {
        let run = read(content, &[]);
        assert_eq!(run.stdout, clean, "{content:?}: {}", run.stderr);
    }
    let utf16 = "\u{feff}city\tn\nQuito, EC\t1.5\nLima\t\n".encode_utf16();
    assert_eq!(read(utf16.flat_map(u16::to_le_bytes).collect::<Vec<_>>(), &[]).stdout, clean);
}

#[test]
fn details_above_the_header_are_skipped_and_reported() {
    let run = read("Report,,\nBy,me,\n\nregion,2023,2024\nnorth,1,2\n", &[]);
    assert_eq!(run.stdout, "{\"region\":\"north\",\"2023\":1,\"2024\":2}\n");
    assert!(run.stderr.contains("line 4"), "{}", run.stderr);
    assert_eq!(read("a,b\nc,d\n1,2\n", &["--skip-rows", "1"]).stdout, "{\"c\":1,\"d\":2}\n");
}

#[test]
fn a_header_with_unnamed_or_repeated_columns_is_not_a_title() {
    assert_eq!(read(",a,A\n0,x,y\n", &[]).stdout, "{\"Column1\":0,\"a\":\"x\",\"A_2\":\"y\"}\n");
    assert_eq!(read("a,\nx,y\n", &[]).stdout, "{\"a\":\"x\",\"Column2\":\"y\"}\n");
    assert_eq!(read("a,,\nx,1,2\n", &[]).stdout, "{\"a\":\"x\",\"Column2\":1,\"Column3\":2}\n");
}

#[test]
fn comments_above_the_header_may_hold_anything() {
    for comments in
        ["# ---\n# Account: Example, Inc.\n# ---\n", "#a \"b, c, d\n\n", "\"# A, B\",\n", "#a, b\n"]
    {
        let run = read(format!("{comments}Page,Views\n#top,5\n"), &[]);
        assert_eq!(run.stdout, "{\"Page\":\"#top\",\"Views\":5}\n", "{comments:?}: {}", run.stderr);
    }
}

#[test]
fn empty_cells_past_the_header_are_noted_only_if_other_rows_lack_them() {
    let (all, some) = (read("a,b\n1,2,\n3,4,\n", &[]), read("a,b\n1,2\n3,4,\n", &[]));
    assert_eq!((&*all.stdout, &*all.stderr), ("{\"a\":1,\"b\":2}\n{\"a\":3,\"b\":4}\n", ""));
    assert_eq!(some.stdout, all.stdout);
    assert!(some.stderr.contains("line 3 has empty cells"), "{}", some.stderr);
    assert_eq!(read("a,b\n1,2,\n3,4,,x\n", &[]).code, 2);
}

#[test]
fn a_header_may_start_with_a_hash() {
    assert_eq!(read("#,Name\n1,Al,\n", &[]).stdout, "{\"#\":1,\"Name\":\"Al\"}\n");
    assert_eq!(read("#,Name\n1,Al\n", &[]).stdout, "{\"#\":1,\"Name\":\"Al\"}\n");
    assert_eq!(read("## v2\n#id,to\na,b\n", &[]).stdout, "{\"#id\":\"a\",\"to\":\"b\"}\n");
}

#[test]
fn an_exports_second_table_is_named_rather_than_mixed_in() {
    let export = "# Pages\nPage,Views\n/,5\n\n# Days\nDay,Views\n1,2\n";
    let run = read(export, &[]);
    assert_eq!(run.stdout, "{\"Page\":\"/\",\"Views\":5}\n");
    assert!(run.stderr.contains("--skip-rows 5 reads it"), "{}", run.stderr);
    assert_eq!(read(export, &["--skip-rows", "5"]).stdout, "{\"Day\":1,\"Views\":2}\n");
}

#[test]
fn a_list_without_a_header_names_its_flag() {
    assert!(read("/a\n/b\n", &[]).stderr.contains("--no-header"));
    let rows = "{\"Column1\":\"/a\"}\n{\"Column1\":\"/b\"}\n";
    assert_eq!(read("# old pages\n/a\n/b\n", &["--no-header"]).stdout, rows);
}

#[test]
fn quotes_that_swallow_rows_name_their_flag() {
    let tsv = "id\ttitle\n1\t\"Rolling\n2\tThe 12\"\n";
    assert!(read(tsv, &[]).stderr.contains("--no-quotes"));
    assert_eq!(read(tsv, &["--no-quotes"]).stdout.lines().count(), 2);
}

#[test]
fn skipping_malformed_rows_never_drops_them_all() {
    let run = read("a,b\n1,2,3\n4,5,6\n", &["--skip-malformed"]);
    assert!(run.code == 2 && run.stderr.contains("no row fits"), "{}", run.stderr);
}

#[test]
fn one_column_of_addresses_is_not_split() {
    let run = read("Url\n/a?x=1;y=2\n/b?x=1;y=3\n", &[]);
    assert_eq!(run.stdout, "{\"Url\":\"/a?x=1;y=2\"}\n{\"Url\":\"/b?x=1;y=3\"}\n");
}

#[test]
fn a_column_is_numbers_only_if_nothing_is_lost() {
    for (cells, expected) in [
        (&["1", "-2", "+3", "0"][..], "1 -2 3 0"),
        (&["1", "0.5"], "1.0 0.5"),
        (&["01234", "5"], r#""01234" "5""#),
        (&["+441632960961"], r#""+441632960961""#),
        (&["12345678901234567890"], r#""12345678901234567890""#),
        (&["9007199254740993", "0.5"], r#""9007199254740993" "0.5""#),
        (&["nan", "inf", "1e999"], r#""nan" "inf" "1e999""#),
        (&["12E3", "1E5"], r#""12E3" "1E5""#),
        (&["1.5e-3", "1.23E+15", "1E5"], "0.0015 1230000000000000.0 100000.0"),
        (&["1e3", "1E-2"], "1000.0 0.01"),
        (&["1,000", "2"], r#""1,000" "2""#),
        (&["1,000", "1,5"], "1.0 1.5"),
        (&["0,125"], "0.125"),
        (&["1,5", "1.5"], r#""1,5" "1.5""#),
    ] {
        assert_eq!(column(cells), expected);
    }
}

#[test]
fn a_doubtful_reading_names_its_line() {
    for (content, doubt) in [
        ("a;n\nx;1\ny;none\nz;3\n", "\"none\" on line 3"),
        ("a;n\nx;40\ny;1.900\n", "\"1.900\" on line 3"),
        ("a\tb\tn\n1,5\t2.5\t1.900\n", "\"1.900\" on line 2"),
        ("Paris,900\nQuito,40\n", "line 1 is taken as the header"),
        ("a;n\nx;40\nTotal;40\n", "line 3 looks like a row of totals"),
    ] {
        let run = read(content, &[]);
        assert!(run.code == 0 && run.stderr.contains(doubt), "{content:?}: {}", run.stderr);
    }
}

#[test]
fn a_bad_file_is_refused_with_the_line_and_the_remedy() {
    for (content, cause, remedy) in [
        (&b"a,b\r\n\"x\r\ny\",1\r\n2\r\n"[..], "line 4 has 1 cell", "--skip-malformed"),
        (b"a,b\n1,2,3\n4,5,6\n", "line 2 has 3 cells", "--skip-rows"),
        (b"price\n1,5\n2,5\n", "line 2 has 2 cells", "--delimiter"),
        (b"a,b\n1,\"open\n2,x\n", "line 2 opens a quote", "--skip-malformed"),
        (b"a,b\n1,\"open\n2,\"x\"\n", "line 2 opens a quote", "--skip-malformed"),
        (b"a,b\n1,2\n3,Bogot\xe1\n", "line 3 is not UTF-8", "--encoding"),
        (b"a,b;c\n1,2;3\n", "',' or ';'", "--delimiter"),
        (b"PK\x03\x04\xff", "workbook", "CSV"),
        (b"\n\n", "no rows", "header"),
    ] {
        let run = read(content, &[]);
        assert_eq!((run.code, &*run.stdout), (2, ""), "{cause}");
        assert!(run.stderr.contains(cause) && run.stderr.contains(remedy), "{}", run.stderr);
    }
}

#[test]
fn the_offered_flags_settle_it() {
    assert_eq!(read(b"a\nBogot\xe1\n", &["--encoding", "latin1"]).stdout, "{\"a\":\"Bogotá\"}\n");
    assert_eq!(read("price\n1,5\n", &["--delimiter", ";"]).stdout, "{\"price\":1.5}\n");
    let run = read("a,b\n1\n2,\"open\n3,x\n", &["--skip-malformed"]);
    assert_eq!(run.stdout, "{\"a\":3,\"b\":\"x\"}\n");
    assert!(run.stderr.contains("2 malformed rows, the first on line 2"), "{}", run.stderr);
}

#[test]
fn utf8_that_is_read_in_another_encoding_is_pointed_out() {
    let latin = ["--encoding", "latin1"];
    assert!(read("a\nBogotá\n", &latin).stderr.contains("looks like UTF-8"));
    for content in [&b"a\nBogot\xe1\n"[..], b"a\nLima\n", "\u{feff}a\nBogotá\n".as_bytes()] {
        assert_eq!(read(content, &latin).stderr, "");
    }
}

#[test]
fn quotes_that_enclose_no_cell_are_text() {
    let run = read("a\tb\n\"Weird Al\" Y\t5\" disk\n\"Giliap\tx\n", &[]);
    let rows = [r#"{"a":"\"Weird Al\" Y","b":"5\" disk"}"#, r#"{"a":"\"Giliap","b":"x"}"#];
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), rows);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_the_csv_crate_writes_reads_back_unless_a_guessed_delimiter_ties(
        rows in prop::collection::vec(["[é\",]([a,;|\t\r\n\" ]{0,5}z)?"; 2], 0..6),
        tabs: bool,
    ) {
        let delimiter = if tabs { b'\t' } else { b',' };
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["a", "b"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let bytes = writer.into_inner().unwrap();
        for named in [Some(delimiter), None] {
            let mut options = ReadOptions::default();
            options.delimiter = named;
            let table = match Table::from_csv(&bytes[..], &options) {
                Err(Error::AmbiguousDelimiter(..)) if named.is_none() => continue,
                result => result?,
            };
            prop_assert_eq!(table.columns(), ["a", "b"]);
            let row = |row| [0, 1].map(|column| table.value(row, column).to_string());
            prop_assert_eq!(&(0..table.len()).map(row).collect::<Vec<_>>(), &rows);
        }
    }

    #[test]
    fn any_text_is_read_or_refused_in_one_line(text in "(sep=|[aé1#%.,;|\t\r\n\" \u{a0}]){0,24}") {
        if let Err(error) = Table::from_csv(text.as_bytes(), &ReadOptions::default()) {
            prop_assert_eq!(error.to_string().lines().count(), 1);
        }
    }
}
