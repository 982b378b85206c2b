//! `--rank best`: which pages it finds, and in which order.

use crawlite::{Database, Rank};

use crate::support::Scratch;

pub(super) fn site(pages: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.crawl_folder(pages, &[]);
    scratch
}

pub(super) fn open(scratch: &Scratch) -> Database {
    Database::open(scratch.dir().join("web.db")).unwrap()
}

/// Checks each query's hits, given by their names without `.html`.
#[track_caller]
fn finds(scratch: &Scratch, expected: &[(&str, &str)]) {
    let database = open(scratch);
    for (query, names) in expected {
        let hits = database.search(query, Rank::Best).unwrap().hits;
        let found: Vec<&str> = hits.iter().map(|it| it.url.trim_end_matches(".html")).collect();
        assert_eq!(found.join(" "), *names, "{query}");
    }
}

#[test]
fn no_word_is_required_and_more_of_them_closer_together_rank_higher() {
    let filler = "lorem ipsum ".repeat(20);
    let scratch = site(&[
        ("apart.html", &format!("green {filler} tea")),
        ("close.html", &format!("{filler} green tea")),
        ("half.html", &format!("{filler} black tea")),
        ("none.html", "how do I do it"),
    ]);
    finds(&scratch, &[("how do I brew green tea?", "close apart half"), ("how do I", "none")]);
}

#[test]
fn only_a_pair_of_quotes_is_an_operator() {
    let scratch = site(&[
        ("null.html", "WHERE a IS NOT NULL"),
        ("other.html", "<p>it is not<p>null, and a dry<p>run"),
        ("flag.html", "Pass --dry-run first."),
        ("title.html", "<title>To be or not</title>Hamlet"),
    ]);
    finds(
        &scratch,
        &[
            ("IS NOT NULL", "null other"),
            ("\"is not null\"", "null"),
            ("--dry-run", "flag other"),
            ("“dry run” null", "flag"),
            ("\"dry runs\"", ""),
            ("\"dry run", "flag other"),
            ("\"or not\"", "title"),
        ],
    );
}

#[test]
fn a_word_finds_its_forms_in_the_pages_language_and_the_exact_one_first() {
    let scratch = site(&[
        ("a.html", "<html lang=en>jobs retried"),
        ("b.html", "<html lang=en-GB>jobs retry"),
        ("de.html", "<html lang=de>Häuser"),
        ("fr.html", "<html lang=fr>chevaux configurés"),
        ("ru.html", "<html lang=ru>файлами"),
        ("ar.html", "<html lang=ar>الكتاب"),
        ("ko.html", "<html lang=ko>파일을"),
        ("wrong.html", "<html lang=en>chevaux"),
    ]);
    finds(
        &scratch,
        &[
            ("retry", "b a"),
            ("retried", "a b"),
            ("haus", "de"),
            ("cheval", "fr"),
            ("configurer", "fr"),
            ("файл", "ru"),
            ("كتاب", "ar"),
            ("파일", "ko"),
        ],
    );
}

#[test]
fn the_language_of_pages_that_name_none_is_told_by_the_sites_words() {
    let scratch = site(&[("a.html", "Les chevaux de la ferme sont dans le pré avec nous")]);
    let results = open(&scratch).search("cheval", Rank::Best).unwrap();
    assert_eq!((results.hits.len(), results.mended.len()), (1, 0));
}

#[test]
fn names_and_compounds_are_found_by_their_parts() {
    let scratch = site(&[
        ("snake.html", "Set POOL_IDLE_TIMEOUT."),
        ("camel.html", "Call readAllLines."),
        ("kana.html", "<html lang=ja>ダウンロードページ"),
        ("program.html", "<html lang=ja>プログラム"),
    ]);
    finds(
        &scratch,
        &[
            ("timeouts", "snake"),
            ("idle_timeout", "snake"),
            ("read all lines", "camel"),
            ("ダウンロード", "kana"),
            ("ページ", "kana"),
            ("ログ", ""),
        ],
    );
}

#[test]
fn marks_width_ruby_and_invisible_spaces_hide_no_word() {
    let scratch = site(&[
        ("accent.html", "un paramètre"),
        ("plain.html", "un parametre"),
        ("hebrew.html", "שָׁלוֹם"),
        ("arabic.html", "كَتَبَ"),
        ("wide.html", "ＵＳＢ ﾒﾓﾘ"),
        ("ruby.html", "<ruby>図<rp>(<rt>と<rp>)</rp>書<rt>しょ</rt>館<rt>かん</rt></ruby>へ"),
        ("cut.html", "a data&#8203;base"),
        ("whole.html", "database"),
    ]);
    finds(
        &scratch,
        &[
            ("parametre", "plain accent"),
            ("paramètre", "accent plain"),
            ("שלום", "hebrew"),
            ("كتب", "arabic"),
            ("usb", "wide"),
            ("メモリ", "wide"),
            ("図書館", "ruby"),
            ("ｄａｔａ\u{200b}base", "whole cut"),
        ],
    );
}

