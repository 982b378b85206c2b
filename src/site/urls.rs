//! Small rules about parsed addresses.

use url::Url;

/// Parses a whole `http` or `https` address.
pub(crate) fn web(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(is_web)
}

/// Parses the address of a folder, such as `--base-url`. The result has a final slash and no
/// credentials. `None` if it has a query or a fragment.
pub(crate) fn folder(text: &str) -> Option<Url> {
    let url = web(&format!("{}/", text.trim_end_matches('/')))?;
    (url.query().is_none() && url.fragment().is_none()).then(|| bare(url))
}

pub(crate) fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Whether it has a `user@` or a `user:password@`.
pub(crate) fn has_login(url: &Url) -> bool {
    url.password().is_some() || !url.username().is_empty()
}

/// The address without its fragment and credentials.
pub(crate) fn bare(mut url: Url) -> Url {
    url.set_fragment(None);
    if has_login(&url) {
        // These fail only on addresses without a host.
        let _ = (url.set_password(None), url.set_username(""));
    }
    url
}

/// The address without the named parameters, in its query and after a `;` in its path. A name's
/// final `*` stands for any ending.
pub(crate) fn strip_params(mut url: Url, names: &[String]) -> Url {
    let is_stripped = |pair: &str| {
        let key = pair.split_once('=').map_or(pair, |(key, _)| key);
        names
            .iter()
            .any(|name| name.strip_suffix('*').map_or(key == name, |it| key.starts_with(it)))
    };
    if url.path().contains(';') {
        let strip = |segment: &str| {
            let parts = segment.split(';').enumerate();
            let kept = parts.filter(|&(at, part)| at == 0 || !is_stripped(part));
            kept.map(|(_, part)| part).collect::<Vec<_>>().join(";")
        };
        let path = url.path().split('/').map(strip).collect::<Vec<_>>().join("/");
        url.set_path(&path);
    }
    if let Some(query) = url.query().filter(|query| query.split('&').any(is_stripped)) {
        let kept = query.split('&').filter(|pair| !is_stripped(pair)).collect::<Vec<_>>().join("&");
        url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
    }
    url
}

/// An address with a fragment, unless that is empty.
pub(crate) fn with_fragment(address: String, fragment: &str) -> String {
    if fragment.is_empty() { address } else { format!("{address}#{fragment}") }
}
