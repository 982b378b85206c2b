//! The query language, the ranks, snippets and the prompt.

mod best;
mod crawls;
mod landing;
#[cfg(target_os = "linux")]
mod terminal;

use crawlite::{Database, Rank};

use crate::support::Scratch;

fn site(pages: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.crawl_folder(pages, &[]);
    scratch
}

/// The first letter of each result's address.
fn found(scratch: &Scratch, args: &[&str]) -> String {
    scratch.rows(&[&["search"], args].concat()).iter().map(|row| &row[..1]).collect()
}

#[test]
fn the_query_language() {
    let scratch = site(&[
        ("a.html", "<p>green tea and crème fraîche, os.path, l’école"),
        ("b.html", "<p>tea, tea: green leaves or os path, résumé resume"),
        ("c.html", "<p>greenhouse coffee<p>green<p>tea résumé 図書館へ行く"),
    ]);
    for (query, expected) in [
        ("green tea", "bac"),
        ("tea tea", "bac"),
        ("\"green tea\"", "a"),
        ("“tea green”", "b"),
        ("\"green tea", "a"),
        ("leaves OR coffee", "bc"),
        ("fraîche OR coffee AND tea", "ac"),
        ("tea NOT leaves", "ac"),
        ("tea NOT \"green tea\" NOT coff*", "b"),
        ("tea NOT leaves OR coffee", "a"),
        ("( leaves OR coffee ) AND NOT (path OR fraîche)", "c"),
        ("os(path)", ""),
        ("green*", "cab"),
        ("\"green te*\"", "a"),
        ("CREME fraich*", "a"),
        ("resume", "b"),
        ("os.path", "a"),
        ("\"os path\"", "ab"),
        ("l'école", "a"),
        ("図書館へ", "c"),
        ("OR", "b"),
        ("tea atlantis", ""),
    ] {
        assert_eq!(found(&scratch, &[query, "--rank", "freq"]), expected, "{query}");
    }
    assert_eq!(
        scratch.rows(&["search", "green", "tea", "--rank", "freq", "-n", "1"]),
        ["b.html|3|"]
    );
    for query in ["\"", "*", "%", "NOT tea", "tea OR NOT coffee", "(green tea) OR coffee"] {
        scratch.error(&["search", query]);
    }
}

#[test]
fn results_say_what_not_ruled_out() {
    let run = Scratch::sample().ok(&["search", "paris NOT bogota NOT os.path"]);
    assert_eq!(
        run.stderr,
        "NOT ruled out 1 page with 'bogota'.\nNOT ruled out 0 pages with 'os.path'.\n"
    );
}

#[test]
fn an_occurrence_counts_once_however_many_alternatives_find_it() {
    let scratch = Scratch::sample();
    for query in ["paris OR par*", "par* OR paris OR pari*"] {
        assert_eq!(scratch.rows(&["search", query, "-n", "1"]), ["one.html|5|Paris"]);
    }
}

#[test]
fn turkish_capital_i_is_a_matter_of_case() {
    let scratch = site(&[("a.html", "<meta charset=utf-8>İstemci"), ("b.html", "istemci")]);
    assert_eq!([found(&scratch, &["istemci"]), found(&scratch, &["İstemci"])], ["ab", "ab"]);
}

#[test]
fn no_match_is_no_error_and_suggests_near_spellings() {
    let run = Scratch::sample().ok(&["search", "chicgao", "-f", "json"]);
    assert_eq!(
        (run.stdout.trim(), run.stderr.trim()),
        ("[]", "No page matches chicgao. Did you mean: chicago?")
    );
}

#[test]
fn each_rank_names_its_score() {
    let scratch = Scratch::sample();
    for (rank, start) in [
        ("freq", "Url,Freq,Title\none.html,5,Paris\n"),
        ("links", "Url,Rank,Title\nfour.html,3,Chicago\n"),
        ("pagerank", "Url,PageRank,Title\nfour.html,0.3"),
        ("relevance", "Url,Score,Title\none.html,"),
    ] {
        let csv =
            scratch.ok(&["search", "Paris", "--rank", rank, "-f", "csv"]).stdout.replace('\r', "");
        assert!(csv.starts_with(start), "{csv}");
    }
}

