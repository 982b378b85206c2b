//! Reads `crawlite.toml`, and checks each key against the flags of its command.

use std::any::TypeId;
use std::cell::Cell;
use std::error::Error as _;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command};
use regex::{Regex, RegexBuilder};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};
use url::Url;

use super::{SECTIONS, is_switch, keys, word};
use crate::cli::crawl::list::may_hold_secrets;
use crate::cli::sql::decode;
use crate::options::patterns;
use crate::query::{audit, nearest};
use crate::table::strip_controls;
use crate::untrusted;

const MAX_BYTES: u64 = 1_000_000;
/// The memory that all of a file's values may take. A pattern of ten bytes can compile to 10 MB.
const VALUES_MB: usize = 128;
/// What a value counts for at least, which also bounds how many there are.
const MIN_VALUE_BYTES: usize = 16_000;
const IGNORE_KEYS: [&str; 4] = ["target", "page", "audit", "reason"];

type Key<'a> = Spanned<DeString<'a>>;
type Value<'a> = Spanned<DeValue<'a>>;

/// The checked contents of a settings file. Its paths are from the current folder.
#[derive(Default)]
pub(super) struct File {
    pub(super) flags: Vec<Setting>,
    pub(super) sources: Vec<String>,
    pub(super) audits: Vec<String>,
    pub(super) ignores: Vec<Ignore>,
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

/// A `[[check.ignore]]` table. It drops the findings that match all of its parts.
#[derive(Clone, Default)]
pub(in crate::cli) struct Ignore {
    pub(in crate::cli) target: Option<Regex>,
    pub(in crate::cli) page: Option<Regex>,
    pub(in crate::cli) audit: Option<String>,
    /// Its `file:line` and reason.
    pub(in crate::cli) label: String,
}

impl File {
    pub(super) fn read(path: &Path, cli: &Command) -> Result<Self> {
        let name = path.to_string_lossy();
        ensure!(
            !untrusted::is_diverted(path),
            "{name} is a symbolic link that leaves this folder; if you trust it, give its real path \
             with --config"
        );
        let bytes = untrusted::read_file(path, MAX_BYTES);
        let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
        let text = decode(&bytes, &name)?;
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let reader = Reader { path, text: &text, line_ends, cli, spent: Cell::new(0) };
        let document = DeTable::parse(&text).map_err(|error| {
            let remedy = "write `key = \"text\"` lines in TOML, and a path or a pattern that has \\ in 'single quotes'";
            reader.error(error.span().unwrap_or_default(), format!("{}; {remedy}", error.message()))
        })?;
        let mut file = Self::default();
        for (name, value) in document.get_ref() {
            let section = SECTIONS.into_iter().find(|it| it == name.get_ref());
            let Some((section, table)) = section.zip(value.get_ref().as_table()) else {
                return Err(reader.unknown_section(name, value));
            };
            for (key, value) in table {
                match (section, key.get_ref().as_ref()) {
                    ("crawl", "sources") => file.sources = reader.sources(value)?,
                    ("check", "audits") => file.audits = reader.audits(value)?,
                    ("check", "ignore") => {
                        let tables = items(value).iter().map(|it| reader.ignore(it));
                        file.ignores = tables.collect::<Result<_>>()?;
                    }
                    _ => file.flags.push(reader.flag(section, key, value)?),
                }
            }
        }
        Ok(file)
    }
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    line_ends: Vec<usize>,
    cli: &'a Command,
    /// The bytes that the values so far count for.
    spent: Cell<usize>,
}

impl Reader<'_> {
    fn place(&self, span: Range<usize>) -> String {
        let line = 1 + self.line_ends.partition_point(|&end| end < span.start);
        format!("{}:{line}", self.path.display())
    }

    fn error(&self, span: Range<usize>, problem: impl Display) -> Error {
        anyhow!("{}: {problem}", self.place(span))
    }

    /// The flag of a section's command that has this long name.
    fn flag_named(&self, section: &str, long: &str) -> Option<&Arg> {
        self.cli.find_subcommand(section)?.get_arguments().find(|arg| arg.get_long() == Some(long))
    }

