//! The query language: words, `a OR b`, `NOT word`, `prefix*`, `"a phrase"` and `dotted.names`.

use crate::Error;
use crate::page::words;

/// Each word costs a lookup, and a pass over the vocabulary if the site lacks it.
pub(crate) const MAX_WORDS: usize = 64;
pub(super) const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// One word, or several that must stand together.
#[derive(Debug, PartialEq)]
pub(super) struct Term {
    pub(super) words: Vec<String>,
    /// What must stand between the words, for a name such as `os.path`. Empty for a phrase,
    /// between whose words any punctuation will do.
    pub(super) joints: Vec<String>,
    /// Whether the last word is only a beginning.
    pub(super) is_prefix: bool,
    /// The `++` or `#` that must follow the last word, or nothing.
    pub(super) suffix: &'static str,
}

#[derive(Debug, Default)]
pub(super) struct Query {
    /// A page needs one term of each list.
    pub(super) required: Vec<Vec<Term>>,
    pub(super) forbidden: Vec<Term>,
}

impl Term {
    /// As a message shows it.
    pub(super) fn spelling(&self) -> String {
        let mut text = String::new();
        for (at, word) in self.words.iter().enumerate() {
            let joint = at.checked_sub(1).map_or("", |at| self.joints.get(at).map_or(" ", |it| it));
            text.extend([joint, word]);
        }
        text + self.suffix + if self.is_prefix { "*" } else { "" }
    }

    /// Whether each match of `other` is a match of this too.
    fn covers(&self, other: &Self) -> bool {
        match (&self.words[..], &other.words[..]) {
            ([prefix], [word]) if self.is_prefix => word.starts_with(prefix),
            _ => self == other,
        }
    }
}

/// A term, or an operator if it is written as one and has something to work on.
struct Token<'a> {
    /// Empty for a quoted phrase.
    written: &'a str,
    term: Term,
    /// Whether a bracket that opened before it is still open.
    is_bracketed: bool,
}

pub(super) fn parse(text: &str) -> Result<Query, Error> {
    let refuse = |problem: &str| Err(Error::Query(problem.to_owned()));
    let tokens = tokens(text);
    if tokens.iter().map(|token| token.term.words.len()).sum::<usize>() > MAX_WORDS {
        return refuse(&format!("the query has more than {MAX_WORDS} words; shorten it"));
    }
    let has_operator = tokens.iter().any(|token| matches!(token.written, "OR" | "NOT"));

    // Lists of alternatives, and whether each is forbidden.
    let mut groups: Vec<(Vec<Term>, bool)> = Vec::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let has_left = !groups.is_empty();
        let is_operator =
            token.written == "NOT" || (has_left && matches!(token.written, "AND" | "OR"));
        let operand = tokens.next_if(|_| is_operator && token.written != "AND");
        match (token.written, operand, groups.last_mut()) {
            ("OR", Some(next), _) if next.written == "NOT" && tokens.len() > 0 => {
                return refuse(
                    "NOT only narrows a search, so it cannot follow OR; search for each side apart",
                );
            }
            ("OR", Some(Token { term, .. }), Some((alternatives, _))) => {
                if !alternatives.iter().any(|earlier| earlier.covers(&term)) {
                    alternatives.retain(|earlier| !term.covers(earlier));
                    alternatives.push(term);
                }
            }
            _ if token.is_bracketed && has_operator => {
                return refuse(
                    "brackets can hold only a list like (a OR b); search for each part apart",
                );
            }
            (_, Some(forbidden), _) => groups.push((vec![forbidden.term], true)),
            _ if is_operator && tokens.len() > 0 => {}
            _ => groups.push((vec![token.term], false)),
        }
    }

    let mut query = Query::default();
    for (alternatives, is_forbidden) in groups {
        if is_forbidden {
            query.forbidden.extend(alternatives);
        } else if !query.required.contains(&alternatives) {
            query.required.push(alternatives);
        }
    }
    match (query.required.is_empty(), query.forbidden.is_empty()) {
        (false, _) => Ok(query),
        (true, true) => Err(no_word(text)),
        (true, false) => {
            refuse("NOT only narrows a search; add a word to find, or write \"not\" in quotes")
        }
    }
}

/// Whether a query has several words with spaces between them, and nothing of this language.
pub(super) fn is_several_plain_words(text: &str) -> bool {
    let tokens = tokens(text);
    let has_operator = tokens.iter().any(|token| matches!(token.written, "AND" | "OR" | "NOT"));
    tokens.len() > 1 && !has_operator && !text.contains('*') && !text.contains(QUOTES)
}

pub(super) fn no_word(query: &str) -> Error {
    let shown: String =
        query.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let remedy = match query.contains(char::is_alphanumeric) {
        true => "so long a run of letters is not indexed",
        false => "use letters or digits",
    };
    Error::Query(format!("'{shown}' has no word to search for; {remedy}"))
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut open, mut is_bracketed) = (Vec::new(), 0, false);
    for (position, part) in text.split(QUOTES).enumerate() {
        let is_quoted = position % 2 == 1;
        for piece in if is_quoted { vec![part] } else { part.split_whitespace().collect() } {
            let written = if is_quoted { "" } else { piece };
            let found = term(piece, is_quoted).map(|term| Token { written, term, is_bracketed });
            open =
                (open + written.matches('(').count()).saturating_sub(written.matches(')').count());
            is_bracketed = open > 0 && (is_bracketed || found.is_some());
            tokens.extend(found);
        }
    }
    tokens
}

fn term(text: &str, is_quoted: bool) -> Option<Term> {
    let mut term = Term { words: Vec::new(), joints: Vec::new(), is_prefix: false, suffix: "" };
    let mut end = 0;
    words::for_each(text, |word, span| {
        if !is_quoted && !term.words.is_empty() {
            term.joints.push(joint(text, end, span.start));
        }
        term.words.push(word.to_owned());
        (term.suffix, end) = (words::suffix(text, &span), span.end);
    });
    term.is_prefix = text[end..].starts_with('*');
    (!term.words.is_empty()).then_some(term)
}

/// The text between two words, with the marks that keyboards lack as they are typed.
pub(super) fn joint(text: &str, from: usize, to: usize) -> String {
    text.get(from..to).unwrap_or_default().replace('’', "'").replace(['‐', '‑', '–'], "-")
}
