//! The regular expressions that flags take.

use regex::Regex;

use crate::Error;

/// Compiles the values of a flag such as `--exclude`.
pub(crate) fn patterns(flag: &str, texts: &[String]) -> Result<Vec<Regex>, Error> {
    let compile = |text: &String| {
        Regex::new(text).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            let remedy = r"write .* for any text, and \ before a literal . ? * + ( or [";
            Error::option(flag, format!("'{text}' is not a regular expression ({cause}); {remedy}"))
        })
    };
    texts.iter().map(compile).collect()
}
