//! What CI services read.

use serde_json::{Value, json};

use super::{faulty_site, site};
use crate::support::Scratch;
use crate::support::server::{Server, links};

const HOSTILE: &str = "<a href='::a,b%0A.html'>&lt;b&gt; | [x](y) {0} ##[error] 100%</a>";

/// The annotations and the summary of a step that runs in the folder `site`.
fn github(scratch: &Scratch, args: &[&str]) -> (String, String) {
    let summary = scratch.write("summary.md", "earlier\n");
    let mut command = scratch.command(&[&["check", ".", "-f", "github"], args].concat());
    command.current_dir(scratch.dir().join("site")).env("GITHUB_STEP_SUMMARY", &summary);
    let output =
        command.env("GITHUB_WORKSPACE", scratch.dir().canonicalize().unwrap()).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), std::fs::read_to_string(summary).unwrap())
}

#[test]
fn annotations_have_a_line_and_a_path_from_the_workspace() {
    let (annotations, summary) = github(&faulty_site(), &["--warn", "broken-anchors"]);
    let heads: Vec<&str> = annotations.lines().map(|it| it.split("::").nth(1).unwrap()).collect();
    let expected = [
        "error file=site/index.html,line=3,col=1,title=broken-links",
        "warning file=site/index.html,line=2,col=1,title=broken-anchors",
    ];
    assert_eq!(heads, expected);
    assert!(summary.starts_with("earlier\n"));
    assert!(
        summary.contains(
            "| site/index.html:3:1 | the old notes | old/ | old/index.html: 404 Not Found |"
        ),
        "{summary}"
    );
}

#[test]
fn the_summary_has_every_finding_that_fits_in_githubs_limit() {
    let page = |count| {
        (0..count).map(|n| format!("<a href={n}>{}</a>\n", "text ".repeat(30))).collect::<String>()
    };
    let (_, summary) = github(&site(&[("index.html", &page(50))]), &["-n", "1"]);
    assert_eq!(summary.matches("404 Not Found").count(), 50);
    let (_, summary) = github(&site(&[("index.html", &page(7000))]), &["-n", "1"]);
    assert!(summary.len() < 1 << 20 && summary.contains("more rows did not fit"));
}

#[test]
fn junit_has_the_problem_in_the_body_and_skips_a_warning() {
    let xml = faulty_site()
        .exits(1, &["check", "site", "-f", "junit", "--warn", "broken-anchors"])
        .stdout;
    assert!(xml.contains(r#"<testsuites name="crawlite" tests="2" failures="1">"#), "{xml}");
    assert!(
        xml.contains(r#"<failure message="404 Not Found">old/index.html: 404 Not Found"#),
        "{xml}"
    );
    assert!(xml.contains(r#"<skipped message="no such anchor">"#), "{xml}");
}

#[test]
fn sarif_has_a_result_for_each_link_and_says_what_was_not_checked() {
    let scratch = site(&[
        ("a b.html", "\n <a href=gone>a</a>"),
        ("index.html", "<a href=gone></a><img src=//other.example/a>"),
    ]);
    scratch.exits(1, &["check", "site", "-o", "links.sarif"]);
    let log: Value =
        serde_json::from_slice(&std::fs::read(scratch.dir().join("links.sarif")).unwrap()).unwrap();
    let run = &log["runs"][0];
    assert_eq!(run["results"].as_array().unwrap().len(), 2);
    let location = json!({
        "artifactLocation": { "uri": "site/a%20b.html" },
        "region": { "startLine": 2, "startColumn": 2 },
    });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], location);
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], run["results"][0]["ruleId"]);
    assert!(run["invocations"][0].to_string().contains("--check-external"));
}

#[test]
fn a_links_text_and_address_stay_text_in_every_format() {
    let scratch = site(&[("index.html", HOSTILE)]);
    let printed = |format| scratch.exits(1, &["check", "site", "-f", format]).stdout;
    let text = printed("table");
    assert!(
        !text.contains("##[") && text.lines().all(|line| !line.trim().starts_with("::")),
        "{text}"
    );
    assert!(printed("junit").contains("&lt;b&gt;"));
    assert!(printed("sarif").contains(r"\\[x\\](y) {{0}}"));
    let (annotations, summary) = github(&scratch, &[]);
    assert!(annotations.lines().count() == 1 && annotations.contains("100%25"), "{annotations}");
    assert!(summary.contains(r"| &lt;b&gt; \| \[x\](y)"), "{summary}");
}

#[cfg(unix)]
#[test]
fn a_workspace_may_lie_behind_a_symbolic_link() {
    let (scratch, elsewhere) = (faulty_site(), Scratch::new());
    let workspace = elsewhere.dir().join("work");
    std::os::unix::fs::symlink(scratch.dir(), &workspace).unwrap();
    let mut command = scratch.command(&["check", ".", "-f", "github"]);
    command.current_dir(workspace.join("site")).env("GITHUB_WORKSPACE", &workspace);
    let printed = command.env_remove("GITHUB_STEP_SUMMARY").output().unwrap().stdout;
    assert!(printed.starts_with(b"::error file=site/index.html,"));
}

#[test]
fn what_ci_services_would_refuse_or_hide_is_written_in_a_form_that_they_show() {
    let server = Server::new(&[("/", &links(["/gone", "https://other.example/"]))]);
    let printed = |format| Scratch::new().exits(1, &["check", &server.url, "-f", format]).stdout;
    let log: Value = serde_json::from_str(&printed("sarif")).unwrap();
    let location = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        location["artifactLocation"]["uri"],
        server.at("/")["http://".len()..].replace(':', "%3A")
    );
    let xml = printed("junit");
    assert!(
        xml.contains(r#"tests="3""#) && xml.contains("add --check-external</skipped>"),
        "{xml}"
    );
}

#[test]
fn a_file_of_no_known_format_is_refused_before_the_crawl() {
    let server = crate::support::server::Server::new(&[("/", "Home")]);
    let error = Scratch::new().error(&["check", &server.url, "-o", "findings.html"]);
    assert!(error.contains(".sarif") && error.contains("export FILE.html"), "{error}");
    assert!(server.log().is_empty());
}

#[test]
fn unchecked_links_above_the_base_url_are_not_said_to_be_on_other_hosts_only() {
    let scratch = Scratch::new();
    scratch.write("site/index.html", "<a href=../blog/>Blog</a>");
    let run = scratch.ok(&["check", "site", "--base-url", "https://example.org/docs/"]);
    let said = "1 link target on other hosts or outside https://example.org/docs/ went unchecked";
    assert!(run.stderr.contains(said), "{}", run.stderr);
}
