//! What one origin's robots.txt allows, by RFC 9309.

use std::time::Duration;

use robotxt::Robots;
use url::Url;

use crate::crawl::source::Reply;
use crate::page::address::{self, Resolved};
use crate::resource::{ErrorKind, Failure};

const TOKEN: &str = "crawlite";
pub(super) const MAX_BYTES: u64 = robotxt::BYTE_LIMIT as u64;
pub(super) const MAX_REDIRECTS: usize = 5;

pub(super) enum Rules {
    AllowAll,
    Parsed {
        robots: Robots,
        sitemaps: Vec<Url>,
    },
    /// The file failed for now, which forbids everything.
    Down(String),
    /// The host cannot be reached at all, so its addresses need no try of their own.
    Unreachable(Failure),
}

impl Rules {
    /// `is_own` is false if redirects led to another origin.
    pub(super) fn from_reply(url: &Url, reply: Reply, is_own: bool) -> Self {
        match (reply.body, &reply.resource.failure) {
            (Some(body), _) => Self::Parsed {
                robots: Robots::parse(&body.bytes, TOKEN),
                sitemaps: sitemaps(url, &body.bytes),
            },
            (None, Some(failure))
                if is_own
                    && matches!(
                        failure.kind,
                        ErrorKind::Dns | ErrorKind::Connect | ErrorKind::Tls
                    ) =>
            {
                Self::Unreachable(failure.clone())
            }
            (None, _) if reply.resource.fails_for_now() => Self::Down(reply.resource.describe()),
            (None, _) => Self::AllowAll,
        }
    }

    pub(super) fn refusal(&self, url: &Url, is_external: bool) -> Option<Failure> {
        match self {
            Self::Parsed { robots, .. } if !robots.is_url_allowed(url) => {
                Some(Failure::new(ErrorKind::Robots, "robots.txt forbids it"))
            }
            // Another host that fails as a whole has to show as a broken link, so it is tried.
            Self::Down(cause) if !is_external => Some(Failure::new(
                ErrorKind::RobotsDown,
                format!("robots.txt {cause}, which forbids all requests"),
            )),
            Self::Unreachable(failure) => Some(failure.clone()),
            _ => None,
        }
    }

    pub(super) fn crawl_delay(&self) -> Option<Duration> {
        match self {
            Self::Parsed { robots, .. } => robots.crawl_delay(),
            _ => None,
        }
    }

    pub(super) fn sitemaps(&self) -> &[Url] {
        match self {
            Self::Parsed { sitemaps, .. } => sitemaps,
            _ => &[],
        }
    }
}

/// The `Sitemap` lines. The parser has them too, but drops the many that are relative.
fn sitemaps(base: &Url, file: &[u8]) -> Vec<Url> {
    let location = |line: &str| {
        let (key, value) = line.split('#').next()?.split_once(':')?;
        let is_sitemap = key.trim().eq_ignore_ascii_case("sitemap") && !value.trim().is_empty();
        match is_sitemap.then(|| address::resolve(base, value))? {
            Resolved::Web(url) => Some(url),
            _ => None,
        }
    };
    encoding_rs::UTF_8.decode(file).0.split(['\n', '\r']).filter_map(location).collect()
}
