//! Typed SQL only reads, and stays within its limits.

use super::{Served, with_query};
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
