//! Tells from what the user typed which kind of source is meant.

use std::path::{Component, Path, PathBuf};

use url::Url;

use super::{CrawlOptions, folder};
use crate::Error;
use crate::options::AddressList;
use crate::page::{DocumentKind, Format, Logins};
use crate::site::{Site, SiteKind, paths, urls};
use crate::sort::IndirectSort;
use crate::store::LIST_SOURCE;

/// The sources of one crawl, which are all of one kind.
pub(super) enum Sources {
    /// With their credentials, if any.
    Web(Vec<Url>),
    Folder(PathBuf),
    /// Markdown files, or else pages in one folder.
    Files(Vec<PathBuf>),
    Archives(Vec<PathBuf>),
    List(AddressList),
}

impl Sources {
    /// A header without its quotes spills into the sources, so when there are headers one that is
    /// neither an address nor a file may be a secret, and the error only counts to it.
    pub(super) fn parse(typed: &[impl AsRef<str>], options: &CrawlOptions) -> Result<Self, Error> {
        match (&options.list, typed) {
            (Some(list), []) => return Ok(Self::List(list.clone())),
            (Some(_), _) => {
                return Err(Error::option("--list", "give a list or sources, not both"));
            }
            (None, _) => {}
        }
        let has_headers = !options.headers.is_empty();
        let is_stray = |text: &str| {
            !text
                .split_once("://")
                .is_some_and(|(scheme, _)| scheme.chars().all(char::is_alphabetic))
                && !Path::new(text).exists()
        };
        if let Some(at) = typed.iter().position(|it| has_headers && is_stray(it.as_ref())) {
            let problem = "it is no URL, file or folder, and is not shown since it may be part of a \
                           header; begin a URL with https://, and quote each header: -H 'Name: value'";
            return Err(Error::source(format!("source {}", at + 1), problem));
        }
        let mut all = None;
        for text in typed.iter().map(AsRef::as_ref) {
            all = Some(match (all, Self::one(text, &options.read)?) {
                (None, one) => one,
                (Some(Self::Web(urls)), Self::Web(url)) => Self::Web([urls, url].concat()),
                (Some(Self::Archives(paths)), Self::Archives(path)) => {
                    Self::Archives([paths, path].concat())
                }
                (Some(Self::Files(mut paths)), Self::Files(path)) => {
                    paths.extend(path);
                    Self::Files(paths)
                }
                _ => return Err(mismatch(without_credentials(text))),
            });
        }
        if let Some(Self::Files(paths)) = &all
            && !paths.iter().all(folder::is_markdown)
            && let Some(stray) = paths.iter().position(|path| path.parent() != paths[0].parent())
        {
            return Err(mismatch(typed[stray].as_ref().to_owned()));
        }
        all.ok_or_else(|| {
            Error::option("SOURCE", "name a folder, an HTML file, a URL or a WARC archive")
        })
    }

    fn one(text: &str, read: &[DocumentKind]) -> Result<Self, Error> {
        if !text.contains("://") {
            return Self::path(Path::new(text), read);
        }
        let fail = |problem: String| Error::source(without_credentials(text), problem);
        match Url::parse(text) {
            Ok(url) if urls::is_web(&url) => Ok(Self::Web(vec![url])),
            Ok(url) => match url.to_file_path() {
                Ok(path) if url.scheme() == "file" => Self::path(&path, read),
                _ => Err(fail("only http and https addresses can be crawled".to_owned())),
            },
            Err(error) => {
                Err(fail(format!("{error}; write an address like https://example.org/docs/")))
            }
        }
    }

