//! Shows where two long texts differ.

/// The equal words shown on each side of the difference.
const CONTEXT_WORDS: usize = 3;
pub(super) const MAX_CHARACTERS: usize = 200;

/// Each text from its first to its last differing word. `None` if only white space differs.
pub(super) fn excerpts(texts: [&str; 2]) -> Option<[String; 2]> {
    if texts[0] == texts[1] {
        return None;
    }
    let [a, b] = texts.map(|text| text.split_whitespace().collect::<Vec<_>>());
    let is_equal = |(x, y): &(&&str, &&str)| x == y;
    let start = a.iter().zip(&b).take_while(is_equal).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(is_equal).count();
    let (start, end) = (start.saturating_sub(CONTEXT_WORDS), end.saturating_sub(CONTEXT_WORDS));
    let shown = [&a, &b].map(|words| words[start..words.len() - end].join(" "));
    // Chinese and Japanese have no spaces, so the first difference may lie deep inside a word.
    let equal = shown[0].chars().zip(shown[1].chars()).take_while(|(x, y)| x == y).count();
    let skipped = equal.saturating_sub(MAX_CHARACTERS / 2);
    (a != b).then(|| {
        shown.map(|text| {
            let mut rest = text.chars().skip(skipped);
            let part: String = rest.by_ref().take(MAX_CHARACTERS).collect();
            let dots = |is_cut| if is_cut { "…" } else { "" };
            [dots(start + skipped > 0), &part, dots(end > 0 || rest.next().is_some())].concat()
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_holds_the_first_difference() {
        assert_eq!(excerpts(["a  b", "a\nb"]), None);
        assert_eq!(excerpts(["", "new"]).unwrap(), ["", "new"]);
        assert_eq!(
            excerpts(["1 2 3 4 old 5 6 7 8", "1 2 3 4 5 6 7 8"]).unwrap(),
            ["…2 3 4 old 5 6 7…", "…2 3 4 5 6 7…"]
        );
        let [old, new] = ["旧", "新"].map(|it| format!("{0}{it}{0}", "字".repeat(900)));
        let [old, new] = excerpts([&old, &new]).unwrap();
        assert!(old.contains('旧') && new.contains('新') && new.chars().count() == 202);
    }
}