#[test]
fn a_word_that_the_site_lacks_is_mended_and_stderr_says_to_what() {
    let scratch = site(&[("a.html", "receive the autovacuum time zone of utf8")]);
    for (typed, meant) in
        [("recieve", "receive"), ("autovac", "autovacuum"), ("timezone", "time zone")]
    {
        let run = scratch.ok(&["search", typed, "--rank", "best"]);
        assert_eq!(run.stderr.trim(), format!("Searched for '{meant}' instead of '{typed}'."));
        assert!(run.stdout.contains("a.html"));
    }
    finds(&scratch, &[("utf7", ""), ("xylophone", ""), ("the xylophone", "")]);
}

#[test]
fn only_the_main_text_the_title_and_link_texts_count() {
    let scratch = site(&[
        (
            "menu.html",
            "<nav>Report a bug <a href=linked.html>The kiln</a></nav><main>Pottery</main>",
        ),
        ("bugs.html", "<nav>Report a bug</nav><main>To report a bug, write.</main>"),
        ("titled.html", "<title>Glaze</title>"),
        ("linked.html", "An oven"),
        ("stub.html", "<meta http-equiv=refresh content='0; url=menu.html'>Pottery has moved"),
    ]);
    finds(
        &scratch,
        &[
            ("\"report a bug\"", "bugs"),
            ("bug", "bugs"),
            ("pottery", "menu"),
            ("glaze", "titled"),
            ("kiln", "linked"),
            ("\"the kiln\"", "linked"),
        ],
    );
}

#[test]
fn any_text_gets_results_or_one_clear_line() {
    let scratch = Scratch::sample();
    for query in ["", "?!", "\"", "\"\" *", "\u{200b}"] {
        let message = scratch.error(&["search", query, "--rank", "best"]);
        assert!(message.contains("no word to search for") && message.lines().count() == 1);
    }
    let page: String = (0..5000).map(|number| format!("Paris w{number}x (\"")).collect();
    let run = scratch.ok(&["search", &page, "--rank", "best"]);
    assert!(run.stderr.starts_with("Searched for the first 64 words only."), "{}", run.stderr);
    assert!(run.stderr.len() < 1000);
}

#[test]
fn a_large_site_is_read_in_part_unless_more_hits_are_asked_for() {
    let page = |number| (format!("{number}.html"), format!("tea {number} {}", "x ".repeat(20_000)));
    let pages: Vec<_> = (0..20).map(page).collect();
    let scratch = site(&Vec::from_iter(pages.iter().map(|(name, text)| (&**name, &**text))));
    let run = scratch.ok(&["search", "tea", "--rank", "best", "-f", "jsonl"]);
    let unread = 20 - run.stdout.lines().count();
    assert!(
        run.stderr.contains(&format!("Not read: {unread} pages"))
            && run.stderr.contains("-n 1000 reads all")
    );
    assert_eq!(scratch.rows(&["search", "tea", "--rank", "best", "-n", "20"]).len(), 20);
}

#[test]
fn a_phrase_is_not_said_to_be_absent_from_pages_that_were_not_read() {
    let scratch = site(&[("a.html", "чай вода"), ("b.html", "вода чай"), ("c.html", "вода, чай")]);
    // Lengths decide how much is read, so these pages need not really be long.
    scratch.sql("UPDATE _pages SET words = 1000000");
    let search = |query, count| scratch.ok(&["search", query, "--rank", "best", "-n", count]);
    let hurried = search("\"чай чай\"", "10").stderr;
    assert!(hurried.starts_with("No page that was read matches"), "{hurried}");
    assert!(hurried.contains("Not read: 2 pages") && hurried.contains("-n 1000 reads all"));
    assert_eq!(search("\"чай чай\"", "1000").stderr, "No page matches \"чай чай\".\n");
}

#[test]
fn a_phrase_finds_its_words_with_and_without_accents() {
    let pages = [("a.html", "Mot à mot"), ("b.html", "mot a mot"), ("c.html", "mot pour mot, a")];
    finds(&site(&pages), &[("\"mot a mot\"", "b a"), ("\"mot à mot\"", "a b")]);
}

#[test]
fn word_reports_say_where_search_would_find_more() {
    let scratch = site(&[("a.html", "crème brewing")]);
    for (word, hint) in [("creme", "'crème' is counted as another"), ("brew*", "for 'brew' alone")]
    {
        assert!(scratch.ok(&["report", "page-count", word]).stderr.contains(hint), "{word}");
    }
    assert_eq!(scratch.ok(&["report", "page-count", "Crème"]).stderr, "");
}

