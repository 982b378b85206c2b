//! Tells a page that only says "not found" from one that explains the status 404.
//!
//! The audit `soft-404s` knows more wordings. It may flag a page in doubt, whereas a search that
//! leaves a page out must be sure, and has no time to compile the audit's pattern.

use super::pages::{Page, name_in};
use crate::Error;
use crate::page::words;
use crate::search::corpus::Corpus;
use crate::store::search::outline::Outline;
use crate::store::search::pages;

/// A page with more main text than this, in bytes, has something to say.
const MAX_TEXT: usize = 600;
/// An error page's title or first heading is one of these, apart from [`FILLERS`].
const WORDINGS: [&str; 9] = [
    "not found",
    "page not found",
    "file not found",
    "page could not be found",
    "page does not exist",
    "seite nicht gefunden",
    "page introuvable",
    "page non trouvée",
    "página no encontrada",
];
const FILLERS: [&str; 7] = ["404", "error", "http", "oops", "sorry", "the", "this"];

pub(super) fn is_error_page(
    corpus: &Corpus<'_>,
    page: &Page,
    outline: &Outline,
) -> Result<bool, Error> {
    // Nobody links to an error page on purpose.
    let mut link_texts = page.summary.link_texts.iter();
    if link_texts.any(|(text, _)| text.contains("404") || text.contains("not found")) {
        return Ok(false);
    }
    let url = corpus.read(page.id, pages::listing)?.url;
    if corpus.read(page.id, |connection, _| pages::is_hosts_404_page(connection, &url))? {
        return Ok(true);
    }
    if outline.main_parts().map(str::len).sum::<usize>() > MAX_TEXT {
        return Ok(false);
    }
    let is_named_404 = url.contains("404");
    let first_heading = outline.headings.first().map(|heading| heading.text.as_str());
    let mut labels = page.summary.title.as_deref().into_iter().chain(first_heading);
    Ok(labels.any(|label| {
        let words = words::split(name_in(label));
        // "Error 404 - what to do" is an article, and "404 | Shop" without a heading is not.
        let says_no_more = name_in(label) == label || first_heading.is_none();
        let wording: Vec<&str> =
            words.iter().map(String::as_str).filter(|word| !FILLERS.contains(word)).collect();
        match &*wording.join(" ") {
            // The status's own name is also the title of a page like `status/404.html`.
            "" => words.iter().any(|word| word == "404") && says_no_more && !is_named_404,
            "not found" => !is_named_404,
            wording => WORDINGS.contains(&wording),
        }
    }))
}
