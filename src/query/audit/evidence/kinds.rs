//! The kinds of evidence that a crawl may lack.
//!
//! To add a kind of evidence, add a line to [`KINDS`] and a function that says what is lacking.
//! An audit then names it in its header, after `Needs:` or `Uses:`.

use super::crawl::{Crawl, Lack};
use crate::Ending;
use crate::counts::counted;
use crate::query::audit::published::{FOREIGN_CANONICALS, published_address};
use crate::site::Address;

/// Each kind of evidence: its name in audits' headers, whom its lack concerns, and how to tell.
pub(super) const KINDS: &[(&str, Concerns, FindLack)] = &[
    ("requests", Concerns::Summary, imported_pages),
    ("whole crawl", Concerns::EveryAudit, early_ending),
    ("current format", Concerns::EveryAudit, older_format),
    ("followed links", Concerns::EveryAudit, unfollowed_links),
    ("whole list", Concerns::EveryAudit, faulty_list),
    ("scripts", Concerns::EveryAudit, script_shells),
    ("working scripts", Concerns::EveryAudit, troubled_pages),
    ("every address", Concerns::EveryAudit, skipped_addresses),
    ("answering hosts", Concerns::EveryAudit, abandoned_hosts),
    ("patient hosts", Concerns::EveryAudit, rate_limits),
    ("unguarded hosts", Concerns::EveryAudit, firewalls),
    ("files inside the folder", Concerns::EveryAudit, unfollowed_symlinks),
    ("published address", Concerns::EveryAudit, foreign_canonicals),
    ("readable sitemap", Concerns::EveryAudit, unread_sitemap),
    ("sitemap", Concerns::NamingAudits, no_sitemap),
    ("own address", Concerns::NamingAudits, no_base_url),
    ("start page", Concerns::Summary, no_start_page),
    ("other hosts", Concerns::Summary, unasked_hosts),
    ("answers of other hosts", Concerns::Summary, refusing_hosts),
    ("rendering", Concerns::NamingAudits, no_rendering),
    ("own files", Concerns::Summary, caught_addresses),
    ("fresh answers", Concerns::Summary, reused_answers),
    ("anchors of other sites", Concerns::Summary, unread_anchors),
    ("written anchors", Concerns::Summary, scripted_anchors),
    ("anchors of documents", Concerns::Summary, unread_documents),
    ("timings", Concerns::NamingAudits, no_timings),
    ("named pages", Concerns::NamingAudits, unread_named_pages),
    ("probe", Concerns::NamingAudits, no_probe),
    ("probed routes", Concerns::NamingAudits, unprobed_routes),
    ("list", Concerns::OneAudit, no_list),
];

type FindLack = fn(&Crawl<'_>) -> Lack;

/// Who is told that a kind of evidence is lacking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Concerns {
    /// Part of the site is unknown, which bears on any audit.
    EveryAudit,
    /// The audits that name it, and a summary of the whole crawl.
    Summary,
    /// Only the audits that name it, since most crawls do without.
    NamingAudits,
    /// Only whoever asks for the audit that needs it. That audit is for another kind of crawl.
    OneAudit,
}

pub(super) fn imported_pages(crawl: &Crawl<'_>) -> Lack {
    let text = "its pages were imported, not requested; crawl the site itself";
    Ok((!crawl.has("Resources")?).then(|| text.to_owned()))
}

fn early_ending(crawl: &Crawl<'_>) -> Lack {
    let text = match crawl.ending() {
        Some(Ending::Interrupted) => {
            "the crawl is running or was interrupted, so part of the site is unread; \
             `crawlite crawl` resumes it"
        }
        Some(Ending::Limited) => {
            "the crawl stopped at --max-pages, so only part of the site is checked; raise the limit"
        }
        _ => return Ok(None),
    };
    Ok(Some(text.to_owned()))
}

fn older_format(crawl: &Crawl<'_>) -> Lack {
    let rows = "Pages JOIN Resources USING (Url) WHERE Indexable IS NULL AND Status = 200";
    crawl.tell(rows, "page", |pages| {
        format!(
            "an older crawlite read {pages}, without stylesheets, headings, metadata or line \
             numbers, so those are not checked: crawl again"
        )
    })
}

fn unfollowed_links(crawl: &Crawl<'_>) -> Lack {
    let text = "only the listed addresses were requested, not what their pages link to; crawl the \
                site itself for that";
    Ok(crawl.options.list.is_some().then(|| text.to_owned()))
}

fn faulty_list(crawl: &Crawl<'_>) -> Lack {
    let list = crawl.options.list.as_ref().filter(|list| list.faulty_lines > 0);
    let lines = list.map(|list| counted(list.faulty_lines, "line"));
    Ok(lines.map(|lines| format!("{lines} of the list could not be used; the crawl names them")))
}

fn no_list(crawl: &Crawl<'_>) -> Lack {
    let text = "it is no crawl of a list; make one with `crawlite crawl --list FILE --db OTHER.db`";
    Ok(crawl.options.list.is_none().then(|| text.to_owned()))
}