    fn unknown_section(&self, name: &Key<'_>, value: &Value<'_>) -> Error {
        if !value.get_ref().is_table() && !SECTIONS.contains(&name.get_ref().as_ref()) {
            return self.unknown_key("", name);
        }
        let problem =
            format!("'{}' is no section; write [crawl], [check] or [search]", name.get_ref());
        self.error(name.span(), problem)
    }

    fn unknown_key(&self, section: &str, key: &Key<'_>) -> Error {
        let name: &str = key.get_ref();
        let dashed = name.trim_start_matches('-').replace('_', "-");
        let home_of =
            |name: &str| SECTIONS.into_iter().find(|it| keys::of(it).any(|key| key == name));
        let near_in = |section| Some((section, nearest(&dashed, keys::of(section))?));
        let is_flag = self.cli.get_arguments().any(|arg| arg.get_long() == Some(&dashed))
            || SECTIONS.iter().any(|section| self.flag_named(section, &dashed).is_some());
        let is_refused = is_flag && home_of(&dashed).is_none() && dashed != "crawl-exclude";
        let problem = match (home_of(name), [section].into_iter().chain(SECTIONS).find_map(near_in))
        {
            _ if is_refused => format!(
                "a settings file cannot hold '{name}', since it may come from a stranger; give \
                 --{dashed} on the command line"
            ),
            (Some(home), _) => format!("'{name}' belongs under [{home}]"),
            (_, Some((home, near))) => {
                format!("there is no key '{name}'; did you mean {near}, under [{home}]?")
            }
            _ => format!(
                "there is no key '{name}'; under [crawl], [check] and [search], the keys are \
                 long flags of that command"
            ),
        };
        self.error(key.span(), problem)
    }

    fn flag(&self, section: &'static str, key: &Key<'_>, value: &Value<'_>) -> Result<Setting> {
        let name: &str = key.get_ref();
        let arg = self.flag_named(section, name).filter(|_| keys::of(section).any(|it| it == name));
        let arg = arg.ok_or_else(|| self.unknown_key(section, key))?;
        let wrong = |takes| Err(self.error(value.span(), format!("{name} takes {takes}")));
        let values = match value.get_ref() {
            DeValue::Boolean(is_on) if is_switch(arg) => Vec::from_iter(is_on.then_some(None)),
            _ if is_switch(arg) => return wrong("true or false, without quotes"),
            DeValue::Array(_) if !matches!(arg.get_action(), ArgAction::Append) => {
                return wrong("one value, not a list");
            }
            _ => {
                let checked = |item| self.value(section, arg, item).map(Some);
                items(value).iter().map(checked).collect::<Result<_>>()?
            }
        };
        Ok(Setting { section, id: arg.get_id().to_string(), values, place: self.place(key.span()) })
    }

