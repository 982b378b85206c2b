//! Workbooks, JSON, packed files and folders of parts.

use std::io::Write;

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};

use crate::support::Scratch;

fn gzip(text: &str) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(text.as_bytes()).unwrap();
    packed.finish().unwrap()
}

pub(super) fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn json_lines(scratch: &Scratch, args: &[&str]) -> String {
    scratch.ok(&[&["table", "-f", "jsonl"], args].concat()).stdout
}

#[test]
fn every_format_gives_the_rows_of_a_clean_file() {
    let scratch = Scratch::new();
    let lines = "{\"Word\":\"Paris\",\"N\":1.5}\n{\"Word\":\"Lima\",\"N\":null}\n";
    let list = "[\n {\"Word\": \"Paris\", \"N\": 1.5},\n {\"Word\": \"Lima\"}\n]";
    for (name, content) in [
        ("t.jsonl", lines.into()),
        ("t.json", list.into()),
        ("lines.json", format!("\u{feff}{}", lines.replace('\n', "\r\n\r\n")).into_bytes()),
        ("api.json", format!("{{\"count\": 2, \"rows\": {list}}}").into_bytes()),
        ("t.txt", lines.replace("null", "\"NaN\"").into_bytes()),
        ("python.jsonl", lines.replace("null", "NaN").into_bytes()),
        ("t.jsonl.gz", gzip(lines)),
        ("t.tsv.gz", [gzip("Word\tN\nParis\t1.5\n"), gzip("Lima\t\n")].concat()),
    ] {
        scratch.write(name, content);
        assert_eq!(json_lines(&scratch, &[name]), lines, "{name}");
    }
    scratch.ok(&["table", "t.json", "-o", "t.xlsx"]);
    assert_eq!(json_lines(&scratch, &["t.xlsx"]), lines);
    assert_eq!(scratch.run_with_input(&["table", "-", "-f", "jsonl"], lines).stdout, lines);
}

#[test]
fn a_table_packed_with_zstd_is_read_like_the_plain_one() {
    let scratch = Scratch::new();
    let frames = ["Word,N\nParis,1\n", "Lima,2\n"];
    let packed = frames.map(|text| zstd::encode_all(text.as_bytes(), 1).unwrap()).concat();
    scratch.write("parts/cities.csv.zst", packed);
    for input in ["parts/cities.csv.zst", "parts"] {
        assert_eq!(scratch.rows(&["table", input]), ["Paris|1", "Lima|2"], "{input}");
    }
    scratch.ok(&["import", "parts/cities.csv.zst"]);
    assert_eq!(scratch.sql("SELECT * FROM cities"), ["Paris|1", "Lima|2"]);
}

