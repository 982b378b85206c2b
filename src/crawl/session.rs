//! One call of `crawl`: check the request against what is stored, open the source, and run.

use std::path::Path;
use std::time::Duration;

use tokio::runtime::Runtime;
use url::Url;

use super::filter::Filter;
use super::pipeline::Pipeline;
use super::render::Renderer;
use super::run::{self, Stop};
use super::source::{OpenSource, start_lost};
use super::sources::Sources;
use super::walk::{Loss, Walk};
use super::{CrawlOptions, Observer, folder, http, poppler, probe, warc};
use crate::Error;
use crate::counts::{counted, grouped};
use crate::page::{DocumentKind, Selectors};
use crate::resource::Purpose;
use crate::site::{Address, SiteKind, Start};
use crate::store::history::findings::Snapshot;
use crate::store::{self, Beginning, Ending, Keep, LastCrawl, Store, Totals, Writer};

/// What a run of the crawler left in the database.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Summary {
    /// Whether the crawl is complete.
    pub ending: Ending,
    /// The whole crawl in numbers, with what earlier runs stored.
    pub totals: Totals,
}

/// Why a crawl is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// To be stored. It resumes an unfinished crawl.
    Crawl,
    /// To be judged and stored. A verdict is on the site as it is, so it never resumes.
    Check,
    /// To be judged and thrown away, with only this much of it stored.
    Temporary(Keep),
}

/// Runs the audits on what is committed to a file, before a refresh changes it.
pub(crate) type TakeSnapshot = fn(&Path) -> Snapshot;

pub(crate) fn crawl(
    db: &Path,
    sources: &[impl AsRef<str>],
    options: &CrawlOptions,
    mode: Mode,
    take_snapshot: TakeSnapshot,
    observer: &mut dyn Observer,
) -> Result<Summary, Error> {
    let runtime = runtime()?;
    let sources = Sources::parse(sources, options)?;
    let result = session(&runtime, db, sources, options, mode, take_snapshot, observer);
    // A name lookup that hangs must not keep the caller waiting.
    runtime.shutdown_background();
    result.inspect(|summary| observer.finished(summary))
}

