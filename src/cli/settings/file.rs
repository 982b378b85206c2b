//! Checks each key of `crawlite.toml` against the flag that it stands for.

use std::any::TypeId;
use std::error::Error as _;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command};
use toml::de::DeValue;
use url::Url;

use super::{is_switch, word};
use crate::Error;
use crate::audit::Plan;
use crate::cli::crawl::list::may_hold_secrets;
use crate::settings::{self, Reader, SECTIONS, Value, items};

/// The checked contents of a settings file. Its paths are from the current folder.
#[derive(Default)]
pub(super) struct File {
    pub(super) flags: Vec<Setting>,
    pub(super) sources: Vec<String>,
    pub(super) plan: Plan,
    /// Each of the plan's keys, with its `file:line`.
    pub(super) plan_places: Vec<(String, String)>,
}

/// A key that stands for a flag.
pub(super) struct Setting {
    pub(super) section: &'static str,
    /// Clap's id of the flag.
    pub(super) id: String,
    /// One for each time that the flag is given, so none for `false`. A switch has no value.
    pub(super) values: Vec<Option<String>>,
    /// `file:line`.
    pub(super) place: String,
}

impl File {
    pub(super) fn read(path: &Path, cli: &Command) -> Result<Self, Error> {
        let is_flag = |long: &str| {
            let commands = SECTIONS.iter().filter_map(|section| cli.find_subcommand(section));
            commands.chain([cli]).any(|command| flag_named(command, long).is_some())
        };
        let mut file = Self::default();
        settings::read(path, &is_flag, |reader, section, key, value| {
            let place = reader.place(value.span());
            if file.plan.read_setting(reader, section, key, value)? {
                file.plan_places.push((key.to_owned(), place));
            } else if key == "sources" {
                file.sources = sources(reader, value)?;
            } else if let Some(command) = cli.find_subcommand(section)
                && let Some(arg) = flag_named(command, key)
            {
                let values = values(reader, command, arg, value)?;
                file.flags.push(Setting { section, id: arg.get_id().to_string(), values, place });
            }
            Ok(())
        })?;
        Ok(file)
    }
}

fn flag_named<'a>(command: &'a Command, long: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|arg| arg.get_long() == Some(long))
}

fn values(
    reader: &Reader<'_>,
    command: &Command,
    arg: &Arg,
    value: &Value<'_>,
) -> Result<Vec<Option<String>>, Error> {
    let long = arg.get_long().unwrap_or_default();
    match value.get_ref() {
        DeValue::Boolean(is_on) if is_switch(arg) => {
            return Ok(Vec::from_iter(is_on.then_some(None)));
        }
        _ if is_switch(arg) => {
            return Err(
                reader.error(value.span(), format!("{long} takes true or false, without quotes"))
            );
        }
        _ if !matches!(arg.get_action(), ArgAction::Append) => drop(reader.single(long, value)?),
        _ => {}
    }
    items(value).iter().map(|item| checked(reader, command, arg, item).map(Some)).collect()
}

/// One value of a flag as the command line would have it, once the flag's own parser accepts it.
fn checked(
    reader: &Reader<'_>,
    command: &Command,
    arg: &Arg,
    item: &Value<'_>,
) -> Result<String, Error> {
    let long = arg.get_long().unwrap_or_default();
    let mut text = match item.get_ref() {
        DeValue::Integer(number) if number.radix() == 10 => number.as_str().to_owned(),
        DeValue::Float(number) => number.as_str().to_owned(),
        _ => reader.text(item)?.to_owned(),
    };
    match arg.get_value_names().and_then(<[_]>::first).map(|name| name.as_str()) {
        Some("RE") => drop(reader.pattern(long, item)?),
        _ if arg.get_value_parser().type_id() == TypeId::of::<PathBuf>() => {
            text = reader.path(item, &text)?;
        }
        _ => {}
    }
    if long == "list"
        && (!Path::new(&text).is_file() || may_hold_secrets(text.as_ref(), reader.folder()))
    {
        let problem = format!("{text} is missing, hidden or no regular file; give it with --list");
        return Err(reader.error(item.span(), problem));
    }
    reader.count_value(item)?;
    match command.clone().try_get_matches_from([command.get_name(), &word(long, Some(&text))]) {
        Err(error)
            if matches!(error.kind(), ErrorKind::InvalidValue | ErrorKind::ValueValidation) =>
        {
            let possible = arg.get_possible_values();
            let names: Vec<&str> = possible.iter().map(|it| it.get_name()).collect();
            let cause = match error.source() {
                Some(cause) => cause.to_string(),
                None if names.is_empty() => "give it a value".to_owned(),
                None => format!("write one of {}", names.join(", ")),
            };
            Err(reader.error(item.span(), format!("{long} cannot be '{text}': {cause}")))
        }
        _ => Ok(text),
    }
}

fn sources(reader: &Reader<'_>, value: &Value<'_>) -> Result<Vec<String>, Error> {
    let source = |item| {
        let text = reader.text(item)?;
        match Url::parse(text).ok().filter(|_| text.contains("://")) {
            Some(url) if url.scheme() == "file" => {
                reader.path(item, &url.to_file_path().unwrap_or("/".into()).to_string_lossy())
            }
            // The crawl refuses whatever else is no web address.
            _ if text.contains("://") => Ok(text.to_owned()),
            _ => reader.path(item, text),
        }
    };
    items(value).iter().map(source).collect()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_key_is_a_flag_of_its_command() {
        let cli = crate::cli::Cli::command();
        for section in super::SECTIONS {
            let command = cli.find_subcommand(section).unwrap();
            for key in crate::settings::keys::of(section)
                .filter(|it| !["sources", "audits", "ignore"].contains(it))
            {
                assert!(command.get_arguments().any(|arg| arg.get_long() == Some(key)), "{key}");
            }
        }
    }
}
