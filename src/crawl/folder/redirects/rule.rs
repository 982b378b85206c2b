//! One line of `_redirects`: `FROM [PARAMETER=VALUE...] TO [STATUS[!]] [CONDITION=VALUE...]`.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::{Position, Url};

use super::pattern::{Key, Pattern, leading_name};
use crate::site::escapes::after_prefix;
use crate::site::{Address, paths};

pub(super) const EXAMPLE: &str = "a rule is like `/old /new 301`";
/// What would change its meaning if a decoded path were put back into an address.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?').add(b'\\');

/// A rule about the folder's own site.
pub(super) struct Rule {
    pub(super) line: u32,
    from: Pattern,
    /// The query parameters that a request must have, each with its value or a `:name` for it.
    parameters: Vec<(String, String)>,
    /// A whole address, in which `:name` stands for what the request has there. `None` for a rule
    /// that serves what is at the path, as `/admin/* 200! Role=admin` does.
    to: Option<String>,
    pub(super) status: u16,
    /// Whether it holds even if there is a file at that path.
    pub(super) is_forced: bool,
    /// Whether it holds for some visitors only, by country, language or role.
    pub(super) is_conditional: bool,
}

/// What to request to see whether a rule works.
pub(in crate::crawl::folder) struct Trial<'a> {
    pub(in crate::crawl::folder) line: u32,
    /// Decoded, and below the folder.
    pub(in crate::crawl::folder) path: &'a str,
    /// Its target, if it holds only for some visitors or queries.
    pub(in crate::crawl::folder) target: Option<Url>,
    pub(in crate::crawl::folder) needs_query: bool,
}

impl Rule {
    /// Reads a line as leniently as Netlify does, except that a status must make sense.
    ///
    /// `None` for a comment, and for a rule that no request to the folder can match. An error gives
    /// the cause and the remedy.
    pub(super) fn parse(line: u32, text: &str, base: &Url) -> Result<Option<Self>, String> {
        let words = || text.split_whitespace().take_while(|word| !word.starts_with('#'));
        if words().any(|word| word.contains(['\u{fffd}', '\0'])) {
            return Err("it is not UTF-8 text; save the file as UTF-8".to_owned());
        }
        let mut words = words().peekable();
        let Some(from) = words.next() else { return Ok(None) };
        let from = &*if is_address(from) { Cow::from(from) } else { format!("/{from}").into() };
        if from.starts_with("/.netlify") {
            return Err("paths under /.netlify are reserved".to_owned());
        }
        let mut parameters = Vec::new();
        while let Some(pair) = words.next_if(|word| !is_address(word) && word.contains('=')) {
            parameters.extend(pair.split_once('=').map(|(key, it)| (key.into(), it.into())));
        }
        let to = words.next_if(|word| !word.starts_with(|it: char| it.is_ascii_digit()));
        if let Some(to) = to.filter(|to| !is_address(to)) {
            let path =
                if Url::parse(to).is_ok() { "/a/path".into() } else { format!("/{}", shown(to)) };
            return Err(format!(
                "the target '{}' is no path or web address; write {path} or https://..., a space \
                 in a path as %20, and a comment after #",
                shown(to)
            ));
        }
        let (status, is_forced) = words.next().map_or(Ok((301, false)), status)?;
        // Such as Country, Language and Role. Signed only adds a header to a proxied request.
        let is_conditional = words.filter_map(|word| word.split_once('=')).any(|(condition, _)| {
            !["sign", "signed"].iter().any(|name| condition.eq_ignore_ascii_case(name))
        });
        if to.is_none() && !(status == 200 && from.ends_with("/*")) {
            return Err(format!("it has no target; {EXAMPLE}"));
        }

        let origin = &base[..Position::BeforePath];
        let own_path = from.strip_prefix(origin).filter(|it| it.is_empty() || it.starts_with('/'));
        // GitLab's rules begin with the project's path. A site behind a proxy does not know its own.
        let inside = below(own_path.unwrap_or(from), base);
        let to = to.map(|to| match to {
            _ if Address::of(to).is_web() => to.to_owned(),
            _ if to.starts_with("//") => format!("{}:{to}", base.scheme()),
            _ if inside.is_some() || below(to, base).is_some() => format!("{origin}{to}"),
            _ => format!("{base}{}", &to[1..]),
        });
        if let Some(to) = &to
            && Url::parse(&filled(to, |name| (!name.is_empty()).then(|| "x".into()))).is_err()
        {
            return Err(format!("the target '{}' is no valid address; {EXAMPLE}", shown(to)));
        }
        let path = inside.or((!Address::of(from).is_web()).then_some(from));
        // A server sees neither a fragment nor a query as part of the path.
        Ok(path.filter(|path| !path.contains(['#', '?'])).map(|path| {
            let from = Pattern::new(&paths::decode(path));
            Self { line, from, parameters, to, status, is_forced, is_conditional }
        }))
    }