#[test]
fn json_keeps_its_order_its_strings_and_its_digits() {
    let scratch = Scratch::new();
    let object = r#"{"z": "12", "big": 123456789012345678901, "x": 0.30000000000000004, "ok": true,
                     "list": [1, {"b": "a \" ]", "a": null}]}"#;
    scratch.write("t.jsonl", object);
    let row = r#"12|123456789012345678901|0.30000000000000004|1|[1,{"b":"a \" ]","a":null}]"#;
    assert_eq!(scratch.rows(&["table", "t.jsonl"]), [row]);
    assert!(json_lines(&scratch, &["t.jsonl"]).starts_with(r#"{"z":"12","#));
}

#[test]
fn a_bad_file_is_refused_with_its_place_and_the_remedy() {
    let scratch = Scratch::new();
    let scattered: String = (0..4000).map(|n| format!("{{\"k{n}\":1}}\n")).collect();
    for (name, content, message) in [
        ("t.jsonl", &b"{\"a\":1}\n{\"a\":\n{\"a\":3}\n"[..], "line 2 is not valid JSON"),
        (
            "t.json",
            b"[\n{\"a\":1},\n{\"a\":2,}\n]",
            "line 3 is not valid JSON at the end of `{\"a\":2,}`",
        ),
        ("t.json", b"[\n{\"a\":1},\n{\"a\"", "cut short"),
        ("t.json", b"[{\"a\":1},\n2]", "line 2 has a value that is no object"),
        ("t.json", scattered.as_bytes(), "99% of them empty"),
        ("t.csv.gz", &gzip("a,b\n1,2\n")[..15], "damaged or cut short"),
        ("t.csv.zst", b"\x28\xb5\x2f\xfd\x00", "damaged or cut short"),
        ("t.csv.xz", b"\xfd7zXZ\x00", "xz -d"),
    ] {
        scratch.write(name, content);
        let error = scratch.error(&["table", name]);
        assert!(error.contains(name) && error.contains(message), "{error}");
    }
    assert_eq!(scratch.rows(&["table", "t.jsonl", "--skip-malformed"]), ["1", "3"]);
}

#[test]
fn a_workbook_is_read_below_its_titles_from_the_chosen_sheet() {
    let (scratch, mut book) = (Scratch::new(), Workbook::new());
    book.add_worksheet().set_name("Empty").unwrap();
    let may = book.add_worksheet().set_name("May").unwrap();
    may.write(0, 0, "Visits in May").unwrap().write_row(2, 1, ["Zip", "Day", "Visits"]).unwrap();
    let (day, as_date) =
        (ExcelDateTime::from_ymd(2026, 5, 1).unwrap(), Format::new().set_num_format("d/m/y"));
    may.write(3, 1, "01234").unwrap().write_with_format(3, 2, &day, &as_date).unwrap();
    may.write(3, 3, 900).unwrap().write(1_000_000, 3, "n/a").unwrap();
    book.add_worksheet().set_name("June").unwrap().write_column(0, 0, ["Word", "Lima"]).unwrap();
    book.save(scratch.dir().join("t.xlsx")).unwrap();

    let rows = "{\"Zip\":\"01234\",\"Day\":\"2026-05-01\",\"Visits\":900}\n\
                {\"Zip\":null,\"Day\":null,\"Visits\":null}\n";
    assert_eq!(json_lines(&scratch, &["t.xlsx"]), rows);
    let notes = scratch.ok(&["table", "t.xlsx"]).stderr;
    assert!(notes.contains("--sheet") && notes.contains("row 3"), "{notes}");
    for sheet in ["june", "3"] {
        assert_eq!(scratch.rows(&["table", "t.xlsx", "--sheet", sheet]), ["Lima"]);
    }
    assert!(scratch.error(&["table", "t.xlsx", "--sheet", "July"]).contains("\"May\", \"June\""));
}

#[test]
fn blank_cells_after_a_sheets_last_column_make_no_column() {
    let (scratch, mut book) = (Scratch::new(), Workbook::new());
    let sheet = book.add_worksheet().write_row_matrix(0, 0, [["Page", ""], ["/a", " "]]).unwrap();
    sheet.write_blank(1, 2, &Format::new().set_bold()).unwrap();
    book.save(scratch.dir().join("t.xlsx")).unwrap();
    assert_eq!(json_lines(&scratch, &["t.xlsx"]), "{\"Page\":\"/a\"}\n");
}

#[test]
fn a_failed_formula_is_null_among_numbers() {
    let (scratch, mut book) = (Scratch::new(), Workbook::new());
    let sheet = book.add_worksheet().write(0, 0, "Rate").unwrap().write(1, 0, 0.5).unwrap();
    sheet.write(2, 0, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    book.save(scratch.dir().join("t.xlsx")).unwrap();
    assert_eq!(json_lines(&scratch, &["t.xlsx"]), "{\"Rate\":0.5}\n{\"Rate\":null}\n");
}

#[test]
fn dates_before_1900_are_read_from_a_workbook_and_written_to_one() {
    let (scratch, mut book) = (Scratch::new(), Workbook::new());
    let sheet = book.add_worksheet().write(0, 0, "Day").unwrap();
    let as_date = Format::new().set_num_format("yyyy-mm-dd");
    for (row, days) in (1..).zip([-1.0, -18_184.75, -693_593.0, 61.0]) {
        sheet.write_with_format(row, 0, days, &as_date).unwrap();
    }
    book.save(scratch.dir().join("t.xlsx")).unwrap();
    let dates = ["1899-12-29", "1850-03-17T06:00:00", "0001-01-01", "1900-03-01"];
    assert_eq!(scratch.rows(&["table", "t.xlsx"]), dates);
    scratch.ok(&["table", "t.xlsx", "-o", "copy.xlsx"]);
    assert_eq!(scratch.rows(&["table", "copy.xlsx"]), dates);
}

#[test]
fn numbers_stored_as_text_are_read_or_named() {
    let (scratch, mut book) = (Scratch::new(), Workbook::new());
    let rows = [["n", "cost", "release"], ["1200", "1.234,5", "3.10"]];
    book.add_worksheet().write_row_matrix(0, 0, rows).unwrap();
    book.save(scratch.dir().join("t.xlsx")).unwrap();
    let run = scratch.ok(&["table", "t.xlsx", "-f", "jsonl"]);
    assert_eq!(run.stdout, "{\"n\":1200,\"cost\":1234.5,\"release\":\"3.10\"}\n");
    assert!(run.stderr.contains("--type release=real"), "{}", run.stderr);
    scratch.write("t.json", r#"[{"n": "1200"}]"#);
    assert!(scratch.ok(&["table", "t.json"]).stderr.contains("--type n=integer"));
}

#[test]
fn a_folder_of_parts_is_typed_as_one_table() {
    let scratch = Scratch::new();
    scratch.write("visits/year=2025/part-0.csv", "zip,n\n12345,1\n");
    scratch.write("visits/year=2026/part-0.csv.gz", gzip("N,zip\n2.5,01234\n"));
    scratch.write("visits/year=2026/part-1.csv", "");
    scratch.write("visits/_SUCCESS", "");
    let rows = "{\"zip\":\"12345\",\"n\":1.0,\"year\":2025}\n{\"zip\":\"01234\",\"n\":2.5,\"year\":2026}\n";
    assert_eq!(json_lines(&scratch, &["visits"]), rows);
    let error = scratch.error(&["table", "visits", "--type", "n=integer"]);
    assert!(error.contains("line 2 of year=2026"), "{error}");
    scratch.write("visits/z.csv", "other\n1\n");
    assert!(scratch.error(&["table", "visits"]).contains("in z.csv, the columns are not those of"));
}

#[test]
fn an_exported_table_reads_back_from_its_folder() {
    let scratch = Scratch::sample();
    scratch.ok(&["export", "lake"]);
    assert_eq!(scratch.rows(&["table", "lake/Keywords"]), scratch.rows(&["table", "Keywords"]));
    assert!(scratch.error(&["table", "lake"]).contains("one table's parts"));
    scratch.write("Ranks/t.csv", "a\n1\n");
    assert_eq!(scratch.rows(&["table", "./Ranks"]), ["1"]);
    assert_ne!(scratch.rows(&["table", "Ranks"]), ["1"]);
}

#[test]
fn a_small_file_whose_repeated_text_would_fill_the_memory_is_refused() {
    let (scratch, text) = (Scratch::new(), "x".repeat(32_000));
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    (0..6000).for_each(|row| _ = sheet.write(row, 0, &text).unwrap());
    let ods = |rows: u32| {
        let content = format!(
            "<office:document-content><table:table table:name=\"S\"><table:table-row \
             table:number-rows-repeated=\"{rows}\"><table:table-cell office:value-type=\"string\">\
             <text:p>{text}</text:p></table:table-cell></table:table-row></table:table>\
             </office:document-content>"
        );
        let kind = "application/vnd.oasis.opendocument.spreadsheet";
        zipped(&[("mimetype", kind), ("META-INF/manifest.xml", "<a/>"), ("content.xml", &content)])
    };
    scratch.write("small.ods", ods(3));
    assert_eq!(scratch.rows(&["table", "small.ods"]).len(), 2);
    for (name, bytes) in [("a.xlsx", book.save_to_buffer().unwrap()), ("a.ods", ods(6000))] {
        scratch.write(name, bytes);
        assert!(
            scratch.error(&["table", name]).contains("the limit for a file of its size"),
            "{name}"
        );
    }
}
