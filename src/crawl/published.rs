//! Relates a folder or a preview server to the address at which its site is published.

use url::{Host, Position, Url};

use super::http::is_private;
use crate::page::Page;
use crate::site::scope::{HostKey, Prefix};
use crate::site::{Preview, paths, urls};

/// How many of the pages that a home page links to are read for a second opinion.
const MAX_PAGES_ASKED: usize = 5;

/// Where a folder is published, by the canonical of its index page. `page_at` reads the page for a
/// decoded path below the folder.
pub(super) fn of_folder(page_at: impl Fn(&str) -> Option<Page>) -> Option<Url> {
    let named_folder = |page: &Page| {
        let canonical = paths::visitor_path(page.canonical.as_deref()?, false);
        urls::folder(canonical).filter(|_| canonical.ends_with('/'))
    };
    let home = page_at("")?;
    // A development server's address is a mistake in the build, which `suspect-links` reports.
    let folder = named_folder(&home).filter(|folder| !is_local(folder))?;
    // The home page may stand for a subfolder, such as that of a language or of the latest version.
    let path = folder.path();
    let mut splits = path.match_indices('/').map(|(slash, _)| path.split_at(slash + 1));
    let is_home = |page: Page| named_folder(&page).is_none_or(|named| named == folder);
    if let Some((above, _)) = splits
        .find(|(_, rest)| !rest.is_empty() && page_at(&paths::decode(rest)).is_some_and(is_home))
    {
        return folder.join(above).ok();
    }
    // Or it has an address of its own, such as `/home/`, and the pages that it links to are at the top.
    let is_at_top = |path: &str| {
        let canonical = page_at(&paths::requested_name(path)).and_then(|page| page.canonical);
        let own = folder.join(path).ok().zip(canonical);
        own.is_some_and(|(url, canonical)| {
            paths::stem(url.as_str(), true) == paths::stem(&canonical, true)
        })
    };
    let from_root =
        home.links.iter().filter(|link| link.kind.is_hyperlink()).map(|link| link.href.as_str());
    let mut outside = from_root
        .filter(|href| href.starts_with('/') && !href.starts_with(path))
        .take(MAX_PAGES_ASKED);
    match outside.any(is_at_top) {
        true => folder.join("/").ok(),
        false => (!home.forwards).then_some(folder),
    }
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => is_private(address.into()),
        Some(Host::Ipv6(address)) => is_private(address.into()),
        _ => url.host_str().is_some_and(|name| name.rsplit('.').next() == Some("localhost")),
    }
}

/// Which folder of a server shows what is published at `base`. `None` if it is the published site.
///
/// `source` is the folder that the user named, and `start` its page with that page's canonical.
pub(super) fn preview(base: &Url, source: &Url, start: (&Url, Option<Url>)) -> Option<Preview> {
    let (page, canonical) = start;
    if HostKey::of(base).has(page) {
        return None;
    }
    let by_canonical = || {
        let below_base = paths::stem(Prefix::new(base.clone()).rest(canonical.as_ref()?)?, true);
        let above = paths::stem(page.path(), true).strip_suffix(below_base)?;
        (below_base.is_empty() || above.ends_with('/')).then_some(above)
    };
    let has_same_path = base.path() != "/" && source.path().starts_with(base.path());
    let path = by_canonical().unwrap_or(if has_same_path { base.path() } else { source.path() });
    let root = urls::folder(&format!("{}{path}", &page[..Position::BeforePath]))?;
    Some(Preview { published: base.clone(), root })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preview_shows_the_published_folder_where_the_start_pages_canonical_says() {
        let url = |text: &str| Url::parse("http://preview/").unwrap().join(text).unwrap();
        for (base, source, canonical, root) in [
            ("//site/docs/", "/", None, Some("/")),
            ("//site/docs/", "/docs/guide/", None, Some("/docs/")),
            ("//site/", "/pr-7/", None, Some("/pr-7/")),
            ("//site/", "/pr-7/", Some("//site/"), Some("/pr-7/")),
            ("//site/", "/pr-7/blog/", Some("//site/blog/index.html"), Some("/pr-7/")),
            ("//preview/", "/docs/", None, None),
        ] {
            let found = preview(&url(base), &url(source), (&url(source), canonical.map(url)));
            assert_eq!(found.map(|found| found.root), root.map(url), "{base} at {source}");
        }
    }
}
