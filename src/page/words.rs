//! What a word is. Pages, queries, report arguments and MapReduce jobs all split text here.

use std::ops::Range;
use std::sync::LazyLock;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::{CodePointMapData, script::ScriptWithExtensions};
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

pub(crate) const SOFT_HYPHEN: char = '\u{ad}';
const MAX_CHARS: usize = 64;
/// Scripts written without spaces, whose runs are cut by dictionary.
const UNSPACED: [Script; 4] = [Script::Han, Script::Hiragana, Script::Katakana, Script::Thai];
/// The segmenter is quadratic in a run's length, so longer runs are cut in pieces first.
const MAX_SEGMENTED_BYTES: usize = 3000;

const NFC: ComposingNormalizerBorrowed<'static> = ComposingNormalizerBorrowed::new_nfc();
static SEGMENTER: LazyLock<WordSegmenterBorrowed<'static>> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// The `++` or `#` after the word at `span` that makes it another name, as in `C++` and `F#`.
pub(crate) fn suffix(text: &str, span: &Range<usize>) -> &'static str {
    let bytes = text.as_bytes();
    match &bytes[span.end..] {
        [b'+', b'+', ..] => "++",
        // Not the fragment of an address, as in `a#top`.
        [b'#', rest @ ..]
            if span.len() == 1
                && bytes[span.start].is_ascii_alphabetic()
                && !rest.first().is_some_and(u8::is_ascii_alphabetic) =>
        {
            "#"
        }
        _ => "",
    }
}

pub(crate) fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for_each(text, |word, _| words.push(word.to_owned()));
    words
}

/// Calls `found` with each word, lower-cased and in NFC, and the bytes of `text` that spell it.
pub(crate) fn for_each(text: &str, mut found: impl FnMut(&str, Range<usize>)) {
    let bytes = text.as_bytes();
    let mut lowered = String::new();
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        let mut seen = 0;
        while let Some(&byte) = bytes.get(at)
            && BYTE_CLASS[usize::from(byte)] != 0
        {
            seen |= BYTE_CLASS[usize::from(byte)];
            at += 1;
        }
        let run = &text[start..at];
        if seen & NON_ASCII != 0 {
            split_unicode(run, start, &mut found);
        } else if seen & ALPHANUMERIC != 0 && run.len() <= MAX_CHARS {
            if seen & UPPER == 0 {
                found(run, start..at);
            } else {
                run.clone_into(&mut lowered);
                lowered.make_ascii_lowercase();
                found(&lowered, start..at);
            }
        }
        while bytes.get(at).is_some_and(|&byte| BYTE_CLASS[usize::from(byte)] == 0) {
            at += 1;
        }
    }
}

const ALPHANUMERIC: u8 = 1;
const UPPER: u8 = 2;
const UNDERSCORE: u8 = 4;
const NON_ASCII: u8 = 8;

/// Zero for the bytes that always end a word.
const BYTE_CLASS: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'0'..=b'9' => ALPHANUMERIC,
            b'A'..=b'Z' => ALPHANUMERIC | UPPER,
            b'_' => UNDERSCORE,
            0x80.. => NON_ASCII,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

pub(crate) fn is_word_char(c: char) -> bool {
    c == '_' || is_letter_or_digit(c) || is_mark(c)
}

pub(crate) fn is_mark(c: char) -> bool {
    !c.is_ascii() && GeneralCategoryGroup::Mark.contains(category(c))
}

fn is_letter_or_digit(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::DecimalNumber).contains(category(c))
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

pub(super) fn is_unspaced(c: char) -> bool {
    // Below Thai, only letters shared with Latin (such as the modifier apostrophe) would match.
    c >= '\u{e00}' && UNSPACED.iter().any(|&it| ScriptWithExtensions::new().has_script(c, it))
}

/// The general rule, for a stretch of text that starts at byte `offset` of the whole.
fn split_unicode(text: &str, offset: usize, found: &mut dyn FnMut(&str, Range<usize>)) {
    let mut chars = text.char_indices().peekable();
    while let Some((start, first)) = chars.next() {
        if !is_word_char(first) {
            continue;
        }
        let unspaced = is_unspaced(first);
        let continues = |&(at, c): &(usize, char)| {
            c == SOFT_HYPHEN
                || is_mark(c)
                || (is_word_char(c)
                    && is_unspaced(c) == unspaced
                    && !(unspaced && at - start > MAX_SEGMENTED_BYTES))
        };
        while chars.next_if(continues).is_some() {}
        let end = chars.peek().map_or(text.len(), |&(at, _)| at);
        let (written, span) = (&text[start..end], offset + start..offset + end);
        let lowered = written.replace(SOFT_HYPHEN, "").to_lowercase();
        let run = NFC.normalize(&lowered);
        if !unspaced {
            keep(&run, span, found);
            continue;
        }
        let mut from = 0;
        for to in SEGMENTER.segment_str(&run).skip(1) {
            // Where normalising moved the bytes, the whole run stands for each of its words.
            let exact = span.start + from..span.start + to;
            keep(&run[from..to], if run == written { exact } else { span.clone() }, found);
            from = to;
        }
    }
}

fn keep(word: &str, span: Range<usize>, found: &mut dyn FnMut(&str, Range<usize>)) {
    if word.chars().any(is_letter_or_digit) && word.chars().count() <= MAX_CHARS {
        found(word, span);
    }
}
