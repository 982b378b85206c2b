//! Every page's main text as Markdown, in a file each or all in one, with links that work there.

mod names;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use hashbrown::HashMap;

use super::Exported;
use crate::counts::{counted, grouped};
use crate::page::fragment;
use crate::reading::markdown::{Linking, anchor, escape, escape_address};
use crate::reading::{Arrival, Article};
use crate::site::urls::with_fragment;
use crate::site::{Site, paths};
use crate::store::content::LinkAddress;
use crate::{Database, Error, whole_file};

/// The first line of each file, by which a later export knows that it may replace the file.
const SIGNATURE: &str = "<!-- Exported by crawlite -->\n";

/// The pages that have a text, the start pages first.
const PAGES: &str = "SELECT Url FROM PageText ORDER BY Url NOT IN _StartPages, Url";

impl Database {
    /// Writes each page to a Markdown file in a folder. It replaces only files that it has written.
    pub fn export_markdown_folder(&self, folder: impl AsRef<Path>) -> Result<Exported, Error> {
        let (folder, _snapshot) = (folder.as_ref(), self.snapshot()?);
        let book = Book::new(self, Files::OnePerPage)?;
        book.pages.iter().try_for_each(|page| check_path(folder, &page.file()))?;
        for page in &book.pages {
            let path = folder.join(page.file());
            let parent = path.parent().unwrap_or(folder);
            fs::create_dir_all(parent).map_err(|error| Error::write(parent, error))?;
            whole_file::write_text(
                &path,
                self.path(),
                &[SIGNATURE, &book.markdown(page)?].concat(),
            )?;
        }
        Ok(book.summary())
    }

    /// Writes all pages to one Markdown file. It too replaces only an earlier export.
    pub fn export_markdown(&self, path: impl AsRef<Path>) -> Result<Exported, Error> {
        let (path, _snapshot) = (path.as_ref(), self.snapshot()?);
        refuse_others_file(path)?;
        let book = Book::new(self, Files::One)?;
        whole_file::write(path, self.path(), |file| {
            let (mut out, cannot) = (BufWriter::new(file), |error| Error::write(path, error));
            for (number, page) in book.pages.iter().enumerate() {
                let before = if number == 0 { SIGNATURE } else { "\n___\n" };
                write!(out, "{before}{}", book.markdown(page)?).map_err(cannot)?;
            }
            out.flush().map_err(cannot)
        })?;
        Ok(book.summary())
    }
}

/// Refuses a file of a folder if its path is blocked by another file, or leads through a symbolic link.
fn check_path(folder: &Path, file: &str) -> Result<(), Error> {
    let path = folder.join(file);
    for part in path.ancestors().take(file.split('/').count()) {
        if part.is_symlink() || (part != path && part.is_file()) {
            let problem = "a symbolic link or a file is in the way; export to another folder";
            return Err(Error::write(part, problem));
        }
    }
    refuse_others_file(&path)
}

/// Most Markdown files are written by hand, so only an earlier export's may be replaced.
fn refuse_others_file(path: &Path) -> Result<(), Error> {
    if !path.is_file() && !path.is_dir() {
        return Ok(());
    }
    // Git may have changed the line end.
    let (signature, mut start) = (SIGNATURE.trim_end().as_bytes(), Vec::new());
    let read = |file: File| file.take(signature.len() as u64).read_to_end(&mut start);
    if File::open(path).and_then(read).is_ok() && (start.is_empty() || start == signature) {
        return Ok(());
    }
    Err(Error::write(
        path,
        "it exists, and crawlite did not write it; move it away, or export elsewhere",
    ))
}

#[derive(Clone, Copy, PartialEq)]
enum Files {
    OnePerPage,
    One,
}

struct ExportedPage {
    url: String,
    /// The path of its file without `.md`. In one file for all, its id.
    name: String,
    /// The fragments by which links lead into it, decoded.
    linked: BTreeSet<String>,
}

impl ExportedPage {
    fn file(&self) -> String {
        format!("{}.md", self.name)
    }
}

/// The pages to export, and the links between them.
struct Book<'a> {
    database: &'a Database,
    site: Site,
    files: Files,
    pages: Vec<ExportedPage>,
    /// Where each address leads that ends at one of the pages: that page's position, and any
    /// fragment that a redirect names.
    targets: HashMap<String, (usize, String)>,
    /// How many of the pages an earlier release has stored.
    plain_pages: usize,
    /// How many links and images have been written as text, for lack of an address.
    unlinked: Cell<usize>,
}

