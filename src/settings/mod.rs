//! Reads `crawlite.toml`. The file may be a stranger's, so its keys come from a list, its paths stay
//! inside its folder, and its values have a limit on memory.

pub(crate) mod keys;

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use regex::{Regex, RegexBuilder};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::options::patterns;
use crate::suggest::nearest;
use crate::{Error, untrusted};

/// The commands that have a section of their name.
pub(crate) const SECTIONS: [&str; 3] = ["crawl", "check", "search"];

const MAX_BYTES: u64 = 1_000_000;
/// The memory that all of a file's values may take. A pattern of ten bytes can compile to 10 MB.
const VALUES_MB: usize = 128;
/// What a value counts for at least, which also bounds how many there are.
const MIN_VALUE_BYTES: usize = 16_000;

type Key<'a> = Spanned<DeString<'a>>;
pub(crate) type Value<'a> = Spanned<DeValue<'a>>;

/// Gives `take` each section, key and value of the file. `is_flag` tells whether an unknown key is a
/// flag of the command line, which makes for a better message.
pub(crate) fn read(
    path: &Path,
    is_flag: &dyn Fn(&str) -> bool,
    mut take: impl FnMut(&Reader<'_>, &'static str, &str, &Value<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    if untrusted::is_diverted(path) {
        let problem = "it is a symbolic link that leaves this folder; if you trust it, give its real path with --config";
        return Err(Error::read(path, problem));
    }
    let text = untrusted::read_text(path, MAX_BYTES).map_err(|error| Error::read(path, error))?;
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let reader = Reader { path, text: &text, line_ends, is_flag, spent: Cell::new(0) };
    let document = DeTable::parse(&text).map_err(|error| {
            let remedy = "write `key = \"text\"` lines in TOML, and a path or a pattern that has \\ in 'single quotes'";
            reader.error(error.span().unwrap_or_default(), format!("{}; {remedy}", error.message()))
        })?;
    for (name, value) in document.get_ref() {
        let section = SECTIONS.into_iter().find(|section| section == name.get_ref());
        let Some((section, table)) = section.zip(value.get_ref().as_table()) else {
            return Err(reader.unknown_section(name, value));
        };
        for (key, value) in table {
            if !keys::of(section).any(|allowed| allowed == key.get_ref()) {
                return Err(reader.unknown_key(section, key));
            }
            take(&reader, section, key.get_ref(), value)?;
        }
    }
    Ok(())
}

/// Checks the values of one file, and names the line of any that is wrong.
pub(crate) struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    line_ends: Vec<usize>,
    is_flag: &'a dyn Fn(&str) -> bool,
    /// The bytes that the values so far count for.
    spent: Cell<usize>,
}

impl Reader<'_> {
    /// `file:line`.
    pub(crate) fn place(&self, span: Range<usize>) -> String {
        let line = 1 + self.line_ends.partition_point(|&end| end < span.start);
        format!("{}:{line}", self.path.display())
    }

    pub(crate) fn error(&self, span: Range<usize>, problem: impl Display) -> Error {
        Error::Line { place: self.place(span), problem: problem.to_string() }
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
        let is_refused = (self.is_flag)(&dashed) && home_of(&dashed).is_none();
        let problem = match (home_of(name), [section].into_iter().chain(SECTIONS).find_map(near_in))
        {
            _ if is_refused => format!(
                "a settings file cannot hold '{name}', since it may come from a stranger; give \
                 --{dashed} on the command line"
            ),
            _ if (section, name) == ("check", "exclude") => {
                "to drop findings, write ignore-target or ignore-page; to keep addresses from \
                 being requested, put exclude under [crawl]"
                    .to_owned()
            }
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

    /// The value of a key that takes no list.
    pub(crate) fn single<'v, 'i>(
        &self,
        key: &str,
        value: &'v Value<'i>,
    ) -> Result<&'v Value<'i>, Error> {
        match value.get_ref() {
            DeValue::Array(_) => {
                Err(self.error(value.span(), format!("{key} takes one value, not a list")))
            }
            _ => Ok(value),
        }
    }

    pub(crate) fn text<'v>(&self, value: &'v Value<'_>) -> Result<&'v str, Error> {
        value.get_ref().as_str().ok_or_else(|| {
            let written = self.text.get(value.span()).and_then(|it| it.lines().next());
            let problem =
                format!("write text in quotes in place of {}", written.unwrap_or_default());
            self.error(value.span(), problem)
        })
    }

    pub(crate) fn pattern(&self, key: &str, value: &Value<'_>) -> Result<Regex, Error> {
        let text = self.text(value)?;
        let compiled = patterns(key, &[text.to_owned()]);
        let compiled = compiled.map_err(|error| self.error(value.span(), error))?.remove(0);
        let fits = |&bytes: &usize| RegexBuilder::new(text).size_limit(bytes).build().is_ok();
        let bytes = (0..10).map(|power| MIN_VALUE_BYTES << power).find(fits);
        self.spend(value, bytes.unwrap_or(MIN_VALUE_BYTES << 10))?;
        Ok(compiled)
    }

    /// Counts a value against the limit on memory.
    pub(crate) fn count_value(&self, value: &Value<'_>) -> Result<(), Error> {
        self.spend(value, MIN_VALUE_BYTES)
    }

    fn spend(&self, value: &Value<'_>, bytes: usize) -> Result<(), Error> {
        self.spent.update(|spent| spent + bytes);
        if self.spent.get() > VALUES_MB * 1_000_000 {
            let problem = format!(
                "the values and patterns up to here need over {VALUES_MB} MB; use fewer or simpler ones"
            );
            return Err(self.error(value.span(), problem));
        }
        Ok(())
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(self.path)
    }

    /// A path that is relative to the file, as a path from the current folder.
    pub(crate) fn path(&self, value: &Value<'_>, path: &str) -> Result<String, Error> {
        if !untrusted::stays_inside(self.folder(), Path::new(path)) {
            let problem = format!(
                "'{path}' is outside the settings file's folder, or in .git, and the file may come \
                 from a stranger; give it on the command line"
            );
            return Err(self.error(value.span(), problem));
        }
        Ok(self.folder().join(path).to_string_lossy().into_owned())
    }
}

/// The items of a list. A single value stands for a list of one.
pub(crate) fn items<'a, 'i>(value: &'a Value<'i>) -> &'a [Value<'i>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list)
}
