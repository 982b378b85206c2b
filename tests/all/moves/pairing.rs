//! Which successors are sure.

use super::{columns, map, page, prose, write_all};
use crate::support::Scratch;

/// Each row's `Old`, `New` and `Sure`, for two sites that have the same start page too.
#[track_caller]
fn pairs(old: &[(&str, &str)], new: &[(&str, &str)]) -> Vec<String> {
    let scratch = Scratch::new();
    for (folder, files) in [("old", old), ("site", new)] {
        write_all(&scratch, folder, files);
        scratch.write(&format!("{folder}/index.html"), page("Home", &[]));
    }
    columns(&scratch, 1, &["moved", "old", "site"], &[0, 3, 4])
}

fn is_unsure(row: &str) -> bool {
    row.ends_with("|0")
}

#[test]
fn a_page_that_was_renamed_and_edited_is_sure() {
    let old = page("Kilns", &[("a", "one"), ("b", "two"), ("c", "three")]);
    let new = page("Kilns", &[("a", "one"), ("b", "two"), ("c", "other"), ("d", "more")]);
    let new = new.replace(">Kilns<", ">Kilns and ovens<");
    assert_eq!(
        pairs(&[("k.html", &old)], &[("o.html", &new), ("x.html", &page("Vans", &[]))]),
        ["k.html|o.html|1"]
    );
}

#[test]
fn a_split_page_is_not_sure_but_its_sections_are() {
    let old = page("Kilns", &[("gas", "one"), ("wood", "two")]);
    let wood = format!("<h1 id=wood-kilns>Wood kilns</h1><p>{}", prose("two"));
    let rows = pairs(
        &[("k.html", &old)],
        &[("a.html", &page("Kilns", &[("gas", "one")])), ("b.html", &wood)],
    );
    assert_eq!(rows, ["k.html|a.html|0", "k.html#wood|b.html|1"]);
}

#[test]
fn a_page_that_was_merged_into_another_is_sure_but_a_deleted_copy_is_not() {
    let (guide, tips) = (page("Guide", &[]), page("Tips", &[]));
    let merged = page("Guide", &[("tips", "Tips")]);
    assert_eq!(
        pairs(&[("g.html", &guide), ("t.html", &tips)], &[("g.html", &merged)]),
        ["t.html|g.html|1"]
    );
    let rows = pairs(&[("v1.html", &guide), ("v2.html", &guide)], &[("v2.html", &guide)]);
    assert_eq!(rows, ["v1.html|v2.html|0"]);
}

#[test]
fn a_deleted_page_is_not_succeeded_by_a_new_one_from_its_template() {
    let product = |name: &str| {
        format!("<h1>{name} mug</h1><p>The {name} mug. {} Order a {name} one.", prose("care"))
    };
    let rows = pairs(&[("red.html", &product("red"))], &[("blue.html", &product("blue"))]);
    assert!(is_unsure(&rows[0]), "{rows:?}");
    let release = |number: &str, fix| format!("<h1>Release {number}</h1><p>{} {fix}", prose("get"));
    let rows =
        pairs(&[("1.html", &release("1.2", "a leak"))], &[("2.html", &release("1.3", "a crash"))]);
    assert!(is_unsure(&rows[0]), "{rows:?}");
}

#[test]
fn a_new_page_with_only_the_same_name_is_not_sure() {
    let install = |seed| format!("<h1>Install</h1><p>{}", prose(seed));
    let rows =
        pairs(&[("a/install.html", &install("one"))], &[("b/install.html", &install("two"))]);
    assert!(is_unsure(&rows[0]), "{rows:?}");
}

#[test]
fn a_placeholder_a_shared_sentence_or_a_translation_makes_no_sure_pair() {
    let (soon, acme) = ("<title>Acme</title>Coming soon", "<title>Acme</title>Who we are");
    let rows = pairs(
        &[("pricing.html", soon), ("team.html", acme)],
        &[("jobs.html", soon), ("team.html", acme)],
    );
    assert!(is_unsure(&rows[0]), "{rows:?}");
    let system = |name| format!("<h1>{name}</h1>Download the installer and run it as usual.");
    assert!(is_unsure(
        &pairs(&[("win.html", &system("Windows"))], &[("mac.html", &system("macOS"))])[0]
    ));
    let install = |lang| {
        format!("<html lang={lang}><h1>Install</h1>{}<pre>{}</pre>", prose(lang), prose("code"))
    };
    assert!(is_unsure(
        &pairs(&[("en/install.html", &install("en"))], &[("de/install.html", &install("de"))])[0]
    ));
}

