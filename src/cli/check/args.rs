//! The arguments that `check` and `fix` share: what to crawl, and the plan to run on it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use crate::audit::{self, Audit, Plan};
use crate::cli::{Global, crawl, interrupt};
use crate::untrusted;

#[derive(clap::Args)]
pub(in crate::cli) struct CheckArgs {
    #[arg(value_name = "SOURCE|AUDIT", help = arguments_help(), long_help = arguments_long_help())]
    audits: Vec<String>,
    /// Also name the Markdown, MDX or reStructuredText line in this folder that a link came from
    #[arg(long, value_name = "DIR")]
    pub(in crate::cli) source_dir: Option<PathBuf>,
    /// Also check that every URL of this older version still works: a crawl's file, a folder or a URL
    #[arg(long, value_name = "OLD")]
    since: Option<String>,
    /// Let the findings that this file lists pass
    #[arg(long, value_name = "FILE", help_heading = "Exceptions")]
    baseline: Option<PathBuf>,
    /// Write the current findings to the baseline
    #[arg(long, help_heading = "Exceptions")]
    update_baseline: bool,
    /// Run this audit too, and show its findings without failing (repeatable)
    #[arg(long, value_name = "AUDIT", help_heading = "Exceptions")]
    warn: Vec<String>,
    /// Drop the findings whose target matches this regular expression (repeatable)
    #[arg(long, value_name = "RE", help_heading = "Exceptions")]
    ignore_target: Vec<String>,
    /// Drop the findings on pages that match this regular expression (repeatable)
    #[arg(long, value_name = "RE", help_heading = "Exceptions")]
    ignore_page: Vec<String>,
    #[command(flatten)]
    pub(in crate::cli) crawl: crawl::Flags,
}

fn arguments_help() -> String {
    format!(
        "A folder, URL or file to check [default: the stored crawl], and the audits to run, or all \
         [default: {}]",
        audit::DEFAULT_AUDITS.join(" ")
    )
}

fn arguments_long_help() -> String {
    let names: Vec<&str> = Audit::all().iter().map(Audit::name).collect();
    format!("{}. An audit is a .sql file, or one of: {}", arguments_help(), names.join(", "))
}

impl CheckArgs {
    /// Whether any audit was typed.
    pub(in crate::cli) fn names_audits(&self) -> bool {
        self.audits.iter().any(|word| audit::is_audit_name(word))
    }

    /// The typed sources, and the plan with the settings file's. `output` is the file or folder to write.
    pub(in crate::cli) fn read(
        &self,
        output: Option<&PathBuf>,
        global: &Global,
    ) -> Result<(Vec<String>, Plan)> {
        interrupt::exit_cleanly();
        refuse_diverted_files(self, output, global)?;
        let settings = &global.settings;
        let (audits, sources): (Vec<_>, Vec<_>) =
            self.audits.iter().cloned().partition(|word| audit::is_audit_name(word));
        // An unquoted header spills into the arguments, and the crawl takes care not to show it.
        if !settings.is_typed("headers") {
            sources.iter().try_for_each(|source| refuse_misspelt_audit(source))?;
        }
        let mut typed = Plan::default();
        (typed.audits, typed.warn) = (audits, self.warn.clone());
        (typed.ignore_target, typed.ignore_page) =
            (self.ignore_target.clone(), self.ignore_page.clone());
        (typed.baseline, typed.update_baseline) = (self.baseline.clone(), self.update_baseline);
        (typed.source_dir, typed.skips_hints) = (self.source_dir.clone(), global.quiet);
        typed.since = self.since.clone();
        let mut plan = settings.plan.clone().overridden_by(typed);
        plan.has_others_baseline =
            !settings.is_typed("baseline") && settings.names_other_sources(&sources);
        if settings.is_given("recheck_after") && !settings.is_db_named {
            global.note("warning: --recheck-after needs a crawl that is kept; add --db FILE");
        }
        Ok((sources, plan))
    }
}

fn refuse_misspelt_audit(source: &str) -> Result<()> {
    let is_word = source.chars().all(|sign| sign.is_alphanumeric() || "-_".contains(sign));
    match Audit::named(source) {
        Err(error) if is_word && !Path::new(source).exists() => {
            bail!("{source} is no file or folder, and {error}")
        }
        _ => Ok(()),
    }
}

/// The user types a file's name, but the repository decides whether that is a link to a secret.
fn refuse_diverted_files(
    args: &CheckArgs,
    output: Option<&PathBuf>,
    global: &Global,
) -> Result<()> {
    let is_path = |name: &&String| *name != audit::ALL && Audit::named(name).is_err();
    let named = args.audits.iter().chain(&args.warn).filter(is_path);
    let has_source = named.clone().any(|name| !audit::is_file_name(name));
    let db = (global.settings.is_db_named || !has_source).then_some(&global.db);
    let files = [&args.crawl.list, &args.baseline].into_iter().flatten().chain(output);
    // A list may be a folder of parts.
    let parts = args.crawl.list.iter().flat_map(WalkDir::new).flatten().map(DirEntry::into_path);
    let old = args.since.iter().map(PathBuf::from);
    let mut paths =
        files.chain(db).cloned().chain(old).chain(named.map(PathBuf::from)).chain(parts);
    match paths.find(|path| untrusted::is_diverted(path)) {
        Some(path) if !args.crawl.follow_symlinks => bail!(
            "{} is behind a symbolic link that leaves this folder; if you trust it, give its real \
             path or add --follow-symlinks",
            path.display()
        ),
        _ => Ok(()),
    }
}
