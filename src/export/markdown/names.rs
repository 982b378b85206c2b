//! A file name for each page. Whatever the addresses are, each name is safe on any file system, lies
//! inside the export's folder, and belongs to one page.

use hashbrown::{HashMap, HashSet};

use crate::site::{Address, paths};

/// With these, a name fits the limits of common file systems on a name and on a path.
const MAX_SEGMENT_BYTES: usize = 100;
const MAX_FOLDERS: usize = 8;
const PAGE_EXTENSIONS: [&str; 5] = [".html", ".htm", ".xhtml", ".md", ".mdx"];
/// Windows takes these for devices, with any extension. `com` and `lpt` are followed by a digit.
const DEVICES: [&str; 6] = ["aux", "com", "con", "lpt", "nul", "prn"];

/// The path of each page's file, without `.md`. An earlier page has the first choice.
pub(super) fn of_pages(urls: &[String]) -> Vec<String> {
    let hosts: HashSet<_> = urls.iter().map(|url| Address::of(url).host()).collect();
    let (mut taken, mut last_numbers) = (HashSet::new(), HashMap::new());
    let unique = |url: &String| {
        let wanted = wanted_name(Address::of(url), hosts.len() > 1);
        let (mut name, number) =
            (wanted.clone(), last_numbers.entry(wanted.to_lowercase()).or_insert(1));
        // macOS and Windows ignore case.
        while !taken.insert(name.to_lowercase()) {
            *number += 1;
            name = format!("{wanted}-{number}");
        }
        name
    };
    urls.iter().map(unique).collect()
}

fn wanted_name(address: Address<'_>, with_host: bool) -> String {
    let mut path = match address {
        Address::File(file) => file.to_owned(),
        Address::Web(url) => {
            let (page, query) = url.split_once('?').map_or((url, None), |(a, b)| (a, Some(b)));
            let host = address.host().filter(|_| with_host).unwrap_or_default();
            let index = if page.ends_with('/') { "index" } else { "" };
            let query = query.map(|query| format!("-{}", paths::decode(query).replace('/', "_")));
            format!("{host}/{}{index}{}", paths::decode(address.path()), query.unwrap_or_default())
        }
    };
    let extension = PAGE_EXTENSIONS.iter().find(|extension| path.ends_with(*extension));
    path.truncate(path.len() - extension.map_or(0, |extension| extension.len()));
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", &path));
    let folders = folders.split('/').filter(|folder| !folder.is_empty()).take(MAX_FOLDERS);
    // A folder must not have the name of another page's file.
    let folder = |name| match safe(name) {
        name if name.to_lowercase().ends_with(".md") => name + "_/",
        name => name + "/",
    };
    folders.map(folder).collect::<String>() + &safe(file)
}

fn safe(segment: &str) -> String {
    let mut name = segment.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
    name.truncate(name.floor_char_boundary(MAX_SEGMENT_BYTES));
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    // A first dot would hide the file or leave the folder, and a first dash makes a flag of it.
    if stem.is_empty()
        || name.starts_with('-')
        || DEVICES.contains(&stem.trim_end_matches(char::is_numeric))
    {
        name.insert(0, '_');
    }
    // Windows drops a last dot.
    if name.ends_with('.') { name + "_" } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_named(cases: &[(&str, &str)]) {
        let (urls, names): (Vec<String>, Vec<&str>) =
            cases.iter().map(|&(url, name)| (url.to_owned(), name)).unzip();
        assert_eq!(of_pages(&urls), names);
    }

    #[test]
    fn a_name_follows_the_address_and_has_its_host_only_among_several() {
        assert_named(&[
            ("https://h/", "index"),
            ("https://h/guide/", "guide/index"),
            ("https://h/guide", "guide"),
            ("https://h/caf%C3%A9.html", "café"),
            ("https://h/doku.php?id=a/b", "doku.php-id_a_b"),
        ]);
        assert_named(&[("https://a:81/x.html", "a_81/x"), ("https://b/x.html", "b/x")]);
    }

    #[test]
    fn no_name_leaves_the_folder_or_is_special_to_a_file_system() {
        assert_named(&[
            ("https://h/..%2F..%2Fa", "_.._/_.._/a"),
            ("https://h/%2Fetc/C:%5Cb%00", "etc/C__b_"),
            ("https://h/.git/CON.html", "_.git/_CON"),
            ("https://h/com1.txt/-rf", "_com1.txt/_-rf"),
            ("https://h/.html", "_"),
        ]);
        let long = of_pages(&[vec!["é".repeat(500); 50].join("/")]).concat();
        assert!(long.len() < 1000 && long.split('/').all(|segment| segment.len() <= 100));
    }

    #[test]
    fn two_pages_never_share_a_name_and_no_folder_has_a_files_name() {
        assert_named(&[
            ("a.html", "a"),
            ("A.htm", "A-2"),
            ("a-2.html", "a-2-2"),
            ("a.md", "a-3"),
            ("a.md/b.html", "a.md_/b"),
        ]);
    }
}
