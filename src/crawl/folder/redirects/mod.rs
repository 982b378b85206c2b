//! A folder's `_redirects` file, in which Netlify and Cloudflare Pages look up what to answer for a
//! path. Where the two differ, this follows Netlify: a file wins unless the rule has a `!`, and a
//! final slash makes no difference.

mod pattern;
mod rule;

use std::io::Read;
use std::path::Path;

use hashbrown::HashMap;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use self::rule::Rule;
use crate::Error;
use crate::page::address;

pub(super) const FILE_NAME: &str = "_redirects";
/// Room for some 100,000 rules. Netlify advises against more than a tenth of that.
const MAX_BYTES: u64 = 16_000_000;

/// The rules of one file. Without a file there are none.
#[derive(Default)]
pub(super) struct Redirects {
    rules: Vec<Rule>,
    /// The numbers of the rules by [`Rule::key`], so that a path is compared with few of them.
    by_key: HashMap<String, Vec<usize>>,
    /// A hash of the file, if any rule looks at the query string.
    pub(super) query_rules_hash: Option<u64>,
}

/// What a rule says of one request.
pub(super) struct Verdict {
    pub(super) status: u16,
    pub(super) target: Url,
    /// What follows `#` in the target.
    pub(super) fragment: Option<String>,
    /// Whether the rule looked at the query string.
    pub(super) took_query: bool,
    /// Whether the rule has this one target for any number of paths.
    pub(super) is_catch_all: bool,
}

