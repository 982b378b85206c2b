//! Turns an audit report's rows into findings: one for each target, with where to mend it.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use regex::Regex;
use rusqlite::{Connection, OptionalExtension, Params};

use super::{Database, Report, nearest};
use crate::table::{Table, TableBuilder};
use crate::{Error, store};

/// What `check` runs when no audit is named.
pub(crate) const DEFAULT_AUDITS: [&str; 2] = ["broken-links", "broken-anchors"];
/// The audits that mean nothing without a start page.
const NEED_DEPTHS: [&str; 2] = ["deep-pages", "unreachable"];
/// The only ones that can judge imported pages, of which only links and words are known.
const WITHOUT_REQUESTS: [&str; 2] = ["dead-ends", "orphans"];
/// Looking for a near anchor costs as much as its page has anchors, so only so many get a guess.
const MAX_GUESSES: usize = 500;

pub(crate) struct Finding {
    pub(crate) target: String,
    pub(crate) problem: String,
    /// What the links probably should say.
    pub(crate) fix: Option<String>,
    /// Empty if the fault is in the target itself.
    pub(crate) sources: Vec<Source>,
}

/// A page that points at a finding's target.
pub(crate) struct Source {
    pub(crate) page: String,
    /// The link's text, or empty.
    pub(crate) text: String,
    /// The address that the page has, if it only redirects to the target.
    pub(crate) via: Option<String>,
}

pub(crate) fn all() -> impl Iterator<Item = Report> {
    Report::all().filter(|report| report.tag("Audit").is_some())
}

pub(crate) fn named(name: &str) -> Result<Report, Error> {
    let audits: Vec<Report> = all().collect();
    audits.iter().find(|audit| audit.name().eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
        let names: Vec<&str> = audits.iter().map(Report::name).collect();
        let near = nearest(name, names.iter().copied()).map(|it| format!("did you mean {it}?"));
        let remedy = near.unwrap_or_else(|| format!("the audits are {}", names.join(", ")));
        Error::Query(format!("there is no audit named '{name}'; {remedy}"))
    })
}

/// What a crawl gives audits to go on.
pub(crate) struct Evidence {
    has_depths: bool,
    pub(crate) is_imported: bool,
}

impl Evidence {
    /// Why an audit cannot judge this crawl, and the remedy. `None` for other reports.
    pub(crate) fn lack(&self, audit: &Report) -> Option<&'static str> {
        audit.tag("Audit")?;
        if self.is_imported && !WITHOUT_REQUESTS.contains(&audit.name()) {
            return Some("its pages were imported, not requested; crawl the site itself");
        }
        (!self.has_depths && NEED_DEPTHS.contains(&audit.name())).then_some(
            "it has no start page to count clicks from; crawl an HTML file, or a folder with an \
             index.html that no filter drops",
        )
    }
}

impl Database {
    pub(crate) fn evidence(&self) -> Result<Evidence, Error> {
        // A running crawl counts its clicks when it ends.
        let query = "SELECT EXISTS (SELECT 1 FROM _pages WHERE depth IS NOT NULL)
                            OR EXISTS (SELECT 1 FROM _crawls WHERE state = 'running'),
                            NOT EXISTS (SELECT 1 FROM _resources)";
        let (has_depths, is_imported) =
            self.read(|connection| connection.query_row(query, [], |row| row.try_into()))?;
        Ok(Evidence { has_depths, is_imported })
    }

    /// An audit's findings by target, from the rows that have no cell matching `exclude`.
    pub(crate) fn audit(&self, audit: &Report, exclude: &[Regex]) -> Result<Vec<Finding>, Error> {
        let mut rows = TableBuilder::default();
        self.report(audit, audit.tag("Audit argument").as_slice(), &mut rows)?;
        let rows = rows.finish();
        let is_excluded = |text: &String| exclude.iter().any(|pattern| pattern.is_match(text));
        self.read(|connection| {
            let mut findings = BTreeMap::<String, Finding>::new();
            let mut previous = Vec::new();
            for row in 0..rows.len() {
                let cells: Vec<String> =
                    (0..rows.columns().len()).map(|at| rows.value(row, at).to_string()).collect();
                if cells.iter().filter(|cell| !cell.is_empty()).any(is_excluded) {
                    continue;
                }
                let new = finding(connection, audit, &rows, &cells, &previous)?;
                previous = cells;
                match findings.get_mut(&new.target) {
                    _ if is_excluded(&new.target) => {}
                    Some(old) if new.sources.is_empty() => {
                        old.problem = format!("{}; {}", old.problem, new.problem)
                    }
                    Some(old) => old.sources.extend(new.sources),
                    None => drop(findings.insert(new.target.clone(), new)),
                }
            }
            let mut findings: Vec<Finding> = findings.into_values().collect();
            guess_fixes(connection, audit.name(), &mut findings)?;
            Ok(findings)
        })
    }
}

