//! A redirect as a line of `_redirects`.

use super::{RedirectRule, RootedPath, RuleLines};
use crate::site::paths;

/// One line serves a path with or without its final slash or its index file.
pub(super) fn write(rule: &RedirectRule) -> RuleLines {
    let RedirectRule { from, to, .. } = rule;
    // These hosts decode a rule before they look for its wildcards.
    let path = paths::decode(&from.path);
    let begins_name = |(at, _): (usize, _)| !path[..at].ends_with(char::is_alphanumeric);
    if path.contains('*') || path.match_indices(':').any(begins_name) {
        return Err("its * or : would be a wildcard");
    }
    if from.query.is_none() && from.path.trim_end_matches('/') == to.path.trim_end_matches('/') {
        return Err("these hosts ignore a final slash, so the rule would loop");
    }
    let to = to.escaped();
    if from.query.is_none() {
        let clean =
            rule.aliases.iter().filter(|alias| alias.strip_suffix(".html") == Some(&from.path));
        let escaped = |path: &String| RootedPath { path: path.clone(), query: None }.escaped();
        let all = [&from.path].into_iter().chain(clean);
        return Ok(all.map(|path| format!("{} {to} 301", escaped(path))).collect());
    }
    let escaped = from.escaped();
    let (path, query) = escaped.split_once('?').unwrap_or_default();
    if !query
        .split('&')
        .all(|pair| pair.find('=').is_some_and(|at| at > 0) && !pair.starts_with('/'))
    {
        return Err("a rule needs a name and a value for each parameter");
    }
    // Forced, since the path may well have a file.
    Ok(vec![format!("{path} {} {to} 301!", query.replace('&', " "))])
}
