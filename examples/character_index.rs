//! For each character, the words that have it.
//!
//! `cargo run --example character_index ant bee cat dog eel`

use crawlite::mapreduce::{self, Emitter, Job};

pub(crate) struct CharacterIndex;

impl Job for CharacterIndex {
    type Input = String;
    type Key = char;
    type Value = String;
    type Output = Vec<String>;

    fn map(&self, word: String, out: &mut Emitter<'_, Self>) {
        word.chars().for_each(|character| out.emit(character, word.clone()));
    }

    /// The words come sorted, so the two that `bee` emits for `e` are neighbours.
    fn reduce(&self, _character: &char, mut words: Vec<String>) -> Vec<String> {
        words.dedup();
        words
    }
}

fn main() {
    for (character, words) in
        mapreduce::sequential(&CharacterIndex, std::env::args().skip(1)).results
    {
        println!("{character}: {}", words.join(" "));
    }
}
