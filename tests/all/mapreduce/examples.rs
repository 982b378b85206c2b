//! The jobs in `examples/` give the textbook's answers.
#![expect(dead_code, reason = "each example has a `main` of its own")]

#[path = "../../../examples/anagrams.rs"]
mod anagrams;
#[path = "../../../examples/character_index.rs"]
mod character_index;
#[path = "../../../examples/prime_density.rs"]
mod prime_density;
#[path = "../../../examples/prime_divisors.rs"]
mod prime_divisors;

use crawlite::mapreduce::{parallel, sequential};

#[test]
fn the_character_index_lists_a_word_once_under_each_of_its_characters() {
    let words = ["eel", "bee", "ant"].map(String::from);
    let index = sequential(&character_index::CharacterIndex, words).results;
    let index: Vec<_> =
        index.iter().map(|(key, words)| format!("{key}:{}", words.join("+"))).collect();
    assert_eq!(index, ["a:ant", "b:bee", "e:bee+eel", "l:eel", "n:ant", "t:ant"]);
}

#[test]
fn each_prime_lists_the_numbers_that_it_divides() {
    let numbers = [24, 15, 35, 60, 0, 1, 49, 97];
    assert_eq!(
        parallel(&prime_divisors::PrimeDivisors, numbers, 2).unwrap().results,
        [
            (2, vec![24, 60]),
            (3, vec![15, 24, 60]),
            (5, vec![15, 35, 60]),
            (7, vec![35, 49]),
            (97, vec![97])
        ]
    );
}

#[test]
fn below_100_000_there_are_9592_primes_and_1224_twin_pairs() {
    let counted = parallel(&prime_density::PrimeDensity, prime_density::blocks(&[0]), 2).unwrap();
    assert_eq!(counted.results, [(0, (9592, 1224))]);
}

#[test]
fn anagrams_ignore_case_and_repeats() {
    let lines = ["Paris, pairs; Rome", "paris Tokyo Kyoto"].map(String::from);
    let groups = sequential(&anagrams::Anagrams, lines).results.into_iter().map(|it| it.1);
    let groups: Vec<_> = groups.filter(|words| words.len() > 1).collect();
    assert_eq!(groups, [["pairs", "paris"], ["kyoto", "tokyo"]]);
}
