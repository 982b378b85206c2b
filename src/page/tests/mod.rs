//! Reading a page, from bytes to words and links.

mod feeds;
mod main_text;
mod parts;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::address::{Resolved, resolve};
use super::*;

const HTML: &str = "text/html";
const XHTML: &str = "application/xhtml+xml";

fn read_with(
    feed: Feed,
    max_steps: u64,
    bytes: &[u8],
    content_type: &str,
    selectors: &Selectors,
) -> Result<Page, TooComplex> {
    let (url, headers) = (Url::parse("https://h/docs/page.html").unwrap(), Headers::default());
    let document = Document { bytes, url: &url, content_type, headers: &headers, rendering: None };
    parse_with(
        feed,
        max_steps,
        super::Origin::Written,
        &document,
        selectors,
        Namer::new(&String::from, &Default::default()),
    )
}

fn read_as(bytes: &[u8], content_type: &str, selectors: &Selectors) -> Result<Page, TooComplex> {
    let (url, headers) = (Url::parse("https://h/docs/page.html").unwrap(), Headers::default());
    let document = Document { bytes, url: &url, content_type, headers: &headers, rendering: None };
    parse(&document, selectors, Namer::new(&String::from, &Default::default()))
}

/// Each reference's text, and the anchor that it wants.
fn texts_and_anchors(page: &Page) -> Vec<(&str, &str)> {
    let all = page.references.iter();
    all.map(|(it, href, text)| (text, it.anchor_in(href).unwrap_or_default())).collect()
}

fn read(html: &str) -> Page {
    read_as(html.as_bytes(), HTML, &Selectors::default()).unwrap()
}

/// Each link as its kind and its address, without the page's own folder.
fn links(html: &str) -> Vec<String> {
    let show = |link: &Link| {
        format!("{:?} {}", link.kind, link.address.trim_start_matches("https://h/docs/"))
    };
    read(html).links.iter().map(show).collect()
}

#[test]
fn text_has_one_line_per_block() {
    let page = read(
        "<title> A\n title </title><h1>Head</h1><p>one\n  two<br>three<ul><li>x<li>y&nbsp;z</ul>",
    );
    assert_eq!(page.text, "A title\nHead\none two\nthree\nx\ny z");
    assert_eq!(page.title.as_deref(), Some("A title"));
}

#[test]
fn inline_markup_joins_words_and_every_other_element_parts_them() {
    assert_eq!(
        read("<em>un</em>like<!-- -->ly Hash<wbr>Map hy&shy;phen").text,
        "unlikely HashMap hyphen"
    );
    assert_eq!(read("<a href=#>home</a><a href=#>about</a>x<sup>2</sup>").text, "home about x 2");
    assert_eq!(read("see <a href=#>os</a>.<a href=#>path</a>, too").text, "see os.path, too");
}

#[test]
fn only_what_a_reader_sees_is_text() {
    let page = read(
        "<style>p{}</style><script>var a</script><body><template><a href=x id=t>draft</a></template><img alt=photo>\
         <iframe>fallback</iframe><noembed>old</noembed><noscript><p>seen</p></noscript>",
    );
    assert_eq!((page.text.as_str(), page.links.len(), page.anchors.as_str()), ("seen", 0, ""));
}

#[test]
fn words_follow_the_unicode_rules() {
    let text = format!(
        "pg_dump std::io L’École e\u{301}cole e-mail ___ Java™ x² ΟΔΟΣ {} {}",
        "y".repeat(64),
        "é".repeat(65)
    );
    let expected = format!("pg_dump std io l école école e mail java x οδος {}", "y".repeat(64));
    assert_eq!(words::split(&text).join(" "), expected);
}

#[test]
fn unspaced_scripts_are_cut_by_dictionary() {
    assert_eq!(words::split("Rustで図書館へ行く"), ["rust", "で", "図書館", "へ", "行く"]);
    assert_eq!(words::split("ภาษาไทยง่าย"), ["ภาษา", "ไทย", "ง่าย"]);
    assert_eq!(words::split("한국어 문서"), ["한국어", "문서"]);
}

#[test]
fn the_encoding_is_the_mark_then_the_header_then_meta_then_a_guess() {
    let text = |bytes: &[u8], content_type| {
        read_as(bytes, content_type, &Selectors::default()).unwrap().text
    };
    assert_eq!(text(b"\xef\xbb\xbfcaf\xc3\xa9", "text/html; charset=latin1"), "café");
    assert_eq!(text(b"<meta charset=utf-8>caf\xe9", "text/html;Charset=\"latin1\""), "café");
    assert_eq!(text(b"<meta charset=shift_jis>\x93\x8c\x8b\x9e", HTML), "東京");
    assert_eq!(
        text(b"<meta http-equiv=content-type content='text/html; charset=koi8-r'>\xc4\xc1", HTML),
        "да"
    );
    assert_eq!(text(b"<meta charset=utf-16>caf\xc3\xa9", HTML), "café");
    assert_eq!(text(b"<meta charset=nonsense>caf\xc3\xa9", HTML), "café");
    assert_eq!(text(b"caf\xe9", HTML), "café");
}