#[test]
fn a_page_that_has_only_keywords_is_found_by_them() {
    let scratch = Scratch::sample();
    scratch.ok(&["sql", "--write", "INSERT INTO Keywords VALUES ('new.html', 'oslo', 2)"]);
    finds(&scratch, &[("Oslo", "new")]);
}

#[test]
fn plus_and_sharp_are_part_of_a_name_in_every_rank() {
    let scratch =
        site(&[("c.html", "Vitamin C"), ("plus.html", "In C++11"), ("sharp.html", "C#.")]);
    for rank in ["freq", "links", "pagerank", "relevance", "best"] {
        for (query, page) in [("C++", "plus.html"), ("c#", "sharp.html")] {
            let rows = scratch.rows(&["search", query, "--rank", rank]);
            assert!(rows.len() == 1 && rows[0].starts_with(page), "{rank}: {rows:?}");
        }
    }
    finds(&scratch, &[("C", "c")]);
    assert!(scratch.ok(&["report", "page-count", "C++"]).stderr.contains("every 'c'"));
}

fn marked<'a>(scratch: &Scratch, query: &str, text: &'a str) -> Vec<&'a str> {
    let results = open(scratch).search(query, Rank::Best).unwrap();
    results.highlights(text).into_iter().map(|span| &text[span]).collect()
}

#[test]
fn a_short_verb_finds_its_forms() {
    let scratch = site(&[("a.html", "Adding tea"), ("b.html", "An ad")]);
    finds(&scratch, &[("add", "a")]);
}

#[test]
fn a_word_finds_the_camel_case_names_that_it_is_part_of() {
    let scratch = site(&[
        ("camel.html", "Call setSocketTimeout on the HTTPServer."),
        ("chance.html", "Concatenate the LOCATION and timeou."),
        ("pet.html", "Call feedCat."),
    ]);
    finds(
        &scratch,
        &[
            ("timeout", "camel"),
            ("timeouts", "camel"),
            ("SocketTimeout", "camel"),
            ("http", "camel"),
            ("cat", "pet"),
        ],
    );
    assert_eq!(marked(&scratch, "timeout cat", "setSocketTimeout concatenate"), ["Timeout"]);
    // A word that is inside another only by chance is still a typo.
    assert_eq!(open(&scratch).search("concatenat", Rank::Best).unwrap().hits[0].url, "chance.html");
}

#[test]
fn a_word_is_found_with_and_without_a_hyphen() {
    let (hyphen, apart) = (("hyphen.html", "Send an e-mail."), ("apart.html", "Plan E: mail it."));
    let scratch = site(&[hyphen, apart, ("whole.html", "Send an email.")]);
    finds(&scratch, &[("email", "whole hyphen")]);
    assert_eq!(open(&scratch).search("e-mail", Rank::Best).unwrap().hits.len(), 3);
    assert_eq!(marked(&scratch, "email", "an e-mail, e mail"), ["e-mail"]);
    finds(&site(&[hyphen, apart]), &[("email", "hyphen")]);
}

#[test]
fn copies_of_a_page_are_one_hit_under_the_address_that_the_site_links_to() {
    let scratch = site(&[
        ("a.html", "Green tea"),
        ("linked.html", "Green tea"),
        ("index.html", "<nav><a href=linked.html>Drinks</a></nav>"),
        ("old/a.html", "Green tea"),
    ]);
    finds(&scratch, &[("tea", "linked")]);
    assert!(scratch.rows(&["search", "green tea", "--in", "old/"])[0].starts_with("old/a.html"));
    let canonical = "<link rel=canonical href=green.html>Green tea";
    finds(&site(&[("a.html", "Green tea"), ("green.html", canonical)]), &[("tea", "green")]);
    finds(&site(&[("404.html", "Green tea"), ("index.html", "Green tea")]), &[("tea", "index")]);
}

#[test]
fn an_error_page_is_no_hit_but_a_page_about_404_is() {
    let long = format!("<title>404 Not Found</title>tea {}", "lorem ipsum ".repeat(60));
    let scratch = site(&[
        ("404.html", "<title>Lost?</title>Have some tea."),
        ("de/404.html", "<title>Seite nicht gefunden | Shop</title>tea"),
        ("gone.html", "<title>Shop</title><h1>Oops! Page not found</h1>tea"),
        ("status/404.html", "<title>404 Not Found</title>The server has no such tea."),
        ("linked.html", "<title>Not Found</title>It means that there is no tea."),
        ("index.html", "<a href=linked.html>404</a><a href=gone.html>Offers</a>"),
        ("long.html", &long),
        ("proxy.html", "<title>Error 404 - what to do</title><h1>The proxy</h1>Have tea."),
    ]);
    let hits = open(&scratch).search("tea", Rank::Best).unwrap().hits;
    let mut urls = Vec::from_iter(hits.iter().map(|hit| hit.url.as_str()));
    urls.sort_unstable();
    assert_eq!(urls, ["linked.html", "long.html", "proxy.html", "status/404.html"]);
}
