//! Runs a report, turning what the user typed into the word or page that the tables hold.

use super::{Database, Report, sql};
use crate::counts::{counted, grouped};
use crate::page::words;
use crate::table::{RowSink, Table, TableBuilder, Value};
use crate::{Error, store};

impl Report {
    /// Whether its answer leaves out the hits whose user agent is not known.
    pub(super) fn counts_robots(&self) -> bool {
        self.tag("Counts") == Some("robots")
    }

    /// Whether its rows are about earlier crawls, whose pages may be gone.
    fn reads_history(&self) -> bool {
        self.tag("Looks up") == Some("history")
    }

    /// The arguments to run with: those given, or else the default.
    pub(crate) fn arguments<'a>(
        &'a self,
        given: &[&'a str],
        wanted: usize,
    ) -> Result<Vec<&'a str>, Error> {
        let arguments =
            if given.is_empty() { Vec::from_iter(self.default_argument()) } else { given.to_vec() };
        let name = self.name();
        let is_number = |text: &&str| !matches!(sql::argument(text), Value::Text(_));
        if let [text] = &arguments[..]
            && self.default_argument().as_ref().is_some_and(is_number)
            && !is_number(text)
        {
            return Err(Error::Query(format!("{name} takes a plain number, not '{text}'")));
        }
        match self.argument() {
            _ if arguments.len() == wanted => Ok(arguments),
            Some(it) if wanted == 1 => {
                Err(Error::Query(format!("{name} takes one {it}: crawlite report {name} {it}")))
            }
            _ if wanted == 0 => {
                Err(Error::Query(format!("{name} takes no argument: crawlite report {name}")))
            }
            _ => Err(sql::wrong_count(wanted, arguments.len())),
        }
    }
}

/// What a report on robots could not judge, given how many hits there are and how many of them
/// have no user agent.
pub(super) fn unjudged_robots((all, unjudged): (i64, i64)) -> Option<String> {
    if all == 0 {
        return Some("there are no hits; add a log with `crawlite import access.log`".to_owned());
    }
    (unjudged > 0).then(|| {
        format!(
            "not checked: {} of {}, whose log has no user agents or was imported by crawlite 0.1; \
             import logs that have them, with --replace",
            grouped(unjudged),
            counted(all, "hit")
        )
    })
}

/// The word that a `WORD` argument stands for. If it is not exactly one, a hint instead.
pub(crate) fn one_word(typed: &str) -> Result<String, String> {
    let [word] = words::split(typed).try_into().map_err(|_| {
        format!("'{typed}' is not one word, so nothing matches; `crawlite search` takes phrases and names like os.path")
    })?;
    Ok(word)
}

/// A hint if `word` is all that the tables have of a name such as `C++`, or of `brew*`.
fn without_suffix(typed: &str, word: &str) -> Option<String> {
    if typed.ends_with('*') {
        return Some(format!(
            "this is for '{word}' alone; `crawlite search` finds the words that begin so"
        ));
    }
    let mut has_suffix = false;
    words::for_each(typed, |_, span| has_suffix = !words::suffix(typed, &span).is_empty());
    has_suffix.then(|| {
        format!("this is for every '{word}', since words are counted without punctuation; `crawlite search` finds just '{typed}'")
    })
}

/// What is bound to one of a report's parameters.
pub(super) enum Argument<'a> {
    Typed(&'a str),
    /// A word or a page as the tables spell it, if there is one.
    LookedUp(Option<String>),
}

impl<'a> Argument<'a> {
    /// `find_page` gives a page's `Url`, or else a hint for the user.
    pub(super) fn new(
        parameter: &str,
        typed: &'a str,
        find_page: impl FnOnce(&str) -> Result<Result<String, String>, Error>,
        hints: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let found = match parameter {
            ":word" => one_word(typed).inspect(|word| hints.extend(without_suffix(typed, word))),
            ":page" => find_page(typed)?,
            _ => return Ok(Self::Typed(typed)),
        };
        Ok(Self::LookedUp(found.map_err(|hint| hints.push(hint)).ok()))
    }

    pub(super) fn value(&self) -> Value<'_> {
        match self {
            Self::Typed(typed) => sql::argument(typed),
            Self::LookedUp(found) => found.as_deref().into(),
        }
    }
}

/// What there is to say about a report that has run.
#[derive(Default)]
pub(crate) struct Remarks {
    /// For the user, such as that there is no such page.
    pub(crate) hints: Vec<String>,
    /// What a `:word` parameter stood for.
    pub(crate) word: Option<String>,
}

impl Database {
    /// All rows of a built-in report.
    pub(crate) fn report_table(&self, name: &str, arguments: &[&str]) -> Result<Table, Error> {
        let mut rows = TableBuilder::default();
        self.run_report(&Report::named(name)?, arguments, None, &mut rows)?;
        Ok(rows.finish())
    }

    /// Runs a report. `input` is the name of a parameter that the user does not give, and its value.
    pub(crate) fn run_report(
        &self,
        report: &Report,
        arguments: &[&str],
        input: Option<(&str, &str)>,
        rows: &mut dyn RowSink,
    ) -> Result<Remarks, Error> {
        let mut statement = self.session().prepare(report.sql())?;
        let names = statement.parameters();
        let names: Vec<&str> = names.iter().map(|name| name.as_deref().unwrap_or("?")).collect();
        let input_for = |name: &str| input.filter(|input| input.0 == name).map(|input| input.1);
        let wanted = names.iter().filter(|name| input_for(name).is_none()).count();
        let mut arguments = report.arguments(arguments, wanted)?.into_iter();

        let (mut remarks, mut bound) = (Remarks::default(), Vec::new());
        for name in names {
            let typed = input_for(name).or_else(|| arguments.next()).unwrap_or_default();
            let page = |typed: &str| {
                let past =
                    report.reads_history().then(|| self.find_in_history(typed)).transpose()?;
                let found =
                    past.flatten().map_or_else(|| self.find_page(typed), |url| Ok(Some(url)));
                Ok(found?.ok_or_else(|| self.unknown_page(typed)))
            };
            let argument = Argument::new(name, typed, page, &mut remarks.hints)?;
            if let (":word", Argument::LookedUp(word)) = (name, &argument) {
                remarks.word.clone_from(word);
            }
            bound.push(argument);
        }
        statement.bind_all(&bound.iter().map(Argument::value).collect::<Vec<_>>())?;
        statement.pour(rows)?;
        if report.reads_history() {
            let page = bound.first().map_or(Value::Null, Argument::value);
            remarks.hints.extend(self.dates_of_changes(page)?);
        }
        if report.counts_robots() {
            remarks.hints.extend(unjudged_robots(self.read(store::hits::all_and_without_agent)?));
        }
        Ok(remarks)
    }
}
