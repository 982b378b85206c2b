//! Detects the gaps in which pages were read.

use super::facts::{Detected, Facts};
use super::stand_ins::OnePage;
use crate::Ending;
use crate::counts::{counted, grouped};
use crate::site::SiteKind;

/// A start page with fewer words than this may be a login form.
const FEW_WORDS: u32 = 150;

const MAX_NAMED_FILES: usize = 10;

/// The addresses behind a login that links name, without the hops on the way.
const BEHIND_LOGIN: &str =
    "_BehindLogin WHERE Url NOT IN (SELECT Redirect FROM Resources WHERE Redirect NOT NULL)";

pub(super) fn imported_pages(crawl: &Facts<'_>) -> Detected {
    let text = "its pages were imported, not requested; crawl the site itself";
    Ok((!crawl.has("Resources")?).then(|| text.to_owned()))
}

pub(super) fn early_ending(crawl: &Facts<'_>) -> Detected {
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

pub(super) fn older_format(crawl: &Facts<'_>) -> Detected {
    let rows = "Pages JOIN Resources USING (Url) WHERE Indexable IS NULL AND Status = 200";
    crawl.tell(rows, "page", |pages| {
        format!(
            "an older crawlite read {pages}, without stylesheets, headings, metadata or line \
             numbers, so those are not checked: crawl again"
        )
    })
}

pub(super) fn unfollowed_links(crawl: &Facts<'_>) -> Detected {
    let text = "only the listed addresses were requested, not what their pages link to; crawl the \
                site itself for that";
    Ok((crawl.site.kind == SiteKind::List).then(|| text.to_owned()))
}

pub(super) fn faulty_list(crawl: &Facts<'_>) -> Detected {
    let list = crawl.options.list.as_ref().filter(|list| list.faulty_lines > 0);
    let lines = list.map(|list| counted(list.faulty_lines, "line"));
    Ok(lines.map(|lines| format!("{lines} of the list could not be used; the crawl names them")))
}

pub(super) fn script_shells(crawl: &Facts<'_>) -> Detected {
    crawl.tell("_PageFacts WHERE IsScriptShell", "page", |pages| {
        format!("what scripts put into {pages} with no other content was not seen; add --render")
    })
}

pub(super) fn troubled_pages(crawl: &Facts<'_>) -> Detected {
    crawl.tell("(SELECT DISTINCT Url FROM _ScriptErrors)", "page", |pages| {
        format!("scripts may have left {pages} unfinished; the report `script-errors` says why")
    })
}

pub(super) fn skipped_addresses(crawl: &Facts<'_>) -> Detected {
    let rows = "Resources WHERE ErrorKind NOT IN ('max-pages', 'given-up', 'rate-limited', 'blocked', 'symlink', 'built-site')
                AND NOT Broken";
    crawl.tell(rows, "link target", |targets| {
        format!("the crawl left out {targets}; the audit `skipped` says which and why")
    })
}

pub(super) fn abandoned_hosts(crawl: &Facts<'_>) -> Detected {
    let rows = "Resources WHERE ErrorKind = 'given-up'";
    let hosts = crawl.hosts(rows)?;
    crawl.tell(rows, "link target", |targets| {
        format!(
            "{hosts} stopped answering, which left {targets} unrequested; crawl again later, or \
             with a higher --timeout"
        )
    })
}

pub(super) fn rate_limits(crawl: &Facts<'_>) -> Detected {
    let rows = "Resources WHERE NOT Broken AND (ErrorKind = 'rate-limited' OR Status = 429)";
    let hosts = crawl.hosts(rows)?;
    crawl.tell(rows, "link target", |targets| {
        format!(
            "{hosts} limited the rate of requests for {targets}; crawl again with a lower --rate"
        )
    })
}

pub(super) fn firewalls(crawl: &Facts<'_>) -> Detected {
    let rows = "Resources WHERE ErrorKind = 'blocked' AND Status <> 429";
    let hosts = crawl.hosts(rows)?;
    crawl.tell(rows, "link target", |targets| {
        format!("a firewall at {hosts} blocked {targets}; have it let crawlite through, or try a browser")
    })
}

pub(super) fn login_forms(crawl: &Facts<'_>) -> Detected {
    let query = "SELECT 1 FROM _PageFacts WHERE Url = ? AND Login IS NULL AND Words < ?";
    let mut is_unjudged = crawl.connection.prepare(query)?;
    for start in crawl.site.starts.iter().filter(|_| crawl.site.kind == SiteKind::Web) {
        if start.was_redirected() && is_unjudged.exists((&start.page, FEW_WORDS))? {
            return Ok(Some(format!(
                "the start redirects to {}, and an older crawlite did not look whether that is a \
                 login form: crawl again",
                start.page
            )));
        }
    }
    crawl.tell(BEHIND_LOGIN, "link target", |targets| {
        format!(
            "a login form stands in for {targets}; pass a browser's cookie with -H 'Cookie: ...'"
        )
    })
}

/// A server that answers every address with one page, or one redirect, has no broken links.
pub(super) fn one_page(crawl: &Facts<'_>) -> Detected {
    let Some(OnePage { example, addresses, of_all }) = OnePage::find(crawl)? else {
        return Ok(None);
    };
    let is_login = crawl.count(BEHIND_LOGIN)? >= addresses.len() as i64;
    Ok((!is_login).then(|| {
        format!(
            "{} of {} end at one same page, such as {example}, which may stand in for the real \
             ones; look at it in a browser",
            grouped(addresses.len()),
            counted(of_all, "link target")
        )
    }))
}

pub(super) fn unfollowed_symlinks(crawl: &Facts<'_>) -> Detected {
    crawl.tell("Resources WHERE ErrorKind = 'symlink'", "file", |files| {
        format!(
            "symbolic links that leave the folder kept {files} from being read; if you trust the \
             folder, add --follow-symlinks"
        )
    })
}

pub(super) fn passed_over(crawl: &Facts<'_>) -> Detected {
    let counts = &crawl.site.traits.passed_over;
    let remedy = match (counts.contains_key("Markdown"), counts.contains_key("HTML")) {
        (true, _) => "--read markdown reads the Markdown",
        (_, true) => {
            "in a repository HTML is taken for a template, so check the site that it makes"
        }
        _ => "check a site that is built from them",
    };
    let files: Vec<String> =
        counts.iter().map(|(kind, count)| counted(count, &format!("{kind} file"))).collect();
    Ok((!files.is_empty())
        .then(|| format!("the links in {} were not read; {remedy}", files.join(", "))))
}

pub(super) fn malformed_mdx(crawl: &Facts<'_>) -> Detected {
    let flaws = crawl.column(
        "SELECT Url || ':' || Line || ':' || Col || ' (' || Value || ')' FROM _PageFlaws
         WHERE Kind = 'malformed-mdx' ORDER BY Url",
    )?;
    let (named, others) = flaws.split_at(flaws.len().min(MAX_NAMED_FILES));
    let more = if others.is_empty() {
        String::new()
    } else {
        format!(" and in {}", counted(others.len(), "more file"))
    };
    Ok((!named.is_empty()).then(|| {
        format!(
            "MDX is malformed at {}{more}, so links there may have been misread; correct it",
            named.join(", ")
        )
    }))
}

pub(super) fn unread_sitemap(crawl: &Facts<'_>) -> Detected {
    let has_file = crawl.site.has_sitemap_file;
    let text = if crawl.options.no_sitemaps && (has_file || !crawl.site.is_of_files()) {
        "sitemaps were not read; leave out --no-sitemaps"
    } else if has_file && crawl.site.base_url.is_none() {
        "sitemap.xml was not read; give the folder's address as --base-url"
    } else {
        return crawl.tell("_StartErrors WHERE Kind = 'sitemap'", "sitemap", |sitemaps| {
            format!("{sitemaps} could not be read in full; the audit `skipped` says why")
        });
    };
    Ok(Some(text.to_owned()))
}
