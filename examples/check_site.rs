//! Checks a folder or a URL, and lists each fault with the file to edit.
//!
//! `cargo run --example check_site -- public`

use std::process::ExitCode;

use crawlite::CrawlOptions;
use crawlite::audit::{self, Plan};

fn main() -> Result<ExitCode, crawlite::Error> {
    let source = std::env::args().nth(1).unwrap_or("sample_site".to_owned());
    let mut plan = Plan::default();
    plan.warn.push("title-problems".to_owned());
    let verdict = audit::check(&[source], &CrawlOptions::default(), &plan)?;

    for result in &verdict.results {
        for occurrence in result.findings.iter().flat_map(|finding| finding.occurrences()) {
            let place = match verdict.file_to_edit(occurrence) {
                Some(file) => file.path.display().to_string(),
                None => occurrence.page().to_owned(),
            };
            let line = occurrence.position().map_or(1, |position| position.line);
            let finding = occurrence.finding;
            println!("{place}:{line}: {}: {}", finding.target, finding.problem);
        }
    }
    for gap in &verdict.gaps {
        println!("Not checked: {gap}");
    }
    println!("{}", verdict.summary());
    Ok(if verdict.passes() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
