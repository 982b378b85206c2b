//! A pass says what it did not see, or is no pass.

use super::{LOGIN, crawled};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

fn hub(count: usize) -> String {
    links((0..count).map(|number| format!("/p{number}")))
}

#[test]
fn a_start_behind_a_login_is_refused_and_stores_nothing() {
    let long = format!(
        "<title>Acme</title><p>{}<form><input type=PASSWORD></form>",
        "Terms. ".repeat(300)
    );
    let two_steps = "<title>Acme</title><form><input autocomplete='username webauthn'></form>";
    let button = "<title>Sign in to Acme</title><a href=/oauth/start>Continue</a>";
    let with_footer = format!(
        "<title>Acme</title><form><input type=password></form><a href=/forgot>Forgot?</a><footer>{}",
        hub(4)
    );
    for (path, form) in [
        ("/gate", LOGIN),
        ("/users/sign_in?next=/", &long),
        ("/id", two_steps),
        ("/id", button),
        ("/portal", &with_footer),
    ] {
        let (elsewhere, server, scratch) =
            (Server::new(&[("*", form)]), Server::new(&[]), Scratch::new());
        server.set("/docs/", Reply::redirect(&elsewhere.at(path)));
        for command in ["crawl", "check"] {
            let said = scratch.error(&[command, &server.at("/docs/")]);
            assert!(
                said.contains("leads to a login form") && said.contains("-H"),
                "{form}: {said}"
            );
        }
        assert_eq!(scratch.files(), [""; 0]);
    }
}

#[test]
fn a_login_form_that_was_stored_on_purpose_still_passes_no_check() {
    let (server, scratch) = (Server::new(&[("/", LOGIN)]), Scratch::new());
    assert!(scratch.error(&["crawl", &server.url]).contains("shows only a login form"));
    scratch.ok(&["crawl", &server.url, "--replace"]);
    assert!(scratch.error(&["check"]).contains("starts at a login form"));
}

#[test]
fn a_sign_in_box_on_a_page_is_no_login() {
    let form = "<h2>Sign in</h2><form><input type=password></form>";
    let prose = "We sell green tea and black tea, by the gram. ".repeat(8);
    for page in [
        format!("<title>Shop</title><aside>{form}</aside>Tea"),
        format!("<title>Shop</title>{form}<p>{prose}"),
        format!("<title>Shop</title>{form}{}", hub(5)),
        format!("<title>Shop</title>Tea by the gram{form}{}", hub(1)),
        format!("<title>Connexion 3.1 documentation</title>{}", hub(1)),
    ] {
        let server = Server::new(&[("/en/", &page)]);
        (0..5)
            .for_each(|number| server.set(&format!("/p{number}"), Reply::html(number.to_string())));
        server.set("/", Reply::redirect("/en/"));
        let said = Scratch::new().ok(&["check", &server.url]).stderr;
        assert!(!said.contains("login"), "{page}: {said}");
    }
}

#[test]
fn a_start_that_forwards_to_a_login_form_passes_no_check() {
    let stub = "<meta http-equiv=refresh content='0;url=/login'>";
    let server = Server::new(&[("/", stub), ("/login", LOGIN)]);
    let said = Scratch::new().error(&["check", &server.url]);
    assert!(said.contains(&format!("starts at a login form, {}", server.at("/login"))), "{said}");
}

#[test]
fn pages_about_logins_and_the_sites_own_forms_hide_nothing() {
    let register = "<title>Join</title><form><input type=password></form>";
    for home in ["/sso/en/", "/docs/single-sign-on/"] {
        let paths = ["login", "register", "old"].map(|name| format!("{home}{name}"));
        let page = format!("<title>Single sign-on</title>{}", links(&paths));
        let server = Server::new(&[(home, &page), (&paths[0], LOGIN), (&paths[1], register)]);
        server.set("/", Reply::redirect(home));
        server.set(&paths[2], Reply::redirect(home));
        let said = Scratch::new().ok(&["check", &server.url]).stderr;
        assert!(!said.contains("login"), "{said}");
    }
}

#[test]
fn an_own_audit_that_fails_is_not_checked_in_an_export_and_an_error_in_a_check() {
    let scratch = Scratch::sample();
    scratch.write("typo.sql", "SELECT Nope FROM Pages");
    for name in ["typo.sql", "missing.sql"] {
        scratch.write("crawlite.toml", format!("[check]\naudits = ['{name}']"));
        assert!(scratch.error(&["check"]).contains(name));
        scratch.ok(&["export", "site.html"]);
        let page = std::fs::read_to_string(scratch.dir().join("site.html")).unwrap();
        assert!(page.split_once("Not checked").unwrap().1.contains(name));
    }
}

