//! Writes a link's new address the way that its author wrote the old one: relative or from the root,
//! to the Markdown file or to the page, with or without `.html`, and escaped or not.

use std::path::{Path, PathBuf};

use super::written::{Parts, Written};
use super::{Link, Reason};
use crate::audit::{Verdict, loosely, route};
use crate::moves::Bookmark;
use crate::page::{Format, fragment};
use crate::site::{Address, Site, escapes, paths, urls};

/// What decides how a site's links are written.
pub(super) struct Style<'a> {
    site: Site,
    verdict: &'a Verdict,
    /// The folder whose files may be edited.
    pub(super) folder: PathBuf,
}

impl<'a> Style<'a> {
    pub(super) fn new(site: Site, verdict: &'a Verdict, source_dir: Option<&Path>) -> Self {
        let folder = source_dir.or(site.folder.as_deref().map(Path::new)).map(Path::to_owned);
        Self { site, verdict, folder: folder.unwrap_or_default() }
    }

    /// The text to put in place of an address in `file`. The parts that stay keep their very bytes.
    pub(super) fn write(
        &self,
        link: &Link<'_>,
        written: &Written,
        file: &Path,
        target: &Bookmark,
    ) -> Result<String, Reason> {
        if link.at.edit.is_some()
            && !route::is_made_into(&written.address, file, link.at, &link.named)
        {
            return Err(Reason::StaleBuild);
        }
        let (old, raw) =
            (Parts::of(&written.address), written.raw_parts().ok_or(Reason::NotEditable)?);
        let directives = &raw.fragment[fragment::without_directives(raw.fragment).len()..];
        let fragment = match &target.anchor {
            anchor if *anchor == link.anchor => raw.fragment.to_owned(),
            None if directives.is_empty() => String::new(),
            anchor => format!(
                "#{}{directives}",
                written.escape(&fragment::encode(anchor.as_deref().unwrap_or_default()))
            ),
        };
        // A folder's addresses have no query, and a server's have none of the tracking parameters.
        let query = match [&link.named, &target.address].map(|address| Address::of(address).query())
        {
            [named, new] if named == new => raw.query.to_owned(),
            [_, new] => new.map(|query| format!("?{}", written.escape(query))).unwrap_or_default(),
        };
        if target.address == link.named {
            return Ok([raw.host, raw.path, &query, &fragment].concat());
        }
        let (host, path) = match self.source_path(link, written, file, &target.address)? {
            Some(path) => (String::new(), with_dot_like(old, path)),
            None => self.address_on_site(link, written, &target.address)?,
        };
        Ok([host, written.escape(&path), query, fragment].concat())
    }

    /// The path to the target's own file, if the link is one that a generator resolves among the
    /// source files.
    fn source_path(
        &self,
        link: &Link<'_>,
        written: &Written,
        file: &Path,
        target: &str,
    ) -> Result<Option<String>, Reason> {
        let (Some(source_dir), true) = (self.verdict.source_dir(), written.is_markdown) else {
            return Ok(None);
        };
        let old = Parts::of(&written.address);
        if old.is_relative() && source_dir.source_of(&link.at.page).is_some_and(|own| own != file) {
            // An included file's links are resolved from each file that includes it.
            return Err(Reason::NotEditable);
        }
        let is_in_page = old.is_relative() && old.path.is_empty();
        let source = if old.names_markdown() || is_in_page && source_dir.has_links_to_markdown() {
            match source_dir.source_of(target) {
                None if Address::of(target).is_web()
                    && Address::of(target).host() != Address::of(&link.at.page).host() =>
                {
                    return Ok(None);
                }
                found => found.ok_or(Reason::NoSourceFile)?.to_owned(),
            }
        } else {
            let is_meant_from_page =
                written.address == link.at.href && loosely(&link.named) == loosely(target);
            let copied = Address::of(target).file().map(|name| self.folder.join(name));
            match copied.filter(|path| old.is_relative() && !is_meant_from_page && path.is_file()) {
                Some(path) => path,
                None => return Ok(None),
            }
        };
        let inside = |path: &Path| {
            let names = path.strip_prefix(&self.folder).unwrap_or(path).iter();
            paths::encode(&Vec::from_iter(names.map(|name| name.to_string_lossy())).join("/"))
        };
        Ok(Some(match old.is_relative() {
            true => paths::relative(&inside(file), &inside(&source)),
            false => format!("/{}", inside(&source)),
        }))
    }

