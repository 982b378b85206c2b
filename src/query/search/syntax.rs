//! The query language: words, `a OR b`, `NOT word`, `prefix*`, `"a phrase"` and `dotted.names`.

use crate::Error;
use crate::page::words;

/// Each word costs a lookup, and a pass over the vocabulary if the site lacks it.
const MAX_WORDS: usize = 64;
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// One word, or several that must stand together.
#[derive(Debug, PartialEq)]
pub(super) struct Term {
    pub(super) words: Vec<String>,
    /// What must stand between the words, for a name such as `os.path`. Empty for a phrase,
    /// between whose words any punctuation will do.
    pub(super) joints: Vec<String>,
    /// Whether the last word is only a beginning.
    pub(super) is_prefix: bool,
}

#[derive(Debug, Default)]
pub(super) struct Query {
    /// A page needs one term of each list.
    pub(super) required: Vec<Vec<Term>>,
    pub(super) forbidden: Vec<Term>,
}

pub(super) fn parse(text: &str) -> Result<Query, Error> {
    let mut tokens = Vec::new();
    for (position, part) in text.split(QUOTES).enumerate() {
        let is_quoted = position % 2 == 1;
        let pieces = if is_quoted { vec![part] } else { part.split_whitespace().collect() };
        tokens.extend(
            pieces
                .into_iter()
                .filter_map(|it| Some(((!is_quoted).then_some(it), term(it, is_quoted)?))),
        );
    }
    if tokens.iter().map(|(_, term)| term.words.len()).sum::<usize>() > MAX_WORDS {
        return Err(Error::Query(format!("the query has more than {MAX_WORDS} words; shorten it")));
    }

    let mut query = Query::default();
    let mut tokens = tokens.into_iter();
    while let Some((written, term)) = tokens.next() {
        // With nothing to work on, an operator is the word that it spells.
        match written {
            Some("NOT") if tokens.len() > 0 => {
                query.forbidden.extend(tokens.next().map(|(_, term)| term))
            }
            Some("AND") if tokens.len() > 0 && !query.required.is_empty() => {}
            Some("OR") if tokens.len() > 0 && !query.required.is_empty() => {
                if let (Some(alternatives), Some((_, term))) =
                    (query.required.last_mut(), tokens.next())
                    && !alternatives.contains(&term)
                {
                    alternatives.push(term);
                }
            }
            _ => query.required.push(vec![term]),
        }
    }
    let mut required = Vec::new();
    for alternatives in query.required {
        if !required.contains(&alternatives) {
            required.push(alternatives);
        }
    }
    match (required.is_empty(), query.forbidden.is_empty()) {
        (false, _) => Ok(Query { required, ..query }),
        (true, true) => {
            Err(Error::Query(format!("'{text}' has no word to search for; use letters or digits")))
        }
        (true, false) => Err(Error::Query(
            "NOT only narrows a search; add a word to find, or write \"not\" in quotes".to_owned(),
        )),
    }
}

fn term(text: &str, is_quoted: bool) -> Option<Term> {
    let mut term = Term { words: Vec::new(), joints: Vec::new(), is_prefix: false };
    let mut end = 0;
    words::for_each(text, |word, span| {
        if !is_quoted && !term.words.is_empty() {
            term.joints.push(joint(text, end, span.start));
        }
        term.words.push(word.to_owned());
        end = span.end;
    });
    term.is_prefix = text[end..].starts_with('*');
    (!term.words.is_empty()).then_some(term)
}

/// The text between two words, with the marks that keyboards lack as they are typed.
pub(super) fn joint(text: &str, from: usize, to: usize) -> String {
    text.get(from..to).unwrap_or_default().replace('’', "'").replace(['‐', '‑', '–'], "-")
}
