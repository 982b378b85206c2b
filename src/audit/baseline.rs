//! The file of known findings, which lets a site with old faults fail on new ones only.
//!
//! A line has an audit, a target, and the linking page or else the problem, with tabs between. It
//! holds nothing that changes while the fault stays: no line number, measurement, or start's host.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::cells::Row;
use super::coverage::Coverage;
use super::finding::Fault;
use super::{Audit, AuditResult, is_file_name};
use crate::counts::{counted, grouped};
use crate::site::Site;
use crate::{Database, Error, untrusted, whole_file};

/// Room for a few hundred thousand findings.
const MAX_BYTES: u64 = 32_000_000;
const HEADER: &str = "\
# The findings that `crawlite check --baseline` lets pass. --update-baseline rewrites this file.
# Audit, target, and the linking page or the problem, with tabs between.
";

/// A line's three fields, as the file writes them.
type Entry = [String; 3];

pub(super) struct Baseline {
    path: PathBuf,
    is_updating: bool,
    listed: BTreeSet<Entry>,
    /// The entries of this run's findings that were let pass.
    found: BTreeSet<Entry>,
    /// The entries that were not added, since their faults may pass by themselves.
    refused: BTreeSet<Entry>,
    site: Site,
    failing_for_now: HashSet<String>,
}

