//! The rules between the paths that visitors ask for and the files of a folder, as static web hosts
//! have them.

use std::borrow::Cow;

use percent_encoding::{
    AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode_byte, utf8_percent_encode,
};
use url::Url;

use super::escapes::after_prefix;

/// The file that stands for its folder.
pub(crate) const INDEX: &str = "index.html";
/// The files that can stand for their folder, in order of preference.
pub(crate) const INDEXES: [&str; 2] = [INDEX, "index.htm"];
/// What a site calls its sitemap if nothing names it.
pub(crate) const SITEMAP: &str = "sitemap.xml";
/// The extension that a host with clean URLs leaves out.
const EXTENSION: &str = ".html";

/// What a file's name cannot hold as the path of an address.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A name from the file system as text. Bytes that are not UTF-8 stay percent-encoded, so that such
/// names stay apart.
pub(crate) fn name_of_bytes(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| percent_encode_byte(byte)));
    }
    text
}

/// The path of an address as the name of a file.
pub(crate) fn decode(path: &str) -> String {
    name_of_bytes(&Cow::from(percent_decode_str(path)))
}

/// The name of a file as the path of an address.
pub(crate) fn encode(file: &str) -> String {
    utf8_percent_encode(file, ESCAPED).to_string()
}

/// The address of a file in a folder that is published at `base`.
pub(crate) fn below(base: &Url, file: &str) -> Url {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(file.split('/'));
    }
    url
}

/// What follows a folder in a percent-encoded path. The folder's own path has no final slash.
pub(crate) fn inside<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    after_prefix(path, folder).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A percent-encoded path below the site's root as a name, without the empty segments that hosts
/// ignore. It keeps a final slash.
pub(crate) fn requested_name(path: &str) -> String {
    let name = decode(path);
    match name.starts_with('/') || name.contains("//") {
        true => name.split_inclusive('/').filter(|segment| *segment != "/").collect(),
        false => name,
    }
}

/// The index page of a folder, whose name may end in a slash. The root's name is empty.
pub(crate) fn index_of(folder: &str) -> String {
    in_folder(folder, INDEX)
}

fn in_folder(folder: &str, file: &str) -> String {
    match folder.trim_end_matches('/') {
        "" => file.to_owned(),
        folder => format!("{folder}/{file}"),
    }
}

/// The files that a host tries for a requested name, in order. If none exists, the first is the one
/// that is missing.
pub(crate) fn files_for(name: &str, clean_urls: bool) -> impl Iterator<Item = Cow<'_, str>> {
    let bare = name.trim_end_matches('/');
    let names_folder = bare.is_empty() || bare.len() < name.len();
    // Lazy, since the first nearly always exists.
    (0..4).filter_map(move |attempt| match (attempt, names_folder) {
        (0, false) => Some(name.into()),
        (0, true) | (2, false) => Some(index_of(bare).into()),
        (1, _) if clean_urls && !bare.is_empty() => Some(format!("{bare}{EXTENSION}").into()),
        (3, _) => Some(in_folder(bare, INDEXES[1]).into()),
        _ => None,
    })
}

/// The file that a host sends for a requested name, if it has one.
pub(crate) fn find_file(
    name: &str,
    clean_urls: bool,
    is_file: impl Fn(&str) -> bool,
) -> Option<String> {
    files_for(name, clean_urls).find(|file| is_file(file)).map(Cow::into_owned)
}

/// The file that is missing if a host has none for a requested name.
pub(crate) fn missing_file(name: &str) -> String {
    files_for(name, false).next().unwrap_or_default().into_owned()
}

/// The path by which visitors know a file.
pub(crate) fn visitor_path(file: &str, clean_urls: bool) -> &str {
    let folder = INDEXES.iter().find_map(|index| file.strip_suffix(index));
    let folder = folder.filter(|rest| rest.is_empty() || rest.ends_with('/'));
    folder.or(file.strip_suffix(EXTENSION).filter(|_| clean_urls)).unwrap_or(file)
}

/// What `guide`, `guide/`, `guide/index.html` and, with clean URLs, `guide.html` have in common.
pub(crate) fn stem(path: &str, clean_urls: bool) -> &str {
    visitor_path(path, clean_urls).trim_end_matches('/')
}

/// A relative path from the folder of a file, without dot segments but those that leave its top.
pub(crate) fn join(file: &str, path: &str) -> String {
    let mut segments = Vec::new();
    let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder);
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

/// The relative path from one file to another, or to a folder with its final slash. It is empty for
/// the file's own folder.
pub(crate) fn relative(from: &str, to: &str) -> String {
    let folders = Vec::from_iter(from.split_inclusive('/').filter(|part| part.ends_with('/')));
    let shared = folders.iter().zip(to.split_inclusive('/')).take_while(|(a, b)| *a == b).count();
    "../".repeat(folders.len() - shared) + &to[folders[..shared].concat().len()..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_tries_the_file_then_the_clean_url_then_the_folders_index() {
        let tried = |path, clean_urls| {
            files_for(&requested_name(path), clean_urls).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(tried("/a%20b", true), "a b a b.html a b/index.html a b/index.htm");
        assert_eq!(tried("a//b/", true), "a/b/index.html a/b.html a/b/index.htm");
        assert_eq!(tried("a", false), "a a/index.html a/index.htm");
        assert_eq!(tried("/", true), "index.html index.htm");
    }

    #[test]
    fn the_visitors_path_of_a_file_leads_back_to_it() {
        for file in
            ["index.html", "a/index.html", "b/index.htm", "reindex.html", "a b/é#?.html", "a.pdf"]
        {
            for clean_urls in [false, true] {
                let name = requested_name(&encode(visitor_path(file, clean_urls)));
                assert_eq!(find_file(&name, clean_urls, |found| found == file).unwrap(), file);
            }
        }
    }

    #[test]
    fn a_relative_path_climbs_no_further_than_it_must() {
        let paths = [("a/b/c", "a/d/e"), ("a", "a/b"), ("a/b", "a"), ("a/b", "a/c")];
        assert_eq!(paths.map(|(from, to)| relative(from, to)), ["../d/e", "a/b", "../a", "c"]);
    }
}
