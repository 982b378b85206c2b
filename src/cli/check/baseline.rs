//! The file of known findings, which lets a site with old faults fail on new ones only.
//!
//! A line has an audit, a target, and the linking page or else the problem, with tabs between. It
//! holds nothing that changes while the fault stays: no line number, measurement, or start's host.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::choice::identity;
use super::crawled::Crawled;
use super::formats::Audited;
use crate::cli::Global;
use crate::cli::output::write_whole;
use crate::cli::sql::decode;
use crate::counts::counted;
use crate::query::audit::{self, Finding};
use crate::site::Address;
use crate::{Report, untrusted};

/// Room for a few hundred thousand findings.
const MAX_BYTES: u64 = 32_000_000;
const HEADER: &str = "\
# The findings that `crawlite check --baseline` lets pass. --update-baseline rewrites this file.
# Audit, target, and the linking page or the problem, with tabs between.
";

/// A line's three fields, as the file spells them.
type Entry = [String; 3];

pub(super) struct Baseline {
    path: PathBuf,
    is_updating: bool,
    listed: BTreeSet<Entry>,
    /// The entries of this run's findings that were let pass.
    found: BTreeSet<Entry>,
}

impl Baseline {
    /// A file that is to be updated may be missing. If it is there it must be a baseline, so that a
    /// wrong name overwrites nothing.
    pub(super) fn read(path: PathBuf, is_updating: bool) -> Result<Self> {
        let name = path.to_string_lossy();
        let text = match untrusted::read_file(&path, MAX_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                ensure!(
                    is_updating,
                    "there is no baseline {name}; add --update-baseline to write it"
                );
                String::new()
            }
            read => decode(&read.with_context(|| format!("cannot read {name}"))?, &name)?,
        };
        let mut listed = BTreeSet::new();
        let audits: Vec<Report> = audit::all().collect();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if !line.is_empty() && !line.starts_with('#') {
                listed.insert(parse(line, &audits).with_context(|| format!("{name}:{number}"))?);
            }
        }
        Ok(Self { path, is_updating, listed, found: BTreeSet::new() })
    }

    /// Whether a finding, with at most one source, is known. While updating, all are.
    pub(super) fn accepts(&mut self, audit: &Report, finding: &Finding, crawled: &Crawled) -> bool {
        let entry = entry(audit, finding, origin(crawled));
        let is_known = self.is_updating || self.listed.contains(&entry);
        self.found.extend(is_known.then_some(entry));
        is_known
    }

    /// Writes the file if it is to be updated. Returns a line that says what the baseline did.
    pub(super) fn finish(
        self,
        results: &[Audited],
        crawled: &Crawled,
        global: &Global,
    ) -> Result<String> {
        // An entry that this run could not have found again may still apply.
        let unjudged = crawled.database.unjudged_addresses()?;
        let unjudged = unjudged.respelt(|url| field(url, origin(crawled)));
        let (gone, kept): (Vec<&Entry>, Vec<&Entry>) =
            self.listed.difference(&self.found).partition(|[audit, target, page]| {
                results.iter().any(|it| identity(it.audit.name()) == audit)
                    && !unjudged.hides(target)
                    && !unjudged.has(page)
            });

        let name = self.path.display();
        if !self.is_updating {
            let known = counted(self.found.len(), "known finding");
            return Ok(match gone.len() {
                0 => format!("Baseline: {known} in {name}"),
                count => format!(
                    "Baseline: {known} in {name}, and {count} that no longer {}; --update-baseline \
                     tidies up",
                    if count == 1 { "applies" } else { "apply" }
                ),
            });
        }
        let entries: BTreeSet<&Entry> = self.found.iter().chain(kept).collect();
        let lines: String = entries.iter().map(|entry| entry.join("\t") + "\n").collect();
        ensure!(
            (HEADER.len() + lines.len()) as u64 <= MAX_BYTES,
            "{name} would be over the {} MB that a baseline may have; drop some findings with \
             --ignore-target or --ignore-page",
            MAX_BYTES / 1_000_000
        );
        write_whole(&self.path, global, |file| Ok(write!(file, "{HEADER}{lines}")?))?;
        Ok(format!(
            "Baseline: wrote {} to {name} ({} added, {} removed)",
            counted(entries.len(), "known finding"),
            self.found.difference(&self.listed).count(),
            gone.len()
        ))
    }
}

fn parse(line: &str, audits: &[Report]) -> Result<Entry> {
    let remedy = "mend or delete the line, or delete the file and add --update-baseline";
    let fields: Vec<String> = line.split('\t').map(|it| it.trim().to_owned()).collect();
    let Ok(entry) = Entry::try_from(fields) else {
        bail!("a baseline's line has an audit, a target and a page, with tabs between; {remedy}");
    };
    if !audit::is_file_name(&entry[0]) && audits.iter().all(|audit| audit.name() != entry[0]) {
        audit::named(&entry[0])?;
    }
    Ok(entry)
}

fn entry(audit: &Report, finding: &Finding, origin: Option<&str>) -> Entry {
    let (target, last) = match finding.sources.first() {
        Some(source) => (source.via.as_ref().unwrap_or(&finding.target), source.page.clone()),
        None => (&finding.target, without_numbers(&finding.problem)),
    };
    [identity(audit.name()), target, &last].map(|text| field(text, origin))
}

/// The scheme, host and port of the start page, which differ between a preview and the real site.
fn origin(crawled: &Crawled) -> Option<&str> {
    let page = &crawled.last.site.starts.first().filter(|it| Address::of(&it.page).is_web())?.page;
    page.match_indices('/').nth(2).map(|(at, _)| &page[..=at])
}

fn field(text: &str, origin: Option<&str>) -> String {
    let text = origin.map_or(text.to_owned(), |origin| text.replace(origin, "/"));
    let mut field = String::new();
    for character in text.trim().chars() {
        match character.is_control() {
            true => field.extend(character.escape_default()),
            false => field.push(character),
        }
    }
    field
}

/// "took 1204 ms" is the same finding as "took 1187 ms".
fn without_numbers(problem: &str) -> String {
    let is_number = |word: &str| {
        word.starts_with(|it: char| it.is_ascii_digit())
            && word.chars().all(|it| it.is_ascii_digit() || ".,;%".contains(it))
    };
    let words = problem.split(' ').map(|word| if is_number(word) { "N" } else { word });
    words.collect::<Vec<_>>().join(" ")
}