fn session(
    runtime: &Runtime,
    db: &Path,
    sources: Sources,
    options: &CrawlOptions,
    mode: Mode,
    take_snapshot: TakeSnapshot,
    observer: &mut dyn Observer,
) -> Result<Summary, Error> {
    let sqlite = |error| Error::sqlite(db, error);
    let mut options = sources.implied(options);
    // Stored without the folder's own address, so that a refresh asks the folder again.
    let mut stored_options = options.clone();
    let published =
        options.base_url.is_none().then(|| sources.published_address(&options)).flatten();
    options.base_url =
        published.as_ref().map(Url::as_str).or(options.given_base_url()).map(str::to_owned);
    let options = &options;
    let selectors = Selectors::new(&options.content, &options.ignore_text, &options.extract)?;
    let filter = Filter::new(options)?;
    if options.read.contains(&DocumentKind::Pdf) {
        poppler::check_installed()?;
    }
    let renderer = until_stopped(runtime, observer, Renderer::start(options))?;

    let mut store = Store::open(db)?;
    let stored = if store.is_new() {
        None
    } else {
        store::last_crawl(store.connection()).map_err(sqlite)?
    };
    let sources = sources.named_as(stored.as_ref().map_or(&[], |stored| &stored.sources));
    let names = sources.names();
    if let Some(other) = stored.as_ref().filter(|it| it.sources != names && !options.replace) {
        return Err(Error::OtherSources { db: db.to_owned(), stored: other.sources.join(", ") });
    }
    let stored = stored.filter(|stored| stored.sources == names);
    let beginning = match &stored {
        None => Beginning::First,
        Some(_) if options.replace => Beginning::Replace,
        Some(last) if mode == Mode::Crawl && can_resume(last, options) => Beginning::Resume,
        Some(_) => Beginning::Refresh,
    };
    // A run that forgets the flag must not delete history.
    let kept = stored.as_ref().and_then(|stored| stored.options.as_ref()?.keep_history);
    stored_options.keep_history = options.keep_history.or(kept);
    let json = stored_options.to_json()?;
    let last = stored.filter(|_| !options.replace);
    let old_starts = last.as_ref().map_or(&[][..], |last| &last.site.starts);
    let mut opened = match &sources {
        Sources::Web(urls) => {
            let validators = |url: &str| {
                let stored = last.as_ref().and_then(|_| store.stored(url).ok());
                stored.unwrap_or_default().validators(Purpose::Page, options.parsing_hash(0))
            };
            until_stopped(
                runtime,
                observer,
                http::open(urls, options, &filter, old_starts, &validators),
            )?
        }
        Sources::Folder(root) => {
            until_stopped(runtime, observer, folder::open(root, options, &filter))?
        }
        Sources::List(list) => until_stopped(runtime, observer, http::list::open(list, options))?,
        Sources::Files(paths) => folder::open_files(paths, options)?,
        Sources::Archives(paths) => warc::open(paths, options, observer)?,
    };
    check_starts(old_starts, &opened)?;
    if let Some(url) = published {
        opened.scope += &format!(
            "\nAssuming that it is published at {url}; that is its canonical link, and --base-url overrides it"
        );
    }
    observer.started(&opened.scope);
    for (source, cause) in &opened.failed {
        observer.warning(&format!("{source} {cause}, so the crawl goes on without it"));
    }
    if drops_options(last.as_ref(), &json)? {
        observer.warning(
            "the last run's options are dropped; `crawlite crawl` repeats them only if neither it \
             nor a settings file names a source",
        );
    }

    let temporary = if let Mode::Temporary(keep) = mode { Some(keep) } else { None };
    if let Some(keep) = temporary {
        store.make_temporary(keep);
    }
    store.begin()?;
    for warning in store::taken_name_warnings(store.connection()).map_err(sqlite)? {
        observer.warning(&warning);
    }
    let resume = beginning == Beginning::Resume;
    let earlier = last.as_ref().map(|_| store::earlier_options(store.connection()));
    let earlier = earlier.transpose().map_err(sqlite)?.unwrap_or_default();
    if let Some(renderer) = &renderer {
        let loaded = if resume { store.loaded_addresses().map_err(sqlite)? } else { Vec::new() };
        let wrapping = async { Ok(renderer.wrap(opened, options, &filter, loaded).await) };
        opened = until_stopped(runtime, observer, wrapping)?;
    }
    let mut site = sources.site(options);
    let (logins, mut probe) = (sources.logins(), None);
    let is_served = site.kind == SiteKind::Web || (site.is_of_files() && options.render);
    if options.probe_404 && is_served {
        let asking = async { Ok(probe::probe(&opened, &filter, &selectors, &logins).await) };
        probe = until_stopped(runtime, observer, asking)?;
    } else if options.probe_404 {
        observer.warning(
            "--probe-404 has no effect unless the source is a URL, or a folder with --render",
        );
    }
    (site.starts, site.traits) = (std::mem::take(&mut opened.starts), opened.traits.clone());
    site.traits.missed_sitemaps =
        opened.sitemaps.missed(last.as_ref().map(|last| &last.site.traits.missed_sitemaps));
    let refuses_login = site.kind == SiteKind::Web && !options.replace;
    let guarded_starts = if refuses_login { site.starts.clone() } else { Vec::new() };
    let options_hash = options.parsing_hash(opened.naming_hash);
    let writer =
        Writer::new(store, beginning, &names, &json, site, options_hash).map_err(sqlite)?;
    let old_starts = old_starts.iter().filter_map(|start| writer.find(&start.page)).collect();
    let pipeline = Pipeline::new(
        runtime.handle().clone(),
        opened.source.clone(),
        selectors,
        logins,
        options,
        writer.packer(),
    );
    let walk = Walk::new(writer, pipeline, opened, options, &earlier, filter, take_snapshot)
        .map_err(sqlite)?;
    let listed = options.list.iter().flat_map(|list| list.names(options));
    walk.writer.put_list(listed).and_then(|()| walk.writer.put_probe(probe)).map_err(sqlite)?;

    let lacks_render = !options.render && earlier.iter().any(|old| old.render);
    let (ending, totals) = run::run(walk, old_starts, guarded_starts, observer)
        .map_err(|stop| explain(stop, db, &names.join(", "), last.is_some(), lacks_render))?;
    if store::is_left_in_wal_mode(db) && temporary.is_none() {
        observer.warning(
            "the database stays in WAL mode, because another program has it open or the \
             disk is full; mend that and crawl again before you copy the file",
        );
    }
    Ok(Summary { ending, totals })
}

