//! Runs reports on Apache Spark, over the Parquet that many crawls exported into one folder.
//!
//! `views.sql` makes the parts look like one crawl, so that a report's file needs no change.

mod data;
mod launch;
mod session;
mod statement;
mod views;

use serde_json::json;

use self::launch::Launch;
use self::session::Session;
use self::views::Views;
use super::report::{Argument, unjudged_robots};
use super::{Report, page_name};
use crate::Error;
use crate::table::{RowSink, Value};

/// The header tag of a report that only SQLite can run. Its value says why.
pub(crate) const NOT_ON_SPARK: &str = "Not on Spark";

/// A folder of exports and the Spark to query it on, which starts with the first report and ends
/// when this is dropped.
pub struct Spark {
    launch: Launch,
    tables: Vec<data::Exported>,
    views: Option<Views>,
}

impl Spark {
    /// Checks the folder and finds Spark. Every wait ends as soon as `should_stop` says so.
    pub fn new(master: &str, data: &str, should_stop: fn() -> bool) -> Result<Self, Error> {
        let tables = data::tables(data)?;
        Ok(Self { launch: Launch::new(master, should_stop)?, tables, views: None })
    }

    /// Like [`Database::report`](super::Database::report). With a limit, Spark need not sort and
    /// send the other rows.
    pub fn report(
        &mut self,
        report: &Report,
        arguments: &[&str],
        limit: Option<u64>,
        rows: &mut dyn RowSink,
    ) -> Result<Vec<String>, Error> {
        let parameters = statement::parameters(report)?;
        let arguments = report.arguments(arguments, parameters.len())?;

        let mut hints = Vec::new();
        let mut views = self.views.take().map_or_else(|| self.start(&mut hints), Ok)?;
        let mut bound = Vec::new();
        for (name, typed) in parameters.into_iter().zip(arguments) {
            let page = |typed: &str| {
                let hint = || format!("the exports have no page '{typed}'; give its whole address");
                Ok(find_page(&mut views, typed)?.ok_or_else(hint))
            };
            let value = match Argument::new(name, typed, page, &mut hints)?.value() {
                Value::Integer(number) => json!(number),
                Value::Real(number) => json!(number),
                Value::Text(text) => json!(text),
                _ => json!(null),
            };
            bound.push((name, value));
        }
        if report.counts_robots() {
            hints.extend(unjudged_robots(all_and_undated_hits(&mut views)?));
        }
        for table in self.tables.iter().filter(|table| table.path.is_none()) {
            if statement::tokens(report.sql())
                .any(|token| token.trim_start_matches('_').eq_ignore_ascii_case(table.name))
            {
                hints.push(format!("the exports are older than {}; export again", table.name));
            }
        }
        // Rows that nobody wants are still on their way, so such a session is of no more use.
        if views.query(report.sql(), &bound, limit, rows)?.is_continue() {
            self.views = Some(views);
        }
        Ok(hints)
    }

    fn start(&self, hints: &mut Vec<String>) -> Result<Views, Error> {
        let mut views = Views::new(Session::start(&self.launch)?, &self.tables);
        let clashes = "SELECT Url FROM _Superseded WHERE Url NOT LIKE '%://%' ORDER BY Url LIMIT 1";
        hints.extend(views.texts(clashes, &[])?.first().map(|url| {
            format!(
                "several crawls of folders have a page {url}, which counts once; if they are \
                 different sites, crawl them by their URLs"
            )
        }));
        Ok(views)
    }
}

/// How many hits there are, and how many are from before days and robots were kept.
fn all_and_undated_hits(views: &mut Views) -> Result<(i64, i64), Error> {
    let query = "SELECT explode(array(SUM(Hits), SUM(IF(Day IS NULL, Hits, 0)))) FROM DailyHits";
    let sums = views.texts(query, &[])?;
    let sum = |at: usize| sums.get(at).and_then(|it| it.parse().ok()).unwrap_or(0);
    Ok((sum(0), sum(1)))
}

/// The `Url` for what was typed, after redirects.
fn find_page(views: &mut Views, typed: &str) -> Result<Option<String>, Error> {
    let starts = views.texts("SELECT Url FROM _ExportedPages WHERE Depth = 0 ORDER BY Url", &[])?;
    let spellings = json!(page_name::candidates(typed, &starts)).to_string();
    let query = "SELECT /*+ BROADCAST(Typed) */ Url
                 FROM (SELECT pos, COALESCE(Target, col) AS Url
                       FROM posexplode(from_json(:spellings, 'array<string>'))
                       LEFT JOIN _Landings ON Link = col) AS Typed
                 JOIN (SELECT Url FROM _ExportedPages UNION ALL SELECT Url FROM _ExportedResources
                       UNION ALL SELECT Target FROM _ExportedLinkDetails) USING (Url)
                 ORDER BY pos LIMIT 1";
    Ok(views.texts(query, &[(":spellings", spellings.into())])?.pop())
}