#[test]
fn relevance_weighs_length_titles_and_the_texts_of_incoming_links() {
    let filler = "other words ".repeat(50);
    let scratch = site(&[
        (
            "a.html",
            &format!(
                "{}{}<a href=d.html>Next</a><a href=d.html#x>vacuum</a>",
                "vacuum ".repeat(3),
                filler.repeat(20)
            ),
        ),
        ("b.html", &format!("vacuum {filler}")),
        ("c.html", &format!("<title>Vacuum</title>{filler}")),
        ("d.html", &format!("vacuum {filler}")),
    ]);
    assert_eq!(found(&scratch, &["vacuum"]), "abcd");
    assert!(found(&scratch, &["vacuum", "--rank", "relevance"]).ends_with("ba"));
}

#[test]
fn a_snippet_shows_the_place_where_most_of_the_words_meet() {
    let filler = "lorem ipsum ".repeat(40);
    let scratch = site(&[(
        "a.html",
        &format!("<title>Tea</title><p>tea {filler}<p>{filler}Green, not black, TEA {filler}"),
    )]);
    let database = Database::open(scratch.dir().join("web.db")).unwrap();
    let results = database.search("tea green", Rank::Freq).unwrap();
    let snippet = database.snippet(&results, &results.hits[0]).unwrap();
    assert!(snippet.starts_with('…') && snippet.ends_with('…') && snippet.len() < 200, "{snippet}");
    let marked: Vec<&str> =
        results.highlights(&snippet).into_iter().map(|span| &snippet[span]).collect();
    assert_eq!(marked, ["Green", "TEA"]);
    assert!(!scratch.ok(&["search", "tea", "--snippets"]).stdout.contains('\x1b'));
}

#[test]
fn the_prompt_answers_each_line_and_survives_mistakes() {
    let input = "Paris\n\n*\nAtlantis\n:rank links\r\nparis\n:rank worst\n:help\n:quit\nbogota\n";
    let run = Scratch::sample().run_with_input(&["search"], input);
    let pages: Vec<&str> =
        run.stdout.split_whitespace().filter_map(|word| word.strip_suffix(".html")).collect();
    assert_eq!((run.code, pages.join(" ").as_str()), (0, "one four two four two one"));
    assert!(
        run.stderr.contains("no rank 'worst'")
            && run.stderr.contains(":snippets")
            && !run.stdout.contains("Enter keyword")
    );
}

#[test]
fn the_prompt_shows_more_on_request() {
    let run = Scratch::sample()
        .run_with_input(&["search", "-n", "2", "-f", "jsonl"], "paris\n:more\n:more\n");
    assert_eq!(run.stdout.lines().count(), 3);
    assert!(run.stderr.contains("no more"));
}

#[test]
fn several_plain_words_get_best_and_any_other_query_freq() {
    let scratch = site(&[("a.html", "green tea, os.path and e-mail")]);
    let best = ["green tea", "how is os.path used?", "tea or e-mail"];
    let freq = [
        "tea",
        "os.path",
        "e-mail",
        "tea ?",
        "green AND tea",
        "green OR tea",
        "tea NOT milk",
        "green te*",
        "\"green tea\" and",
    ];
    for (queries, column) in [(&best[..], "Url,Score,"), (&freq[..], "Url,Freq,")] {
        for query in queries {
            let typed = scratch.ok(&["search", query, "-f", "csv"]).stdout;
            assert!(typed.starts_with(column), "{query}: {typed}");
            assert_eq!(scratch.run_with_input(&["search", "-f", "csv"], query).stdout, typed);
        }
    }
}

#[test]
fn the_prompt_says_how_to_quit_and_get_help_besides_searching_for_those_words() {
    let scratch = site(&[("a.html", "quit exit help")]);
    for (word, command) in [("quit", ":quit"), ("Exit", ":quit"), ("help", ":help")] {
        let run = scratch.run_with_input(&["search"], &format!("{word}\n"));
        assert!(run.stderr.contains(command) && run.stdout.contains("a.html"), "{}", run.stderr);
    }
}
