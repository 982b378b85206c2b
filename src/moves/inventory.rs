//! The addresses that the old site has published, and those of the new site that can succeed them.

use hashbrown::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::responses::Responses;
use crate::crawl::Look;
use crate::query::root::Root;
use crate::site::{Address, paths};
use crate::{Database, Error};

/// A page or a linked file of the old site.
pub(super) struct OldAddress {
    /// As the old crawl has it.
    pub(super) stored: String,
    /// As the new crawl has it, or would have it.
    pub(super) address: String,
    /// How a visitor asks for it, from the site's root.
    pub(super) reference: String,
    /// The name of a file has no room for a query. So if the new site is a folder, an address with
    /// one stays whole, and this is the file and the query that it asks for.
    pub(super) query: Option<(String, String)>,
    pub(super) look: Look,
    /// `None` for a page.
    pub(super) file: Option<LinkedFile>,
}

/// A file that is no page, and that a visitor can follow a link to.
pub(super) struct LinkedFile {
    pub(super) address: String,
    pub(super) bytes: Option<i64>,
    /// The text of a link to it.
    pub(super) text: String,
}

impl LinkedFile {
    /// In lower case.
    pub(super) fn name(&self) -> String {
        let path = paths::decode(Address::of(&self.address).path());
        path.rsplit('/').next().unwrap_or_default().to_lowercase()
    }
}

/// The pages that are meant to be visited: not `noindex`, no forwarding stub and no error page. On a
/// staging site every page says `noindex`, which then tells nothing.
const PUBLISHED: &str = "FROM Pages JOIN _PageFacts USING (Url)
    WHERE NOT Forwards AND Url NOT IN _ErrorPages
      AND (NOT Noindex OR NOT EXISTS (SELECT 1 FROM Pages JOIN _PageFacts USING (Url)
                                      WHERE NOT Noindex AND NOT Forwards AND Url NOT IN _ErrorPages))";
/// The pages that a site links to, and that failed when it was crawled. Their text is not known.
pub(super) const FAILED_PAGES: &str = "SELECT Url FROM _WithheldPages WHERE Url IN _FailingForNow AND Url NOT IN (SELECT Url FROM Pages)";
/// Whether a page is a copy of the one that it names as canonical.
const IS_COPY: &str = "coalesce(Canonical <> Url AND Canonical IN (
                           SELECT Url FROM _PageFacts WHERE NOT Forwards), 0)";

/// The old site's pages and linked files, and how many pages lie where the new site cannot have them.
pub(super) fn old_addresses(
    old: &Database,
    new: &Database,
    responses: &Responses,
) -> Result<(Vec<OldAddress>, usize), Error> {
    // A copy with a query, such as `?replytocom=7`, is no address of its own.
    let query = format!(
        "SELECT Url, Title, TextHash {PUBLISHED} AND NOT (Url GLOB 'http*://*[?]*' AND {IS_COPY})
         UNION ALL SELECT Url, NULL, NULL FROM ({FAILED_PAGES}) ORDER BY 1"
    );
    let page = |(page, title, text_hash)| (page, Look { title, text_hash }, None);
    let pages = old.rows(&query)?.into_iter().map(page);
    let files = linked_files(old)?
        .into_iter()
        .map(|file| (file.address.clone(), Look::default(), Some(file)));

    let (old_root, new_root) = (old.root()?, new.root()?);
    let (mut found, mut seen, mut outside) = (Vec::new(), HashSet::new(), 0);
    for (stored, look, file) in pages.chain(files) {
        let reference = match new_root.has_many_hosts() {
            // The new site has several hosts, and which stands for the old one cannot be known.
            true => Some(stored.clone()),
            false => old_root.reference_to(&stored),
        };
        let address = reference.as_ref().and_then(|it| address_in(&new_root, responses, it));
        let Some((reference, mut address)) = reference.zip(address) else {
            outside += usize::from(file.is_none());
            continue;
        };
        let query = reference.split_once('?').filter(|_| new_root.is_folder);
        let query = query
            .map(|(_, query)| (std::mem::replace(&mut address, stored.clone()), query.to_owned()));
        if seen.insert(address.clone()) {
            found.push(OldAddress { stored, address, reference, query, look, file });
        }
    }
    Ok((found, outside))
}

/// The address of the new site that a visitor reaches with a reference from its root. For a folder,
/// that leaves out the query. `None` if the folder cannot have it.
pub(super) fn address_in(root: &Root, responses: &Responses, reference: &str) -> Option<String> {
    if !root.is_folder {
        return root.url_of(reference).map(String::from);
    }
    let (reference, route) = reference.split_at(reference.find('#').unwrap_or(reference.len()));
    let is_inside = !reference.starts_with('/') && !Address::of(reference).is_web();
    let name = paths::requested_name(reference.split('?').next().filter(|_| is_inside)?);
    let file = paths::find_file(&name, root.clean_urls, |file| responses.works(file));
    Some(file.unwrap_or_else(|| paths::missing_file(&name)) + route)
}

/// The pages that can succeed an old one.
pub(super) fn new_pages(new: &Database) -> Result<Vec<String>, Error> {
    new.column(&format!("SELECT Url {PUBLISHED} AND NOT {IS_COPY} ORDER BY Url"))
}

/// Those below the site's root. Images, scripts and styles are left out unless a link leads to
/// them, since a build renames them at will.
pub(super) fn linked_files(database: &Database) -> Result<Vec<LinkedFile>, Error> {
    let query = "SELECT * FROM (
                     SELECT Url, Bytes, (SELECT MAX(Text) FROM LinkDetails
                                         WHERE Target = Resources.Url AND Kind = 'link') AS Text
                     FROM Resources
                     WHERE Status = 200 AND Url NOT IN (SELECT Url FROM Pages) AND Url NOT IN _CaughtAddresses
                       AND coalesce(ContentType, '') NOT LIKE '%html%')
                 WHERE Text NOT NULL ORDER BY Url";
    let file = |(address, bytes, text)| LinkedFile { address, bytes, text };
    let mut files = Vec::from_iter(database.rows(query)?.into_iter().map(file));
    let root = database.root()?;
    let is_below = |reference: String| {
        !reference.starts_with('/')
            && !reference.starts_with("../")
            && !Address::of(&reference).is_web()
    };
    files.retain(|file| root.reference_to(&file.address).is_some_and(is_below));
    Ok(files)
}

/// The files of a built site's folder that have one of these names in lower case. Until the links to a
/// file that has moved are fixed, no crawl meets it.
pub(super) fn files_named(folder: &str, names: &HashSet<String>) -> Vec<LinkedFile> {
    let is_published = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let file = |entry: DirEntry| {
        names.get(&entry.file_name().to_str()?.to_lowercase())?;
        let bytes = entry.metadata().ok().filter(|it| it.is_file())?.len().try_into().ok();
        let path = entry.path().strip_prefix(folder).ok()?.to_str()?;
        let address = path.replace(std::path::MAIN_SEPARATOR, "/");
        Some(LinkedFile { address, bytes, text: String::new() })
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.filter_entry(is_published).flatten().filter_map(file).collect()
}
