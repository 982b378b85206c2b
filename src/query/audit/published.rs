//! Works out where a folder is published from its pages' canonical links, to suggest `--base-url`.

use hashbrown::HashMap;
use percent_encoding::percent_decode_str;
use rusqlite::Connection;

use crate::site::Address;

/// The pages whose canonical is on another host.
pub(super) const FOREIGN_CANONICALS: &str =
    "Pages WHERE Canonical GLOB 'http*://*' AND URL_HOST(Canonical) IS NOT URL_HOST(Url)";

/// Where a folder is published, by what most of its pages' canonicals say.
pub(super) fn published_address(connection: &Connection) -> rusqlite::Result<Option<String>> {
    let mut votes = HashMap::<String, usize>::new();
    let mut pages =
        connection.prepare(&format!("SELECT Url, Canonical FROM {FOREIGN_CANONICALS}"))?;
    for page in pages.query_map([], |row| <(String, String)>::try_from(row))? {
        let (page, canonical) = page?;
        if let Some(base) = published_at(&page, &canonical) {
            *votes.entry(base).or_default() += 1;
        }
    }
    Ok(votes.into_iter().max_by(|a, b| (a.1, &b.0).cmp(&(b.1, &a.0))).map(|(base, _)| base))
}

/// The address of a folder's root, if a file's canonical address ends in the file's path.
fn published_at(file: &str, canonical: &str) -> Option<String> {
    if Address::of(file).is_web() {
        return None;
    }
    let path = |text: &str| {
        let text = text.strip_suffix("index.html").or(text.strip_suffix(".html")).unwrap_or(text);
        text.trim_end_matches('/').to_owned()
    };
    let (file, canonical) = (path(file), path(canonical));
    let mut base = canonical.as_str();
    for segment in file.rsplit_terminator('/') {
        let (above, last) = base.rsplit_once('/')?;
        base = (percent_decode_str(last).decode_utf8_lossy() == segment).then_some(above)?;
    }
    Some(format!("{base}/"))
}
