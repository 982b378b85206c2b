//! The two forms of an address in a crawl's `Url` columns.

/// An address as a crawl stores it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Address<'a> {
    /// A whole `http` or `https` address, percent-encoded.
    Web(&'a str),
    /// A path in the crawled folder, such as `guide/index.html`. It is not encoded, so a `%`, `?`
    /// or `#` in it is part of a name.
    File(&'a str),
}

impl<'a> Address<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        match text.starts_with("https://") || text.starts_with("http://") {
            true => Self::Web(text),
            false => Self::File(text),
        }
    }

    pub(crate) fn is_web(self) -> bool {
        matches!(self, Self::Web(_))
    }

    pub(crate) fn file(self) -> Option<&'a str> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    /// The host and port of a web address.
    pub(crate) fn host(self) -> Option<&'a str> {
        if let Self::Web(url) = self { url.split('/').nth(2) } else { None }
    }

    /// The scheme, host and port of a web address, with the slash after them.
    pub(crate) fn origin(self) -> Option<&'a str> {
        let Self::Web(url) = self else { return None };
        url.match_indices('/').nth(2).map(|(slash, _)| &url[..=slash])
    }

    pub(crate) fn without_query(self) -> &'a str {
        match self {
            Self::Web(url) => url.split_once('?').map_or(url, |(before, _)| before),
            Self::File(file) => file,
        }
    }

    /// What follows the `?` of a web address.
    pub(crate) fn query(self) -> Option<&'a str> {
        if let Self::Web(url) = self { Some(url.split_once('?')?.1) } else { None }
    }

    /// The path below the host or the folder, without a first slash.
    pub(crate) fn path(self) -> &'a str {
        let origin = self.origin().unwrap_or_default();
        self.without_query().strip_prefix(origin).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_mark_begins_a_query_only_on_the_web() {
        let web = Address::of("https://example.org:8443/a/b?c=/d");
        assert_eq!((web.host(), web.path()), (Some("example.org:8443"), "a/b"));
        assert_eq!(web.origin(), Some("https://example.org:8443/"));
        let file = Address::of("a/why?.html");
        assert_eq!((file.host(), file.path()), (None, "a/why?.html"));
    }
}
