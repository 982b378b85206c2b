//! The differences in spelling that a reader does not type, and the scripts that need own rules.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::search::vocabulary::without_accents;

/// Parts two pieces of one word without showing.
pub(super) const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// A lower-case word without its accents and vowel marks, in letters of the usual width.
pub(super) fn fold(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return Cow::Borrowed(word);
    }
    let nfkc = ComposingNormalizerBorrowed::new_nfkc();
    let plain = without_accents(&nfkc.normalize(word)).replace(is_vowel_mark, "");
    Cow::Owned(nfkc.normalize(&plain).replace('ς', "σ"))
}

/// Hebrew's points, and Arabic's vowel signs, hamza and stretching line.
fn is_vowel_mark(c: char) -> bool {
    matches!(c, '\u{591}'..='\u{5c7}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}')
}

/// The zero-width spaces and joiners, which end a word in the index but not for a reader.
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

/// Whether a word is in Chinese characters or kana, of which two or three make a whole word.
pub(super) fn is_chinese_or_japanese(word: &str) -> bool {
    word.starts_with(|c| matches!(c, '\u{3040}'..='\u{9fff}'))
}
