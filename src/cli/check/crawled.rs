//! Gets the crawl that `check` judges: the stored one, or one made for the purpose.

use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::{Args, Command};
use tempfile::TempDir;

use super::choice::Choice;
use crate::cli::crawl::StoredCrawl;
use crate::cli::progress::Display;
use crate::cli::{Global, crawl, interrupt};
use crate::counts::counted;
use crate::crawl::Mode;
use crate::query::audit;
use crate::store::LastCrawl;
use crate::{Database, Ending, Error};

/// A finished crawl, open for reading.
pub(super) struct Crawled {
    pub(super) database: Database,
    pub(super) last: LastCrawl,
    /// What messages call it.
    pub(super) name: String,
    /// Holds the database if it is not to be kept. It is last, so that it is dropped last.
    _folder: Option<TempDir>,
}

impl Crawled {
    pub(super) fn open(choice: &Choice, flags: crawl::Flags, global: &Global) -> Result<Self> {
        // A crawl's flag without a source asks for the stored sources again, as it does in `crawl`.
        let crawl_flags = crawl::Flags::augment_args(Command::new("crawl"));
        let settings = &global.settings;
        let is_typed = |arg: &clap::Arg| settings.is_typed(arg.get_id().as_str());
        let is_in_file = settings.place_of("--list").is_some() || !settings.sources.is_empty();
        let must_crawl =
            is_in_file || !choice.sources.is_empty() || crawl_flags.get_arguments().any(is_typed);

        let folder = (must_crawl && !settings.is_db_named).then(interrupt::create_temporary_folder);
        let folder = folder.transpose().context("cannot make a temporary folder; set TMPDIR")?;
        let db = folder.as_ref().map_or(global.db.clone(), |it| it.path().join("check.db"));
        if must_crawl {
            let (sources, options) =
                crawl::request(choice.sources.clone(), flags, StoredCrawl::Untrusted, global)?;
            let keep = if options.list.is_none() {
                audit::detail_for(&choice.audits)
            } else {
                Default::default()
            };
            let mode = if folder.is_some() { Mode::Temporary(keep) } else { Mode::Check };
            let started = Instant::now();
            interrupt::catch();
            let summary = crate::crawl::crawl(
                &db,
                &sources,
                &options,
                mode,
                audit::changes::committed_findings,
                &mut Display::new(global),
            )?;
            interrupt::release();
            if summary.ending == Ending::Interrupted || interrupt::requested() {
                bail!(Error::Interrupted);
            }
            let pages = counted(summary.totals.pages, "page");
            global.note(format_args!("Read {pages} ({:.1} s)", started.elapsed().as_secs_f64()));
        }

        let opened = Database::open(&db).and_then(|it| Ok(it.last_crawl()?.map(|last| (it, last))));
        let (database, last) = match opened {
            Ok(None) | Err(Error::NoDatabase(_)) => bail!(
                "there is no crawl in {}; name a folder or a URL, as in `crawlite check public`, or \
                 make one to keep with `crawlite crawl SOURCE`",
                db.display()
            ),
            Ok(Some(found)) => found,
            Err(error) => bail!(error),
        };
        if last.ending == Ending::Interrupted {
            bail!(
                "the crawl in {} is running or was interrupted, so a pass would prove nothing; \
                 finish it with `{} crawl`",
                db.display(),
                global.invocation()
            );
        }
        let name =
            if folder.is_some() { last.sources.join(", ") } else { db.display().to_string() };
        Ok(Self { database, last, name, _folder: folder })
    }
}