#[test]
fn a_pass_says_that_links_end_at_a_login_form() {
    for behind in
        [Reply::redirect("/account"), Reply::redirect("/other/login?next=1"), Reply::html(LOGIN)]
    {
        let server =
            Server::new(&[("/", &hub(9)), ("/account", LOGIN), ("/other/login?next=1", "Please")]);
        (0..9)
            .for_each(|number| server.set(&format!("/p{number}"), Reply::html(number.to_string())));
        (0..2).for_each(|number| server.set(&format!("/p{number}"), behind.clone()));
        let said = Scratch::new().ok(&["check", &server.url]).stderr;
        assert!(said.contains("Not checked: a login form stands in for 2 link targets"), "{said}");
    }
}

#[test]
fn a_pass_says_that_most_links_end_at_one_page() {
    let long = "We are back soon. ".repeat(500);
    for stand_in in [Reply::redirect("/welcome"), Reply::html(long)] {
        let server = Server::new(&[("/", &hub(6)), ("/welcome", "Welcome")]);
        (0..6).for_each(|number| server.set(&format!("/p{number}"), stand_in.clone()));
        let said = Scratch::new().ok(&["check", &server.url]).stderr;
        assert!(said.contains("Not checked: 6 of 7 link targets end at one same page"), "{said}");
    }
}

#[test]
fn a_pass_says_that_a_page_looks_like_an_error_unless_that_audit_runs() {
    let server = Server::new(&[("/", &links(["/gone"])), ("/gone", "<h1>Page not found</h1>")]);
    let scratch = Scratch::new();
    assert!(scratch.ok(&["check", &server.url]).stderr.contains("add --warn soft-404s"));
    let run = scratch.ok(&["check", &server.url, "--warn", "soft-404s"]);
    assert!(run.stdout.contains("/gone") && !run.stderr.contains("add --warn soft-404s"));
}

#[test]
fn a_check_does_not_resume_on_the_responses_of_an_unfinished_crawl() {
    let server = Server::new(&[("/", &links(["/a"])), ("/a", &links(["/b"])), ("/b", "b")]);
    let scratch = Scratch::new();
    scratch.ok(&["crawl", &server.url, "--max-pages", "2"]);
    server.set("/a", Reply::html(links(["/b", "/gone"])));
    assert!(scratch.exits(1, &["check", &server.url, "--db", "web.db"]).stdout.contains("/gone"));
}

const NOINDEX: &str = "<meta name=robots content=noindex>";

#[test]
fn a_few_pages_that_are_not_indexable_are_a_notice() {
    let scratch = Scratch::new();
    let files = [
        ("index.html", "Home"),
        ("a.html", "A"),
        ("hidden.html", NOINDEX),
        ("copy.html", "<link rel=canonical href=a.html>"),
        ("404.html", NOINDEX),
        (
            "moved.html",
            "<meta name=robots content=noindex><meta http-equiv=refresh content='0;url=a.html'>",
        ),
    ];
    assert!(!scratch.crawl_folder(&files, &[]).stderr.contains("not-indexable"));
    let rows = scratch.rows(&["report", "not-indexable"]);
    assert_eq!(rows, ["copy.html|names another canonical|a.html", "hidden.html|noindex|"]);
    let shown = scratch.exits(1, &["check", "not-indexable", "-f", "github"]).stdout;
    assert!(shown.lines().all(|line| line.starts_with("::notice ")), "{shown}");
    let sarif = scratch.exits(1, &["check", "not-indexable", "-f", "sarif"]).stdout;
    assert!(sarif.contains(r#""level": "note""#) && !sarif.contains(r#""level": "error""#));
}

#[test]
fn a_start_page_or_most_of_the_site_that_is_not_indexable_is_an_error_that_every_summary_mentions()
{
    let home = links(["/a", "/b"]);
    for [home, a, b] in
        [[&format!("{NOINDEX}{home}"), "a", "b"], [&home, &format!("{NOINDEX}a"), NOINDEX]]
    {
        let server = Server::new(&[("/", home), ("/a", a), ("/b", b)]);
        let scratch = crawled(&server);
        for command in [&["crawl"][..], &["check"], &["check", &server.url], &["report", "summary"]]
        {
            assert!(scratch.ok(command).stderr.contains("`not-indexable`"), "{command:?}");
        }
        assert!(scratch.exits(1, &["check", "all"]).stdout.contains("not-indexable (error)"));
    }
}

#[test]
fn a_stored_crawl_is_judged_without_its_folder() {
    let scratch = Scratch::new();
    let index = links(["/docs/a.html", "/docs/logo.png", "/docs/b"]);
    let files = [
        ("index.html", index.as_str()),
        ("a.html", ""),
        ("b.html", ""),
        ("logo.png", ""),
        ("sitemap.xml", ""),
    ];
    scratch.crawl_folder(&files, &[]);
    let check = || scratch.exits(1, &["check", "-f", "github"]);
    let before = check();
    assert!(before.stdout.contains("file=site/index.html"), "{}", before.stdout);
    assert!(
        before.stderr.contains("3 missing targets exist")
            && before.stderr.contains("sitemap.xml was not read")
    );
    std::fs::remove_dir_all(scratch.dir().join("site")).unwrap();
    let after = check();
    assert_eq!((after.stdout, after.stderr), (before.stdout, before.stderr));
}