    /// One value of a flag as the command line would have it, once the flag's own parser accepts it.
    fn value(&self, section: &str, arg: &Arg, item: &Value<'_>) -> Result<String> {
        let long = arg.get_long().unwrap_or_default();
        let mut text = match item.get_ref() {
            DeValue::Integer(number) if number.radix() == 10 => number.as_str().to_owned(),
            DeValue::Float(number) => number.as_str().to_owned(),
            _ => self.text(item)?.to_owned(),
        };
        match arg.get_value_names().and_then(<[_]>::first).map(|name| name.as_str()) {
            Some("RE") => drop(self.pattern(long, item, &text)?),
            Some("AUDIT") => text = self.audit(item)?,
            _ if arg.get_value_parser().type_id() == TypeId::of::<PathBuf>() => {
                text = self.path(item, &text)?;
            }
            _ => {}
        }
        if long == "list"
            && (!Path::new(&text).is_file() || may_hold_secrets(text.as_ref(), self.folder()))
        {
            let problem =
                format!("{text} is missing, hidden or no regular file; give it with --list");
            return Err(self.error(item.span(), problem));
        }
        self.spend(item, MIN_VALUE_BYTES)?;
        let command = self.cli.find_subcommand(section).cloned().unwrap_or_default();
        match command.try_get_matches_from([section, &word(long, Some(&text))]) {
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
                Err(self.error(item.span(), format!("{long} cannot be '{text}': {cause}")))
            }
            _ => Ok(text),
        }
    }

    fn text<'v>(&self, value: &'v Value<'_>) -> Result<&'v str> {
        value.get_ref().as_str().ok_or_else(|| {
            let written = self.text.get(value.span()).and_then(|it| it.lines().next());
            let problem =
                format!("write text in quotes in place of {}", written.unwrap_or_default());
            self.error(value.span(), problem)
        })
    }

    fn pattern(&self, key: &str, value: &Value<'_>, text: &str) -> Result<Option<Regex>> {
        let compiled = patterns(key, &[text.to_owned()]);
        let compiled = compiled.map_err(|error| self.error(value.span(), error))?.pop();
        let fits = |&bytes: &usize| RegexBuilder::new(text).size_limit(bytes).build().is_ok();
        let bytes = (0..10).map(|power| MIN_VALUE_BYTES << power).find(fits);
        self.spend(value, bytes.unwrap_or(MIN_VALUE_BYTES << 10))?;
        Ok(compiled)
    }

    fn spend(&self, value: &Value<'_>, bytes: usize) -> Result<()> {
        self.spent.update(|spent| spent + bytes);
        if self.spent.get() > VALUES_MB * 1_000_000 {
            let problem = format!(
                "the values and patterns up to here need over {VALUES_MB} MB; use fewer or simpler ones"
            );
            return Err(self.error(value.span(), problem));
        }
        Ok(())
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(self.path)
    }

    /// A path that is relative to the file, as a path from the current folder.
    fn path(&self, value: &Value<'_>, path: &str) -> Result<String> {
        if !untrusted::stays_inside(self.folder(), Path::new(path)) {
            let problem = format!(
                "'{path}' is outside the settings file's folder, or in .git, and the file may come \
                 from a stranger; give it on the command line"
            );
            return Err(self.error(value.span(), problem));
        }
        Ok(self.folder().join(path).to_string_lossy().into_owned())
    }

    fn sources(&self, value: &Value<'_>) -> Result<Vec<String>> {
        let source = |item| {
            let text = self.text(item)?;
            match Url::parse(text).ok().filter(|_| text.contains("://")) {
                Some(url) if url.scheme() == "file" => {
                    self.path(item, &url.to_file_path().unwrap_or("/".into()).to_string_lossy())
                }
                // The crawl refuses whatever else is no web address.
                _ if text.contains("://") => Ok(text.to_owned()),
                _ => self.path(item, text),
            }
        };
        items(value).iter().map(source).collect()
    }

    fn audits(&self, value: &Value<'_>) -> Result<Vec<String>> {
        items(value).iter().map(|item| self.audit(item)).collect()
    }

    fn audit(&self, value: &Value<'_>) -> Result<String> {
        match self.text(value)? {
            name if audit::is_file_name(name) => self.path(value, name),
            audit::ALL => Ok(audit::ALL.to_owned()),
            name => match audit::named(name) {
                Ok(audit) => Ok(audit.name().to_owned()),
                Err(error) => Err(self.error(value.span(), error)),
            },
        }
    }

    fn ignore(&self, value: &Value<'_>) -> Result<Ignore> {
        let mut ignore = Ignore { label: self.place(value.span()), ..Ignore::default() };
        for (key, value) in value.get_ref().as_table().into_iter().flatten() {
            match key.get_ref().as_ref() {
                "target" => ignore.target = self.pattern("target", value, self.text(value)?)?,
                "page" => ignore.page = self.pattern("page", value, self.text(value)?)?,
                "audit" => ignore.audit = Some(self.audit(value)?).filter(|it| it != audit::ALL),
                "reason" => ignore.label += &format!(" ({})", strip_controls(self.text(value)?)),
                other => {
                    let near = nearest(other, IGNORE_KEYS).map(|it| format!("did you mean {it}?"));
                    let remedy = near.unwrap_or(format!("its keys are {}", IGNORE_KEYS.join(", ")));
                    let problem = format!("[[check.ignore]] has no key '{other}'; {remedy}");
                    return Err(self.error(key.span(), problem));
                }
            }
        }
        if ignore.target.is_none() && ignore.page.is_none() && ignore.audit.is_none() {
            let problem =
                "write each rule as a [[check.ignore]] table with a target, a page or an audit";
            return Err(self.error(value.span(), problem));
        }
        Ok(ignore)
    }
}

/// The items of a list. A single value stands for a list of one.
fn items<'a, 'i>(value: &'a Value<'i>) -> &'a [Value<'i>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list)
}