fn finding(
    connection: &Connection,
    audit: &Report,
    rows: &Table,
    cells: &[String],
    previous: &[String],
) -> rusqlite::Result<Finding> {
    let meaning = audit.tag("Audit").unwrap_or_default().to_owned();
    let source = |page: &String, text: &str, via| {
        vec![Source { page: page.clone(), text: text.to_owned(), via }]
    };
    Ok(match (audit.name(), cells) {
        ("broken-links", [page, link, status, error, text]) => {
            let landing = text_of(
                connection,
                "SELECT Target FROM LinkDetails WHERE Url = ? AND Link = ?",
                [page, link],
            )?;
            let target = landing.unwrap_or_else(|| link.clone());
            let problem = if error.is_empty() { status_in_words(status) } else { error.clone() };
            let sources = source(page, text, (*link != target).then(|| link.clone()));
            Finding { target, problem, fix: None, sources }
        }
        ("broken-anchors", [page, link, fragment]) => {
            // Texts are kept by address, so they are this link's only if the page has one text for it.
            let query = "SELECT texts FROM _links WHERE page = (SELECT id FROM _urls WHERE url = ?)
                         AND target = (SELECT id FROM _urls WHERE url = ?) AND counted = 1 AND fragments = ?";
            let has_others = previous.starts_with(&cells[..2]);
            let text =
                if has_others { None } else { text_of(connection, query, [page, link, fragment])? };
            let text = text.filter(|it| !it.contains('\n'));
            let sources = source(page, &text.unwrap_or_default(), None);
            Finding { target: format!("{link}#{fragment}"), problem: meaning, fix: None, sources }
        }
        ("redirects", [page, link, target, _hops]) => {
            let text = text_of(
                connection,
                "SELECT Text FROM LinkDetails WHERE Url = ? AND Link = ?",
                [page, link],
            )?;
            let sources = source(page, &text.unwrap_or_default(), None);
            Finding { target: link.clone(), problem: meaning, fix: Some(target.clone()), sources }
        }
        _ => {
            let fill = |text: String, (column, cell): (&String, &String)| {
                text.replace(&format!("{{{column}}}"), cell)
            };
            // The first column is the target.
            let problem = rows.columns().iter().zip(cells).skip(1).fold(meaning, fill);
            Finding { target: cells[0].clone(), problem, fix: None, sources: Vec::new() }
        }
    })
}

fn status_in_words(status: &str) -> String {
    let reason =
        status.parse::<reqwest::StatusCode>().ok().and_then(|code| code.canonical_reason());
    format!("{status} {}", reason.unwrap_or_default()).trim_end().to_owned()
}

fn guess_fixes(
    connection: &Connection,
    audit: &str,
    findings: &mut [Finding],
) -> rusqlite::Result<()> {
    match audit {
        "broken-links" if !findings.is_empty() => {
            let working: hashbrown::HashMap<String, String> = connection
                .prepare("SELECT Url FROM Resources WHERE Status = 200 ORDER BY Url DESC")?
                .query_map([], |row| row.get(0).map(|url: String| (loosely(&url), url)))?
                .collect::<Result<_, _>>()?;
            for Finding { target, fix, .. } in findings {
                let on_disk = text_of(
                    connection,
                    "SELECT near FROM _resources JOIN _urls USING (id) WHERE url = ?",
                    [&*target],
                )?;
                *fix = on_disk
                    .or_else(|| working.get(&loosely(target)).filter(|it| *it != target).cloned());
            }
        }
        "broken-anchors" => {
            for Finding { target, fix, .. } in findings.iter_mut().take(MAX_GUESSES) {
                let Some((page, fragment)) = target.split_once('#') else { continue };
                let names = connection
                    .prepare_cached(
                        "SELECT names FROM _anchors JOIN _urls ON id = page WHERE url = ?",
                    )?
                    .query_row([page], |row| Ok(store::unpack(row.get_ref(0)?)?.into_owned()))
                    .optional()?;
                let near = near_anchor(
                    &percent_decode_str(fragment).decode_utf8_lossy(),
                    names.as_deref().unwrap_or_default(),
                );
                *fix = near.map(|anchor| format!("{page}#{anchor}"));
            }
        }
        _ => {}
    }
    Ok(())
}

/// An address without what links most often get wrong: letter case, a final slash, the extension.
fn loosely(url: &str) -> String {
    let url = url.to_lowercase();
    let endings = ["/index.html", ".html", ".htm", ".md", ".rst", "/"];
    endings.iter().find_map(|ending| url.strip_suffix(ending)).unwrap_or(&url).to_owned()
}

/// The anchor that a fragment misspells. One with other digits is another section, not a misspelling.
fn near_anchor<'a>(fragment: &str, names: &'a str) -> Option<&'a str> {
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let wanted = digits(fragment);
    nearest(fragment, names.lines().filter(|name| fragment.len() < 200 && digits(name) == wanted))
}

fn text_of(
    connection: &Connection,
    query: &str,
    parameters: impl Params,
) -> rusqlite::Result<Option<String>> {
    Ok(connection
        .prepare_cached(query)?
        .query_row(parameters, |row| row.get(0))
        .optional()?
        .flatten())
}