#[test]
fn a_self_closed_script_does_not_swallow_an_xhtml_page() {
    let page = read_as(
        b"<head><script src='a.js'/></head><p>one<br/>two</p>",
        XHTML,
        &Selectors::default(),
    );
    assert_eq!(page.unwrap().text, "one\ntwo");
}

#[test]
fn each_element_gives_its_kind_of_link() {
    let html = "<meta http-equiv=Refresh content=\"0; URL='new'\"><link rel=canonical href=c><link rel='shortcut icon' href=i>\
                <link rel=stylesheet href=s><link rel=preconnect href=no><script src=j></script><a href=a></a><area href=b>\
                <iframe src=f></iframe><img src='' srcset='w_1,h_2/x.png 1x,y.png'><video src=v poster=p></video>\
                <a href=mailto:x@h></a><img src='data:image/png;base64,AA'>";
    let expected = "Refresh new,Canonical c,Image i,Style s,Script j,Link a,Link b,Frame f,\
                    Image w_1,h_2/x.png,Image y.png,Media v,Image p";
    assert_eq!(links(html).join(","), expected);
}

#[test]
fn addresses_resolve_as_in_a_browser() {
    for (href, expected) in [
        (" \n../a\t.html#x ", "https://h/a.html"),
        ("///other/x", "https://other/x"),
        ("\\\\other\\x", "https://other/x"),
        ("HTTP://User:pw@Other:80/a//b%2Fc", "http://other/a//b%2Fc"),
        ("?q=é", "page.html?q=%C3%A9"),
        ("http://[bad", "http://[bad"),
    ] {
        assert_eq!(links(&format!("<a href='{href}'>")), [format!("Link {expected}")]);
    }
    assert_eq!(links("<a href=a></a><base href=/x/><base href=/y/>"), ["Link https://h/x/a"]);
    let latin = read_as(b"<a href='\xe9?\xe9'>", HTML, &Selectors::default()).unwrap();
    assert_eq!(latin.links[0].address, "https://h/docs/%C3%A9?%E9");
}

#[test]
fn references_to_one_address_are_one_link_and_keep_their_texts_and_anchors() {
    let page = read(
        "<a href=a#x rel=nofollow>One</a><a href=./a#y:~:text=z><img alt=Two></a><a href=a#top>One</a>",
    );
    let [link] = &page.links[..] else { panic!("{:?}", page.links) };
    assert_eq!((link.text.as_str(), link.count, link.nofollow), ("One", 3, false));
    assert_eq!(texts_and_anchors(&page), [("One", "x"), ("Two", "y"), ("One", "")]);
}

#[test]
fn metadata_is_recorded() {
    let page = read(
        "<html lang=de><meta name=Description content=' A  page '><meta name=robots content='NOINDEX,nofollow'><svg><title>icon</title></svg><a href=a>",
    );
    assert_eq!(
        (page.lang.as_deref(), page.description.as_deref(), page.title),
        (Some("de"), Some("A page"), None)
    );
    assert!(page.noindex && page.links[0].nofollow);
}

#[test]
fn selectors_choose_the_text_and_the_fields() {
    let list = |items: &[&str]| items.iter().map(|&it| it.to_owned()).collect::<Vec<_>>();
    let selectors = Selectors::new(
        &list(&["main"]),
        &list(&["aside"]),
        &list(&["p=b", "u=b[title='a@b']@data-u"]),
    )
    .unwrap();
    let html = "<title>T</title><nav><a href=n>menu</a></nav><main>tea<aside>ad</aside><b title=a@b data-u=kg>12</b></main>";
    let page = read_as(html.as_bytes(), HTML, &selectors).unwrap();
    assert_eq!((page.text.as_str(), page.links.len()), ("T\ntea\n12", 1));
    assert_eq!(page.fields, [("p".into(), "12".into()), ("u".into(), "kg".into())]);
    assert_eq!(read_as(b"no main<aside>ad", HTML, &selectors).unwrap().text, "no main");
}

#[test]
fn nesting_is_refused_just_past_the_limit() {
    // `html` and `body` are the first two levels.
    let nested = |levels: usize| {
        read_as("<span>".repeat(levels - 2).as_bytes(), HTML, &Selectors::default()).err()
    };
    assert_eq!(
        (nested(5000), nested(5001), nested(500_000)),
        (None, Some(TooComplex::Nesting), Some(TooComplex::Nesting))
    );
}

#[test]
fn a_small_page_cannot_unfold_into_a_huge_tree() {
    let attributes: String = (0..1000).map(|n| format!(" a{n}")).collect();
    let html = format!("<p><b{attributes}>{}", "<p>x".repeat(10_000));
    assert_eq!(
        read_as(html.as_bytes(), HTML, &Selectors::default()).err(),
        Some(TooComplex::Nodes)
    );
}

