//! The report catalogue, its arguments, and the reports on a site's shape.

use crawlite::Report;

use crate::support::Scratch;
use crate::support::server::links;

#[test]
fn every_report_is_listed_with_its_question_and_runs() {
    let scratch = Scratch::sample();
    let listing = Scratch::new().rows(&["report"]);
    assert_eq!(listing.len(), Report::all().count());
    for report in Report::all() {
        assert!(report.question().ends_with(['?', ')', '.']), "{}", report.name());
        let argument = report.argument().map(|it| match it {
            "WORD" => "paris",
            "PAGE" => "one.html",
            _ => "1",
        });
        scratch.ok(&[&["report", report.name()], argument.as_slice()].concat());
    }
}

#[test]
fn a_reports_sql_can_be_saved_and_run_as_ones_own() {
    let scratch = Scratch::sample();
    let sql = Scratch::new().ok(&["report", "freq-rank", "--show-sql"]).stdout;
    scratch.write("mine.sql", format!("\u{feff}{};\r\n-- the end\r\n", sql.replace('\n', "\r\n")));
    assert_eq!(
        scratch.rows(&["report", "mine.sql", "Paris"]),
        scratch.rows(&["report", "freq-rank", "Paris"])
    );
    scratch.write("sum.sql", "SELECT ? + ? AS Sum");
    assert_eq!(scratch.rows(&["report", "sum.sql", "2", "-3"]), ["-1"]);
    scratch.write("write.sql", "DELETE FROM Keywords");
    assert!(scratch.error(&["report", "write.sql"]).contains("--write"));
}

#[test]
fn mistakes_get_a_remedy() {
    let scratch = Scratch::sample();
    for (args, expected) in [
        (&["report", "incomming"][..], "did you mean incoming?"),
        (&["report", "freq-rank"], "freq-rank WORD"),
        (&["report", "outgoing", "x"], "no argument"),
        (&["report", "deep-pages", "many"], "number"),
        (&["report", "absent.sql"], "absent.sql"),
        (&["check", "orphan"], "did you mean orphans?"),
        (&["search", "x", "--db", "absent.db"], "crawlite crawl"),
    ] {
        assert!(scratch.error(args).contains(expected), "{args:?}");
    }
    assert_eq!(scratch.files(), ["web.db"]);
    assert!(
        scratch.ok(&["report", "pages-with", "x' OR '1'='1"]).stderr.contains("crawlite search")
    );
    assert!(
        scratch.ok(&["report", "words", "fuor.html"]).stderr.contains("did you mean four.html?")
    );
}

#[test]
fn arguments_are_taken_as_people_type_them() {
    let scratch = Scratch::new();
    scratch.crawl_folder(
        &[("my docs/index.html", "École 007")],
        &["--base-url", "https://example.org/v1/"],
    );
    for page in [
        "my docs/index.html",
        "/my%20docs/#top",
        "./my docs",
        "site/my docs/index.html",
        "https://example.org/v1/my%20docs/",
        "/v1/my docs/",
    ] {
        assert_eq!(scratch.rows(&["report", "words", page]), ["007|1", "école|1"], "{page}");
    }
    for word in ["ÉCOLE", "e\u{301}cole", "007"] {
        assert_eq!(scratch.rows(&["report", "page-count", word]), ["1"], "{word}");
    }
}

#[test]
fn the_shape_of_a_site() {
    let long = "t".repeat(61);
    let files = [
        ("index.html", format!("<title>Home</title>{}", links(["a.html", "https://example.org/"]))),
        ("a.html", format!("<title>Twin</title><p>same{}", links(["b.html"]))),
        ("b.html", format!("<title>{long}</title>{}", links(["gone.html"]))),
        ("copy.html", format!("<title>Twin</title><div>same{}", links(["island.html"]))),
        ("island.html", String::new()),
    ];
    let scratch = Scratch::new();
    scratch.crawl_folder(&files.each_ref().map(|(name, html)| (*name, html.as_str())), &[]);
    let titles = format!(
        "a.html|repeated|Twin b.html|too long|{long} copy.html|repeated|Twin island.html|missing|"
    );
    for (args, expected) in [
        (&["orphans"][..], "copy.html"),
        (&["unreachable"], "copy.html island.html"),
        (&["dead-ends"], "b.html island.html"),
        (&["deep-pages"], ""),
        (&["deep-pages", "1"], "b.html|2"),
        (&["duplicates"], "copy.html|a.html"),
        (&["title-problems"], &titles),
        (&["large-pages", "100"], "b.html|100"),
        (&["external-hosts"], "example.org|1|1"),
        (&["outgoing"], "index.html|2 a.html|1 b.html|1 copy.html|1 island.html|0"),
        (&["most-linked", "twin"], "a.html|1"),
        (&["link-rank", "twin"], "a.html|1 copy.html|0"),
    ] {
        assert_eq!(scratch.rows(&[&["report"], args].concat()).join(" "), expected, "{args:?}");
    }
    assert!(scratch.rows(&["report", "summary"]).contains(&"Broken addresses|1".to_owned()));
}

#[test]
fn completions_know_the_reports() {
    assert!(Scratch::new().ok(&["completions", "bash"]).stdout.contains("links-to-word"));
}

#[test]
fn a_page_that_all_others_link_to_does_not_mislead_the_planner() {
    let scratch = Scratch::new();
    scratch.write("site/index.html", "home");
    for n in 0..1500 {
        let next = (1..5).map(|step| format!("<a href={}.html></a>", (n + step) % 1500));
        let page = format!("home w{n} <a href=index.html></a>{}", next.collect::<String>());
        scratch.write(&format!("site/{n}.html"), page);
    }
    scratch.ok(&["crawl", "site"]);
    for name in ["links-to-word", "linked-from-word"] {
        let sql = Report::named(name).unwrap().sql().replace(":word", "'w7'");
        let plan = scratch.sql(&format!("EXPLAIN QUERY PLAN {sql}")).join("\n");
        assert!(plan.contains("SEARCH l") && !plan.contains("SCAN"), "{plan}");
    }
    let estimate = scratch.sql("SELECT stat FROM sqlite_stat1 WHERE idx = '_links_by_target'");
    assert_eq!(estimate, ["7500 5 5"]);
}

#[test]
fn links_are_counted_alike_before_a_first_crawl_has_built_its_indexes() {
    let scratch = Scratch::sample();
    let questions = [
        &["report", "incoming"][..],
        &["report", "orphans"],
        &["search", "paris", "--rank", "links"],
    ];
    let indexed = questions.map(|question| scratch.rows(question));
    scratch.sql("DROP INDEX _links_by_target");
    assert_eq!(questions.map(|question| scratch.rows(question)), indexed);
    let plan = format!("EXPLAIN QUERY PLAN {}", Report::named("incoming").unwrap().sql());
    assert!(!scratch.ok(&["sql", &plan]).stdout.contains("CORRELATED"));
}
