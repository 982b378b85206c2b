//! The `table` command.

mod columnar;
mod crawl;
mod downloads;
mod formats;
mod importing;
mod numbers;
mod reading;

use crate::support::Scratch;

fn apps() -> Scratch {
    let scratch = Scratch::new();
    let rows =
        "App,Reviews,Rating\nMaps,9,4.5\nChat,3,\nMaps,10,1\n,1,2\nChat,3,5\n,2,2\nMaps,,3\n";
    scratch.write("apps.csv", rows);
    scratch
}

#[test]
fn describe_counts_nulls_apart_from_distinct_values() {
    let described = apps().rows(&["table", "apps.csv", "--describe"]);
    assert_eq!(described, ["App|text|2|2", "Reviews|integer|1|5", "Rating|real|1|5"]);
}

#[test]
fn duplicates_come_commonest_first() {
    assert_eq!(apps().rows(&["table", "apps.csv", "--duplicates", "app"]), ["Maps|3", "Chat|2"]);
}

#[test]
fn dedupe_keeps_the_largest_then_the_first_and_every_null() {
    let dedupe = ["table", "apps.csv", "--dedupe", "App", "--keep-max", "Reviews"];
    assert_eq!(apps().rows(&dedupe), ["Chat|3|", "Maps|10|1.0", "|1|2.0", "|2|2.0"]);
    assert_eq!(apps().rows(&dedupe[..4]), ["Maps|9|4.5", "Chat|3|", "|1|2.0", "|2|2.0"]);
}

#[test]
fn keep_max_ranks_numbers_in_a_text_column_as_numbers_or_refuses() {
    let scratch = Scratch::new();
    let dedupe = ["table", "t.csv", "--dedupe", "k", "--keep-max", "n"];
    scratch.write("t.csv", "k,n\na,9\na,none\na,10\n");
    assert_eq!(scratch.rows(&dedupe), ["a|10"]);
    scratch.write("t.csv", "k,n\na,9\na,3.0M\n");
    assert!(scratch.error(&dedupe).contains("\"3.0M\""));
}

#[test]
fn standard_input_that_cannot_be_read_names_the_cause() {
    let piped = Scratch::new().run_with_input(&["table", "-"], "PAR1\x15\x04");
    assert!(piped.code == 2 && piped.stderr.contains("name the file"), "{}", piped.stderr);
    assert!(Scratch::new().error(&["join", "-", "-", "--on", "a"]).contains("only once"));
}

#[test]
fn a_dash_reads_standard_input() {
    let run = Scratch::new().run_with_input(&["table", "-", "-f", "jsonl"], "a|b\n1|x\n");
    assert_eq!(run.stdout, "{\"a\":1,\"b\":\"x\"}\n");
}
