//! A redirect as directives for a `server` block of nginx.

use percent_encoding::percent_decode_str;

use super::{RedirectRule, RuleLines, decoded_text, literal_pattern};

/// A location is compared with the decoded path, and `$request_uri` is as the visitor sent it.
pub(super) fn write(rule: &RedirectRule) -> RuleLines {
    let RedirectRule { from, to, .. } = rule;
    let target = to.escaped();
    if let Some(query) = &from.query {
        let pattern = literal_pattern(format!("{}?{query}", from.path).bytes());
        return Ok(vec![format!(
            "if ($request_uri ~ \"^{pattern}$\") {{ return 301 \"{target}\"; }}"
        )]);
    }
    let own_query = if to.query.is_none() { "$is_args$args" } else { "" };
    let location = |path: &String| {
        let matcher = match decoded_text(path).filter(|text| !text.contains(['"', '\\'])) {
            Some(text) => format!("= \"{text}\""),
            None => format!("~ \"^{}$\"", literal_pattern(percent_decode_str(path))),
        };
        format!("location {matcher} {{ return 301 \"{target}{own_query}\"; }}")
    };
    Ok(rule.paths().map(location).collect())
}
