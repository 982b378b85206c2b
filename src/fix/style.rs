//! Writes a link's new address the way that its author wrote the old one: relative or from the root,
//! to the Markdown file or to the page, with or without `.html`, and escaped or not.

use std::path::{Path, PathBuf};

use percent_encoding::{percent_decode_str, utf8_percent_encode};

use super::document::Written;
use super::{Link, Reason};
use crate::audit::{INDEX_NAMES, Verdict, loosely};
use crate::moves::Place;
use crate::page::{Format, fragment};
use crate::site::{Address, Site, escapes, paths, urls};
use crate::{Database, Error};

/// What decides how a site's links are written.
pub(super) struct Style<'a> {
    site: Site,
    verdict: &'a Verdict,
    /// The folder whose files may be edited.
    pub(super) folder: PathBuf,
}

/// An address in its parts. The query and the fragment have their `?` and `#`.
#[derive(Clone, Copy)]
struct Parts<'a> {
    /// Up to the end of the host, or empty.
    host: &'a str,
    path: &'a str,
    query: &'a str,
    fragment: &'a str,
}

impl<'a> Parts<'a> {
    fn of(address: &'a str) -> Self {
        let split = |text: &'a str, sign| text.split_at(text.find(sign).unwrap_or(text.len()));
        let (rest, fragment) = split(address, '#');
        let (rest, query) = split(rest, '?');
        let host_start =
            rest.find("//").filter(|&at| at == 0 || rest[..at].ends_with(':')).map(|at| at + 2);
        let host_end = host_start.map_or(0, |start| start + split(&rest[start..], '/').0.len());
        Self { host: &rest[..host_end], path: &rest[host_end..], query, fragment }
    }

    fn is_relative(self) -> bool {
        self.host.is_empty() && !self.path.starts_with('/')
    }

    fn names_markdown(self) -> bool {
        self.host.is_empty() && Format::of_file_name(self.path) == Some(Format::Markdown)
    }
}

impl<'a> Style<'a> {
    pub(super) fn new(
        database: &Database,
        verdict: &'a Verdict,
        source_dir: Option<&Path>,
    ) -> Result<Self, Error> {
        let site = database.site()?;
        let folder = source_dir.or(site.folder.as_deref().map(Path::new)).map(Path::to_owned);
        Ok(Self { site, verdict, folder: folder.unwrap_or_default() })
    }

    /// The addresses that a broken link may be meant for. A generator leaves a link to a missing
    /// Markdown file as it is, so that it is meant from the source file and not from the page. And a
    /// link may be meant from one of the `old_pages` that its text has come from.
    pub(super) fn readings(
        &self,
        link: &Link<'_>,
        written: &Written,
        file: &Path,
        old_pages: &[&str],
    ) -> Vec<String> {
        let parts = Parts::of(&link.at.href);
        let is_as_written = written.address == link.at.href || parts.names_markdown();
        if !parts.is_relative() || parts.path.is_empty() || !is_as_written {
            return vec![link.named.clone()];
        }
        let is_traced = link.at.edit.is_some() && written.is_markdown;
        let is_index = |name: &str| INDEX_NAMES.contains(&name.to_lowercase().as_str());
        let mut bases = Vec::from_iter(old_pages.iter().map(|&page| page.to_owned()));
        if is_traced {
            let is_in_own_folder =
                file.file_stem().is_some_and(|name| is_index(&name.to_string_lossy()));
            bases.push(if is_in_own_folder { link.at.page.clone() } else { beside(&link.at.page) });
            bases.extend(old_pages.iter().copied().map(beside));
        }
        let name = parts.path.rsplit('/').next().unwrap_or_default();
        let names_index =
            is_traced && name.rsplit_once('.').is_some_and(|(stem, _)| is_index(stem));
        let path =
            if names_index { &parts.path[..parts.path.len() - name.len()] } else { parts.path };
        let own = (!(is_traced && parts.names_markdown())).then(|| link.named.clone());
        bases.iter().filter_map(|base| resolve(base, path)).chain(own).collect()
    }