fn unread_named_pages(crawl: &Crawl<'_>) -> Lack {
    let rows = "(SELECT Canonical AS Url FROM Pages WHERE Canonical <> Url
                 UNION SELECT Value FROM _PageMeta WHERE Name GLOB 'hreflang:*')
                CROSS JOIN Resources USING (Url)
                WHERE Status = 200 AND ContentType LIKE '%html%' AND Url NOT IN (SELECT Url FROM Pages)";
    crawl.tell(rows, "page", |pages| {
        format!(
            "canonical or hreflang links name {pages} that the crawl did not read, so only their \
             status is judged; add them as sources"
        )
    })
}

fn no_probe(crawl: &Crawl<'_>) -> Lack {
    // Only a server or a catch-all rule can answer 200 for what does not exist.
    let mut sources = crawl.last.iter().flat_map(|last| &last.sources);
    let is_lacking = (sources.any(|source| Address::of(source).is_web())
        || crawl.has("_CaughtPages")?)
        && !crawl.has("_Probes404 WHERE Status NOT NULL")?;
    let remedy = match crawl.options.probe_404 {
        true => "--probe-404 got no answer or no page, or robots.txt or --exclude forbade it",
        false => "add --probe-404",
    };
    Ok(is_lacking.then(|| {
        format!("error pages that do not say \"not found\" were not looked for; {remedy}")
    }))
}

fn unprobed_routes(crawl: &Crawl<'_>) -> Lack {
    if !crawl.options.render {
        return Ok(None);
    }
    crawl.tell("Pages WHERE Url GLOB '*#/*' OR Url GLOB '*#!/*'", "route", |routes| {
        format!(
            "an error page among {routes} after a # is found only if it says \"not found\"; the \
             audit `duplicates` shows those that are alike"
        )
    })
}

fn script_shells(crawl: &Crawl<'_>) -> Lack {
    crawl.tell("_PageFacts WHERE IsScriptShell", "page", |pages| {
        format!("what scripts put into {pages} with no other content was not seen; add --render")
    })
}

fn troubled_pages(crawl: &Crawl<'_>) -> Lack {
    crawl.tell("(SELECT DISTINCT Url FROM _ScriptErrors)", "page", |pages| {
        format!("scripts may have left {pages} unfinished; the report `script-errors` says why")
    })
}

fn skipped_addresses(crawl: &Crawl<'_>) -> Lack {
    let rows = "Resources WHERE ErrorKind NOT IN ('max-pages', 'given-up', 'rate-limited', 'blocked', 'symlink')
                AND NOT Broken";
    crawl.tell(rows, "link target", |targets| {
        format!("the crawl left out {targets}; the audit `skipped` says which and why")
    })
}

fn abandoned_hosts(crawl: &Crawl<'_>) -> Lack {
    let rows = "Resources WHERE ErrorKind = 'given-up'";
    let hosts = crawl.hosts(rows)?;
    crawl.tell(rows, "link target", |targets| {
        format!(
            "{hosts} stopped answering, which left {targets} unrequested; crawl again later, or \
             with a higher --timeout"
        )
    })
}

fn rate_limits(crawl: &Crawl<'_>) -> Lack {
    let rows = "Resources WHERE NOT Broken AND (ErrorKind = 'rate-limited' OR Status = 429)";
    let hosts = crawl.hosts(rows)?;
    crawl.tell(rows, "link target", |targets| {
        format!(
            "{hosts} limited the rate of requests for {targets}; crawl again with a lower --rate"
        )
    })
}

fn firewalls(crawl: &Crawl<'_>) -> Lack {
    let rows = "Resources WHERE ErrorKind = 'blocked' AND Status <> 429";
    let hosts = crawl.hosts(rows)?;
    crawl.tell(rows, "link target", |targets| {
        format!("a firewall at {hosts} blocked {targets}; have it let crawlite through, or try a browser")
    })
}

fn unfollowed_symlinks(crawl: &Crawl<'_>) -> Lack {
    crawl.tell("Resources WHERE ErrorKind = 'symlink'", "file", |files| {
        format!(
            "symbolic links that leave the folder kept {files} from being read; if you trust the \
             folder, add --follow-symlinks"
        )
    })
}

/// Pages that name a canonical elsewhere count as not indexable, and most audits pass them over.
fn foreign_canonicals(crawl: &Crawl<'_>) -> Lack {
    let pages = crawl.count(FOREIGN_CANONICALS)?;
    if pages * 2 <= crawl.count("Pages")? {
        return Ok(None);
    }
    let remedy = match published_address(crawl.connection)? {
        Some(base) => format!("add --base-url {base}"),
        None if crawl.is_of_files()? => "give the folder's address as --base-url".to_owned(),
        None => "crawl that host, or the built folder with --base-url".to_owned(),
    };
    Ok(Some(format!(
        "the canonicals of {} name another site, so they count as not indexable and links to that \
         site as external; {remedy}",
        counted(pages, "page")
    )))
}

