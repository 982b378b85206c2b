//! Makes a folder, or some files of one, ready to be crawled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::files::{Files, Lookup};
use super::layout::{is_repository, root_of};
use super::repository::is_markdown;
use super::{Contents, Folder, is_html_file, redirects, repository, survey};
use crate::Error;
use crate::crawl::CrawlOptions;
use crate::crawl::filter::Filter;
use crate::crawl::source::OpenSource;
use crate::site::{DocumentCounts, SiteTraits, Start, paths};

/// A whole folder: every page in it is read, and its index or its README is the start page.
pub(in crate::crawl) async fn open(
    root: &Path,
    options: &CrawlOptions,
    filter: &Filter,
) -> Result<OpenSource, Error> {
    std::fs::read_dir(root).map_err(|error| Error::source(root.display(), error.to_string()))?;
    let files = Files::new(root, options.follow_symlinks);
    let mut survey = survey::survey(root, &files, options)?;
    if survey.pages.is_empty() {
        let problem = "it has no .html, .htm or .xhtml file; name the folder that the site is built into, \
             or add --read markdown or --read pdf for such documents";
        let none_asked_for = "it has no HTML page, and no document of a kind that --read names";
        let problem = if options.read.is_empty() { problem } else { none_asked_for };
        return Err(Error::source(root.display(), problem));
    }
    let is_repository =
        options.base_url.is_none() && survey.pages.iter().any(is_markdown) && is_repository(root);
    if is_repository {
        let html_files = survey.pages.extract_if(.., |name| is_html_file(&files, name));
        survey.other_documents.extend(html_files);
    }
    let contents = if is_repository { Contents::Repository } else { Contents::Site };
    let folder = Folder::new(root, files, contents, survey.loops, options)?;
    let mut seen = HashSet::new();
    let pages = survey.pages.into_iter().map(|name| folder.real_name(name));
    let pages: Vec<String> = pages.filter(|name| seen.insert(name.clone())).collect();
    if !folder.redirects.is_empty() && pages.iter().all(|it| folder.landing(it).is_none()) {
        let problem = "its _redirects lets no visitor see any page; if a rule moves the site to \
                       another host, give that one as --base-url";
        return Err(Error::source(root.display(), problem));
    }

    let index = Some(folder.file_for("", false))
        .filter(|name| !is_repository && folder.landing(name).is_some());
    let readme =
        repository::front_pages().find(|name| options.reads_markdown() && folder.is_file(name));
    let start = index.or(readme.map(str::to_owned)).map(|page| (root, folder.real_name(page)));
    let sitemaps = folder.sitemaps(&pages, filter).await;
    let mut rules = folder.rules_to_try();
    rules.retain(|rule| rule.problem.is_some() || filter.refusal(&rule.address).is_none());
    let passed_over =
        count_by_kind(survey.other_documents.iter().filter(|name| filter.refusal(name).is_none()));
    // Such rules decide how links are named, together with the pages that win over them.
    let query_rules = folder.redirects.query_rules_hash;
    let rules_hash = query_rules.map(|it| xxh3_64_with_seed(pages.join("\0").as_bytes(), it));
    let naming_hash =
        survey.naming_hash ^ rules_hash.unwrap_or_default() ^ u64::from(is_repository);
    let has_rules = Some(!folder.redirects.is_empty());
    let traits = SiteTraits { is_repository, passed_over, has_rules, ..SiteTraits::default() };
    let opened = folder.into_open_source(root, start.into_iter().collect(), naming_hash);
    Ok(OpenSource { listed: pages, sitemaps, rules, traits, ..opened })
}

/// Some files. Markdown files are the only pages, and HTML files lead on to others.
pub(in crate::crawl) fn open_files(
    paths: &[PathBuf],
    options: &CrawlOptions,
) -> Result<OpenSource, Error> {
    let root = root_of(paths, options);
    let name = |path: &Path| {
        let parts = path.strip_prefix(root).into_iter().flatten();
        parts
            .map(|part| paths::name_of_bytes(part.as_encoded_bytes()))
            .collect::<Vec<_>>()
            .join("/")
    };
    let are_documents = paths.iter().all(is_markdown);
    let contents = if are_documents { Contents::Documents(HashSet::new()) } else { Contents::Site };
    let files = Files::new(root, options.follow_symlinks);
    let mut folder = Folder::new(root, files, contents, Vec::new(), options)?;
    let starts: Vec<_> = paths.iter().map(|path| (&**path, folder.real_name(name(path)))).collect();
    if let Contents::Documents(names) = &mut folder.contents {
        names.extend(starts.iter().map(|(_, name)| name.clone()));
    }
    let mut rules = folder.rules_to_try();
    rules.retain(|rule| rule.problem.is_some());
    // The folder may be huge and is not surveyed. With its names unknown, every run parses anew.
    let naming_hash = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    let traits = SiteTraits {
        is_repository: are_documents && options.base_url.is_none(),
        ..SiteTraits::default()
    };
    Ok(OpenSource { rules, traits, ..folder.into_open_source(root, starts, naming_hash) })
}

fn count_by_kind<'a>(names: impl Iterator<Item = &'a String>) -> DocumentCounts {
    let mut counts = BTreeMap::new();
    for kind in names.filter_map(|name| survey::kind_of(name)) {
        *counts.entry(kind.to_owned()).or_default() += 1;
    }
    counts
}

impl Folder {
    fn into_open_source(
        self,
        root: &Path,
        starts: Vec<(&Path, String)>,
        naming_hash: u64,
    ) -> OpenSource {
        let start = |(source, name): (&Path, String)| {
            let page = self.landing(&name).unwrap_or_else(|| name.clone());
            (name, Start { source: source.display().to_string(), page })
        };
        let (mut entries, starts): (Vec<String>, Vec<Start>) =
            starts.into_iter().map(start).unzip();
        // No redirect leads to the target of a 200 rule.
        entries.extend(starts.iter().map(|start| start.page.clone()));
        if let Ok(Lookup::Barred(_)) = self.files.file(redirects::FILE_NAME) {
            // Its request records that the rules were not read.
            entries.push(redirects::FILE_NAME.to_owned());
        }
        let opened = OpenSource::new(Arc::new(self), root.display().to_string());
        OpenSource { entries, starts, naming_hash, is_local: true, ..opened }
    }
}
