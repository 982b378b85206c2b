//! A new site on a server, which alone knows its redirects.

use super::{columns, map, page, pottery, read};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

fn new_site(scratch: &Scratch) -> Server {
    let home = read(scratch, "site/index.html") + &links(["gear/ovens.html", "glaze.html"]);
    let [ovens, glaze] =
        ["site/gear/ovens.html", "site/glaze.html"].map(|name| read(scratch, name));
    Server::new(&[("/", &home), ("/gear/ovens.html", &ovens), ("/glaze.html", &glaze)])
}

#[test]
fn the_old_addresses_that_nothing_links_to_are_requested() {
    let scratch = pottery();
    let server = new_site(&scratch);
    server.set("/kiln.html", Reply::status(301).with("Location", "/kilns"));
    server.set("/kilns", Reply::html("<meta http-equiv=refresh content='0;url=gear/ovens.html'>"));
    server.set("/sale.html", Reply::status(410));
    let expected = [
        "/kiln.html||/gear/ovens.html|/gear/ovens.html|1",
        "/kiln.html#cooling|no such anchor||/gear/ovens.html#cool|1",
        "/sale.html||||0",
    ];
    assert_eq!(server.local(map(&scratch, 1, &["old", &server.url])), expected);
    assert_eq!(server.asked("/sale.html").len(), 1);
    scratch.ok(&["crawl", &server.url]);
    assert_eq!(server.local(map(&scratch, 1, &["old"])), expected);
}

#[test]
fn a_check_does_not_take_a_private_source_from_a_stored_crawl() {
    let scratch = pottery();
    let server = new_site(&scratch);
    scratch.ok(&["crawl", &server.url]);
    let requests = server.log().len();
    let problems = columns(&scratch, 1, &["check", "--since", "old"], &[2]);
    assert!(problems.iter().all(|problem| problem.starts_with("not checked")), "{problems:?}");
    assert_eq!(server.log().len(), requests);
}

#[test]
fn a_server_that_answers_200_for_anything_hides_no_loss() {
    let scratch = pottery();
    let server = new_site(&scratch);
    server.set("*", Reply::html("<title>Oops</title>Try the menu"));
    let rows = server.local(columns(&scratch, 1, &["moved", "old", &server.url], &[0, 1]));
    assert_eq!(rows[2], "/sale.html|shows what any missing address shows");
}

#[test]
fn a_soft_404_is_lost_even_if_it_is_still_linked_and_all_titles_are_the_same() {
    let titled = |text: &str| format!("<title>Acme</title>{text}");
    let home = titled(&links(["a"]));
    let old = Server::new(&[("/", &home), ("/a", &titled("Our prices"))]);
    let new = Server::new(&[("/", &home), ("*", &titled("Try the menu"))]);
    assert_eq!(
        new.local(columns(&Scratch::new(), 1, &["moved", &old.url, &new.url], &[0])),
        ["/a"]
    );
}

#[test]
fn a_page_that_the_old_site_fails_to_send_is_an_address_all_the_same() {
    let (old, new) = (Server::new(&[("/", &links(["a"]))]), Server::new(&[("/", "Home")]));
    old.set("/a", Reply::status(503));
    let run = Scratch::new().exits(1, &["check", &new.url, "--since", &old.url, "--retries", "0"]);
    assert!(
        run.stdout.contains("/a: 404") && run.stderr.contains("failed to send"),
        "{}",
        run.stderr
    );
}

#[test]
fn no_rule_takes_over_a_page_that_is_there_or_loops() {
    let (guide, faq) = (page("Guide", &[]), page("Faq", &[]));
    let old =
        Server::new(&[("/", &links(["guide/", "faq/"])), ("/guide/", &guide), ("/faq/", &faq)]);
    let new = Server::new(&[
        ("/", &links(["guide", "intro", "faq"])),
        ("/guide", "Other"),
        ("/intro", &guide),
        ("/faq", &faq),
    ]);
    let rules =
        |server| Scratch::new().exits(1, &["moved", &old.url, &new.url, "--rules", server]).stdout;
    let nginx = rules("nginx");
    assert!(
        nginx.contains("= \"/guide/\"")
            && !nginx.contains("= \"/guide\"")
            && !nginx.contains("= \"/faq\""),
        "{nginx}"
    );
    assert!(rules("netlify").contains("# No rule for /faq/ to /faq"));
}

