//! Detects that a refresh is overwriting many pages with the same text, such as a login form.
//!
//! The copies are seldom identical, because they show a request id or a time, or name the page that
//! they hide. But real pages, such as those of a gallery, can be just as similar, and an edit to
//! their template loses nothing. So a page counts as overwritten only if it differed from the
//! others before, or if most of its words are gone.

use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::page::Page;

/// A shorter word with letters in it is never taken for a request id.
const MIN_ID_BYTES: usize = 8;
/// A number with fewer digits is never taken for a request id or a time.
const MIN_ID_DIGITS: usize = 4;
/// When only the main texts match, losing fewer words than this may just be an edit.
const MIN_WORDS_LOST: usize = 20;

/// The two tests by which texts count as the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Comparison {
    /// The whole texts differ only in request ids and times.
    WholeText,
    /// The main texts differ only in numbers and in the words of their own title and address.
    MainText,
}

/// The pages that have the same new text.
#[derive(Default)]
struct Group {
    size: usize,
    /// These are the hashes of their old texts. That of the first page is not read.
    old_texts: HashSet<u64>,
}

/// Groups the edited pages of a run by their new texts.
#[derive(Default)]
pub(super) struct SameTexts {
    groups: HashMap<(Comparison, u64), Group>,
    pub(super) largest_group: usize,
    /// This is the address of one page in the largest group.
    pub(super) example: String,
}

impl SameTexts {
    /// Adds a page whose text has changed. `read_old` loads its old title and text, and is called
    /// only if another page has the same new text.
    pub(super) fn add<E>(
        &mut self,
        url: &str,
        new: &Page,
        read_old: impl Fn() -> Result<Page, E>,
    ) -> Result<(), E> {
        let mut old_page = None;
        for kind in [Comparison::WholeText, Comparison::MainText] {
            let group = self.groups.entry((kind, kind.hash_of(url, new))).or_default();
            if group.size > 0 {
                let old = match &old_page {
                    Some(old) => old,
                    None => old_page.insert(read_old()?),
                };
                if !group.old_texts.insert(kind.hash_of(url, old))
                    && !kind.lost_most_words(old, new)
                {
                    continue;
                }
            }
            group.size += 1;
            if group.size > self.largest_group {
                (self.largest_group, self.example) = (group.size, url.to_owned());
            }
        }
        Ok(())
    }
}

impl Comparison {
    fn hash_of(self, url: &str, page: &Page) -> u64 {
        let add = |hash, word: &str| xxh3_64_with_seed(word.as_bytes(), hash);
        if self == Self::WholeText {
            return page
                .text
                .split_ascii_whitespace()
                .filter(|word| !is_id_or_time(word))
                .fold(0, add);
        }
        let title = page.title.as_deref().unwrap_or_default();
        let own_words: HashSet<&str> = words(url).chain(words(title)).collect();
        let main = page.main_text.iter().filter_map(|range| page.text.get(range.clone()));
        main.flat_map(words)
            .filter(|word| !has_digit(word) && !own_words.contains(word))
            .fold(0, add)
    }

    fn lost_most_words(self, old: &Page, new: &Page) -> bool {
        let kept: HashSet<&str> = words(&new.text).collect();
        let old_words = || words(&old.text).filter(|word| !has_digit(word));
        let lost = old_words().filter(|word| !kept.contains(word)).count();
        2 * lost > old_words().count() && (self == Self::WholeText || lost >= MIN_WORDS_LOST)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn has_digit(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

/// Returns whether a word looks like a request id or a time. A name that ends in a number, such as
/// `chapter12`, does not.
fn is_id_or_time(word: &str) -> bool {
    let name = word.trim_end_matches(|c: char| c.is_ascii_digit() || c.is_ascii_punctuation());
    match name {
        "" => word.bytes().filter(u8::is_ascii_digit).count() >= MIN_ID_DIGITS,
        _ => word.len() >= MIN_ID_BYTES && has_digit(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Changes 26 pages from the `old` text to the `new` one. In each text, `#` stands for the
    /// page's number and `@` for a word of its own. The first line is the title.
    fn largest_group(old: &str, new: &str) -> usize {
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
        texts.largest_group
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
            assert_eq!(largest_group(old, new), 26, "{new}");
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
            assert!(largest_group(old, new) <= 2, "{new}");
        }
    }
}
