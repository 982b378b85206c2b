//! The rules that drop findings. Each counts what it drops, so that none hides anything unseen.

use anyhow::Result;
use regex::Regex;

use super::choice::identity;
use crate::Report;
use crate::cli::settings::Ignore;
use crate::counts::counted;
use crate::options::patterns;
use crate::query::audit::Finding;

#[derive(clap::Args)]
pub(super) struct IgnoreArgs {
    /// Drop the findings whose target matches this regular expression (repeatable)
    #[arg(long, value_name = "RE", help_heading = "Exceptions")]
    ignore_target: Vec<String>,
    /// Drop the findings on pages that match this regular expression (repeatable)
    #[arg(long, value_name = "RE", help_heading = "Exceptions")]
    ignore_page: Vec<String>,
    /// Drop the findings whose address, status or link text matches this regular expression (repeatable)
    #[arg(long = "exclude", value_name = "RE", help_heading = "Exceptions")]
    exclude_findings: Vec<String>,
}

/// The rules of the flags and of the settings file. The first that matches a finding drops it.
pub(super) struct Rules(Vec<Rule>);

#[derive(Default)]
struct Rule {
    exact: Ignore,
    /// The pattern of an `--exclude`, which is tried on every cell.
    any_cell: Option<Regex>,
    dropped: usize,
    /// How many of those matched in neither their page nor their target.
    dropped_by_other_cells: usize,
}

impl Rules {
    pub(super) fn new(args: &IgnoreArgs, tables: &[Ignore]) -> Result<Self> {
        let mut rules = Vec::new();
        let mut add = |flag: &str, texts: &[String], set: fn(&mut Rule, Option<Regex>)| {
            patterns(flag, texts).map(|patterns| {
                for pattern in patterns {
                    let mut rule = Rule::default();
                    rule.exact.label = format!("{flag} '{pattern}'");
                    set(&mut rule, Some(pattern));
                    rules.push(rule);
                }
            })
        };
        add("--ignore-target", &args.ignore_target, |rule, it| rule.exact.target = it)?;
        add("--ignore-page", &args.ignore_page, |rule, it| rule.exact.page = it)?;
        add("--exclude", &args.exclude_findings, |rule, it| rule.any_cell = it)?;
        rules.extend(tables.iter().map(|it| Rule { exact: it.clone(), ..Rule::default() }));
        Ok(Self(rules))
    }

    /// Whether no rule drops a row of an audit, given as a finding and as the report's cells.
    pub(super) fn keeps(&mut self, audit: &Report, finding: &Finding, cells: &[String]) -> bool {
        !self.0.iter_mut().any(|rule| rule.drops(audit, finding, cells))
    }

    /// A line for each rule that says what it has dropped.
    pub(super) fn tally(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|rule| {
            let dropped = match rule.dropped {
                0 => "nothing".to_owned(),
                count => counted(count, "finding"),
            };
            let caution = match rule.dropped_by_other_cells {
                0 => String::new(),
                count => format!(
                    ", {count} for a status, a text or another cell; --ignore-page and \
                     --ignore-target look at one thing only"
                ),
            };
            format!("Ignored: {} dropped {dropped}{caution}", rule.exact.label)
        })
    }
}

impl Rule {
    fn drops(&mut self, audit: &Report, finding: &Finding, cells: &[String]) -> bool {
        let source = finding.sources.first();
        let page = source.map_or(&finding.target, |it| &it.page);
        let has_target = |pattern: &Regex| {
            let via = source.and_then(|it| it.via.as_ref());
            pattern.is_match(&finding.target) || via.is_some_and(|it| pattern.is_match(it))
        };
        let is_match = match &self.any_cell {
            Some(pattern) if has_target(pattern) || pattern.is_match(page) => true,
            Some(pattern) => {
                let is_match = cells.iter().any(|cell| !cell.is_empty() && pattern.is_match(cell));
                self.dropped_by_other_cells += usize::from(is_match);
                is_match
            }
            None => {
                let Ignore { target, page: pages, audit: name, .. } = &self.exact;
                name.as_ref().is_none_or(|name| identity(name) == identity(audit.name()))
                    && target.as_ref().is_none_or(has_target)
                    && pages.as_ref().is_none_or(|pattern| pattern.is_match(page))
            }
        };
        self.dropped += usize::from(is_match);
        is_match
    }
}
