//! What one origin's robots.txt allows, by RFC 9309.

use std::sync::LazyLock;
use std::time::Duration;

use percent_encoding::{CONTROLS, percent_encode};
use regex::Regex;
use url::{Position, Url};

use crate::crawl::source::Reply;
use crate::page::address::{self, Resolved};
use crate::resource::{ErrorKind, Failure};
use crate::site::escapes;

const TOKEN: &str = "crawlite";
const BYTE_LIMIT: usize = 500 * 1024;
/// One byte past the limit shows whether the last line was cut.
pub(in crate::crawl) const MAX_BYTES: u64 = BYTE_LIMIT as u64 + 1;
pub(super) const MAX_REDIRECTS: usize = 5;

/// What came of asking an origin for its robots.txt.
pub(super) enum Rules {
    /// There is no such file, which allows everything.
    Absent,
    /// A 401 or 403 counts as no file, though it may hide one that names sitemaps.
    Refused,
    /// This allows everything too, but the file may name sitemaps.
    TooManyRedirects,
    /// The same, for a file that a firewall hides.
    Blocked,
    Parsed(File),
    /// The file failed for now, which forbids everything.
    Down(String),
    /// The host cannot be reached at all, so its addresses need no try of their own.
    Unreachable(Failure),
}

impl Rules {
    /// `is_own` is false if redirects led to another origin.
    pub(super) fn from_reply(url: &Url, reply: Reply, is_own: bool) -> Self {
        let is_unreachable = |it: &Failure| {
            matches!(
                it.kind,
                ErrorKind::Dns | ErrorKind::Connect | ErrorKind::Tls | ErrorKind::Certificate
            )
        };
        match (reply.body, &reply.resource.failure) {
            (Some(body), _) => Self::Parsed(File::parse(url, &body.bytes, TOKEN)),
            (None, Some(failure)) if is_own && is_unreachable(failure) => {
                Self::Unreachable(failure.clone())
            }
            (None, _) if reply.resource.failed_with(ErrorKind::Blocked) => Self::Blocked,
            (None, _) if reply.resource.fails_for_now() => Self::Down(reply.resource.describe()),
            (None, _) if reply.resource.is_refused() => Self::Refused,
            (None, _) => Self::Absent,
        }
    }

    pub(super) fn refusal(&self, url: &Url, is_external: bool) -> Option<Failure> {
        match self {
            Self::Parsed(file) if !file.allows(url) => {
                Some(Failure::new(ErrorKind::Robots, "robots.txt forbids it"))
            }
            // Another host that fails as a whole has to show as a broken link, so it is tried.
            Self::Down(cause) if !is_external => Some(Failure::new(
                ErrorKind::RobotsDown,
                format!("robots.txt {cause}, which forbids all requests"),
            )),
            Self::Unreachable(failure) => Some(failure.clone()),
            _ => None,
        }
    }

    pub(super) fn crawl_delay(&self) -> Option<Duration> {
        match self {
            Self::Parsed(file) => file.crawl_delay,
            _ => None,
        }
    }

    /// The sitemaps that the file names, or what it does instead of saying so.
    pub(super) fn sitemaps(&self) -> Result<Vec<Url>, String> {
        match self {
            Self::Absent | Self::Refused => Ok(Vec::new()),
            Self::Parsed(file) => Ok(file.sitemaps.clone()),
            Self::TooManyRedirects => Err(format!("redirects more than {MAX_REDIRECTS} times")),
            Self::Blocked => Err("is behind a firewall's challenge".to_owned()),
            Self::Down(cause) => Err(cause.clone()),
            Self::Unreachable(failure) => Err(format!("was not read: {}", failure.cause)),
        }
    }
}

/// What a robots.txt says to one user agent.
#[derive(Default)]
pub(in crate::crawl) struct File {
    /// Each normalised pattern, and whether it allows.
    rules: Vec<(String, bool)>,
    crawl_delay: Option<Duration>,
    pub(in crate::crawl) sitemaps: Vec<Url>,
}

