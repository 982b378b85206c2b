//! Tells sources from audits among `check`'s arguments, and reads the audits.

use std::path::Path;

use anyhow::{Result, bail};

use crate::Report;
use crate::cli::report;
use crate::cli::settings::Settings;
use crate::query::audit::{self, ALL, Confinement, DEFAULT_AUDITS, LISTED};

/// What to crawl, and what to ask of it.
pub(super) struct Choice {
    /// Those that were typed.
    pub(super) sources: Vec<String>,
    pub(super) audits: Vec<Report>,
    /// Whether the audits are the default ones, since none was named.
    pub(super) is_plain: bool,
    /// The audits that must run. Those that come only from `all` may be left out.
    named: Vec<String>,
    warnings: Vec<String>,
    /// The names that the command line gave, as opposed to the settings file.
    typed: Vec<String>,
    confinement: Confinement,
}

impl Choice {
    pub(super) fn new(
        arguments: Vec<String>,
        warn: &[String],
        settings: &Settings,
    ) -> Result<Self> {
        let (mut names, sources): (Vec<_>, Vec<_>) = arguments
            .into_iter()
            .partition(|it| it == ALL || audit::is_file_name(it) || audit::named(it).is_ok());
        // An unquoted header spills into the arguments, and the crawl takes care not to show it.
        if !settings.is_typed("headers") {
            sources.iter().try_for_each(|source| refuse_misspelt_audit(source))?;
        }
        let typed_warnings = warn.iter().filter(|_| settings.is_typed("warn"));
        let typed = names.iter().chain(typed_warnings).cloned().collect();
        // Typed audits replace the file's, its warnings among them.
        let adds_warnings = names.is_empty() || settings.is_typed("warn");
        if names.is_empty() {
            names.clone_from(&settings.audits);
        }
        let is_plain = names.is_empty();
        if is_plain {
            names = DEFAULT_AUDITS.map(String::from).into();
        }

        let mut choice = Self {
            sources,
            audits: Vec::new(),
            is_plain,
            named: Vec::new(),
            warnings: Vec::new(),
            typed,
            confinement: Confinement::default(),
        };
        for name in &names {
            choice.add(name, true)?;
        }
        for name in warn {
            let identities = choice.add(name, adds_warnings)?;
            choice.warnings.extend(identities);
        }
        Ok(choice)
    }

    /// Reads the audits that a name stands for, and returns their identities.
    fn add(&mut self, name: &str, is_run: bool) -> Result<Vec<String>> {
        let audits = match name {
            ALL => {
                let mut all: Vec<Report> = audit::all().collect();
                all.sort_by_key(|it| (it.severity(), it.name() != DEFAULT_AUDITS[0]));
                all
            }
            _ if audit::is_file_name(name) => {
                let mut audit = report::read_audit(name)?;
                let is_typed = self.typed.iter().any(|typed| typed == name);
                audit.confinement = (!is_typed).then(|| self.confinement.clone());
                vec![audit]
            }
            _ => vec![audit::named(name)?],
        };
        let identities: Vec<String> = audits.iter().map(|it| identity(it.name()).into()).collect();
        if name != ALL {
            self.named.extend(identities.clone());
        }
        for audit in audits.into_iter().filter(|_| is_run) {
            if !self.audits.iter().any(|it| Path::new(it.name()) == audit.name()) {
                self.audits.push(audit);
            }
        }
        Ok(identities)
    }

    /// A list's links are not followed, so for its crawl the default audit is `listed`.
    pub(super) fn suit_to_list(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_plain) {
            self.audits.drain(..DEFAULT_AUDITS.len());
            self.add(LISTED, true)?;
        }
        Ok(())
    }

    pub(super) fn is_named(&self, audit: &Report) -> bool {
        self.named.iter().any(|it| it == identity(audit.name()))
    }

    pub(super) fn is_warning(&self, audit: &Report) -> bool {
        self.warnings.iter().any(|it| it == identity(audit.name()))
    }
}

/// An audit's name without its folder, which is the same wherever the command runs.
pub(super) fn identity(name: &str) -> &str {
    name.rsplit(std::path::is_separator).next().unwrap_or(name)
}

fn refuse_misspelt_audit(source: &str) -> Result<()> {
    let is_word = source.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    match audit::named(source) {
        Err(error) if is_word && !Path::new(source).exists() => {
            bail!("{source} is no file or folder, and {error}")
        }
        _ => Ok(()),
    }
}
