//! The paths that a rule is for: an exact one, or one with `*` and `:name` in it.

use std::sync::OnceLock;

use regex_lite::Regex;

/// What a request must have for a rule to match it.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// The whole path, or a `name=value` or a `name=` of the query.
    Whole(String),
    /// Text somewhere in the path, when that has a slash at each end.
    Piece(String),
}

/// The name by which a target refers to what `*` has matched.
const SPLAT: &str = "splat";

/// A decoded path below the folder, without a first or a final slash.
pub(super) struct Pattern {
    text: String,
    /// Whether it has no `*` and no `:name`.
    pub(super) is_exact: bool,
    /// The stretches of text between its wildcards, when it has a slash at each end.
    pieces: Vec<String>,
    /// With the name of each group. Most rules are never tried, so it is compiled when needed, and
    /// by `regex_lite`, whose expressions take a fraction of the memory.
    compiled: OnceLock<Option<(Regex, Vec<String>)>>,
}

impl Pattern {
    pub(super) fn new(path: &str) -> Self {
        let text = path.trim_matches('/').to_owned();
        let is_exact = text.char_indices().all(|(at, _)| wildcard(&text, at).is_none());
        let pieces = if is_exact { Vec::new() } else { pieces(&format!("/{text}/")) };
        Self { text, is_exact, pieces, compiled: OnceLock::new() }
    }

    pub(super) fn exact_path(&self) -> Option<&str> {
        self.is_exact.then_some(&self.text)
    }

    /// Whether it matches every path.
    pub(super) fn is_everything(&self) -> bool {
        self.text == "*"
    }

    pub(super) fn ends_with(&self, file_name: &str) -> bool {
        self.text.ends_with(file_name)
    }

    /// The whole path if it is exact, and otherwise each stretch of text between its wildcards.
    pub(super) fn keys(&self) -> Vec<Key> {
        if self.is_exact {
            return vec![Key::Whole(self.text.clone())];
        }
        self.pieces.iter().cloned().map(Key::Piece).collect()
    }

    /// What each name stands for, if the path matches.
    pub(super) fn captures<'a>(&'a self, path: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
        if self.is_exact {
            return (path.trim_end_matches('/') == self.text).then(Vec::new);
        }
        // Far cheaper than the expression, and it rules out most paths.
        let enclosed = ["/", path, "/"].concat();
        self.pieces.iter().all(|piece| enclosed.contains(piece)).then_some(())?;
        let (regex, names) = self.compiled.get_or_init(|| self.compile()).as_ref()?;
        let found = regex.captures(path)?;
        let values = found.iter().skip(1).map(|group| group.map_or("", |it| it.as_str()));
        Some(names.iter().map(String::as_str).zip(values).collect())
    }

    fn compile(&self) -> Option<(Regex, Vec<String>)> {
        let (mut source, mut names, mut at) = ("(?s)^".to_owned(), Vec::new(), 0);
        while let Some(next) = self.text[at..].chars().next() {
            let (name, length, piece) = match wildcard(&self.text, at) {
                // `blog/*` matches `blog` too.
                _ if &self.text[at..] == "/*" => (Some(SPLAT), 2, "(?:/(.*))?".to_owned()),
                Some("*") => (Some(SPLAT), 1, "(.*)".to_owned()),
                Some(written) => (Some(&written[1..]), written.len(), "([^/]+)".to_owned()),
                None => (None, next.len_utf8(), regex_lite::escape(&next.to_string())),
            };
            names.extend(name.map(str::to_owned));
            source += &piece;
            at += length;
        }
        Some((Regex::new(&(source + "/?$")).ok()?, names))
    }
}

/// The stretches of a pattern between its wildcards, less those that every path has.
fn pieces(text: &str) -> Vec<String> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, _) in text.char_indices() {
        if let Some(written) = wildcard(text, at) {
            pieces.push(&text[start..at]);
            start = at + written.len();
        }
    }
    pieces.push(&text[start..]);
    pieces.into_iter().filter(|piece| !["", "/"].contains(piece)).map(str::to_owned).collect()
}

/// The `*` or the `:name` at this byte. Inside a word, as in `Help:Index`, a colon is just that.
fn wildcard(text: &str, at: usize) -> Option<&str> {
    let (before, rest) = text.split_at(at);
    if rest.starts_with('*') {
        return Some("*");
    }
    let name = leading_name(rest.strip_prefix(':')?);
    (!name.is_empty() && !before.ends_with(char::is_alphanumeric)).then(|| &rest[..=name.len()])
}

/// The name that a text begins with, which may be empty.
pub(super) fn leading_name(text: &str) -> &str {
    let end = text.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(text.len());
    if text.starts_with(|it: char| it.is_ascii_alphabetic()) { &text[..end] } else { "" }
}
