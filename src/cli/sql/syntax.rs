//! What the prompt knows of SQL as it is typed: where a statement ends, and which names may follow.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use rusqlite::Connection;

use super::commands;
use crate::page::words::is_word_char;
use crate::query::sql;
use crate::table::quoted;

/// A comment, a quoted text or name, or any other character. The group holds a quote that the text
/// ends inside, or such a comment.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let closed = r#"--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]"#;
    Regex::new(&format!(r#"(?s){closed}|((?:['"`\[]|/\*).*)|\S"#)).expect("a valid pattern")
});

fn is_comment(token: &str) -> bool {
    token.starts_with("--") || (token.starts_with("/*") && token.ends_with("*/"))
}

/// Whether there is nothing but white space and comments.
pub(super) fn is_blank(text: &str) -> bool {
    TOKEN.find_iter(text).all(|token| is_comment(token.as_str()))
}

/// Whether the text ends with a `;` that is in no quotes, comment or trigger.
pub(super) fn is_whole(connection: &Connection, text: &str) -> bool {
    let last = TOKEN.find_iter(text).filter(|token| !is_comment(token.as_str())).last();
    last.is_some_and(|it| it.as_str() == ";" && sql::is_complete(connection, &text[..it.end()]))
}

/// Where the name that is being typed starts: at its opening quote, if it has one.
pub(super) fn word_start(text: &str) -> usize {
    let open_quote = TOKEN.captures_iter(text).last().and_then(|token| token.get(1));
    open_quote.map_or(text.trim_end_matches(is_word_char).len(), |quote| quote.start())
}

/// The commands, tables and columns that begin with `word`, as they have to be typed.
pub(super) fn complete(connection: &Connection, before: &str, word: &str) -> Vec<String> {
    let start = word.strip_prefix('"').unwrap_or(word).to_lowercase();
    if matches!(before.trim_start(), "." | ":") {
        let names = commands::NAMES.into_iter().filter(|name| name.starts_with(&start));
        return names.map(str::to_owned).collect();
    }
    let mut names = BTreeSet::new();
    for table in sql::tables(connection) {
        names.extend(sql::columns(connection, &table));
        names.insert(table);
    }
    let spell = |name: String| match word.starts_with('"') {
        true => quoted(&name),
        false => sql::identifier(connection, &name),
    };
    names.into_iter().filter(|name| name.to_lowercase().starts_with(&start)).map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_completion_is_quoted_if_it_has_to_be_or_was_begun_so() {
        let connection = Connection::open_in_memory().unwrap();
        let table = r#"CREATE TABLE Topics ("Top pages", "Order", "2nd", "a ""b""")"#;
        connection.execute_batch(table).unwrap();
        for (typed, expected) in [
            ("SELECT top", r#""Top pages" Topics"#),
            (r#"SELECT "x", t."Top p"#, r#""Top pages""#),
            (r#"SELECT * FROM "topi"#, r#""Topics""#),
            ("SELECT '\"', ord", r#""Order""#),
            ("SELECT 2", r#""2nd""#),
            ("SELECT a", r#""a ""b""""#),
            ("SELECT 'top", ""),
            (".t", "tables"),
        ] {
            let (before, word) = typed.split_at(word_start(typed));
            assert_eq!(complete(&connection, before, word).join(" "), expected, "{typed}");
        }
    }

    #[test]
    fn a_statement_ends_at_a_semicolon_outside_quotes_comments_and_triggers() {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch("CREATE TABLE t (a)").unwrap();
        for whole in ["SELECT 1;", "SELECT\n';'; -- a; b", "SELECT 1; /* it's */", "SELEC 1;"] {
            assert!(is_whole(&connection, whole), "{whole}");
        }
        let trigger = "CREATE TRIGGER u AFTER INSERT ON t BEGIN SELECT 1;";
        for open in ["SELECT 1", "SELECT ';", "SELECT \"a;", "SELECT 1 -- ;", "/* ;", trigger] {
            assert!(!is_whole(&connection, open), "{open}");
        }
    }
}
