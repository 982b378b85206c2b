//! The stream and the tree tell the reader the same.

use std::path::Path;

use super::*;

/// The page by each feed, or `None` if the stream leaves it to the tree.
fn by_both_feeds(bytes: &[u8]) -> Option<[Result<Page, TooComplex>; 2]> {
    let (source, budget) = (String::from_utf8_lossy(bytes), Budget::new(limits::MAX_STEPS));
    if let Err(Stop::NeedsTree) = stream::read(&source, Reader::new(&source, None, None, &budget)) {
        return None;
    }
    let read = |feed| read_with(feed, limits::MAX_STEPS, bytes, HTML, &Selectors::default());
    Some([Feed::Stream, Feed::Tree].map(read))
}

/// Families of elements whose rules touch each other.
const FAMILIES: [&str; 7] = [
    "p div span a b h1 h2 main nav section button hr br",
    "ul ol li dl dt dd p div span a address dialog search blockquote nav",
    "table caption colgroup col tbody thead tr td th p a nav object span",
    "html head body title meta link style script noscript base p a",
    "form select option optgroup datalist input textarea p div nav table td",
    "svg use title desc style script a g p span ruby rt rp",
    "nav aside header article x-y label noscript pre marquee iframe center h3 p li em",
];

/// Each piece is a number for its sort and a number for its element.
fn markup(family: &str, doctype: &str, pieces: &[(usize, usize)]) -> String {
    let names: Vec<&str> = family.split(' ').collect();
    let mut html = doctype.to_owned();
    let mut opened = Vec::new();
    for (n, &(sort, element)) in pieces.iter().enumerate() {
        let name = names[element % names.len()];
        html += &match sort {
            0..=2 => format!("<{name}>"),
            3 => format!(
                "<{name} class={} id=i{n} href='l{n}#f' style='x:url(u{n})'>",
                ["menu", "footer", "x"][n % 3]
            ),
            4 => format!("<{name} role={}>", ["main", "navigation"][n % 2]),
            5 => format!("<{name}/>"),
            6 => format!("</{name}>"),
            7..=9 => format!("</{}>", opened.pop().unwrap_or(name)),
            10 => ["\r\n ", "<!--c-->", "¶", "<![CDATA[d]]>"][element % 4].to_owned(),
            _ => format!("w{n}"),
        };
        opened.extend(Some(name).filter(|_| sort < 5));
    }
    html
}

proptest! {
    // Nearly every soup that is long enough to matter has a misnested tag, which rejects it.
    #![proptest_config(Config { cases: 3000, max_global_rejects: 100_000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn both_feeds_read_any_markup_alike(
        family in prop::sample::select(&FAMILIES[..]),
        doctype in prop::sample::select(&["", "<!doctype html>", "<!doctype html public 'x'>", "<table>"][..]),
        pieces in prop::collection::vec((0..14_usize, 0..420_usize), 3..18),
    ) {
        let html = markup(family, doctype, &pieces);
        let pages = by_both_feeds(html.as_bytes());
        prop_assume!(pages.is_some());
        let [streamed, from_tree] = pages.unwrap();
        prop_assert_eq!(streamed, from_tree, "{}", html);
    }
}

#[test]
fn omitted_end_tags_need_no_tree_and_misnested_formatting_does() {
    let tidy =
        b"<title>T</title><p>a<ul><li>b<li><p>c</ul><table><tr><td><b>d<td>e</table></p></span>";
    assert!(by_both_feeds(tidy).is_some());
    assert!(by_both_feeds(b"<p><a href=x>one<p>two").is_none());
    assert_eq!(texts_and_anchors(&read("<p><a href=x>one<p>two")), [("one", ""), ("two", "")]);
}

#[test]
#[ignore = "needs Debian's sqlite3-doc, or the folders in CRAWLITE_MANUALS"]
fn both_feeds_read_real_manuals_alike() {
    let folders = std::env::var("CRAWLITE_MANUALS").unwrap_or("/usr/share/doc/sqlite3".to_owned());
    for folder in std::env::split_paths(&folders) {
        let is_page = |path: &Path| path.extension().is_some_and(|it| it == "html");
        let files = walkdir::WalkDir::new(&folder).into_iter().map(|it| it.unwrap().into_path());
        let (mut streamed, mut all) = (0, 0);
        for path in files.filter(|path| is_page(path) && path.is_file()) {
            all += 1;
            if let Some([by_stream, by_tree]) = by_both_feeds(&std::fs::read(&path).unwrap()) {
                assert!(by_stream == by_tree, "{}", path.display());
                streamed += 1;
            }
        }
        println!("{}: {streamed} of {all} pages need no tree", folder.display());
        assert!(streamed > 0, "{}", folder.display());
    }
}
