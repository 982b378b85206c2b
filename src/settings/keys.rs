//! The keys that a settings file may hold.
//!
//! The file may have come with a stranger's repository. So a flag is listed here only if it sends
//! no secret, runs no program, lifts no guard and writes no file. A new flag is refused until then.

/// Each section's keys, with spaces between. All are flags but `sources`, `audits` and `ignore`.
const ALLOWED: [(&str, &str); 3] = [
    (
        "crawl",
        "sources list depth max-pages scope include exclude max-variants strip-param \
         check-external check-external-anchors recheck-after probe-404 max-body read wait-for \
         content ignore-text extract base-url clean-urls concurrency rate timeout retries \
         user-agent ignore-robots no-sitemaps keep-history",
    ),
    ("check", "audits ignore source-dir baseline warn ignore-target ignore-page format limit raw"),
    ("search", "rank in snippets format limit raw"),
];

pub(crate) fn of(section: &str) -> impl Iterator<Item = &'static str> {
    let keys = ALLOWED.into_iter().find(|(name, _)| *name == section);
    keys.map_or("", |(_, keys)| keys).split_whitespace()
}
