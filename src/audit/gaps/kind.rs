//! The kinds of gap. To add one, add a variant, a line of [`KINDS`], and a function that detects it.

use super::facts::{Detected, Facts};
use super::{evidence, links, pages};

/// Why something was not checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum GapKind {
    /// The pages were imported, so nothing was requested.
    Imported,
    /// The crawl is running, was interrupted, or stopped at its page limit.
    Unfinished,
    /// An older release read some pages, and stored less of them.
    OlderFormat,
    /// Only a list of addresses was requested.
    UnfollowedLinks,
    /// Some lines of the list could not be used.
    FaultyList,
    /// Some pages are empty until their scripts run.
    ScriptShells,
    /// Scripts failed on some rendered pages.
    ScriptErrors,
    /// A filter, a limit or robots.txt kept the crawl from some addresses.
    Skipped,
    /// A host stopped responding.
    AbandonedHosts,
    /// A host limited the rate of requests.
    RateLimited,
    /// A firewall blocked some requests.
    Firewall,
    /// Some links lead to a login form.
    LoginForms,
    /// Most links end at one page.
    OnePage,
    /// Symbolic links that leave the folder were not followed.
    Symlinks,
    /// Some documents of the folder are no pages.
    PassedOver,
    /// Some MDX files are malformed, and may have been misread.
    MalformedMdx,
    /// Most pages name another site as canonical.
    ForeignCanonicals,
    /// A sitemap was not read in full.
    UnreadSitemap,
    /// A start page or most of the site is not indexable.
    NotIndexable,
    /// There is no start page to count clicks from.
    NoStartPage,
    /// Links to other hosts were not requested.
    OtherHosts,
    /// Other hosts refused a crawler.
    RefusedByHosts,
    /// A rule of `_redirects` responds to any path.
    CatchAllRule,
    /// Relative links lead to GitHub's own pages.
    GitHubPages,
    /// MDX links to addresses that only its built site has.
    BuiltSiteAddresses,
    /// Responses of other hosts are from an earlier crawl.
    ReusedResponses,
    /// Fragments point into pages outside the crawl.
    ExternalAnchors,
    /// Fragments point into pages whose anchors depend on scripts.
    ScriptedAnchors,
    /// Fragments point into PDF or Markdown files that were not read.
    DocumentAnchors,
    /// Some pages look like error pages, though their status is 200.
    SoftErrors,
    /// The site has no sitemap.
    NoSitemap,
    /// It is not known where the folder is published.
    NoBaseUrl,
    /// No script was run.
    NotRendered,
    /// No page came from a server.
    NoTimings,
    /// Canonical or hreflang links name pages that were not read.
    UnreadAlternates,
    /// The site's error page is not known.
    NoProbe,
    /// Routes after `#` were not compared with the error page.
    UnprobedRoutes,
    /// It is no crawl of a list.
    NoList,
    /// No older version of the site was given.
    NoOldSite,
    /// Some addresses of the older version were not compared.
    OldAddresses,
    /// An audit of the user's own could not be read or run.
    FailedAudit,
}

/// Who is told of a gap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    /// Part of the site is unknown, which bears on any audit.
    EveryAudit,
    /// Every verdict and summary mentions it, but it bears only on the audits that name it.
    EveryVerdict,
    /// The audits that name it, and a summary of the whole crawl.
    Summary,
    /// Only the audits that name it, since most crawls have this gap.
    NamingAudits,
    /// Only whoever asks for the audit that needs it. That audit is for another kind of crawl.
    OneAudit,
}

