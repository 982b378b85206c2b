//! Notices when most of a crawl is not the site's own pages but ways to edit, sort or print them, and
//! works out the `--exclude` that leaves those out.

mod pattern;

use hashbrown::{HashMap, HashSet};

use self::pattern::{Pattern, parameters};
use crate::counts::{counted, grouped};
use crate::site::{Address, SiteKind};
use crate::{Database, Error};

/// Fewer pages than this cost nothing worth a flag.
const MIN_SURPLUS: usize = 20;

/// The pages that no followed link leads to from a start page or a sitemap. Only a link's own
/// `nofollow` counts: a wiki or a staging site may mark whole pages so, whatever they link to.
const BEHIND_NOFOLLOW: &str = "
    WITH RECURSIVE Followed (Url) AS (
        SELECT Url FROM Pages WHERE Depth = 0 OR InSitemap
        UNION
        SELECT Target FROM Followed CROSS JOIN LinkDetails USING (Url)
        WHERE Kind IN ('link', 'frame', 'refresh') AND (NOT Nofollow OR Followed.Url IN (
            SELECT Url FROM _PageMeta WHERE Name = 'robots' AND Value REGEXP '(?i)nofollow|none'))
    )
    SELECT Url FROM Pages
    WHERE CASE WHEN (SELECT EXISTS (SELECT 1 FROM LinkDetails WHERE Nofollow)) THEN Url NOT IN Followed END";

/// The query variants that are not indexable, and add to the address of a page that needs no query or
/// to another parameter. One parameter alone on a start page's path may name a page, as in `?id=tea`.
const HIDDEN_VARIANTS: &str = "
    SELECT Url FROM Pages AS Variant
    WHERE NOT Indexable AND (Url GLOB '*[?]*&*' OR EXISTS (
        SELECT 1 FROM Pages WHERE Url = substr(Variant.Url, 1, instr(Variant.Url, '?') - 1) AND Depth > 0))";

/// The indexable pages that a crawl would no longer reach with this `--exclude`.
const LOST_PAGES: &str = "
    WITH RECURSIVE Reached (Url) AS (
        SELECT Url FROM Pages WHERE Depth = 0 OR InSitemap
        UNION
        SELECT Link FROM Reached CROSS JOIN Hyperlinks USING (Url) WHERE NOT Link REGEXP ?
    )
    SELECT Url FROM Pages WHERE Indexable AND Url NOT IN Reached";

struct Page {
    url: String,
    title: Option<String>,
    /// Whether it is a start page or in a sitemap, and so is never surplus.
    is_named: bool,
}

impl Database {
    /// The `--exclude` that would shrink the crawl by over half, as a sentence for a hint.
    pub(crate) fn surplus_hint(&self) -> Result<Option<String>, Error> {
        if self.site()?.kind != SiteKind::Web {
            return Ok(None);
        }
        let rows =
            self.rows("SELECT Url, Title, Depth IS 0 OR InSitemap FROM Pages ORDER BY Url")?;
        let pages = Vec::from_iter(rows.into_iter().map(|(url, title, is_named)| Page {
            url,
            title,
            is_named,
        }));
        let is_most = |count: usize| count >= MIN_SURPLUS && 2 * count > pages.len();
        let unwanted: HashSet<String> =
            self.column(&format!("{BEHIND_NOFOLLOW} UNION {HIDDEN_VARIANTS}"))?;
        let variants = Variants::of_busiest_path(&pages);
        let are_views_of_one_page = self.read(|connection| {
            connection
                .prepare("SELECT 1 FROM Pages WHERE Url = ? AND Depth IS NOT 0")?
                .exists([variants.path])
        })? || variants.share_titles();

        // The second try takes every variant for surplus, unless they look like pages of their own.
        for takes_all in [false, true].into_iter().filter(|&all| !all || are_views_of_one_page) {
            let is_surplus = |page: &&Page| {
                let url = page.url.as_str();
                let is_variant = variants.extends_another(url)
                    || (takes_all && variants.titles.contains_key(url));
                !page.is_named && (is_variant || unwanted.contains(url))
            };
            let (surplus, wanted): (Vec<&Page>, Vec<&Page>) = pages.iter().partition(is_surplus);
            if !is_most(surplus.len()) {
                continue;
            }
            let [surplus, wanted] =
                [surplus, wanted].map(|pages| pages.iter().map(|page| page.url.as_str()).collect());
            let keeps_the_wanted = |pattern: &str| self.reaches_all(&wanted, pattern);
            let Pattern { regex, matches } = Pattern::choose(&surplus, &wanted, keeps_the_wanted)?;
            if is_most(matches) {
                let kind = match is_most(variants.titles.len()) {
                    true => format!("query variants of {}", variants.path),
                    false => "query variants, or are reached only by nofollow links".to_owned(),
                };
                let (count, all) = (grouped(matches), counted(pages.len(), "page"));
                return Ok(Some(format!(
                    "{count} of {all} are {kind}; if those are not wanted, add --exclude '{regex}'"
                )));
            }
        }
        Ok(None)
    }

    /// Whether those of these pages that are indexable stay within reach with this `--exclude`.
    fn reaches_all(&self, pages: &HashSet<&str>, pattern: &str) -> Result<bool, Error> {
        self.read(|connection| {
            let mut select = connection.prepare_cached(LOST_PAGES)?;
            let lost: Vec<String> =
                select.query_map([pattern], |row| row.get(0))?.collect::<Result<_, _>>()?;
            Ok(!lost.iter().any(|url| pages.contains(url.as_str())))
        })
    }
}

/// The pages that differ only in their queries.
struct Variants<'a> {
    /// Their address without a query.
    path: &'a str,
    /// By address.
    titles: HashMap<&'a str, Option<&'a str>>,
    /// The queries that are one parameter alone, as in `?id=tea`.
    single_parameters: HashSet<&'a str>,
}

impl<'a> Variants<'a> {
    /// There are none if no page has a query.
    fn of_busiest_path(pages: &'a [Page]) -> Self {
        let mut by_path = HashMap::<&str, HashMap<_, _>>::new();
        for Page { url, title, .. } in pages.iter().filter(|page| page.url.contains('?')) {
            by_path
                .entry(Address::of(url).without_query())
                .or_default()
                .insert(url.as_str(), title.as_deref());
        }
        let busiest = by_path.into_iter().max_by_key(|(path, titles)| (titles.len(), *path));
        let (path, titles) = busiest.unwrap_or_default();
        let single = titles.keys().filter(|url| parameters(url).count() == 1);
        Self { path, single_parameters: single.flat_map(|url| parameters(url)).collect(), titles }
    }

    /// Whether a variant only adds to the query of another, as `?id=tea&do=edit` does.
    fn extends_another(&self, url: &str) -> bool {
        self.titles.contains_key(url)
            && parameters(url).count() > 1
            && parameters(url).any(|parameter| self.single_parameters.contains(parameter))
    }

    /// Whether most have no title of their own, as posts or products would.
    fn share_titles(&self) -> bool {
        2 * self.titles.values().collect::<HashSet<_>>().len() < self.titles.len()
    }
}