    fn path(path: &Path, read: &[DocumentKind]) -> Result<Self, Error> {
        let typed = without_credentials(&path.to_string_lossy());
        let real = path.canonicalize().map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound if looks_like_a_host(&typed) => Error::source(
                &typed,
                format!("no such file or folder; for a web site, write https://{typed}"),
            ),
            std::io::ErrorKind::NotFound => {
                Error::source(&typed, "no such file or folder; check its spelling")
            }
            _ => Error::source(&typed, error.to_string()),
        })?;
        if real.is_dir() {
            // A link such as `current` is kept, so that a refresh goes where it points by then.
            let as_typed =
                std::path::absolute(path).ok().map(|it| it.components().collect::<PathBuf>());
            let climbs = path.components().any(|part| part == Component::ParentDir);
            return Ok(Self::Folder(as_typed.filter(|_| !climbs).unwrap_or(real)));
        }
        let name = path.file_name().unwrap_or_default();
        let lower = name.to_string_lossy().to_lowercase();
        if crate::unpack::plain_name(&lower).ends_with(".warc") {
            Ok(Self::Archives(vec![real]))
        } else if lower.ends_with(".wacz") {
            Err(Error::source(typed, "it is a zip file; unzip it, and crawl archive/*.warc.gz"))
        } else if folder::is_page_name(&lower, read) || folder::is_markdown(name) {
            // A symbolic link stays in the folder where the user found it.
            let parent = Path::new(".").join(path.parent().unwrap_or(path)).canonicalize();
            Ok(Self::Files(vec![parent.map_or(real, |parent| parent.join(name))]))
        } else if let Some(flag) = Format::of_file_name(&lower).and_then(Format::flag) {
            Err(Error::source(typed, format!("it is not HTML; add {flag}")))
        } else {
            Err(Error::source(
                typed,
                "it is not a folder, an HTML file (.html, .htm, .xhtml), Markdown or an archive (.warc, \
                 .warc.gz, .warc.zst); if it is a list of addresses, put --list before it",
            ))
        }
    }

    /// Keeps the stored path of a folder, if the typed one leads to the same folder.
    pub(super) fn named_as(self, stored: &[String]) -> Self {
        match (&self, stored) {
            (Self::Folder(path), [old])
                if Path::new(old).canonicalize().ok() == path.canonicalize().ok() =>
            {
                Self::Folder(old.into())
            }
            _ => self,
        }
    }

    /// The options with what these sources imply: a Markdown file is to be read.
    pub(super) fn implied(&self, options: &CrawlOptions) -> CrawlOptions {
        let mut options = options.clone();
        if matches!(self, Self::Files(paths) if paths.iter().any(folder::is_markdown))
            && !options.reads_markdown()
        {
            options.read.push(DocumentKind::Markdown);
        }
        options
    }

    /// Where a built site says that it is published.
    pub(super) fn published_address(&self, options: &CrawlOptions) -> Option<Url> {
        let root = match self {
            Self::Folder(root) if !(options.reads_markdown() && folder::is_repository(root)) => {
                root
            }
            Self::Files(paths) if !paths.iter().all(folder::is_markdown) => {
                folder::root_of(paths, options)
            }
            _ => return None,
        };
        folder::published_address(root, options)
    }

    /// The site that these sources are, without its start pages.
    pub(super) fn site(&self, options: &CrawlOptions) -> Site {
        let (kind, folder) = match self {
            Self::Web(_) => (SiteKind::Web, None),
            Self::Folder(path) => (SiteKind::Folder, Some(path.as_path())),
            Self::Files(paths) => (SiteKind::Files, Some(folder::root_of(paths, options))),
            Self::Archives(_) => (SiteKind::Archive, None),
            Self::List(_) => (SiteKind::List, None),
        };
        let has_sitemap_file =
            matches!(self, Self::Folder(path) if path.join(paths::SITEMAP).is_file());
        Site { has_sitemap_file, ..options.site(kind, folder) }
    }

    pub(super) fn logins(&self) -> Logins {
        match self {
            Self::Web(urls) => Logins::of_sources(urls),
            Self::List(list) => Logins::of_sources(list.entries.iter().map(|entry| &entry.url)),
            Self::Folder(_) | Self::Files(_) | Self::Archives(_) => Logins::default(),
        }
    }

    /// How the sources are stored and compared: absolute, sorted and without credentials.
    pub(super) fn names(&self) -> Vec<String> {
        let name = |path: &PathBuf| path.to_string_lossy().into_owned();
        let mut names: Vec<String> = match self {
            Self::Web(urls) => urls.iter().map(|url| urls::bare(url.clone()).into()).collect(),
            Self::Folder(path) => vec![name(path)],
            Self::List(list) => vec![format!("{LIST_SOURCE}{}", list.file)],
            Self::Files(paths) | Self::Archives(paths) => paths.iter().map(name).collect(),
        };
        names.indirect_sort_by(Ord::cmp);
        names.dedup();
        names
    }
}

/// Whether sources are Markdown files or a repository to read them from, and no built site.
pub(crate) fn are_documents(sources: &[String], reads_markdown: bool) -> bool {
    let is_document = |path: &Path| match path.is_dir() {
        true => reads_markdown && folder::is_repository(path),
        false => path.is_file() && folder::is_markdown(path),
    };
    !sources.is_empty() && sources.iter().map(Path::new).all(is_document)
}

fn mismatch(source: String) -> Error {
    let problem = "it does not go with the sources before it; give URLs, or archives, or Markdown \
                   files, or HTML files of one folder, or one folder";
    Error::source(source, problem)
}

fn looks_like_a_host(text: &str) -> bool {
    let first = text.split('/').next().unwrap_or_default();
    let is_file = Format::of_file_name(first).is_some() || first.contains(".warc");
    first.starts_with(char::is_alphanumeric) && first.contains(['.', ':']) && !is_file
}

/// For text that may not parse as an address: drops all between the scheme and the last `@`.
fn without_credentials(text: &str) -> String {
    let start = text.find("://").map_or(0, |at| at + 3);
    match text[start..].rsplit_once('@') {
        Some((user, rest)) if start > 0 || user.contains(':') => {
            format!("{}{rest}", &text[..start])
        }
        _ => text.to_owned(),
    }
}