impl Redirects {
    /// `base` is the folder's address.
    pub(super) fn read(path: &Path, base: &Url) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path).map_err(|error| Error::file(path, error))?;
        let read = file.take(MAX_BYTES + 1).read_to_end(&mut bytes);
        if read.map_err(|error| Error::file(path, error))? as u64 > MAX_BYTES {
            let limit = bytesize::ByteSize(MAX_BYTES).display().si();
            return Err(Error::file(path, format!("larger than {limit}; join rules with a *")));
        }
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0, base).map_err(|(line, problem)| {
            Error::file(Path::new(&format!("{}:{line}", path.display())), problem)
        })
    }

    /// An error is a line's number and what is wrong with it.
    fn parse(text: &str, base: &Url) -> Result<Self, (usize, String)> {
        let mut all = Self::default();
        let text = text.replace("\r\n", "\n");
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            if let Some(rule) = Rule::parse(line, base).map_err(|problem| (number, problem))? {
                all.by_key.entry_ref(rule.key()).or_default().push(all.rules.len());
                all.rules.push(rule);
            }
        }
        let has_query_rules = all.rules.iter().any(Rule::needs_query);
        all.query_rules_hash = has_query_rules.then(|| xxh3_64(text.as_bytes()));
        Ok(all)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// What the rules say of a request, in the file's order.
    /// `spellings` are the decoded paths below the folder that may have been asked for.
    pub(super) fn verdicts(
        &self,
        spellings: &[&str],
        query: &str,
        has_file: bool,
    ) -> impl Iterator<Item = Verdict> {
        let keys = spellings.iter().flat_map(|path| {
            let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
            folders.chain(["", path])
        });
        let mut numbers: Vec<usize> =
            keys.filter_map(|key| self.by_key.get(key)).flatten().copied().collect();
        numbers.sort_unstable();
        numbers.dedup();
        let rules = numbers.into_iter().map(|number| &self.rules[number]);
        rules.filter(move |rule| rule.is_forced || !has_file).filter_map(move |rule| {
            let written = spellings.iter().find_map(|path| rule.target_for(path, query))?;
            let target = address::bare(Url::parse(&written).ok()?);
            let fragment = written.split_once('#').map(|it| it.1.to_owned());
            let (took_query, is_catch_all) = (rule.needs_query(), rule.is_catch_all());
            Some(Verdict { status: rule.status, target, fragment, took_query, is_catch_all })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, base: &str) -> Result<Redirects, (usize, String)> {
        Redirects::parse(text, &base.parse().unwrap())
    }

    /// The first verdict on a path without a file, as `STATUS TARGET`.
    fn answer(rules: &str, base: &str, asked: &str) -> String {
        let (path, query) = asked.split_once('?').unwrap_or((asked, ""));
        let (redirects, spellings) = (parse(rules, base).unwrap(), [path]);
        let first = redirects.verdicts(&spellings, query, false).next();
        first.map(|it| format!("{} {}", it.status, it.target)).unwrap_or_default()
    }

    #[test]
    fn the_first_rule_that_matches_fills_in_its_target() {
        for (rules, asked, expected) in [
            ("/a /b", "a/", "301 https://h/b"),
            ("/a/ /b 302 # why", "a", "302 https://h/b"),
            ("/a /b", "A", ""),
            ("/a /b", "a/c", ""),
            ("/* /x\n/a /y", "a", "301 https://h/x"),
            ("* /x 200", "a/b", "200 https://h/x"),
            ("/v1/* /docs/:splat", "v1/a/b/", "301 https://h/docs/a/b/"),
            ("/v1/* /docs/:splat", "v1", "301 https://h/docs/"),
            ("/v1/* /docs/:splat", "v10", ""),
            ("/v1/*.php /:splat.html", "v1/a/b.php", "301 https://h/a/b.html"),
            ("/blog* /news:splat", "blog-old/a", "301 https://h/news-old/a"),
            ("/:y/:year/x /:year-:y/:other", "1/2/x/", "301 https://h/2-1/:other"),
            ("/:name /p/:name", "a/b", ""),
            ("/o/* https://o.example:8/:splat", "o/c#% d", "301 https://o.example:8/c%23%25%20d"),
            ("/caf%C3%A9 /b", "café", "301 https://h/b"),
            ("/wiki/Help:Index /b", "wiki/Help:Other", ""),
            ("/shop id=:id /item/:id", "shop?id=7", "301 https://h/item/7"),
            ("/shop id=:id /item/:id\n/shop id=1 /one\n/shop /all", "shop", "301 https://h/all"),
            ("/a /de 302 Language=de\n/a /en 302", "a", "302 https://h/en"),
            ("/a/* 200! Role=admin", "a/b", ""),
            ("/a https://o.example/ 200 Signed=KEY", "a", "200 https://o.example/"),
            ("https://old.example/* /x 301!\nhttps://h/a /y", "a", "301 https://h/y"),
        ] {
            assert_eq!(answer(rules, "https://h/", asked), expected, "{rules}");
        }
    }

    #[test]
    fn rules_may_begin_with_the_path_of_the_folders_address_or_leave_it_out() {
        for rules in ["/a /b", "/docs/a /docs/b", "/a /docs/b"] {
            assert_eq!(answer(rules, "https://h/docs/", "a"), "301 https://h/docs/b", "{rules}");
        }
        assert_eq!(answer("/docs/a /blog", "https://h/docs/", "a"), "301 https://h/blog");
    }

    #[test]
    fn a_malformed_line_is_told_by_its_number() {
        for (line, said) in [
            ("/a", "has no target"),
            ("/a 301", "has no target"),
            ("a.html /b", "write /a.html"),
            ("/a b.html", "write /b.html"),
            ("/my page /b", "%20"),
            ("/a /b 30l", "'30l' is no status"),
            ("/a /b 304", "'304' is no status"),
            ("/a /b 301 soon", "'soon'"),
            ("/a https://", "no valid address"),
            ("/caf\u{fffd} /b", "UTF-8"),
        ] {
            let (number, problem) =
                parse(&format!("# caf\u{fffd}\r\n\r{line}\n"), "https://h/").err().unwrap();
            assert!(number == 3 && problem.contains(said), "{line}: {number}: {problem}");
        }
    }
}
