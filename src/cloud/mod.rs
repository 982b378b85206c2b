//! The word cloud: which words it shows, in what order and how large. The browser's overview and
//! `word-count --cloud` both draw this one layout.

mod stop_words;
mod svg;

use std::collections::VecDeque;

use rusqlite::Connection;

const SHOWN: usize = 64;
/// How many of the commonest words are looked at, to leave enough once stop words are dropped.
const CANDIDATES: u16 = 1000;
/// How many sizes of type there are. The browser's style sheet has a class for each, from `s0`.
const SIZES: usize = 6;
/// In a site of this many pages, a word that nearly all have a few times is in a menu or a footer.
const TEMPLATE_PAGES: i64 = 20;
/// A language counts as a site's if one page in this many declares it.
const PAGES_PER_DECLARATION: i64 = 20;

/// The commonest words that say something about a text, most frequent first.
pub(crate) struct Cloud(Vec<Word>);

/// A word and how common it is.
pub(crate) struct Word {
    pub(crate) text: String,
    pub(crate) freq: i64,
    /// How many pages have it. It is 0 for text that is not from a crawl.
    pub(crate) pages: i64,
}

impl Cloud {
    /// The cloud of a crawl, without the words of its menus and footers.
    pub(crate) fn of_crawl(connection: &Connection) -> rusqlite::Result<Self> {
        let mut words: Vec<Word> = connection
            .prepare("SELECT Word, Freq, Pages FROM Wordcounts ORDER BY Freq DESC, Word LIMIT ?")?
            .query_map([CANDIDATES], |row| {
                Ok(Word { text: row.get(0)?, freq: row.get(1)?, pages: row.get(2)? })
            })?
            .collect::<Result<_, _>>()?;
        let pages: i64 =
            connection.query_row("SELECT COUNT(*) FROM Pages", [], |row| row.get(0))?;
        let declared =
            "SELECT lower(substr(Lang, 1, instr(replace(Lang, '_', '-') || '-', '-') - 1))
             FROM Pages WHERE Lang IS NOT NULL GROUP BY 1 HAVING ? * COUNT(*) >= ?";
        let declared: Vec<String> = connection
            .prepare(declared)?
            .query_map([PAGES_PER_DECLARATION, pages], |row| row.get(0))?
            .collect::<Result<_, _>>()?;

        stop_words::drop_detected(&mut words);
        declared.iter().for_each(|language| stop_words::drop(&mut words, language));
        words.retain(|word| !word.is_in_template(pages));
        Ok(Self::of(words))
    }

    /// The cloud of any text, from its words' counts, highest first.
    pub(crate) fn of_counts<'a>(counts: impl Iterator<Item = (&'a str, i64)>) -> Self {
        let word = |(text, freq): (&str, i64)| Word { text: text.to_owned(), freq, pages: 0 };
        let mut words: Vec<Word> = counts.take(CANDIDATES.into()).map(word).collect();
        // Plain text declares no language, and a short one has too few words to tell it by.
        if !stop_words::drop_detected(&mut words) {
            stop_words::drop(&mut words, "en");
        }
        Self::of(words)
    }

    fn of(words: Vec<Word>) -> Self {
        Self(words.into_iter().filter(Word::has_meaning).take(SHOWN).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The words in the order to draw them, which has the largest in the middle. Each comes with
    /// its size, from 0 for the smallest.
    pub(crate) fn layout(&self) -> VecDeque<(&Word, usize)> {
        let weight = |word: &Word| (word.freq.max(1) as f64).ln();
        let [most, least] = [self.0.first(), self.0.last()].map(|it| it.map_or(0.0, weight));
        // A few words of much the same frequency are all drawn large.
        let span = (most - least).max(1.0);
        let mut placed = VecDeque::new();
        for (position, word) in self.0.iter().enumerate() {
            let share = 1.0 - (most - weight(word)) / span;
            let size = ((SIZES - 1) as f64 * share).round() as usize;
            match position % 2 {
                0 => placed.push_back((word, size)),
                _ => placed.push_front((word, size)),
            }
        }
        placed
    }
}

impl Word {
    /// Not a number or one character, which in Japanese is mostly the stem of a verb; nor all
    /// hiragana, in which it writes the endings.
    fn has_meaning(&self) -> bool {
        let is_hiragana = |c| ('\u{3041}'..='\u{309f}').contains(&c);
        self.text.contains(char::is_alphabetic)
            && self.text.chars().count() > 1
            && !self.text.chars().all(is_hiragana)
    }

    fn is_in_template(&self, pages: i64) -> bool {
        pages >= TEMPLATE_PAGES && 10 * self.pages >= 9 * pages && self.freq < 8 * self.pages
    }
}
