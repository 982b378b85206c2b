//! `crawlite.toml`.

use super::{faulty_site, site, targets};
use crate::support::Scratch;
use crate::support::server::links;

#[test]
fn the_file_gives_sources_flags_audits_and_ignores_with_paths_from_its_own_folder() {
    let gone = ["gone", "known", "kept"].map(|it| format!("https://example.org/docs/{it}"));
    let scratch = Scratch::new();
    scratch.write("ci/site/index.html", format!("Classic {}", links(gone)));
    scratch.write("ci/name.sql", "SELECT Url FROM Keywords WHERE Word = 'classic'");
    scratch.write("ci/known", "broken-links\tkept\tindex.html");
    let settings = "\u{feff}[crawl]\r\nsources = ['site']\r\nbase-url = 'https://example.org/docs/'\r\n\
                    [check]\naudits = ['broken-links', 'name.sql']\nwarn = ['dead-ends']\nbaseline = 'known'\n\
                    [[check.ignore]]\ntarget = '^known$'\nreason = 'soon'\n\
                    [[check.ignore]]\npage = 'index'\naudit = 'orphans'\n";
    scratch.write("ci/links.toml", settings);
    assert_eq!(
        targets(&scratch, &["--config", "ci/links.toml"]),
        ["gone", "index.html", "index.html"]
    );
    assert_eq!(targets(&scratch, &["broken-links", "--config", "ci/links.toml"]), ["gone"]);
    let said = scratch.exits(1, &["--config", "ci/links.toml", "check"]).stderr;
    assert!(said.contains("ci/links.toml:8 (soon) dropped 1 finding"), "{said}");
    scratch.ok(&["check", "--config", "ci/links.toml", "--update-baseline"]);
    scratch.ok(&["check", "--config", "ci/links.toml"]);
}

#[test]
fn flags_beat_the_file_and_the_file_beats_stored_options() {
    let scratch = site(&[("index.html", &links(["a"])), ("a.html", "a")]);
    let is_clean =
        |args: &[&str]| !scratch.ok(&[&["crawl"], args].concat()).stderr.contains("Broken");
    scratch.write("crawlite.toml", "[crawl]\nclean-urls = true");
    assert!(!is_clean(&["site", "--no-config"]) && !is_clean(&["site", "--no-clean-urls"]));
    assert!(is_clean(&[]) && is_clean(&["--no-config"]));
    assert!(!is_clean(&["--no-config", "--no-clean-urls"]));
    scratch.write("crawlite.toml", "[crawl]\nclean-urls = false");
    assert!(is_clean(&["--no-clean-urls", "--clean-urls"]) && !is_clean(&[]));
}

#[test]
fn exclude_is_a_key_of_the_crawl() {
    let scratch = faulty_site();
    scratch.write("crawlite.toml", "[crawl]\nexclude = '^guide'\n[check]\nignore-target = ['old']");
    let said = scratch.ok(&["check", "site"]).stderr;
    assert!(said.contains("Read 1 page ") && said.contains("dropped 1 finding"), "{said}");
    scratch.write("crawlite.toml", "[check]\nexclude = ['404']");
    let said = scratch.error(&["check", "site"]);
    assert!(
        said.contains("crawlite.toml:2: ") && said.contains("put exclude under [crawl]"),
        "{said}"
    );
}

#[test]
fn search_has_a_section() {
    let scratch = Scratch::sample();
    scratch.write("crawlite.toml", "[search]\nrank = 'pagerank'\nlimit = 1\nformat = 'csv'");
    let found = scratch.ok(&["search", "--", "paris"]).stdout;
    assert!(found.starts_with("Url,PageRank") && found.lines().count() == 2, "{found}");
}

#[test]
fn a_mistake_in_the_file_gets_its_line_and_a_remedy() {
    let scratch = faulty_site();
    for (settings, said) in [
        ("[crawl]\nbase-uri = 'a'", ":2: there is no key 'base-uri'; did you mean base-url"),
        ("[crawl]\nclean_urls = true", ":2: there is no key 'clean_urls'; did you mean clean-urls"),
        ("[check]\n\nbase-url = 'a'", ":3: 'base-url' belongs under [crawl]"),
        ("baseline = 'a'", ":1: 'baseline' belongs under [check]"),
        ("[check]\ncrawl-exclude = 'a'", ":2: there is no key 'crawl-exclude'"),
        ("[check]\nexclude = 'a'", ":2: to drop findings, write ignore-target"),
        ("[crawler]", ":1: 'crawler' is no section"),
        ("[crawl]\nconcurrency = 0", ":2: concurrency cannot be '0': 0 is not in 1..=1024"),
        ("[crawl]\ntimeout = -1.5", ":2: timeout cannot be '-1.5'"),
        ("[crawl]\nclean-urls = 'yes'", ":2: clean-urls takes true or false"),
        ("[crawl]\ndepth = [1, 2]", ":2: depth takes one value"),
        (
            "[crawl]\nexclude = [\n'a',\n'*.pdf']",
            ":4: exclude: '*.pdf' is not a regular expression",
        ),
        ("[crawl]\nbase-url = 'example.org'", ":2: --base-url: give the whole published address"),
        ("[crawl]\nbase-url = https://example.org", ":2: "),
        ("[search]\nrank = 'nice'", ":2: rank cannot be 'nice': write one of freq"),
        (
            "[check]\naudits = ['orphns']",
            ":2: there is no audit named 'orphns'; did you mean orphans?",
        ),
        ("[[check.ignore]]\nreason = 'all'", ":1: write each rule as"),
        (
            "[[check.ignore]]\ntargt = 'a'",
            ":2: [[check.ignore]] has no key 'targt'; did you mean target?",
        ),
    ] {
        scratch.write("crawlite.toml", settings);
        let error = scratch.error(&["check", "site"]);
        assert!(error.contains(&format!("crawlite.toml{said}")), "{settings}: {error}");
    }
    scratch.exits(1, &["check", "site", "--no-config"]);
    scratch.ok(&["check", "--help"]);
}
