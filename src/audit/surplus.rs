//! Notices when most of a crawl is not the site's own pages but ways to edit, sort or print them, and
//! works out the `--exclude` that leaves those out.

use hashbrown::{HashMap, HashSet};
use regex::escape;

use crate::counts::{counted, grouped};
use crate::site::{Address, SiteKind};
use crate::{Database, Error};

/// Fewer pages than this cost nothing worth a flag.
const MIN_SURPLUS: usize = 20;
/// Enough for a wiki's actions, and few enough to read.
const MAX_PATTERNS: usize = 6;

/// The pages that no followed link leads to from a start page or a sitemap. A wiki may mark all of a
/// new page `noindex, nofollow` for some days, so the links in such a page's text count as followed.
const BEHIND_NOFOLLOW: &str = "
    WITH RECURSIVE Followed (Url) AS (
        SELECT Url FROM Pages WHERE Depth = 0 OR InSitemap
        UNION
        SELECT Target FROM Followed CROSS JOIN Pages USING (Url) CROSS JOIN LinkDetails USING (Url)
        WHERE Kind IN ('link', 'frame', 'refresh') AND (NOT Nofollow OR (Noindex AND MainText NOT NULL))
    )
    SELECT Url FROM Pages
    WHERE CASE WHEN (SELECT EXISTS (SELECT 1 FROM LinkDetails WHERE Nofollow)) THEN Url NOT IN Followed END";

/// The query variants that are not indexable, and add to the address of a page that needs no query or
/// to another parameter. One parameter alone on a start page's path may name a page, as in `?id=tea`.
const HIDDEN_VARIANTS: &str = "
    SELECT Url FROM Pages AS Variant
    WHERE NOT Indexable AND (Url GLOB '*[?]*&*' OR EXISTS (
        SELECT 1 FROM Pages WHERE Url = substr(Variant.Url, 1, instr(Variant.Url, '?') - 1) AND Depth > 0))";

impl Database {
    /// The `--exclude` that would shrink the crawl by over half, as a sentence for a hint.
    pub(crate) fn surplus_hint(&self) -> Result<Option<String>, Error> {
        if self.site()?.kind != SiteKind::Web {
            return Ok(None);
        }
        let pages: Vec<(String, bool)> =
            self.rows("SELECT Url, Depth IS 0 OR InSitemap FROM Pages ORDER BY Url")?;
        let is_most = |count: usize| count >= MIN_SURPLUS && 2 * count > pages.len();
        let unwanted: HashSet<String> =
            self.column(&format!("{BEHIND_NOFOLLOW} UNION {HIDDEN_VARIANTS}"))?;
        let Some(busiest) = Variants::of_busiest_path(&pages) else { return Ok(None) };

        let is_surplus = |url: &str| unwanted.contains(url) || busiest.extends_another(url);
        let mut choice = choose(&pages, is_surplus);
        // All of the variants may be surplus, unless the site has nothing else.
        if !is_most(choice.1) && busiest.urls.len() + 1 < pages.len() {
            choice = choose(&pages, |url| is_surplus(url) || busiest.urls.contains(url));
        }
        let (pattern, count) = choice;
        let kind = match 2 * busiest.urls.len() > pages.len() {
            true => format!("query variants of {}", Address::of(busiest.path).path()),
            false => "query variants, or are reached only by nofollow links".to_owned(),
        };
        Ok(is_most(count).then(|| {
            format!(
                "{} of {} are {kind}; if those are not wanted, add --exclude '{pattern}'",
                grouped(count),
                counted(pages.len(), "page")
            )
        }))
    }
}

/// The pages that differ only in their queries.
struct Variants<'a> {
    path: &'a str,
    urls: HashSet<&'a str>,
    /// The queries that are one parameter alone, as in `?id=tea`.
    single_parameters: HashSet<&'a str>,
}

