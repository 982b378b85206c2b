//! One line of `_redirects`: `FROM [PARAMETER=VALUE...] TO [STATUS[!]] [CONDITION=VALUE...]`.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::{Position, Url};

use super::index::Key;
use super::pattern::{Pattern, leading_name};
use crate::crawl::folder::INDEX;
use crate::site::escapes::after_prefix;
use crate::site::{Address, paths};

const EXAMPLE: &str = "a rule is like `/old /new 301`";
/// What would change its meaning if a decoded path were put back into an address.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?').add(b'\\');

/// A rule about the folder's own site.
pub(super) struct Rule {
    from: Pattern,
    /// The query parameters that a request must have, each with its value or a `:name` for it.
    parameters: Vec<(String, String)>,
    /// A whole address, in which `:name` stands for what the request has there. `None` for a rule
    /// that only lets some visitors see what is at the path.
    to: Option<String>,
    pub(super) status: u16,
    /// Whether it holds even if there is a file at that path.
    pub(super) is_forced: bool,
    /// Whether it holds for some visitors only, by country, language or role.
    pub(super) is_conditional: bool,
}

impl Rule {
    /// `None` for a comment, and for a rule that no request to the folder can match. An error is the
    /// cause and the remedy.
    pub(super) fn parse(line: &str, base: &Url) -> Result<Option<Self>, String> {
        let words = || line.split_whitespace().take_while(|word| !word.starts_with('#'));
        if words().any(|word| word.contains(['\u{fffd}', '\0'])) {
            return Err("this is not UTF-8 text; save the file as UTF-8".to_owned());
        }
        let mut words = words().peekable();
        let Some(from) = words.next() else { return Ok(None) };
        if !is_address(from) && from != "*" {
            return Err(format!("'{from}' is no path; write /{from}, or begin a comment with #"));
        }
        let mut parameters = Vec::new();
        while let Some(pair) = words.next_if(|word| !is_address(word) && word.contains('=')) {
            parameters.extend(pair.split_once('=').map(|(key, it)| (key.into(), it.into())));
        }
        let to = words.next_if(|word| !word.starts_with(|it: char| it.is_ascii_digit()));
        if let Some(to) = to.filter(|to| !is_address(to)) {
            let path = if Url::parse(to).is_ok() { "/a/path".into() } else { format!("/{to}") };
            return Err(format!(
                "the target '{to}' is no path or web address; write {path} or https://..., and a \
                 space in a path as %20"
            ));
        }
        let (status, is_forced) =
            words.next_if(|word| !word.contains('=')).map_or(Ok((301, false)), status)?;
        let mut is_conditional = false;
        for word in words {
            let unexpected = || format!("'{word}' follows the status; begin a comment with #");
            let (condition, _) = word.split_once('=').ok_or_else(unexpected)?;
            // Such as Country, Language and Role. Signed only adds a header to a proxied request.
            is_conditional |= !condition.eq_ignore_ascii_case("signed");
        }
        if to.is_none() && !is_conditional {
            return Err(format!("'{from}' has no target; {EXAMPLE}"));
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
            return Err(format!("the target '{to}' is no valid address; {EXAMPLE}"));
        }
        let path = inside.or((!Address::of(from).is_web()).then_some(from));
        // A server sees neither a fragment nor a query as part of the path.
        Ok(path.filter(|path| !path.contains(['#', '?'])).map(|path| {
            let from = Pattern::new(&paths::decode(path));
            Self { from, parameters, to, status, is_forced, is_conditional }
        }))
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
        let has_one_path = |to: &str| {
            let path = to.split(['?', '#']).next().unwrap_or(to);
            path.split(':').skip(1).all(|it| leading_name(it).is_empty())
        };
        let is_wide =
            if self.status == 200 { !self.from.is_exact } else { self.from.is_everything() };
        is_wide && self.to.as_deref().is_some_and(has_one_path)
    }

    /// Its target as written, if it is for this decoded path and this query string.
    pub(super) fn target_for(&self, path: &str, query: &str) -> Option<Option<String>> {
        // A link to `blog/` is named `blog/index.html`, but gives `/blog/:name` no name.
        if path.rsplit('/').next() == Some(INDEX) && !self.from.ends_with(INDEX) {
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

fn is_address(word: &str) -> bool {
    word.starts_with('/') || Address::of(word).is_web()
}

/// The status, and whether it has a `!`.
fn status(word: &str) -> Result<(u16, bool), String> {
    let digits = word.strip_suffix('!').unwrap_or(word);
    match digits.parse() {
        Ok(status @ (200 | 301..=303 | 307 | 308 | 400..=599)) => Ok((status, digits != word)),
        _ => Err(format!(
            "'{word}' is no status; write one like 301, 302, 200 or 404, and a space in a path as %20"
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