type Detect = fn(&Facts<'_>) -> Detected;

/// Each kind in the order in which gaps are told: the evidence that it lacks, as audits' headers
/// name it after `Needs:` and `Uses:`, its audience, and how to detect it.
#[rustfmt::skip]
pub(super) const KINDS: &[(GapKind, &str, Audience, Detect)] = &[
    (GapKind::Imported, "requests", Audience::Summary, pages::imported_pages),
    (GapKind::Unfinished, "whole crawl", Audience::EveryAudit, pages::early_ending),
    (GapKind::OlderFormat, "current format", Audience::EveryAudit, pages::older_format),
    (GapKind::UnfollowedLinks, "followed links", Audience::EveryAudit, pages::unfollowed_links),
    (GapKind::FaultyList, "whole list", Audience::EveryAudit, pages::faulty_list),
    (GapKind::ScriptShells, "scripts", Audience::EveryAudit, pages::script_shells),
    (GapKind::ScriptErrors, "working scripts", Audience::EveryAudit, pages::troubled_pages),
    (GapKind::Skipped, "every address", Audience::EveryAudit, pages::skipped_addresses),
    (GapKind::AbandonedHosts, "answering hosts", Audience::EveryAudit, pages::abandoned_hosts),
    (GapKind::RateLimited, "patient hosts", Audience::EveryAudit, pages::rate_limits),
    (GapKind::Firewall, "unguarded hosts", Audience::EveryAudit, pages::firewalls),
    (GapKind::LoginForms, "public pages", Audience::EveryAudit, pages::login_forms),
    (GapKind::OnePage, "distinct pages", Audience::EveryAudit, pages::one_page),
    (GapKind::Symlinks, "files inside the folder", Audience::EveryAudit, pages::unfollowed_symlinks),
    (GapKind::PassedOver, "every document", Audience::EveryVerdict, pages::passed_over),
    (GapKind::MalformedMdx, "valid MDX", Audience::EveryAudit, pages::malformed_mdx),
    (GapKind::ForeignCanonicals, "published address", Audience::EveryAudit, evidence::foreign_canonicals),
    (GapKind::UnreadSitemap, "readable sitemap", Audience::EveryAudit, pages::unread_sitemap),
    (GapKind::NotIndexable, "indexable pages", Audience::EveryVerdict, evidence::not_indexable),
    (GapKind::NoStartPage, "start page", Audience::NamingAudits, evidence::no_start_page),
    (GapKind::OtherHosts, "other hosts", Audience::Summary, links::unasked_hosts),
    (GapKind::RefusedByHosts, "answers of other hosts", Audience::Summary, links::refusing_hosts),
    (GapKind::CatchAllRule, "own files", Audience::Summary, links::caught_addresses),
    (GapKind::GitHubPages, "pages of GitHub", Audience::Summary, links::github_pages),
    (GapKind::BuiltSiteAddresses, "built site", Audience::Summary, links::built_site_addresses),
    (GapKind::ReusedResponses, "fresh answers", Audience::Summary, links::reused_responses),
    (GapKind::ExternalAnchors, "anchors of other sites", Audience::Summary, links::unread_anchors),
    (GapKind::ScriptedAnchors, "written anchors", Audience::Summary, links::scripted_anchors),
    (GapKind::DocumentAnchors, "anchors of documents", Audience::Summary, links::unread_documents),
    (GapKind::SoftErrors, "real pages", Audience::NamingAudits, links::soft_errors),
    (GapKind::NoSitemap, "sitemap", Audience::NamingAudits, evidence::no_sitemap),
    (GapKind::NoBaseUrl, "own address", Audience::NamingAudits, evidence::no_base_url),
    (GapKind::NotRendered, "rendering", Audience::NamingAudits, evidence::no_rendering),
    (GapKind::NoTimings, "timings", Audience::NamingAudits, evidence::no_timings),
    (GapKind::UnreadAlternates, "named pages", Audience::NamingAudits, evidence::unread_named_pages),
    (GapKind::NoProbe, "probe", Audience::NamingAudits, evidence::no_probe),
    (GapKind::UnprobedRoutes, "probed routes", Audience::NamingAudits, evidence::unprobed_routes),
    (GapKind::NoList, "list", Audience::OneAudit, evidence::no_list),
    (GapKind::NoOldSite, "old site", Audience::OneAudit, evidence::no_old_site),
];

impl GapKind {
    /// Whether a crawl has a gap of this kind.
    pub(in crate::audit) fn is_in(self, facts: &Facts<'_>) -> rusqlite::Result<bool> {
        let kind = KINDS.iter().find(|(kind, ..)| *kind == self);
        kind.map_or(Ok(false), |(.., detect)| Ok(detect(facts)?.is_some()))
    }

    pub(in crate::audit) fn evidence_names() -> impl Iterator<Item = (&'static str, Self)> {
        KINDS.iter().map(|&(kind, name, ..)| (name, kind))
    }
}
