//! The names, sentences and word cloud of a novel.

use scraper::{Html, Selector};

use super::{job, with};
use crate::support::Scratch;

#[test]
fn a_name_keeps_its_apostrophes_and_hyphens_but_not_its_possessive() {
    let text = "O'Brien met O’Brien's Jean-Luc--Sam'll see 'Ann' in Stratford-upon-Avon, \
                with d'Artagnan at l'École. PIP'S anti-Corn law";
    let rows = job(&with(&[("a", text.as_bytes())]), "proper-names a");
    let names: Vec<_> = rows.iter().filter_map(|row| row.split('|').next()).collect();
    let expected = "Ann Corn Jean-Luc O'Brien PIP Sam Stratford-upon-Avon d'Artagnan École";
    assert_eq!(names.join(" "), expected);
}

#[test]
fn a_large_file_is_cut_at_no_title_and_inside_no_name() {
    let sentence = "Mr. J. O'Brien-Smith said “go.”";
    for padding in [0, 8, 14, 19] {
        let text = " ".repeat(padding) + &format!("{sentence} ").repeat(8000);
        let scratch = with(&[("a", text.as_bytes())]);
        let found = scratch.rows(&["mapreduce", "concordance", "a", "--words", "go"]);
        assert!(found == vec![format!("go|a|{sentence}"); 8000]);
        let names = scratch.rows(&["mapreduce", "proper-names", "a"]);
        assert_eq!(names, ["J", "Mr", "O'Brien-Smith"].map(|it| format!(r#"{it}|["a"]"#)));
    }
}

/// The words of `cloud.svg` in order, each with its height.
fn cloud(scratch: &Scratch) -> Vec<(String, u32)> {
    let svg = std::fs::read_to_string(scratch.dir().join("cloud.svg")).unwrap();
    let word = |it: scraper::ElementRef<'_>| {
        (it.text().collect(), it.attr("font-size").unwrap().parse().unwrap())
    };
    Html::parse_fragment(&svg).select(&Selector::parse("svg tspan").unwrap()).map(word).collect()
}

#[test]
fn a_cloud_has_the_commonest_word_largest_in_the_middle_and_no_stop_words() {
    let text = "the whale ".repeat(9) + "sea sea sea and ship 1851";
    let scratch = with(&[("a", text.as_bytes())]);
    assert_eq!(job(&scratch, "word-count a --cloud cloud.svg -n 1"), ["the|9"]);
    let (words, sizes): (Vec<_>, Vec<_>) = cloud(&scratch).into_iter().unzip();
    assert_eq!(words, ["sea", "whale", "ship"]);
    assert!(sizes[1] > sizes[0] && sizes[0] > sizes[2], "{sizes:?}");
}

#[test]
fn the_cloud_of_a_crawl_is_the_browsers() {
    let scratch = Scratch::sample();
    scratch.ok(&["mapreduce", "word-count", "--cloud", "cloud.svg"]);
    let words: Vec<_> = cloud(&scratch).into_iter().map(|(word, _)| word).collect();
    assert_eq!(words, ["paris", "beijing", "nairobi", "chicago", "bogota"]);
}

#[test]
fn a_cloud_never_takes_the_place_of_the_text() {
    let scratch = with(&[("book.txt", b"whale")]);
    let message = scratch.error(&["mapreduce", "word-count", "--cloud", "book.txt"]);
    assert!(message.contains("end it in .svg"), "{message}");
    let message = scratch.error(&["mapreduce", "grep", "book.txt", "--cloud", "a.svg"]);
    assert!(message.contains("no use for --cloud"), "{message}");
}
