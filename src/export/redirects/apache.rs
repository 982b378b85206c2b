//! A redirect as directives for Apache, which hold in a `VirtualHost` and in `.htaccess` alike.

use percent_encoding::percent_decode_str;

use super::{RedirectRule, RuleLines, decoded_text, literal_pattern};

/// `Redirect` would take every path below the old one along, so this is a `RedirectMatch`. That sees
/// no query and escapes its target anew, so the other cases need mod_rewrite.
pub(super) fn write(rule: &RedirectRule) -> RuleLines {
    let RedirectRule { from, to, .. } = rule;
    let patterns =
        Vec::from_iter(rule.paths().map(|path| literal_pattern(percent_decode_str(path))));
    let pattern = match &patterns[..] {
        [only] => format!("^{only}$"),
        several => format!("^(?:{})$", several.join("|")),
    };
    let target = decoded_text(&to.path)
        .filter(|text| !text.contains(['?', '#', ';', '&', '=', '+', '\\', '{']));
    if let (Some(target), None, None) = (target, &from.query, &to.query) {
        let target = target.replace('$', "\\$").replace('"', "\\\"");
        return Ok(vec![format!("RedirectMatch 301 \"{pattern}\" \"{target}\"")]);
    }
    let mut lines =
        vec!["RewriteEngine On".to_owned(), format!("RewriteCond %{{REQUEST_URI}} \"{pattern}\"")];
    let has_query = |query: &String| {
        format!("RewriteCond %{{QUERY_STRING}} \"^{}$\"", literal_pattern(query.bytes()))
    };
    lines.extend(from.query.as_ref().map(has_query));
    let drops_query = if from.query.is_some() { ",QSD" } else { "" };
    lines.push(format!(
        "RewriteRule ^ \"{}\" [R=301,L,NE{drops_query}]",
        to.escaped().replace('%', "\\%")
    ));
    Ok(lines)
}
