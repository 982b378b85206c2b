//! The manual tells the truth: its commands run, its links lead somewhere, and it names every
//! report and flag.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{SAMPLE_SITE, Scratch};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|it| it.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    paths.chain([Path::new(ROOT).join("README.md")]).map(read).collect()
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

#[cfg(unix)]
#[test]
fn every_example_prints_what_its_page_shows() {
    let binary = Path::new(env!("CARGO_BIN_EXE_crawlite")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for (name, page) in pages() {
        let scratch = Scratch::new();
        for file in fs::read_dir(SAMPLE_SITE).unwrap().map(Result::unwrap) {
            scratch.write(
                &format!("sample_site/{}", file.file_name().display()),
                fs::read(file.path()).unwrap(),
            );
        }
        scratch.ok(&["crawl", "sample_site"]);
        for (command, shown) in examples(&page) {
            let mut shell = std::process::Command::new("sh");
            shell
                .args(["-c", &command])
                .current_dir(scratch.dir())
                .env("PATH", &path)
                .env_remove("CRAWLITE_DB");
            let output = shell.output().unwrap();
            let (stdout, stderr) =
                (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
            let printed: Vec<&str> = stdout.trim_end().lines().map(str::trim_end).collect();
            let has_verdict = ["check", "moved", "fix"]
                .iter()
                .any(|name| command.contains(&format!("crawlite {name}")));
            let succeeded =
                output.status.success() || (output.status.code() == Some(1) && has_verdict);
            assert!(
                succeeded && fits(&shown, &printed),
                "{}: $ {command}\n{stdout}{stderr}",
                name.display()
            );
            count += 1;
        }
    }
    assert!(count > 30, "only {count} examples were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let run = Scratch::new().ok(&["check", ROOT, "--read", "markdown", "--no-config"]);
    assert!(run.stderr.contains("No findings in broken-links, broken-anchors"), "{}", run.stderr);
}

#[test]
fn every_report_is_in_the_manual() {
    let manual = fs::read_to_string(Path::new(ROOT).join("docs/reports.md")).unwrap();
    for report in crawlite::Report::all() {
        assert!(manual.contains(&format!("`{}", report.name())), "{}", report.name());
    }
}

#[test]
fn every_command_has_an_example_and_every_flag_is_in_the_manual() {
    let (scratch, manual) =
        (Scratch::new(), pages().into_iter().map(|(_, page)| page).collect::<String>());
    let overview = scratch.ok(&["--help"]).stdout;
    let listing =
        overview.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listing
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.len() > 12, "{commands:?}");
    for command in commands.into_iter().filter(|command| *command != "help") {
        let help = scratch.ok(&[command, "--help"]).stdout;
        assert!(help.contains(&format!("\n  crawlite {command}")), "{command} has no example");
        let flags = help
            .split([' ', '\n', ',', ';'])
            .filter(|word| word.starts_with("--") && *word != "--help");
        for flag in flags.map(|flag| flag.trim_end_matches(['.', ']', ')', ':'])) {
            assert!(manual.contains(flag), "{command} {flag}");
        }
    }
}
