//! A folder's `_redirects` file, in which Netlify and Cloudflare Pages look up what to answer for a
//! path. Where the two differ, this follows Netlify: a file wins unless the rule has a `!`, and a
//! final slash makes no difference.

mod index;
mod pattern;
mod rule;

use std::path::Path;

use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use self::index::Index;
use self::rule::Rule;
pub(super) use self::rule::Trial;
use crate::Error;
use crate::counts::grouped;
pub(super) use crate::site::REDIRECTS_FILE as FILE_NAME;
use crate::site::{RuleLine, urls};

/// Room for some 100,000 rules. Netlify advises against more than a tenth of that.
pub(super) const MAX_BYTES: u64 = 16_000_000;
/// With more, it is some other kind of file.
const MAX_MALFORMED_LINES: usize = 1000;

/// The rules of one file. Without a file there are none.
#[derive(Default)]
pub(super) struct Redirects {
    rules: Vec<Rule>,
    /// The lines that hosts skip.
    pub(super) malformed: Vec<RuleLine>,
    all: Index,
    /// The rules that hold even where there is a file.
    forced: Index,
    /// A hash of the file, if any rule looks at the query string.
    pub(super) query_rules_hash: Option<u64>,
}

/// What a rule says of one request.
pub(super) struct Verdict {
    pub(super) line: u32,
    pub(super) status: u16,
    /// `None` for the address that was asked for.
    pub(super) target: Option<Url>,
    /// What follows `#` in the target.
    pub(super) fragment: Option<String>,
    /// Whether the rule looked at the query string.
    pub(super) took_query: bool,
    /// Whether the rule has this one target for any number of paths.
    pub(super) is_catch_all: bool,
    /// Whether it holds for some visitors only.
    pub(super) is_conditional: bool,
}

impl Redirects {
    /// `bytes` are those of the file at `path`, and `base` is the folder's address.
    pub(super) fn read(path: &Path, bytes: &[u8], base: &Url) -> Result<Self, Error> {
        Self::parse(&encoding_rs::UTF_8.decode(bytes).0, base)
            .map_err(|problem| Error::file(path, problem))
    }

