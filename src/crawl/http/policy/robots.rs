//! What one origin's robots.txt allows, by RFC 9309.
//!
//! The `robotxt` crate matches the rules. Where it departs from the RFC, the file is respelt first.

use std::fmt::Write;
use std::sync::LazyLock;
use std::time::Duration;

use percent_encoding::{CONTROLS, percent_decode_str, percent_encode};
use regex::Regex;
use robotxt::{BYTE_LIMIT, Robots};
use url::{Position, Url};

use crate::crawl::source::Reply;
use crate::page::address::{self, Resolved};
use crate::resource::{ErrorKind, Failure};

const TOKEN: &str = "crawlite";
/// One byte past the limit shows whether the last line was cut.
pub(super) const MAX_BYTES: u64 = BYTE_LIMIT as u64 + 1;
pub(super) const MAX_REDIRECTS: usize = 5;

/// What came of asking an origin for its robots.txt.
pub(super) enum Rules {
    /// There is no such file, which allows everything.
    Absent,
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
            (Some(body), _) => Self::Parsed(File::parse(url, &body.bytes)),
            (None, Some(failure)) if is_own && is_unreachable(failure) => {
                Self::Unreachable(failure.clone())
            }
            (None, _) if reply.resource.failed_with(ErrorKind::Blocked) => Self::Blocked,
            (None, _) if reply.resource.fails_for_now() => Self::Down(reply.resource.describe()),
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
            Self::Absent => Ok(Vec::new()),
            Self::Parsed(file) => Ok(file.sitemaps.clone()),
            Self::TooManyRedirects => Err(format!("redirects more than {MAX_REDIRECTS} times")),
            Self::Blocked => Err("is behind a firewall's challenge".to_owned()),
            Self::Down(cause) => Err(cause.clone()),
            Self::Unreachable(failure) => Err(format!("was not read: {}", failure.cause)),
        }
    }
}

/// What a robots.txt says to crawlite.
pub(super) struct File {
    rules: Robots,
    crawl_delay: Option<Duration>,
    sitemaps: Vec<Url>,
}

impl File {
    fn parse(url: &Url, bytes: &[u8]) -> Self {
        /// A key and its value. Careless files leave out the colon, or split the key in two.
        static LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r"(?i)^\s*((?:user|crawl|site)[- ]?[a-z]+|[a-z]+)(?:\s*:|\s)([^#]*)").ok()
        });
        // A `Crawl-delay` is for the agents named above it, but must not end their group of rules.
        let (mut rules, mut delays, mut sitemaps) = (Vec::new(), String::new(), Vec::new());
        for line in whole_lines(bytes) {
            let parts = LINE.as_ref().and_then(|it| it.captures(&line));
            let Some((_, [key, value])) = parts.map(|it| it.extract()) else { continue };
            let (key, value) = (key.to_ascii_lowercase().replace(['-', ' '], ""), value.trim());
            let respelt = match key.as_str() {
                "useragent" => format!("{key}:{}\n", product_token(value)),
                "crawldelay" => format!("{key}:{value}\n"),
                "sitemap" => {
                    // The crate has these too, but drops the many that are relative.
                    match address::resolve(url, value) {
                        Resolved::Web(sitemap) if !value.is_empty() => sitemaps.push(sitemap),
                        _ => {}
                    }
                    continue;
                }
                _ => format!("{key}:{}\n", comparable_rule(value)),
            };
            delays.push_str(&respelt);
            if key != "crawldelay" {
                rules.extend_from_slice(respelt.as_bytes());
            }
        }
        let crawl_delay = Robots::parse(delays.as_bytes(), TOKEN).crawl_delay();
        Self { rules: Robots::parse(&rules, TOKEN), crawl_delay, sitemaps }
    }

    fn allows(&self, url: &Url) -> bool {
        let path = comparable(&url[Position::BeforePath..Position::AfterQuery]);
        // A rule means these characters themselves by their escapes.
        self.rules.is_allowed(&path.replace('*', "%2A").replace('$', "%24"))
    }
}

/// The lines within the size limit. Half a rule would forbid or allow far more than the whole.
fn whole_lines(bytes: &[u8]) -> impl Iterator<Item = String> {
    let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let bytes = match bytes.get(..=BYTE_LIMIT) {
        Some(cut) => &cut[..cut.iter().rposition(is_end).unwrap_or(0)],
        None => bytes,
    };
    let as_text = |line: &[u8]| {
        str::from_utf8(line).map_or_else(|_| percent_encode(line, CONTROLS).to_string(), Into::into)
    };
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(is_end).map(as_text)
}

/// The name in a `User-agent` line, without what follows it, as in `crawlite/1.0`.
fn product_token(value: &str) -> &str {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '*');
    value.split(|c| !is_part(c)).next().unwrap_or_default()
}

/// A rule spelt as addresses are. Only its last character can be the `$` that marks the end.
fn comparable_rule(rule: &str) -> String {
    let (pattern, end) = rule.strip_suffix('$').map_or((rule, ""), |pattern| (pattern, "$"));
    comparable(pattern).replace('$', "%24") + end
}

/// Undoes the escapes that some programs write and others do not. The crate does so for letters,
/// digits and `-._~`.
fn comparable(path: &str) -> String {
    let mut parts = path.split('%');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    let mut in_query = plain.contains('?');
    for part in parts {
        let escape = format!("%{}", part.get(..2).unwrap_or_default());
        let byte = percent_decode_str(&escape).next().unwrap_or(b'%');
        let _ = if b"[\\]^|'".contains(&byte) || (in_query && b":/".contains(&byte)) {
            write!(plain, "{}{}", char::from(byte), &part[2..])
        } else {
            write!(plain, "%{part}")
        };
        in_query |= part.contains('?');
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> File {
        File::parse(&"http://h/robots.txt".parse().unwrap(), text.as_bytes())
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
