//! `import` of access logs.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::{Exit, Global, interrupt};
use crate::counts::{counted, grouped};
use crate::store::hits::{self, CrawlMatch, LogSummary, Settings};
use crate::textfile::access_log::{self, Hosts};
use crate::textfile::{Chunks, Unit};
use crate::unpack;

/// Whether the file begins like an access log, compressed or not.
///
/// One that is named like a log counts too: it may be empty since it was rotated, and if it is in
/// another format it should be refused as a log, not read as a table.
pub(super) fn is_log(path: &Path, encoding: &'static Encoding) -> bool {
    has_log_name(path) || begins_with_requests(path, encoding).unwrap_or(false)
}

/// `access.log`, `access_log`, `access.log.2.gz`, `access.log-20260101`.
fn has_log_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_rotation = |c: char| c.is_ascii_digit() || ".-_".contains(c);
    let unsupported = [".xz", ".bz2"].iter().find_map(|suffix| name.strip_suffix(suffix));
    let stem = unsupported.unwrap_or(unpack::plain_name(&name)).trim_end_matches(is_rotation);
    stem.ends_with(".log") || stem.ends_with("access_log")
}

fn begins_with_requests(path: &Path, encoding: &'static Encoding) -> Option<bool> {
    let start = Chunks::open(path, 0, Unit::Word, encoding).ok()?.read().ok()??;
    Some(access_log::begins_like_log(&start))
}

/// The value of `--host` as logs spell it. People paste whole addresses, too.
pub(super) fn host(typed: &str) -> Result<String, &'static str> {
    let typed = typed.trim();
    let address = if typed.contains("://") { typed.to_owned() } else { format!("http://{typed}") };
    let address = url::Url::parse(&address).ok();
    let host = address.as_ref().and_then(url::Url::host_str).map(access_log::host_name);
    host.filter(|it| !it.is_empty())
        .map(str::to_owned)
        .ok_or("give a host's name, such as example.org")
}

pub(super) fn run(
    paths: &[PathBuf],
    hosts: &[String],
    encoding: &'static Encoding,
    replace: bool,
    global: &Global,
) -> anyhow::Result<Exit> {
    interrupt::catch();
    let hosts = Hosts::listed(&hosts.join(","));
    let settings = Settings { hosts, encoding, replace, should_stop: interrupt::requested };
    let (logs, crawl_match) = hits::import(&global.db, paths, &settings)?;
    for (path, log) in paths.iter().zip(&logs) {
        global.note(format_args!("{}: {}", path.display(), summary(log)));
        if log.may_be_copy {
            global.note(format_args!(
                "warning: {} has the requests of another of these logs, which now count twice; if it \
                 is a copy, import again without it",
                path.display()
            ));
        }
        if let Some(warning) = &log.encoding_warning {
            global.note(format_args!("warning: {warning}"));
        }
        if let Some((count, (_, number, text))) = log.unreadable.first() {
            global.note(format_args!(
                "warning: skipped {}; line {number} of {} is not {}: {text}",
                counted(count, "line"),
                path.display(),
                access_log::LINE
            ));
        }
    }
    if let Some(log) = logs.iter().find(|log| log.hosts.len() > 1 && settings.hosts.is_all()) {
        global.note(format_args!(
            "warning: requests for several hosts were counted together: {}. To keep one, import \
             again with --replace --host NAME.",
            log.hosts.busiest()
        ));
    }
    global.note(match crawl_match {
        CrawlMatch::Matches => {
            "`crawlite report hits` and `crawlite report missing-hits` show them."
        }
        CrawlMatch::NoCrawl => {
            "There is no crawl yet, so Hits holds paths as they were asked for. The first \
             crawl matches them to its pages."
        }
        CrawlMatch::NoPage => {
            "warning: no request is for a page of the crawl. If a crawled folder is served below \
             /, crawl it with --base-url and import again with --replace."
        }
    });
    Ok(Exit::Done)
}

fn summary(log: &LogSummary) -> String {
    let mut summary = format!("added {}", counted(log.added, "request"));
    if log.imported_before > 0 {
        summary += &format!("; {} imported before", grouped(log.imported_before));
    }
    if log.for_other_hosts > 0 {
        summary += &format!("; {} for other hosts", grouped(log.for_other_hosts));
    }
    if log.without_path > 0 {
        summary += &format!("; {} asked for no path", grouped(log.without_path));
    }
    summary + "."
}