impl File {
    /// Reads the groups that name the crawler `token` or, if there are none, those for `*`.
    pub(in crate::crawl) fn parse(url: &Url, bytes: &[u8], token: &str) -> Self {
        let lines: Vec<_> = whole_lines(bytes).filter_map(|line| key_and_value(&line)).collect();
        let is_named = lines.iter().any(|(key, value)| key == "useragent" && names(value, token));
        let (agent, mut file) = (if is_named { token } else { "*" }, Self::default());
        // A rule ends a run of `User-agent` lines. A `Crawl-delay` ends it only for later delays.
        let (mut rules_apply, mut delay_applies) = (false, false);
        let (mut after_rule, mut after_delay) = (false, false);
        for (key, value) in &lines {
            match key.as_str() {
                "useragent" => {
                    rules_apply = names(value, agent) || (rules_apply && !after_rule);
                    delay_applies =
                        names(value, agent) || (delay_applies && !after_rule && !after_delay);
                    (after_rule, after_delay) = (false, false);
                }
                // Careless files misspell the keys in these ways.
                "allow" | "alow" | "allaw" | "disallow" | "dissallow" | "dissalow" | "disalow"
                | "diasllow" | "disallaw" => {
                    after_rule = true;
                    if rules_apply && !value.is_empty() {
                        file.rules.push((normalise(value), key.starts_with('a')));
                    }
                }
                "crawldelay" => {
                    after_delay = true;
                    let seconds = value.parse().ok().filter(|_| delay_applies);
                    let delay =
                        seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                    file.crawl_delay = delay.into_iter().chain(file.crawl_delay).min();
                }
                "sitemap" if !value.is_empty() => {
                    if let Resolved::Web(sitemap) = address::resolve(url, value) {
                        file.sitemaps.push(sitemap);
                    }
                }
                _ => {}
            }
        }
        file
    }

    /// The longest pattern that matches decides, and `Allow` wins a tie.
    pub(in crate::crawl) fn allows(&self, url: &Url) -> bool {
        let path = normalise(&url[Position::BeforePath..Position::AfterQuery]);
        // A rule means these characters themselves by their escapes.
        let path = path.replace('*', "%2A").replace('$', "%24");
        let matching = self.rules.iter().filter(|(pattern, _)| matches(pattern, &path));
        let decisive = matching.max_by_key(|(pattern, allows)| (pattern.len(), *allows));
        path == "/robots.txt" || decisive.is_none_or(|&(_, allows)| allows)
    }
}

/// Whether a pattern matches the start of a path, or the whole path if it ends in `$`.
///
/// The first place where each piece between `*`s occurs leaves the most room for the others. So
/// nothing is tried twice, and the time is linear.
fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, is_anchored) =
        pattern.strip_suffix('$').map_or((pattern, false), |start| (start, true));
    let mut pieces = pattern.split('*');
    let Some(rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let last = if is_anchored { pieces.next_back() } else { Some("") };
    let rest = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
    rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
}

/// The lines within the size limit. Half a rule would forbid or allow far more than the whole.
fn whole_lines(bytes: &[u8]) -> impl Iterator<Item = String> {
    let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r' | 0);
    let bytes = match bytes.get(..=BYTE_LIMIT) {
        Some(cut) => &cut[..cut.iter().rposition(is_end).unwrap_or(0)],
        None => bytes,
    };
    let as_text = |line: &[u8]| {
        str::from_utf8(line).map_or_else(|_| percent_encode(line, CONTROLS).to_string(), Into::into)
    };
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(is_end).map(as_text)
}

/// Splits a line, and gives its key in lower case without hyphens. Careless files leave out the
/// colon, or split the key in two.
fn key_and_value(line: &str) -> Option<(String, String)> {
    static LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?i)^\s*((?:user|crawl|site)[- ]?[a-z]+|[a-z]+)(?:\s*:|\s)([^#]*)").ok()
    });
    let (_, [key, value]) = LINE.as_ref()?.captures(line)?.extract();
    Some((key.to_ascii_lowercase().replace(['-', ' '], ""), value.trim().to_owned()))
}

/// Whether a `User-agent` line names the agent. A version may follow the name, as in `crawlite/1.0`.
fn names(value: &str, agent: &str) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '*');
    value.split(|c| !is_part(c)).next().is_some_and(|name| name.eq_ignore_ascii_case(agent))
}