#[test]
fn a_page_is_refused_by_the_work_it_takes_and_not_by_the_clock() {
    let read = |html: &str, selectors: &Selectors| {
        read_with(Feed::Tree, 1_000_000, html.as_bytes(), HTML, selectors).err()
    };
    let (flat, none) = ("<p>x".repeat(5000), Selectors::default());
    assert_eq!(read(&flat, &none), None);
    assert_eq!(read(&format!("{}{flat}", "<span>".repeat(500)), &none), Some(TooComplex::Steps));
    let sideways = Selectors::new(&[], &["h1 ~ p".to_owned()], &[]).unwrap();
    assert_eq!(read(&flat, &sideways), Some(TooComplex::Steps));
}

#[test]
fn a_long_base_counts_for_every_link_that_resolves_against_it() {
    let links: String = (0..10_000).map(|n| format!("<a href=../x{n}></a>")).collect();
    let html = format!("<base href='/{}/'>{links}", "a".repeat(200_000));
    let limit = read_as(html.as_bytes(), HTML, &Selectors::default()).err();
    assert_eq!(limit, Some(TooComplex::Extracted));
}

#[test]
fn a_page_of_a_million_different_words_is_the_last_to_be_read() {
    let mut text: String = (0..1_000_000).map(|n| format!("{n:x} ")).collect();
    let count =
        |text: &str| Dictionary::default().count(&Page { text: text.into(), ..Page::default() });
    assert_eq!(count(&text).map(|counts| counts.by_id.len()), Ok(1_000_000));
    text.push_str("more");
    assert_eq!(count(&text).err(), Some(TooComplex::Words));
}

const TEXT: &str = "[a-cA-C0-1_ .'éÉßΣ\u{301}\u{ad}\u{a0}™-]{0,40}";

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn splitting_agrees_with_a_plain_reading_of_the_rule(text in TEXT) {
        let nfc = icu_normalizer::ComposingNormalizerBorrowed::new_nfc();
        let plain = text.replace('\u{ad}', "");
        let runs = plain.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '\u{301}'));
        let runs = runs.filter(|run| run.contains(char::is_alphanumeric));
        let expected: Vec<_> = runs.map(|run| nfc.normalize(&run.to_lowercase()).into_owned()).collect();
        prop_assert_eq!(words::split(&text), expected);
    }

    #[test]
    fn white_space_collapses_to_single_spaces(text in "[a é©語\\x01\\n\\t\\x0b\\u{a0}\\u{ad}\\u{2003}]{0,12}[ab ]{0,30}[ \\n©]{0,3}") {
        let without_hyphens = text.replace('\u{ad}', "");
        let words = without_hyphens.split(|c: char| c.is_whitespace() && c != '\u{2003}');
        let expected = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        prop_assert_eq!(text::tidy(&text).unwrap_or_default(), expected);
    }

    #[test]
    fn a_words_span_spells_that_word(text in TEXT) {
        words::for_each(&text, |word, span| assert_eq!(words::split(&text[span]), [word]));
    }

    #[test]
    fn inline_markup_changes_no_word_and_a_link_parts_them(left in TEXT, right in TEXT) {
        prop_assert_eq!(words::split(&read(&format!("<p>{left}<b>{right}</b>")).text), words::split(&format!("{left}{right}")));
        prop_assert_eq!(words::split(&read(&format!("<p>{left}<a>{right}</a>")).text), words::split(&format!("{left} {right}")));
    }

    #[test]
    fn relative_paths_resolve_like_walking_a_tree(steps in prop::collection::vec("[ab]|\\.|\\.\\.", 0..8), rooted: bool) {
        let mut folders = if rooted { vec![] } else { vec!["docs"] };
        for step in &steps {
            match step.as_str() {
                "." => {}
                ".." => drop(folders.pop()),
                name => folders.push(name),
            }
        }
        folders.push("x");
        let href = format!("{}{}x#f", if rooted { "/" } else { "" }, steps.iter().map(|it| format!("{it}/")).collect::<String>());
        prop_assert_eq!(&read(&format!("<a href={href}>")).links[0].address, &format!("https://h/{}", folders.join("/")));
    }

    #[test]
    fn an_address_is_looked_up_only_under_a_spelling_that_means_the_same(
        base in "https://h/([ab]{0,2}/){0,3}c?(\\?q/)?",
        href in "(\\.\\./|\\./|/|\\.|a|b|\\?|:|%2e|\\\\| |é|http:|https://){0,6}#?",
    ) {
        let base = address::Base::new(&Url::parse(&base).unwrap(), None, encoding_rs::UTF_8);
        if let Some(parts) = base.absolute_parts(&href) {
            let elsewhere = Url::parse("https://other/x/y").unwrap();
            prop_assert_eq!(resolve(&elsewhere, &parts.concat()), base.resolve(&href));
        }
    }

    #[test]
    fn a_resolved_address_resolves_to_itself(href in "[a-c/\\\\.:?#@% é\\[]{0,16}") {
        let base = Url::parse("https://h/docs/").unwrap();
        if let Resolved::Web(url) = resolve(&base, &href) {
            prop_assert!(url.fragment().is_none() && url.username().is_empty());
            prop_assert_eq!(resolve(&base, url.as_str()), Resolved::Web(url));
        }
    }
}