    /// The address to write in `file`.
    pub(super) fn write(
        &self,
        link: &Link<'_>,
        written: &Written,
        file: &Path,
        target: &Place,
    ) -> Result<String, Reason> {
        let old = Parts::of(&written.address);
        let escape = |new: &str| escaped_like(new, written);
        let fragment = match &target.anchor {
            anchor if *anchor == link.anchor => old.fragment.to_owned(),
            Some(anchor) => format!("#{}", escape(&fragment::encode(anchor))),
            None => String::new(),
        };
        // The crawl has dropped such a query, so it is the link's own business.
        let query = match [&link.named, &target.address].map(|address| Address::of(address).query())
        {
            [named, new] if named == new => old.query.to_owned(),
            [_, new] => new.map(|query| format!("?{}", escape(query))).unwrap_or_default(),
        };
        let address = if target.address == link.named {
            [old.host, old.path].concat()
        } else if let Some(path) = self.source_path(link, written, file, &target.address)? {
            with_dot_like(old, escape(&path))
        } else if !leads_to_named(link, old) {
            return Err(Reason::StaleBuild);
        } else {
            self.address_on_site(link, old, &target.address, &escape)?
        };
        Ok([address, query, fragment].concat())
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

    /// The old address, with the step from where it led to the target. So it keeps whatever a
    /// `<base>`, a generator or `--base-url` makes of its beginning.
    fn address_on_site(
        &self,
        link: &Link<'_>,
        old: Parts<'_>,
        target: &str,
        escape: &dyn Fn(&str) -> String,
    ) -> Result<String, Reason> {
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
            return Ok(format!("{host}{}", escape(path)));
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
        if old.is_relative()
            && (old_path.is_empty() || folder(&join(&page, &old_path)) == folder(&from))
        {
            return Ok(with_dot_like(old, escape(&paths::relative(&page, &to))));
        }
        let path = join(old_path.trim_start_matches('/'), &escape(&paths::relative(&from, &to)));
        match old.is_relative() {
            true => Ok(with_dot_like(old, path)),
            false if path.starts_with("../") => Err(Reason::NotEditable),
            false => Ok(format!("{}/{path}", old.host)),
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

/// Whether a source's address is the one that the built link was made of, and has not been edited
/// since. A generator may resolve it from the source file, or put a folder before it.
fn leads_to_named(link: &Link<'_>, written: Parts<'_>) -> bool {
    let (built, page) = (Parts::of(&link.at.href), &link.at.page);
    let named = loosely(Address::of(&link.named).without_query());
    let is_named =
        |base: &str| resolve(base, written.path).is_some_and(|address| loosely(&address) == named);
    match written.is_relative() {
        true => written.path == built.path || is_named(page) || is_named(&beside(page)),
        false => loosely(built.path).ends_with(&loosely(written.path)),
    }
}

/// Where the source file of a page would be published: `guide/install/` may be made from
/// `guide/install.md`.
fn beside(page: &str) -> String {
    paths::stem(Address::of(page).without_query(), false).to_owned()
}

/// The address of the crawl that a relative path means on a page.
fn resolve(page: &str, path: &str) -> Option<String> {
    match Address::of(page) {
        Address::Web(page) => urls::web(page)?.join(&format!("./{path}")).ok().map(String::from),
        Address::File(page) => Some(join(page, &paths::decode(path))),
    }
}

/// A relative path from the folder of `base`, without dot segments but those that leave its top.
fn join(base: &str, path: &str) -> String {
    let mut segments = Vec::new();
    let folder = base.rsplit_once('/').map_or("", |(folder, _)| folder);
    for segment in folder.split('/').chain(path.split('/')) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    if matches!(path.rsplit('/').next(), Some("" | "." | "..")) {
        segments.push("");
    }
    segments.join("/")
}

/// With `./` before a relative path if the old one had that, or if it would be misread without.
fn with_dot_like(old: Parts<'_>, path: String) -> String {
    let needs_dot =
        path.is_empty() || path.split('/').next().is_some_and(|first| first.contains(':'));
    let wants_dot = old.path.starts_with("./") && !path.starts_with("../");
    if needs_dot || wants_dot { format!("./{path}") } else { path }
}

/// A percent-encoded text, in which a character is bare only if that is safe wherever an address can
/// stand, or if the old address has it bare too.
fn escaped_like(encoded: &str, old: &Written) -> String {
    let escapes_letters =
        percent_decode_str(&old.address).any(|byte| !byte.is_ascii()) && old.address.is_ascii();
    let may_be_bare = |sign: char| match sign.is_ascii() {
        true => " ()'[]".contains(sign) && old.has_bare(sign),
        false => sign.is_alphanumeric() && old.takes_any_character && !escapes_letters,
    };
    let mut text = String::new();
    let mut rest = encoded;
    while let Some(first) = rest.chars().next() {
        // An escaped character is one to four escapes.
        let decoded = (1..=4).filter(|_| first == '%').find_map(|count| {
            let sign =
                percent_decode_str(rest.get(..3 * count)?).decode_utf8().ok()?.parse().ok()?;
            Some((sign, 3 * count))
        });
        let (sign, length) = decoded.unwrap_or((first, first.len_utf8()));
        match &rest[..length] {
            _ if may_be_bare(sign) => text.push(sign),
            piece
                if decoded.is_some()
                    || sign.is_ascii_alphanumeric()
                    || "-._~/%?=&+,;:@!$*".contains(sign) =>
            {
                text.push_str(piece)
            }
            piece => text.extend(utf8_percent_encode(piece, percent_encoding::NON_ALPHANUMERIC)),
        }
        rest = &rest[length..];
    }
    text
}
