//! Fragments such as `#/guide` and `#!/guide`, which a site's scripts show as pages of their own.

use crate::site::Address;

/// The route in a fragment, and the anchor within it: `#setup` after it, or docsify's `?id=setup`.
/// The route is empty if it names the document itself. `None` for an ordinary fragment.
pub(crate) fn split(fragment: &str) -> Option<(String, &str)> {
    if !is_route(fragment) {
        return None;
    }
    let (route, mut anchor) = fragment.split_once('#').unwrap_or((fragment, ""));
    let (path, query) = route.split_once('?').unwrap_or((route, ""));
    let mut route = path.to_owned();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        match pair.strip_prefix("id=") {
            // No anchor of docsify's begins with a digit, so `?id=7` is some record's number.
            Some(id) if anchor.is_empty() && !id.starts_with(|c: char| c.is_ascii_digit()) => {
                anchor = id;
            }
            _ => route.extend([if route.len() == path.len() { "?" } else { "&" }, pair]),
        }
    }
    if matches!(route.as_str(), "/" | "!/") {
        route.clear();
    }
    Some((route, anchor))
}

fn is_route(fragment: &str) -> bool {
    fragment.starts_with('/') || fragment.starts_with("!/")
}

/// A page's name as its document's name and its route. A file's own name may have a `#` too.
pub(crate) fn of_name(name: &str) -> (&str, Option<&str>) {
    let mut marks = name.match_indices('#').map(|(at, _)| (&name[..at], &name[at + 1..]));
    // In `C#/index.html`, the `#` ends the name of a folder.
    let follows_document = |document: &str| {
        Address::of(document).is_web() || super::Format::of_file_name(document).is_some()
    };
    let found = marks.find(|(document, rest)| is_route(rest) && follows_document(document));
    found.map_or((name, None), |(document, route)| (document, Some(route)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_is_told_from_its_anchor() {
        for (fragment, route, anchor) in [
            ("/guide", "/guide", ""),
            ("!/guide#setup", "!/guide", "setup"),
            ("/guide?lang=de&id=setup", "/guide?lang=de", "setup"),
            ("/item?id=7", "/item?id=7", ""),
            ("/?id=intro", "", "intro"),
        ] {
            assert_eq!(split(fragment), Some((route.to_owned(), anchor)), "{fragment}");
        }
        assert_eq!(split("setup"), None);
    }

    #[test]
    fn a_hash_in_a_folders_name_begins_no_route() {
        assert_eq!(of_name("C#/index.html"), ("C#/index.html", None));
        assert_eq!(of_name("C#/index.html#/a"), ("C#/index.html", Some("/a")));
        assert_eq!(of_name("https://h/#!/a"), ("https://h/", Some("!/a")));
    }
}
