//! The small grammars inside attribute values and headers.

/// Whether a list such as `rel` holds a keyword.
pub(super) fn lists(list: &str, keyword: &str) -> bool {
    let is_separator = |c: char| c == ',' || c.is_ascii_whitespace();
    list.split(is_separator).any(|item| item.eq_ignore_ascii_case(keyword))
}

/// The addresses of a `srcset`. An address runs to white space and may hold commas.
pub(super) fn srcset(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_ascii_whitespace());
        let address;
        (address, rest) = rest.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((rest, ""));
        if !address.ends_with(',') {
            rest = rest.split_once(',').map_or("", |(_descriptor, after)| after);
        }
        Some(address.trim_end_matches(',')).filter(|address| !address.is_empty())
    })
}

/// The seconds and the address in a refresh such as `0; URL='new.html'`.
pub(super) fn refresh(content: &str) -> Option<(u32, &str)> {
    let content = content.trim_ascii();
    let after_delay = content.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let delay = Some(&content[..content.len() - after_delay.len()]).filter(|it| !it.is_empty())?;
    let rest = after_delay.trim_ascii_start();
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let address = match rest.split_once('=') {
        Some((key, value)) if key.trim_ascii().eq_ignore_ascii_case("url") => value.trim_ascii(),
        _ => rest,
    };
    let address = match address.chars().next()? {
        quote @ ('"' | '\'') => address[1..].split(quote).next()?,
        _ => address,
    };
    (!address.is_empty()).then(|| (delay.parse::<f64>().unwrap_or_default() as u32, address))
}

/// The addresses that a `Link` header such as `</a>; rel="alternate"; hreflang=de` gives a relation,
/// each with its `hreflang`.
pub(super) fn link_header<'a>(
    header: &'a str,
    relation: &str,
) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    header.split('<').filter_map(move |link| {
        let (address, parameters) = link.split_once('>')?;
        let parameter = |wanted: &str| {
            let mut pairs = parameters.split(';').filter_map(|pair| pair.split_once('='));
            let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
            Some(value.trim_matches([' ', '"', '\'', ',']))
        };
        lists(parameter("rel")?, relation).then(|| (address, parameter("hreflang")))
    })
}

/// What robots meta tags and `X-Robots-Tag` headers ask for.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) struct Robots {
    /// Said to all robots, or to crawlite.
    pub(super) noindex: bool,
    pub(super) nofollow: bool,
    /// `noindex`, said to all robots or to Googlebot.
    pub(super) unlisted: bool,
}

impl Robots {
    /// The name that addresses all robots.
    pub(super) const ALL: &str = "robots";
    /// The directives that take a value. Anything else before a colon names a robot.
    const WITH_VALUE: [&str; 4] =
        ["max-image-preview", "max-snippet", "max-video-preview", "unavailable_after"];

    /// Takes in directives for one robot. A header may name others, as in `otherbot: noindex`.
    pub(super) fn add(&mut self, robot: &str, directives: &str) {
        let directives = directives.to_ascii_lowercase();
        let mut robot = robot;
        for mut item in directives.split(',') {
            if let Some((name, rest)) = item.split_once(':') {
                let name = name.trim();
                // A date's comma and colons follow `unavailable_after`.
                if Self::WITH_VALUE.contains(&name)
                    || name.starts_with(|c: char| c.is_ascii_digit())
                {
                    continue;
                }
                match name.contains(' ') {
                    true => item = name,
                    false => (robot, item) = (name, rest.split(':').next().unwrap_or_default()),
                }
            }
            let says = |directive| lists(item, directive) || lists(item, "none");
            let is_for = |name| robot == Self::ALL || robot == name;
            self.noindex |= is_for("crawlite") && says("noindex");
            self.nofollow |= is_for("crawlite") && says("nofollow");
            self.unlisted |= is_for("googlebot") && says("noindex");
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.noindex |= other.noindex;
        self.nofollow |= other.nofollow;
        self.unlisted |= other.unlisted;
    }
}

/// Text as it is written in HTML or in a quoted attribute.
pub(super) fn escape(text: &str) -> String {
    maud::Render::render(text).into_string()
}