impl Baseline {
    /// A file that is to be updated may be missing. If it is there it must be a baseline, so that a
    /// wrong name overwrites nothing.
    pub(super) fn read(path: &Path, is_updating: bool) -> Result<Self, Error> {
        let name = path.display();
        let text = match untrusted::read_text(path, MAX_BYTES) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Error::read(path, error));
            }
            Err(_) if !is_updating => {
                return Err(Error::Check(format!(
                    "there is no baseline {name}; add --update-baseline to write it"
                )));
            }
            read => read.unwrap_or_default(),
        };
        let mut listed = BTreeSet::new();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if !line.is_empty() && !line.starts_with('#') {
                let at_line = |problem| Error::Line { place: format!("{name}:{number}"), problem };
                listed.insert(parse(line).map_err(at_line)?);
            }
        }
        let (found, refused, site, failing_for_now) = Default::default();
        Ok(Self {
            path: path.to_owned(),
            is_updating,
            listed,
            found,
            refused,
            site,
            failing_for_now,
        })
    }

    /// To be called before the first finding of a crawl. `uncertain` are the targets that may fail
    /// only for now, besides those that the crawl knows of.
    pub(super) fn begin(
        &mut self,
        database: &Database,
        site: &Site,
        uncertain: impl Iterator<Item = String>,
    ) -> Result<(), Error> {
        self.site = site.clone();
        self.failing_for_now = database.column("SELECT Url FROM _FailingForNow")?;
        self.failing_for_now.extend(uncertain);
        Ok(())
    }

    /// Whether a row is known. While updating, all are, except a failure that may pass: its entry
    /// would later excuse a real fault of the same link.
    pub(super) fn accepts(&mut self, audit: &Audit, row: &Row) -> bool {
        let Fault { target, via, linking_page } = row.fault();
        let last =
            linking_page.map_or_else(|| without_numbers(&row.finding.problem), str::to_owned);
        let entry = [audit.id(), via.unwrap_or(target), &last].map(|text| self.field(text));
        let may_pass = || {
            let cells =
                row.cells.iter().map(String::as_str).filter(|&cell| Some(cell) != linking_page);
            cells.chain([target]).any(|address| self.failing_for_now.contains(address))
        };
        let is_known = self.listed.contains(&entry) || (self.is_updating && !may_pass());
        match is_known {
            true => self.found.insert(entry),
            false => self.is_updating && self.refused.insert(entry),
        };
        is_known
    }

    /// Writes the file if it is to be updated. Returns a line that says what the baseline did.
    /// Only entries of the audits in `results` can be gone.
    pub(super) fn finish(
        self,
        results: &[AuditResult],
        coverage: &mut Coverage<'_>,
        db: &Path,
    ) -> Result<String, Error> {
        let (mut kept, mut gone, mut unjudged) = (Vec::new(), 0, 0);
        for entry in self.listed.difference(&self.found) {
            match results.iter().find(|result| result.audit.id() == entry[0]) {
                Some(result) if self.is_gone(entry, &result.audit, coverage)? => gone += 1,
                has_run => {
                    unjudged += usize::from(has_run.is_some());
                    kept.push(entry);
                }
            }
        }

        let name = self.path.display();
        let mut line = if self.is_updating {
            let entries: BTreeSet<&Entry> = self.found.iter().chain(kept).collect();
            self.write(&entries, db)?;
            let added = self.found.difference(&self.listed).count();
            let known = count_findings(&entries);
            format!("Baseline: wrote {known} to {name} ({added} added, {gone} removed)")
        } else {
            format!("Baseline: {} in {name}", count_findings(&self.found.iter().collect()))
        };
        if gone > 0 && !self.is_updating {
            let verb = if gone == 1 { "applies" } else { "apply" };
            line += &format!(", and {gone} that no longer {verb}; --update-baseline tidies up");
        }
        if unjudged > 0 {
            line += &format!(
                "; {unjudged} could not be checked again, and {}",
                if unjudged == 1 { "stays" } else { "stay" }
            );
        }
        if !self.refused.is_empty() {
            let count = self.refused.len();
            line += &format!(
                "; left out {count} that may fail only for now: try again later, or use --ignore-target"
            );
        }
        Ok(line)
    }

    /// Whether an entry that this run did not find would have been found if it still applied.
    fn is_gone(
        &self,
        [_, target, last]: &Entry,
        audit: &Audit,
        coverage: &mut Coverage<'_>,
    ) -> Result<bool, Error> {
        let address = |field: &str| match (self.site.origin(), field.strip_prefix('/')) {
            (Some(origin), Some(path)) => format!("{origin}{path}"),
            _ => field.to_owned(),
        };
        let (target, page) = (address(target), address(last));
        // A broken start address has no linking page, and its entry has the problem there.
        let is_start = self.site.is_start(&target);
        let linking_page =
            Some(page.as_str()).filter(|_| audit.templates.from.is_some() && !is_start);
        coverage.has_judged(audit, Fault { target: &target, via: None, linking_page })
    }

    fn write(&self, entries: &BTreeSet<&Entry>, db: &Path) -> Result<(), Error> {
        let lines = entries.iter().map(|entry| entry.join("\t") + "\n");
        let text: String = [HEADER.to_owned()].into_iter().chain(lines).collect();
        if text.len() as u64 > MAX_BYTES {
            return Err(Error::Check(format!(
                "{} would be over the {} MB that a baseline may have; drop some findings with \
                 --ignore-target or --ignore-page",
                self.path.display(),
                MAX_BYTES / 1_000_000
            )));
        }
        whole_file::write_text(&self.path, db, &text)
    }

    fn field(&self, text: &str) -> String {
        let text = self.site.origin().map_or(text.to_owned(), |origin| text.replace(origin, "/"));
        let mut field = String::new();
        for character in text.trim().chars() {
            match character.is_control() {
                true => field.extend(character.escape_default()),
                false => field.push(character),
            }
        }
        field
    }
}

fn parse(line: &str) -> Result<Entry, String> {
    let remedy = "mend or delete the line, or delete the file and add --update-baseline";
    let fields: Vec<String> = line.split('\t').map(|field| field.trim().to_owned()).collect();
    let entry = Entry::try_from(fields).map_err(|_| {
        format!("a baseline's line has an audit, a target and a page, with tabs between; {remedy}")
    })?;
    if !is_file_name(&entry[0]) {
        Audit::named(&entry[0]).map_err(|error| error.to_string())?;
    }
    Ok(entry)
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

/// Counts findings as `check` does, by audit and target. Each has an entry for every page at fault.
fn count_findings(entries: &BTreeSet<&Entry>) -> String {
    let findings: HashSet<&[String]> = entries.iter().map(|entry| &entry[..2]).collect();
    let known = counted(findings.len(), "known finding");
    match findings.len() == entries.len() {
        true => known,
        false => format!("{known} with {} entries", grouped(entries.len())),
    }
}