impl<'a> Variants<'a> {
    /// `None` if there are no pages. If no page has a query, there are no variants.
    fn of_busiest_path(pages: &'a [(String, bool)]) -> Option<Self> {
        let mut by_path = HashMap::<&str, HashSet<&str>>::new();
        for (url, _) in pages {
            let path = Address::of(url).without_query();
            by_path.entry(path).or_default().extend((path != url).then_some(url.as_str()));
        }
        let (path, urls) = by_path.into_iter().max_by_key(|(path, urls)| (urls.len(), *path))?;
        let single = urls.iter().filter(|url| parameters(url).count() == 1);
        Some(Self {
            path,
            single_parameters: single.flat_map(|url| parameters(url)).collect(),
            urls,
        })
    }

    /// Whether a variant only adds to the query of another, as `?id=tea&do=edit` does.
    fn extends_another(&self, url: &str) -> bool {
        self.urls.contains(url)
            && parameters(url).count() > 1
            && parameters(url).any(|parameter| self.single_parameters.contains(parameter))
    }
}

fn parameters(url: &str) -> impl Iterator<Item = &str> {
    url.split_once('?').into_iter().flat_map(|(_, query)| query.split('&'))
}

/// A part of an address that a pattern can look for.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Clone)]
enum Feature {
    /// As a regular expression.
    Path(String),
    /// Its name, likewise.
    Parameter(String),
}

/// Only plain words, so that the pattern is safe between a shell's quotes.
fn features(url: &str) -> impl Iterator<Item = Feature> {
    let is_plain = |text: &&str| {
        !text.is_empty()
            && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.%:".contains(&it))
    };
    let names = parameters(url).filter_map(|pair| Some(pair.split_once('=')?.0)).filter(is_plain);
    let path = Address::of(Address::of(url).without_query()).path();
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let folders = folders.split('/').filter(is_plain).map(|name| format!("/{}/", escape(name)));
    // Numbered pages, such as `print7.html`, share a pattern.
    let numbered = |file: &str| {
        let parts: Vec<String> = file.split(|it: char| it.is_ascii_digit()).map(escape).collect();
        let mut pattern = parts.join(r"\d+");
        while pattern.contains(r"\d+\d+") {
            pattern = pattern.replace(r"\d+\d+", r"\d+");
        }
        format!(r"/{pattern}(\?|$)")
    };
    let with_query =
        url.contains('?').then_some(file).filter(|file| file.is_empty() || is_plain(file));
    let paths = folders
        .chain(Some(file).filter(is_plain).map(numbered))
        .chain(with_query.map(|file| format!(r"/{}\?", escape(file))));
    names.map(|name| Feature::Parameter(escape(name))).chain(paths.map(Feature::Path))
}

/// A pattern that matches many of the surplus pages and no other, and how many it matches. `pages`
/// says of each whether it is a start page or in a sitemap, and so is never surplus.
fn choose(pages: &[(String, bool)], is_surplus: impl Fn(&str) -> bool) -> (String, usize) {
    let (surplus, wanted): (Vec<_>, Vec<_>) =
        pages.iter().partition(|(url, is_named)| !is_named && is_surplus(url));
    if 2 * surplus.len() <= pages.len() {
        return Default::default();
    }
    let needed: HashSet<Feature> = wanted.iter().flat_map(|(url, _)| features(url)).collect();
    let usable = |url: &str| features(url).filter(|it| !needed.contains(it)).collect();
    let mut left: Vec<HashSet<Feature>> = surplus.iter().map(|(url, _)| usable(url)).collect();

    let (mut names, mut patterns) = (Vec::new(), Vec::new());
    for _ in 0..MAX_PATTERNS {
        let mut counts = HashMap::<&Feature, usize>::new();
        left.iter().flatten().for_each(|feature| *counts.entry(feature).or_default() += 1);
        let best = counts.into_iter().max_by_key(|&(feature, count)| (count, feature));
        let Some(best) = best.filter(|&(_, count)| count > 1).map(|best| best.0.clone()) else {
            break;
        };
        left.retain(|features| !features.contains(&best));
        match best {
            Feature::Parameter(name) => names.push(name),
            Feature::Path(pattern) => patterns.push(pattern),
        }
    }
    patterns.extend(match &names[..] {
        [] => None,
        [name] => Some(format!("[?&]{name}=")),
        _ => Some(format!("[?&]({})=", names.join("|"))),
    });
    (patterns.join("|"), surplus.len() - left.len())
}
