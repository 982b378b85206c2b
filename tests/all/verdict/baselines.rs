//! A baseline loses only what was checked again, and takes no failure that may pass.

use super::crawled;
use crate::support::server::{Reply, Server, links};
use crate::support::{Run, Scratch};

#[track_caller]
fn check(scratch: &Scratch, server: &Server, code: i32, flags: &[&str]) -> Run {
    scratch.exits(
        code,
        &[&["check", &server.url, "--retries", "0", "--baseline", "known"], flags].concat(),
    )
}

fn entries(scratch: &Scratch) -> Vec<String> {
    let text = std::fs::read_to_string(scratch.dir().join("known")).unwrap();
    text.lines().filter(|line| !line.starts_with('#')).map(|line| line.replace('\t', " ")).collect()
}

#[test]
fn an_outage_neither_empties_the_baseline_nor_enters_it() {
    let hub = links(["/deep", "/gone1"]);
    let server =
        Server::new(&[("/", &links(["/hub"])), ("/hub", &hub), ("/deep", &links(["/gone2"]))]);
    let scratch = Scratch::new();
    check(&scratch, &server, 0, &["--update-baseline"]);
    let known = entries(&scratch);
    assert_eq!(known, ["broken-links /gone1 /hub", "broken-links /gone2 /deep"]);

    server.set("/hub", Reply::status(503));
    let said = check(&scratch, &server, 1, &["--update-baseline"]).stderr;
    assert!(said.contains("2 could not be checked again") && said.contains("left out 1"), "{said}");
    assert_eq!(entries(&scratch), known);

    server.set("/hub", Reply::status(404));
    assert!(check(&scratch, &server, 1, &[]).stdout.contains("/hub: 404"));
}

#[test]
fn what_was_mended_or_deleted_leaves_the_baseline() {
    let pages = ["/a", "/b", "/c"];
    let server = Server::new(&[("/", &links(pages))]);
    pages.iter().for_each(|page| server.set(page, Reply::html(links([format!("{page}-gone")]))));
    let scratch = Scratch::new();
    check(&scratch, &server, 0, &["--update-baseline"]);
    server.set("/a", Reply::html("The link is out"));
    server.set("/b-gone", Reply::html("Restored"));
    server.set("/c", Reply::status(410));
    check(&scratch, &server, 0, &["--update-baseline"]);
    assert_eq!(entries(&scratch), ["broken-links /c /"]);
}

#[test]
fn a_canonical_that_fails_for_now_does_not_enter_it() {
    let server = Server::new(&[("/", "<link rel=canonical href=/main>")]);
    server.set("/main", Reply::status(503));
    let scratch = Scratch::new();
    check(&scratch, &server, 1, &["canonical-problems", "--update-baseline"]);
    assert_eq!(entries(&scratch), [""; 0]);
}

#[test]
fn a_soft_404_stays_until_it_is_probed_for_again() {
    let server = Server::new(&[("/", &links(["/old"])), ("*", "<title>Acme</title>Try a search")]);
    let scratch = Scratch::new();
    let update = |flags: &[&str]| {
        check(&scratch, &server, 0, &[&["soft-404s", "--update-baseline"], flags].concat());
        entries(&scratch).len()
    };
    assert_eq!((update(&["--probe-404"]), update(&[])), (1, 1));
    server.set("/old", Reply::html("<title>Tea</title>Restored"));
    assert_eq!(update(&["--probe-404"]), 0);
}

#[test]
fn a_repeated_title_stays_however_long_its_twin_is_withheld() {
    let twin = "<title>Tea</title>";
    let server = Server::new(&[("/", &links(["/a", "/b"])), ("/a", twin), ("/b", twin)]);
    let scratch = crawled(&server);
    let update = ["check", "title-problems", "--baseline", "known", "--update-baseline"];
    scratch.ok(&update);
    let known = entries(&scratch);
    server.set("/b", Reply::status(403));
    for _ in 0..2 {
        scratch.ok(&["crawl"]);
        scratch.ok(&update);
        assert!(known.iter().all(|entry| entries(&scratch).contains(entry)));
    }
}

#[test]
fn an_address_that_another_list_lacks_stays() {
    let (server, scratch) = (Server::new(&[("/", "Home")]), Scratch::new());
    for list in ["/\n/gone", "/"] {
        scratch.write("list.txt", list);
        let flags = ["--base-url", &server.url, "--baseline", "known", "--update-baseline"];
        scratch.ok(&[&["check", "--list", "list.txt"][..], &flags].concat());
        assert_eq!(entries(&scratch).len(), 1);
    }
}
