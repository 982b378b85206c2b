//! MapReduce on one machine: write a [`Job`], and run it [`sequential`]ly or in [`parallel`].
//!
//! Both engines give the same results, sorted by key.
//!
//! ```
//! use crawlite::mapreduce::{self, Emitter, Job};
//!
//! struct Anagrams;
//!
//! impl Job for Anagrams {
//!     type Input = &'static str;
//!     type Key = Vec<char>;
//!     type Value = &'static str;
//!     type Output = String;
//!
//!     fn map(&self, word: &'static str, out: &mut Emitter<'_, Self>) {
//!         let mut letters: Vec<char> = word.chars().collect();
//!         letters.sort();
//!         out.emit(letters, word);
//!     }
//!
//!     fn reduce(&self, _letters: &Vec<char>, words: Vec<&'static str>) -> String {
//!         words.join(" ")
//!     }
//! }
//!
//! let words = ["tokyo", "paris", "kyoto", "pairs"];
//! let results = mapreduce::parallel(&Anagrams, words, 2)?.results;
//! assert_eq!([&results[0].1, &results[1].1], ["pairs paris", "kyoto tokyo"]);
//! assert_eq!(results, mapreduce::sequential(&Anagrams, words).results);
//! # Ok::<(), std::io::Error>(())
//! ```

mod engine;
mod input;
mod job;
pub(crate) mod jobs;
mod task;

pub use engine::{Outcome, Timings, parallel, sequential};
pub use job::{Emitter, Job};
pub(crate) use task::{Corpus, Task};
