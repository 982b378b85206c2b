//! Finds the stored pages that a refresh turns into one same text, as a login form does.
//!
//! Such copies are seldom equal to the letter: they show a request id or a time, or name the page
//! that they hide. But real pages can be just as alike, such as a gallery's, and an edit of their
//! template loses nothing. So a page counts only if it was unlike the others before, or if most of
//! its words are gone.

use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::page::Page;

/// A shorter word with letters in it is never taken for a request id.
const MIN_TOKEN_BYTES: usize = 8;
/// The same for the digits of a number, a date or a time.
const MIN_TOKEN_DIGITS: usize = 4;
/// A shorter page says too little to tell a notice in its place from an edit.
const MIN_WORDS_LOST: usize = 20;

/// How much two texts may differ and be the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Match {
    /// The whole texts differ only in request ids and times.
    Whole,
    /// The main texts differ only in numbers and in the words of their own title and address.
    Gist,
}

/// The pages that now have one text.
#[derive(Default)]
struct Group {
    size: usize,
    /// The hashes of the texts that they had, the first page's aside.
    old_texts: HashSet<u64>,
}

/// The edited pages of a run, grouped by their new texts.
#[derive(Default)]
pub(super) struct SameTexts {
    groups: HashMap<(Match, u64), Group>,
    /// The size of the largest group.
    pub(super) most: usize,
    /// The address of one of its pages.
    pub(super) example: String,
}

impl SameTexts {
    /// Adds a page whose text has changed. `stored` reads its old title and text, which are needed
    /// only if another page has the same new text.
    pub(super) fn add<E>(
        &mut self,
        url: &str,
        new: &Page,
        stored: impl Fn() -> Result<Page, E>,
    ) -> Result<(), E> {
        let mut read_once = None;
        for kind in [Match::Whole, Match::Gist] {
            let group = self.groups.entry((kind, kind.hash_of(url, new))).or_default();
            if group.size > 0 {
                let old = match &read_once {
                    Some(old) => old,
                    None => read_once.insert(stored()?),
                };
                if !group.old_texts.insert(kind.hash_of(url, old)) && !kind.is_gone(old, new) {
                    continue;
                }
            }
            group.size += 1;
            if group.size > self.most {
                (self.most, self.example) = (group.size, url.to_owned());
            }
        }
        Ok(())
    }
}

impl Match {
    fn hash_of(self, url: &str, page: &Page) -> u64 {
        let add = |hash, word: &str| xxh3_64_with_seed(word.as_bytes(), hash);
        if self == Self::Whole {
            return page.text.split_ascii_whitespace().filter(|word| !is_token(word)).fold(0, add);
        }
        let title = page.title.as_deref().unwrap_or_default();
        let own: HashSet<&str> = words(url).chain(words(title)).collect();
        let main = page.main_text.iter().filter_map(|range| page.text.get(range.clone()));
        main.flat_map(words).filter(|word| !has_digit(word) && !own.contains(word)).fold(0, add)
    }

    /// Whether over half of a page's old words are gone.
    fn is_gone(self, old: &Page, new: &Page) -> bool {
        let kept: HashSet<&str> = words(&new.text).collect();
        let old_words = || words(&old.text).filter(|word| !has_digit(word));
        let lost = old_words().filter(|word| !kept.contains(word)).count();
        2 * lost > old_words().count() && (self == Self::Whole || lost >= MIN_WORDS_LOST)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn has_digit(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether a word looks like a request id or a time. A name with a number at its end, such as
/// `chapter12`, does not.
fn is_token(word: &str) -> bool {
    let name = word.trim_end_matches(|it: char| it.is_ascii_digit() || it.is_ascii_punctuation());
    match name {
        "" => word.bytes().filter(u8::is_ascii_digit).count() >= MIN_TOKEN_DIGITS,
        _ => word.len() >= MIN_TOKEN_BYTES && has_digit(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest group when 26 pages go from one text to another. In each, `#` stands for the
    /// page's number and `@` for a word of its own. The first line is the title.
    fn most(old: &str, new: &str) -> usize {
        let mut texts = SameTexts::default();
        for (number, letter) in (10..).zip('a'..='z') {
            let page = |template: &str| {
                let text =
                    template.replace('#', &number.to_string()).replace('@', &format!("x{letter}"));
                let title = text.lines().next().unwrap().to_owned();
                let main_text = Vec::from_iter(Some(title.len()..text.len()));
                Page { text, title: Some(title), main_text, ..Page::default() }
            };
            texts.add(&format!("/p{number}"), &page(new), || Ok::<_, ()>(page(old))).unwrap();
        }
        texts.most
    }

    #[test]
    fn an_error_page_is_one_text_whatever_it_says_of_the_request() {
        for (old, new) in [
            ("Page #\nprecious", "Denied\nRay ID: 8f3a#9c1d"),
            ("Page #\nprecious", "Denied\nRef 10#, in 0.0# s at 12:30:#"),
            ("Page\nprecious", "\n"),
            ("Page #\nabout @", "Log in\nWhat is # + 3?"),
            ("On @\nabout @ and more@", "On @\nSubscribe to read On @ at /p#"),
        ] {
            assert_eq!(most(old, new), 26, "{new}");
        }
    }

    #[test]
    fn an_edit_of_pages_that_were_alike_before_is_none() {
        for (old, new) in [
            ("Gallery\nNext photo (c) 2026", "Gallery\nNext photo (c) 2027"),
            ("Rates\nOn 2024-02-# EUR 1.0864#", "Rates\nOn 2024-02-# EUR 1.0864# net"),
            ("Page #\nprecious", "Page #\nrewritten text number#"),
            ("Page\nabout @", "Page\nall new @"),
        ] {
            assert!(most(old, new) <= 2, "{new}");
        }
    }
}
