//! The parts of a crawl that are compared.

use serde::{Deserialize, Serialize};

/// What an address is to the site. Only `Other` addresses are not compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Other,
    /// A download or the like on the site's own host, which a page links to.
    File,
    /// An address of a `--list` that is no page.
    Listed,
    Page,
}

/// What a crawl knows of an address, but for a page's content.
#[derive(Debug)]
pub(crate) struct AddressState {
    pub(crate) url: String,
    pub(crate) role: Role,
    /// The HTTP status, or the network error. `None` if it was not requested.
    pub(crate) status: Option<String>,
    /// False if a limit, a filter, a firewall or the like kept the crawl from seeing what is there.
    pub(crate) is_answered: bool,
    /// The size of a file, unless a server may compress or generate files of its type.
    pub(crate) bytes: Option<i64>,
    /// Where a listed address redirects.
    pub(crate) landing: Option<Landing>,
}

/// The end of a chain of redirects.
#[derive(Debug)]
pub(crate) struct Landing {
    /// The status of each redirect, as in `301 then 302`.
    pub(crate) hops: String,
    pub(crate) url: String,
    pub(crate) fragment: Option<String>,
    pub(crate) status: Option<String>,
}

/// An address, and a fragment that may be empty.
pub(crate) type Link = (String, String);

/// A page without its menus. An unfinished refresh stores it, so its layout is part of the format.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PageState {
    /// Of the bytes that it was read from.
    pub(crate) body_hash: Option<i64>,
    pub(crate) title: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) lang: Option<String>,
    pub(crate) canonical: Option<String>,
    pub(crate) is_indexable: bool,
    pub(crate) is_noindex_or_forwarding: bool,
    /// The names and values of `PageMeta`.
    pub(crate) meta: Vec<(String, String)>,
    /// Those of `Fields`.
    pub(crate) fields: Vec<(String, String)>,
    pub(crate) main_text: String,
    /// The hyperlinks of the main text, and where the page forwards. Sorted, and each once.
    pub(crate) links: Vec<Link>,
    /// The anchors of the main text, likewise.
    pub(crate) anchors: Vec<String>,
    /// Set if this page or the one that it is compared with is of an older format.
    pub(crate) whole: Option<WholePage>,
}

/// A page with its menus. An older release drew the main text's bounds elsewhere, and did not store
/// which links are inside them. So a difference then counts only if the whole pages have it too.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WholePage {
    /// Without the title.
    pub(crate) text: String,
    /// Without their fragments.
    pub(crate) links: Vec<Link>,
}
