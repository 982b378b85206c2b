//! What a check is asked to do, and how a settings file says that.

use std::path::{Path, PathBuf};

use super::ignore::IgnoreRule;
use super::{ALL, Audit, is_file_name};
use crate::settings::{self, Reader, Value};
use crate::table::strip_controls;
use crate::{Error, suggest};

const IGNORE_KEYS: [&str; 4] = ["target", "page", "audit", "reason"];

/// Which audits to run, and which of their findings to let pass. Each field is the flag of the same
/// name in `crawlite check --help`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Plan {
    /// Built-in audits, `.sql` files or `all`. With none, the audits of a plain `check`.
    pub audits: Vec<String>,
    /// Audits that run too, and whose findings do not fail the check.
    pub warn: Vec<String>,
    /// Regular expressions for the targets whose findings are dropped.
    pub ignore_target: Vec<String>,
    /// Regular expressions for the pages whose findings are dropped.
    pub ignore_page: Vec<String>,
    /// The file of known findings, which pass.
    pub baseline: Option<PathBuf>,
    /// Write the present findings to the baseline.
    pub update_baseline: bool,
    /// The folder of Markdown or reStructuredText that the site is built from.
    pub source_dir: Option<PathBuf>,
    /// An older version of the site, as a crawl's file, a folder or a URL. It adds `lost-addresses`.
    pub since: Option<String>,
    /// The settings file's `[[check.ignore]]` tables.
    pub(super) ignore_rules: Vec<IgnoreRule>,
    /// The audits that the settings file names. A stranger may have written them.
    pub(super) untrusted_audits: Vec<String>,
    /// Whether the audits in `warn` run only if `audits` names them too.
    pub(super) runs_named_audits_only: bool,
    /// Whether the baseline is the settings file's, and this run checks other sources than that
    /// file names. It can then tell nothing about the entries.
    pub(crate) has_others_baseline: bool,
    /// Whether to spare the work of finding hints, since nobody will read them.
    pub(crate) skips_hints: bool,
}

/// What a verdict is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// To pass or fail a site. It is an error if a pass would prove nothing.
    Gate,
    /// To be read. It has whatever can be said of the crawl, and what is new since the one before.
    Overview,
}

impl Plan {
    /// The plan of a settings file, such as `crawlite.toml`.
    pub fn from_settings(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut plan = Self::default();
        settings::read(path.as_ref(), &|_| false, |reader, section, key, value| {
            plan.read_setting(reader, section, key, value).map(drop)
        })?;
        Ok(plan)
    }

    /// The same, or the default plan if there is no settings file.
    pub(crate) fn from_optional_settings(path: Option<&Path>) -> Result<Self, Error> {
        path.map_or_else(|| Ok(Self::default()), Self::from_settings)
    }

    /// This plan of a settings file, with what the user typed in place of its own values.
    pub(crate) fn overridden_by(mut self, typed: Self) -> Self {
        fn list(typed: Vec<String>, own: Vec<String>) -> Vec<String> {
            if typed.is_empty() { own } else { typed }
        }
        self.untrusted_audits
            .retain(|name| !typed.audits.contains(name) && !typed.warn.contains(name));
        Self {
            // Typed audits replace the file's, its warnings among them.
            runs_named_audits_only: !typed.audits.is_empty() && typed.warn.is_empty(),
            audits: list(typed.audits, self.audits),
            warn: list(typed.warn, self.warn),
            ignore_target: list(typed.ignore_target, self.ignore_target),
            ignore_page: list(typed.ignore_page, self.ignore_page),
            baseline: typed.baseline.or(self.baseline),
            update_baseline: typed.update_baseline,
            source_dir: typed.source_dir.or(self.source_dir),
            since: typed.since,
            skips_hints: typed.skips_hints,
            ..self
        }
    }

    /// Takes a key of a settings file, and returns whether it was one of a plan's.
    pub(crate) fn read_setting(
        &mut self,
        reader: &Reader<'_>,
        section: &str,
        key: &str,
        value: &Value<'_>,
    ) -> Result<bool, Error> {
        let items = settings::items(value).iter();
        let pattern = |item| Ok::<_, Error>(reader.pattern(key, item)?.as_str().to_owned());
        let path = || {
            Ok::<_, Error>(Some(
                reader.path(value, reader.text(reader.single(key, value)?)?)?.into(),
            ))
        };
        match (section, key) {
            ("check", "audits" | "warn") => {
                let names: Vec<String> =
                    items.map(|item| audit_name(reader, item)).collect::<Result<_, _>>()?;
                self.untrusted_audits.extend(names.iter().cloned());
                *(if key == "warn" { &mut self.warn } else { &mut self.audits }) = names;
            }
            ("check", "ignore-target") => {
                self.ignore_target = items.map(pattern).collect::<Result<_, _>>()?
            }
            ("check", "ignore-page") => {
                self.ignore_page = items.map(pattern).collect::<Result<_, _>>()?
            }
            ("check", "ignore") => {
                self.ignore_rules =
                    items.map(|item| ignore_rule(reader, item)).collect::<Result<_, _>>()?;
            }
            ("check", "baseline") => self.baseline = path()?,
            ("check", "source-dir") => self.source_dir = path()?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn audit_name(reader: &Reader<'_>, value: &Value<'_>) -> Result<String, Error> {
    reader.count_value(value)?;
    match reader.text(value)? {
        name if is_file_name(name) => reader.path(value, name),
        ALL => Ok(ALL.to_owned()),
        name => match Audit::named(name) {
            Ok(audit) => Ok(audit.name().to_owned()),
            Err(error) => Err(reader.error(value.span(), error)),
        },
    }
}

fn ignore_rule(reader: &Reader<'_>, table: &Value<'_>) -> Result<IgnoreRule, Error> {
    let mut rule = IgnoreRule { label: reader.place(table.span()), ..IgnoreRule::default() };
    for (key, value) in table.get_ref().as_table().into_iter().flatten() {
        match key.get_ref().as_ref() {
            "target" => rule.target = Some(reader.pattern("target", value)?),
            "page" => rule.page = Some(reader.pattern("page", value)?),
            "audit" => rule.audit = Some(audit_name(reader, value)?).filter(|name| name != ALL),
            "reason" => rule.label += &format!(" ({})", strip_controls(reader.text(value)?)),
            other => {
                let otherwise = format!("its keys are {}", IGNORE_KEYS.join(", "));
                let remedy = suggest::remedy(other, IGNORE_KEYS, otherwise);
                let problem = format!("[[check.ignore]] has no key '{other}'; {remedy}");
                return Err(reader.error(key.span(), problem));
            }
        }
    }
    if rule.target.is_none() && rule.page.is_none() && rule.audit.is_none() {
        let problem =
            "write each rule as a [[check.ignore]] table with a target, a page or an audit";
        return Err(reader.error(table.span(), problem));
    }
    Ok(rule)
}
