//! Tells a CMS's archive pages, which only list other pages, by their addresses.

use std::sync::LazyLock;

use regex::Regex;

static ARCHIVE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)
          ^ (https?://[^/]+)? /? ((blog | news | posts? | archives? | [a-z]{2}) /){0,2}
            ( (tags? | categor(y|ies) | authors?) (/[^/?]+)? | archives? | (19|20)\d\d (/\d\d){0,2} )
            (/ | /index[.]html)? $
        | (^|/) page/\d+ (/ | /index[.]html)? $
        | [?&] ((cat | tag | author | paged | replytocom) = | m=\d{4})";
    Regex::new(pattern).expect("a valid pattern")
});

/// Whether a page lists the posts of a tag, a category, an author or a date, or goes on with a list.
pub(crate) fn is_archive_address(url: &str) -> bool {
    ARCHIVE.is_match(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_is_told_from_the_posts_in_it() {
        for url in [
            "/tag/tea/",
            "tags/tea/index.html",
            "/2025/03/",
            "/author/ann/page/2",
            "/?cat=4",
            "https://a.example/de/blog/2025/",
        ] {
            assert!(is_archive_address(url), "{url}");
        }
        for url in [
            "/2025/03/tea/",
            "/category/tea/brewing/",
            "/archives/123",
            "/?p=4",
            "git-tag.html",
            "/api/tags/create",
            "/rfc/2045/",
            "/post?m=1",
        ] {
            assert!(!is_archive_address(url), "{url}");
        }
    }
}
