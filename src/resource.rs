//! What became of an address. The sources say it in these terms and the store keeps it, so that
//! neither has to know the other.

/// The most redirects in a row that are followed.
pub(crate) const MAX_REDIRECTS: u8 = 10;

/// A status with its name, such as `404 Not Found`.
pub(crate) fn status_text(status: u16) -> String {
    let reason =
        reqwest::StatusCode::from_u16(status).ok().and_then(|code| code.canonical_reason());
    reason.map_or(status.to_string(), |reason| format!("{status} {reason}"))
}

/// Why an address has no usable response. `as_str` is `Resources.ErrorKind`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    Dns,
    Connect,
    Tls,
    /// TLS failed over the server's certificate, which the user can choose to trust.
    Certificate,
    Timeout,
    Network,
    Unreadable,
    BadRedirect,
    RedirectLoop,
    Robots,
    /// robots.txt failed, which forbids everything until it is back.
    RobotsDown,
    RateLimited,
    /// A firewall's challenge, or the site's own 429, stands in for the real response.
    Blocked,
    /// Its host stopped answering, so it was not requested.
    GivenUp,
    Private,
    /// Requesting it might have ended the user's login.
    SignOut,
    /// A symbolic link leads out of the crawled folder.
    Symlink,
    /// MDX links to an address that only its built site has.
    BuiltSite,
    Excluded,
    Depth,
    MaxPages,
    Variants,
    Trap,
    Redirects,
    TooLarge,
    TooComplex,
    Encoding,
    /// The browser could not make a page of it.
    Render,
    /// A PDF that could not be read.
    Document,
}

impl ErrorKind {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Dns => "dns",
            Self::Connect => "connect",
            Self::Tls | Self::Certificate => "tls",
            Self::Timeout => "timeout",
            Self::Network => "network",
            Self::Unreadable => "unreadable",
            Self::BadRedirect => "bad-redirect",
            Self::RedirectLoop => "redirect-loop",
            Self::Robots | Self::RobotsDown => "robots",
            Self::RateLimited => "rate-limited",
            Self::Blocked => "blocked",
            Self::GivenUp => "given-up",
            Self::Private => "private",
            Self::SignOut => "sign-out",
            Self::Symlink => "symlink",
            Self::BuiltSite => "built-site",
            Self::Excluded => "excluded",
            Self::Depth => "depth",
            Self::MaxPages => "max-pages",
            Self::Variants => "variants",
            Self::Trap => "trap",
            Self::Redirects => "redirects",
            Self::TooLarge => "too-large",
            Self::TooComplex => "too-complex",
            Self::Encoding => "encoding",
            Self::Render => "render",
            Self::Document => "document",
        }
    }

    /// Whether the address was tried and did not answer.
    pub(crate) fn is_network(self) -> bool {
        use ErrorKind::*;
        matches!(self, Dns | Connect | Tls | Certificate | Timeout | Network | Unreadable)
    }

    /// Whether a visitor would meet the fault too, as opposed to a refusal of ours.
    pub(crate) fn is_broken(self) -> bool {
        self.is_network() || matches!(self, Self::BadRedirect | Self::RedirectLoop)
    }
}

/// Why an address has no usable response: a kind for programs, and a cause for people.
#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub(crate) kind: ErrorKind,
    pub(crate) cause: String,
}

impl Failure {
    pub(crate) fn new(kind: ErrorKind, cause: impl ToString) -> Self {
        Self { kind, cause: cause.to_string() }
    }
}

/// What a server gave to recognise a version of a page by.
#[derive(Debug, Clone, Default)]
pub(crate) struct Validators {
    pub(crate) etag: Option<String>,
    pub(crate) modified: Option<String>,
}

/// What an address is requested for.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    #[default]
    Status,
    Page,
    Stylesheet,
    /// A page that is not indexed, for the names that fragments can point at.
    Anchors,
}