    /// The host and the path of the old address, with the step from where it led to the target. If
    /// `/v2/kiln/` led to `kiln/`, and the target is `gear/ovens/`, the step is `../gear/ovens/` and
    /// the result `/v2/gear/ovens/`. So it keeps whatever a `<base>`, a generator or `--base-url`
    /// makes of its beginning.
    fn address_on_site(
        &self,
        link: &Link<'_>,
        written: &Written,
        target: &str,
    ) -> Result<(String, String), Reason> {
        let old = Parts::of(&written.address);
        let (named, new) = (Address::of(&link.named), Address::of(target));
        if named.origin() != new.origin() {
            let url = self
                .site
                .published(target)
                .and_then(|url| urls::web(&url))
                .ok_or(Reason::NotEditable)?;
            let url =
                self.site.traits.preview.iter().fold(url, |url, preview| preview.as_published(url));
            let Parts { host, path, .. } = Parts::of(url.as_str());
            return Ok((host.to_owned(), path.to_owned()));
        }
        let old_path = old.path.replace('\\', "/");
        let encoded = |address: Address<'_>| {
            if address.is_web() { address.path().to_owned() } else { paths::encode(address.path()) }
        };
        let page = encoded(Address::of(&link.at.page));
        let from = match old_path.rsplit('/').next().unwrap_or_default() {
            _ if named.is_web() || old_path.is_empty() => encoded(named),
            // A folder's crawl names `guide`, `guide/` and `guide/index.html` after one file.
            "" | "." | ".." => paths::index_of(paths::stem(&encoded(named), true)),
            name if paths::INDEXES.iter().any(|index| index.eq_ignore_ascii_case(name)) => {
                encoded(named)
            }
            _ => paths::stem(&encoded(named), false).to_owned(),
        };
        let to = if new.is_web() {
            encoded(new)
        } else {
            self.ending_like(&old_path, &link.named, &encoded(new))
        };
        let folder = |path: &str| escapes::normalise(path.rsplit_once('/').unwrap_or_default().0);
        let old_path = if old_path.ends_with("..") { old_path + "/" } else { old_path };
        let starts_at_page =
            old_path.is_empty() || folder(&paths::join(&page, &old_path)) == folder(&from);
        let path = match old.is_relative() && !written.file.has_base && starts_at_page {
            // The shortest way, which the step may not be.
            true => paths::relative(&page, &to),
            false => paths::join(old_path.trim_start_matches('/'), &paths::relative(&from, &to)),
        };
        match old.is_relative() {
            true => Ok((String::new(), with_dot_like(old, path))),
            false if path.starts_with("../") => Err(Reason::NotEditable),
            false => Ok((old.host.to_owned(), format!("/{path}"))),
        }
    }

    /// A file's path, without `index.html` or `.html` if the old address did without.
    fn ending_like(&self, old_path: &str, named: &str, file: &str) -> String {
        let old_path = if old_path.is_empty() { named } else { old_path };
        if Format::of_file_name(old_path).is_some_and(Format::is_html) {
            return file.to_owned();
        }
        let path = paths::visitor_path(file, self.site.clean_urls);
        let lacked_slash =
            !old_path.ends_with(['/', '.']) && paths::visitor_path(named, false) != named;
        if lacked_slash { path.trim_end_matches('/') } else { path }.to_owned()
    }
}

/// With `./` before a relative path if the old one had that, or if it would be misread without.
fn with_dot_like(old: Parts<'_>, path: String) -> String {
    let needs_dot =
        path.is_empty() || path.split('/').next().is_some_and(|first| first.contains(':'));
    let wants_dot = old.path.starts_with("./") && !path.starts_with("../");
    if needs_dot || wants_dot { format!("./{path}") } else { path }
}