/// Gives a pattern or a path one form, however it was escaped. A `$` is an anchor only at the end.
fn normalise(text: &str) -> String {
    let (text, anchor) = text.strip_suffix('$').map_or((text, ""), |rest| (rest, "$"));
    let root = if text.starts_with('/') { "" } else { "/" };
    [root, &escapes::normalise_pattern(text, b"*$").replace('$', "%24"), anchor].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> File {
        File::parse(&"http://h/robots.txt".parse().unwrap(), text.as_bytes(), TOKEN)
    }

    fn allows(text: &str, path: &str) -> bool {
        parse(text).allows(&format!("http://h{path}").parse().unwrap())
    }

    #[test]
    fn the_token_may_have_a_version_but_not_more_letters() {
        for (agent, is_meant) in [
            ("crawlite/0.1", true),
            ("Crawlite 2 (the link checker)", true),
            ("* # all", true),
            ("crawlite-news", false),
            ("crawl", false),
        ] {
            assert_eq!(allows(&format!("User-agent: {agent}\nDisallow: /"), "/a"), !is_meant);
        }
    }

    #[test]
    fn a_crawl_delay_does_not_end_a_group_and_is_for_the_agents_above_it() {
        for (first, second, delay) in [("crawlite", "other", Some(2)), ("other", "crawlite", None)]
        {
            let text =
                format!("User-agent: {first}\nCrawl-delay: 2\nUser-agent: {second}\nDisallow: /a");
            assert!(!allows(&text, "/a"));
            assert_eq!(parse(&text).crawl_delay, delay.map(Duration::from_secs));
        }
    }

    #[test]
    fn rules_and_addresses_match_however_they_are_escaped() {
        for (rule, path, matches) in [
            ("/%7Eann", "/~ann/", true),
            ("/~ann", "/%7eann/", true),
            ("/café", "/caf%c3%a9", true),
            ("/file-%2A.html", "/file-*.html", true),
            ("/file-%2A.html", "/file-a.html", false),
            ("/price-%24", "/price-$5", true),
            ("/a$b$", "/a$b", true),
            ("/*?f[a]=", "/list?f%5Ba%5D=1", true),
            ("/go?to=https://x", "/go?to=https%3A%2F%2Fx", true),
            ("/a%2Fb", "/a/b", false),
            ("/100%é", "/100%é", true),
        ] {
            let text = format!("User-agent: *\nDisallow: {rule}");
            assert_eq!(allows(&text, path), !matches, "{rule} on {path}");
        }
    }

    #[test]
    fn wildcards_and_anchors_match_and_the_longest_rule_wins() {
        for (rules, path, is_allowed) in [
            ("Disallow:", "/a", true),
            ("Disallow: /", "/robots.txt", true),
            ("Disallow: /$", "/", false),
            ("Disallow: /$", "/a", true),
            ("Disallow: *.php$", "/a.php/b.php", false),
            ("Disallow: /*.php$", "/a.php?b", true),
            ("Disallow: /*aba*ba$", "/aba", true),
            ("Disallow: /a**c", "/abcd", false),
            ("Allow: /a\nDisallow: /a", "/a", true),
            ("Disallow: /*.htm\nAllow: /page", "/page.htm", false),
            ("dissalow /a # careless", "/a", false),
            ("Disallow: /a\nUser-agent: other\nDisallow: /b", "/b", true),
            ("Allow: /a\nUser-agent: other\nAllow: /\nUser agent: *\nDisallow: /b", "/b", false),
            ("Disallow: /\nUser-agent: crawlite", "/a", true),
        ] {
            assert_eq!(allows(&format!("User-agent: *\n{rules}"), path), is_allowed, "{rules}");
        }
    }

    #[test]
    fn a_pattern_of_many_wildcards_is_matched_without_backtracking() {
        let text = format!("User-agent: *\nDisallow: /{}b$", "*a".repeat(50_000));
        assert!(allows(&text, &format!("/{}", "a".repeat(100_000))));
    }

    #[test]
    fn a_line_that_the_size_limit_cuts_is_dropped() {
        for (line, kept) in
            [("Disallow: /private/", "Disallow: /p"), ("Sitemap: /map", "Sitemap: /m")]
        {
            let head = "User-agent: *\nDisallow: /early\n";
            let padding = "#".repeat(BYTE_LIMIT - head.len() - kept.len());
            let text = format!("{head}{padding}\n{line}\n");
            let fetched = &text[..MAX_BYTES as usize];
            assert!(fetched.ends_with(kept) && parse(fetched).sitemaps.is_empty());
            assert!(allows(fetched, "/page") && !allows(fetched, "/early"));
        }
    }
}