/// The hashes that stand for a page or a stylesheet when its body is not at hand. All are 0 for a
/// page of format 1.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    /// Of the response headers that shape its rows.
    pub(crate) headers_hash: u64,
    /// Of its whole `Content-Type` header.
    pub(crate) type_hash: u32,
    pub(crate) likeness: Likeness,
}

/// What a document has in common with its copies at other addresses.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Likeness {
    /// How many of its links lead somewhere else when it is served at another address.
    pub(crate) relative_links: u32,
    /// Of those links as written.
    pub(crate) links_hash: u32,
    /// Of its text, less what looks like a random token.
    pub(crate) text_hash: u32,
}

/// The response for one address.
#[derive(Debug, Clone, Default)]
pub(crate) struct Resource {
    pub(crate) status: Option<u16>,
    pub(crate) content_type: Option<String>,
    pub(crate) bytes: Option<u64>,
    pub(crate) millis: Option<u32>,
    pub(crate) redirect: Option<String>,
    /// What follows `#` in the redirect's `Location`. It replaces the fragment of the link.
    pub(crate) redirect_fragment: Option<String>,
    pub(crate) failure: Option<Failure>,
    /// On another host, whose refusal of robots says nothing about the link.
    pub(crate) is_external: bool,
    /// Whether a rule of `_redirects` gave this response, and would give it for any path.
    pub(crate) is_catch_all: bool,
    pub(crate) lookalike: Option<Lookalike>,
}

/// What a folder has in place of a missing file.
#[derive(Debug, Clone)]
pub(crate) enum Lookalike {
    /// This file, whose name differs only in letter case, or in a slash for a backslash.
    OtherCase(String),
    /// A file that the link would reach if the folder were published under `prefix`, which is empty
    /// or ends in a slash.
    PublishedOtherwise { prefix: String, needs_clean_urls: bool },
}

impl Resource {
    pub(crate) fn failed(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }

    /// Says whose host has sent this response. The site's own 429 tells nothing about the address.
    pub(crate) fn set_external(&mut self, is_external: bool) {
        self.is_external = is_external;
        if self.status == Some(429) && !is_external {
            let cause = "the site limits the rate of requests (429); crawl with a lower --rate";
            self.failure.get_or_insert(Failure::new(ErrorKind::Blocked, cause));
        }
    }

    pub(crate) fn failed_with(&self, kind: ErrorKind) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.kind == kind)
    }

    pub(crate) fn is_broken(&self) -> bool {
        match (&self.failure, self.status) {
            (Some(failure), _) => failure.kind.is_broken(),
            (None, Some(401 | 403 | 429 | 999)) => !self.is_external,
            (None, status) => status >= Some(400),
        }
    }

    /// Whether the server will not say what is at the address.
    pub(crate) fn is_refused(&self) -> bool {
        matches!(self.status, Some(401 | 403))
    }

    /// Whether the address may well work again, so that what is stored of it is worth keeping.
    pub(crate) fn fails_for_now(&self) -> bool {
        match &self.failure {
            Some(Failure {
                kind:
                    ErrorKind::RobotsDown
                    | ErrorKind::RateLimited
                    | ErrorKind::Blocked
                    | ErrorKind::GivenUp
                    | ErrorKind::Render
                    | ErrorKind::Document,
                ..
            }) => true,
            Some(failure) => failure.kind.is_network(),
            None => matches!(self.status, Some(408 | 429 | 500..=599)),
        }
    }

    /// Why the address is no page, as the end of a sentence that begins with the address.
    pub(crate) fn describe(&self) -> String {
        match (&self.failure, self.status) {
            (Some(failure), _) => format!("was not read: {}", failure.cause),
            (None, Some(200..=299)) => {
                let content_type = self.content_type.as_deref().unwrap_or("of no stated type");
                format!("is {content_type}, not an HTML page")
            }
            (None, status) => format!("answers with status {}", status.unwrap_or_default()),
        }
    }
}
