//! Baselines, ignores and warnings.

use std::fs;

use super::{INDEX, faulty_site, site, targets};
use crate::support::Scratch;
use crate::support::server::{Server, links};

const UPDATE: [&str; 5] = ["check", "site", "--baseline", "known", "--update-baseline"];

fn entries(scratch: &Scratch) -> Vec<String> {
    let text = fs::read_to_string(scratch.dir().join("known")).unwrap();
    text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect()
}

#[test]
fn a_baseline_lets_old_findings_pass_wherever_they_move_and_no_new_link() {
    let scratch = faulty_site();
    assert!(scratch.error(&UPDATE[..4]).contains("add --update-baseline"));
    scratch.ok(&UPDATE);
    let expected = [
        "broken-anchors\tguide.html#instal\tindex.html",
        "broken-links\told/index.html\tindex.html",
    ];
    assert_eq!(entries(&scratch), expected);

    scratch.write("site/index.html", format!("\n\n{INDEX}"));
    assert!(scratch.ok(&UPDATE[..4]).stderr.contains("2 known findings"));
    scratch.write("site/new.html", links(["old/"]));
    let shown = scratch.exits(1, &UPDATE[..4]).stdout;
    assert!(shown.contains("from new.html") && !shown.contains("from index.html"), "{shown}");

    scratch.write("site/old/index.html", "back again");
    assert!(scratch.ok(&UPDATE[..4]).stderr.contains("1 that no longer applies"));
    scratch.ok(&UPDATE);
    assert_eq!(entries(&scratch), expected[..1]);
}

#[test]
fn a_baseline_holds_on_another_port_and_with_another_measurement() {
    let servers =
        [1, 2].map(|size| Server::new(&[("/", &(links(["/gone"]) + &"a ".repeat(size)))]));
    let scratch = Scratch::new();
    scratch.write("words.sql", "SELECT Url, Words FROM Pages");
    let args = ["check", "broken-links", "words.sql", "--baseline", "known"];
    scratch.ok(&[&args[..], &[&servers[0].url, "--update-baseline"]].concat());
    assert_eq!(entries(&scratch), ["broken-links\t/gone\t/", "words.sql\t/\tWords = N"]);
    scratch.ok(&[&args[..], &[&servers[1].url]].concat());
}

#[test]
fn an_update_keeps_the_entries_that_its_run_could_not_judge() {
    let other = Server::new(&[]);
    let scratch = site(&[("index.html", &links([other.at("/gone")])), ("alone.html", "a")]);
    let all = ["--warn", "orphans", "--check-external", "--allow-private"];
    scratch.ok(&[&UPDATE[..], &all].concat());
    let before = entries(&scratch);
    assert_eq!(before.len(), 2);
    assert!(!scratch.ok(&UPDATE[..4]).stderr.contains("no longer"));
    scratch.ok(&UPDATE);
    assert_eq!(entries(&scratch), before);
}

#[test]
fn a_baseline_may_be_saved_by_any_editor_and_what_is_none_is_not_overwritten() {
    let scratch = site(&[("index.html", &links(["a%09b%0Ac.html"]))]);
    scratch.ok(&UPDATE);
    scratch.write("known", format!("\u{feff}\r\n{} \r\n\r\n", entries(&scratch).join("")));
    scratch.ok(&UPDATE[..4]);
    for (text, said) in
        [("# a\n<<<<<<< HEAD\n", "known:2: "), ("broken-lnks\ta\tb", "did you mean broken-links?")]
    {
        scratch.write("known", text);
        assert!(scratch.error(&UPDATE).contains(said));
        assert_eq!(fs::read_to_string(scratch.dir().join("known")).unwrap(), text);
    }
}

#[test]
fn an_exact_ignore_looks_at_one_thing_and_every_rule_is_counted() {
    let scratch =
        site(&[("index.html", &links(["nope.html"])), ("404.html", &links(["gone.html"]))]);
    assert_eq!(targets(&scratch, &["site", "--ignore-page", "404"]), ["nope.html"]);
    assert_eq!(targets(&scratch, &["site", "--ignore-target", "404|nope"]), ["gone.html"]);
    assert!(targets(&scratch, &["site", "orphans", "--ignore-page", "404"]).is_empty());
    let said =
        scratch.ok(&["check", "site", "--ignore-target", "html", "--ignore-page", "x^"]).stderr;
    assert!(said.contains("--ignore-target 'html' dropped 2 findings"), "{said}");
    assert!(said.contains("--ignore-page 'x^' dropped nothing"), "{said}");
}

#[test]
fn a_warning_is_shown_and_does_not_fail() {
    let scratch = faulty_site();
    scratch.exits(1, &["check", "site", "--warn", "broken-links"]);
    let run = scratch.ok(&[
        "check",
        "site",
        "dead-ends",
        "--warn",
        "dead-ends",
        "--warn",
        "broken-links",
    ]);
    assert!(
        run.stdout.contains("broken-links (error, not failing)\n  old/index.html"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_baseline_counts_findings_as_the_check_does() {
    let scratch = Scratch::new();
    for page in ["index.html", "a.html"] {
        scratch.write(&format!("site/{page}"), "<a href=gone.html>Gone</a>");
    }
    let run = scratch.ok(&["check", "site", "--baseline", "known", "--update-baseline"]);
    assert!(run.stderr.contains("wrote 1 known finding with 2 entries"), "{}", run.stderr);
}
