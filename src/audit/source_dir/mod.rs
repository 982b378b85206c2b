//! Traces a link on a built page back to the line that its author wrote, for `--source-dir`.
//!
//! Generators rewrite both paths and links, each in its own way. So a line is named only if its file
//! is the page's source and it holds a link that says the same; what a theme adds gets no line.
//!
//! This file reads the folder and finds each page's source. `trace.rs` pairs their links.

mod comments;
mod links;
mod markdown;
pub(crate) mod route;
mod trace;
mod written;

use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};
use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use self::links::Syntax;
pub(crate) use self::links::links_in_markdown;
use self::route::Route;
use self::written::WrittenLink;
use crate::site::{Address, Site, paths};
use crate::{Database, Error, untrusted};

const MAX_DOCUMENT_BYTES: u64 = 32_000_000;

/// The documents of a folder, and their links.
pub(crate) struct SourceDir {
    folder: PathBuf,
    /// What the addresses of a live site's pages begin with. Empty for a crawled folder.
    root_url: String,
    documents: Vec<Document>,
    /// The numbers of the documents, by the last segment of their route.
    documents_by_name: HashMap<String, Vec<usize>>,
    /// By the last segment and the fragment of their address, in the order of their documents.
    links: HashMap<(String, String), Vec<(usize, WrittenLink)>>,
    has_links_to_markdown: bool,
}

struct Document {
    path: PathBuf,
    route: Route,
    /// Whether a page of the site is evidently made from it, so that it is no mere part.
    has_page: bool,
    /// Whether that page has its very route, and not only one that ends alike.
    has_exact_page: bool,
}

impl SourceDir {
    /// A file that cannot be read is passed over, since its links then merely get no line.
    pub(super) fn read(folder: &Path, database: &Database, site: &Site) -> Result<Self, Error> {
        let mut source_dir = Self::read_documents(folder, site);
        let pages: Vec<String> = database.column("SELECT Url FROM Pages")?;
        for page in pages {
            if let Some(number) = only(source_dir.documents_of(source_dir.path_of(&page))) {
                let route = Route::of_file(Path::new(source_dir.path_of(&page)));
                let document = &mut source_dir.documents[number];
                document.has_page = true;
                document.has_exact_page |= document.route == route;
            }
        }
        Ok(source_dir)
    }

    fn read_documents(folder: &Path, site: &Site) -> Self {
        let start = site.starts.first().map(|it| &it.page).filter(|it| Address::of(it).is_web());
        let root_url = start.and_then(|it| it.rsplit_once('/')).unwrap_or_default().0.to_owned();
        let (mut documents, mut documents_by_name) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let mut all_links = HashMap::<_, Vec<_>>::new();
        // Each linked folder is entered once, since links to links multiply.
        let mut linked_folders = HashSet::new();
        let is_authored = |entry: &DirEntry| {
            let (name, path) = (entry.file_name().as_encoded_bytes(), entry.path());
            let mut may_follow = || {
                is_nearby(folder, path)
                    && (path.is_file() || linked_folders.insert(path.canonicalize().ok()))
            };
            let is_left_out = name.starts_with(b".") || name == b"node_modules";
            entry.depth() == 0 || (!is_left_out && (!entry.path_is_symlink() || may_follow()))
        };
        let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        for entry in
            entries.filter_entry(is_authored).flatten().filter(|it| it.file_type().is_file())
        {
            let path = entry.into_path();
            let Some(syntax) = Syntax::of(&path) else { continue };
            let Ok(bytes) = untrusted::read_file(&path, MAX_DOCUMENT_BYTES) else { continue };
            for link in links::find(&encoding_rs::UTF_8.decode(&bytes).0, syntax) {
                all_links.entry(key(&link.address)).or_default().push((documents.len(), link));
            }
            let route = Route::of_file(path.strip_prefix(folder).unwrap_or(&path));
            documents_by_name.entry_ref(route.name()).or_default().push(documents.len());
            documents.push(Document { path, route, has_page: false, has_exact_page: false });
        }
        let names_markdown = |(_, link): &(usize, WrittenLink)| {
            let path = link.address.split('#').next().unwrap_or_default();
            !Address::of(path).is_web() && Syntax::of(Path::new(path)).is_some()
        };
        let has_links_to_markdown = all_links.values().flatten().any(names_markdown);
        let (folder, links) = (folder.to_owned(), all_links);
        Self { folder, root_url, documents, documents_by_name, links, has_links_to_markdown }
    }

    /// The document that a page is made from, if only one can be, and it is no other page's.
    pub(crate) fn source_of(&self, page: &str) -> Option<&Path> {
        let page = self.path_of(page);
        let document = &self.documents[only(self.documents_of(page))?];
        let is_own = !document.has_exact_page || document.route == Route::of_file(Path::new(page));
        is_own.then_some(&document.path)
    }

    /// Whether the site's links name its Markdown files, which not every generator understands.
    pub(crate) fn has_links_to_markdown(&self) -> bool {
        self.has_links_to_markdown
    }

    fn path_of<'a>(&self, page: &'a str) -> &'a str {
        page.strip_prefix(&self.root_url).unwrap_or(page).trim_start_matches('/')
    }

    /// The documents that a page may have been made from.
    fn documents_of(&self, page: &str) -> Vec<usize> {
        let route = Route::of_file(Path::new(page));
        let named = self.documents_by_name.get(route.name()).into_iter().flatten().copied();
        let exact: Vec<usize> =
            named.clone().filter(|&it| self.documents[it].route == route).collect();
        match exact.is_empty() {
            true => named.filter(|&it| self.documents[it].route.ends_like(&route)).collect(),
            false => exact,
        }
    }
}

/// Whether a path in `folder` really is there or in the current folder, as a link to a project's
/// README is.
fn is_nearby(folder: &Path, path: &Path) -> bool {
    path.strip_prefix(folder).is_ok_and(|inside| untrusted::stays_inside(folder, inside))
        || untrusted::stays_inside(Path::new("."), path)
}

/// What stays of an address however a generator rewrites it.
fn key(address: &str) -> (String, String) {
    let fragment = address.split_once('#').unwrap_or_default().1;
    (Route::of_link(address).name().to_owned(), paths::decode(fragment))
}

fn pattern(constant: &str) -> Regex {
    Regex::new(constant).expect("a constant pattern")
}

fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
