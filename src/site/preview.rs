//! Moves addresses between a published site and its preview.

use serde::{Deserialize, Serialize};
use url::Url;

use super::scope::Prefix;

/// A server that shows a site before it is published elsewhere.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Preview {
    pub(crate) published: Url,
    /// The folder of the server that shows what is published there.
    pub(crate) root: Url,
}

impl Preview {
    /// A published address as the preview has it. Any other stays as it is.
    pub(crate) fn on_preview(&self, url: Url) -> Url {
        moved(url, &self.published, &self.root)
    }

    /// The inverse of [`Self::on_preview`].
    pub(crate) fn as_published(&self, url: Url) -> Url {
        moved(url, &self.root, &self.published)
    }
}

fn moved(url: Url, from: &Url, to: &Url) -> Url {
    let rest = Prefix::new(from.clone()).rest_or_own(&url);
    rest.and_then(|rest| Url::parse(&format!("{to}{rest}")).ok()).unwrap_or(url)
}
