//! GitHub's own rules for anchors and links in a repository's documents.

use std::sync::LazyLock;

use hashbrown::HashMap;
use regex::Regex;

use crate::page::Format;

/// The pages that GitHub has for each repository, which `../../issues` and the like lead to.
const REPOSITORY_PAGES: &str = "actions activity archive attestations blame blob branches codespaces \
    commit commits community compare contribute contributors deployments discussions edit find fork \
    forks generate graphs issues labels milestone milestones network new packages pkgs projects pull \
    pulls pulse raw releases rules runs search security settings stargazers subscription tags tarball \
    tree upload watchers wiki workflows zipball";
/// `../main/LICENSE` names a branch. Any other name there is more likely one `../` too many.
const USUAL_BRANCHES: &str = "HEAD develop gh-pages main master trunk";
/// The zero-width non-joiner and joiner, as in Persian words and in emoji.
const JOINERS: [char; 2] = ['\u{200c}', '\u{200d}'];

static NOT_IN_SLUG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[^\w\- ]").expect("a valid pattern"));

/// Makes an anchor of each heading's text. A repeated one is numbered.
pub(in crate::page) struct Slugs {
    /// In MDX, a heading that has an id gets no slug. GitHub gives it both.
    is_mdx: bool,
    repeats: HashMap<String, u32>,
}

impl Slugs {
    pub(super) fn new(is_mdx: bool) -> Self {
        Self { is_mdx, repeats: HashMap::new() }
    }

    /// The anchors of the next heading: its slug, and then any other spelling that is in use.
    pub(in crate::page) fn next(&mut self, heading: &str, has_id: bool) -> Vec<String> {
        if has_id && self.is_mdx {
            return Vec::new();
        }
        let plain = slug(heading);
        let mut numbered = plain.clone();
        while self.repeats.contains_key(&numbered) {
            let repeats = self.repeats.entry_ref(&plain).or_default();
            *repeats += 1;
            numbered = format!("{plain}-{repeats}");
        }
        self.repeats.insert(numbered.clone(), 0);
        // GitHub and the tools that write tables of contents differ on joiners, and on the white
        // space inside a heading's tags.
        let (number, mut spellings) = (&numbered[plain.len()..], vec![numbered.clone()]);
        spellings.push(numbered.replace(JOINERS, ""));
        if heading.contains('\n') {
            spellings.push(slug(heading.trim_ascii()) + number);
        }
        // Most generators follow GitHub. Mintlify puts one hyphen for any punctuation but a slash.
        if self.is_mdx {
            let lower = heading.to_lowercase();
            let words = lower.split(|sign: char| !sign.is_alphanumeric() && !"_/".contains(sign));
            spellings
                .push(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-") + number);
        }
        spellings.dedup();
        spellings
    }
}

fn slug(heading: &str) -> String {
    NOT_IN_SLUG.replace_all(&heading.to_lowercase(), "").replace(' ', "-")
}

/// Whether a fragment names lines of a file's source, as `L10`, `L10-L20` and `L1C3-L1C6` do.
pub(in crate::page) fn names_lines(fragment: &str) -> bool {
    let is_line = |part: &str| {
        let numbers = part.strip_prefix('L').unwrap_or_default();
        numbers.splitn(2, 'C').all(|number| number.parse::<u32>().is_ok())
    };
    fragment.split('-').all(is_line)
}

/// Where a relative link leads that climbs out of the repository.
#[derive(Debug, PartialEq)]
pub(in crate::page) enum Outside {
    /// One of GitHub's pages, such as the issues or another repository.
    GitHubPage,
    Nowhere,
}

/// `None` if the link stays inside. `depth` is how many folders below the top its document is.
///
/// GitHub shows the top at `/OWNER/REPOSITORY/blob/BRANCH/`, and starts a link with a `/` there.
pub(in crate::page) fn outside(href: &str, depth: usize) -> Option<Outside> {
    let path = href.split(['?', '#']).next().unwrap_or_default();
    if !path.contains("..") || path.starts_with("//") || path.split('/').next()?.contains(':') {
        return None;
    }
    let (mut climbs, mut segments) = (0_usize, Vec::new());
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => climbs += usize::from(segments.pop().is_none()),
            name => segments.push(name),
        }
    }
    let is_among = |names: &str, name: &str| names.split(' ').any(|known| known == name);
    let is_page = |rest: &[&str]| rest.first().is_none_or(|name| is_among(REPOSITORY_PAGES, name));
    let is_name = |name: &str| Format::of_file_name(name).is_none();
    let above_top = climbs.saturating_sub(if path.starts_with('/') { 0 } else { depth });
    let exists = match (above_top, segments.as_slice()) {
        (0, _) => return None,
        (1, rest) => rest.first().is_some_and(|branch| is_among(USUAL_BRANCHES, branch)),
        (2, rest) => is_page(rest),
        (_, []) => true,
        (3, [repository, rest @ ..]) => is_name(repository) && is_page(rest),
        (_, [owner]) => is_name(owner),
        (_, [_, repository, rest @ ..]) => is_name(repository) && is_page(rest),
    };
    Some(if exists { Outside::GitHubPage } else { Outside::Nowhere })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_above_the_top_is_one_of_githubs_pages_or_leads_nowhere() {
        for href in ["../a.md", "/a/../b.md", "a/../../b", "https://h/../../../x", "a.md#../../.."]
        {
            assert_eq!(outside(href, 1), None, "{href}");
        }
        for href in [
            "/../../issues",
            "../../../generate",
            "../../../?tab=readme",
            "../../main/LICENSE",
            "../../../../other",
            "../../../../other.js/blob/main/a.md",
            "../../../../../owner/other/issues/1",
        ] {
            assert_eq!(outside(href, 1), Some(Outside::GitHubPage), "{href}");
        }
        for href in ["/../a.md", "a/../../../b.md", "../../../a.md", "../../../../docs/a.png"] {
            assert_eq!(outside(href, 1), Some(Outside::Nowhere), "{href}");
        }
    }
}
