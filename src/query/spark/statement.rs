//! Looks a report over before Spark starts. SQLite cannot, since the file may be in Spark's dialect.

use std::sync::LazyLock;

use regex::Regex;

use super::NOT_ON_SPARK;
use crate::{Error, Report};

/// Comments and quoted text come first, so that nothing inside them is taken for a token.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)--[^\n]*|/\*.*?\*/|'(?:[^'\\]|\\.)*'|"[^"]*"|`[^`]*`|::|:?\w+|\?\d*|\S"#)
        .expect("a valid pattern")
});

/// The words, parameters, quoted texts and signs of SQL, without its comments.
pub(super) fn tokens(sql: &str) -> impl Iterator<Item = &str> {
    let all = TOKEN.find_iter(sql).map(|token| token.as_str());
    all.filter(|it| !it.starts_with("--") && !it.starts_with("/*"))
}

/// The report's parameters in the order of its arguments: each `?`, or each `:name` once.
pub(super) fn parameters(report: &Report) -> Result<Vec<&str>, Error> {
    let fail = |problem: &str| Err(Error::Query(format!("{} {problem}", report.name())));
    if let Some(reason) = report.tag(NOT_ON_SPARK) {
        return fail(&format!("does not run on Spark: {reason}; run it on each crawl's database"));
    }
    let tokens: Vec<&str> = tokens(report.sql()).collect();

    let is_any =
        |token: &str, words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(token));
    let is_query = tokens.first().is_some_and(|it| is_any(it, &["SELECT", "WITH", "VALUES", "("]))
        && !tokens.iter().any(|it| is_any(it, &["INSERT", "UPDATE", "DELETE", "MERGE"]))
        && tokens.iter().skip_while(|it| **it != ";").all(|it| *it == ";");
    if !is_query {
        return fail("is not one query that only reads; give a single SELECT");
    }

    let mut parameters = Vec::new();
    for token in tokens {
        if token.starts_with('?') && token != "?" {
            return fail(&format!("has {token}, and Spark does not number parameters; use :name"));
        }
        let is_name = token.starts_with(':') && !token.ends_with(':');
        if token == "?" || (is_name && !parameters.contains(&token)) {
            parameters.push(token);
        }
    }
    if parameters.contains(&"?") && parameters.iter().any(|it| *it != "?") {
        return fail("has both ? and :name parameters, which Spark cannot mix; use one kind");
    }
    Ok(parameters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_are_found_outside_comments_and_quotes() {
        for (sql, expected) in [
            ("-- Why? :no\nSELECT :b, ':no?', \"?\", /* ? */ :a, :b, 1::int; -- end", ":b :a"),
            ("select ?, 'it''s; INSERT?', 'it\\'s?', `:no`, ?", "? ?"),
        ] {
            let report = Report::from_sql("mine.sql", sql.to_owned());
            assert_eq!(parameters(&report).unwrap().join(" "), expected);
        }
    }
}
