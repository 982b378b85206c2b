//! The tools `search`, `read`, `sql` and `findings`. The crawls are open only during a call, since an
//! idle reader would keep a refresh from folding its journal back into the file.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::catalogue::{self, DEFAULT_HITS, MAX_HITS};
use super::paging::Answer;
use super::sql;
use crate::audit::{ALL, Audit, Plan};
use crate::export::FindingsFormat;
use crate::query::Crawls;
use crate::query::sql::limits::{MEMORY_MB, cap_memory};
use crate::reading::{Article, Rendering, hit_fragment, reading_address};
use crate::table::strip_controls;
use crate::{Error, Rank};

const SHORT_SECTION_BYTES: usize = 2000;

pub(crate) struct Tools {
    dbs: Vec<PathBuf>,
    /// The file whose plan applies to the findings.
    settings: Option<PathBuf>,
}

/// The arguments of all the tools.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    query: Option<String>,
    limit: Option<usize>,
    address: Option<String>,
    audit: Option<String>,
    site: Option<String>,
    offset: Option<usize>,
}

type Tool = fn(&Tools, Crawls, &Arguments) -> Result<Answer, Error>;

impl Tools {
    pub(crate) fn new(dbs: &[PathBuf], settings: Option<&Path>) -> Result<Self, Error> {
        cap_memory(MEMORY_MB).map_err(|error| Error::Query(error.to_string()))?;
        Ok(Self { dbs: dbs.to_owned(), settings: settings.map(Path::to_owned) })
    }

    pub(super) fn instructions(&self) -> String {
        let described = Crawls::open(&self.dbs).and_then(|crawls| catalogue::instructions(&crawls));
        described.unwrap_or_else(|error| error.to_string())
    }

    /// `None` if there is no such tool.
    pub(super) fn call(&self, name: &str, arguments: &Value) -> Option<Result<String, Error>> {
        let tool: Tool = match name {
            "search" => Self::search,
            "read" => Self::read,
            "sql" => Self::sql,
            "findings" => Self::findings,
            _ => return None,
        };
        Some(self.run(tool, arguments))
    }

    fn run(&self, tool: Tool, arguments: &Value) -> Result<String, Error> {
        let parsed = Option::<Arguments>::deserialize(arguments);
        let arguments = parsed
            .map_err(|cause| Error::option("arguments", cause.to_string()))?
            .unwrap_or_default();
        let site = arguments.site.as_deref().filter(|site| !site.is_empty());
        let crawls = Crawls::open(&self.dbs)?.only(site)?;
        let warnings = crawls.why_partial()?.into_iter().map(|why| format!("warning: {why}"));
        let warnings = Vec::from_iter(warnings);
        let mut answer = tool(self, crawls, &arguments)?;
        answer.notes.extend(warnings);
        answer.piece(arguments.offset)
    }

    fn search(&self, crawls: Crawls, arguments: &Arguments) -> Result<Answer, Error> {
        let limit = arguments.limit.unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS);
        let results =
            crawls.search(required("query", &arguments.query)?, Rank::Best, limit, None)?;
        let mut text = String::new();
        for (number, hit) in (1..).zip(results.hits.iter().take(limit)) {
            let snippet = crawls.snippet(&results, hit)?;
            let title = hit.title.as_deref().unwrap_or(&hit.url);
            let section = hit.other_section().map(|heading| format!(" › {heading}"));
            // The snippet's words cost tokens, and a short section is read whole anyway.
            let words = if hit.passage.bytes > SHORT_SECTION_BYTES { &snippet } else { "" };
            let address = reading_address(&hit.url, &hit_fragment(hit, words));
            let site =
                (self.dbs.len() > 1).then(|| format!("   site: {}", crawls.all()[hit.crawl].name));
            let lines = [
                Some(format!("{number}. {title}{}", section.unwrap_or_default())),
                Some(format!("   address: {address}")),
                site,
                Some(format!("   {snippet}")),
            ];
            for line in lines.iter().flatten() {
                let _ = writeln!(text, "{}", strip_controls(line).trim_end());
            }
        }
        if results.hits.is_empty() {
            text = format!("{} matches. Try other words.\n", results.no_page(None));
        }
        Ok(Answer::new(results.remarks(), text))
    }

    fn read(&self, crawls: Crawls, arguments: &Arguments) -> Result<Answer, Error> {
        let address = required("address", &arguments.address)?;
        let excerpt = crawls.excerpt(address, "the argument site")?;
        let notes = excerpt.notes.clone();
        let Rendering { text, focus } = excerpt.render(Article::markdown);
        Ok(Answer { notes, text, focus })
    }

    fn sql(&self, crawls: Crawls, arguments: &Arguments) -> Result<Answer, Error> {
        sql::run(crawls.into_only("site")?, required("query", &arguments.query)?)
    }

    fn findings(&self, crawls: Crawls, arguments: &Arguments) -> Result<Answer, Error> {
        let own = Plan::from_optional_settings(self.settings.as_deref())?;
        let mut asked = Plan::default();
        if let Some(name) = arguments.audit.as_ref().filter(|name| !name.is_empty()) {
            // An audit can be a file, and only the settings may name one.
            if name != ALL && !own.audits.contains(name) && !own.warn.contains(name) {
                Audit::named(name)?;
            }
            asked.audits.push(name.clone());
        }
        let verdict = crawls.into_only("site")?.check(&own.overridden_by(asked))?;
        let gaps = verdict.gaps.iter().map(|gap| format!("Not checked: {gap}"));
        let remarks = verdict.exceptions.iter().chain(&verdict.hints).cloned();
        let mut text = Vec::new();
        verdict.write(FindingsFormat::Text, None, &mut text).map_err(crate::table::Error::from)?;
        let notes = [verdict.summary()].into_iter().chain(remarks).chain(gaps);
        Ok(Answer::new(notes.collect(), String::from_utf8_lossy(&text).into_owned()))
    }
}

fn required<'a>(name: &str, value: &'a Option<String>) -> Result<&'a str, Error> {
    value.as_deref().ok_or_else(|| Error::option(name, "this tool needs it"))
}
