//! Drops the words that every text of a language is full of, such as "the" and "und".

use hashbrown::HashSet;

use super::Word;

/// A language is taken to be in use if its stop words are this share of the text, and this many.
const LEAST_SHARE: f64 = 0.06;
const LEAST_WORDS: usize = 6;

/// What the short English list lacks. The long one would drop `computer`, `research` and `world`.
const MORE_ENGLISH: [&str; 16] = [
    "also", "cannot", "could", "however", "may", "might", "must", "one", "see", "since", "use",
    "used", "using", "whether", "within", "would",
];

fn list(language: &str) -> HashSet<&'static str> {
    let more = if language == "en" { MORE_ENGLISH.as_slice() } else { &[] };
    stop_words::lookup(language).unwrap_or_default().iter().chain(more).copied().collect()
}

/// Drops the stop words of the language that has this two-letter code.
pub(super) fn drop(words: &mut Vec<Word>, language: &str) {
    let list = list(language);
    words.retain(|word| !list.contains(word.text.as_str()));
}

/// Drops the stop words of each language that the words show to be in use, and returns whether
/// there was one. Using every list at once would not do: one language's "the" is another's noun.
pub(super) fn drop_detected(words: &mut Vec<Word>) -> bool {
    let count = words.len();
    let total: f64 = words.iter().map(|word| word.freq as f64).sum();
    let codes = stop_words::available_languages().iter().filter(|code| code.len() == 2);
    let lists: Vec<_> = codes.map(|code| list(code)).collect();
    loop {
        let in_use = lists.iter().filter_map(|list| {
            let found = words.iter().filter(|it| list.contains(it.text.as_str()));
            let share = found.clone().map(|word| word.freq as f64).sum::<f64>() / total;
            (share >= LEAST_SHARE && found.count() >= LEAST_WORDS).then_some((share, list))
        });
        let Some((_, best)) = in_use.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return words.len() < count;
        };
        words.retain(|word| !best.contains(word.text.as_str()));
    }
}
