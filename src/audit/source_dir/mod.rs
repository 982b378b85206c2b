//! Traces a link on a built page back to the line that its author wrote, for `--source-dir`.
//!
//! Generators rewrite both paths and links, each in its own way. So a line is named only if its file
//! is the page's source and it holds a link that says the same; what a theme adds gets no line.

mod comments;
mod links;
mod markdown;
pub(crate) mod route;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};
use regex::Regex;
use walkdir::{DirEntry, WalkDir};

pub(crate) use self::links::links_in_markdown;
use self::links::{Syntax, WrittenLink};
use self::route::Route;
use super::{FaultyLink, Location};
use crate::site::{Address, Site, paths};
use crate::{Database, Error, untrusted};

const MAX_DOCUMENT_BYTES: u64 = 32_000_000;
/// A built link is compared with this many of the written ones that are still unpaired.
const MAX_LINKS_COMPARED: usize = 100;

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

    /// Fills in `edit` for one page's links to one target. `is_only_page` says that no other page
    /// has such a link.
    pub(super) fn trace(&self, links: &mut [FaultyLink], is_only_page: bool) {
        let page = self.path_of(&links[0].page).to_owned();
        let documents = self.documents_of(&page);
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for link in links.iter_mut() {
            by_key.entry(key(&link.href)).or_default().push(link);
        }
        for (key, mut built) in by_key {
            let alike = self.links.get(&key).map_or(&[][..], Vec::as_slice);
            let of_document = |number: &usize| {
                let later = &alike[alike.partition_point(|it| it.0 < *number)..];
                &later[..later.partition_point(|it| it.0 == *number)]
            };
            let names_one = |written: &&[(usize, WrittenLink)]| {
                let is_built =
                    |it| built.iter().take(MAX_LINKS_COMPARED).any(|link| is_same_link(it, link));
                written.iter().take(MAX_LINKS_COMPARED).any(|it| is_built(&it.1))
            };
            if let Some(written) = only(documents.iter().map(of_document).filter(names_one)) {
                self.pair(written, &mut built);
            }
            built.sort_by_key(|link| !link.is_in_main_text);
            let mut taken = Vec::new();
            for link in built
                .into_iter()
                .filter(|link| is_only_page && link.edit.is_none())
                .take(MAX_LINKS_COMPARED)
            {
                link.edit = self.in_included_file(alike, link).filter(|line| !taken.contains(line));
                taken.extend(link.edit.clone());
            }
        }
        if links.iter().all(|link| link.edit.is_none()) {
            self.trace_copied_file(&page, links);
        }
    }

    /// Pairs a page's links with those of its document in order, each once, and the main text's before
    /// the menus'. So a theme's link gets a line only if the document has one to spare.
    ///
    /// The first round asks for the same text and an address that leads to the same place. A link that
    /// may be sample code comes last in each round.
    fn pair(&self, written: &[(usize, WrittenLink)], built: &mut [&mut FaultyLink]) {
        let mut unpaired = Vec::from_iter(written);
        unpaired.sort_by_key(|(_, link)| link.may_be_code);
        let mut unpaired = VecDeque::from(unpaired);
        let rounds = [(true, true), (true, false), (false, true), (false, false)];
        for in_main_text in [true, false] {
            for (needs_same_place, needs_same_text) in rounds {
                for link in built
                    .iter_mut()
                    .filter(|it| it.is_in_main_text == in_main_text && it.edit.is_none())
                {
                    let target = route::resolve(&link.page, &link.href).unwrap_or_default();
                    let found =
                        unpaired.iter().take(MAX_LINKS_COMPARED).position(|(number, written)| {
                            let file = &self.documents[*number].path;
                            (!needs_same_text || has_same_text(written, link))
                                && is_same_link(written, link)
                                && (!needs_same_place
                                    || route::is_made_into(&written.address, file, link, &target))
                        });
                    link.edit =
                        found.and_then(|at| unpaired.remove(at)).map(|found| self.location(found));
                }
            }
        }
    }

    /// For an included file, or a page with an address of its own choosing, the link has to be one
    /// of a kind in the folder. Another page's source is out, since a baseline or a rule may have
    /// dropped that page's own link.
    fn in_included_file(
        &self,
        alike: &[(usize, WrittenLink)],
        built: &FaultyLink,
    ) -> Option<Location> {
        let same = |(_, written): &&(usize, WrittenLink)| {
            !built.text.is_empty() && has_same_text(written, built) && is_same_link(written, built)
        };
        let found = only(alike.iter().filter(same)).filter(|it| !self.documents[it.0].has_page);
        found.map(|found| self.location(found))
    }

    fn location(&self, (number, link): &(usize, WrittenLink)) -> Location {
        Location { path: self.documents[*number].path.clone(), position: Some(link.position) }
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

    /// A stylesheet or an HTML file that the generator copied as it is.
    fn trace_copied_file(&self, page: &str, links: &mut [FaultyLink]) {
        let is_below = !Address::of(page).is_web() && !page.split('/').any(|it| it == "..");
        let path = self.folder.join(page);
        let bytes = (is_below && is_nearby(&self.folder, &path))
            .then(|| untrusted::read_file(&path, MAX_DOCUMENT_BYTES).ok());
        let Some(text) = bytes.flatten().and_then(|bytes| String::from_utf8(bytes).ok()) else {
            return;
        };
        let lines: Vec<&str> = text.lines().collect();
        for on_line in
            links.chunk_by_mut(|a, b| a.position.map(|it| it.line) == b.position.map(|it| it.line))
        {
            let FaultyLink { position, href, .. } = &on_line[0];
            let line = position.and_then(|position| lines.get(position.line as usize - 1));
            if line.is_some_and(|line| !href.is_empty() && line.contains(href)) {
                for link in on_line {
                    link.edit = Some(Location { path: path.clone(), position: link.position });
                }
            }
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

/// For two links with the same key. Where only the ends of their paths agree, their texts must too.
fn is_same_link(written: &WrittenLink, built: &FaultyLink) -> bool {
    let (written_route, built_route) =
        (Route::of_link(&written.address), Route::of_link(&built.href));
    written.address == built.href
        || (written_route == built_route && !Address::of(&written.address).is_web())
        || (written_route.ends_like(&built_route) && has_same_text(written, built))
}

/// Apart from markup and typographic quotes.
fn has_same_text(written: &WrittenLink, built: &FaultyLink) -> bool {
    let letters = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "");
    letters(&written.text) == letters(&built.text)
}

fn pattern(constant: &str) -> Regex {
    Regex::new(constant).expect("a constant pattern")
}

fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
