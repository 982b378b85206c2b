//! The well-known crawlers, by the names that they give in their user agent.

use std::cmp::Reverse;
use std::sync::LazyLock;

use hashbrown::HashMap;
use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::sort::IndirectSort;

/// Search engines, AI crawlers, link previews, SEO tools, and archives and monitors, a group to a
/// paragraph. Each is spelt as its owner spells it.
const NAMES: &str = "
    Googlebot, Googlebot-Image, Googlebot-News, Googlebot-Video, Storebot-Google, GoogleOther,
    Google-InspectionTool, AdsBot-Google, Mediapartners-Google, FeedFetcher-Google, bingbot,
    BingPreview, adidxbot, msnbot, Applebot, DuckDuckBot, YandexBot, YandexImages, YandexMobileBot,
    Baiduspider, Slurp, PetalBot, SeznamBot, MojeekBot, Qwantbot, Yeti, Sogou web spider, coccocbot,

    GPTBot, ChatGPT-User, OAI-SearchBot, ClaudeBot, Claude-User, Claude-SearchBot, anthropic-ai,
    PerplexityBot, Perplexity-User, Amazonbot, Bytespider, CCBot, meta-externalagent,
    meta-externalfetcher, DuckAssistBot, MistralAI-User, cohere-ai, Diffbot, YouBot,

    facebookexternalhit, FacebookBot, Twitterbot, LinkedInBot, Pinterestbot, Slackbot, Discordbot,
    TelegramBot, redditbot,

    AhrefsBot, AhrefsSiteAudit, SemrushBot, MJ12bot, DotBot, rogerbot, BLEXBot, DataForSeoBot,
    Barkrowler, serpstatbot, Screaming Frog SEO Spider,

    archive.org_bot, ia_archiver, UptimeRobot, crawlite";

/// The kept answers are dropped when their user agents take this much room.
const MOST_BYTES: usize = 2_000_000;

fn names() -> impl Iterator<Item = &'static str> {
    NAMES.split(',').map(str::trim)
}

static ANY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let mut names: Vec<_> = names().map(regex::escape).collect();
    // So that `Googlebot-Image` is not taken for `Googlebot`.
    names.indirect_sort_by_key(|name| Reverse(name.len()));
    Regex::new(&format!(r"(?i-u)\b(?:{})\b", names.join("|"))).expect("a valid pattern")
});

/// Names the robots of a log, and keeps its answers, since few user agents make most requests.
#[derive(Default)]
pub(crate) struct Robots {
    known: HashMap<String, Option<&'static str>>,
    bytes: usize,
}

impl Robots {
    /// The crawler that a user agent claims to be. Anybody may claim so.
    pub(crate) fn of(&mut self, agent: &str) -> Option<&'static str> {
        if let Some(&robot) = self.known.get(agent) {
            return robot;
        }
        if self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        // For a space, IIS writes `+` and CloudFront `%20`.
        let plain =
            percent_decode_str(&agent.replace("%25", "%")).decode_utf8_lossy().replace('+', " ");
        let found = ANY_NAME.find(&plain);
        let robot =
            found.and_then(|it| names().find(|name| name.eq_ignore_ascii_case(it.as_str())));
        self.bytes += size_of::<(String, &str)>() + agent.len();
        self.known.insert(agent.to_owned(), robot);
        robot
    }
}
