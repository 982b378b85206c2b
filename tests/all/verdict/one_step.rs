//! `check SOURCE` stores less than `crawl`, and still says what `crawl` and then `check` say.

use crawlite::audit::{self, Plan, Verdict};
use crawlite::export::FindingsFormat;
use crawlite::{CrawlOptions, Database, DocumentKind};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Scratch;

const FILES: [&str; 6] =
    ["index.html", "a.html", "sub/index.html", "README.md", "b.md", "sub/c.md"];

/// Markup that both HTML and Markdown take. `@` stands for an address, and `LONG` for much text.
const PIECES: [&str; 22] = [
    "LONG",
    "LONG",
    "<a href='@'>link</a>",
    "<a href='@'>other link</a>",
    "[link](@)",
    "[link](@)",
    "<img src='@'>",
    "# Setup",
    "<h2 align=center>Setup</h2>",
    "<h2 id=usage>Usage</h2>",
    "<h1>Page not found</h1>",
    "<title>Tea</title>",
    "<main>",
    "</main>",
    "<nav>",
    "</nav>",
    "<script src='@'></script>",
    "<meta http-equiv=refresh content='9;url=@'>",
    "<meta name=robots content=noindex>",
    "<link rel=canonical href='@'>",
    "<a href=http://localhost/>mine</a>",
    "<a href=https://other.example/#x>theirs</a>",
];

fn document() -> impl Strategy<Value = String> {
    let paths =
        ["", "/", "/a.html", "/A.html", "/a", "/sub", "/b.md", "/sub/c.md", "/old", "/gone"];
    let fragments = ["", "", "#setup", "#setup-1", "#usage", "#usag", "#L3"];
    let piece = (
        prop::sample::select(&PIECES[..]),
        prop::sample::select(paths.to_vec()),
        prop::sample::select(fragments.to_vec()),
    );
    let written = |(piece, path, fragment): (&str, &str, &str)| {
        piece
            .replace('@', &[path, fragment].concat())
            .replace("LONG", &"Ordinary words. ".repeat(110))
    };
    prop::collection::vec(piece.prop_map(written), 0..12).prop_map(|pieces| pieces.join("\n\n"))
}

fn all_said(verdict: &Verdict) -> String {
    let mut text = Vec::new();
    verdict.write(FindingsFormat::Text, None, &mut text).unwrap();
    format!(
        "{}{:?} {:?} {}",
        String::from_utf8(text).unwrap(),
        verdict.gaps,
        verdict.hints,
        verdict.summary()
    )
}

proptest! {
    #![proptest_config(Config { cases: 48, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn one_step_equals_two(
        documents in prop::collection::vec(document(), FILES.len()),
        audits in prop::sample::select(vec!["", "", "redirects suspect-links", "all"]),
    ) {
        let scratch = Scratch::new();
        for (name, document) in FILES.iter().zip(&documents) {
            scratch.write(&format!("site/{name}"), document);
        }
        scratch.write("site/_redirects", "/old /a.html 301");
        let (site, db) = (scratch.dir().join("site"), scratch.dir().join("web.db"));
        let (sources, mut options, mut plan) = ([site.to_str().unwrap()], CrawlOptions::default(), Plan::default());
        options.read = vec![DocumentKind::Markdown];
        plan.audits = audits.split_whitespace().map(str::to_owned).collect();

        let one_step = audit::check(&sources, &options, &plan).unwrap();
        crawlite::crawl(&db, &sources, &options).unwrap();
        let two_steps = Database::open(&db).unwrap().check(&plan).unwrap();
        prop_assert_eq!(all_said(&one_step), all_said(&two_steps));
    }
}

#[test]
fn an_html_heading_far_down_in_markdown_has_its_anchor() {
    let scratch = Scratch::new();
    let text = "Ordinary words fill this file.\n".repeat(60);
    scratch.write(
        "site/README.md",
        format!("[a](#sponsors)\n\n{text}\n<h2 align=center>Sponsors</h2>\n"),
    );
    scratch.ok(&["check", "site", "--read", "markdown"]);
}
