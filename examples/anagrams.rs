//! The words of standard input that have the same letters.
//!
//! `echo Paris pairs Tokyo Kyoto Rome | cargo run --example anagrams`

use crawlite::mapreduce::{self, Emitter, Job};

pub(crate) struct Anagrams;

impl Job for Anagrams {
    type Input = String;
    type Key = Vec<char>;
    type Value = String;
    type Output = Vec<String>;

    /// Anagrams are equal once their letters are sorted.
    fn map(&self, line: String, out: &mut Emitter<'_, Self>) {
        for word in line.to_lowercase().split(|c: char| !c.is_alphabetic()) {
            let mut letters: Vec<char> = word.chars().collect();
            letters.sort();
            out.emit(letters, word.to_owned());
        }
    }

    fn reduce(&self, _letters: &Vec<char>, mut words: Vec<String>) -> Vec<String> {
        words.dedup();
        words
    }
}

fn main() -> std::io::Result<()> {
    let lines: Vec<String> = std::io::stdin().lines().collect::<Result<_, _>>()?;
    for (_, words) in mapreduce::parallel(&Anagrams, lines, 0)?.results {
        if words.len() > 1 {
            println!("{}", words.join(" "));
        }
    }
    Ok(())
}