impl<'a> Book<'a> {
    fn new(database: &'a Database, files: Files) -> Result<Self, Error> {
        let mut arrivals: HashMap<String, Arrival> = HashMap::new();
        for url in database.column::<Vec<String>>("SELECT Url FROM _Addresses")? {
            arrivals.extend(database.follow(&url, "")?.map(|arrival| (url, arrival)));
        }
        let mut urls: Vec<String> = database.column(PAGES)?;
        urls.retain(|url| arrivals.get(url).is_none_or(|arrival| !arrival.was_forwarded));
        if urls.is_empty() {
            return Err(Error::Query("there are no pages with a text to export".to_owned()));
        }
        let positions: HashMap<&String, usize> = urls.iter().zip(0..).collect();
        let target = |(url, arrival): (String, Arrival)| {
            Some((url, (*positions.get(&arrival.url)?, arrival.fragment)))
        };
        let targets = arrivals.into_iter().filter_map(target).collect();
        let page = |(name, url)| ExportedPage { url, name, linked: BTreeSet::new() };
        let pages = names::of_pages(&urls).into_iter().zip(urls.clone()).map(page).collect();
        let (site, unlinked) = (database.site()?, Cell::new(0));
        let mut book = Self { database, site, files, pages, targets, plain_pages: 0, unlinked };
        book.read_links()?;
        Ok(book)
    }

    /// Finds the anchors that need an id. Most have no link, and would only clutter the text.
    fn read_links(&mut self) -> Result<(), Error> {
        for position in 0..self.pages.len() {
            let content = self.database.article(&self.pages[position].url)?.content;
            self.plain_pages += usize::from(!content.has_structure);
            for (address, _) in &content.references {
                if let LinkAddress::Crawled(url, fragment) = address
                    && let Some((target, Some(name))) = self.target(url, fragment)
                {
                    self.pages[target].linked.insert(name);
                }
            }
        }
        Ok(())
    }

    fn summary(&self) -> Exported {
        let plain = (self.plain_pages > 0).then(|| {
            let pages = counted(self.plain_pages, "page");
            format!("warning: {pages}: {}", self.database.refresh_advice())
        });
        let unlinked = (self.unlinked.get() > 0).then(|| {
            format!(
                "Links and images that lead to no page are only text, {} in all. To link them \
                 where the folder is published, crawl it with --base-url.",
                grouped(self.unlinked.get())
            )
        });
        Exported::new(
            counted(self.pages.len(), "page"),
            plain.into_iter().chain(unlinked).collect(),
        )
    }

    /// The position of the page that a link ends at, and the name that its fragment asks for.
    fn target(&self, url: &str, fragment: &str) -> Option<(usize, Option<String>)> {
        let (position, redirected) = self.targets.get(url)?;
        let fragment = if redirected.is_empty() { fragment } else { redirected };
        let name = Some(fragment::without_directives(fragment)).filter(|name| !name.is_empty());
        Some((*position, name.map(fragment::decode)))
    }

    /// The id of a page, or of a place in it. In a file of its own, a page needs none.
    fn id(&self, page: &ExportedPage, name: Option<&str>) -> String {
        match (self.files, name) {
            (Files::OnePerPage, name) => name.unwrap_or_default().to_owned(),
            (Files::One, None) => page.name.clone(),
            (Files::One, Some(name)) => format!("{}:{name}", page.name),
        }
    }

    /// What is not exported is linked where it is published, if that is known.
    fn address(&self, from: &ExportedPage, url: &str, fragment: &str) -> Option<String> {
        let Some((position, name)) = self.target(url, fragment) else {
            let published = self.site.published(url);
            self.unlinked.update(|count| count + usize::from(published.is_none()));
            return Some(with_fragment(published?, fragment));
        };
        let to = &self.pages[position];
        let file = match self.files {
            Files::OnePerPage => paths::relative(&from.name, &to.file()),
            Files::One => String::new(),
        };
        Some(with_fragment(file, &fragment::encode(&self.id(to, name.as_deref()))))
    }

    fn markdown(&self, page: &ExportedPage) -> Result<String, Error> {
        let article = self.database.article(&page.url)?;
        let (shown, mut ids) = (article.shown_anchors(), HashMap::<u32, Vec<String>>::new());
        let mut top_ids = Vec::from_iter(Some(self.id(page, None)).filter(|id| !id.is_empty()));
        for name in &page.linked {
            let names = fragment::possible_names(&fragment::encode(name), article.content.viewer);
            // A link to an anchor that is missing, or lies in a menu, leads to the top of the page.
            let number = names.iter().find_map(|name| shown.get(name.as_str()));
            let here = number.map_or(&mut top_ids, |&number| ids.entry(number).or_default());
            here.push(self.id(page, Some(name)));
        }
        let address = &|url: &str, fragment: &str| self.address(page, url, fragment);
        let text = article.markdown_with(&article.whole(), &Linking { address, ids });
        Ok(format!("\n{}\n{text}", self.header(&article, &top_ids)))
    }

    fn header(&self, article: &Article, ids: &[String]) -> String {
        let anchors = String::from_iter(ids.iter().map(|id| anchor(id)));
        let title = article.content.title.as_ref().map(|it| format!("Title: {}\\\n> ", escape(it)));
        let address = match self.site.published(&article.url) {
            Some(url) => format!("[{}]({})", escape(&url), escape_address(&url)),
            None => escape(&article.url),
        };
        format!("> {anchors}{}Address: {address}\n", title.unwrap_or_default())
    }
}
