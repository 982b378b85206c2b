//! Compares a site with an older version of it, for `moved` and for a plan's `since`.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::crawled::Crawled;
use super::header::Input;
use crate::moves::{self, Bookmark, Move, Moves, NewSite, Origin};
use crate::options::Untrusted;
use crate::site::scope::HostKey;
use crate::site::{Address, urls};
use crate::store::Keep;
use crate::{CrawlOptions, Database, Error, Observer, untrusted, whole_file};

/// Finds what has become of each address of `old` on the site `new`. Each is a crawl's file, a folder
/// or a URL, and is crawled with `options` if it needs to be.
///
/// Old addresses that the new site no longer links to are requested from it, even if it is given as a
/// crawl's file.
pub fn moved(
    old: &str,
    new: &str,
    options: &CrawlOptions,
    observer: &mut dyn Observer,
) -> Result<Moves, Error> {
    let (mut moves, new) = match crawl_file(new) {
        Some(path) => {
            let new = Crawled::stored(path)?;
            (compare_stored(old, &new.database, Some(options), observer)?, new)
        }
        None => {
            let sources = vec![new.to_owned()];
            let old = OldSite::open(old, &sources, None, options, observer)?;
            let new = Crawled::temporary(&sources, options, Keep::Text, observer)?;
            let origin = Ok(Origin { sources, options: options.clone() });
            (old.compare(&NewSite { database: &new.database, origin }, observer)?, new)
        }
    };
    let gaps = new.database.gaps_in_pages()?.into_iter();
    moves.unchecked.extend(gaps.map(|gap| format!("in the new site, {gap}")));
    Ok(moves)
}

/// Compares a stored crawl with an older version. `typed` are the options of a user who has asked to
/// use the crawl's source. Without them the file may be a stranger's, and gets no more than a
/// settings file would.
pub(super) fn compare_stored(
    old: &str,
    database: &Database,
    typed: Option<&CrawlOptions>,
    observer: &mut dyn Observer,
) -> Result<Moves, Error> {
    let (sources, stored) =
        database.last_crawl()?.map(|last| (last.sources, last.options)).unwrap_or_default();
    let mut own = typed.cloned().unwrap_or_default();
    let mut options = own.clone().or_reading_of(stored.clone().unwrap_or_default());
    // The user has typed the old site's address, and not the stored one.
    options.untrusted.sources = true;
    if Address::of(old).is_web() && is_on_other_host(old, &sources) {
        (own.headers, own.insecure) = (Vec::new(), false);
    }
    let old = OldSite::open(old, &sources, Some(database.path()), &options, observer)?;

    let is_allowed = |source: &String| {
        typed.is_some()
            || Address::of(source).is_web()
            || untrusted::is_near_crawl(source, database.path())
    };
    let origin = match stored.filter(|stored| stored.list.is_none()) {
        None => Err("the crawl has not met it".to_owned()),
        Some(_) if !sources.iter().all(is_allowed) => {
            Err("the crawl has not met it, and its folder is outside this one".to_owned())
        }
        Some(stored) => {
            let untrusted = Untrusted { sources: typed.is_none(), base_url: typed.is_none() };
            let CrawlOptions { headers, insecure, allow_private, follow_symlinks, ca_cert, .. } =
                own;
            let options = CrawlOptions {
                headers,
                insecure,
                allow_private,
                follow_symlinks,
                ca_cert,
                untrusted,
                ..stored
            };
            Ok(Origin { sources, options })
        }
    };
    old.compare(&NewSite { database, origin }, observer)
}

/// The crawl of the older version.
pub(super) struct OldSite {
    crawled: Crawled,
    /// What messages call it.
    name: String,
}

impl OldSite {
    /// `new_sources`, `new_file` and `options` are the new site's.
    pub(super) fn open(
        source: &str,
        new_sources: &[String],
        new_file: Option<&Path>,
        options: &CrawlOptions,
        observer: &mut dyn Observer,
    ) -> Result<Self, Error> {
        let Some(path) = crawl_file(source) else {
            let options = options_for_old(source, new_sources, options);
            let crawled = Crawled::temporary(&[source.to_owned()], &options, Keep::Text, observer)?;
            let name = urls::web(source).map_or(source.to_owned(), |url| urls::bare(url).into());
            return Ok(Self { crawled, name });
        };
        if new_file.is_some_and(|new| {
            new.canonicalize().is_ok_and(|new| path.canonicalize().is_ok_and(|old| old == new))
        }) {
            return Err(Error::Check(format!(
                "{source} would be compared with itself; keep the old crawl in a file of its own"
            )));
        }
        Ok(Self { crawled: Crawled::stored(path)?, name: source.to_owned() })
    }

    pub(super) fn compare(
        &self,
        new: &NewSite<'_>,
        observer: &mut dyn Observer,
    ) -> Result<Moves, Error> {
        let old = &self.crawled.database;
        let mut moves = moves::compare(old, &self.name, new, observer)?;
        let gaps = old.gaps_in_pages()?.into_iter();
        moves.unchecked.extend(gaps.map(|gap| format!("in {}, {gap}", self.name)));
        Ok(moves)
    }
}

/// The file of a stored crawl, if that is what a source names.
fn crawl_file(source: &str) -> Option<&Path> {
    let path = Path::new(source);
    let is_named_so = path.extension().is_some_and(|ending| ending == "db") && !path.is_dir();
    (!source.contains("://") && (is_named_so || path.is_file() && whole_file::is_sqlite(path)))
        .then_some(path)
}

/// The new site's options, less those that are about its host or that a comparison does not need.
fn options_for_old(source: &str, new_sources: &[String], new: &CrawlOptions) -> CrawlOptions {
    let mut options = CrawlOptions {
        check_external: false,
        check_external_anchors: false,
        probe_404: false,
        list: None,
        untrusted: Untrusted { sources: false, ..new.untrusted },
        ..new.clone()
    };
    if is_on_other_host(source, new_sources) {
        options.scope.retain(|prefix| !Address::of(prefix).is_web());
        // Credentials are for one host: the new site's, if the user has typed that.
        if !new.untrusted.sources {
            (options.headers, options.insecure) = (Vec::new(), false);
        }
    }
    options
}

/// Whether the new site is on a server, and the old one is not on that.
fn is_on_other_host(old: &str, new_sources: &[String]) -> bool {
    let mut hosts = new_sources
        .iter()
        .filter_map(|source| urls::web(source))
        .map(|url| HostKey::of(&url))
        .peekable();
    hosts.peek().is_some() && !hosts.any(|host| urls::web(old).is_some_and(|old| host.has(&old)))
}

/// The lost addresses as the audit's query takes them.
pub(super) fn input(moves: &Moves) -> Input {
    let row = |row: &Move| {
        let problem = row.problem.as_ref().map(|problem| &problem.text);
        json!({ "old": row.old.to_string(), "problem": problem, "new": row.sure_successor().map(Bookmark::to_string) })
    };
    let is_whole = moves.unchecked.is_empty() && uncertain(moves).next().is_none();
    Input {
        json: Arc::from(serde_json::Value::from_iter(moves.lost().map(row)).to_string()),
        is_whole,
    }
}

/// The lost addresses that another run may find in order.
pub(super) fn uncertain(moves: &Moves) -> impl Iterator<Item = String> {
    moves.lost().filter(|row| !row.is_lost_for_certain()).map(|row| row.old.to_string())
}
