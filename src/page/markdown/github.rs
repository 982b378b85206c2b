//! GitHub's own rules for anchors and links in a repository's documents.

use std::ops::Range;
use std::sync::LazyLock;

use hashbrown::HashMap;
use regex::Regex;

/// The pages that GitHub has for each repository, which `../../issues` and the like lead to.
const REPOSITORY_PAGES: &str = "actions archive blob branches commit commits compare contributors \
    discussions fork forks graphs issues labels milestone milestones network packages projects \
    pull pulls pulse raw releases security settings stargazers tags tree wiki workflows";

static NOT_IN_ANCHOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[^\w\- ]|\u{200d}").expect("a valid pattern"));
static BARE_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[\s(*_~])((?:https?://|www\.)\w[^\s<]*)").expect("a valid pattern")
});

/// Gives each heading of a document its anchor. A repeated one is numbered.
#[derive(Default, Clone)]
pub(in crate::page) struct HeadingAnchors {
    repeats: HashMap<String, u32>,
}

impl HeadingAnchors {
    pub(in crate::page) fn next(&mut self, heading: &str) -> String {
        let plain = NOT_IN_ANCHOR.replace_all(&heading.to_lowercase(), "").replace(' ', "-");
        let mut anchor = plain.clone();
        while self.repeats.contains_key(&anchor) {
            let repeats = self.repeats.entry_ref(&plain).or_default();
            *repeats += 1;
            anchor = format!("{plain}-{repeats}");
        }
        self.repeats.insert(anchor.clone(), 0);
        anchor
    }
}

/// The addresses in running text, without the punctuation that follows them.
pub(super) fn bare_addresses(text: &str) -> impl Iterator<Item = Range<usize>> {
    BARE_ADDRESS.captures_iter(text).filter_map(|found| found.get(1)).map(|found| {
        let mut address = found.as_str();
        let mut unopened =
            address.matches(')').count().saturating_sub(address.matches('(').count());
        loop {
            address =
                address.trim_end_matches(['?', '!', '.', ',', ':', ';', '*', '_', '~', '"', '\'']);
            match address.strip_suffix(')').filter(|_| unopened > 0) {
                Some(shorter) => (address, unopened) = (shorter, unopened - 1),
                None => return found.start()..found.start() + address.len(),
            }
        }
    })
}

/// Where a relative link leads that climbs out of the repository.
#[derive(Debug, PartialEq)]
pub(in crate::page) enum Outside {
    /// One of GitHub's pages, such as the issues.
    RepositoryPage,
    Nowhere,
}

/// `None` if the link stays inside. `depth` is how many folders below the top its document is.
pub(in crate::page) fn outside(href: &str, depth: usize) -> Option<Outside> {
    let mut segments = href.split(['/', '?', '#']).filter(|it| *it != ".").peekable();
    let climbs = std::iter::from_fn(|| segments.next_if_eq(&"..")).count();
    let is_known = |first: &str| REPOSITORY_PAGES.split(' ').any(|page| page == first);
    match climbs.saturating_sub(depth) {
        0 => None,
        2 if segments.next().is_none_or(|it| it.is_empty() || is_known(it)) => {
            Some(Outside::RepositoryPage)
        }
        _ => Some(Outside::Nowhere),
    }
}
