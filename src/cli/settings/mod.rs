//! Parses the command line together with `crawlite.toml`.
//!
//! The file's keys are looked up among clap's own flags and then added to the command line, so a
//! value gets the same checks in both places. A plan's keys are the exception: the library reads those.

mod file;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};

use self::file::{File, Setting};
use crate::audit::Plan;

const FILE_NAME: &str = "crawlite.toml";

/// The commands that read the file, each with the sections that it obeys.
const READERS: [(&str, &[&str]); 5] = [
    ("crawl", &["crawl"]),
    ("check", &["crawl", "check"]),
    ("fix", &["crawl", "check"]),
    ("moved", &["crawl"]),
    ("search", &["search"]),
];

/// What the flags' final values do not tell. Flags are named by clap's ids, such as `base_url`.
#[derive(Default)]
pub(super) struct Settings {
    /// The settings file, if there is one to read.
    pub(super) file: Option<PathBuf>,
    /// Its sources and its plan, for the commands that have a section.
    pub(super) sources: Vec<String>,
    pub(super) plan: Plan,
    /// Whether the file has been read for a section of the command.
    pub(super) was_read: bool,
    /// Whether `--db` or the environment names the database.
    pub(super) is_db_named: bool,
    /// The flags that were switched off or given an empty list, which beats a stored value.
    pub(super) cleared: Vec<String>,
    typed: Vec<String>,
    /// For each flag that the file gave, its long name and `file:line`.
    places: Vec<(String, String)>,
}

impl Settings {
    /// Whether these typed sources are the file's own.
    pub(super) fn names_sources(&self, typed: &[String]) -> bool {
        real_paths(typed) == real_paths(&self.sources)
    }

    /// Whether one of the file's sources lies below a typed one.
    pub(super) fn names_sources_inside(&self, typed: &[String]) -> bool {
        let typed = real_paths(typed);
        let is_inside = |own: &PathBuf| {
            own.ancestors().skip(1).any(|above| above.is_dir() && typed.contains(above))
        };
        real_paths(&self.sources).iter().any(is_inside)
    }

    /// Whether the file names sources, and others were typed.
    pub(super) fn names_other_sources(&self, typed: &[String]) -> bool {
        !self.sources.is_empty() && !typed.is_empty() && !self.names_sources(typed)
    }

    /// Whether the command line itself has this flag, or its opposite.
    pub(super) fn is_typed(&self, id: &str) -> bool {
        self.typed.iter().any(|it| it == id)
    }

    /// Whether the command line or the file has it.
    pub(super) fn is_given(&self, id: &str) -> bool {
        self.is_typed(id) || self.places.iter().any(|it| it.0 == id.replace('_', "-"))
    }

    /// The `file:line` that gave a flag, such as `--base-url`, its value.
    pub(super) fn place_of(&self, flag: &str) -> Option<&str> {
        let long = flag.strip_prefix("--")?;
        self.places.iter().find(|it| it.0 == long).map(|it| it.1.as_str())
    }

    /// The words to add to the command line for a key, unless a typed flag beats it.
    fn words_for(&mut self, setting: Setting, command: &Command) -> Vec<OsString> {
        let arg = command.get_arguments().find(|arg| *arg.get_id() == *setting.id);
        let Some(long) = arg.and_then(Arg::get_long).filter(|_| !self.is_typed(&setting.id)) else {
            return Vec::new();
        };
        self.places.push((long.to_owned(), setting.place));
        if setting.values.is_empty() {
            self.cleared.push(setting.id);
        }
        setting.values.iter().map(|value| word(long, value.as_deref()).into()).collect()
    }
}

/// Exits, as clap does, on a usage error or a request for help.
pub(super) fn parse(cli: &Command) -> Result<(ArgMatches, Settings)> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let parser =
        READERS.into_iter().fold(cli.clone(), |it, (name, _)| it.mut_subcommand(name, opposites));
    let typed = match parser.clone().try_get_matches_from(&words) {
        // The file may give the flag that another one requires.
        Err(error) if error.kind() == ErrorKind::MissingRequiredArgument => {
            parser.clone().ignore_errors(true).get_matches_from(&words)
        }
        parsed => parsed.unwrap_or_else(|error| error.exit()),
    };
    let is_db_named = typed.value_source("db").is_some_and(|it| it != ValueSource::DefaultValue);
    let mut settings = Settings { is_db_named, file: file_to_read(&typed), ..Settings::default() };
    if let Some((name, matches)) = typed.subcommand()
        && let Some((_, sections)) = READERS.iter().find(|(reader, _)| *reader == name)
        && let Some(command) = cli.find_subcommand(name)
    {
        for arg in command.get_arguments() {
            let id = arg.get_id().as_str();
            let is_off = is_switch(arg) && is_typed(matches, &opposite_id(arg));
            settings.cleared.extend(is_off.then(|| id.to_owned()));
            settings.typed.extend((is_off || is_typed(matches, id)).then(|| id.to_owned()));
        }
        // This would ask other hosts after all, if the file or the stored crawl has it.
        let anchors = "check_external_anchors";
        if settings.cleared.iter().any(|id| id == "check_external") && !settings.is_typed(anchors) {
            settings.cleared.push(anchors.to_owned());
            settings.typed.push(anchors.to_owned());
        }
        if let Some(path) = &settings.file {
            let File { flags, sources, plan, mut plan_places } = File::read(path, cli)?;
            plan_places.retain(|(key, _)| !settings.is_typed(&key.replace('-', "_")));
            // A search has no use for a file that only sets up the crawl and the check.
            let was_read = name != "search" || flags.iter().any(|flag| flag.section == name);
            settings = Settings { sources, plan, was_read, places: plan_places, ..settings };
            let applies = |it: &Setting| sections.contains(&it.section);
            let added =
                flags.into_iter().filter(applies).flat_map(|it| settings.words_for(it, command));
            let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
            words.splice(end..end, added.collect::<Vec<_>>());
        }
    }
    Ok((parser.get_matches_from(words), settings))
}

/// A source that is no path stays as it is.
fn real_paths(sources: &[String]) -> BTreeSet<PathBuf> {
    sources.iter().map(|source| Path::new(source).canonicalize().unwrap_or(source.into())).collect()
}

fn file_to_read(typed: &ArgMatches) -> Option<PathBuf> {
    let usual = || Path::new(FILE_NAME).exists().then(|| FILE_NAME.into());
    typed.get_one("config").cloned().or_else(usual).filter(|_| !is_typed(typed, "no_config"))
}

fn is_typed(matches: &ArgMatches, id: &str) -> bool {
    matches.value_source(id) == Some(ValueSource::CommandLine)
}

/// Gives each switch a hidden opposite: `--no-clean-urls`, and `--sitemaps` for `--no-sitemaps`.
fn opposites(command: Command) -> Command {
    let opposite = |arg: &Arg| {
        let long = arg.get_long().filter(|_| is_switch(arg))?;
        let long = long.strip_prefix("no-").map_or_else(|| format!("no-{long}"), str::to_owned);
        let switch = Arg::new(opposite_id(arg)).long(long).action(ArgAction::SetTrue);
        Some(switch.overrides_with(arg.get_id().clone()).hide(true))
    };
    let added: Vec<Arg> = command.get_arguments().filter_map(opposite).collect();
    command.args(added)
}

fn opposite_id(arg: &Arg) -> String {
    format!("not_{}", arg.get_id())
}

fn is_switch(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::SetTrue)
}

/// With `=`, so that no value can pass for another flag.
fn word(long: &str, value: Option<&str>) -> String {
    value.map_or_else(|| format!("--{long}"), |value| format!("--{long}={value}"))
}
