//! Relates a folder or a preview server to the address at which its site is published.

use url::{Position, Url};

use crate::page::{self, Document, Headers, NameCache, Namer, Page, Selectors};
use crate::site::scope::{HostKey, Prefix};
use crate::site::{Preview, paths, urls};

/// An HTML page whose links are whole addresses.
pub(super) fn read_page(url: &Url, bytes: &[u8], content_type: &str) -> Option<Page> {
    let document = Document { bytes, url, content_type, headers: &Headers::default() };
    let cache = NameCache::default().into();
    page::parse(&document, &Selectors::default(), Namer::new(&String::from, &cache)).ok()
}

/// Where a folder is published, by the canonical of its index page. `index_of` reads the index page
/// of a subfolder, or of the root for "".
pub(super) fn of_folder(index_of: impl Fn(&str) -> Option<Page>) -> Option<Url> {
    let named_folder = |page: &Page| {
        let canonical = paths::visitor_path(page.canonical.as_deref()?, false);
        urls::folder(canonical).filter(|_| canonical.ends_with('/'))
    };
    let home = index_of("")?;
    let folder = named_folder(&home)?;
    // The home page may stand for a subfolder, such as that of a language or of the latest version.
    let path = folder.path();
    let above =
        path.match_indices('/').map(|(slash, _)| path.split_at(slash + 1)).find(|(_, rest)| {
            !rest.is_empty()
                && index_of(&paths::decode(rest))
                    .is_some_and(|page| named_folder(&page).is_none_or(|named| named == folder))
        });
    match above {
        Some((above, _)) => folder.join(above).ok(),
        None => (!home.forwards).then_some(folder),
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
