//! Where sentences end.
//!
//! Unicode's own rules will not do: they end a sentence at "Mr." and at each line of wrapped text.

use std::mem;

const STOPS: [char; 4] = ['.', '!', '?', '…'];
/// The stops of Chinese and Japanese, which no space follows.
const WIDE_STOPS: [char; 3] = ['。', '！', '？'];
/// What may follow a stop and still belong to its sentence. `_` and `*` close emphasis.
const CLOSERS: [char; 14] =
    ['"', '\'', '”', '’', '“', '»', '«', ')', ']', '_', '*', '」', '』', '）'];

/// Abbreviations that stand before a name, and so end no sentence.
const TITLES: [&str; 27] = [
    "Mr", "Mrs", "Ms", "Mx", "Messrs", "Dr", "Prof", "Rev", "Hon", "St", "Mt", "Capt", "Col",
    "Gen", "Lt", "Lieut", "Maj", "Sgt", "Gov", "Sen", "Pres", "Fr", "Mme", "Mlle", "Hr", "Sra",
    "Dra",
];
/// Other abbreviations that something always follows.
const CONNECTIVES: [&str; 6] = ["e.g", "i.e", "cf", "viz", "vs", "z.b"];
/// Abbreviations that end a sentence only before a capital letter.
const ABBREVIATIONS: [&str; 18] = [
    "etc", "al", "jr", "sr", "esq", "inc", "ltd", "co", "corp", "dept", "approx", "fig", "vol",
    "ch", "sec", "p", "pp", "ca",
];

/// Each sentence with the white space around it. The last need not have a full stop.
pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    let ends = ends(text, 0).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[mem::replace(start, end)..end]))
}

/// The ends of the sentences whose stop is at or after the byte `from`. Each is certain, whatever
/// text may be added to this.
pub(super) fn ends(text: &str, from: usize) -> impl DoubleEndedIterator<Item = usize> {
    let marks = text[from..].match_indices(|c| c == '\n' || is_stop(c));
    marks.filter_map(move |(at, mark)| {
        let (before, after) = (&text[..from + at], &text[from + at + mark.len()..]);
        let rest = if mark == "\n" { after } else { after.trim_start_matches(CLOSERS) };
        let is_end = if mark == "\n" {
            // A blank line ends a heading or a paragraph that has no stop.
            rest.trim_start_matches([' ', '\t', '\r']).starts_with('\n')
        } else if mark.starts_with(WIDE_STOPS) {
            // Here an opening quote is not set off by a space, so it must not pass for a closing one.
            let rest = after.trim_start_matches(|c| c != '“' && CLOSERS.contains(&c));
            return rest.starts_with(|c| !is_stop(c)).then(|| text.len() - rest.len());
        } else {
            rest.starts_with(char::is_whitespace)
                && stop_ends_sentence(before, mark, rest.len() < after.len(), rest)
        };
        is_end.then(|| text.len() - rest.len())
    })
}

fn is_stop(c: char) -> bool {
    STOPS.contains(&c) || WIDE_STOPS.contains(&c)
}

/// Judges a stop that white space follows, by the word before it and the letter after it.
fn stop_ends_sentence(before: &str, stop: &str, is_in_quotes: bool, rest: &str) -> bool {
    let Some(next) = rest.trim_start().chars().next() else { return false };
    // “Is he late?” she asked. And: well... perhaps.
    if is_in_quotes || stop == "…" || before.ends_with('.') {
        return !next.is_lowercase();
    }
    if stop != "." {
        return true;
    }
    let word = &before[before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '.').len()..];
    let is_among = |list: &[&str]| list.iter().any(|it| it.eq_ignore_ascii_case(word));
    let is_letter = |part: &str| part.chars().count() == 1 && part.starts_with(char::is_alphabetic);
    let is_capitalised = word.starts_with(char::is_uppercase);
    let is_letters = word.split('.').all(is_letter);
    // J. Smith and J.R.R. Tolkien, but not "so do I."
    let is_initial = is_letters && is_capitalised && word != "I";
    // "5 ms." is no title.
    if is_initial || (is_capitalised && is_among(&TITLES)) || is_among(&CONNECTIVES) {
        false
    } else if is_among(&ABBREVIATIONS) || (is_letters && word.contains('.')) {
        !next.is_lowercase() && !next.is_numeric()
    } else {
        !(word == "No" && next.is_numeric())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARKED: [&str; 11] = [
        "Mr. Pickwick met Dr.\nSlammer.| It took 5 ms.| MRS. Bardell left.",
        "She said “Sam is late.”| Then he came.| (He ran.)| 'Why?'| _Late!_| Yes",
        "“Is he late?” she asked.| \"No!\" said Sam.",
        "J. R. Hartley and J.R.R. Tolkien came.| So did I.| We left.",
        "Use one, e.g. Paris.| Pens, ink, etc. are extra.| Pens etc.| Then go.",
        "It is 3.5 p.m. now.| See fig. 2 or No. 7.| No.| Never.",
        "Well... perhaps.| Wait...| What?!| Go…| Now",
        "all small.| still ends!| yes",
        "CHAPTER I\n|\nIt was\nlate.",
        "雨だ。|「行こう！」|他走了。|“好。”|終",
        "See example.org/a.html?b=1 now.| Done.",
    ];

    #[test]
    fn a_sentence_survives_abbreviations_initials_and_closing_quotes() {
        for marked in MARKED {
            assert_eq!(split(&marked.replace('|', "")).collect::<Vec<_>>().join("|"), marked);
        }
    }

    #[test]
    fn an_end_found_in_part_of_a_text_is_an_end_of_the_whole() {
        let text = MARKED.join(" ").replace('|', "");
        let all: Vec<_> = ends(&text, 0).collect();
        for (cut, _) in text.char_indices() {
            assert!(ends(&text[..cut], 0).chain(ends(&text, cut)).all(|it| all.contains(&it)));
        }
    }
}
