//! What counts as lost, and how the audit fits into a check.

use super::{columns, lost, map, page, pottery, read, write_all};
use crate::support::Scratch;

#[test]
fn the_map_has_each_lost_page_and_the_anchors_that_its_successor_lacks() {
    let expected = [
        "kiln.html|404 Not Found||gear/ovens.html|1",
        "kiln.html#cooling|no such page or anchor||gear/ovens.html#cool|1",
        "sale.html|404 Not Found|||0",
    ];
    let scratch = pottery();
    assert_eq!(map(&scratch, 1, &["old", "site"]), expected);
    scratch.ok(&["crawl", "old", "--db", "old.db"]);
    scratch.ok(&["crawl", "site"]);
    assert_eq!(columns(&scratch, 1, &["check", "--since", "old.db"], &[1]), lost(&scratch, 1, &[]));
    // Stored crawls say what the folders were, whatever they are now.
    std::fs::remove_dir_all(scratch.dir().join("site")).unwrap();
    std::fs::rename(scratch.dir().join("old"), scratch.dir().join("site")).unwrap();
    assert_eq!(map(&scratch, 1, &["old.db"]), expected);
}

#[test]
fn a_rule_with_a_wildcard_a_rewrite_and_a_410_each_save_an_address() {
    let scratch = pottery();
    for rule in [
        "/kiln.html /gear/ovens.html 301",
        "/k* /gear/ovens.html 302",
        "/kiln.html /gear/ovens.html 200",
    ] {
        scratch.write("site/_redirects", format!("{rule}\n/sale.html / 410\n"));
        assert_eq!(lost(&scratch, 1, &[]), ["kiln.html#cooling"], "{rule}");
    }
    scratch.write("site/_redirects", "/kiln.html /gear/ovens.html#cool\n/sale.html / 410\n");
    assert_eq!(
        map(&scratch, 0, &["old", "site"]),
        ["kiln.html||gear/ovens.html#cool|gear/ovens.html|1", "sale.html||||0"]
    );
}

#[test]
fn a_catch_all_does_not_save_a_page_that_has_a_sure_successor() {
    let scratch = pottery();
    let problems = || columns(&scratch, 1, &["check", "site", "--since", "old"], &[1, 2]);
    scratch.write("site/_redirects", "/kiln.html /\n/sale.html /\n");
    assert_eq!(
        problems(),
        ["kiln.html|leads to the start page", "kiln.html#cooling|no such page or anchor"]
    );
    scratch.write("site/_redirects", "/* /glaze.html 301\n");
    assert_eq!(lost(&scratch, 1, &[]), ["kiln.html", "kiln.html#cooling"]);
    scratch.write("site/_redirects", "/* /index.html 200\n");
    assert!(problems().contains(&"sale.html|shows what any missing address shows".to_owned()));
    scratch.write("site/404.html", "<title>Not found</title>");
    scratch.write("site/_redirects", "/sale.html /404.html 301\n");
    assert!(problems().contains(&"sale.html|leads to the error page".to_owned()));
}

#[test]
fn a_noindex_or_forwarding_page_is_neither_lost_nor_a_successor() {
    let scratch = pottery();
    let hidden =
        |title| format!("<meta name=robots content=noindex>{}", page(title, &[("may", "half")]));
    let stub = "<meta http-equiv=refresh content='0; url=glaze.html'>";
    write_all(&scratch, "old", &[("draft.html", &hidden("Draft")), ("paint.html", stub)]);
    write_all(&scratch, "site", &[("archive.html", &hidden("Sale"))]);
    assert_eq!(map(&scratch, 1, &["old", "site"])[2..], ["sale.html|404 Not Found|||0"]);
}

#[test]
fn on_a_staging_site_where_every_page_is_noindex_pages_are_successors_all_the_same() {
    let scratch = pottery();
    for name in ["site/index.html", "site/glaze.html", "site/gear/ovens.html"] {
        scratch.write(name, format!("<meta name=robots content=noindex>{}", read(&scratch, name)));
    }
    assert_eq!(map(&scratch, 1, &["old", "site"])[0], "kiln.html|404 Not Found||gear/ovens.html|1");
}

#[test]
fn a_root_that_has_moved_on_its_host_is_said_to_be_unchecked() {
    let scratch = Scratch::new();
    for (folder, root) in [("old", "docs"), ("site", "manual")] {
        scratch.write(
            &format!("{folder}/index.html"),
            format!("<link rel=canonical href=https://example.org/{root}/>Home"),
        );
    }
    let said = scratch.ok(&["check", "site", "--since", "old"]).stderr;
    assert!(said.contains("Not checked: whether https://example.org/docs/ leads to"), "{said}");
}

