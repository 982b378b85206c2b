//! Typed SQL only reads, and stays within its limits.

use super::{Answer, Served, send, with_query};
use crate::support::Scratch;

const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

#[track_caller]
fn refusal(served: &Served, query: &str) -> String {
    let page = served.gives(400, &with_query("/sql", "q", query));
    assert_eq!(page.text("textarea"), query);
    page.text("[role=alert]")
}

#[test]
fn a_parameter_is_bound_as_in_a_report() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    let query = "SELECT SUM(Freq) FROM Keywords WHERE Word = ?";
    assert!(refusal(&served, query).contains("give its value"));
    let path = with_query("/sql", "q", query);
    assert_eq!(served.get(&format!("{path}&arg=Paris")).texts("td"), ["8"]);
    assert_eq!(served.get(&format!("{path}&arg='+OR+1+--")).texts("td"), [""]);
}

#[test]
fn nothing_can_be_written() {
    let scratch = Scratch::sample();
    let before = std::fs::read(scratch.dir().join("web.db")).unwrap();
    let served = Served::new(&scratch);
    for query in [
        "DELETE FROM Hyperlinks",
        "DROP TABLE _texts",
        "CREATE TEMP TABLE t (a)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'copy.db'",
        "PRAGMA query_only = OFF",
        "PRAGMA hard_heap_limit = 1",
    ] {
        assert!(refusal(&served, query).contains("does more than read"), "{query}");
    }
    assert!(refusal(&served, "SELECT 1; SELECT 2").contains("one at a time"));
    assert!(refusal(&served, "SELECT * FROM Page").contains("did you mean Pages?"));
    assert_eq!(scratch.files(), ["web.db"]);
    assert!(std::fs::read(scratch.dir().join("web.db")).unwrap() == before);
}

#[test]
fn an_endless_query_is_stopped() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    assert!(refusal(&served, &format!("{ENDLESS} SELECT MAX(i) FROM n")).contains("4 seconds"));
    let rows = served.get(&with_query("/sql", "q", &format!("{ENDLESS} SELECT i FROM n")));
    assert!(rows.text(".toolbar p").starts_with("The first 10,000 rows"));
    assert_eq!(rows.texts("td").len(), 100);
}

#[test]
fn a_greedy_query_is_stopped_and_the_next_one_runs() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    assert!(refusal(&served, "SELECT zeroblob(9000000)").contains("over 8 MB"));
    // On a slow machine the time runs out first.
    let is_stopped = |message: &str, limit| message.contains(limit) || message.contains("seconds");
    let sorted = format!("{ENDLESS} SELECT zeroblob(7000000), i FROM n ORDER BY -i");
    assert!(is_stopped(&refusal(&served, &sorted), "512 MB"));
    let wide = served.get("/sql?q=SELECT+hex(zeroblob(1000000))");
    assert_eq!(wide.text("td"), format!("{}…", "0".repeat(400)));
}

#[test]
fn a_download_that_fails_halfway_is_an_error_and_not_half_a_file() {
    let scratch = Scratch::sample();
    let query = format!("{ENDLESS} SELECT iif(i < 9000, i, json('{{')) FROM n");
    let answer = Served::new(&scratch).gives(400, &with_query("/sql.csv", "q", &query));
    assert!(answer.text("main").contains("malformed JSON"));
}

#[test]
fn a_cell_cannot_turn_its_own_text_around() {
    let scratch = Scratch::sample();
    let query = with_query("/sql", "q", "SELECT 'a' || char(10, 8238) || 'gnp.exe'");
    assert_eq!(Served::new(&scratch).get(&query).texts("td"), ["a gnp.exe"]);
}

/// Presses Run, as a browser does.
fn run(served: &Served, query: &str) -> Answer {
    let form = with_query("", "q", &query.replace('\n', "\r\n")).split_off(1);
    send(|client| client.post(format!("{}/sql", served.url)).body(form))
}

#[test]
fn a_line_break_in_a_string_is_the_one_that_was_typed() {
    let scratch = Scratch::sample();
    let query = "SELECT COUNT(*) FROM PageText WHERE Text LIKE '%\n%'";
    assert_eq!(scratch.rows(&["sql", query]), ["5"]);
    assert_eq!(run(&Served::new(&scratch), query).texts("td"), ["5"]);
}

#[test]
fn a_query_too_long_for_an_address_comes_back_with_a_message() {
    let scratch = Scratch::sample();
    let served = Served::new(&scratch);
    let query = |count| format!("SELECT 7 IN ({}7)", "1,".repeat(count));
    assert_eq!(run(&served, &query(14_000)).texts("td"), ["1"]);
    let refused = run(&served, &query(28_000));
    assert_eq!((refused.status, refused.text("textarea")), (400, query(28_000)));
    assert!(refused.text("[role=alert]").contains("too long for the SQL box"));
}

#[test]
fn advice_names_the_column_or_the_quotes_that_were_meant() {
    let scratch = Scratch::sample();
    scratch.sql(r#"CREATE TABLE "order" ("Group", Titles)"#);
    let served = Served::new(&scratch);
    for (query, advice) in [
        ("SELECT p.Titel FROM Pages p", "did you mean Title?"),
        ("SELECT main.Pages.Titel FROM Pages", "did you mean Title?"),
        ("SELECT Title FROM Keywords", "Title is a column of Pages"),
        ("SELECT x.Freq FROM Keywords k", "what 'x' stands for: the query has k for Keywords"),
        ("SELECT p.Freq FROM Pages p", "a column of Keywords, Wordcounts, so check what 'p'"),
        ("SELECT COUNT(*) AS Total FROM Pages ORDER BY Totl", "did you mean Total?"),
        ("SELECT Url FROM Pages p JOIN Ranks ON p.Url = Ranks.Url", "write p.Url or Ranks.Url"),
        ("DROP TABLE Pages", "only reads"),
        ("ALTER TABLE Pages ADD Note", "only reads"),
        ("CREATE TABLE Pages (Url)", "only reads"),
        (".tables", "the tables are Hyperlinks, Keywords"),
        ("SELECT * FROM order", r#"needs double quotes: "order""#),
        ("SELECT * FROM oder", r#"did you mean "order"?"#),
        (r#"SELECT Grop FROM "order""#, r#"did you mean "Group"?"#),
    ] {
        let refusal = refusal(&served, query);
        assert!(refusal.contains(advice), "{query}: {refusal}");
    }
}

#[test]
fn every_listed_table_opens_whatever_its_name() {
    let scratch = Scratch::sample();
    for name in ["order", "Group", "null", "2nd", "a b", "thé"] {
        scratch.sql(&format!(r#"CREATE TABLE "{name}" AS SELECT 'in {name}' AS "select""#));
    }
    let served = Served::new(&scratch);
    let page = served.get("/sql");
    let tables = page.texts(".tables a");
    assert_eq!(tables[tables.len() - 6..].join(" "), r#""order" "Group" "null" "2nd" "a b" thé"#);
    for (name, href) in tables.iter().zip(page.hrefs(".tables a")).rev().take(6) {
        assert_eq!(served.get(&href).text("td"), format!("in {}", name.trim_matches('"')));
    }
}

#[test]
fn numbers_keep_their_digits() {
    let scratch = Scratch::sample();
    let numbers =
        ["1234567890.5", "-9876543210123.25", "0.00000123456789", "12.3456789", "3.0", "1e300"];
    let query = with_query("/sql", "q", &format!("SELECT {}", numbers.join(", ")));
    assert_eq!(Served::new(&scratch).get(&query).texts("td"), numbers);
}