fn no_base_url(crawl: &Crawl<'_>) -> Lack {
    let is_lacking = crawl.options.base_url.is_none()
        && crawl.is_of_files()?
        && crawl.has("_Addresses WHERE Url GLOB 'http*://*'")?
        && foreign_canonicals(crawl)?.is_none();
    let text = "links to the site's own address were not told from those to other sites; give the \
                folder's address as --base-url";
    Ok(is_lacking.then(|| text.to_owned()))
}

fn unread_sitemap(crawl: &Crawl<'_>) -> Lack {
    let has_file = crawl.last.as_ref().is_some_and(|last| last.site.has_sitemap_file);
    let text = if crawl.options.no_sitemaps && (has_file || !crawl.is_of_files()?) {
        "sitemaps were not read; leave out --no-sitemaps"
    } else if has_file && crawl.options.base_url.is_none() {
        "sitemap.xml was not read; give the folder's address as --base-url"
    } else {
        return crawl.tell("_StartErrors WHERE Kind = 'sitemap'", "sitemap", |sitemaps| {
            format!("{sitemaps} could not be read in full; the audit `skipped` says why")
        });
    };
    Ok(Some(text.to_owned()))
}

fn no_sitemap(crawl: &Crawl<'_>) -> Lack {
    let is_lacking = !crawl.has("_SitemapEntries")? && unread_sitemap(crawl)?.is_none();
    Ok(is_lacking.then(|| "no sitemap was found, so none was compared with the site".to_owned()))
}

fn no_start_page(crawl: &Crawl<'_>) -> Lack {
    // A running crawl counts its clicks when it ends.
    let has_start =
        crawl.ending() == Some(Ending::Interrupted) || crawl.has("Pages WHERE Depth NOT NULL")?;
    let has_start = has_start || crawl.options.list.is_some();
    let text = "there is no start page to count clicks from; crawl an HTML file, or a folder with \
                an index.html that no filter drops";
    Ok((!has_start).then(|| text.to_owned()))
}

fn unasked_hosts(crawl: &Crawl<'_>) -> Lack {
    if crawl.ending() == Some(Ending::Interrupted)
        || crawl.options.list.is_some()
        || !crawl.has("Resources")?
    {
        return Ok(None);
    }
    let is_archive = crawl.is_archive()?;
    crawl.tell("_UnaskedTargets", "link target", |targets| match is_archive {
        true => format!("the archive has no answer for {targets}; crawl the live site"),
        false => format!("{targets} on other hosts went unchecked; add --check-external"),
    })
}

fn refusing_hosts(crawl: &Crawl<'_>) -> Lack {
    let rows = "Resources WHERE Status >= 400 AND Status <> 429 AND NOT Broken
                AND ErrorKind IS NULL";
    let hosts = crawl.hosts(rows)?;
    crawl.tell(rows, "link target", |targets| {
        format!("{hosts} refused a crawler {targets} (401, 403 or 999); try a browser")
    })
}

fn no_rendering(crawl: &Crawl<'_>) -> Lack {
    Ok((!crawl.options.render).then(|| "no script was run; crawl with --render".to_owned()))
}

fn caught_addresses(crawl: &Crawl<'_>) -> Lack {
    let has_files = crawl.has("_CaughtAddresses JOIN Resources USING (Url) WHERE Status = 200")?;
    let can_render = has_files && !crawl.options.render;
    let remedy = if can_render { "add --render, or narrow the rule" } else { "narrow the rule" };
    crawl.tell("_CaughtAddresses", "link target", |targets| {
        format!(
            "a rule in _redirects gives one answer for any path, and so for {targets}; {remedy}"
        )
    })
}

fn reused_answers(crawl: &Crawl<'_>) -> Lack {
    if crawl.options.recheck_after.is_none() || crawl.ending() == Some(Ending::Interrupted) {
        return Ok(None);
    }
    crawl.tell("_ReusedResponses", "link target", |targets| {
        format!("{targets} on other hosts answered an earlier crawl; to ask again, add --recheck-after 0")
    })
}

fn unread_anchors(crawl: &Crawl<'_>) -> Lack {
    let remedy = if crawl.is_archive()? { "widen --scope" } else { "add --check-external-anchors" };
    crawl.tell("_UnjudgedFragmentTargets WHERE NOT WasRead", "page", |pages| {
        format!("the fragments of links to {pages} outside the crawl were not judged; {remedy}")
    })
}

fn scripted_anchors(crawl: &Crawl<'_>) -> Lack {
    crawl.tell("_UnjudgedFragmentTargets WHERE WasRead", "page", |pages| {
        format!(
            "the fragments of links to {pages} outside the crawl depend on scripts or a meta \
             refresh; try a browser"
        )
    })
}

fn unread_documents(crawl: &Crawl<'_>) -> Lack {
    crawl.tell("_UnreadFragmentDocuments", "unread document", |documents| {
        format!(
            "the fragments of links to {documents} were not judged; --read pdf,markdown reads \
             those within the crawled folder or scope"
        )
    })
}

fn no_timings(crawl: &Crawl<'_>) -> Lack {
    let text = "no page was timed, since none came from a server; crawl the site's URL";
    let rows = "Pages JOIN Resources USING (Url) WHERE Millis NOT NULL";
    Ok((!crawl.has(rows)?).then(|| text.to_owned()))
}
