//! Works out what to crawl and how, from the command line, the settings file and the stored crawl,
//! and notes which of that the user did not type.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{Flags, list};
use crate::cli::Global;
use crate::crawl::are_documents;
use crate::options::Untrusted;
use crate::site::Address;
use crate::{CrawlOptions, Database, DocumentKind, Error, untrusted};

/// Whose word the stored crawl is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum StoredCrawl {
    /// The user's own, who asks to repeat it.
    Trusted,
    /// Anyone's, since the file may have come with the repository that is being checked.
    Untrusted,
}

/// Sources that are typed override the settings file's, and those the stored ones.
pub(in crate::cli) fn request(
    typed: Vec<String>,
    mut flags: Flags,
    stored_crawl: StoredCrawl,
    global: &Global,
) -> Result<(Vec<String>, CrawlOptions)> {
    let settings = &global.settings;
    let has_typed_list = settings.is_typed("list");
    let list_file = flags.list.take().filter(|_| has_typed_list || typed.is_empty());
    let is_typed = has_typed_list || !typed.is_empty();
    let mut sources = if is_typed { typed } else { settings.sources.clone() };
    let is_stored = sources.is_empty() && list_file.is_none();
    let trusts_stored = is_stored && stored_crawl == StoredCrawl::Trusted;

    let mut base = CrawlOptions::default();
    if is_stored {
        (sources, base) = stored(global)?;
        if !trusts_stored {
            refuse_widening(&sources, &base, global)?;
        }
    }
    if is_typed && !settings.names_sources(&sources) {
        drop_site_settings(&sources, &mut flags, global);
    }
    let mut options = flags.over(base);
    options.turns_render_off = settings.is_typed("render") && !options.render;
    let has_stored_base_url = trusts_stored && !settings.is_given("base_url");
    options.untrusted = Untrusted {
        sources: !is_typed && !trusts_stored,
        base_url: !settings.is_typed("base_url") && !has_stored_base_url,
    };
    if let Some(file) = list_file {
        options.list = Some(list::read(&file, &options, global)?);
    } else if let Some(stored) = options.list.take() {
        options.list = Some(list::read_again(stored, &options, global)?);
        sources.clear();
    }
    warn_of_unsent_secrets(&sources, &options, global);
    Ok((sources, options))
}

/// A settings file that describes a built site says nothing about the Markdown beside it. With the
/// site's `base-url`, a README's links to the site would be looked for in the repository.
fn drop_site_settings(sources: &[String], flags: &mut Flags, global: &Global) {
    let settings = &global.settings;
    // A file with no sources of its own that asks for Markdown is meant for any folder.
    let is_for_a_site = settings.is_typed("read") || !settings.sources.is_empty();
    let reads_markdown = is_for_a_site && flags.read.contains(&DocumentKind::Markdown);
    if !are_documents(sources, reads_markdown) && !settings.names_sources_inside(sources) {
        return;
    }
    let mut dropped = Vec::new();
    let mut is_dropped = |flag: &'static str| {
        let is_in_file = settings.place_of(flag).is_some();
        dropped.extend(is_in_file.then_some(&flag[2..]));
        is_in_file
    };
    flags.base_url.take_if(|_| is_dropped("--base-url"));
    flags.clean_urls &= !is_dropped("--clean-urls");
    for (flag, values) in [("--scope", &mut flags.scope), ("--include", &mut flags.include)] {
        if is_dropped(flag) {
            values.clear();
        }
    }
    if !dropped.is_empty() {
        global.note(format_args!(
            "Not used, since these sources are not the built site: {}",
            dropped.join(", ")
        ));
    }
}

/// The stored sources, and the stored options less those that this run switches off.
fn stored(global: &Global) -> Result<(Vec<String>, CrawlOptions)> {
    let last = match Database::open(&global.db) {
        Err(Error::NoDatabase(_)) => None,
        opened => opened?.last_crawl()?,
    };
    let Some((options, sources)) = last.and_then(|it| Some((it.options?, it.sources))) else {
        bail!(
            "{} has no crawl to repeat; name a folder or a URL: crawlite crawl SOURCE",
            global.db.display()
        );
    };
    // An option is stored under its flag's id, and one that is missing has its default.
    let mut options = serde_json::to_value(options)?;
    if let Some(options) = options.as_object_mut() {
        options.retain(|id, _| !global.settings.cleared.contains(id));
    }
    Ok((sources, serde_json::from_value(options)?))
}

/// Holds a stored crawl to the rules for a settings file.
fn refuse_widening(sources: &[String], stored: &CrawlOptions, global: &Global) -> Result<()> {
    let db = global.db.display();
    for (id, is_set) in [
        ("render", stored.render),
        ("follow_symlinks", stored.follow_symlinks),
        ("ca_cert", !stored.ca_cert.is_empty()),
    ] {
        ensure!(
            !is_set || global.settings.is_typed(id),
            "{db} was crawled with --{}, which `check` does not take from a file that may be a \
             stranger's; add that flag, or name the source",
            id.replace('_', "-")
        );
    }
    let is_far = |source: &&String| !untrusted::is_near_crawl(source, &global.db);
    let refused = match &stored.list {
        Some(list) if list::is_kept_in_crawl(list) => None,
        Some(list) => Some(&list.file)
            .filter(|file| is_far(file) || list::may_hold_secrets(Path::new(file), Path::new("."))),
        None => sources.iter().filter(|source| !Address::of(source).is_web()).find(is_far),
    };
    if let Some(path) = refused {
        bail!(
            "{db} holds a crawl of {path}, which is hidden or outside this folder. `check` does not \
             take that from a file that may be a stranger's; name it on the command line"
        );
    }
    Ok(())
}

/// Without this, a check that was meant to log in would fail for no evident reason.
fn warn_of_unsent_secrets(sources: &[String], options: &CrawlOptions, global: &Global) {
    let remedy = match &options.list {
        _ if options.headers.is_empty() && !options.insecure => return,
        Some(_) if options.given_base_url().is_none() || options.untrusted.base_url => {
            "add --base-url with the host that they are for"
        }
        None if options.untrusted.sources && sources.iter().any(|it| it.contains("://")) => {
            "name the URL on the command line"
        }
        _ => return,
    };
    global.note(format_args!(
        "warning: -H and --insecure hold only for a host that you type, so they are not used; {remedy}"
    ));
}
