//! What `fix` does to files, and what it never does.

use std::fs;
use std::process::Command;

use super::read;
use crate::support::Scratch;
use crate::support::server::{Reply, Server};

/// Files as people save them, each with a link to `target`.
fn files(target: &str) -> Vec<(&'static str, Vec<u8>)> {
    let link = format!("<a href={target}>x</a>");
    let utf16 = format!("\u{feff}é{link}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let legacy = |head: &[u8]| [head, link.as_bytes(), b"\n"].concat();
    vec![
        (
            "site/crlf.html",
            format!("\u{feff}é{link}\r\n{}{link}\r\n{link}", "text\r\n".repeat(9)).into(),
        ),
        ("site/cr only.html", format!("a\r{link}\rb").into()),
        ("site/été.html", legacy(b"caf\xe9 \x80 ")),
        ("site/japanese.html", legacy(b"<meta charset=shift_jis>\x93\xfa\x96\x7b ")),
        ("site/utf16.html", utf16),
    ]
}

fn site() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("site/about.html", "About");
    files("About.html").into_iter().for_each(|(name, bytes)| drop(scratch.write(name, bytes)));
    scratch
}

#[track_caller]
fn assert_links_are(scratch: &Scratch, target: &str) {
    for (name, bytes) in files(target) {
        assert_eq!(fs::read(scratch.dir().join(name)).unwrap(), bytes, "{name}");
    }
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let scratch = site();
    scratch.ok(&["fix", "site", "--write"]);
    assert_links_are(&scratch, "about.html");
}

#[test]
#[ignore = "needs git"]
fn the_patch_changes_no_file_until_git_applies_it() {
    let scratch = site();
    let printed = scratch.command(&["fix", "site"]).output().unwrap();
    assert_eq!(printed.status.code(), Some(1));
    assert_links_are(&scratch, "About.html");
    let mut git = Command::new("git");
    git.arg("apply").arg(scratch.write("patch", printed.stdout)).current_dir(scratch.dir());
    let applied =
        git.env("GIT_CEILING_DIRECTORIES", scratch.dir().parent().unwrap()).output().unwrap();
    assert!(applied.status.success(), "{}", String::from_utf8_lossy(&applied.stderr));
    assert_links_are(&scratch, "about.html");
}

#[test]
fn a_file_that_changes_after_the_crawl_has_read_it_is_refused() {
    let (scratch, other) = (site(), Server::new(&[]));
    let text = format!("<a href=About.html></a><a href={}></a>", other.at("/slow"));
    let (path, edited) = (scratch.write("site/index.html", &text), text + "more");
    let written = edited.clone();
    other.on("/slow", move |_| {
        fs::write(&path, &written).unwrap();
        Reply::html("")
    });
    let said = scratch.error(&["fix", "site", "--write", "--check-external", "--allow-private"]);
    assert!(said.contains("has changed") && said.contains("site/index.html:1:1"), "{said}");
    assert_eq!(read(&scratch, "site/index.html"), edited);
    assert_links_are(&scratch, "about.html");
}

#[test]
fn a_file_that_changes_before_the_patch_is_applied_is_refused() {
    let scratch = site();
    let sources = [scratch.dir().join("site").to_string_lossy().into_owned()];
    let mut patch =
        crawlite::fix::prepare(None, &sources, &Default::default(), &Default::default(), &mut ())
            .unwrap();
    scratch.write("site/crlf.html", "mine");
    assert_eq!(patch.apply().len(), 1);
    assert_eq!(
        (read(&scratch, "site/crlf.html"), patch.summary()),
        ("mine".into(), "4 links in 4 files".into())
    );
}

#[cfg(unix)]
#[test]
fn permissions_stay_and_nothing_behind_a_symbolic_link_is_touched() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (scratch, text) = (site(), "<a href=/About.html></a>");
    let path = scratch.dir().join("site/crlf.html");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
    symlink(scratch.write("outside/a.html", text), scratch.dir().join("site/link.html")).unwrap();
    symlink(scratch.dir().join("outside"), scratch.dir().join("site/folder")).unwrap();
    let said = scratch.exits(1, &["fix", "site", "--write", "--follow-symlinks"]).stderr;
    assert!(said.contains("Left 2 links: the file is outside"), "{said}");
    assert_eq!(read(&scratch, "outside/a.html"), text);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}
