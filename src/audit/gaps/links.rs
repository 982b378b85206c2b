//! Detects the gaps in which links and fragments were judged.

use super::SOFT_404S;
use super::facts::{Detected, Facts};
use super::stand_ins::soft_404s;
use crate::Ending;
use crate::site::SiteKind;

pub(super) fn unasked_hosts(crawl: &Facts<'_>) -> Detected {
    if crawl.ending() == Some(Ending::Interrupted)
        || crawl.site.kind == SiteKind::List
        || !crawl.has("Resources")?
    {
        return Ok(None);
    }
    let is_archive = crawl.site.kind == SiteKind::Archive;
    // The rest of its own host is no more part of a folder than other hosts are.
    let base = crawl.site.base().filter(|base| crawl.site.is_of_files() && base.path() != "/");
    let or_outside = base.map(|base| format!(" or outside {base}")).unwrap_or_default();
    crawl.tell("_UnaskedTargets", "link target", |targets| match is_archive {
        true => format!("the archive has no answer for {targets}; crawl the live site"),
        false => {
            format!("{targets} on other hosts{or_outside} went unchecked; add --check-external")
        }
    })
}

pub(super) fn refusing_hosts(crawl: &Facts<'_>) -> Detected {
    let rows = "Resources WHERE Status >= 400 AND Status <> 429 AND NOT Broken
                AND ErrorKind IS NULL";
    let hosts = crawl.hosts(rows)?;
    crawl.tell(rows, "link target", |targets| {
        format!("{hosts} refused a crawler {targets} (401, 403 or 999); try a browser")
    })
}

pub(super) fn caught_addresses(crawl: &Facts<'_>) -> Detected {
    let has_files = crawl.has("_CaughtAddresses JOIN Resources USING (Url) WHERE Status = 200")?;
    let can_render = has_files && !crawl.options.render;
    let remedy = if can_render { "add --render, or narrow the rule" } else { "narrow the rule" };
    let rows = "_CaughtAddresses WHERE Url NOT IN (SELECT Target FROM _AssetsThatArePages)";
    crawl.tell(rows, "link target", |targets| {
        format!(
            "a rule in _redirects gives one answer for any path, and so for {targets}; {remedy}"
        )
    })
}

pub(super) fn github_pages(crawl: &Facts<'_>) -> Detected {
    crawl.tell("_PageFlaws WHERE Kind = 'github-page'", "relative link", |links| {
        format!(
            "only GitHub can answer {links} to its own pages, such as ../../issues; try a browser"
        )
    })
}

pub(super) fn built_site_addresses(crawl: &Facts<'_>) -> Detected {
    crawl.tell("Resources WHERE ErrorKind = 'built-site'", "link target", |targets| {
        format!(
            "MDX has {targets} that may exist only on its built site; check that site, or add \
             --clean-urls if each address should be a file's"
        )
    })
}

pub(super) fn reused_responses(crawl: &Facts<'_>) -> Detected {
    if crawl.options.recheck_after.is_none() || crawl.ending() == Some(Ending::Interrupted) {
        return Ok(None);
    }
    crawl.tell("_ReusedResponses", "link target", |targets| {
        format!("{targets} on other hosts answered an earlier crawl; to ask again, add --recheck-after 0")
    })
}

pub(super) fn unread_anchors(crawl: &Facts<'_>) -> Detected {
    let remedy = if crawl.site.kind == SiteKind::Archive {
        "widen --scope"
    } else {
        "add --check-external-anchors"
    };
    crawl.tell("_UnjudgedFragmentTargets WHERE NOT WasRead", "page", |pages| {
        format!("the fragments of links to {pages} outside the crawl were not judged; {remedy}")
    })
}

pub(super) fn scripted_anchors(crawl: &Facts<'_>) -> Detected {
    crawl.tell("_UnjudgedFragmentTargets WHERE WasRead", "page", |pages| {
        format!(
            "the fragments of links to {pages} outside the crawl depend on scripts or a meta \
             refresh; try a browser"
        )
    })
}

pub(super) fn unread_documents(crawl: &Facts<'_>) -> Detected {
    crawl.tell("_UnreadFragmentDocuments", "unread document", |documents| {
        format!(
            "the fragments of links to {documents} were not judged; --read pdf,markdown reads \
             those within the crawled folder or scope"
        )
    })
}

pub(super) fn soft_errors(crawl: &Facts<'_>) -> Detected {
    crawl.tell(&format!("({})", soft_404s()), "page", |pages| {
        format!(
            "links to {pages} pass on the status 200, but show an error; add --warn {SOFT_404S}"
        )
    })
}
