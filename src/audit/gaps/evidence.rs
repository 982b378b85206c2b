//! Detects the evidence that only some audits need, and that a crawl lacks.

use super::facts::{Detected, Facts};
use super::pages::unread_sitemap;
use crate::Ending;
use crate::audit::published::{FOREIGN_CANONICALS, published_address};
use crate::counts::{counted, grouped};
use crate::site::SiteKind;

/// Pages that name a canonical elsewhere count as not indexable, and most audits pass them over.
pub(super) fn foreign_canonicals(crawl: &Facts<'_>) -> Detected {
    let pages = crawl.count(FOREIGN_CANONICALS)?;
    if pages * 2 <= crawl.count("Pages")? {
        return Ok(None);
    }
    let remedy = match published_address(crawl.connection)? {
        Some(base) => format!("add --base-url {base}"),
        None if crawl.site.is_of_files() => "give the folder's address as --base-url".to_owned(),
        None if crawl.site.kind == SiteKind::Web => {
            "if this is a preview, give that site as --base-url".to_owned()
        }
        None => "crawl that host, or the built folder with --base-url".to_owned(),
    };
    Ok(Some(format!(
        "the canonicals of {} name another site, so they count as not indexable (the audit \
         `not-indexable`) and links to that site as external; {remedy}",
        counted(pages, "page")
    )))
}

pub(super) fn not_indexable(crawl: &Facts<'_>) -> Detected {
    if !crawl.has("_NotIndexable WHERE IsGrave")?
        || (foreign_canonicals(crawl)?.is_some()
            && !crawl.has("_NotIndexable WHERE Problem = 'noindex'")?)
    {
        return Ok(None);
    }
    let (count, pages) =
        (grouped(crawl.count("_NotIndexable")?), counted(crawl.count("Pages")?, "page"));
    let start = if crawl.has("_NotIndexable WHERE Url IN _StartPages")? {
        ", a start page among them"
    } else {
        ""
    };
    Ok(Some(format!(
        "noindex or another canonical hides {count} of {pages} from search engines and from most \
         audits{start}; the audit `not-indexable` lists them"
    )))
}

pub(super) fn no_start_page(crawl: &Facts<'_>) -> Detected {
    // A running crawl counts its clicks when it ends.
    let has_start =
        crawl.ending() == Some(Ending::Interrupted) || crawl.has("Pages WHERE Depth NOT NULL")?;
    let has_start = has_start || crawl.site.kind == SiteKind::List;
    let text = "there is no start page to count clicks from; crawl an HTML file, or a folder with \
                an index.html that no filter drops";
    Ok((!has_start).then(|| text.to_owned()))
}

pub(super) fn no_sitemap(crawl: &Facts<'_>) -> Detected {
    let is_lacking = !crawl.has("_SitemapEntries")? && unread_sitemap(crawl)?.is_none();
    Ok(is_lacking.then(|| "no sitemap was found, so none was compared with the site".to_owned()))
}

pub(super) fn no_base_url(crawl: &Facts<'_>) -> Detected {
    let is_lacking = crawl.site.base_url.is_none()
        && crawl.site.is_of_files()
        && !crawl.site.traits.is_repository
        && crawl.has("_Addresses WHERE Url GLOB 'http*://*'")?
        && foreign_canonicals(crawl)?.is_none();
    let text = "links to the site's own address were not told from those to other sites; give the \
                folder's address as --base-url";
    Ok(is_lacking.then(|| text.to_owned()))
}

pub(super) fn no_rendering(crawl: &Facts<'_>) -> Detected {
    Ok((!crawl.options.render).then(|| "no script was run; crawl with --render".to_owned()))
}

pub(super) fn no_timings(crawl: &Facts<'_>) -> Detected {
    let text = "no page was timed, since none came from a server; crawl the site's URL";
    let rows = "Pages JOIN Resources USING (Url) WHERE Millis NOT NULL";
    Ok((!crawl.has(rows)?).then(|| text.to_owned()))
}

pub(super) fn unread_named_pages(crawl: &Facts<'_>) -> Detected {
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

pub(super) fn no_probe(crawl: &Facts<'_>) -> Detected {
    // Only a server or a catch-all rule can answer 200 for what does not exist.
    let is_lacking = (matches!(crawl.site.kind, SiteKind::Web) || crawl.has("_CaughtPages")?)
        && !crawl.has("_Probes404 WHERE Status NOT NULL")?;
    let remedy = match crawl.options.probe_404 {
        true => "--probe-404 got no answer or no page, or robots.txt or --exclude forbade it",
        false => "add --probe-404",
    };
    Ok(is_lacking.then(|| {
        format!("error pages that do not say \"not found\" were not looked for; {remedy}")
    }))
}

pub(super) fn unprobed_routes(crawl: &Facts<'_>) -> Detected {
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

pub(super) fn no_list(crawl: &Facts<'_>) -> Detected {
    let text = "it is no crawl of a list; make one with `crawlite crawl --list FILE --db OTHER.db`";
    Ok((crawl.site.kind != SiteKind::List).then(|| text.to_owned()))
}

/// No crawl has this evidence. An audit that is given it no longer needs it.
pub(super) fn no_old_site(_: &Facts<'_>) -> Detected {
    Ok(Some("it needs an older version of the site; run `crawlite check --since OLD`".to_owned()))
}