    fn parse(text: &str, base: &Url) -> Result<Self, String> {
        let (mut rules, mut malformed) = (Vec::new(), Vec::new());
        let text = text.replace("\r\n", "\n");
        for (line, written) in (1..).zip(text.split(['\n', '\r'])) {
            match Rule::parse(line, written, base) {
                Ok(rule) => rules.extend(rule),
                Err(problem) => {
                    let address =
                        rule::shown(written.split_whitespace().next().unwrap_or_default());
                    let problem = Some(format!("not a valid rule: {problem}"));
                    malformed.push(RuleLine { line, address, fragment: None, problem });
                }
            }
            if malformed.len() > MAX_MALFORMED_LINES {
                let (limit, first) = (grouped(MAX_MALFORMED_LINES), malformed[0].line);
                return Err(format!(
                    "over {limit} lines are no rules, from line {first} on; {}",
                    rule::EXAMPLE
                ));
            }
        }
        let index = |keep: fn(&Rule) -> bool| {
            let kept = rules.iter().enumerate().filter(|(_, rule)| keep(rule));
            Index::new(kept).map_err(|_| "the rules are too complex; join some".to_owned())
        };
        Ok(Self {
            all: index(|_| true)?,
            forced: index(|rule| rule.is_forced)?,
            query_rules_hash: rules.iter().any(Rule::needs_query).then(|| xxh3_64(text.as_bytes())),
            rules,
            malformed,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// How to try each rule that has no wildcard.
    pub(super) fn trials(&self) -> impl Iterator<Item = Trial<'_>> {
        self.rules.iter().filter_map(Rule::trial)
    }

    /// What the rules say of a request, in the file's order.
    /// `spellings` are the decoded paths below the folder that may have been asked for.
    pub(super) fn verdicts(
        &self,
        spellings: &[&str],
        query: &str,
        has_file: bool,
    ) -> impl Iterator<Item = Verdict> {
        let index = if has_file { &self.forced } else { &self.all };
        index.candidates(spellings, query).filter_map(move |number| {
            let rule = &self.rules[number];
            let written = spellings.iter().find_map(|path| rule.target_for(path, query))?;
            Some(Verdict {
                line: rule.line,
                status: rule.status,
                target: written.as_deref().map(Url::parse).transpose().ok()?.map(urls::bare),
                fragment: written.and_then(|it| Some(it.split_once('#')?.1.to_owned())),
                took_query: rule.needs_query(),
                is_catch_all: rule.is_catch_all(),
                is_conditional: rule.is_conditional,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, base: &str) -> Result<Redirects, String> {
        Redirects::parse(text, &base.parse().unwrap())
    }

    /// The first verdict for all visitors on a path without a file, as `STATUS TARGET`.
    fn answer(rules: &str, base: &str, asked: &str) -> String {
        let (path, query) = asked.split_once('?').unwrap_or((asked, ""));
        let (redirects, spellings) = (parse(rules, base).unwrap(), [path]);
        let first = redirects.verdicts(&spellings, query, false).find(|it| !it.is_conditional);
        let target = |target: Option<Url>| target.map_or("itself".to_owned(), String::from);
        first.map(|it| format!("{} {}", it.status, target(it.target))).unwrap_or_default()
    }

    #[test]
    fn the_first_rule_that_matches_fills_in_its_target() {
        for (rules, asked, expected) in [
            ("/a /b", "a/", "301 https://h/b"),
            ("/a/ /b 302 # why", "a", "302 https://h/b"),
            ("a /b 301 soon", "a", "301 https://h/b"),
            ("/a/* 200\n/a/* /x", "a/b", "200 itself"),
            ("/a\n/a /b 302#why", "a", "302 https://h/b"),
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
            ("/blog/:name /p/:name", "blog/index.html", ""),
            ("/:lang/index.html /:lang/home", "de/index.html", "301 https://h/de/home"),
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
    fn rules_that_begin_alike_are_not_all_tried_for_one_path() {
        for (rule, asked) in [
            ("/blog/:year/post-N/* /x", "blog/2020/post-57/a"),
            ("/:lang/old-N /x", "de/old-57"),
            ("/o/:y/aNb* /x", "o/x/a57b"),
            ("/*-N.html /x", "post-57.html"),
            ("/go/* qN=:v /x", "go/a?q57=1"),
            ("/index.php id=N /x", "index.php?id=57"),
        ] {
            let lines: Vec<_> = (0..100).map(|n| rule.replace('N', &n.to_string())).collect();
            let redirects = parse(&lines.join("\n"), "https://h/").unwrap();
            let (path, query) = asked.split_once('?').unwrap_or((asked, ""));
            let tried: Vec<usize> = redirects.all.candidates(&[path], query).collect();
            assert!(tried.contains(&57) && tried.len() <= 4, "{rule}: {tried:?}");
        }
    }

    #[test]
    fn a_malformed_line_is_told_by_its_number() {
        for (line, said) in [
            ("/a", "has no target"),
            ("/a 301", "has no target"),
            ("/a 200 Role=admin", "has no target"),
            ("/.netlify/a /b", "reserved"),
            ("/a b.html", "write /b.html"),
            ("/my page /b", "%20"),
            ("/a /b 30l", "'30l' is no status"),
            ("/a /b 304", "'304' is no status"),
            ("/a /b Country=de", "'Country=de' is no status"),
            ("/a mailto:a@b.example", "write /a/path"),
            ("/a https://", "no valid address"),
            ("/caf\u{fffd} /b", "UTF-8"),
        ] {
            let redirects =
                parse(&format!("# caf\u{fffd}\r\n\r{line}\n/c /d"), "https://h/").unwrap();
            let [RuleLine { line: 3, problem: Some(problem), .. }] = &redirects.malformed[..]
            else {
                panic!("{line}");
            };
            assert!(problem.contains(said) && redirects.rules.len() == 1, "{line}: {problem}");
        }
    }
}
