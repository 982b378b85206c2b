//! `--scope` for archives, which may hold any number of hosts and by default keep them all.

use url::{Position, Url};

use crate::Error;
use crate::site::escapes::after_prefix;
use crate::site::scope::Prefix;
use crate::site::urls;

pub(super) struct Scope(Vec<Part>);

impl Scope {
    pub(super) fn parse(texts: &[String]) -> Result<Self, Error> {
        texts.iter().map(|text| Part::parse(text)).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.is_empty()
            || Url::parse(name).is_ok_and(|url| self.0.iter().any(|part| part.has(&url)))
    }
}

/// One value of `--scope`.
enum Part {
    Address(Prefix),
    /// On any host.
    Path(String),
}

impl Part {
    fn parse(text: &str) -> Result<Self, Error> {
        let is_path = text.starts_with('/');
        let whole = if is_path { format!("http://any{text}") } else { text.to_owned() };
        let remedy = "give a prefix like https://example.org/docs/ or /docs/";
        match urls::web(&whole).map(urls::bare) {
            Some(url) if is_path => Ok(Self::Path(url[Position::BeforePath..].to_owned())),
            Some(url) => Ok(Self::Address(Prefix::new(url))),
            None => Err(Error::option("--scope", remedy)),
        }
    }

    fn has(&self, url: &Url) -> bool {
        match self {
            Self::Address(prefix) => prefix.rest(url).is_some(),
            Self::Path(path) => after_prefix(&url[Position::BeforePath..], path).is_some(),
        }
    }
}
