//! The audits that compare texts: `near-duplicates` and `soft-404s`.

use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

fn words(name: &str, count: usize) -> String {
    (0..count).map(|number| format!("{name}{number} ")).collect()
}

#[test]
fn near_duplicates_are_measured_exactly_on_the_main_text() {
    let page = |main: String| format!("<nav>{}</nav><main>{main}</main>", words("menu", 3000));
    // Each has 400 runs, and shares all but those with a word of its own.
    let variant = |own: &str, count| page(words("w", 404 - count) + &words(own, count));
    let files = [
        ("a.html", &*variant("a", 0)),
        ("copy.html", &variant("a", 0)),
        ("near.html", &variant("n", 20)),
        ("too-far.html", &variant("f", 22)),
        ("hidden.html", &(variant("a", 0) + "<meta name=robots content=noindex>")),
        ("short.html", &page(words("s", 30))),
        ("tiny.html", &page("Coming soon".into())),
        ("tiny2.html", &page("Coming soon".into())),
    ];
    let scratch = Scratch::new();
    scratch.crawl_folder(&files, &[]);
    assert_eq!(
        scratch.rows(&["report", "near-duplicates"]),
        ["copy.html|a.html|1.0", "near.html|a.html|0.905"]
    );
}

#[test]
fn a_title_or_heading_that_only_says_not_found_is_a_soft_404() {
    let errors = [
        "404",
        "Not Found",
        "Page not found – Shop",
        "Shop | Error 404",
        "404: Page Not Found",
        "Oops! That page can’t be found.",
        "This topic does not exist yet",
        "Seite nicht gefunden",
        "Sorry, we couldn't find that page",
        "Page not found (404)",
    ];
    let articles = [
        "How to fix 404 errors",
        "FileNotFoundException",
        "Lost and not found",
        "Peugeot 404",
        "Module not found",
    ];
    let scratch = Scratch::new();
    for (number, label) in errors.iter().enumerate() {
        let tag = ["title", "h1"][number % 2];
        scratch.write(&format!("site/{number}.html"), format!("<{tag}>{label}</{tag}>"));
    }
    for (number, label) in articles.iter().enumerate() {
        scratch.write(&format!("site/article{number}.html"), format!("<title>{label}</title>"));
    }
    scratch.crawl_folder(
        &[("manual.html", &format!("<h1>404 Not Found</h1>{}", words("w", 900)))],
        &[],
    );
    let expected: Vec<String> = (0..errors.len()).map(|number| format!("{number}.html")).collect();
    assert_eq!(scratch.rows(&["report", "soft-404s"]), expected);
}

#[test]
fn the_probe_finds_an_error_page_that_echoes_its_address() {
    let page = |main: &str| {
        format!("<title>Shop</title><nav>{}</nav><main>{main}</main>", words("menu", 300))
    };
    let home = links(["real", "green-tea", "old/cups"]);
    let server = Server::new(&[("/shop/", &home), ("/shop/real", &page("<h1>Oops</h1>A novel"))]);
    server.on("*", move |it| {
        Reply::html(page(&format!("<h1>Oops</h1>We lack {} so search", it.path)))
    });
    let scratch = Scratch::new();
    let probes = || server.log().iter().filter(|it| it.path.starts_with("/shop/crawlite")).count();
    scratch.ok(&["crawl", &server.at("/shop/")]);
    assert!(scratch.ok(&["check", "soft-404s"]).stderr.contains("add --probe-404"));
    assert_eq!(probes(), 0);

    scratch.ok(&["crawl", "--probe-404"]);
    let found = server.local(scratch.rows(&["report", "soft-404s"]));
    assert_eq!(found, ["/shop/green-tea", "/shop/old/cups"]);
    assert_eq!((probes(), scratch.pages().len()), (1, 4));
}

#[test]
fn the_probe_follows_a_redirect_but_never_faults_the_start_page() {
    let server =
        Server::new(&[("/", &(links(["/typo", "/oops"]) + "Tea")), ("/oops", "Try our search")]);
    let scratch = Scratch::new();
    for (reply, expected) in [
        (Reply::redirect("/oops"), &["/oops"][..]),
        (Reply::html("<meta http-equiv=refresh content='0; /oops'>"), &["/oops"]),
        (Reply::html(""), &[]),
        (Reply::redirect("/"), &[]),
        (Reply::status(404), &[]),
    ] {
        server.set("*", reply);
        scratch.ok(&["crawl", &server.url, "--probe-404", "--no-sitemaps"]);
        assert_eq!(server.local(scratch.rows(&["report", "soft-404s"])), expected);
        assert!(!scratch.ok(&["report", "soft-404s"]).stderr.contains("--probe-404"));
    }
}
