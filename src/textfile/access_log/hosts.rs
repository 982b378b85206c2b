//! Picks the requests for some of a log's virtual hosts.

use std::fmt;

use super::Request;

/// A logged host without its port or a final dot.
pub(crate) fn host_name(logged: &str) -> &str {
    let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
    logged
        .rsplit_once(':')
        .filter(|it| is_port(it.1))
        .map_or(logged, |it| it.0)
        .trim_end_matches('.')
}

/// The hosts whose requests are wanted. With none, all requests are.
#[derive(Clone, Default)]
pub(crate) struct Hosts(Vec<String>);

impl Hosts {
    /// From names with commas between them, which is also how this is displayed.
    pub(crate) fn listed(names: &str) -> Self {
        Self(names.split(',').filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }

    pub(crate) fn is_all(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn admit(&self, request: &Request<'_>) -> bool {
        self.is_all() || request.host.as_deref().is_some_and(|host| self.has(host_name(host)))
    }

    /// Whether these admit every request that `other` does.
    pub(crate) fn include(&self, other: &Self) -> bool {
        self.is_all() || (!other.is_all() && other.0.iter().all(|name| self.has(name)))
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|it| it.eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Hosts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.join(","))
    }
}