#[test]
fn a_failure_for_now_is_a_finding_that_enters_no_baseline_and_gets_no_rule() {
    let scratch = pottery();
    let server = new_site(&scratch);
    server.set("/kiln.html", Reply::status(503));
    let check = [
        "check",
        &server.url,
        "--since",
        "old",
        "--retries",
        "0",
        "--baseline",
        "known",
        "--update-baseline",
    ];
    assert_eq!(
        server.local(columns(&scratch, 1, &check, &[1, 2])),
        ["/kiln.html|503 Service Unavailable"]
    );
    assert!(!read(&scratch, "known").contains("kiln"));
    let rules =
        scratch.exits(1, &["moved", "old", &server.url, "--retries", "0", "--rules", "nginx"]);
    assert!(!rules.stdout.contains("kiln"), "{}", rules.stdout);
}

#[test]
fn an_address_with_a_query_is_lost_if_the_new_site_ignores_that() {
    let scratch = pottery();
    let old = Server::new(&[("/", &links(["/?p=7"])), ("/?p=7", &page("Glaze", &[]))]);
    assert_eq!(
        old.local(map(&scratch, 1, &[&old.url, "site"])),
        ["/?p=7|leads to the start page|index.html|glaze.html|1"]
    );
    let rules = scratch.exits(1, &["moved", &old.url, "site", "--rules", "netlify"]).stdout;
    assert_eq!(rules, "/ p=7 /glaze.html 301!\n");
    scratch.write("site/_redirects", rules);
    scratch.ok(&["moved", &old.url, "site"]);

    let new = new_site(&scratch);
    new.set("/?p=7", Reply::html(read(&scratch, "site/index.html")));
    assert_eq!(
        columns(&scratch, 1, &["moved", &old.url, &new.url], &[1]),
        ["leads to the start page"]
    );
}

#[test]
fn a_header_goes_to_only_one_of_the_two_sites() {
    let scratch = pottery();
    let (old, new) = (Server::new(&[("/", &links(["a"])), ("/a", "gone")]), new_site(&scratch));
    scratch.exits(1, &["check", &new.url, "--since", &old.url, "-H", "Authorization: Bearer x"]);
    assert!(old.log().iter().all(|request| request.header("authorization").is_none()));
    assert_eq!(new.asked("/a")[0].header("authorization"), Some("Bearer x"));
    // A stored crawl's address was not typed, so the header is for the old site.
    scratch.ok(&["crawl", &new.url]);
    scratch.exits(1, &["moved", &old.url, "-H", "Authorization: Bearer y"]);
    assert_eq!(new.asked("/a")[1].header("authorization"), None);
    assert_eq!(old.asked("/a")[1].header("authorization"), Some("Bearer y"));
}

#[test]
fn the_map_is_a_list_that_expects_only_what_is_sure() {
    let scratch = pottery();
    scratch.write("old/-a b#c/index.html", page("Odd", &[]));
    scratch.write("site/é/index.html", page("Odd", &[]));
    scratch.write("site/gear/ovens.html", read(&scratch, "old/kiln.html"));
    scratch.write("site/_redirects", "/sale.html / 410");
    let server = Server::new(&[("/docs/gear/ovens.html", "new"), ("/docs/%C3%A9/", "new")]);
    server.set("/docs/-a%20b%23c/", Reply::status(301).with("Location", "/docs/%C3%A9/"));
    server.set("/docs/kiln.html", Reply::status(301).with("Location", "/docs/%C3%A9/"));
    server.set("/docs/sale.html", Reply::status(410));
    for file in ["map.csv", "map.tsv", "map.xlsx", "map.json", "map.parquet"] {
        scratch.exits(1, &["moved", "old", "site", "-o", file]);
        let check = ["check", "--list", file, "--base-url", &server.at("/docs/")];
        let findings = server.local(columns(&scratch, 1, &check, &[1, 2]));
        assert_eq!(
            findings,
            ["/docs/kiln.html|wrong target: lands on /docs/%C3%A9/, not on /docs/gear/ovens.html"],
            "{file}"
        );
    }
}

#[test]
fn only_the_names_of_its_columns_make_a_list_a_map() {
    let (scratch, server) = (Scratch::new(), Server::new(&[("/new", "new")]));
    server.set("/old", Reply::status(301).with("Location", "/new"));
    scratch.write("rules.csv", "/old,301,/new,renamed,1\n");
    scratch.write("rules.json", r#"[{"to": "/new", "from": "/old"}]"#);
    for file in ["rules.csv", "rules.json"] {
        scratch.ok(&["check", "--list", file, "--base-url", &server.url]);
    }
}
