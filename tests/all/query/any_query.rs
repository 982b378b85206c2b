//! Made-up queries: well-formed ones find what they mean, and no text makes a search fail badly.

use std::collections::BTreeSet;

use crawlite::{Database, Error, Rank};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::Scratch;

const WORDS: [&str; 4] = ["ant", "bee", "cat", "dog"];

fn runner() -> TestRunner {
    let config = Config { rng_seed: RngSeed::Fixed(8), ..Config::default() };
    TestRunner::new(Config { failure_persistence: None, ..config })
}

/// Page `n` has the words whose bits are set in `n`.
fn has(page: usize, word: usize) -> bool {
    (page >> word) & 1 == 1
}

fn crawled() -> (Scratch, Database) {
    let scratch = Scratch::new();
    for page in 0..16 {
        let words: Vec<_> = (0..4).filter(|&word| has(page, word)).map(|it| WORDS[it]).collect();
        scratch.write(&format!("site/{page}.html"), format!("crème 東京 {}", words.join(" ")));
    }
    scratch.ok(&["crawl", "site"]);
    let database = Database::open(scratch.dir().join("web.db")).unwrap();
    (scratch, database)
}

#[test]
fn or_not_and_prefixes_find_the_pages_that_they_describe() {
    let (_scratch, database) = crawled();
    // A group is alternatives, each a word and a way of writing it.
    let group = || prop::collection::vec((0..4_usize, 0..4_u8), 1..4);
    let query = (prop::collection::vec(group(), 1..4), prop::collection::vec(group(), 0..2));
    let write = |group: &Vec<(usize, u8)>| {
        let term = |&(word, style): &(usize, u8)| match style {
            0 => format!("{}*", &WORDS[word][..2]),
            1 => format!("\"{}\"", WORDS[word]),
            2 => WORDS[word].to_uppercase(),
            _ => WORDS[word].to_owned(),
        };
        group.iter().map(term).collect::<Vec<_>>().join(" OR ")
    };
    let result = runner().run(&query, |(required, forbidden)| {
        let negated = forbidden.iter().map(|group| format!("NOT {}", write(group)));
        let text = required.iter().map(write).chain(negated).collect::<Vec<_>>().join(" ");
        let fits = |&page: &usize| {
            let is_met = |group: &Vec<(usize, u8)>| group.iter().any(|&(word, _)| has(page, word));
            required.iter().all(is_met) && !forbidden.iter().any(is_met)
        };
        let expected: BTreeSet<_> = (0..16).filter(fits).map(|it| format!("{it}.html")).collect();
        let hits = database.search(&text, Rank::Freq).unwrap().hits;
        let found: BTreeSet<_> = hits.into_iter().map(|hit| hit.url).collect();
        prop_assert_eq!(found, expected, "{}", text);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn any_text_is_answered_or_refused_as_a_query() {
    let (_scratch, database) = crawled();
    let text =
        "(ant|bee|creme|東京| OR | NOT | AND |[ \"“*().'%_+#\\\\\0\u{ad}\u{301}İ-]|\\PC){0,10}";
    let result =
        runner().run(&(text, select(&[Rank::Freq, Rank::Relevance][..])), |(text, rank)| {
            match database.search(&text, rank) {
                Ok(results) => {
                    for hit in results.hits.iter().take(2) {
                        let snippet = database.snippet(&results, hit).unwrap();
                        let marks = results.highlights(&snippet);
                        prop_assert!(marks.into_iter().all(|mark| snippet.get(mark).is_some()));
                    }
                }
                Err(error) => prop_assert!(matches!(error, Error::Query(_)), "{error}"),
            }
            Ok(())
        });
    result.unwrap();
}
