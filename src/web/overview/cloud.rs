//! The site's commonest words, less those that say nothing about it.

use std::collections::VecDeque;

use hashbrown::HashSet;
use maud::{Markup, html};
use rusqlite::Connection;

use crate::counts::counted;
use crate::web::html::Links;

const SHOWN: usize = 64;
const CANDIDATES: u32 = 1000;
/// The style sheet has this many sizes, from `s0`.
const SIZES: f64 = 6.0;
/// A language is taken to be in use if its stop words are this share of the text, and this many.
const TELLING_SHARE: f64 = 0.06;
const TELLING_WORDS: usize = 6;
/// In a site of this many pages, a word that nearly all have a few times is in a menu or a footer.
const TEMPLATE_PAGES: i64 = 20;

/// What the short English list lacks. The long one would drop `computer`, `research` and `world`.
const ALSO_EMPTY: [&str; 16] = [
    "also", "cannot", "could", "however", "may", "might", "must", "one", "see", "since", "use",
    "used", "using", "whether", "within", "would",
];

pub(super) struct Cloud(Vec<Word>);

struct Word {
    text: String,
    freq: i64,
    pages: i64,
}

impl Cloud {
    pub(super) fn of(connection: &Connection) -> rusqlite::Result<Self> {
        let mut words: Vec<Word> = connection
            .prepare("SELECT Word, Freq, Pages FROM Wordcounts ORDER BY Freq DESC, Word LIMIT ?")?
            .query_map([CANDIDATES], |row| {
                Ok(Word { text: row.get(0)?, freq: row.get(1)?, pages: row.get(2)? })
            })?
            .collect::<Result<_, _>>()?;
        let pages: i64 =
            connection.query_row("SELECT COUNT(*) FROM _pages", [], |row| row.get(0))?;
        let declared =
            "SELECT lower(substr(lang, 1, instr(replace(lang, '_', '-') || '-', '-') - 1))
                        FROM _pages WHERE lang IS NOT NULL GROUP BY 1 HAVING 20 * COUNT(*) >= ?";
        let declared: Vec<String> = connection
            .prepare(declared)?
            .query_map([pages], |row| row.get(0))?
            .collect::<Result<_, _>>()?;

        drop_stop_words(&mut words, &declared);
        words.retain(|word| word.has_meaning() && !word.is_in_template(pages));
        words.truncate(SHOWN);
        Ok(Self(words))
    }

    pub(super) fn render(&self, links: Links) -> Markup {
        let weight = |word: &Word| (word.freq.max(1) as f64).ln();
        let [most, least] = [self.0.first(), self.0.last()].map(|it| it.map_or(0.0, weight));
        // A few words of much the same frequency are all drawn large.
        let span = (most - least).max(1.0);
        let size = |word| ((SIZES - 1.0) * (1.0 - (most - weight(word)) / span)).round();
        let mut largest_in_the_middle = VecDeque::new();
        for (position, word) in self.0.iter().enumerate() {
            match position % 2 {
                0 => largest_in_the_middle.push_back(word),
                _ => largest_in_the_middle.push_front(word),
            }
        }
        html! {
            section.card.grow {
                h2 { "Common words" }
                @if self.0.is_empty() { p.muted { "The pages have no words but stop words." } }
                ul.cloud { @for word in largest_in_the_middle {
                    li class={ "s" (size(word).abs()) } {
                        a href=[links.view("/search", &[("q", &word.text)])] title={
                            (counted(word.freq, "time")) " on " (counted(word.pages, "page"))
                        } { (word.text) }
                    }
                } }
            }
        }
    }
}

/// Many sites declare no language, or their template's, so the words themselves are asked too.
/// Using every list at once would not do: one language's "the" is another's noun.
fn drop_stop_words(words: &mut Vec<Word>, declared: &[String]) {
    let list = |code: &str| -> HashSet<&str> {
        let more = if code == "en" { ALSO_EMPTY.as_slice() } else { &[] };
        stop_words::lookup(code).unwrap_or_default().iter().chain(more).copied().collect()
    };
    let total: f64 = words.iter().map(|word| word.freq as f64).sum();
    let codes = stop_words::available_languages().iter().filter(|code| code.len() == 2);
    let lists: Vec<_> = codes.map(|code| list(code)).collect();
    loop {
        let telling = lists.iter().filter_map(|list| {
            let found = words.iter().filter(|it| list.contains(it.text.as_str()));
            let share = found.clone().map(|word| word.freq as f64).sum::<f64>() / total;
            (share >= TELLING_SHARE && found.count() >= TELLING_WORDS).then_some((share, list))
        });
        let Some((_, best)) = telling.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        words.retain(|word| !best.contains(word.text.as_str()));
    }
    for list in declared.iter().map(|code| list(code)) {
        words.retain(|word| !list.contains(word.text.as_str()));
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