    /// `None` if it has a wildcard, or if its status is an error, which is meant.
    pub(super) fn trial(&self) -> Option<Trial<'_>> {
        let path = self.from.exact_path().filter(|_| self.status < 400)?;
        let target =
            self.to.as_deref().filter(|to| has_one_path(to)).and_then(|to| Url::parse(to).ok());
        let is_for_some = self.is_conditional || self.needs_query();
        (!is_for_some || target.is_some()).then(|| Trial {
            line: self.line,
            path,
            target: target.filter(|_| is_for_some),
            needs_query: self.needs_query(),
        })
    }

    /// What every request that it is for has.
    pub(super) fn keys(&self) -> impl Iterator<Item = Key> {
        let pairs = self.parameters.iter().map(|(name, value)| match value.starts_with(':') {
            true => Key::Whole(format!("{name}=")),
            false => Key::Whole(format!("{name}={value}")),
        });
        self.from.keys().into_iter().chain(pairs)
    }

    pub(super) fn needs_query(&self) -> bool {
        !self.parameters.is_empty()
    }

    /// Whether it sends one file for any number of paths, or redirects every path to one address.
    pub(super) fn is_catch_all(&self) -> bool {
        let is_wide =
            if self.status == 200 { !self.from.is_exact } else { self.from.is_everything() };
        is_wide && self.to.as_deref().is_some_and(has_one_path)
    }

    /// Its target as written, if it is for this decoded path and this query string.
    pub(super) fn target_for(&self, path: &str, query: &str) -> Option<Option<String>> {
        // A link to `blog/` is named `blog/index.html`, but gives `/blog/:name` no name.
        let last = path.rsplit('/').next().unwrap_or(path);
        if paths::INDEXES.contains(&last) && !self.from.ends_with(last) {
            return None;
        }
        let captures = self.from.captures(path)?.into_iter();
        let mut values: Vec<(&str, Cow<'_, str>)> =
            captures.map(|(name, it)| (name, utf8_percent_encode(it, RESERVED).into())).collect();
        for (key, wanted) in &self.parameters {
            let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
            let (_, given) = pairs.find(|pair| pair.0 == key)?;
            match wanted.strip_prefix(':') {
                Some(name) => values.push((name, given.into())),
                None if wanted == given => {}
                None => return None,
            }
        }
        let value_of = |name: &str| Some(values.iter().find(|it| it.0 == name)?.1.clone());
        Some(self.to.as_deref().map(|to| filled(to, value_of)))
    }
}

/// A word of a line as a message may show it: short, and without what may be a password.
pub(super) fn shown(word: &str) -> String {
    let has_login =
        word.split('@').next().is_some_and(|before| before != word && before.contains("//"));
    word.rsplit('@').next().filter(|_| has_login).unwrap_or(word).chars().take(200).collect()
}

/// Whether a target's path has no `:name`.
fn has_one_path(to: &str) -> bool {
    let path = to.split(['?', '#']).next().unwrap_or(to);
    path.split(':').skip(1).all(|it| leading_name(it).is_empty())
}

fn is_address(word: &str) -> bool {
    word.starts_with('/') || Address::of(word).is_web()
}

/// The status, and whether it has a `!`.
fn status(word: &str) -> Result<(u16, bool), String> {
    let digits = word.split(|sign: char| !sign.is_ascii_digit()).next().unwrap_or(word);
    match digits.parse() {
        Ok(status @ (200 | 301..=303 | 307 | 308 | 400..=599)) => Ok((status, word.ends_with('!'))),
        _ => Err(format!(
            "'{}' is no status; write one like 301, 302, 200 or 404, and a space in a path as %20",
            shown(word)
        )),
    }
}

/// What follows the path of the folder's address in a path from the host's root.
fn below<'a>(path: &'a str, base: &Url) -> Option<&'a str> {
    let rest = after_prefix(path, base.path().trim_end_matches('/'))?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

/// A target with each `:name` that has a value replaced by it.
fn filled<'a>(target: &str, value_of: impl Fn(&str) -> Option<Cow<'a, str>>) -> String {
    let mut pieces = target.split(':');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = leading_name(piece);
        match value_of(name) {
            Some(value) => text.extend([&value, &piece[name.len()..]]),
            None => text.extend([":", piece]),
        }
    }
    text
}
