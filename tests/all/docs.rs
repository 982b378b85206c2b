//! The manual tells the truth: its commands run, its links lead somewhere, and it names every
//! report. `src/cli/help/reference.rs` keeps the page of flags current.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

use crate::support::Scratch;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &Path) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

/// The files below a folder of the project, from the project's top.
fn files(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(Path::new(ROOT).join(folder)).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|entry| entry.path().strip_prefix(ROOT).unwrap().to_owned())
}

fn pages(folder: &str) -> impl Iterator<Item = PathBuf> {
    files(folder).filter(|path| path.extension().is_some_and(|ending| ending == "md"))
}

/// A folder with the example sites, as a fresh clone has them.
fn fresh_clone() -> Scratch {
    let scratch = Scratch::new();
    for path in files("sample_site").chain(files("examples")) {
        scratch.write(path.to_str().unwrap(), read(&path));
    }
    scratch
}

/// Each `$ command` of a page's `console` blocks, with the lines shown under it.
fn examples(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut examples: Vec<(String, Vec<&str>)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        let mut lines = block.lines().take_while(|line| *line != "```");
        while let Some(line) = lines.next() {
            let Some(command) = line.strip_prefix("$ ") else {
                examples.last_mut().unwrap().1.push(line.trim_end());
                continue;
            };
            let mut command = command.to_owned();
            while command.ends_with('\\')
                || (line.contains("<<'EOF'") && !command.ends_with("\nEOF"))
            {
                command = format!("{command}\n{}", lines.next().unwrap());
            }
            examples.push((command, Vec::new()));
        }
    }
    examples
}

/// A line `...` stands for any lines.
fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skip| fits(rest, &printed[skip..])),
        [first, rest @ ..] => printed.first() == Some(first) && fits(rest, &printed[1..]),
    }
}

/// Runs a page's examples and returns their number. A `cd` changes `folder` for all that follow.
fn run_examples(page: &Path, folder: &mut PathBuf) -> usize {
    let binary = Path::new(env!("CARGO_BIN_EXE_crawlite")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    let text = read(page);
    let examples = examples(&text);
    for (command, shown) in &examples {
        if let Some(name) = command.strip_prefix("cd ") {
            folder.push(name);
            continue;
        }
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", command]).current_dir(&folder).env("PATH", &path);
        let output = shell.env_remove("CRAWLITE_DB").output().unwrap();
        let (stdout, stderr) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let printed: Vec<&str> = stdout.trim_end().lines().map(str::trim_end).collect();
        let has_verdict = ["check", "moved", "fix", "diff"]
            .iter()
            .any(|name| command.contains(&format!("crawlite {name}")));
        let succeeded = output.status.success() || (output.status.code() == Some(1) && has_verdict);
        assert!(
            succeeded && fits(shown, &printed),
            "{}: $ {command}\n{stdout}{stderr}",
            page.display()
        );
    }
    examples.len()
}

#[cfg(unix)]
#[test]
fn the_guide_can_be_followed_from_a_fresh_clone_in_the_order_of_its_links() {
    let scratch = fresh_clone();
    let mut folder = scratch.dir().to_owned();
    let next_link = Regex::new(r"Next: \[[^\]]+\]\(([a-z]+\.md)\)").unwrap();
    let mut unread: BTreeSet<PathBuf> = pages("docs/guide").collect();
    let mut next = Some("install.md".to_owned());
    while let Some(page) = next.map(|name| Path::new("docs/guide").join(name)) {
        assert!(unread.remove(&page), "{} is missing, or comes twice", page.display());
        assert!(run_examples(&page, &mut folder) > 0, "{} has no example", page.display());
        next = next_link.captures(&read(&page)).map(|link| link[1].to_owned());
    }
    assert!(unread.is_empty(), "no page leads to {unread:?}");
}

#[cfg(unix)]
#[test]
fn every_other_example_prints_what_its_page_shows() {
    let mut count = 0;
    for page in pages("docs").chain(["README.md".into()]) {
        if !page.starts_with("docs/guide") {
            let scratch = fresh_clone();
            scratch.ok(&["crawl", "sample_site"]);
            count += run_examples(&page, &mut scratch.dir().to_owned());
        }
    }
    assert!(count > 30, "only {count} examples were found");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read("README.md".as_ref());
    for page in pages("docs") {
        assert!(readme.contains(&format!("({})", page.display())), "{}", page.display());
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let run = Scratch::new().ok(&["check", ROOT, "--read", "markdown", "--no-config"]);
    assert!(run.stderr.contains("No findings in broken-links, broken-anchors"), "{}", run.stderr);
}

#[test]
fn every_report_is_in_the_manual() {
    let manual = read("docs/reference/reports.md".as_ref());
    for report in crawlite::Report::all() {
        assert!(manual.contains(&format!("`{}", report.name())), "{}", report.name());
    }
}