/// Whether a run has no options at all, though the last one had some.
fn drops_options(last: Option<&LastCrawl>, json: &str) -> Result<bool, Error> {
    let Some(old) = last.and_then(|last| last.options.as_ref()) else { return Ok(false) };
    let plain = CrawlOptions { keep_history: old.keep_history, ..CrawlOptions::default() };
    // The old options are written anew, since an older release stored fewer keys.
    Ok(old.to_json()? != json && plain.to_json()? == json)
}

/// The error for a run that stopped. `lacks_render` says that only the stored crawl was rendered.
fn explain(stop: Stop, db: &Path, sources: &str, is_refresh: bool, lacks_render: bool) -> Error {
    match stop {
        Stop::Loss(loss) => too_much_lost(sources, &loss, lacks_render),
        Stop::Sqlite(error) => Error::sqlite(db, error),
        Stop::InterruptedEarly => Error::Interrupted,
        Stop::StartFailed(cause) => start_lost(sources, &cause),
        Stop::LoginForm(start) => behind_login(&start, is_refresh),
        Stop::NoPage(cause) => {
            let hint =
                cause.as_deref().unwrap_or("loosen --include, --exclude, --scope or --depth");
            Error::source(sources, format!("no page was read; {hint}"))
        }
    }
}

/// The threads that requests run on.
pub(super) fn runtime() -> Result<Runtime, Error> {
    let threads = super::pipeline::fetch_threads();
    let built =
        tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
    built.map_err(|error| Error::source("the site", format!("cannot start a thread: {error}")))
}

/// Runs a future, unless the observer asks to stop first.
pub(super) fn until_stopped<T>(
    runtime: &Runtime,
    observer: &mut dyn Observer,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    runtime.block_on(async {
        let mut work = std::pin::pin!(work);
        while !observer.should_stop() {
            if let Ok(result) = tokio::time::timeout(Duration::from_millis(50), &mut work).await {
                return result;
            }
        }
        Err(Error::Interrupted)
    })
}

/// A crawl that its page limit stopped goes on if the limit is raised, and is refreshed otherwise.
fn can_resume(last: &LastCrawl, options: &CrawlOptions) -> bool {
    let old = last.options.clone().unwrap_or_default();
    match last.ending {
        // `--read` or `--render` changed, so stored results cannot be reused.
        _ if (&old.read, old.render) != (&options.read, options.render) => false,
        Ending::Complete => false,
        Ending::Interrupted => true,
        Ending::Limited => options.max_pages.is_none() || options.max_pages > old.max_pages,
    }
}

fn too_much_lost(sources: &str, loss: &Loss, lacks_render: bool) -> Error {
    let fates =
        [(loss.deleted, "be deleted"), (loss.overwritten, "be overwritten with one same text")];
    let fates = fates.into_iter().filter(|&(count, _)| count > 0);
    let fates: Vec<String> =
        fates.map(|(count, fate)| format!("{} would {fate}", grouped(count))).collect();
    let cause = loss.cause.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default();
    let remedy = match Address::of(sources).is_web() {
        _ if lacks_render => "repeat --render",
        true => {
            "if the site is down or needs a login, try again later or repeat any -H or password"
        }
        false => "if the source is incomplete, try again when it is whole",
    };
    let problem = format!(
        "of its {}, {}{cause}. The stored crawl is unchanged; {remedy}, or else accept the loss \
         with --replace",
        counted(loss.stored, "stored page"),
        fates.join(" and "),
    );
    Error::source(sources, problem)
}

fn behind_login(Start { source, page }: &Start, is_refresh: bool) -> Error {
    let cause = match source == page {
        true => "it shows only a login form".to_owned(),
        false => format!("it leads to a login form, at {page}"),
    };
    let unchanged = if is_refresh { ". The stored crawl is unchanged" } else { "" };
    let remedy = "pass a logged-in browser's cookie with -H 'Cookie: ...', name a public page, or \
                  store the form all the same with --replace";
    Error::source(source, format!("{cause}{unchanged}; {remedy}"))
}

/// An outage or a forgotten header must not pass for a site that lost its pages.
fn check_starts(old_starts: &[Start], opened: &OpenSource) -> Result<(), Error> {
    let is_lost = |old: &&Start| !opened.starts.contains(old) && !opened.source.has_page(&old.page);
    if let Some(old) = old_starts.iter().find(is_lost) {
        let now = opened.starts.iter().find(|new| new.source == old.source);
        let cause = now.map_or(format!("its start page {} is gone", old.page), |new| {
            format!("it led to {} and now leads to {}", old.page, new.page)
        });
        return Err(start_lost(&old.source, &cause));
    }
    Ok(())
}
