//! Applies `--scope` to archives. An archive may hold any number of hosts, so everything is in
//! scope by default, and a bare path such as `/docs/` applies to every host.

use url::{Position, Url};

use crate::Error;
use crate::site::escapes::after_prefix;
use crate::site::scope::Prefix;
use crate::site::urls;

pub(super) struct ArchiveScope(Vec<ScopeRule>);

impl ArchiveScope {
    pub(super) fn parse(texts: &[String]) -> Result<Self, Error> {
        texts.iter().map(|text| ScopeRule::parse(text)).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn contains(&self, address: &str) -> bool {
        self.0.is_empty()
            || Url::parse(address).is_ok_and(|url| self.0.iter().any(|rule| rule.contains(&url)))
    }
}

/// One value of `--scope`.
enum ScopeRule {
    Address(Prefix),
    PathOnAnyHost(String),
}

impl ScopeRule {
    fn parse(text: &str) -> Result<Self, Error> {
        let is_path = text.starts_with('/');
        // A bare path gets a dummy host, so that it is normalised as any address is.
        let absolute = if is_path { format!("http://any{text}") } else { text.to_owned() };
        let remedy = "give a prefix like https://example.org/docs/ or /docs/";
        match urls::web(&absolute).map(urls::bare) {
            Some(url) if is_path => Ok(Self::PathOnAnyHost(url[Position::BeforePath..].to_owned())),
            Some(url) => Ok(Self::Address(Prefix::new(url))),
            None => Err(Error::option("--scope", remedy)),
        }
    }

    fn contains(&self, url: &Url) -> bool {
        match self {
            Self::Address(prefix) => prefix.rest(url).is_some(),
            Self::PathOnAnyHost(path) => after_prefix(&url[Position::BeforePath..], path).is_some(),
        }
    }
}
