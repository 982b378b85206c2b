//! Works out where a folder is published from its pages' canonical links, to suggest `--base-url`.

use hashbrown::HashMap;
use rusqlite::Connection;

use crate::site::{Address, paths};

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
    let file = paths::stem(Address::of(file).file()?, true);
    let mut base = paths::stem(canonical, true);
    for segment in file.rsplit_terminator('/') {
        let (above, last) = base.rsplit_once('/')?;
        base = (paths::decode(last) == segment).then_some(above)?;
    }
    Some(format!("{base}/"))
}
