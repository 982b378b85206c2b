//! The five-page example, its tables, and editing them from any client.

use crate::support::Scratch;

fn short(rows: Vec<String>) -> String {
    rows.join(" ").replace(".html", "")
}

#[test]
fn the_sample_site_gives_the_books_tables_in_one_file() {
    let scratch = Scratch::sample();
    let links = "five|four five|one five|two four|five one|three one|two three|four two|four";
    let words = "five|bogota|2 five|nairobi|7 four|chicago|3 four|nairobi|5 four|paris|2 one|beijing|3 one|chicago|5 \
                 one|paris|5 three|beijing|6 three|chicago|3 two|beijing|2 two|bogota|3 two|paris|1";
    assert_eq!(short(scratch.sql("SELECT * FROM Hyperlinks ORDER BY 1, 2")), links);
    assert_eq!(short(scratch.sql("SELECT * FROM Keywords ORDER BY 1, 2")), words);
    assert_eq!(
        short(scratch.sql("SELECT * FROM Ranks ORDER BY 1")),
        "five|1 four|3 one|1 three|1 two|2"
    );
    assert_eq!(scratch.sql("SELECT * FROM Wordcounts WHERE Word = 'Paris'"), ["paris|8|3"]);
    assert_eq!(
        (scratch.files(), scratch.sql("PRAGMA journal_mode")),
        (vec!["web.db".into()], vec!["delete".into()])
    );
}

#[test]
fn the_word_and_link_reports_give_the_books_answers() {
    let scratch = Scratch::sample();
    for (command, expected) in [
        ("pages-with Paris", "four one two"),
        ("freq-rank PARIS", "one|5 four|2 two|1"),
        ("page-count paris", "3"),
        ("links-to four.html", "five three two"),
        ("total-freq Paris", "8"),
        ("total-freq Atlantis", "0"),
        ("outgoing", "five|3 one|2 four|1 three|1 two|1"),
        ("incoming", "four|3 two|2 five|1 one|1 three|1"),
        ("links-to-word Bogota", "five four one"),
        ("most-linked Paris", "four|3"),
        ("link-rank Paris", "four|3 two|2 one|1"),
        ("links-from /four.html", "five"),
        ("linked-from-word Nairobi", "five four one two"),
        ("words four.html", "nairobi|5 chicago|3 paris|2"),
        ("page-sizes", "one|13|3 four|10|3 five|9|2 three|9|2 two|6|3"),
        ("top-words -n 3", "nairobi|12 beijing|11 chicago|11"),
        ("key-terms five.html", "nairobi|6.414 bogota|1.8326"),
    ] {
        let args: Vec<_> = ["report"].into_iter().chain(command.split(' ')).collect();
        assert_eq!(short(scratch.rows(&args)), expected, "{command}");
    }
}

#[test]
fn pagerank_solves_its_equation_with_dangling_pages_spread_evenly() {
    let scratch = Scratch::new();
    scratch.crawl_folder(
        &[("a.html", "<a href=b.html></a><a href=gone.html></a>"), ("b.html", "")],
        &[],
    );
    // a = 0.075 + 0.425 b and a + b = 1.
    let ranks: Vec<f64> = scratch
        .sql("SELECT PageRank FROM Pages ORDER BY Url")
        .iter()
        .map(|it| it.parse().unwrap())
        .collect();
    assert!(
        (ranks[0] - 0.5 / 1.425).abs() < 1e-9 && (ranks[0] + ranks[1] - 1.0).abs() < 1e-9,
        "{ranks:?}"
    );
}

#[test]
fn edits_from_any_client_carry_through_to_the_totals() {
    let scratch = Scratch::sample();
    for statement in [
        "UPDATE Keywords SET Freq = 4 WHERE Url = 'two.html' AND Word = 'Bogota'",
        "INSERT INTO Keywords VALUES ('six.html', 'Quito', 3)",
        "INSERT OR REPLACE INTO Keywords VALUES ('one.html', 'Paris', '1')",
        "INSERT OR IGNORE INTO Keywords VALUES ('two.html', 'Paris', 100)",
        "DELETE FROM Keywords WHERE Word = 'chicago'",
        "UPDATE Keywords SET Word = 'Peking' WHERE Word = 'beijing'",
        "INSERT OR REPLACE INTO Hyperlinks VALUES ('six.html', 'one.html'), ('six.html', 'one.html')",
        "DELETE FROM Hyperlinks WHERE Url = 'five.html' AND Link = 'four.html'",
        "UPDATE Hyperlinks SET Link = 'six.html' WHERE Link = 'two.html'",
    ] {
        scratch.sql(statement);
    }
    let totals = "bogota|6|2 nairobi|12|2 paris|4|3 peking|11|3 quito|3|1";
    assert_eq!(short(scratch.sql("SELECT * FROM Wordcounts ORDER BY 1")), totals);
    assert_eq!(
        short(scratch.sql("SELECT * FROM Ranks ORDER BY 1")),
        "five|1 four|2 one|2 six|2 three|1"
    );
    assert_eq!(
        scratch.sql("SELECT Url, Words FROM Pages ORDER BY 1"),
        scratch.sql("SELECT Url, SUM(Freq) FROM Keywords GROUP BY 1")
    );
    assert_eq!(scratch.rows(&["search", "quito"]), ["six.html|3|"]);
    for wrong in ["('one.html', 'paris', 2)", "('one.html', 'x', 'many')", "(NULL, 'x', 1)"] {
        scratch.error(&["sql", "--write", &format!("INSERT INTO Keywords VALUES {wrong}")]);
    }
    assert_eq!(short(scratch.sql("SELECT * FROM Wordcounts ORDER BY 1")), totals);
}

#[test]
fn lookups_by_word_and_by_link_use_an_index() {
    let scratch = Scratch::new();
    let pages: Vec<_> = (0..300)
        .map(|n| (format!("{n}.html"), format!("common w{n} <a href={}.html>", n / 2)))
        .collect();
    scratch.crawl_folder(
        &pages.iter().map(|(name, html)| (&**name, &**html)).collect::<Vec<_>>(),
        &[],
    );
    let query =
        "SELECT Hyperlinks.Url FROM Hyperlinks, Keywords WHERE Word = 'W7' AND Link = Keywords.Url";
    let plan = scratch.sql(&format!("EXPLAIN QUERY PLAN {query}")).join("\n");
    assert!(plan.contains("_keywords_by_word") && !plan.contains("SCAN"), "{plan}");
}