#[test]
fn the_checksum_of_another_release_is_not_sure() {
    let links =
        |version| format!("<a href=tool-{version}.sha>checksum</a><a href={version}/SUMS>all</a>");
    let old = [("d.html", &*links(1)), ("tool-1.sha", "aaaa"), ("1/SUMS", "aaaaa")];
    let rows = pairs(&old, &[("d.html", &links(2)), ("tool-2.sha", "bbbb"), ("2/SUMS", "bbbbb")]);
    assert_eq!(rows, ["1/SUMS|2/SUMS|0", "tool-1.sha|tool-2.sha|0"]);
}

#[test]
fn of_two_equal_new_pages_neither_is_sure_unless_one_has_the_old_name() {
    let kilns = page("Kilns", &[]);
    assert!(is_unsure(&pairs(&[("k.html", &kilns)], &[("a.html", &kilns), ("b.html", &kilns)])[0]));
    assert_eq!(
        pairs(&[("k.html", &kilns)], &[("a.html", &kilns), ("z/k.html", &kilns)]),
        ["k.html|z/k.html|1"]
    );
}

#[test]
fn an_anchor_is_looked_for_on_its_own_page_before_others_with_the_same_words() {
    let sections = |id| [(id, "boilerplate")];
    let (old_a, old_b) = (page("A", &sections("notes")), page("B", &sections("notes")));
    let (new_a, new_b) = (page("A", &sections("remarks")), page("B", &sections("remarks")));
    let rows =
        pairs(&[("a.html", &old_a), ("b.html", &old_b)], &[("a.html", &new_a), ("b.html", &new_b)]);
    assert_eq!(rows, ["a.html#notes|a.html#remarks|1", "b.html#notes|b.html#remarks|1"]);
}

#[test]
fn a_section_that_went_to_another_page_is_found_and_a_deleted_one_is_not() {
    let old = [("a.html", &*page("A", &[("x", "one"), ("y", "two")])), ("b.html", &page("B", &[]))];
    let new = [("a.html", &*page("A", &[("z", "three")])), ("b.html", &page("B", &[("x", "one")]))];
    assert_eq!(pairs(&old, &new), ["a.html#x|b.html#x|1", "a.html#y||0"]);
}

#[test]
fn a_heading_follows_its_page_when_another_page_takes_the_address() {
    let scratch = Scratch::new();
    let titled = |title: &str| page(title, &[]).replace("<h1>", &format!("<h1 id={title}>"));
    let (home, kilns, shop) = (page("Home", &[]), titled("kilns"), titled("shop"));
    write_all(&scratch, "old", &[("index.html", &home), ("a.html", &kilns)]);
    write_all(&scratch, "site", &[("index.html", &home), ("a.html", &shop), ("b.html", &kilns)]);
    assert_eq!(map(&scratch, 1, &["old", "site"]), ["a.html#kilns|no such anchor||b.html#kilns|1"]);
}

#[test]
fn the_same_words_are_sure_for_a_renumbered_chapter_and_not_for_the_next_release() {
    for (before, after, sure) in [("Chapter 3", "Chapter 4", 1), ("Release 1.0", "Release 2.0", 0)]
    {
        let scratch = Scratch::new();
        let (home, text) = (page("Home", &[]), |title| format!("<h1>{title}</h1>{}", prose("bug")));
        write_all(&scratch, "old", &[("index.html", &home), ("a.html", &text(before))]);
        write_all(&scratch, "site", &[("index.html", &home), ("b.html", &text(after))]);
        assert_eq!(
            map(&scratch, 1, &["old", "site"]),
            [format!("a.html|404 Not Found||b.html|{sure}")]
        );
    }
}