#[test]
fn a_linked_file_and_a_defined_term_are_addresses_and_an_image_is_none() {
    let scratch = Scratch::new();
    let home = |folder, id| {
        format!(
            "<a href={folder}/a.pdf>A</a><a href={folder}/b.pdf>B</a><a href=c.zip>C</a><img src={folder}.png>
             <dl><dt id={id}>open<dd>Opens the door of the kiln once it has cooled</dl>"
        )
    };
    let old =
        [("2024/a.pdf", "same"), ("2024/b.pdf", "last year"), ("c.zip", "c"), ("2024.png", "")];
    write_all(&scratch, "old", &old);
    scratch.write("old/index.html", home("2024", "open"));
    write_all(
        &scratch,
        "site",
        &[("files/a.pdf", "same"), ("files/b.pdf", "this year's"), ("c.zip", "c")],
    );
    scratch.write("site/index.html", home("files", "kiln.open").replace("<a href=c.zip>C</a>", ""));
    assert_eq!(
        map(&scratch, 1, &["old", "site"]),
        [
            "2024/a.pdf|404 Not Found||files/a.pdf|1",
            "2024/b.pdf|404 Not Found||files/b.pdf|0",
            "index.html#open|no such anchor||index.html#kiln.open|1"
        ]
    );
}

#[test]
fn with_clean_urls_a_page_keeps_its_address_in_another_file() {
    let scratch = Scratch::new();
    write_all(&scratch, "old", &[("index.html", "Home"), ("about.html", &page("About", &[]))]);
    write_all(
        &scratch,
        "site",
        &[("index.html", "Home"), ("about/index.html", &page("About", &[]))],
    );
    assert_eq!(lost(&scratch, 1, &[]), ["about.html"]);
    scratch.write("crawlite.toml", "[crawl]\nclean-urls = true\n");
    assert!(map(&scratch, 0, &["old", "site"]).is_empty());
}

#[test]
fn baselines_ignore_rules_warnings_and_ci_formats_hold_for_lost_addresses() {
    let scratch = pottery();
    assert_eq!(lost(&scratch, 1, &["--ignore-target", "^kiln"]), ["sale.html"]);
    assert_eq!(lost(&scratch, 0, &["--warn", "lost-addresses"]).len(), 3);
    let annotations = scratch.exits(1, &["check", "site", "--since", "old", "-f", "github"]).stdout;
    assert_eq!(annotations.matches("::error ").count(), 3, "{annotations}");

    let update = ["--baseline", "known", "--update-baseline"];
    lost(&scratch, 0, &update);
    assert!(lost(&scratch, 0, &update[..2]).is_empty());
    // An entry goes only once its address has been checked again.
    scratch.write("site/sale.html", page("Sale", &[("may", "half")]));
    scratch.ok(&[&["check", "site"], &update[..]].concat());
    assert!(read(&scratch, "known").contains("sale.html"));
    lost(&scratch, 0, &update);
    assert!(!read(&scratch, "known").contains("sale.html"));
}

#[test]
fn the_audit_needs_an_older_version_that_is_not_the_crawl_itself() {
    let scratch = pottery();
    assert!(scratch.error(&["check", "site", "lost-addresses"]).contains("--since OLD"));
    assert!(scratch.error(&["moved", "missing.db", "site"]).contains("does not exist"));
    scratch.ok(&["crawl", "site"]);
    assert!(scratch.ok(&["report", "lost-addresses"]).stderr.contains("--since OLD"));
    assert!(scratch.error(&["moved", "web.db"]).contains("itself"));
    assert!(
        scratch.error(&["check", "site", "--db", "web.db", "--since", "web.db"]).contains("itself")
    );
}

#[test]
fn an_old_site_that_shares_nothing_is_an_error_that_names_the_likely_cause() {
    let scratch = pottery();
    for name in ["index", "a", "b", "c", "d", "e", "f"] {
        scratch.write(&format!("other/{name}.html"), page(&format!("other{name}"), &[]));
    }
    assert!(
        scratch.error(&["check", "site", "--since", "other"]).contains("probably another site")
    );
    std::fs::create_dir(scratch.dir().join("build")).unwrap();
    std::fs::rename(scratch.dir().join("other"), scratch.dir().join("build/html")).unwrap();
    assert!(scratch.error(&["moved", "build", "build/html"]).contains("inside the folder html/"));
}

#[test]
fn a_likely_fix_is_what_has_moved_or_the_one_other_page_with_the_id() {
    let scratch = pottery();
    scratch.write(
        "site/notes.html",
        "<h2 id=loadings>x</h2><a href=#loading>a</a><a href=kiln.html>b</a>",
    );
    scratch.write("site/print.html", "<meta name=robots content=noindex><h2 id=loading>x</h2>");
    let fixes =
        |flags: &[&str]| columns(&scratch, 1, &[&["check", "site"], flags].concat(), &[1, 3]);
    assert_eq!(fixes(&[]), ["kiln.html|", "notes.html#loading|gear/ovens.html#loading"]);
    assert_eq!(fixes(&["--since", "old"])[0], "kiln.html|gear/ovens.html");
    scratch.write("site/vans.html", "<h2 id=loading>x</h2>");
    assert_eq!(fixes(&[])[1], "notes.html#loading|notes.html#loadings");
}
