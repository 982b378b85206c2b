//! Character folding, which lets `creme` match `crème`, and tests for the scripts that need
//! matching rules of their own.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::search::vocabulary::without_accents;

pub(super) const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// Removes the accents and vowel marks from a lower-case word, and replaces variants such as
/// full-width letters and the Greek final sigma with the ordinary letters.
pub(super) fn fold(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return Cow::Borrowed(word);
    }
    let nfkc = ComposingNormalizerBorrowed::new_nfkc();
    let unmarked = without_accents(&nfkc.normalize(word)).replace(is_vowel_mark, "");
    Cow::Owned(nfkc.normalize(&unmarked).replace('ς', "σ"))
}

/// Matches Hebrew's points, and Arabic's vowel signs, hamza marks and tatweel (a stretching line).
fn is_vowel_mark(c: char) -> bool {
    matches!(c, '\u{591}'..='\u{5c7}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}')
}

/// Matches the zero-width spaces and joiners. The index ends a word at one, but a reader sees no
/// gap.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, ZERO_WIDTH_SPACE..='\u{200d}' | '\u{2060}' | '\u{feff}')
}

pub(super) fn is_katakana(c: char) -> bool {
    matches!(c, 'ァ'..='ヿ')
}

pub(super) fn is_hiragana(c: char) -> bool {
    matches!(c, 'ぁ'..='ゟ')
}

pub(super) fn is_hangul(c: char) -> bool {
    matches!(c, '가'..='힣')
}

/// Whether a text begins with a Chinese character or with kana. These scripts put no spaces between
/// words, and two or three characters make a whole word.
pub(super) fn is_chinese_or_japanese(text: &str) -> bool {
    text.starts_with(|c| matches!(c, '\u{3040}'..='\u{9fff}'))
}
