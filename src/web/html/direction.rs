//! Gives Arabic and Hebrew text one reading order in every view.
//!
//! A browser joins neighbouring right-to-left words into one run, with the slashes, quotes and numbers
//! between them, and reverses it whole, so an address's folders would swap places. Addresses and our
//! own sentences run from left to right, and each such part of them is isolated.

use std::sync::LazyLock;

use maud::{Markup, html};
use regex::Regex;

/// The blocks from Hebrew to Arabic, and their presentation forms.
const RIGHT_TO_LEFT: &str = r"[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]";
/// What parts the segments of an address, or the clauses of a sentence.
const DELIMITERS: &str = r#"/?#\&=.,:;()"'“”"#;

/// A quoted title, or else words with no delimiter between them.
static PART: LazyLock<Regex> = LazyLock::new(|| {
    let (letter, rest_of_word) = (RIGHT_TO_LEFT, format!(r"[^\s{DELIMITERS}]*"));
    let quoted = format!(r#"\B["“]([^"”]*{letter}[^"”]*)["”]\B"#);
    let words =
        format!("({rest_of_word}{letter}(?:[^A-Za-z{DELIMITERS}]*{letter})*{rest_of_word})");
    Regex::new(&format!("{quoted}|{words}")).expect("a valid pattern")
});

/// The text in pieces, each with whether it has to be isolated.
fn pieces(text: &str) -> Vec<(&str, bool)> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    let found = (!text.is_ascii()).then(|| PART.captures_iter(text)).into_iter().flatten();
    for part in found.filter_map(|found| found.get(1).or(found.get(2))) {
        pieces.extend([(&text[done..part.start()], false), (part.as_str(), true)]);
        done = part.end();
    }
    pieces.push((&text[done..], false));
    pieces
}

/// An address or a sentence of ours.
pub(in crate::web) fn left_to_right(text: &str) -> Markup {
    html! { @for (piece, is_isolated) in pieces(text) {
        @if is_isolated { bdi { (piece) } } @else { (piece) }
    } }
}

/// The same for SVG, which has no `bdi`. Its invisible characters would spoil an address that is copied.
pub(in crate::web) fn left_to_right_label(text: &str) -> String {
    let isolate = |(piece, is_isolated): (&str, bool)| match is_isolated {
        true => format!("\u{2068}{piece}\u{2069}"),
        false => piece.to_owned(),
    };
    pieces(text).into_iter().map(isolate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_segment_and_each_quoted_title_is_isolated() {
        for (text, expected) in [
            ("/תה/ירוק-2/3.html#סוף", "/[תה]/[ירוק-2]/3.html#[סוף]"),
            (
                "\"شاي: 2 Go!\" is also on شاي أخضر.html and 3 more",
                "\"[شاي: 2 Go!]\" is also on [شاي أخضر].html and 3 more",
            ),
            ("Searched for 'תה' instead of 'טה'.", "Searched for '[תה]' instead of '[טה]'."),
            ("café/東京", "café/東京"),
        ] {
            assert_eq!(
                left_to_right_label(text).replace('\u{2068}', "[").replace('\u{2069}', "]"),
                expected
            );
        }
    }
}
